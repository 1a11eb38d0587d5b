"""The answer that every method returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Bools, Floats, Ints, Model

DEFAULT_TOLERANCE = 1e-6


class Loop(NamedTuple):
    """Rows that are taken for ever, and what they pay per step on average."""

    rows: Ints
    gain: float


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    model: Model
    values: Floats  # In the order of model.states.
    row_values: Floats  # q, for each row.
    best_rows: Bools
    chosen_rows: Ints | None  # None if the uniform policy was evaluated.
    method: str
    iterations: int
    error_bound: float
    loops: tuple[Loop, ...] = ()  # Those that make values infinite.
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Solution(values={self.values}, error_bound={self.error_bound:.2g})"

    @property
    def discount(self) -> float:
        return float(self.model.discount)

    def value(self, state: str | int) -> float:
        """The value of the state with this name."""
        if str(state) not in self._index:
            raise InputError(_('There is no state "{name}".').format(name=state))
        return float(self.values[self._index[str(state)]])

    @cached_property
    def q(self) -> dict[str, dict[str, float]]:
        q, actions = self.row_values.tolist(), self.model.actions
        return {name: {actions[i]: q[i] for i in rows} for name, rows in self._choices.items()}

    @cached_property
    def best_actions(self) -> dict[str, list[str]]:
        best, actions = self.best_rows.tolist(), self.model.actions
        return {name: [actions[i] for i in rows if best[i]] for name, rows in self._choices.items()}

    @cached_property
    def policy(self) -> dict[str, str] | dict[str, dict[str, float]]:
        """A policy that earns the values: an action for each state, or each action's chance."""
        if self.chosen_rows is None:
            return {name: dict.fromkeys(q, 1 / len(q)) for name, q in self.q.items()}
        chosen = self.chosen_rows.tolist()
        return {name: self.model.actions[chosen[self._index[name]]] for name in self._choices}

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.model.states)}

    @cached_property
    def _choices(self) -> dict[str, range]:
        acting = np.flatnonzero(~self.model.terminal).tolist()
        return {self.model.states[state]: self.model.rows(state) for state in acting}
