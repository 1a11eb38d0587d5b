"""The one routine that paints a drawing: for the screen, the projector and every export.

The screen caches its two parts apart: the arrows, and the values. What moves is in `animation`.
"""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.lettering import LINE_HEIGHT, TEXT_SIZE
from mdpstudio.diagram.notes import PADDING, note_shape
from mdpstudio.diagram.shapes import (
    BADGE_ROOM,
    DOT_RADIUS,
    MARK_SIZE,
    NOTE_HEIGHT,
    SQUARE,
    Figure,
    Label,
    Node,
    Style,
)
from mdpstudio.model.document import Ref
from mdpstudio.teaching.reading import Emphasis, Mark, Reading
from mdpstudio.ui.palette import STATE_COLOURS, colour_of, group_colour, wash_of
from mdpstudio.ui.pen import Pen, advance, qt_rect
from mdpstudio.ui.theme import tint
lazy from mdpstudio.ui.plane import paint_axes, paint_plane
lazy from mdpstudio.ui.tiles import paint_tiles

_THIN, LIT, THICK = 1.8, 2.6, 4.2
_VALUE_SIZE, _NOTE_SIZE = 27, 15


def paint_arrows(pen: Pen, diagram: Diagram, area: Box) -> None:
    if not diagram.document.grid:
        paint_strokes(pen, diagram, diagram.figures(diagram.keys_in(area)), area)


def paint_strokes(pen: Pen, diagram: Diagram, figures: Sequence[Figure], area: Box) -> None:
    theme, around = pen.theme, area.grown(2 * DOT_RADIUS)
    for node, strokes, _labels, _box in figures:
        ignored = node.square
        for link in strokes.links:
            if node.key in diagram.drafts:
                pen.curve(link.curve, theme.arrow, 0, head=False)
            elif link.box.meets(area):
                colour = theme.faint if ignored else theme.arrow
                pen.curve(link.curve, colour, _THIN, link.ref.is_arrow, dashed=ignored)
        for dot in strokes.dots:
            if around.holds(dot.centre):
                pen.disc(dot.centre, DOT_RADIUS, theme.faint if ignored else theme.ink)
        if strokes.start:
            pen.curve(strokes.start, theme.ink, _THIN, head=True)
    for figure in figures:
        for label in figure.labels:
            if label.box.meets(area):
                ignored = figure.node.square and not label.caption.ref.is_state
                paint_label(pen, label, theme.faint if ignored else None, ignored)


def paint_values(pen: Pen, diagram: Diagram, area: Box, reading: Reading) -> None:
    if diagram.document.grid:
        paint_tiles(pen, diagram, area, reading)
    elif regulator := diagram.document.regulator:
        paint_axes(pen, regulator)
        if plane := getattr(reading, "plane", None):
            paint_plane(pen, plane, diagram.document.continuous)
    else:
        for figure in diagram.figures(diagram.keys_in(area)) if reading.has_marks else ():
            if figure.node.key not in diagram.drafts:
                paint_marks(pen, figure, reading, area)
        paint_states(pen, diagram.nodes_in(area.grown(BADGE_ROOM)), reading)
    paint_text_notes(pen, diagram, area)


def paint_marks(pen: Pen, figure: Figure, reading: Reading, area: Box) -> None:
    marks = reading.marks(figure.node.key)
    for action, (emphasis, _note) in enumerate(marks):
        if emphasis.is_taken:
            width = LIT if emphasis is Emphasis.SOMETIMES else THICK
            paint_action(pen, figure, action, colour_of(pen.theme, emphasis), width, area)
    paint_notes(pen, figure, marks, area)


def paint_text_notes(pen: Pen, diagram: Diagram, area: Box) -> None:
    for box, lines in map(note_shape, diagram.document.notes.values()):
        if box.meets(area):
            pen.plate(box, wash_of(pen.theme, "yellow"), corner=6)
            for number, line in enumerate(lines):
                x = box.left + PADDING + advance(line, TEXT_SIZE, 400) / 2
                pen.text(
                    line,
                    complex(x, box.top + PADDING + LINE_HEIGHT * (number + 0.5)),
                    pen.theme.ink,
                )


