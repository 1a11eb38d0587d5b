"""Positions, from Graphviz, for the states that have none."""

from collections.abc import Callable, Iterator
from itertools import chain, count, islice

import numpy as np
from msgspec.structs import replace

from mdpstudio.diagram.geometry import Points
from mdpstudio.model.document import Document, Ref, StateId
from mdpstudio.model.model import Ints
lazy from mdpstudio.diagram import graphviz

_SPRINGS_PER_STATE = 16
_MOST_SPRINGS = 45_000  # More would take minutes, and be a thicket all the same.
_MOST_DOTS = 16
_NEARBY_TRIES = 30
_DISTRICT = 16  # Cells a side.
_IN_A_SQUARE = 14  # States that fit with ease, where its side is three springs.

Checkpoint = Callable[[], None]  # Raises when the work is cancelled.


def laid_out(document: Document, *, checkpoint: Checkpoint = lambda: None) -> Document:
    """Keeps the states that are placed, and lays out the others beside them."""
    states = document.states
    loose = [key for key, state in states.items() if state.position is None]
    if not loose:
        return document
    dots = [
        Ref(key, index)
        for key in loose
        for index, action in enumerate(states[key].actions)
        if action.has_dot and action.dot is None
    ]
    # A few dots are laid out like states. Many would only distort the states' own shape.
    dots = dots if len(dots) <= _MOST_DOTS else []
    arrows_each = sum(states[key].arrow_count for key in loose) / len(loose)
    spacing = min(200 + 30 * arrows_each, 270 if dots else 620)
    springs = springs_of(document, loose, dots)
    points = _graphviz(len(loose) + len(dots), springs, checkpoint)
    points = _spread(_upright(points, springs), spacing, checkpoint)
    placed = [state.position for state in states.values() if state.position is not None]
    if placed:
        points += max(p.real for p in placed) + spacing - points.real.min()
        points += 1j * (min(p.imag for p in placed) - points.imag.min())

    places = (np.round(points) + 0j).tolist()
    moved = {key: replace(states[key], position=places[i]) for i, key in enumerate(loose)}
    for ref, place in zip(dots, places[len(loose) :], strict=True):
        state, actions = moved[ref.state], list(moved[ref.state].actions)
        actions[ref.action] = replace(actions[ref.action], dot=place - state.position)
        moved[ref.state] = replace(state, actions=tuple(actions))
    return replace(document, states=states.updated(moved))


def springs_of(document: Document, keys: list[StateId], dots: list[Ref]) -> Ints:
    """The pairs that arrows join. States are numbered first, then dots."""
    index = {key: i for i, key in enumerate(keys)}
    via = {ref: i for i, ref in enumerate(dots, len(keys))}
    pairs = set()
    for key, i in index.items():
        ends = set()
        for number, action in enumerate(document.states[key].actions):
            hub = via.get(Ref(key, number), i)
            ends |= {(hub, i), *[(hub, index.get(arrow.target, i)) for arrow in action.arrows]}
        pairs.update(sorted((min(e), max(e)) for e in ends if e[0] != e[1])[:_SPRINGS_PER_STATE])
    return np.array(sorted(pairs), np.intp).reshape(-1, 2)


def _graphviz(n: int, springs: Ints, checkpoint: Checkpoint) -> Points:
    """Positions in units of a typical spring's length."""
    if not 0 < len(springs) <= _MOST_SPRINGS:
        side = int(np.ceil(n**0.5))
        lattice: Points = np.arange(n) % side + 1j * (np.arange(n) // side)
        return lattice
    points = np.array(graphviz.positions(n, springs.tolist(), checkpoint))
    lengths = np.abs(points[springs[:, 0]] - points[springs[:, 1]])
    scaled: Points = points / max(np.median(lengths), 1e-3)
    return scaled


def _upright(points: Points, springs: Ints) -> Points:
    """Lay the long side level, as screens are wide, with the first state to the upper left."""
    points = points - points.mean()
    chords = points[springs[:, 0]] - points[springs[:, 1]]
    squareness = np.exp(4j * np.angle(chords)).mean() if len(chords) else 1
    if abs(squareness) > 0.5:  # A grid or a line: square it with the page.
        points = points * np.exp(-0.25j * np.angle(squareness))
        points = points * (1j if np.ptp(points.imag) > 1.05 * np.ptp(points.real) else 1)
    else:
        points = points * np.exp(-0.5j * np.angle((points**2).sum()))
    across, down = np.copysign(1, -points[0].real), np.copysign(1, -points[0].imag)
    upright: Points = points.real * across + 1j * points.imag * down
    step = upright[1] - upright[0] if len(upright) > 1 else 1
    if abs(step.imag) > abs(step.real) and np.ptp(upright.real) < 1.05 * np.ptp(upright.imag):
        upright = 1j * upright.conj()  # A square grid is listed row by row.
    return upright


def _spread(points: Points, spacing: float, checkpoint: Checkpoint) -> Points:
    """Scale up, and move any state that is too near another to the nearest free spot."""
    cell = 0.6 * spacing
    taken: dict[tuple[int, int], complex] = {}

    def cell_of(point: complex) -> tuple[int, int]:
        return round(point.real / cell * 1.5), round(point.imag / cell * 1.5)

    def is_free(point: complex) -> bool:
        x, y = cell_of(point)
        around = (taken.get((x + i, y + j)) for i in range(-2, 3) for j in range(-2, 3))
        return all(other is None or abs(other - point) >= cell for other in around)

    # Where most arrows span the whole graph, their length says nothing about the room it needs.
    half_radius = np.median(np.abs(points))
    if len(points) > 100 and half_radius > 0:
        points = points * max(1, (len(points) / 2 / np.pi) ** 0.5 / half_radius)
        points = points * _crowding(points)
    # Those that find no room nearby share their district's spiral, and try no spot on it twice.
    outskirts: dict[tuple[int, int], Iterator[complex]] = {}
    result = []
    for wanted in (points * spacing).tolist():
        checkpoint()
        further = outskirts.setdefault(cell_of(wanted / _DISTRICT), spiral(wanted, cell))
        spots = chain([wanted], islice(spiral(wanted, cell), _NEARBY_TRIES), further)
        result.append(next(filter(is_free, spots)))
        taken[cell_of(result[-1])] = result[-1]
    return np.array(result)


def _crowding(points: Points) -> float:
    """How much larger the dense parts must be. Graphviz squeezes the edges of a lattice."""
    _squares, which, counts = np.unique(np.round(points / 3), False, True, True)
    return float(np.clip(np.sqrt(np.percentile(counts[which], 98) / _IN_A_SQUARE), 1, 2))


def spiral(centre: complex, step: float) -> Iterator[complex]:
    golden_angle = 2.399963
    return (centre + 0.4 * step * n**0.5 * complex(np.exp(1j * golden_angle * n)) for n in count(1))
