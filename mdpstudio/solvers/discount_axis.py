"""The best policy along the whole discount axis, found by following it from 0 up to 1.

Under one policy each row's advantage has the sign of a polynomial in the discount. The policy stays
optimal until the first of these turns positive, and policy iteration there gives the next one
(Smallwood's policy regions). Every sign is exact, on the numbers as typed, so there is no tolerance
for ties and no advantage is too small to count.

The one limit of resolution is that discounts are multiples of 1e-12. A crossing is rounded down to
one; crossings between the same two multiples merge, or vanish if they undo each other; and those
within 1e-12 of 0 or of 1 are left out.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.solvers.advantage_polynomials import AdvantagePolynomials, Work
from mdpstudio.solvers.bellman import EPSILON, Bellman
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.exact_chain import TooCostly
from mdpstudio.solvers.first_rise import STEPS, first_rise

MOST_STATES = 110
_MOST_ARROWS = 6000
_BATCH = 32  # Discounts in one solve, which bounds memory and the wait for a cancellation.


class Crossing(NamedTuple):
    """A discount past which no policy that was optimal just below still is.

    A state is listed if none of its best rows stays best. Of tied rows, the first is named.
    """

    discount: float
    changes: tuple[tuple[int, int], ...]  # The row best just below, and the row best just above.


@dataclass(frozen=True, eq=False)
class DiscountAxis:
    crossings: tuple[Crossing, ...]
    _model: Model
    _policies: Ints  # One for each interval, so one more than there are crossings.

    def curves(self, gammas: Floats) -> tuple[Floats, Floats]:
        """v* and q* in the model's own sign, with a line for each of these discounts in [0, 1).

        These are floats for a plot: their relative error is about 1e-16 / (1 - gamma).
        """
        model, n = self._model, len(self._model.states)
        bellman = Bellman.of(model)
        p = np.zeros((len(model.r), n))
        np.add.at(p, (bellman.row_of, model.target), model.probability)
        p[bellman.ends] = 0
        policies = self._policies[np.searchsorted([c.discount for c in self.crossings], gammas)]
        v = np.empty((len(gammas), n))
        for first in range(0, len(gammas), _BATCH):
            checkpoint()
            batch = slice(first, first + _BATCH)
            systems = np.eye(n) - gammas[batch, None, None] * p[policies[batch]]
            v[batch] = np.linalg.solve(systems, model.r[policies[batch], None])[..., 0]
        return v, model.r + gammas[:, None] * (v @ p.T)


def discount_axis(model: Model) -> DiscountAxis | None:
    """None if the model is too large, or if its exact arithmetic outgrows a fixed budget."""
    if len(model.states) > MOST_STATES or len(model.target) > _MOST_ARROWS:
        return None
    bellman = Bellman.of(model)
    try:
        intervals = list(_intervals(model, _short_sighted(bellman)))
    except TooCostly:
        return None
    crossings = []
    for (last, below), (_next, above) in pairwise(intervals):
        kept = np.logical_or.reduceat(below & above, model.first_row[:-1])
        before, after = (bellman.first_of(best)[~kept].tolist() for best in (below, above))
        crossings.append(Crossing(last / STEPS, tuple(zip(before, after, strict=True))))
    policies = np.array([bellman.first_of(best) for _last, best in intervals])
    return DiscountAxis(tuple(crossings), model, policies)


def _intervals(model: Model, guess: Ints) -> Iterator[tuple[int, Bools]]:
    """Each interval's last step, and the rows that are best all through it."""
    work, step = Work(), 1
    polynomials = AdvantagePolynomials(model, guess, work)
    while step < STEPS:
        advantages = polynomials.advantages()
        rise, better = first_rise(advantages, step, work)
        if rise > step:
            yield rise - 1, (advantages == 0).all(axis=1)
        # Each switch is a strict improvement at that step, so no policy can come back there.
        for row in {model.owner[row]: row for row in better}.values():
            polynomials.switch(row)
        step = rise


def _short_sighted(bellman: Bellman) -> Ints:
    """The best first reward, then the best second, and so on: a guess that saves exact rounds."""
    tied: Bools = np.ones(len(bellman.r), bool)
    term = bellman.r
    for _power in range(bellman.n_states + 1):
        checkpoint()
        best = bellman.best(np.where(tied, term, -np.inf))
        tied &= term >= (best - 64 * EPSILON * np.abs(best))[bellman.owner]
        term = np.where(bellman.ends, 0, bellman.expected(best[bellman.target]))
    return bellman.first_of(tied)
