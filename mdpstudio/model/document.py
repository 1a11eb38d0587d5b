"""The Document: what the user drew, immutable, with every number kept as it was typed.

Points are complex numbers, x + yj, with y pointing down. A placement of None means "automatic".
"""

from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from mdpstudio.model.expressions import NO_NAMES, Scope
from mdpstudio.model.formulas import Regulator, Rule
from mdpstudio.model.grid import Grid
from mdpstudio.model.parameters import Parameter, scope_of
from mdpstudio.model.scene import Scene
from mdpstudio.model.slots import Slots

StateId = int
Objective = Literal["maximise", "minimise"]
Signal = tuple[str, str, str]  # An action or ANY_ACTION, an observation, and O(o | a, s′) as typed.
Colour = Literal["", "red", "orange", "yellow", "green", "blue", "purple"]

NOTE = -2  # In a Ref, in place of an action.
DEFAULT_DISCOUNT = "0.9"
DEFAULT_RATE = "0.1"  # β, which stands in its place in continuous time.
ANY_ACTION = ""
FARTHEST = 1e7  # No coordinate is larger.


class Arrow(Struct, frozen=True, gc=False):
    target: StateId
    probability: str = ""
    reward: str = ""
    # Where the middle is: as a multiple of the chord from the chord's own middle, so that the
    # shape survives a move; for a loop, which has no chord, as an offset from its state.
    bend: complex | None = None
    label: complex | None = None  # From the arrow's middle.


class Action(Struct, frozen=True, gc=False):
    """One row of the transition matrix. The name is empty in a chain or a reward process."""

    name: str
    arrows: tuple[Arrow, ...]
    reward: str = ""
    dot: complex | None = None  # From the state.
    bend: complex | None = None  # Of the line from the state to the dot.
    label: complex | None = None  # From the dot.
    # π(a | s) as typed, by the policy's name. Kept here, it follows the action through any edit.
    chances: tuple[tuple[str, str], ...] = ()

    def chance(self, policy: str) -> str:
        return dict(self.chances).get(policy, "")

    def with_chance(self, policy: str, text: str) -> Action:
        chances = dict(self.chances) | {policy: text}
        return replace(self, chances=tuple(sorted(pair for pair in chances.items() if pair[1])))

    @property
    def has_dot(self) -> bool:
        return bool(self.name) and len(self.arrows) > 1

    @property
    def shared_reward(self) -> str | None:
        """The reward that every arrow has, as typed; None if they differ."""
        rewards = {arrow.reward for arrow in self.arrows}
        return rewards.pop() if len(rewards) == 1 else None


class State(Struct, frozen=True, gc=False):
    name: str
    position: complex | None = None
    reward: str = ""
    terminal: bool = False
    start: str | None = None  # The probability of starting here; blank shares what is left.
    actions: tuple[Action, ...] = ()
    label: complex | None = None  # Of the reward, from the state.
    colour: Colour = ""
    signals: tuple[Signal, ...] = ()  # What is observed on arriving here.

    @property
    def numbers(self) -> set[str]:
        """Every text in it that stands for a number."""
        texts = {self.reward, self.start or "", *[text for _action, _name, text in self.signals]}
        for action in self.actions:
            texts.update([action.reward], [text for _policy, text in action.chances])
            texts.update([text for a in action.arrows for text in (a.probability, a.reward)])
        return texts

    @property
    def targets(self) -> frozenset[StateId]:
        return frozenset([arrow.target for action in self.actions for arrow in action.arrows])

    def chances(self, policy: str) -> tuple[str, ...]:
        return tuple([action.chance(policy) for action in self.actions])

    @property
    def arrow_count(self) -> int:
        return sum([len(action.arrows) for action in self.actions])


class Note(Struct, frozen=True, gc=False):
    text: str
    position: complex


class Ref(NamedTuple):
    """A state, one of its actions, or one arrow of that action; -1 where it goes no deeper.

    Ref(key, NOTE) is the note with that key.
    """

    state: StateId
    action: int = -1
    arrow: int = -1

    @property
    def is_state(self) -> bool:
        return self.action == -1

    @property
    def is_note(self) -> bool:
        return self.action == NOTE

    @property
    def is_arrow(self) -> bool:
        return self.arrow >= 0


class Document(Struct, frozen=True, dict=True):
    states: Slots[State] = field(default_factory=Slots)
    discount: str = DEFAULT_DISCOUNT
    objective: Objective = "maximise"
    title: str = ""
    policies: tuple[str, ...] = ()  # Their names.
    parameters: tuple[Parameter, ...] = ()
    notes: Slots[Note] = field(default_factory=Slots)
    grid: Grid | None = None  # If there is one, the states are made from it.
    scenes: tuple[Scene, ...] = ()
    observations: tuple[str, ...] = ()  # Their names. If there are any, the state is hidden.
    # Then an arrow's `probability` is its rate, and `discount` is the rate β.
    continuous: bool = False
    regulator: Regulator | None = None  # With this or a rule, there are no states.
    rule: Rule | None = None

    @property
    def is_formula(self) -> bool:
        return bool(self.regulator or self.rule)

    @property
    def is_extended(self) -> bool:
        return bool(self.observations or self.continuous or self.is_formula)

    @property
    def has_model(self) -> bool:
        return bool(self.states) or self.is_formula

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.parameters) if self.parameters else NO_NAMES

    @cached_property
    def has_actions(self) -> bool:
        return self.states.any(_has_actions)

    @property
    def has_rewards(self) -> bool:
        return self.states.any(_has_rewards)

    def action(self, ref: Ref) -> Action:
        return self.states[ref.state].actions[ref.action]

    def arrow(self, ref: Ref) -> Arrow:
        return self.action(ref).arrows[ref.arrow]

    def holds(self, ref: Ref) -> bool:
        if ref.is_note:
            return ref.state in self.notes
        state = self.states.get(ref.state)
        if state is None or ref.action >= len(state.actions):
            return False
        return ref.is_state or ref.arrow < len(state.actions[ref.action].arrows)


def _has_actions(state: State) -> bool:
    return any(action.name for action in state.actions)


def _has_rewards(state: State) -> bool:
    return bool(state.reward) or any(a.reward or a.shared_reward != "" for a in state.actions)
