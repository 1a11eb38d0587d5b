"""What moves over a drawing: a backup's values, an episode's token, or flowing probability."""

import math

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, Curve
from mdpstudio.diagram.lettering import TEXT_SIZE
from mdpstudio.diagram.shapes import MARK_SIZE, Node
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.teaching.flow import Flow
from mdpstudio.teaching.reading import Emphasis, Reading
from mdpstudio.teaching.readout import Readout, short
from mdpstudio.teaching.studies.shown import Shown
from mdpstudio.teaching.walk import Walk
from mdpstudio.ui import painting
from mdpstudio.ui.painting import LIT, THICK
from mdpstudio.ui.palette import colour_of
from mdpstudio.ui.pen import Pen, advance, translucent
lazy from mdpstudio.teaching.estimates import Estimates

_TOKEN = 11
FAR = 2.5 / _TOKEN  # At a smaller zoom the token is a speck.
_MOST_FLOWING_STATES = 150


def paint_moment(
    pen: Pen, diagram: Diagram, area: Box, coming: Reading, shown: Reading, progress: float
) -> None:
    if isinstance(coming, Readout) and coming.active is not None:
        if diagram.reach(coming.active).meets(area):
            _backup(pen, diagram, coming, shown, progress)
    elif isinstance(coming, Walk):
        if isinstance(coming, Estimates):
            _updates(pen, diagram, area, coming, progress)
        _walk(pen, diagram, area, coming, progress)
    elif isinstance(coming, Flow) and progress < 1:
        _flow(pen, diagram, area, coming, progress)
    elif isinstance(coming, Shown) and coming.here is not None:
        for ref in coming.lit:
            figure = diagram.figure(ref.state)
            painting.paint_action(pen, figure, ref.action, pen.theme.active, THICK, area, ref.arrow)
        node = diagram.nodes[coming.keys[coming.here]]
        _halo(pen, node)
        pen.disc(_perch(node, coming), _TOKEN, pen.theme.active, pen.theme.paper)


def sketch_moment(pen: Pen, diagram: Diagram, coming: Reading, pixel: float) -> None:
    """Zoomed far out, a ring is all that can be seen."""
    key = coming.here if isinstance(coming, Walk) else getattr(coming, "active", None)
    if key is not None:
        pen.node(diagram.nodes[key], None, pen.theme.active, 3 * pixel, grown=3 * pixel)


def chip(pen: Pen, text: str, centre: complex, solid: bool = False) -> None:
    theme = pen.theme
    size = TEXT_SIZE if solid else MARK_SIZE
    half = complex(max(advance(text, size, 600) / 2 + 5, 13), 0.66 * size)
    pen.plate(Box.at(centre, half), theme.active if solid else theme.paper, theme.active, half.imag)
    pen.text(text, centre, theme.paper if solid else theme.active, 600, size)


def _backup(pen: Pen, diagram: Diagram, readout: Readout, shown: Reading, progress: float) -> None:
    """Light the arrows of the state being backed up, and carry its successors' values to it."""
    key, theme = readout.active, pen.theme
    assert key is not None
    figure, first_row = diagram.figure(key), readout.atlas.rows(key).start
    actions = [row - first_row for row in readout.read_rows]
    _halo(pen, figure.node)
    marks, beneath = readout.marks(key), shown.marks(key)
    chooses = progress >= 1 and readout.frame.followed is None
    for action in actions:
        won = chooses and marks[action].emphasis is not Emphasis.NONE
        colour = colour_of(theme, marks[action].emphasis) if won else theme.active
        # It must cover what lies beneath.
        thick = any(mark.emphasis is not Emphasis.NONE for mark in beneath[action : action + 1])
        painting.paint_action(pen, figure, action, colour, THICK if thick else LIT, figure.box)
    painting.paint_notes(pen, figure, beneath, figure.box)
    for target, value in readout.reads.items():
        # A synchronous sweep reads the old value of a state that already shows its new one.
        node, old = diagram.nodes[target], short(value)
        if diagram.document.grid and target != key:
            pen.node(node, None, theme.active, 3, grown=-3)
        if diagram.document.grid and readout.shows_q:  # The tile has no room, and shows no value.
            continue
        if old != readout.text(target) and (target != key or progress >= 1):
            text = _("was {value}").format(value=old)
            chip(pen, text, node.centre + 1j * (29 + 9 * len(node.name)))
    for action in actions if progress < 1 else ():
        for index, arrow in enumerate(diagram.document.states[key].actions[action].arrows):
            at = _along(diagram, Ref(key, action, index), 1 - _eased(progress))
            if at is not None and arrow.target in readout.reads:
                chip(pen, short(readout.reads[arrow.target]), at, solid=True)


