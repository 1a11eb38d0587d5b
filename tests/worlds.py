"""Drawings for tests that hold formulas, and the textbook's grid worlds as they are painted."""

from msgspec.structs import replace

from mdpstudio.editing.grids import change_grid, new_grid, paint, set_start
from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.grid import Cell
from mdpstudio.model.parameters import Parameter
from mdpstudio.model.slots import Slots


def typed(rows: str, discount: str = "1", **parameters: str) -> Document:
    """Rows as for `stories.story`, but their numbers stay as typed."""
    table = [row.split() for row in rows.split(";")]
    names = list(dict.fromkeys([row[column] for column in (0, 2) for row in table]))
    arrows: dict[str, dict[str, list[Arrow]]] = {name: {} for name in names}
    for state, action, target, *numbers in table:
        arrows[state].setdefault(action.strip("_"), []).append(Arrow(names.index(target), *numbers))
    states = [
        State(name, terminal=not own, actions=tuple(Action(a, tuple(own[a])) for a in own))
        for name, own in arrows.items()
    ]
    named = tuple(Parameter(*pair) for pair in parameters.items())
    return Document(Slots(states), discount, parameters=named)


def world(rows, columns, cells, start=None, discount="1", **settings) -> Document:
    document = set_start(paint(new_grid(rows, columns), cells), start)
    return replace(change_grid(document, **settings), discount=discount)


def four_by_three(paid="entering") -> Document:
    cells = {3: Cell("goal", "1"), 5: Cell("wall"), 7: Cell("pit", "-1")}
    return world(3, 4, cells, 8, slip="0.2", step_reward="-0.04", paid=paid)
