"""What only the editor draws over a figure: the selection, the hover and the gesture."""

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, Curve
from mdpstudio.diagram.hits import Hit, Part, head_of, spare_dot
from mdpstudio.diagram.notes import note_shape
from mdpstudio.diagram.routing import arc_between
from mdpstudio.diagram.shapes import DOT_RADIUS
from mdpstudio.editing.history import Selection
from mdpstudio.editing.steps import Sketch
from mdpstudio.model.document import Ref, StateId
from mdpstudio.model.grid import CELL, HEADINGS
from mdpstudio.teaching.reading import Reading
from mdpstudio.ui.painting import paint_label, paint_marks, paint_states, paint_strokes
from mdpstudio.ui.pen import Pen, qt_rect, translucent
from mdpstudio.ui.sketching import squares

_MOST_RINGS = 150


def paint_selection(
    pen: Pen, diagram: Diagram, selection: Selection, view: Box, pixel: float, sketched: bool
) -> None:
    accent = pen.theme.accent
    nodes = [diagram.nodes[ref.state] for ref in selection if ref.is_state]
    if len(nodes) > _MOST_RINGS:
        nodes = [node for node in diagram.nodes_in(view) if Ref(node.key) in selection]
    if len(nodes) > _MOST_RINGS:
        squares(pen, [node.centre for node in nodes], translucent(accent, 110), 120 + 3 * pixel)
    else:
        for node in nodes:
            pen.node(node, None, accent, 2.5 * pixel, grown=4 * pixel)
    for ref in [ref for ref in selection if ref.is_note]:
        pen.style(None, accent, 2.5 * pixel)
        pen.painter.drawRoundedRect(
            qt_rect(note_shape(diagram.document.notes[ref.state]).box.grown(3)), 8, 8
        )
    if sketched:  # In a sketch, this is the way to see where one state leads.
        for node in nodes if len(nodes) == 1 else ():
            for target in sorted(diagram.targets[node.key] - {node.key})[:_MOST_RINGS]:
                curve, _middle = arc_between(node, diagram.nodes[target], 0j)
                pen.curve(curve, accent, 1.5 * pixel, head=True)
    else:
        visible = set(diagram.keys_in(view))
        for ref in selection:
            if ref.action >= 0 and ref.state in visible:
                _glow(pen, diagram, ref, translucent(accent, 85), pixel)


def paint_hover(pen: Pen, diagram: Diagram, hit: Hit, pixel: float) -> None:
    accent = pen.theme.accent
    wash = translucent(accent, 90 if hit.part in (Part.RIM, Part.DOT_RIM) else 36)
    if hit.part in (Part.STATE, Part.RIM):
        pen.node(diagram.nodes[hit.ref.state], None, wash, 16 * pixel, grown=1.5 * pixel)
    elif hit.part is Part.NOTE:
        pen.plate(note_shape(diagram.document.notes[hit.ref.state]).box, wash, corner=6)
    elif hit.part is Part.TILE:
        pen.node(diagram.nodes[hit.ref.state], wash, None)
    elif hit.link:
        _glow(pen, diagram, hit.ref, translucent(accent, 36), pixel)
        if hit.ref.is_arrow:
            pen.disc(
                head_of(hit.link),
                (7 if hit.part is Part.HEAD else 5) * pixel,
                pen.theme.paper,
                accent,
            )
        spare = spare_dot(diagram.figure(hit.ref.state), hit.link)
        if spare is not None:
            pen.disc(spare, DOT_RADIUS + 6 * pixel, wash)
            pen.disc(spare, DOT_RADIUS - 1, accent)
    elif hit.label:
        pen.plate(hit.label.box.grown(2), wash, corner=6)
    else:
        pen.disc(hit.centre, DOT_RADIUS + 12 * pixel, wash)


def paint_pointed(
    pen: Pen, diagram: Diagram, refs: Selection, pixel: float, sketched: bool
) -> None:
    """What a term, a cell or a branch in some panel stands for."""
    colour = translucent(pen.theme.accent, 110)
    for ref in sorted(refs)[:_MOST_RINGS]:
        if ref.is_state or sketched:
            pen.node(diagram.nodes[ref.state], None, colour, 8 * pixel, grown=5 * pixel)
        elif not ref.is_arrow or ref._replace(arrow=-1) not in refs:
            _glow(pen, diagram, ref, colour, pixel)


def paint_focus(pen: Pen, diagram: Diagram, key: StateId, view: Box, reading: Reading) -> None:
    """One state with its arrows and where they lead, over a veil that fades the rest."""
    figure = diagram.figure(key)
    pen.plate(view.grown(4), translucent(pen.theme.paper, 205), corner=0)
    paint_strokes(pen, diagram, [figure], view)
    paint_marks(pen, figure, reading, view)
    paint_states(pen, [diagram.nodes[each] for each in {key, *diagram.targets[key]}], reading)


def paint_sketch(pen: Pen, sketch: Sketch, pixel: float) -> None:
    accent = pen.theme.accent
    for a, b in sketch.guides:
        pen.curve(Curve.arc(a, b, 0j), accent, pixel, head=False, dashed=True)
    if sketch.band:
        pen.style(translucent(accent, 24), accent, pixel)
        pen.painter.drawRect(qt_rect(sketch.band))
    if sketch.goal:
        pen.node(sketch.goal, translucent(accent, 24), accent, 2 * pixel)
    if sketch.arrow:
        pen.curve(sketch.arrow, accent, 2.4, head=True)


def _glow(pen: Pen, diagram: Diagram, ref: Ref, colour: str, pixel: float) -> None:
    node, strokes, labels, _box = diagram.figure(ref.state)
    if diagram.document.grid:
        end = node.centre + 0.46 * CELL * HEADINGS[ref.action]
        if ref.is_arrow:
            end = diagram.nodes[diagram.document.arrow(ref).target].centre
        pen.band(Curve.arc(node.centre, end + 0.01, 0j), colour, 16)
    for link in strokes.links:
        if link.ref == ref or (not ref.is_arrow and link.ref.action == ref.action):
            pen.curve(link.curve, colour, 9 * pixel, head=False)
    for dot in strokes.dots:
        if dot.ref == ref:
            pen.disc(dot.centre, DOT_RADIUS + 6 * pixel, colour)
    for label in labels:
        if (
            label.caption.rides
            and label.caption.ref[:2] == ref[:2]
            and ref.arrow in (-1, label.caption.ref.arrow)
        ):
            paint_label(pen, label, pen.theme.accent)
