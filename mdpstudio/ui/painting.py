"""The one routine that paints a drawing: for the screen, the projector and every export.

It has three parts, which the screen caches apart: the arrows, the values, and the backup.
"""

from collections.abc import Iterable

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.lettering import LINE_HEIGHT, TEXT_SIZE
from mdpstudio.diagram.shapes import DOT_RADIUS, MARK_SIZE, Figure, Label, Link, Node, Style
from mdpstudio.i18n import _
from mdpstudio.model.numerals import rounded
from mdpstudio.teaching.readout import Readout
from mdpstudio.ui.pen import Pen, advance, translucent
from mdpstudio.ui.theme import tint

_THIN, _LIT, _THICK = 1.8, 2.6, 4.2
_VALUE_SIZE = 27


def paint_arrows(pen: Pen, diagram: Diagram, area: Box) -> None:
    theme, figures = pen.theme, diagram.figures(diagram.keys_in(area))
    for node, strokes, _labels, _box in figures:
        ignored = node.square
        for link in strokes.links:
            if node.key in diagram.drafts:
                pen.curve(link.curve, theme.arrow, 0, head=False)
            elif link.box.meets(area):
                colour = theme.faint if ignored else theme.arrow
                pen.curve(link.curve, colour, _THIN, link.ref.is_arrow, dashed=ignored)
        for dot in strokes.dots:
            pen.disc(dot.centre, DOT_RADIUS, theme.faint if ignored else theme.ink)
        if strokes.start:
            pen.curve(strokes.start, theme.ink, _THIN, head=True)
    for figure in figures:
        for label in figure.labels:
            if label.box.meets(area):
                ignored = figure.node.square and not label.caption.ref.is_state
                paint_label(pen, label, theme.faint if ignored else None, ignored)


def paint_values(pen: Pen, diagram: Diagram, area: Box, readout: Readout | None) -> None:
    for figure in diagram.figures(diagram.keys_in(area)) if readout else ():
        assert readout
        if figure.node.key in diagram.drafts:
            continue
        for action, row in enumerate(readout.rows(figure.node.key)):
            if readout.loop_rows[row]:
                _action(pen, figure, action, pen.theme.loop, _THICK, area)
            elif readout.is_best(row):
                _action(pen, figure, action, pen.theme.best, _THICK, area)
    paint_states(pen, diagram.nodes_in(area.grown(4)), readout)


def paint_states(pen: Pen, nodes: Iterable[Node], readout: Readout | None) -> None:
    theme = pen.theme
    for node in nodes:
        pen.node(node, fill_of(pen, node, readout), theme.ink)
        top = -(len(node.name) - 1) * 10 - (14 if readout else 0)
        for number, line in enumerate(node.name):
            pen.text(line, node.centre + 1j * (top + 20 * number), theme.ink, 500)
        if readout:
            text = readout.text(node.key)
            room = 1.7 * node.radius / advance(text, _VALUE_SIZE, 600)
            size = min(_VALUE_SIZE, int(_VALUE_SIZE * room))
            pen.text(text, node.centre + 1j * (4 + 9 * len(node.name)), theme.ink, 600, size)


def fill_of(pen: Pen, node: Node, readout: Readout | None) -> str:
    level = int(readout.tints[readout.index[node.key]]) if readout else 0
    return pen.theme.terminal if node.square and not level else tint(pen.theme, level)


def paint_backup(
    pen: Pen, diagram: Diagram, readout: Readout, shown: Readout, progress: float
) -> None:
    """Light the arrows of the state being backed up, and carry its successors' values to it."""
    key, theme = readout.active, pen.theme
    if key is None:
        return
    figure = diagram.figure(key)
    pen.node(figure.node, None, translucent(theme.halo, 90), 10, grown=6.5)
    for action, row in enumerate(readout.rows(key)):
        is_best = progress >= 1 and readout.is_best(row)
        colour = theme.best if is_best else theme.active
        thick = shown.is_best(row) or shown.loop_rows[row]  # It must cover what lies beneath.
        _action(pen, figure, action, colour, _THICK if thick else _LIT, figure.box)
    for target, value in readout.reads.items():
        # A synchronous sweep reads the old value of a state that already shows its new one.
        node, old = diagram.nodes[target], rounded(value)
        if old != readout.text(target) and (target != key or progress >= 1):
            chip(
                pen,
                _("was {value}").format(value=old),
                node.centre + 1j * (29 + 9 * len(node.name)),
            )
    if progress >= 1:
        return
    eased = progress * progress * (3 - 2 * progress)
    stems = {link.ref.action: link for link in figure.strokes.links if not link.ref.is_arrow}
    for link in figure.strokes.links:
        target = diagram.document.arrow(link.ref).target if link.ref.is_arrow else -1
        if target in readout.reads:
            at = _along(link, stems.get(link.ref.action), eased)
            chip(pen, rounded(readout.reads[target]), at, solid=True)


def chip(pen: Pen, text: str, centre: complex, solid: bool = False) -> None:
    theme = pen.theme
    size = TEXT_SIZE if solid else MARK_SIZE
    half = complex(max(advance(text, size, 600) / 2 + 5, 13), 0.66 * size)
    pen.plate(Box.at(centre, half), theme.active if solid else theme.paper, theme.active, half.imag)
    pen.text(text, centre, theme.paper if solid else theme.active, 600, size)


def _along(link: Link, stem: Link | None, progress: float) -> complex:
    """Backwards along an arrow, and then along its action's stem."""
    if stem is None:
        return link.curve.at(1 - progress)
    if progress < 0.6:
        return link.curve.at(1 - progress / 0.6)
    return stem.curve.at((1 - progress) / 0.4)


def _action(pen: Pen, figure: Figure, action: int, colour: str, width: float, area: Box) -> None:
    for link in figure.strokes.links:
        if link.ref.action == action and link.box.meets(area):
            pen.curve(link.curve, colour, width, link.ref.is_arrow)
    for dot in figure.strokes.dots:
        if dot.ref.action == action:
            pen.disc(dot.centre, DOT_RADIUS, pen.theme.ink)
    for label in figure.labels:
        if label.caption.ref.action == action and label.box.meets(area):
            paint_label(pen, label, colour)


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
        pen.plate(label.box, theme.paper, corner=4)
    centre = label.box.centre - 0.5j * LINE_HEIGHT * (len(caption.lines) - 1)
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
