"""A valid drawing and its Model, with the way from the parts of one to those of the other."""

from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mdpstudio.model.compiling import compile_model
from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.document import Ref, StateId
from mdpstudio.model.model import Ints
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.policy import Policy
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.solution import Solution
lazy from mdpstudio.solvers.solving import given_policy, policy_to_follow
lazy from mdpstudio.solvers.true_values import true_values


class Part(NamedTuple):
    """A row of the Model, or one of the Model's arrows in that row."""

    row: int
    arrow: int = -1


class Atlas:
    """Every panel that looks at one meaning of a drawing shares one, and so its solutions."""

    def __init__(self, checked: Checked) -> None:
        self.document, self.model = checked.document, compile_model(checked)
        self.keys: list[StateId] = list(self.document.states)
        self.index = {key: index for index, key in enumerate(self.keys)}
        self._solutions: dict[tuple[str, bool, bool], Solution] = {}

    @staticmethod
    def of(checked: Checked) -> Atlas:
        return _ATLASES.get(checked.meaning) or _ATLASES.setdefault(checked.meaning, Atlas(checked))

    def solution(self, policy: str, exact: bool = False, average: bool = False) -> Solution:
        asked = policy, exact, average
        if asked not in self._solutions:
            given = given_policy(self.model, policy)
            self._solutions[asked] = true_values(self.model, given, exact=exact, average=average)
        return self._solutions[asked]

    def policy(self, name: str, average: bool = False) -> Policy:
        if name == OPTIMAL and self.model.has_choices:
            return self.solution(name, average=average).followed
        return policy_to_follow(self.model, name)

    def pick(self, by_state: Ints, keys: list[StateId]) -> Ints:
        """0 for a key that is no state's."""
        return np.append(by_state, 0)[self._places.take(keys, mode="clip")]

    @cached_property
    def _places(self) -> Ints:
        places = np.full(self.document.states.next_key + 1, -1)
        places[self.keys] = np.arange(len(self.keys))
        return places

    def rows(self, key: StateId) -> range:
        """The row of each of a state's actions, in order."""
        state = self.index[key]
        return range(0) if self.model.terminal[state] else self.model.rows(state)

    def ref(self, part: Part) -> Ref:
        state = int(self.model.owner[part.row])
        if self.model.terminal[state]:
            return Ref(self.keys[state])
        ref = Ref(self.keys[state], part.row - int(self.model.first_row[state]))
        if part.arrow < 0:
            return ref
        return ref._replace(arrow=self._drawn(ref)[part.arrow - self.model.first_arrow[part.row]])

    def arrow_ref(self, arrow: int) -> Ref:
        return self.ref(Part(int(self.model.row_of[arrow]), arrow))

    def _drawn(self, action: Ref) -> list[int]:
        """The Model leaves out the arrows that are never taken."""
        texts = tuple([arrow.probability for arrow in self.document.action(action).arrows])
        return [
            i
            for i, p in enumerate(read_distribution(texts, self.document.scope).probabilities or ())
            if p
        ]


_ATLASES: WeakKeyDictionary[object, Atlas] = WeakKeyDictionary()
