"""A model as the compiled loops take it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdpstudio.model.model import Bools, Floats, Ints

Places = NDArray[Any]  # Unsigned, which spares every subscript a test for being negative.


class Arrays(NamedTuple):
    """Rewards are to be maximised. A terminal state is worth the reward of its one row."""

    row_from: Places
    row_to: Places
    arrow_from: Places
    arrow_to: Places
    target: Places
    p: Floats
    r: Floats
    terminal: Bools
    gamma: float
    is_ascending: bool = False  # The targets of each row.

    @staticmethod
    def of(rows: Any, p: Floats, r: Floats, terminal: Bools, gamma: float) -> Arrays:
        """`rows` is a Model or a Bellman."""
        first_row, first_arrow, target = (
            _plain(each, np.int64).view(np.uint64)
            for each in (rows.first_row, rows.first_arrow, rows.target)
        )
        spans = first_row[:-1], first_row[1:], first_arrow[:-1], first_arrow[1:]
        numbers = _plain(p, np.float64), _plain(r, np.float64), _plain(terminal, np.bool_)
        return Arrays(*spans, target, *numbers, gamma)

    def endless(self, leak: float) -> Arrays:
        """A terminal state is worth the same if it loops for ever on a share of its reward."""
        if not self.terminal.any():
            return self
        r = self.r.copy()
        r[self.row_from[self.terminal]] *= leak
        return self._replace(r=r, terminal=np.zeros_like(self.terminal))

    def with_idle_states_ended(self) -> Arrays:
        """Arrays and files write a terminal state as one that only loops, for nothing."""
        first, owner = self.arrow_from.view(np.int64), self._owner()
        is_idle = (self.r == 0) & (self.arrow_to - self.arrow_from == 1)
        is_idle &= self.target[first].view(np.int64) == owner
        idle = np.logical_and.reduceat(is_idle, self.row_from.view(np.int64))
        return self._replace(terminal=self.terminal | idle)

    def step_cost(self) -> float:
        """The least that any step costs."""
        return -float(self.r[~self.terminal[self._owner()]].max(initial=-np.inf))

    def _owner(self) -> Ints:
        sizes = (self.row_to - self.row_from).view(np.int64)
        return np.repeat(np.arange(len(self.terminal)), sizes)


def _plain(array: NDArray[Any], kind: type) -> NDArray[Any]:
    """numba would compile again for an array that is read-only or has gaps."""
    return np.require(array, kind, ["C", "W", "E"])
