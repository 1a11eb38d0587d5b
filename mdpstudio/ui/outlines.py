"""The outlines of a chain's classes, painted under the drawing."""

from collections.abc import Mapping

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.shapes import RADIUS
from mdpstudio.model.document import StateId
from mdpstudio.teaching.reading import Group, Reading
from mdpstudio.ui.painting import group_colour
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.sketching import squares
from mdpstudio.ui.theme import blend

AROUND = 10  # How far an outline stands off its states.
_BAND = 32


def paint_outlines(pen: Pen, diagram: Diagram, area: Box, reading: Reading) -> None:
    """A class is its states and the arrows between them. A hull would take in other states."""
    groups, theme = reading.groups or {}, pen.theme
    figures = diagram.figures(diagram.keys_in(area.grown(AROUND + 4)) if groups else ())
    inner = {}
    for figure in figures:
        key, links = figure.node.key, figure.strokes.links
        taken = [mark.emphasis.is_taken for mark in reading.marks(key)]
        refs = {
            link.ref
            for link in links
            if link.ref.is_arrow
            and not figure.node.square
            and (not taken or taken[link.ref.action])
            if groups[diagram.document.arrow(link.ref).target] == groups[key]
        }
        refs |= {ref._replace(arrow=-1) for ref in refs}
        inner[key] = [link.curve for link in links if link.ref in refs]
    for is_edge in (True, False):
        for figure in figures:
            group = groups[figure.node.key]
            edge = is_edge * (3 if group.closed else 1.2)
            colour = blend(theme.paper, group_colour(theme, group), 0.9 if is_edge else 0.13)
            pen.node(figure.node, colour, None, grown=AROUND + edge)
            for curve in inner[figure.node.key]:
                pen.band(curve, colour, _BAND + 2 * edge)


def sketch_outlines(
    pen: Pen, diagram: Diagram, area: Box, zoom: float, groups: Mapping[StateId, Group]
) -> None:
    """Zoomed far out, closed classes are patches of colour."""
    side, by_colour = 2 * (RADIUS + AROUND) + 4 / zoom, dict[str, list[complex]]()
    for node in diagram.nodes_in(area.grown(side)):
        if groups[node.key].closed:
            by_colour.setdefault(group_colour(pen.theme, groups[node.key]), []).append(node.centre)
    for colour, centres in by_colour.items():
        squares(pen, centres, blend(pen.theme.paper, colour, 0.45), side)
