"""The Bellman operators, written once for floats and for exact fractions."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdpstudio.model.model import Bools, Floats, Ints, Model, Rows, offsets
from mdpstudio.model.policy import Policy

Numbers = NDArray[Any]  # Floats, or Fractions in an object array.

EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Bellman(Rows):
    """A model's rows, always to be maximised: costs are negated on the way in."""

    first_row: Ints
    first_arrow: Ints
    target: Ints
    p: Numbers
    r: Numbers
    r_size: Floats  # Sum of p |reward|, which limits the rounding error in r.
    ends: Bools  # The rows of terminal states.
    discount: Fraction

    @staticmethod
    def of(model: Model, exact: bool = False) -> Bellman:
        p: Numbers = model.probability
        r: Numbers = model.r
        if exact:
            rows = [model.exact_row(row) for row in range(len(r))]
            p = np.array([p for row in rows for p in row.probabilities], object)
            r = np.array([row.r for row in rows], object)
        return Bellman(
            model.first_row,
            model.first_arrow,
            model.target,
            p,
            -r if model.minimise else r,
            np.add.reduceat(model.probability * np.abs(model.reward), model.first_arrow[:-1]),
            model.terminal[model.owner],
            model.discount,
        )

    @property
    def exact(self) -> bool:
        return bool(self.p.dtype == object)

    @property
    def n_states(self) -> int:
        return len(self.first_row) - 1

    @cached_property
    def gamma(self) -> Numbers:
        """The discount of each row: 0 after a terminal state."""
        return np.where(self.ends, self.filled(0, 1), self.filled(self.discount, 1))

    @cached_property
    def leak(self) -> Numbers:
        """1 - gamma, subtracted exactly, so that it is accurate for discounts near 1."""
        return np.where(self.ends, self.filled(1, 1), self.filled(1 - self.discount, 1))

    def filled(self, value: Fraction | int, count: int) -> Numbers:
        return np.full(count, Fraction(value), self.p.dtype)

    def expected(self, per_arrow: Numbers) -> Numbers:
        return np.add.reduceat(self.p * per_arrow, self.first_arrow[:-1])

    def ahead(self, v: Numbers) -> Numbers:
        """gamma * sum_s' p(s' | s, a) v(s'), for each row."""
        if self._long_rows and (shared := _over_one_denominator(v)):
            # Adding whole numbers saves reducing a long fraction for every arrow.
            (numerators, denominator), (weights, totals) = shared, self._whole_chances
            sums = np.add.reduceat(weights * numerators[self.target], self.first_arrow[:-1])
            means = np.array(list(map(Fraction, sums, totals * denominator, strict=True)), object)
        else:
            means = self.expected(v[self.target])
        discounted: Numbers = self.gamma * means
        return discounted

    def operations(self, v: Numbers) -> int:
        """What ahead(v) costs, counted in operations on long fractions."""
        if self._long_rows and _over_one_denominator(v):
            return 2 * len(self.r) + len(self.p) // 64
        return len(self.p)

    @property
    def _long_rows(self) -> bool:
        return self.exact and len(self.p) > 2 * len(self.r)

    @cached_property
    def _whole_chances(self) -> tuple[Numbers, Numbers]:
        """Each arrow's numerator, over its row's denominator."""
        top, bottom = np.array([p.as_integer_ratio() for p in self.p], object).T
        totals = np.array([math.lcm(*x) for x in np.split(bottom, self.first_arrow[1:-1])], object)
        return top * (totals[self.row_of] // bottom), totals

    def q(self, v: Numbers) -> Numbers:
        q: Numbers = self.r + self.ahead(v)
        return q

    def drift(self, v: Numbers) -> Numbers:
        """ahead(v) - v(s), summed over differences so that a chance of 1e-17 is not lost."""
        if self._long_rows:  # Fractions lose nothing.
            return np.asarray(self.ahead(v) - v[self.owner])
        change = self.expected(v[self.target] - v[self.source])
        drift: Numbers = self.gamma * change - self.leak * v[self.owner]
        return drift

    def rounding(self, v: Floats, with_reward: bool = True) -> Floats:
        """A bound on the float error of r + drift(v), the rounding of p and r included."""
        change = self.expected(np.abs(v[self.target] - v[self.source]))
        size = change + self.leak * np.abs(v[self.owner]) + with_reward * self.r_size
        bound: Floats = (np.diff(self.first_arrow) + 4) * EPSILON * size
        return bound

    def best(self, q: Numbers) -> Numbers:
        """max_a q(s, a). Only rows that exist take part, so a missing action is not worth 0."""
        return np.maximum.reduceat(q, self.first_row[:-1])

    def greedy(self, q: Numbers) -> Ints:
        return self.first_of(q == self.best(q)[self.owner])

    def first_of(self, rows: Bools) -> Ints:
        """Each state's first row among these."""
        numbered = np.where(rows, np.arange(len(rows)), len(rows))
        return np.minimum.reduceat(numbered, self.first_row[:-1])

    def any_arrow(self, per_arrow: Bools) -> Bools:
        return np.logical_or.reduceat(per_arrow, self.first_arrow[:-1])

    def only(self, rows: Ints) -> Bellman:
        """Keep these rows, which must ascend and leave each state at least one."""
        sizes = np.diff(self.first_arrow)[rows]
        first_arrow = offsets(sizes)
        shift = np.repeat(self.first_arrow[rows] - first_arrow[:-1], sizes)
        arrows = np.arange(first_arrow[-1]) + shift
        return replace(
            self,
            first_row=offsets(np.bincount(self.owner[rows], minlength=self.n_states)),
            first_arrow=first_arrow,
            target=self.target[arrows],
            p=self.p[arrows],
            r=self.r[rows],
            r_size=self.r_size[rows],
            ends=self.ends[rows],
        )

    def mean(self, q: Numbers, policy: Policy) -> Numbers:
        """sum_a π(a | s) q(s, a)."""
        weighted = policy.chances(self.exact) * np.where(policy.taken, q, 0)
        return np.add.reduceat(weighted, self.first_row[:-1])

    def following(self, policy: Policy | None) -> Bellman:
        """The reward process that a policy induces. With none, the choices stay open."""
        if policy is None:
            return self
        taken = self.only(np.flatnonzero(policy.taken))
        return replace(
            taken,
            first_row=np.arange(self.n_states + 1),
            first_arrow=taken.first_arrow[taken.first_row],
            p=taken.p * policy.chances(self.exact)[policy.taken][taken.row_of],
            r=self.mean(self.r, policy),
            r_size=np.add.reduceat(policy.chances() * self.r_size, self.first_row[:-1]),
            ends=self.ends[self.first_row[:-1]],
        )


def _over_one_denominator(v: Numbers) -> tuple[Numbers, int] | None:
    """None if some are not fractions, or if that would make them much longer."""
    if not all(isinstance(x, Fraction | int) for x in v):
        return None
    common, most = 1, 2 * max(x.denominator for x in v).bit_length() + 64
    for x in v:
        common = math.lcm(common, x.denominator)
        if common.bit_length() > most:
            return None
    return np.array([x.numerator * (common // x.denominator) for x in v], object), common


def signed(model: Model, x: Numbers) -> Numbers:
    """Between the model's own sign and that of the operators, which always maximise."""
    flipped: Numbers = (-x if model.minimise else x) + 0  # Adding 0 turns -0.0 into 0.0.
    return flipped


def as_floats(x: Numbers) -> Floats:
    return np.asarray(x, float)


def limit(gain: Numbers, bias: Numbers) -> Numbers:
    """The limit of the discounted value as the discount goes to 1."""
    return np.where(gain > 0, np.inf, np.where(gain < 0, -np.inf, bias))