def _walk(pen: Pen, diagram: Diagram, area: Box, walk: Walk, progress: float) -> None:
    theme, trail, node = pen.theme, walk.trail, diagram.nodes[walk.here]
    for ref in trail:
        if diagram.reach(ref.state).meets(area):
            figure = diagram.figure(ref.state)
            painting.paint_action(pen, figure, ref.action, theme.active, THICK, area, ref.arrow)
            painting.paint_notes(pen, figure, walk.marks(ref.state), area)
        if diagram.document.grid and (target := diagram.document.arrow(ref).target) != ref.state:
            step = Curve.arc(diagram.nodes[ref.state].centre, diagram.nodes[target].centre, 0.08j)
            short_of = 30 / abs(step.end - step.start)
            pen.curve(step.part(short_of, 1 - short_of), theme.active, THICK, head=True)
    at = _perch(node, walk)
    t = _eased(progress) * 1.4 - 0.2
    if (
        progress < 1
        and trail
        and (way := _along(diagram, trail[-1], max(0, min(t, 1)))) is not None
    ):
        # From perch to perch, by way of the arrow.
        before = _perch(diagram.nodes[trail[-1].state], walk)
        at = way + (before - way) * max(-t, 0) * 5 + (at - way) * max(t - 1, 0) * 5
    elif walk.is_broken:
        pen.node(node, None, theme.error, 5, grown=4)
    elif not walk.has_values:
        _halo(pen, node)
    pen.disc(at, _TOKEN, theme.error if walk.is_broken else theme.active, theme.paper)


def _updates(pen: Pen, diagram: Diagram, area: Box, shown: Estimates, progress: float) -> None:
    """What the step has updated glows once it has arrived. A trace is a ring as thick as itself."""
    traces, is_grid = shown.traces, bool(diagram.document.grid)
    for key in traces or (shown.updated if progress >= 1 else ()):
        node = diagram.nodes[key]
        if not node.box.meets(area):
            continue
        width = 12 * min(traces[key], 1.5) if traces else 10
        colour = translucent(pen.theme.loop if traces else pen.theme.halo, 120)
        pen.node(node, None, colour, width, grown=-width / 2 if is_grid else width / 2 + 1.5)
        if traces and traces[key] >= 0.005 and not is_grid:
            chip(pen, f"z={short(traces[key])}", node.rim(-1j) - 8j)


def _flow(pen: Pen, diagram: Diagram, area: Box, flow: Flow, progress: float) -> None:
    """A disc's area is the probability that it carries."""
    keys, colour = diagram.keys_in(area), translucent(pen.theme.active, 215)
    for key in keys if len(keys) <= _MOST_FLOWING_STATES else ():
        for arrow, p in flow.moving(key):
            at = (
                _along(diagram, flow.atlas.arrow_ref(arrow), _eased(progress)) if p > 1e-4 else None
            )
            if at is not None:
                pen.disc(at, 2 + 22 * math.sqrt(p), colour)


def _halo(pen: Pen, node: Node) -> None:
    pen.node(node, None, translucent(pen.theme.halo, 90), 10, grown=6.5)


def _perch(node: Node, walk: Reading) -> complex:
    """Where the token rests, clear of the name and the numbers."""
    if walk.has_values:
        return node.rim((1 - 1j) / 2**0.5) if node.name else node.centre + 42 - 42j
    return node.centre + 1j * (node.radius * 0.45 + 6 * len(node.name) if node.name else 36)


def _eased(progress: float) -> float:
    return progress * progress * (3 - 2 * progress)


def _along(diagram: Diagram, arrow: Ref, t: float) -> complex | None:
    """Along an action's stem, and then along one of its arrows. None if that is hidden."""
    if diagram.document.grid:
        a, b = (
            diagram.nodes[key].centre for key in (arrow.state, diagram.document.arrow(arrow).target)
        )
        return a + t * (b - a)
    curves = {link.ref: link.curve for link in diagram.figure(arrow.state).strokes.links}
    stem = curves.get(arrow._replace(arrow=-1))
    if arrow not in curves or stem is None:
        return curves[arrow].at(t) if arrow in curves else None
    return stem.at(t / 0.4) if t < 0.4 else curves[arrow].at((t - 0.4) / 0.6)
