"""A view of the drawing as SVG, PDF or PNG, painted by the routine that paints the screen."""

import html
import math
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtSvg import QSvgGenerator

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.lettering import LINE_HEIGHT
from mdpstudio.errors import FileError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.i18n import _
from mdpstudio.teaching import narration
from mdpstudio.teaching.reading import Reading
from mdpstudio.ui import animation, outlines, painting, sketching
from mdpstudio.ui.fonts import SANS
from mdpstudio.ui.pen import Pen, advance
from mdpstudio.ui.theme import LIGHT, Theme

MARGIN = 16
_SVG_TEXT = re.compile(r"<text ([^>]*)>([^<]*)</text>")
_PNG_SCALE = 2
_LARGEST_SIDE = 8000
_MOST_DETAILED_ARROWS = 5000
_NARROWEST_CAPTION = 460


class Picture(NamedTuple):
    diagram: Diagram
    area: Box
    reading: Reading

    @property
    def caption(self) -> list[str]:
        texts = narration.caption(self.reading)
        width = int(max(self.area.width, _NARROWEST_CAPTION) / 8.4)
        return [line for text in texts for line in textwrap.wrap(text, width)]

    @property
    def sheet(self) -> Box:
        if not self.caption:
            return self.area
        left, top, right, bottom = self.area
        wider = max(_NARROWEST_CAPTION - self.area.width, 0) / 2
        return Box(
            left - wider, top, right + wider, bottom + LINE_HEIGHT * len(self.caption) + MARGIN
        )

    def size(self, scale: float) -> QSize:
        sheet = self.sheet
        scale = min(scale, _LARGEST_SIDE / max(sheet.width, sheet.height))
        return QSize(math.ceil(sheet.width * scale), math.ceil(sheet.height * scale))

    def paint(self, device: QPaintDevice, size: QSize, theme: Theme = LIGHT) -> None:
        diagram, area, reading = self
        sheet = self.sheet
        zoom = min(size.width() / sheet.width, size.height() / sheet.height)
        with QPainter(device) as painter:
            painter.fillRect(0, 0, size.width(), size.height(), QColor(theme.paper))
            painter.scale(zoom, zoom)
            painter.translate(-sheet.left, -sheet.top)
            pen = Pen(painter, theme)
            arrows = sum(diagram.arrow_counts[key] for key in diagram.keys_in(area))
            if arrows > _MOST_DETAILED_ARROWS and not diagram.document.grid:
                sketching.sketch_arrows(pen, diagram, area, zoom)
                sketching.sketch_values(pen, diagram, area, zoom, reading, named=zoom > 0.3)
                painting.paint_text_notes(pen, diagram, area)
            else:
                outlines.paint_outlines(pen, diagram, area, reading)
                painting.paint_arrows(pen, diagram, area)
                painting.paint_values(pen, diagram, area, reading)
                animation.paint_moment(pen, diagram, area, reading, reading, progress=1)
            if self.caption:  # Cover what runs on below a cropped view.
                pen.plate(sheet._replace(top=area.bottom), theme.paper, corner=0)
            for number, line in enumerate(self.caption):
                centre = complex(sheet.centre.real, area.bottom + LINE_HEIGHT * (number + 0.6))
                pen.text(line, centre, theme.quiet, size=16)


def _svg(picture: Picture, out: QBuffer) -> None:
    size, generator = picture.size(1), QSvgGenerator()
    generator.setOutputDevice(out)
    generator.setResolution(96)
    generator.setSize(size)
    generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
    picture.paint(generator, size)
    svg = _SVG_TEXT.sub(_portable_text, bytes(out.data().data()).decode()).encode()
    out.seek(0)
    out.write(svg)


def _portable_text(found: re.Match[str]) -> str:
    """A viewer may lack the font, so name fallbacks, and keep the text centred in any of them."""
    attributes = dict(re.findall(r'([\w:-]+)="([^"]*)"', found[1]))
    size, weight = int(attributes["font-size"]), int(attributes["font-weight"])
    attributes["x"] = (
        f"{float(attributes['x']) + advance(html.unescape(found[2]), size, weight) / 2:g}"
    )
    attributes |= {"text-anchor": "middle", "font-family": f"{SANS}, Helvetica, Arial, sans-serif"}
    listed = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    return f"<text {listed}>{found[2]}</text>"


def _pdf(picture: Picture, out: QBuffer) -> None:
    size, writer = picture.size(0.75), QPdfWriter(out)
    writer.setResolution(72)
    writer.setPageSize(
        QPageSize(QSizeF(size), QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    writer.setTitle(picture.diagram.document.title)
    picture.paint(writer, size)


def _png(picture: Picture, out: QBuffer) -> None:
    image = QImage(picture.size(_PNG_SCALE), QImage.Format.Format_RGB32)
    picture.paint(image, image.size())
    QImageWriter(out, b"png").write(image)


class Kind(NamedTuple):
    title: str
    write: Callable[[Picture, QBuffer], None]


KINDS = {
    ".svg": Kind(_("SVG figure"), _svg),
    ".pdf": Kind(_("PDF figure"), _pdf),
    ".png": Kind(_("PNG image"), _png),
}


def picture_of(diagram: Diagram, reading: Reading, view: Box | None = None) -> Picture:
    """The whole drawing or, if it runs out of the view, the part in the view."""
    area = (diagram.bounds() or Box(0, 0, 100, 100)).grown(MARGIN + 8 * bool(reading.groups))
    if view and view.meets(area):
        view = view.grown(MARGIN)
        area = Box(*map(max, area[:2], view[:2]), *map(min, area[2:], view[2:]))
    return Picture(diagram, area, reading)


def export(picture: Picture, path: Path) -> None:
    kind = KINDS.get(path.suffix.lower())
    if kind is None:
        message = _("Cannot draw {path}. Its name must end in one of: {kinds}.")
        raise FileError(message.format(path=path, kinds=", ".join(KINDS)))
    out = QBuffer()
    out.open(QBuffer.OpenModeFlag.WriteOnly)
    kind.write(picture, out)
    write_atomically(path, bytes(out.data().data()))
