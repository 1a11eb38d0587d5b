"""What is on show at one moment of a run, in the model's own sign."""

from dataclasses import dataclass

from mdpstudio.model.model import Bools
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Numbers
from mdpstudio.solvers.methods import Method
from mdpstudio.solvers.solution import Number, Solution
from mdpstudio.solvers.sweep import Phase


@dataclass(frozen=True, eq=False)
class Frame:
    sweep: int | None  # 0 before the first backup; None for the true values.
    state: int | None  # The state just backed up.
    values: Numbers
    previous: Numbers  # The values after the sweep before.
    read: Numbers  # The values that the backup read.
    q: Numbers
    best_rows: Bools
    error_bound: float  # As of the last whole sweep.
    policy: Policy | None = None  # None where the best action is taken.
    gain: Numbers | None = None
    method: Method | None = None  # None for the true values.
    phase: Phase = Phase.BACK_UP
    round: int = 0
    turn: int = 0
    offset: Number = 0
    previous_q: Numbers | None = None

    @property
    def followed(self) -> Policy | None:
        """The policy that a backup averages over. An improvement looks at every action."""
        return None if self.phase is Phase.IMPROVE else self.policy

    @staticmethod
    def of(solution: Solution) -> Frame:
        v, q, best = solution.values, solution.row_values, solution.best_rows
        policy = None if solution.optimal else solution.followed
        return Frame(None, None, v, v, v, q, best, solution.error_bound, policy, solution.gain)
