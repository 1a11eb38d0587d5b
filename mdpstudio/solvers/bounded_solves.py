"""Fast sparse solves of a large part, given only if their residuals prove them accurate.

With A = I - P away from the exits, A^-1 is non-negative and its rows sum to the expected steps
until an exit. Those steps therefore turn any residual into a bound on the error.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
lazy from scipy.sparse import diags_array
lazy from scipy.sparse.csgraph import reverse_cuthill_mckee
lazy from scipy.sparse.linalg import bicgstab, splu

from mdpstudio.model.model import Floats
from mdpstudio.solvers.bellman import EPSILON
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.parts import Part

_TOLERANCE = 2e-7
_KRYLOV_STEPS = 200
_FACTOR_OPERATIONS = 2e10  # Factorising cannot be cancelled, so it must be known to be short.


@np.errstate(all="ignore")
def stationary(part: Part) -> Floats | None:
    """The stationary distribution of one closed class."""
    n, _exits, source, target, p = part
    out = np.bincount(source, p, n)
    # Anchor where the chain spends its time: round trips from a rare state are too long to sum.
    often = np.ones(n)
    for _step in range(50):
        often = (often + np.bincount(target, p * often[source], n) / out) / 2
    others = np.arange(n) != often.argmax()
    place = np.where(others, np.cumsum(others) - 1, n - 1)
    source, target, inside = place[source], place[target], others[source]
    trip = Part(n - 1, 1, source[inside], target[inside], p[inside])
    terms = np.bincount(source, minlength=n) + np.bincount(target, minlength=n) + 4
    for solve, steps in _solvers(trip):
        start = np.asarray(np.bincount(target[~inside], p[~inside], n - 1), float)
        weight = np.append(solve(start, True).clip(0), 1)
        inflow, outflow = (np.bincount(ends, weight[source] * p, n) for ends in (target, source))
        residual = np.abs(inflow - outflow) + terms * EPSILON * (inflow + outflow)
        if residual[:-1] @ steps / weight.sum() <= _TOLERANCE:
            return np.asarray(weight[place] / weight.sum())
    return None


@np.errstate(all="ignore")
def escape(part: Part) -> tuple[Floats, Floats] | None:
    """From each transient state, the expected steps until an exit and the chance of each exit."""
    for solve, steps in _solvers(part):
        chances = part.entering()
        for column, at_exits in zip(chances.T, np.eye(part.exits), strict=True):
            checkpoint()
            column[:] = solve(column, False).clip(0, 1) if part.exits > 1 else 1
            if not _residual(part, np.append(column, at_exits), 0) * steps.max() <= _TOLERANCE:
                break
        else:
            return steps, chances
    return None


def _solvers(part: Part) -> Iterator[tuple[Callable[[Floats, bool], Floats], Floats]]:
    """Each method that gets the steps right, with them. Its flag asks for the transpose."""
    out = np.asarray(np.bincount(part.source, part.p, part.n), float)
    matrix = (diags_array(out) - part.matrix()[:, : part.n]).tocsc()
    scaling = diags_array(1 / out)

    def krylov(b: Floats, transposed: bool) -> Floats:
        # BiCGSTAB tests for breakdown in absolute terms, and a sparse b provokes it.
        size, guess = b.max(), np.random.default_rng(0).random(len(b))
        system = matrix.T if transposed else matrix
        x = bicgstab(system, b / size, x0=guess, rtol=1e-13, maxiter=_KRYLOV_STEPS, M=scaling)[0]
        return np.asarray(x * size)

    def direct(b: Floats, transposed: bool) -> Floats:
        return np.asarray(factors.solve(b, "T" if transposed else "N"))

    for solve in (krylov, direct):
        checkpoint()
        if solve is direct:
            if _band_operations(matrix) > _FACTOR_OPERATIONS:
                return
            try:
                factors: Any = splu(matrix)
            except RuntimeError:
                return
        steps = solve(np.ones(part.n), False)
        if _residual(part, np.append(steps, np.zeros(part.exits)), 1) <= _TOLERANCE:
            yield solve, steps


def _residual(part: Part, x: Floats, b: float) -> float:
    """A bound on |b + P x - x|, the rounding of p and of this sum included."""
    change = part.p * (x[part.target] - x[part.source])
    size = np.bincount(part.source, np.abs(change)) + b
    rounding = (np.bincount(part.source) + 4) * EPSILON * size
    return float((np.abs(b + np.bincount(part.source, change)) + rounding).max())


def _band_operations(matrix: Any) -> float:
    """The cost of factorising within a narrow band, which a sparse order seldom exceeds."""
    links = (abs(matrix) + abs(matrix.T)).tocsr()
    place = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
    width = place - np.minimum.reduceat(place[links.indices], links.indptr[:-1])
    return float(np.square(width, dtype=float).sum())
