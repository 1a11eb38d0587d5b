"""A method's sweeps as frames that can be visited in any order, in bounded memory."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice

import numpy as np

from mdpstudio.model.model import Bools
from mdpstudio.model.names import UNIFORM
from mdpstudio.model.numerals import digits_in
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Bellman, Numbers, as_floats, signed
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.frame import Frame
from mdpstudio.solvers.methods import Criterion, Method
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Solution
from mdpstudio.solvers.sweep import Options, Phase, Sweep, Task, tied_best
lazy from mdpstudio.solvers.classes import classes_of
lazy from mdpstudio.solvers.endings import Ending, Referee
lazy from mdpstudio.solvers.exact_chain import Budget
lazy from mdpstudio.solvers.float_chain import Singular
lazy from mdpstudio.solvers.graphs import end_components
lazy from mdpstudio.solvers.true_values import ALWAYS_EXACT_ARROWS

MOST_SWEEPS = 10_000
READABLE_DIGITS = 60
_CHECKPOINT_FLOATS = 8_000_000


class Run:
    """One thread may extend a run while another reads its frames.

    An exact run goes on in floats once a fraction has more than `exact_digits` digits.
    """

    def __init__(
        self,
        truth: Solution,
        method: Method,
        tolerance: float = DEFAULT_TOLERANCE,
        most_sweeps: int = MOST_SWEEPS,
        options: Options | None = None,
        first_policy: Policy | None = None,
        exact_digits: float = READABLE_DIGITS,
    ) -> None:
        self.truth, self.model, self.method = truth, truth.model, method
        self.tolerance = tolerance
        self.options = options = options or Options()
        self.order = np.flatnonzero(~self.model.terminal)
        self.ending: Ending | None = None
        self.converged_at: int | None = None
        # A linear solve is safest in fractions, and they do not grow from round to round.
        exact = truth.exact or (method.solves and len(self.model.target) <= ALWAYS_EXACT_ARROWS)
        self._exact_digits = math.inf if method.solves else exact_digits
        self._bellman, first = self._operators(False), self._operators(exact)
        self.damped = method.criterion is Criterion.AVERAGE and _may_cycle(truth, self._bellman)
        self._tasks = [Task(each, options, self.damped) for each in (self._bellman, first)]
        policy = None if truth.optimal else truth.followed
        if method.improves:
            policy = first_policy or Policy.named(self.model, UNIFORM)
        v = options.starting_values(self.model, first)
        self._last = Sweep(v[first.owner], v, policy)
        self._referee = Referee(truth, method, tolerance, most_sweeps, self._last.in_floats())
        self._checkpoints, self._stride = {0: self._last}, 1
        self._sweeps, self._budget = self._after(self._last), Budget()
        self._sweep = lru_cache(maxsize=4)(self._recompute)
        self.changes: list[float] = []  # The largest change in sweep k is changes[k - 1].
        self.error_bounds = [self._referee.error]
        self.steps = [0]  # How many steps the first k sweeps have: mostly, one for each backup.
        if truth.horizon == 0:
            self.ending = Ending.CONVERGED

    @property
    def length(self) -> int:
        """The number of sweeps made so far."""
        return len(self.changes)

    def extend(self, until: int = MOST_SWEEPS, past_ending: bool = False) -> None:
        if self.truth.horizon is not None:
            until = min(until, self.truth.horizon)
        while self.length < until and (past_ending or self.ending is None):
            checkpoint()
            try:
                sweep = next(self._sweeps)
            except StopIteration, Singular:
                self.ending = self.ending or Ending.STALLS
                return
            k, self._last = self.length + 1, sweep
            if sweep.v.dtype == object and not self.method.solves:
                self._budget.spend(len(self.model.target), max(sweep.v, key=digits_in))
            self._keep(k, sweep)
            ending = self._referee.judge(k, sweep.in_floats())
            self.error_bounds.append(self._referee.error)
            at_once = sweep.phase is Phase.SOLVE
            self.steps.append(self.steps[-1] + (1 if at_once else len(self.order)))
            self.changes.append(self._referee.change)
            if self.ending is None:
                self.converged_at = k if ending is Ending.CONVERGED else None
                self.ending = ending

    def frame(self, sweep: int, backups: int | None = None) -> Frame:
        """The moment after so many backups of a sweep; by default, after all of them."""
        model = self.model
        (now, best), (before, best_before) = self._sweep(sweep), self._sweep(max(sweep - 1, 0))
        at_once = now.phase is Phase.SOLVE
        state = int(self.order[backups - 1]) if backups and not at_once else None
        whole = state is None or backups == len(self.order)
        index = np.arange(len(model.states))
        done = index <= (len(index) if state is None else state)
        read, policy, gain = now.v if at_once else before.v, now.policy, now.gain
        if self.method.reads_newest and state is not None:
            read = np.where(index < state, now.v, before.v)
        if now.phase is Phase.IMPROVE and state is not None and policy and before.policy:
            policy = policy.until(state, before.policy)

        def so_far(new: Numbers, old: Numbers, per_row: bool = False) -> Numbers:
            return signed(model, np.where(done[model.owner] if per_row else done, new, old))

        return Frame(
            sweep,
            state,
            values=so_far(now.v, before.v),
            previous=signed(model, before.v),
            read=signed(model, read),
            q=so_far(now.q, before.q, per_row=True),
            best_rows=np.where(done[model.owner], best, best_before),
            error_bound=self.error_bounds[sweep if whole else sweep - 1],
            policy=policy,
            gain=None if gain is None else signed(model, gain),
            method=self.method,
            phase=now.phase,
            round=now.round,
            turn=now.turn,
            previous_q=signed(model, before.q),
            offset=(-now.offset if model.minimise else now.offset) + 0,
        )

    def warning(self) -> str:
        """Why the sweeps do not reach the true values; empty if they do, or may yet."""
        return self._referee.warning(self.ending, self.length)

    def _operators(self, exact: bool) -> Bellman:
        bellman = Bellman.of(self.model, exact)
        return bellman if self.truth.gain is None else replace(bellman, discount=Fraction(1))

    def _after(self, sweep: Sweep) -> Iterator[Sweep]:
        if sweep.v.dtype == object:
            exact_sweeps = self.method.sweeps(self._tasks[1], sweep)
            while self.method.solves or max(map(digits_in, sweep.v)) <= self._exact_digits:
                if (following := next(exact_sweeps, None)) is None:
                    return
                yield (sweep := following)
        yield from self.method.sweeps(self._tasks[0], sweep.in_floats())

    def _keep(self, k: int, sweep: Sweep) -> None:
        if k % self._stride == 0:
            self._checkpoints[k] = sweep
        size = (len(sweep.v) + len(sweep.q)) * (20 if sweep.v.dtype == object else 1) + 48
        if len(self._checkpoints) > max(_CHECKPOINT_FLOATS // size, 2):
            self._stride *= 2
            kept = self._checkpoints.items()
            self._checkpoints = {i: old for i, old in kept if i % self._stride == 0}

    def _recompute(self, k: int) -> tuple[Sweep, Bools]:
        checkpoints = self._checkpoints
        start = next(i for i in range(k, -1, -1) if i in checkpoints)
        sweep = checkpoints[start]
        if k > start:
            sweep = next(islice(self._after(sweep), k - start - 1, None))
        best = tied_best(self._bellman, sweep.q, sweep.v) & (k > 0)
        if self.method.improves and sweep.policy:
            best = sweep.policy.taken
        return (sweep if self.truth.exact else sweep.in_floats()), best


def _may_cycle(truth: Solution, bellman: Bellman) -> bool:
    """Whether the policy, or one that ties with it, may be periodic where it settles."""
    if truth.optimal:
        miss = as_floats(np.abs(truth.row_values - truth.values[bellman.owner]))
        lasting, _label = end_components(bellman, miss <= 1e-9 * bellman.r_size.max())
        if (lasting & ~truth.followed.taken).any():
            return True
    classes = classes_of(bellman.following(truth.followed))
    return bool((classes.period[classes.closed] > 1).any())
