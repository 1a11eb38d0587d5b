"""Shapes that a textbook might give a graph, with neighbours about one unit apart."""

import numpy as np
from numpy.typing import NDArray

from mdpstudio.diagram.geometry import Points
from mdpstudio.diagram.layout import Checkpoint
from mdpstudio.model.model import Ints

_MOST_CORNERS = 12
_STARTS = 10


def regular(n: int, springs: Ints, first: int) -> Points | None:
    """A path as a straight line, or a small cycle as a regular polygon; None for other graphs."""
    degrees = np.bincount(springs.ravel(), minlength=n)
    closed = len(springs) == n
    if degrees.max() > 2 or len(springs) < n - 1 or (closed and n > _MOST_CORNERS):
        return None
    neighbours: list[list[int]] = [[] for _ in range(n)]
    for a, b in springs.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    here = first if closed or degrees[first] < 2 else int(degrees.argmin())
    steps = {here: 0}
    while onward := [other for other in neighbours[here] if other not in steps]:
        here = onward[0]
        steps[here] = len(steps)
    if len(steps) < n:
        return None
    order = np.array([steps[i] for i in range(n)], complex)
    if not closed:
        return order
    # Clockwise from the left, standing on a side.
    turn = 2 * np.pi / n
    angles = turn * (order + round((n - 1.9) / 4) + 0.5)
    corners: Points = 0.5j * np.exp(1j * angles) / np.sin(turn / 2)
    return corners


def on_lattices(n: int, springs: Ints, first: int, checkpoint: Checkpoint) -> list[Points]:
    """Good ways to put the nodes in rows, square or staggered, the best first."""
    rng = np.random.default_rng(0)
    found = {}
    for attempt in range(_STARTS):
        rows = int(n**0.5 + 0.2) + (attempt >= _STARTS - 4 or n < 4)
        row, column = np.divmod(np.arange(rows * (n // rows + 2)), n // rows + 2)
        cells = column + 0.5 * (row % 2) + 0.87j * row if attempt % 2 else column + 1j * row
        cost, points = _descend(rng.permutation(cells), n, springs, first, checkpoint)
        found[round(cost, 6)] = points
    return [found[cost] for cost in sorted(found)]


def _descend(
    cells: Points, n: int, springs: Ints, first: int, checkpoint: Checkpoint
) -> tuple[float, Points]:
    """Node i is in cell i. Each in turn makes its best exchange, until none gains."""
    lowest, idle, node, others = np.inf, 0, 0, np.arange(len(cells))
    while idle < n:
        checkpoint()
        trials = np.tile(cells, (len(cells), 1))
        trials[:, node], trials[others, others] = cells, cells[node]
        costs = _costs(trials[:, :n], springs, first)
        idle, node = idle + 1, (node + 1) % n
        if costs.min() < lowest - 1e-6:
            cells, lowest, idle = trials[costs.argmin()], costs.min(), 0
    points = cells[:n]
    # Exchanges cannot turn the whole figure round.
    return float(lowest), -points.conj() if points[first].real > points.real.mean() else points


def _costs(layouts: Points, springs: Ints, first: int) -> NDArray[np.float64]:
    tails, heads = springs.T
    chords = layouts[:, heads] - layouts[:, tails]
    # Every node in the frame of every spring, which runs from 0 to 1.
    local = (layouts[:, None, :] - layouts[:, tails, None]) * (1 / chords[:, :, None])
    aside = local.imag * np.abs(chords)[:, :, None]
    blocked = (np.abs(aside) < 0.3) & (np.abs(local.real - 0.5) < 0.49)
    straddles = aside[:, :, tails] * aside[:, :, heads] < -1e-6
    crossings = (straddles & straddles.transpose(0, 2, 1)).sum(axis=(1, 2)) / 2
    x, y = layouts.real, layouts.imag
    width, height = np.ptp(x, axis=1), np.ptp(y, axis=1)
    size = np.maximum(width + 1, 2 * (height + 0.7)) + 0.2 * (width + height)
    inward = np.minimum(x[:, first] - x.min(axis=1), x.max(axis=1) - x[:, first])
    tangle = np.abs(chords).sum(axis=1) + 1.5 * crossings + 2 * blocked.sum(axis=(1, 2))
    costs: NDArray[np.float64] = tangle + size + 0.7 * inward + 0.02 * y[:, first]
    return costs
