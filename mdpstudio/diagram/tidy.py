"""Laying out a drawing, or some of its states, afresh.

The shape depends only on what the states say and how they are joined, never on where they were.
That is why tidying twice changes nothing more.
"""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain, count
from math import copysign

import numpy as np
from msgspec.structs import replace

from mdpstudio.diagram import arrangements
from mdpstudio.diagram.diagram import SMALL_ARROWS, Diagram
from mdpstudio.diagram.geometry import Box, Points
from mdpstudio.diagram.index import BoxIndex
from mdpstudio.diagram.labelling import within
from mdpstudio.diagram.layout import Checkpoint, laid_out, spiral, springs_of
from mdpstudio.diagram.mending import Draft, mended
from mdpstudio.diagram.notes import note_shape
from mdpstudio.diagram.shapes import Node
from mdpstudio.model.document import Action, Document, State, StateId
from mdpstudio.model.slots import Slots

_MOST_ON_LATTICE = 16
_MOST_IN_ROW = 5
_MOST_JUDGED = 100  # Arrows or states. Beyond it, drawing every trial is too slow.
_GAP = 110  # Between the rims of neighbours, before any growth.
_SCALES = (1, 1.2, 1.45)
_GROWTH = 1.15
_MOST_GROWTHS = 8
_TRIES = 16
_ROOM = 40  # Around a state that has been moved among others.
_NOTE_GAP = 12


def tidied(
    document: Document,
    keys: Collection[StateId] | None = None,
    *,
    checkpoint: Checkpoint = lambda: None,
) -> Document:
    """With keys, only those states change. A note that would be covered is moved aside."""
    moving = [key for key in document.states if keys is None or key in keys]
    if not moving:
        return document
    result = laid_out(document, checkpoint=checkpoint)
    bare = {key: _bare(result.states[key]) for key in moving}
    shaped = _shaped(_alone(result, bare), checkpoint)
    old, new = _positions(result, moving), _positions(shaped, moving)
    if len(moving) == len(result.states):
        result = replace(result, states=shaped.states)
        new += _middle(old) - _middle(new)
    else:
        result = replace(result, states=result.states.updated(bare))
        new = _among_others(result, moving, old, new, checkpoint)
    result = _placed(result, moving, new)
    if _size(result) <= SMALL_ARROWS:
        # Other states are now in the way, and even a shift can tip a tie between two routes.
        result = mended(Draft.of(result), bare, 2 * _TRIES, checkpoint).document
    result = _with_notes_clear(result, bare, checkpoint)
    return document if result == document else result


def _bare(state: State) -> State:
    actions = [
        replace(
            action,
            arrows=tuple([replace(arrow, bend=None, label=None) for arrow in action.arrows]),
            dot=None,
            bend=None,
            label=None,
        )
        for action in state.actions
    ]
    return replace(state, position=None, label=None, actions=tuple(actions))


def _alone(document: Document, states: Mapping[StateId, State]) -> Document:
    """These states, without the arrows that leave them."""
    kept = dict(states)
    for key, state in states.items():
        if not state.targets <= states.keys():
            actions = [
                replace(action, arrows=arrows)
                for action in state.actions
                if (arrows := tuple(a for a in action.arrows if a.target in states))
            ]
            kept[key] = replace(state, actions=tuple(actions))
    return replace(document, states=Slots[State]().updated(kept), notes=Slots())


def _shaped(document: Document, checkpoint: Checkpoint) -> Document:
    """The best candidate, mended, and spread out no further than its labels need."""
    candidates = _candidates(document, checkpoint)
    if _size(document) > _MOST_JUDGED:
        return next(candidates)[1]
    drafts = []
    for handicap, candidate in candidates:
        for scale in _SCALES:
            checkpoint()
            drafts.append((handicap, Draft.of(_scaled(candidate, scale))))
    best = draft = min(drafts, key=lambda pair: pair[0] + pair[1].cost)[1]
    for _growth in range(_MOST_GROWTHS if draft.diagram.is_small else 0):
        draft = mended(draft, document.states, _TRIES, checkpoint)
        best = min(best, draft, key=lambda each: each.rank)
        if not best.touches:
            break
        draft = Draft.of(_scaled(draft.document, _GROWTH))
    return best.document


def _candidates(document: Document, checkpoint: Checkpoint) -> Iterator[tuple[float, Document]]:
    """Each with a handicap, so that a less orderly shape has to be clearly better to win."""
    keys, states = list(document.states), list(document.states.values())
    n, springs = len(keys), springs_of(document, keys, [])
    first = next((i for i, state in enumerate(states) if state.start is not None), 0)
    spacing = _GAP + 2 * max(Node.of(0, state).radius for state in states)
    if (points := arrangements.regular(n, springs, first)) is not None:
        yield 0, _placed(document, keys, points * spacing)
        # The dots of a cycle's actions may need more room than a polygon has.
        if len(springs) < n or not any(a.has_dot for state in states for a in state.actions):
            return
    if n <= _MOST_ON_LATTICE and _size(document) <= SMALL_ARROWS:
        for points in arrangements.on_lattices(n, springs, first, checkpoint)[:3]:
            wide = (1.2 * points.real + 1j * points.imag).astype(complex)  # As labels are wide.
            yield 0.5, _placed(document, keys, wide * spacing)
        if n <= _MOST_IN_ROW and first == 0:
            row = _placed(document, keys, (np.arange(n) * 1.2 * spacing).astype(complex))
            yield 0.5, row
            yield 0, _two_sided(row, 1.2 * spacing)
    free = laid_out(document, checkpoint=checkpoint)
    across = _positions(free, keys).real
    yield 1.5, _scaled(free, 1, mirrored=across[first] > across.mean())


