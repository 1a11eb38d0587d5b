"""Which part of the drawing a widget shows."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF
from PySide6.QtGui import QTransform

from mdpstudio.diagram.geometry import Box

_LEAST_ZOOM, _MOST_ZOOM = 0.002, 6


class Camera(NamedTuple):
    zoom: float = 1
    origin: complex = 0j  # Where the drawing's origin is in the widget.

    @staticmethod
    def fitting(box: Box, size: complex, most_zoom: float, margin: float) -> Camera:
        room = size - margin * (2 + 2j)
        zoom = max(min(room.real / box.width, room.imag / box.height, most_zoom), _LEAST_ZOOM)
        return Camera(zoom, size / 2 - box.centre * zoom)

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.origin.real, self.origin.imag)

    def to_drawing(self, point: QPointF | QPoint) -> complex:
        return (complex(point.x(), point.y()) - self.origin) / self.zoom

    def to_widget(self, point: complex) -> QPointF:
        shown = point * self.zoom + self.origin
        return QPointF(shown.real, shown.imag)

    def area(self, rect: QRect | QRectF) -> Box:
        exact = QRectF(rect)
        return Box.around([self.to_drawing(exact.topLeft()), self.to_drawing(exact.bottomRight())])

    def rect(self, box: Box) -> QRectF:
        return self.transform.mapRect(QRectF(box.left, box.top, box.width, box.height))

    def panned(self, by: complex) -> Camera:
        return Camera(self.zoom, self.origin + by)

    def zoomed(self, factor: float, at: QPointF) -> Camera:
        zoom = max(_LEAST_ZOOM, min(self.zoom * factor, _MOST_ZOOM))
        return Camera(zoom, complex(at.x(), at.y()) - self.to_drawing(at) * zoom)
