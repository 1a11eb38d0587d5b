"""When a run is over, and why."""

import math
from enum import Enum, auto

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import bound_text
from mdpstudio.solvers.bellman import EPSILON, as_floats, signed
from mdpstudio.solvers.methods import Method
from mdpstudio.solvers.solution import Solution
from mdpstudio.solvers.sweep import Phase, Sweep

_DIVERGING_SWEEPS = 20  # Enough to see the values run away.


class Ending(Enum):
    CONVERGED = auto()
    DIVERGES = auto()
    OSCILLATES = auto()
    SETTLES_AWAY = auto()
    STALLS = auto()
    TOO_SLOW = auto()


class Referee:
    """Measures each sweep against the certified solution, since a small change proves nothing.

    What is measured is v; or q, where that is what the method keeps; or the gain.
    """

    def __init__(
        self, truth: Solution, method: Method, tolerance: float, most_sweeps: int, start: Sweep
    ) -> None:
        self._truth, self._method = truth, method
        self._tolerance, self._most_sweeps = tolerance, most_sweeps
        goal = truth.row_values if method.keeps_q else truth.values
        self._goal = signed(truth.model, as_floats(goal if truth.gain is None else truth.gain))
        self._endless = bool(np.isinf(self._goal).any()) and not method.solves
        self._last, self._milestone, self._tests = start, self._measured(start), 0
        self._tried: set[int] = set()
        self._settled = False
        self.change = math.nan  # The largest in the last sweep.
        self.error = _distance(self._milestone, self._goal) + truth.error_bound

    def judge(self, k: int, sweep: Sweep) -> Ending | None:
        before, self._last = self._last, sweep
        x, previous = self._measured(sweep), self._measured(before)
        improving = sweep.phase is Phase.IMPROVE
        self.change = math.nan if improving else _distance(x, previous)
        self.error = _distance(x, self._goal) + self._truth.error_bound
        if self._truth.horizon is not None:
            return Ending.CONVERGED if k == self._truth.horizon else None
        if self._method.solves:
            assert sweep.policy and before.policy
            self._tried.add(hash(before.policy.taken.tobytes()))
            # Only rounding can bring back any policy but the last.
            self._settled = improving and hash(sweep.policy.taken.tobytes()) in self._tried
            if self._settled:
                return Ending.CONVERGED if self.error <= self._tolerance else Ending.STALLS
        elif self.error <= self._tolerance:
            # A poor policy's sweeps may pass through the true values, so see it improved first.
            return Ending.CONVERGED if improving or not self._method.improves else None
        elif self._endless:
            enough = max(_DIVERGING_SWEEPS, len(sweep.v) ** 0.5 * 4)
            return Ending.DIVERGES if k >= enough else None
        elif self._is_telling(before, sweep) and (ending := self._standstill(x, previous)):
            return ending
        return Ending.TOO_SLOW if k >= self._most_sweeps else None

    def warning(self, ending: Ending | None, k: int) -> str:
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
        if self._settled:
            texts[Ending.STALLS] = _(
                "The rounds are over, but double precision proves these values only to within "
                "{bound}."
            )
        elif self._method.solves:
            texts[Ending.STALLS] = _(
                "The rounds stop here, because double precision cannot evaluate the next policy "
                "well enough."
            )
        ending = Ending.DIVERGES if self._endless else ending
        text = texts.get(ending, "") if ending else ""
        return text.format(bound=bound_text(self.error), k=k)

    def _measured(self, sweep: Sweep) -> Floats:
        if self._truth.gain is not None:
            return np.zeros(len(sweep.v)) if sweep.gain is None else sweep.gain
        return sweep.q if self._method.keeps_q else sweep.v

    def _is_telling(self, before: Sweep, sweep: Sweep) -> bool:
        """Whether a standstill here would be final.

        Of a round's sweeps, only the first can show that nothing is left to improve. Gains can
        stand still for long, while the values that will change them build up.
        """
        return sweep.gain is None and (not self._method.improves or before.phase is Phase.IMPROVE)

    def _standstill(self, x: Floats, previous: Floats) -> Ending | None:
        model = self._truth.model
        if (np.abs(x - previous) <= 2 * EPSILON * np.abs(x)).all():
            blind = self.error <= 1e-7 * np.abs(x).max() or model.probability.min() < 1e-9
            return Ending.SETTLES_AWAY if model.discount == 1 and not blind else Ending.STALLS
        self._tests += 1
        returned = np.abs(x - self._milestone).max() <= 1e-12 * self.change
        if self._tests & (self._tests - 1) == 0:
            self._milestone = x  # Brent's way to find a cycle of any length.
        return Ending.OSCILLATES if model.discount == 1 and self._tests > 8 and returned else None


def _distance(a: Floats, b: Floats) -> float:
    """Equal infinities are no distance apart."""
    differ = a != b
    return float(np.abs(a[differ] - b[differ]).max(initial=0))
