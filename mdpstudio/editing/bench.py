"""Many changes to states and arrows, made in place and then turned into one Document.

A Ref shifts when an arrow before it goes, so changes hold on to parts, which do not.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from msgspec.structs import replace

from mdpstudio.editing.edits import require_drawing, reshaped, with_states
from mdpstudio.editing.spelling import spelt
from mdpstudio.model.document import Action, Arrow, Document, Ref, State, StateId
from mdpstudio.model.names import state_name

_SPACING = 260


@dataclass(eq=False, slots=True)
class ArrowPart:
    arrow: Arrow | None  # None once it is removed.


@dataclass(eq=False, slots=True)
class ActionPart:
    action: Action  # Its arrows are those that it began with.
    arrows: list[ArrowPart] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class StatePart:
    state: State
    actions: list[ActionPart]

    def named(self, name: str) -> ActionPart:
        """The action is made if there is none, and lasts only if it is given an arrow."""
        for part in self.actions:
            if part.action.name == name:
                return part
        self.actions.append(ActionPart(Action(name, ())))
        return self.actions[-1]


Part = StatePart | ActionPart | ArrowPart


class Bench:
    def __init__(self, document: Document) -> None:
        require_drawing(document)
        self.document = document
        self.made: list[StateId] = []
        self.refs: dict[Part, Ref] = {}  # Where each part ended up, once finished.
        self._open: dict[StateId, StatePart] = {}

    @cached_property
    def keys(self) -> dict[str, StateId]:
        return {state.name: key for key, state in self.document.states.items()}

    def key_of(self, text: str) -> StateId:
        """The state is made if there is none."""
        if text not in self.keys and (text := state_name(text)) not in self.keys:
            if spelt(text) in self.keys:
                return self.keys[spelt(text)]
            self.keys[text] = key = self.document.states.next_key + len(self.made)
            self._open[key] = StatePart(State(text), [])
            self.made.append(key)
        return self.keys[text]

    def open(self, key: StateId) -> StatePart:
        if key not in self._open:
            state = self.document.states[key]
            actions = [ActionPart(a, list(map(ArrowPart, a.arrows))) for a in state.actions]
            self._open[key] = StatePart(state, actions)
        return self._open[key]

    def finished(self) -> Document:
        states = {key: self._closed(key, part) for key, part in self._open.items()}
        for key, place in zip(self.made, self._free_places(), strict=True):
            states[key] = replace(states[key], position=place)
        return with_states(self.document, states)

    def _closed(self, key: StateId, part: StatePart) -> State:
        actions: list[Action] = []
        self.refs[part] = Ref(key)
        for each in part.actions:
            arrows: list[Arrow] = []
            for slot in each.arrows:
                if slot.arrow:
                    self.refs[slot] = Ref(key, len(actions), len(arrows))
                    arrows.append(slot.arrow)
            if arrows:
                self.refs[each] = Ref(key, len(actions))
                actions.append(reshaped(each.action, replace(each.action, arrows=tuple(arrows))))
        return replace(part.state, actions=tuple(actions))

    def _free_places(self) -> list[complex]:
        """On a lattice over the drawing, with every other row offset so that arrows miss states."""
        if not self.made:
            return []
        points = [s.position for s in self.document.states.values() if s.position is not None]
        origin = points[0] if points else 0j
        points += [note.position for note in self.document.notes.values()]
        cell = _SPACING / 2
        taken = {(round((z := (p - origin) / cell).real), round(z.imag)) for p in points}
        across = max(3, round(1.4 * (len(points) + len(self.made)) ** 0.5))
        places: list[complex] = []
        for n in count():
            line, place = divmod(n, across)
            x, y = 2 * (across - 1 - place if line % 2 else place) + line % 2, 2 * line
            if taken.isdisjoint([(x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]):
                places.append(origin + cell * complex(x, y))
                if len(places) == len(self.made):
                    break
        return places
