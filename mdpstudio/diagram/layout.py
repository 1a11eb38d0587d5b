"""Positions, from Graphviz, for the states that have none."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from msgspec.structs import replace

from mdpstudio.diagram.geometry import Points
from mdpstudio.model.document import Document, StateId

_STRESS_STATES = 120  # Stress majorisation looks better, but its time grows with the square.
_SPRINGS_PER_STATE = 8


def laid_out(document: Document) -> Document:
    """Keeps the states that are placed, and lays out the others beside them."""
    states = document.states
    loose = [key for key, state in states.items() if state.position is None]
    if not loose:
        return document
    arrows_each = sum(states[key].arrow_count for key in loose) / len(loose)
    spacing = min(250 + 30 * arrows_each, 560)
    points = _spread(_upright(_graphviz(document, loose)), spacing)
    placed = [state.position for state in states.values() if state.position is not None]
    if placed:
        points += max(p.real for p in placed) + spacing - points.real.min()
        points += 1j * (min(p.imag for p in placed) - points.imag.min())
    moved = zip(loose, np.round(points).tolist(), strict=True)
    changes = {key: replace(states[key], position=point + 0j) for key, point in moved}
    return replace(document, states=states.updated(changes))


def _graphviz(document: Document, keys: list[StateId]) -> Points:
    """Positions in units of a typical arrow's length."""
    import pygraphviz

    index = {key: i for i, key in enumerate(keys)}
    pairs = {
        (min(i, index[target]), max(i, index[target]))
        for key, i in index.items()
        for target in sorted(document.states[key].targets)[:_SPRINGS_PER_STATE]
        if target in index and target != key
    }
    if not pairs:
        side = int(np.ceil(len(keys) ** 0.5))
        lattice: Points = np.arange(len(keys)) % side + 1j * (np.arange(len(keys)) // side)
        return lattice
    # States go by number, so no name of the user's reaches Graphviz's parser.
    nodes = "".join(f"{i};" for i in range(len(keys)))
    edges = "".join(f"{a}--{b};" for a, b in sorted(pairs))
    settings = "overlap=true; splines=none; pack=40; node [shape=point];"
    graph = pygraphviz.AGraph(string=f"graph {{{settings}{nodes}{edges}}}")
    graph.layout("neato" if len(keys) <= _STRESS_STATES else "sfdp")
    places = (graph.get_node(i).attr["pos"].split(",") for i in range(len(keys)))
    points = np.array([complex(float(x), float(y)) for x, y in places])
    a, b = np.array(list(pairs)).T
    scaled: Points = points / max(np.median(np.abs(points[a] - points[b])), 1e-3)
    return scaled


def _upright(points: Points) -> Points:
    """Turn the long axis level, as screens are wide, with the first state to the upper left."""
    points = points - points.mean()
    points = points * np.exp(-0.5j * np.angle((points**2).sum()))
    first = points[0]
    upright: Points = points.real * np.copysign(1, -first.real) + 1j * points.imag * np.copysign(
        1, -first.imag
    )
    return upright


def _spread(points: Points, spacing: float) -> Points:
    """Scale up, and move any state that is too near another to the nearest free spot."""
    cell = 0.6 * spacing
    taken: dict[tuple[int, int], complex] = {}
    spirals: dict[tuple[int, int], Iterator[complex]] = {}

    def cell_of(point: complex) -> tuple[int, int]:
        return round(point.real / cell * 1.5), round(point.imag / cell * 1.5)

    def is_free(point: complex) -> bool:
        x, y = cell_of(point)
        around = (taken.get((x + i, y + j)) for i in range(-2, 3) for j in range(-2, 3))
        return all(other is None or abs(other - point) >= cell for other in around)

    result = []
    for wanted in (points * spacing).tolist():
        point = wanted
        while not is_free(point):
            # A crowd shares one spiral, so nobody retries the spots that are known to be taken.
            point = next(spirals.setdefault(cell_of(wanted), _spiral(wanted, cell)))
        taken[cell_of(point)] = point
        result.append(point)
    return np.array(result)


def _spiral(centre: complex, step: float) -> Iterator[complex]:
    golden_angle = 2.399963
    return (centre + 0.4 * step * n**0.5 * complex(np.exp(1j * golden_angle * n)) for n in count(1))
