"""What a view writes on the drawing. By itself, that is the policy that has been chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple, Self

import numpy as np

from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.document import Document, StateId
from mdpstudio.model.model import Ints
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.numerals import chance_text
from mdpstudio.model.policy import Policy

TINTS = 12  # Steps on each side of zero.
UNKNOWN = "?"


class Emphasis(Enum):
    NONE = auto()
    SOMETIMES = auto()  # The policy may take it.
    CHOSEN = auto()  # The policy always takes it.
    BEST = auto()
    LOOP = auto()

    @property
    def is_taken(self) -> bool:
        return self is not Emphasis.NONE


class Mark(NamedTuple):
    """How one action is shown."""

    emphasis: Emphasis = Emphasis.NONE
    note: str = ""


class Group(NamedTuple):
    """A set of states with an outline."""

    number: int
    name: str
    closed: bool


class Cover(NamedTuple):
    """The states whose values, and whose best actions, are not to be seen yet."""

    values: frozenset[StateId] = frozenset()
    actions: frozenset[StateId] = frozenset()


@dataclass(frozen=True, eq=False)
class Reading:
    document: Document
    policy: str = OPTIMAL  # That one is an answer, so it is not shown until it has been found.
    shows_q: bool = False
    cover: Cover = field(default=Cover(), kw_only=True)
    hides_chances: bool = field(default=False, kw_only=True)

    @property
    def note_width(self) -> int:
        """The room for notes under the actions' labels. It holds still while values change."""
        return (56 if self.policy != OPTIMAL else 0) + (70 if self.shows_q else 0)

    @property
    def has_values(self) -> bool:
        return False

    @property
    def has_marks(self) -> bool:
        return self.has_values or self.policy != OPTIMAL

    @property
    def groups(self) -> Mapping[StateId, Group] | None:
        return None

    @property
    def drawing(self) -> Document | None:
        """What is drawn, if that is not the document itself."""
        return None

    def level(self, key: StateId) -> float | None:
        """How full the state is drawn, from 0 to 1."""
        return None

    def covered(self, cover: Cover) -> Self:
        return self if cover == self.cover else replace(self, cover=cover)

    def text(self, key: StateId) -> str:
        return ""

    def aside(self, key: StateId) -> str:
        """A few words under the value."""
        return ""

    def q_tiles(self, key: StateId) -> list[tuple[str, int]]:
        """Each action's q, and its tint."""
        return []

    def rank(self, key: StateId) -> int | None:
        """Against another policy: 1 for better, -1 for worse, 0 for equal."""
        return None

    def tint(self, key: StateId) -> int:
        """From -TINTS (worst) to TINTS (best)."""
        return 0

    def tints_of(self, keys: list[StateId]) -> Ints:
        """For thousands at once. A key that is no state's gets 0."""
        if type(self).tint is Reading.tint:
            return np.zeros(len(keys), np.intp)
        states = self.document.states
        return np.array([self.tint(key) if key in states else 0 for key in keys], np.intp)

    def marks(self, key: StateId) -> list[Mark]:
        state = self.document.states[key]
        if self.policy == OPTIMAL or state.terminal or key in self.cover.actions:
            return []
        chances = typed_chances(self.document, key, self.policy)
        if chances is None:
            return [Mark(note=f"π={text or '?'}") for text in state.chances(self.policy)]
        return policy_marks(chances) if state.actions and state.actions[0].name else []

    def differences(self, other: Reading) -> list[StateId] | None:
        """The states that look different in another reading; None if any of them may."""
        if type(other) is not Reading or type(self) is not Reading or self.policy != other.policy:
            return None
        if self.policy == OPTIMAL:
            return []
        if self.document.scope is not other.document.scope:
            return None
        return self.document.states.differences(other.document.states)


def typed_chances(document: Document, key: StateId, policy: str) -> Sequence[Fraction] | None:
    """A named or uniform policy's row, straight from the drawing. None if it has an error."""
    texts = document.states[key].chances(policy)
    return read_distribution(texts, document.scope).probabilities if texts else ()


def marks_of(policy: Policy, state: int) -> list[Mark]:
    model = policy.model
    return policy_marks(policy.of_state(state)) if model.actions[model.first_row[state]] else []


def policy_marks(chances: Sequence[Fraction]) -> list[Mark]:
    sure = Mark(Emphasis.CHOSEN)
    return [
        sure if p == 1 else Mark(Emphasis.SOMETIMES, f"π={chance_text(p)}") if p else Mark()
        for p in chances
    ]
