"""One frame of a run, addressed by the parts of the drawing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdpstudio.model.document import StateId
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.model.numerals import rounded
from mdpstudio.solvers.run import Frame
from mdpstudio.solvers.solution import Solution

TINTS = 12  # Steps on each side of zero.


@dataclass(frozen=True, eq=False)
class Readout:
    solution: Solution
    frame: Frame
    keys: list[StateId]  # The drawing's key for each of the model's states.
    index: dict[StateId, int]  # And the reverse.

    @property
    def model(self) -> Model:
        return self.solution.model

    @property
    def active(self) -> StateId | None:
        return None if self.frame.state is None else self.keys[self.frame.state]

    @cached_property
    def tints(self) -> Ints:
        """From -TINTS (worst) to TINTS (best), on a scale that holds still through a run."""
        values = -self.frame.values if self.model.minimise else self.frame.values
        scale = _largest_finite(self.solution.values)
        if np.isinf(self.solution.values).any() or not scale:
            scale = max(scale, _largest_finite(values))
        # The root lets the small values of the first sweeps show too.
        share = np.clip(values / (scale or 1), -1, 1)
        levels: Ints = np.round(TINTS * np.sign(share) * np.abs(share) ** 0.7).astype(np.intp)
        return levels

    @cached_property
    def thick_rows(self) -> Bools:
        """The best actions. Under a given policy nobody chooses, so there are none."""
        return self.frame.best_rows & (self.solution.chosen_rows is not None)

    @cached_property
    def loop_rows(self) -> Bools:
        rows = np.zeros(len(self.model.r), bool)
        for loop in self.solution.loops if self.frame.sweep is None else ():
            rows[loop.rows] = True
        return rows

    def text(self, key: StateId) -> str:
        return rounded(self.frame.values[self.index[key]])

    def rows(self, key: StateId) -> range:
        """The row of each of a state's actions, in order."""
        state = self.index[key]
        return range(0) if self.model.terminal[state] else self.model.rows(state)

    def is_best(self, row: int) -> bool:
        return bool(self.thick_rows[row] and self.model.actions[row])

    @cached_property
    def reads(self) -> dict[StateId, float]:
        """The successors of the state being backed up, with the values taken from them."""
        if self.frame.state is None:
            return {}
        rows = self.model.rows(self.frame.state)
        first = self.model.first_arrow
        targets = self.model.target[first[rows.start] : first[rows.stop]].tolist()
        return {self.keys[target]: float(self.frame.read[target]) for target in targets}

    def differences(self, other: "Readout") -> list[StateId]:
        """The states that look different in another frame of the same model."""
        rows = (self.thick_rows != other.thick_rows) | (self.loop_rows != other.loop_rows)
        changed = (self.frame.values != other.frame.values) | (self.tints != other.tints)
        changed[self.model.owner[rows]] = True
        return [self.keys[state] for state in np.flatnonzero(changed).tolist()]


def solved_readout(solution: Solution, keys: list[StateId]) -> Readout:
    return Readout(solution, Frame.of(solution), keys, {key: i for i, key in enumerate(keys)})


def _largest_finite(values: Floats) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))
