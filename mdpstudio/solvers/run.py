"""A method's sweeps as frames that can be visited in any order, in bounded memory."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.model.model import Bools, Floats
from mdpstudio.model.numerals import bound_text
from mdpstudio.solvers.bellman import EPSILON, Bellman
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.methods import Method
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Solution
from mdpstudio.solvers.value_iteration import Sweep

MOST_SWEEPS = 10_000
_DIVERGING_SWEEPS = 20  # Enough to see the values run away.
_CHECKPOINT_FLOATS = 4_000_000
_TIE = 1e-13


class Ending(Enum):
    CONVERGED = auto()
    DIVERGES = auto()
    OSCILLATES = auto()
    SETTLES_AWAY = auto()
    STALLS = auto()
    TOO_SLOW = auto()


@dataclass(frozen=True, eq=False)
class Frame:
    """What is on show at one moment, in the model's own sign."""

    sweep: int | None  # 0 before the first backup; None for the true values.
    state: int | None  # The state just backed up.
    values: Floats
    previous: Floats  # The values after the sweep before.
    read: Floats  # The values that the backup read.
    q: Floats
    best_rows: Bools
    error_bound: float  # As of the last whole sweep.
    in_place: bool = False

    @staticmethod
    def of(solution: Solution) -> "Frame":
        v, best = solution.values, solution.best_rows
        return Frame(None, None, v, v, v, solution.row_values, best, solution.error_bound)


