"""A view of the drawing as a figure, with a caption that says what its numbers are."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from mdpstudio.diagram.lettering import LINE_HEIGHT, TEXT_SIZE
from mdpstudio.diagram.notes import wrapped
from mdpstudio.errors import FileError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.i18n import _
from mdpstudio.teaching import narration
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.sequels import Sequels
from mdpstudio.ui.exports.pages import Page
from mdpstudio.ui.palette import STATE_COLOURS, group_colour
from mdpstudio.ui.panels.plot import paint_chart
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.picture import MARGIN, Picture
from mdpstudio.ui.theme import LIGHT, Theme
lazy from mdpstudio.handouts.tikz import tikz
lazy from mdpstudio.handouts.tikz_styles import Palette
lazy from mdpstudio.ui.talk.exhibits import paint_exhibit

_NARROWEST_CAPTION = 460
_CAPTION_SIZE = 16
_CHART = QSizeF(640, 400)


class Kind(NamedTuple):
    title: str
    write: Callable[[Page, float | None], bytes]


PAGE_KINDS = {
    ".svg": Kind(_("SVG figure"), lambda page, _scale: page.svg().encode()),
    ".pdf": Kind(_("PDF figure"), lambda page, _scale: page.pdf()),
    ".png": Kind(_("PNG image"), Page.png),
}
FIGURE_KINDS = {ending: kind.title for ending, kind in PAGE_KINDS.items()} | {
    ".tex": _("TikZ figure")
}


def figure_page(picture: Picture, theme: Theme = LIGHT, has_caption: bool = True) -> Page:
    area, caption = picture.area, _caption(picture) * has_caption
    width = max(area.width, _NARROWEST_CAPTION * bool(caption))
    height = area.height + LINE_HEIGHT * len(caption) + MARGIN * bool(caption)

    def paint(painter: QPainter, size: QSizeF) -> None:
        painter.fillRect(QRectF(QPointF(), size), theme.paper)
        painter.scale(*[min(size.width() / width, size.height() / height)] * 2)
        picture.draw(painter, QRectF((width - area.width) / 2, 0, area.width, area.height), theme)
        for number, line in enumerate(caption):
            centre = complex(width / 2, area.height + LINE_HEIGHT * (number + 0.6))
            Pen(painter, theme).text(line, centre, theme.quiet, size=_CAPTION_SIZE)

    return Page(QSizeF(width, height), paint, picture.diagram.document.title)


def chart_page(chart: Chart | Sequels | str, title: str, setting: str = "") -> Page:
    def paint(painter: QPainter, size: QSizeF) -> None:
        painter.fillRect(QRectF(QPointF(), size), LIGHT.paper)
        painter.scale(*[size.width() / _CHART.width()] * 2)
        painter.translate(12, 10)
        pen, width, height = Pen(painter, LIGHT), _CHART.width() - 24, _CHART.height() - 20
        room = QRectF(0, 0, width, height - 20 * bool(setting))
        if isinstance(chart, Sequels):
            paint_exhibit(pen, chart, room, 16)
        else:
            paint_chart(pen, chart, width, room.height())
        pen.fitted(setting, complex(width / 2, height - 6), width, 12, LIGHT.quiet, 400)

    return Page(_CHART, paint, title)


def export_figure(picture: Picture, path: Path, scale: float | None = None) -> None:
    write_atomically(path, figure_bytes(picture, ending_of(path, FIGURE_KINDS), scale))


def figure_bytes(picture: Picture, ending: str, scale: float | None) -> bytes:
    if ending == ".tex":
        caption = _caption(picture)
        palette = Palette(vars(LIGHT) | STATE_COLOURS, partial(group_colour, LIGHT))
        return tikz(picture.diagram, picture.reading, picture.area, caption, palette).encode()
    return PAGE_KINDS[ending].write(figure_page(picture), scale)


def export_page(page: Page, path: Path, scale: float | None = None) -> None:
    write_atomically(path, PAGE_KINDS[path.suffix.lower()].write(page, scale))


def ending_of(path: Path, kinds: dict[str, str]) -> str:
    if path.suffix.lower() not in kinds:
        message = _("Cannot draw {path}. Its name must end in one of: {kinds}.")
        raise FileError(message.format(path=path, kinds=", ".join(kinds)))
    return path.suffix.lower()


def _caption(picture: Picture) -> list[str]:
    room = (max(picture.area.width, _NARROWEST_CAPTION) - MARGIN) * TEXT_SIZE / _CAPTION_SIZE
    return [line for text in narration.caption(picture.reading) for line in wrapped(text, room)]
