"""What a reader returns, and how it is put together."""

from typing import NamedTuple

from msgspec.structs import replace

from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.slots import Slots


class Contents(NamedTuple):
    document: Document
    notices: tuple[str, ...] = ()  # What the reader assumed.


class Assembly:
    """Collects states and arrows, in file order, into the nested shape of a Document."""

    def __init__(self) -> None:
        self.keys: dict[str, int] = {}
        self.states: list[State] = []
        self.arrows: list[dict[str, list[Arrow]]] = []
        self.actions: dict[tuple[int, str], Action] = {}  # Only those with more than a name.

    def add_state(self, state: State) -> int:
        self.keys[state.name] = key = len(self.states)
        self.states.append(state)
        self.arrows.append({})
        return key

    def add_arrow(self, state: int, action: str, arrow: Arrow) -> None:
        self.arrows[state].setdefault(action, []).append(arrow)

    def finished(self) -> Slots[State]:
        def action(key: int, name: str, arrows: list[Arrow]) -> Action:
            given = self.actions.get((key, name))
            return replace(given, arrows=tuple(arrows)) if given else Action(name, tuple(arrows))

        return Slots(
            replace(state, actions=tuple([action(key, *row) for row in self.arrows[key].items()]))
            for key, state in enumerate(self.states)
        )