def paint_states(pen: Pen, nodes: Iterable[Node], reading: Reading) -> None:
    theme, groups = pen.theme, reading.groups
    for node in nodes:
        # Values take over the fill, so a state's own colour is on its outline too.
        line = STATE_COLOURS.get(node.colour, theme.ink)
        pen.node(node, fill_of(pen, node, reading), line, 3.5 if node.colour else 2)
        if level := reading.level(node.key):
            _fill_up(pen, node, level)
            pen.node(node, None, line, 3.5 if node.colour else 2)
        aside, lines = reading.aside(node.key), len(node.name)
        top = -(lines - 1) * 10 - 14 * reading.has_values - 5 * bool(aside)
        for number, words in enumerate(node.name):
            pen.text(words, node.centre + 1j * (top + 20 * number), theme.ink, 500)
        if reading.has_values:
            below, size = (6 * lines - 1, 28 - 4 * lines) if aside else (4 + 9 * lines, _VALUE_SIZE)
            at, text = (
                node.centre + 1j * (below + 5 * bool(aside) * (lines - 1)),
                reading.text(node.key),
            )
            pen.fitted(text, at, 1.7 * node.radius, size, theme.ink, 600)
            pen.fitted(aside, at + 1j * (size / 2 + 9), 1.3 * node.radius, 14, theme.quiet, 500)
        if groups:
            paint_badge(pen, node, groups[node.key].name, group_colour(theme, groups[node.key]))
        if (rank := reading.rank(node.key)) is not None:
            colour = (theme.unset, theme.best, theme.error)[rank]
            paint_badge(pen, node, "=▲▼"[rank], colour)


def _fill_up(pen: Pen, node: Node, level: float) -> None:
    half = node.radius * (SQUARE if node.square else 1)
    bottom = node.centre.imag + half
    pen.painter.save()
    water = Box(node.box.left, bottom - 2 * half * level, node.box.right, bottom)
    pen.painter.setClipRect(qt_rect(water), Qt.ClipOperation.IntersectClip)
    pen.node(node, pen.theme.high, None)
    pen.painter.restore()


def paint_badge(pen: Pen, node: Node, text: str, colour: str) -> None:
    centre = node.rim((-1 - 1j) / 2**0.5)
    half = complex(max(advance(text, MARK_SIZE, 600) / 2 + 4, 11), 11)
    pen.plate(Box.at(centre, half), colour, pen.theme.paper, corner=11)
    pen.text(text, centre, pen.theme.paper, 600, MARK_SIZE)


def fill_of(pen: Pen, node: Node, reading: Reading) -> str:
    level = reading.tint(node.key)
    if node.colour and not reading.has_values:
        return wash_of(pen.theme, node.colour)
    return pen.theme.terminal if node.square and not level else tint(pen.theme, level)


def paint_action(
    pen: Pen, figure: Figure, action: int, colour: str, width: float, area: Box, arrow: int = -1
) -> None:
    """With all its outcomes, or with one."""

    def is_part(ref: Ref) -> bool:
        return ref.action == action and (arrow < 0 or ref.arrow in (arrow, -1))

    for link in figure.strokes.links:
        if is_part(link.ref) and link.box.meets(area):
            pen.curve(link.curve, colour, width, link.ref.is_arrow)
    for dot in figure.strokes.dots:
        if dot.ref.action == action:
            pen.disc(dot.centre, DOT_RADIUS, pen.theme.ink)
    for label in figure.labels:
        if is_part(label.caption.ref) and label.box.meets(area):
            paint_label(pen, label, colour)


def paint_notes(pen: Pen, figure: Figure, marks: Sequence[Mark], area: Box) -> None:
    for label in figure.labels:
        action, room = label.caption.ref.action, label.box.width
        text = marks[action].note if label.caption.note and action < len(marks) else ""
        if text and label.box.meets(area):
            size = min(_NOTE_SIZE, int(_NOTE_SIZE * room / advance(text, _NOTE_SIZE, 600)))
            centre = complex(label.box.centre.real, label.box.bottom - NOTE_HEIGHT / 2)
            half = complex(min(advance(text, size, 600) + 8, room), NOTE_HEIGHT) / 2
            pen.plate(Box.at(centre, half), pen.theme.accent_wash, corner=5)
            pen.text(text, centre, pen.theme.ink, 600, size)


def paint_label(pen: Pen, label: Label, colour: str | None, ignored: bool = False) -> None:
    theme, caption = pen.theme, label.caption
    first = caption.lines[0][1]
    if first is Style.ERROR:
        colour = theme.error
        pen.plate(label.box, theme.error_wash, corner=5)
    elif first is Style.NOTICE:
        pen.plate(label.box, theme.panel, theme.faint, corner=5)
    elif caption.framed:
        pen.plate(label.box, theme.paper, colour or theme.faint)
    else:
        pen.plate(label.text_box, theme.paper, corner=4)
    centre = label.text_box.centre - 0.5j * LINE_HEIGHT * (len(caption.lines) - 1)
    for text, style in caption.lines:
        if style in (Style.QUIET, Style.NOTICE, Style.BLANK) and not ignored:
            pen.text(
                text,
                centre,
                theme.unset if style is Style.BLANK else theme.quiet,
                400,
                caption.size,
            )
        else:
            pen.text(
                text,
                centre,
                colour or theme.ink,
                600 if style is Style.ACTION else 500,
                caption.size,
            )
        centre += 1j * LINE_HEIGHT