def _two_sided(row: Document, step: float) -> Document:
    """As textbooks draw wear and queues: chance above the row, and sure arrows beneath it."""

    def sided(action: Action, here: complex) -> Action:
        spans = [
            round(((row.states[a.target].position or 0j) - here).real / step) for a in action.arrows
        ]
        reach, side = max(spans, key=abs), -1 if action.has_dot else 1
        arrows = [
            replace(arrow, bend=side * 1j * copysign(0.11 + 0.04 * abs(span), span))
            if abs(span) > 1
            else arrow
            for arrow, span in zip(action.arrows, spans, strict=True)
        ]
        dot = complex(round(copysign(0.42 * step, reach)), -40 - 35 * abs(reach))
        return replace(action, arrows=tuple(arrows), dot=dot if action.has_dot else None)

    states = {
        key: replace(s, actions=tuple(sided(action, s.position or 0j) for action in s.actions))
        for key, s in row.states.items()
    }
    return replace(row, states=row.states.updated(states))


def _among_others(
    document: Document, moving: list[StateId], old: Points, new: Points, checkpoint: Checkpoint
) -> Points:
    """The mirror image that is most like the old places, on the nearest ground that is free."""
    images = (new, new.conj(), -new.conj(), -new)
    new = min(images, key=lambda image: round(float(np.var(image - old)), 3))
    new = new + _middle(old) - _middle(new)
    boxes = [Node.of(k, s).box for k, s in document.states.items() if s.position is not None]
    taken = BoxIndex()
    for i, box in enumerate(boxes):
        taken[i] = box.grown(_ROOM)
    for i, note in enumerate(document.notes.values(), len(boxes)):
        taken[i] = note_shape(note).box.grown(-_ROOM)
    halves = [(1 + 1j) * (Node.of(k, document.states[k]).radius + _ROOM) for k in moving]

    def is_free(points: Points) -> bool:
        checkpoint()
        return not any(map(taken.meeting, map(Box.at, points.tolist(), halves, strict=True)))

    shifts = chain([0j], spiral(0j, 2 * _ROOM * len(moving) ** 0.25))
    return next(filter(is_free, (np.round(new + shift) for shift in shifts)))


def _with_notes_clear(
    document: Document, moved: Collection[StateId], checkpoint: Checkpoint
) -> Document:
    if not document.notes:
        return document
    diagram = Diagram()
    diagram.show(document)
    if diagram.is_small:
        diagram.figures(diagram.nodes)  # In the order in which the window will place the labels.
    redrawn = {
        k for k, targets in diagram.targets.items() if any(t in moved for t in (k, *targets))
    }

    def covering(box: Box) -> Iterator[StateId]:
        for key in diagram.keys_in(box):
            checkpoint()
            if not diagram.is_small:  # Its labels depend on what is drawn first: allow for any.
                yield key
                continue
            node, strokes, labels, _box = diagram.figure(key)
            solids = [node.box, *[label.box for label in labels]]
            if any(map(box.meets, solids)) or len(within(strokes.points, box)):
                yield key

    notes = document.notes
    for key, note in document.notes.items():
        box = note_shape(note).box.grown(_NOTE_GAP)
        if redrawn.isdisjoint(covering(box)):
            continue
        others = [note_shape(other).box for k, other in notes.items() if k != key]
        for shift in (20 * n * way for n in count(1) for way in (1j, -1j, 1, -1)):
            aside = replace(note, position=note.position + shift)
            box = note_shape(aside).box.grown(_NOTE_GAP)
            if next(covering(box), None) is None and not any(map(box.meets, others)):
                notes = notes.updated({key: aside})
                break
    return replace(document, notes=notes)


def _scaled(document: Document, scale: float, mirrored: bool = False) -> Document:
    def image(point: complex | None) -> complex | None:
        return point and complex(round(point.real * across), round(point.imag * scale))

    across = -scale if mirrored else scale
    states = {
        key: replace(
            state,
            position=image(state.position),
            actions=tuple([replace(action, dot=image(action.dot)) for action in state.actions]),
        )
        for key, state in document.states.items()
    }
    return replace(document, states=document.states.updated(states))


def _placed(document: Document, keys: list[StateId], points: Points) -> Document:
    places = zip(keys, (np.round(points) + 0j).tolist(), strict=True)
    states = {key: replace(document.states[key], position=place) for key, place in places}
    return replace(document, states=document.states.updated(states))


def _positions(document: Document, keys: list[StateId]) -> Points:
    return np.array([document.states[key].position for key in keys], complex)


def _middle(points: Points) -> complex:
    """Rounded down, which unlike rounding to even is the same after a whole shift."""
    centre = Box.around(points.tolist()).centre
    return complex(centre.real // 1, centre.imag // 1)


def _size(document: Document) -> int:
    return max(len(document.states), sum(s.arrow_count for s in document.states.values()))
