"""The outlines of a chain's classes, painted under the drawing."""

from collections.abc import Mapping

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.shapes import RADIUS, Figure, Link
from mdpstudio.model.document import StateId
from mdpstudio.teaching.reading import Group, Reading
from mdpstudio.ui.palette import group_colour
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.sketching import squares
from mdpstudio.ui.theme import blend
lazy from mdpstudio.diagram.enclosing import AROUND, hull_around

_BAND = 32


def paint_outlines(pen: Pen, diagram: Diagram, area: Box, reading: Reading) -> None:
    """A hull where that takes in no other state; elsewhere, a band along the class's arrows."""
    groups, theme = reading.groups, pen.theme
    if not groups or diagram.document.grid:
        return
    keys = diagram.nodes if diagram.is_small else diagram.keys_in(area.grown(AROUND + 4))
    members: dict[Group, list[Figure]] = {}
    for figure in diagram.figures(keys):
        members.setdefault(groups[figure.node.key], []).append(figure)
    for group, figures in sorted(members.items(), key=lambda pair: -len(pair[1])):
        links = [link for figure in figures for link in _own_links(diagram, figure, reading)]
        nodes = [figure.node for figure in figures]
        others = (
            [node for node in diagram.nodes.values() if groups[node.key] != group]
            if diagram.is_small
            else []
        )
        hull = hull_around(nodes, links, others) if diagram.is_small else None
        for edge, share in ((2.5 if group.closed else 1.2, 0.6), (0, 0.11)):
            colour = blend(theme.paper, group_colour(theme, group), share)
            if hull is not None:
                pen.blob(hull, colour, AROUND + edge)
                continue
            for node in nodes:
                pen.node(node, colour, None, grown=AROUND + edge)
            for link in links:
                pen.band(link.curve, colour, _BAND + 2 * edge)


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


def _own_links(diagram: Diagram, figure: Figure, reading: Reading) -> list[Link]:
    """The arrows that the policy takes and that stay in the class, with their stems."""
    key, groups = figure.node.key, reading.groups or {}
    taken = [mark.emphasis.is_taken for mark in reading.marks(key)]
    refs = {
        ref
        for ref in [link.ref for link in figure.strokes.links if not figure.node.square]
        if ref.is_arrow and (not taken or taken[ref.action])
        if groups[diagram.document.arrow(ref).target] == groups[key]
    }
    refs |= {ref._replace(arrow=-1) for ref in refs}
    return [link for link in figure.strokes.links if link.ref in refs]
