"""A chain solved in floats, by whichever linear solver suits its size and shape."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
lazy from scipy.sparse import csc_array
lazy from scipy.sparse.csgraph import reverse_cuthill_mckee
lazy from scipy.sparse.linalg import LinearOperator, bicgstab, splu

from mdpstudio.model.model import Floats, Ints
from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.chains import Chain
from mdpstudio.solvers.graphs import graph_of, strong_components

DENSE_STATES = 200  # Up to here numpy is enough, which saves importing scipy.
_KRYLOV_STATES = 500
_MOST_FACTORED = 20_000  # States, for a first try.
_KRYLOV_STEPS = 120


class Singular(ArithmeticError):
    """Double precision cannot tell this system from one that has no solution."""


@dataclass
class Experience:
    """What one policy's solve teaches the next.

    On models that mix fast, LU factors fill in but Krylov steps converge at once; on grids and
    corridors it is the other way round.
    """

    krylov_works: bool = True


class FloatChain(Chain):
    def __init__(self, rows: Bellman, experience: Experience) -> None:
        self.rows, self._experience = rows, experience
        n = rows.n_states
        self.anchors, self.closed_class = _closed_classes(rows)
        fixed = np.zeros(n, bool)
        fixed[self.anchors] = True
        away = (rows.source != rows.target) & ~fixed[rows.source]
        weights = (rows.p * rows.gamma[rows.row_of])[away]
        # The diagonal is what leaves, not 1 - what stays, which could round to 0.
        diagonal = np.where(fixed, 1, rows.leak + np.bincount(rows.source[away], weights, n))
        where = tuple(
            np.concatenate((ends[away], np.arange(n))) for ends in (rows.source, rows.target)
        )
        entries = np.concatenate((-weights, diagonal))
        self._factors: Any = None
        self._matrix: Any
        if n <= DENSE_STATES:
            self._matrix = np.zeros((n, n))
            np.add.at(self._matrix, where, entries)
        else:
            self._matrix = csc_array((entries, (where[0], where[1])), shape=(n, n))

    def solve(self, b: Numbers, at_anchors: Numbers) -> Numbers:
        right = b.copy()
        right[self.anchors] = at_anchors
        if not right.any():
            return right
        x = self._linear_solve(right, 1e-11)
        x[self.anchors] = at_anchors  # An iterative solve leaves noise even there.
        # One round of refinement, on a residual that is more accurate than the matrix.
        residual = b + self.rows.drift(x)
        residual[self.anchors] = 0
        refined: Numbers = x + self._linear_solve(residual, 1e-6)
        refined[self.anchors] = at_anchors
        return refined

    def _linear_solve(self, b: Floats, share: float) -> Floats:
        """An iterative solve may leave this share of b as its residual."""
        try:
            with np.errstate(all="ignore"):
                x = (
                    np.linalg.solve(self._matrix, b)
                    if len(b) <= DENSE_STATES
                    else self._sparse(b, share)
                )
        except np.linalg.LinAlgError, RuntimeError:
            raise Singular from None
        if not np.abs(x).max() < 1e250:
            raise Singular
        return np.asarray(x, float)

    def _levelling(self) -> Any:
        """Where an anchor is seldom met, the common level is the one thing slow to be found."""
        if len(self.anchors) != 1:
            return None
        level = np.ones(self.rows.n_states)
        level[self.anchors] = 0
        weights = level / (level @ (self._matrix @ level))
        return LinearOperator(self._matrix.shape, lambda x: x + level * (weights @ x))

    @cached_property
    def _factors_cheaply(self) -> bool:
        """As on a grid or along a corridor, where the states can be put in a narrow band."""
        rows, n = self.rows, self.rows.n_states
        if not _KRYLOV_STATES < n <= _MOST_FACTORED:
            return n <= _KRYLOV_STATES
        place = np.argsort(reverse_cuthill_mckee(graph_of(n, rows.source, rows.target)))
        return bool(np.abs(place[rows.source] - place[rows.target]).max(initial=0) <= 4 * n**0.5)

    def _sparse(self, b: Floats, share: float) -> Any:
        size = np.abs(b).max()
        if size and self._experience.krylov_works and not self._factors_cheaply:
            # BiCGSTAB tests for breakdown in absolute terms, and a sparse b provokes it.
            guess = np.random.default_rng(0).random(len(b))
            options = {"rtol": share, "maxiter": _KRYLOV_STEPS, "M": self._levelling()}
            x, _status = bicgstab(self._matrix, b / size, x0=guess, **options)
            if np.abs(self._matrix @ x - b / size).max() <= 1000 * share + 1e-13 * np.abs(x).max():
                return x * size
            self._experience.krylov_works = False
        if self._factors is None:
            self._factors = splu(self._matrix)
        return self._factors.solve(b)


def _closed_classes(rows: Bellman) -> tuple[Ints, Ints]:
    n = rows.n_states
    if rows.discount < 1:
        return np.empty(0, np.intp), np.full(n, -1)
    component = strong_components(n, rows.source, rows.target)
    leaves = rows.any_arrow(component[rows.source] != component[rows.target]) | rows.ends
    members = np.flatnonzero(~np.isin(component, component[leaves]))
    # Anchor where the chain spends its time: round trips from a rare state are too long to sum.
    visits = np.ones(n)
    for _step in range(50 if len(members) else 0):
        visits = (visits + np.bincount(rows.target, rows.p * visits[rows.source], n)) / 2
    members = members[np.argsort(-visits[members], kind="stable")]
    _labels, first, number = np.unique(component[members], return_index=True, return_inverse=True)
    closed_class = np.full(n, -1)
    closed_class[members] = number
    return members[first], closed_class
