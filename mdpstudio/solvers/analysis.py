"""The long-run behaviour of a model under one policy: the result of `analyse`."""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.numerals import digits_in
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Bellman, Numbers, as_floats
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.episodes import start_distribution
from mdpstudio.solvers.solution import Number
lazy from mdpstudio.solvers import verdicts
lazy from mdpstudio.solvers.classes import classes_of
lazy from mdpstudio.solvers.every_policy import Verdict, every_policy
lazy from mdpstudio.solvers.exact_chain import TooCostly
lazy from mdpstudio.solvers.float_chain import Singular
lazy from mdpstudio.solvers.long_run import LongRun, distribution_after, long_run
lazy from mdpstudio.solvers.true_values import require_exact_size

_MOST_STEPS = 100_000
_MOST_MOVES = 1e9  # Steps times arrows.
_REMEMBERED = 64  # Distributions.


class Class(NamedTuple):
    states: list[str]
    closed: bool  # A closed class is recurrent, and any other transient.
    period: int | None  # None if the state cannot return to itself.
    stationary: dict[str, Number] | None  # Empty unless it is closed.
    absorption: dict[str, Number] | None  # From each transient state, the chance of ending here.


class EveryPolicy(NamedTuple):
    irreducible: bool | None  # None if the model is too large to decide.
    ergodic: bool | None
    witness: dict[str, str] | None
    reason: str


class Analysis:
    """Where the numbers cannot be had reliably they are None, and a notice says so."""

    is_timed = False

    def __init__(self, followed: Policy, exact: bool = False, exact_digits: int = 4000) -> None:
        self.followed, self.model, self.exact = followed, followed.model, exact
        if exact:
            require_exact_size(self.model)
        self._exact_digits = exact_digits
        self.chain = Bellman.of(self.model).following(followed)
        self._own = Bellman.of(self.model, True).following(followed) if exact else self.chain
        self.numbers: LongRun | None = None
        with suppress(Singular, TooCostly):
            self.numbers = long_run(self._own)
        self.structure = self.numbers.classes if self.numbers else classes_of(self.chain)
        start: Numbers = start_distribution(self.model)
        if exact:
            start = self._own.filled(0, len(start)) + (start == 1)
            start[list(self.model.exact_start)] = list(self.model.exact_start.values())
        self._start = start
        self._known = {0: start}

    def __repr__(self) -> str:
        return f"Analysis(classes={len(self.structure.closed)}, ergodic={self.ergodic})"

    @property
    def policy(self) -> str:
        return self.followed.name

    @property
    def ergodic(self) -> bool:
        return self.structure.ergodic

    @cached_property
    def reason(self) -> str:
        return verdicts.ergodicity(self.model, self.structure)

    @cached_property
    def classes(self) -> list[Class]:
        found, numbers, structure = [], self.numbers, self.structure
        transient = np.flatnonzero(~structure.closed[structure.label])
        columns = np.cumsum(structure.closed) - 1
        for number, members in enumerate(structure.members):
            closed = bool(structure.closed[number])
            stationary: dict[str, Number] | None = None if closed else {}
            absorption: dict[str, Number] | None = None if closed else {}
            if closed and numbers:
                stationary = self._named(numbers.stationary, members)
                if numbers.absorption is not None:
                    absorption = self._named(numbers.absorption[:, columns[number]], transient)
            names = [self.model.states[state] for state in members.tolist()]
            period = int(structure.period[number]) or None
            found.append(Class(names, closed, period, stationary, absorption))
        return found

    @cached_property
    def expected_steps(self) -> dict[str, Number] | None:
        """Until a closed class."""
        if self.numbers is None:
            return None
        return dict(zip(self.model.states, self.numbers.steps.tolist(), strict=True))

    @cached_property
    def verdict(self) -> Verdict | None:
        return every_policy(Bellman.of(self.model)) if self.model.has_choices else None

    @cached_property
    def every_policy(self) -> EveryPolicy | None:
        """Whether all policies give an ergodic chain. None if there is nothing to choose."""
        model, verdict = self.model, self.verdict
        if verdict is None:
            return None
        witness = None
        if verdict.witness is not None:
            chosen = zip(model.states, verdict.witness.tolist(), model.terminal, strict=True)
            witness = {name: model.actions[row] for name, row, ends in chosen if not ends}
        reason = verdicts.every_policy(model, verdict)
        return EveryPolicy(verdict.irreducible, verdict.ergodic, witness, reason)

    @property
    def notices(self) -> tuple[str, ...]:
        return (*self.model.notices, *verdicts.limits(self.numbers, self.exact))

    @property
    def most_steps(self) -> int:
        return min(_MOST_STEPS, int(_MOST_MOVES / len(self.chain.p)))

    def distribution(self, steps: int) -> Numbers:
        """Over model.states, so many steps after the start. Very long fractions become floats."""
        if not (isinstance(steps, int | np.integer) and 0 <= steps <= self.most_steps):
            message = _("The number of steps must be a whole number from 0 to {n}.")
            raise InputError(message.format(n=self.most_steps))
        known = dict(self._known)
        done = max(n for n in known if n <= steps)
        p = known[done]
        for n in range(done + 1, steps + 1):
            checkpoint()
            if p.dtype == object and max(map(digits_in, p)) > self._exact_digits:
                p = as_floats(p)
            p = distribution_after(self._own if p.dtype == object else self.chain, p)
            if n > steps - _REMEMBERED // 2:
                known[n] = p
        nearest = sorted(known, key=lambda n: abs(n - steps))[:_REMEMBERED]
        self._known = {n: known[n] for n in (0, *nearest)}
        return p.copy()

    @cached_property
    def share_of_time(self) -> Numbers | None:
        """From the start, in the long run. It is the limit of the distribution, if there is one."""
        if self.numbers is None or self.numbers.absorption is None:
            return None
        begun = np.flatnonzero(self._start)
        ends_in = self._start[begun] @ self.numbers.absorption[begun]
        column = (np.cumsum(self.structure.closed) - 1)[self.structure.label]
        shares: Numbers = self.numbers.stationary * ends_in[column]
        return shares

    def _named(self, x: Numbers, states: Numbers) -> dict[str, Number]:
        names = [self.model.states[state] for state in states.tolist()]
        return dict(zip(names, x[states].tolist(), strict=True))
