"""A cached picture of the view, repainted only where it is out of date."""

from collections.abc import Callable, Iterable
from math import ceil

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPixmap

from mdpstudio.diagram.geometry import Box
from mdpstudio.ui.camera import Camera

_MOST_PATCHES = 8


class Layer:
    """Works in device pixels, so that a pan is a scroll on high-DPI screens too."""

    def __init__(self, paint: Callable[[QPainter, Box], None]) -> None:
        self._paint = paint
        self._pixmap = QPixmap()
        self._camera = Camera()
        self._stale: list[Box] | None = None  # None: all of it.

    def invalidate(self, areas: Iterable[Box] | None = None) -> None:
        if areas is None or self._stale is None:
            self._stale = None
        else:
            self._stale += areas

    def draw(
        self, painter: QPainter, camera: Camera, size: QSize, ground: str, may_stretch: bool
    ) -> None:
        """With `may_stretch`, a picture made at another zoom stands in if it is otherwise right."""
        ratio = painter.device().devicePixelRatioF()
        origin = camera.origin * ratio
        device = Camera(camera.zoom * ratio, complex(round(origin.real), round(origin.imag)))
        if not (may_stretch and self._stale == []):
            self._refresh(
                device,
                QSize(ceil(size.width() * ratio), ceil(size.height() * ratio)),
                QColor(ground),
            )
        whole = self._pixmap.rect()
        shown = Camera(camera.zoom, device.origin / ratio).rect(self._camera.area(whole))
        painter.drawPixmap(shown, self._pixmap, QRectF(whole))

    def _refresh(self, camera: Camera, size: QSize, ground: QColor) -> None:
        if size != self._pixmap.size():
            self._pixmap = QPixmap(size)
            self._pixmap.fill(ground)  # Only a transparent fill gives it an alpha channel.
            self._stale = None
        whole = self._pixmap.rect()
        patches = [whole]
        if self._stale is not None and camera.zoom == self._camera.zoom:
            shift = camera.origin - self._camera.origin
            dx, dy, width, height = int(shift.real), int(shift.imag), size.width(), size.height()
            self._pixmap.scroll(dx, dy, whole)
            exposed = [
                QRect(0 if dx > 0 else width + dx, 0, abs(dx), height) & whole,
                QRect(0, 0 if dy > 0 else height + dy, width, abs(dy)) & whole,
            ]
            bounded = [camera.rect(box) & QRectF(whole) for box in self._stale]
            patches = _merged([r.toAlignedRect().adjusted(-2, -2, 2, 2) for r in bounded if r])
            patches += [strip for strip in exposed if not strip.isEmpty()]
        self._camera, self._stale = camera, []
        for patch in patches:
            with QPainter(self._pixmap) as painter:
                painter.setClipRect(patch)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
                painter.fillRect(patch, ground)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
                painter.setTransform(camera.transform)
                self._paint(painter, camera.area(patch).grown(2))


def _merged(rects: list[QRect]) -> list[QRect]:
    apart: list[QRect] = []
    for rect in rects:
        # A merged patch is larger, and may then meet one that it had passed.
        while met := [
            other for other in apart if other.intersects(rect) or len(apart) >= _MOST_PATCHES
        ]:
            for other in met:
                apart.remove(other)
                rect |= other
        apart.append(rect)
    return apart
