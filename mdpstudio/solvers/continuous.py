"""Continuous time by uniformisation: values, gains, distributions at a time, and sample paths."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg import expm
lazy from scipy.sparse import csr_array, diags_array
lazy from scipy.sparse.linalg import expm_multiply

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.model.policy import Policy
from mdpstudio.model.rates import Rates
from mdpstudio.solvers.analysis import Analysis
from mdpstudio.solvers.bellman import Numbers, as_floats
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.methods import RELATIVE
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Number, Solution
from mdpstudio.solvers.solving import solve_model

MOST_DENSE = 400  # States.
_MOST_MOVES = 3e8  # Ticks of the clock, times arrows.


@dataclass(frozen=True, eq=False, repr=False)
class TimedSolution:
    """It has no q, which would depend on the clock that was chosen."""

    rates: Rates
    stepped: Solution  # Of the uniformised model.

    def __repr__(self) -> str:
        return f"TimedSolution(values={self.values}, error_bound={self.error_bound:.2g})"

    def __getattr__(self, name: str) -> Any:
        shared = "values", "value", "bias", "policy", "best_actions", "method", "iterations"
        if name in (*shared, "model", "exact", "optimal"):
            return getattr(self.stepped, name)
        raise AttributeError(name)

    @property
    def discount_rate(self) -> Number:
        return self.rates.beta if self.stepped.exact else float(self.rates.beta)

    @property
    def gain(self) -> Numbers | None:
        """Per unit of time."""
        gain, clock = self.stepped.gain, self.rates.clock
        return None if gain is None else gain * (clock if self.stepped.exact else float(clock))

    @property
    def error_bound(self) -> float:
        scale = 1 if self.stepped.gain is None else max(float(self.rates.clock), 1)
        return self.stepped.error_bound * scale

    @property
    def notices(self) -> tuple[str, ...]:
        if not self.stepped.loops:
            return self.stepped.notices
        text = _("With no discounting some totals are infinite. Try average reward, or β above 0.")
        return (*self.stepped.model.notices, text)


def solve_rates(
    rates: Rates, tolerance: float = DEFAULT_TOLERANCE, **options: Any
) -> TimedSolution:
    if options.get("horizon") is not None:
        raise InputError(_("A horizon counts steps, and this model is in continuous time."))
    average = options.get("criterion") == "average" or options.get("method") == RELATIVE.name
    finer = tolerance / max(float(rates.clock), 1) if average else tolerance
    return TimedSolution(rates, solve_model(rates.uniformised(average), finer, **options))


class TimedAnalysis(Analysis):
    """Its steps are units of time."""

    is_timed = True

    def __init__(self, rates: Rates, followed: Policy, exact: bool = False) -> None:
        super().__init__(followed, exact)
        self.rates = rates
        if self.numbers:
            clock = rates.clock if exact else float(rates.clock)
            self.numbers = replace(self.numbers, steps=self.numbers.steps / clock)

    @property
    def expected_time(self) -> dict[str, Number] | None:
        return self.expected_steps

    @cached_property
    def generator(self) -> Any:
        """Q, sparse. A policy that mixes actions mixes their rates."""
        table, n = self.rates.table, len(self.model.states)
        away = table.probability * self.followed.chances()[table.row_of]
        away *= table.source != table.target
        Q = csr_array((away, (table.source, table.target)), (n, n))
        return Q - diags_array(Q.sum(axis=1))

    def distribution(self, steps: float) -> Floats:
        """p(t) = p(0) e^(Qt), at this time."""
        self.check_time(steps)
        return next(islice(self.distributions(steps), 1, None))

    def distributions(self, dt: float) -> Iterator[Floats]:
        """At the times 0, dt, 2 dt and so on."""
        p, Qt = as_floats(self._start), self.generator * float(dt)
        step = expm(Qt.toarray()) if len(p) <= MOST_DENSE else None
        while True:
            yield p
            checkpoint()
            p = np.maximum(expm_multiply(Qt.T, p) if step is None else p @ step, 0)
            p /= p.sum()

    def check_time(self, t: float) -> None:
        is_dense, clock = len(self.model.states) <= MOST_DENSE, float(self.rates.clock)
        # Squaring loses a digit for every tenfold of the time.
        latest = (1e9 if is_dense else _MOST_MOVES / len(self.model.target)) / clock
        if not 0 <= t <= latest:
            raise InputError(_("The time must be a number from 0 to {t:.3g}.").format(t=latest))


class Jump(NamedTuple):
    """A stay in a state, and the arrow that ends it."""

    state: int
    rate: float  # Of all its arrows together.
    u: float  # The uniform draw that gave the holding time.
    began: float
    held: float
    arrow: int  # Of `Rates.table`; -1 if it stays for ever.
    gained: float  # The discounted return up to and including this jump.


def jumps(rates: Rates, followed: Policy, start: Floats, seed: Any) -> Iterator[Jump]:
    """It ends with a stay that lasts for ever, as in a terminal state."""
    table, rng, beta = rates.table, np.random.default_rng(seed), float(rates.beta)
    chances = followed.chances()
    weights = table.probability * chances[table.row_of]
    lumps = np.add.reduceat(table.probability * table.reward, table.first_arrow[:-1])
    running = np.add.reduceat(chances * (table.r - lumps), table.first_row[:-1])
    state, now, gained = int(rng.choice(len(start), p=start)), 0.0, 0.0
    while True:
        checkpoint()
        arrows, worth = table.arrows_from(state), math.exp(-beta * now)
        edges = np.cumsum(weights[arrows.start : arrows.stop])
        if table.terminal[state] or not edges[-1]:
            pays = float(running[state])
            ever = pays / beta if beta else pays and pays * math.inf
            last = float(table.r[table.first_row[state]]) if table.terminal[state] else ever
            yield Jump(state, 0, 0, now, math.inf, -1, gained + worth * last)
            return
        rate, u = float(edges[-1]), 1 - rng.random()
        held = -math.log(u) / rate
        arrow = arrows[int(np.searchsorted(edges, rng.random() * rate, "right"))]
        weight = -math.expm1(-beta * held) / beta if beta else held
        gained += worth * float(
            running[state] * weight + math.exp(-beta * held) * table.reward[arrow]
        )
        yield Jump(state, rate, u, now, held, arrow, gained)
        state, now = int(table.target[arrow]), now + held


def time_steps(rates: Rates) -> list[Fraction]:
    """Round values of Δt, from the largest that is possible down to a thousandth of it."""
    unit = Fraction(10) ** math.ceil(math.log10(1 / rates.clock))
    steps = [
        unit * m / 10**power for power in range(1, 6) for m in (10, 7, 5, 3, 2, Fraction(3, 2))
    ]
    return [dt for dt in steps if Fraction(1, 1000) <= dt * rates.clock <= 1]


def with_notices(rates: Rates, notices: tuple[str, ...]) -> Rates:
    return Rates(replace(rates.table, notices=(*notices, *rates.table.notices)))