class Run:
    """One thread may extend a run while another reads its frames."""

    def __init__(
        self,
        truth: Solution,
        method: Method,
        tolerance: float = DEFAULT_TOLERANCE,
        most_sweeps: int = MOST_SWEEPS,
    ) -> None:
        self.truth, self.model, self.method = truth, truth.model, method
        self.uniform = truth.chosen_rows is None
        self.order = np.flatnonzero(~self.model.terminal)
        self.ending: Ending | None = None
        self.converged_at: int | None = None
        self._tolerance, self._most_sweeps = tolerance, most_sweeps
        self._sign = -1 if self.model.minimise else 1
        self._bellman = bellman = Bellman.of(self.model)
        # Terminal states hold their value from the start.
        self._v = np.where(self.model.terminal, bellman.r[bellman.first_row[:-1]], 0.0)
        self._milestone = self._v
        self._checkpoints, self._stride = {0: self._v}, 1
        self._sweeps = method.sweeps(bellman, self._v, self.uniform)
        self._sweep = lru_cache(maxsize=4)(self._recompute)
        self.changes: list[float] = []  # The largest change in sweep k is changes[k - 1].
        self.error_bounds = [self._error_bound(self._v)]

    @property
    def length(self) -> int:
        """The number of sweeps made so far."""
        return len(self.changes)

    def extend(self, until: int = MOST_SWEEPS, past_ending: bool = False) -> None:
        while self.length < until and (past_ending or self.ending is None):
            checkpoint()
            previous, self._v = self._v, next(self._sweeps).v
            k = self.length + 1
            self._keep(k, self._v)
            self.error_bounds.append(self._error_bound(self._v))
            self.changes.append(float(np.abs(self._v - previous).max()))
            if self.ending is None:
                self.ending = self._judge(k, previous)
                self.converged_at = k if self.ending is Ending.CONVERGED else None
            if k & (k - 1) == 0:
                self._milestone = self._v  # Brent's way to find a cycle of any length.

    def frame(self, sweep: int, backups: int | None = None) -> Frame:
        """The moment after so many backups of a sweep; by default, after all of them."""
        model, sign = self.model, self._sign
        if sweep == 0:
            v, rows = sign * self._checkpoints[0] + 0.0, np.zeros(len(model.r), bool)
            return Frame(0, None, v, v, v, model.r, rows, self.error_bounds[0])
        (now, best), (before, best_before) = self._sweep(sweep), self._sweep(sweep - 1)
        state = int(self.order[backups - 1]) if backups else None
        whole = backups is None or backups == len(self.order)
        index = np.arange(len(model.states))
        done = index <= (len(index) if state is None else state)
        read = before.v
        if self.method.reads_newest and state is not None:
            read = np.where(index < state, now.v, before.v)
        return Frame(
            sweep,
            state,
            values=sign * np.where(done, now.v, before.v) + 0.0,
            previous=sign * before.v + 0.0,
            read=sign * read + 0.0,
            q=sign * now.q + 0.0,
            best_rows=np.where(done[model.owner], best, best_before),
            error_bound=self.error_bounds[sweep if whole else sweep - 1],
            in_place=self.method.reads_newest,
        )

    def warning(self) -> str:
        """Why the sweeps do not reach the true values; empty if they do, or may yet."""
        texts = {
            Ending.DIVERGES: _("The sweeps never settle, because some true values are infinite."),
            Ending.OSCILLATES: _(
                "The sweeps oscillate for ever, because a loop's rewards cancel and the horizon "
                "keeps cutting it at different points."
            ),
            Ending.SETTLES_AWAY: _(
                "The sweeps settle {bound} away from the true values: at discount 1 a loop that "
                "pays nothing on average gives the Bellman equation many solutions, and sweeps "
                "can stop at the wrong one."
            ),
            Ending.STALLS: _(
                "The sweeps stall {bound} away from the true values, because what is left to "
                "change is too small for double precision."
            ),
            Ending.TOO_SLOW: _(
                "After {k} sweeps the values are still up to {bound} away, because each sweep "
                "changes so little."
            ),
        }
        ending = Ending.DIVERGES if np.isinf(self.truth.values).any() else self.ending
        text = texts.get(ending, "") if ending else ""
        return text.format(bound=bound_text(self.error_bounds[-1]), k=self.length)

    def _error_bound(self, v: Floats) -> float:
        """The distance from the certified solution, which holds at discount 1 too."""
        distance = np.abs(self._sign * v - self.truth.values).max()
        return float(distance + self.truth.error_bound)

    def _judge(self, k: int, previous: Floats) -> Ending | None:
        v, undiscounted = self._v, self.model.discount == 1
        if self.error_bounds[k] <= self._tolerance:
            return Ending.CONVERGED
        if np.isinf(self.error_bounds[k]) and np.isinf(self.truth.values).any():
            return Ending.DIVERGES if k >= max(_DIVERGING_SWEEPS, len(v) ** 0.5 * 4) else None
        if (np.abs(v - previous) <= 2 * EPSILON * np.abs(v)).all():
            rounding = self.error_bounds[k] <= 1e-7 * np.abs(v).max()
            blind = rounding or self.model.probability.min() < 1e-9
            return Ending.SETTLES_AWAY if undiscounted and not blind else Ending.STALLS
        swing = self.changes[-1]
        if undiscounted and k > 8 and np.abs(v - self._milestone).max() <= 1e-12 * swing:
            return Ending.OSCILLATES
        return Ending.TOO_SLOW if k >= self._most_sweeps else None

    def _keep(self, k: int, v: Floats) -> None:
        if k % self._stride == 0:
            self._checkpoints[k] = v
        if len(self._checkpoints) > max(_CHECKPOINT_FLOATS // (len(v) + 32), 2):
            self._stride *= 2
            kept = self._checkpoints.items()
            self._checkpoints = {i: old for i, old in kept if i % self._stride == 0}

    def _recompute(self, k: int) -> tuple[Sweep, Bools]:
        bellman, checkpoints = self._bellman, self._checkpoints
        if k == 0:
            return Sweep(bellman.r, checkpoints[0]), np.zeros(len(bellman.r), bool)
        start = next(i for i in range(k - 1, -1, -1) if i in checkpoints)
        sweeps = self.method.sweeps(bellman, checkpoints[start], self.uniform)
        sweep = next(islice(sweeps, k - start - 1, None))
        top = bellman.greedy(sweep.q)[bellman.owner]
        size = bellman.r_size + bellman.ahead(np.abs(sweep.v))
        return sweep, sweep.q >= sweep.q[top] - _TIE * (size + size[top])
