"""A policy: the chance π(a | s) of each row of a Model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.model.names import UNIFORM


@dataclass(frozen=True, eq=False)
class Policy:
    """A state takes its rows with equal chances, unless others are given for it."""

    model: Model
    taken: Bools  # At least one row of each state.
    name: str = ""
    given: Mapping[int, tuple[Fraction, ...]] = field(default_factory=dict)

    @staticmethod
    def named(model: Model, name: str) -> Policy:
        """The uniform policy, or one of the model's own."""
        if name != UNIFORM and name not in model.policies:
            message = _('There is no policy "{name}". Choose from: optimal, {names}.')
            raise InputError(message.format(name=name, names=", ".join([UNIFORM, *model.policies])))
        taken, given = np.ones(len(model.r), bool), model.policies.get(name, {})
        for state, chances in given.items():
            taken[model.first_row[state] : model.first_row[state + 1]] = list(map(bool, chances))
        return Policy(model, taken, name, given)

    @staticmethod
    def choosing(model: Model, rows: Ints, name: str = "") -> Policy:
        taken = np.zeros(len(model.r), bool)
        taken[rows] = True
        return Policy(model, taken, name)

    @cached_property
    def counts(self) -> Ints:
        """How many actions each state may take."""
        return np.add.reduceat(self.taken.astype(np.intp), self.model.first_row[:-1])

    def of_state(self, state: int) -> tuple[Fraction, ...]:
        taken = self.taken[self.model.first_row[state] : self.model.first_row[state + 1]].tolist()
        return self.given.get(state) or tuple([Fraction(each, sum(taken)) for each in taken])

    def of_row(self, row: int) -> Fraction:
        state = int(self.model.owner[row])
        return self.of_state(state)[row - int(self.model.first_row[state])]

    def chances(self, exact: bool = False) -> NDArray[Any]:
        return self._fractions if exact else self._floats

    def until(self, state: int, later: Policy) -> Policy:
        """This policy up to and including a state, and another one after it."""
        given = {s: row for s, row in later.given.items() if s > state}
        given |= {s: row for s, row in self.given.items() if s <= state}
        taken = np.where(self.model.owner <= state, self.taken, later.taken)
        return Policy(self.model, taken, given=given)

    @cached_property
    def _floats(self) -> Floats:
        chances: Floats = self.taken / self.counts[self.model.owner]
        for state in np.flatnonzero(self.counts > 1).tolist() if self.given else ():
            if state in self.given:
                chances[self.model.rows(state)] = self.given[state]
        return chances

    @cached_property
    def _fractions(self) -> NDArray[Any]:
        states = range(len(self.model.states))
        return np.array([p for state in states for p in self.of_state(state)], object)
