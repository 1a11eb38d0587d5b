"""A part of a drawing with its reading, to be painted on any surface at any size."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.layout import laid_out
from mdpstudio.model.problems import Problem
from mdpstudio.teaching.reading import Reading
from mdpstudio.ui import animation, outlines, painting, sketching
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.theme import LIGHT, Theme

MARGIN = 16
_MOST_DETAILED_ARROWS = 5000


class Picture(NamedTuple):
    diagram: Diagram
    area: Box
    reading: Reading

    def draw(self, painter: QPainter, rect: QRectF, theme: Theme = LIGHT) -> None:
        """As large as fits, in the middle of the rectangle."""
        diagram, area, reading = self
        zoom = min(rect.width() / area.width, rect.height() / area.height)
        painter.save()
        if not area.contains(diagram.bounds() or area):
            painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
        painter.translate(rect.center())
        painter.scale(zoom, zoom)
        painter.translate(-area.centre.real, -area.centre.imag)
        pen, zoom = Pen(painter, theme), painter.transform().m11()
        arrows = sum(diagram.arrow_counts[key] for key in diagram.keys_in(area))
        if arrows > _MOST_DETAILED_ARROWS and not diagram.document.grid:
            named = zoom > sketching.SMALLEST_READABLE
            sketching.sketch_arrows(pen, diagram, area, zoom, named)
            sketching.sketch_values(pen, diagram, area, zoom, reading, named)
            painting.paint_text_notes(pen, diagram, area)
        else:
            outlines.paint_outlines(pen, diagram, area, reading)
            painting.paint_arrows(pen, diagram, area)
            painting.paint_values(pen, diagram, area, reading)
            animation.paint_moment(pen, diagram, area, reading, reading, progress=1)
        painter.restore()


def diagram_for(reading: Reading, problems: tuple[Problem, ...] = ()) -> Diagram:
    diagram = Diagram()
    diagram.note_width, diagram.hides_chances = reading.note_width, reading.hides_chances
    diagram.show(laid_out(reading.drawing or reading.document), problems)
    return diagram


def picture_of(diagram: Diagram, reading: Reading, view: Box | None = None) -> Picture:
    """The whole drawing or, if it runs out of the view, the part in the view."""
    area = (diagram.bounds() or Box(0, 0, 100, 100)).grown(MARGIN + 8 * bool(reading.groups))
    if view and view.meets(area):
        area = area.within(view.grown(MARGIN))
    return Picture(diagram, area, reading)
