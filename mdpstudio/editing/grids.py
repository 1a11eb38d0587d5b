"""The edits of a grid world. Each remakes only the states whose moves it can change."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.grid import CELL, FLOOR, LONGEST_SIDE, Cell, Grid
from mdpstudio.model.grid_states import grid_state
from mdpstudio.model.slots import Slots

_DRAWN_CELL = 480  # A state with twelve arrows needs this much room.


def with_grid(document: Document, grid: Grid) -> Document:
    """Every state is made afresh."""
    return _remade(document, grid, range(grid.rows * grid.columns))


def new_grid(rows: int, columns: int) -> Document:
    return resize(Document(grid=Grid(0, 0)), rows, columns)


def change_grid(document: Document, **fields: Any) -> Document:
    assert document.grid
    grid = replace(document.grid, **fields)
    return document if grid == document.grid else with_grid(document, grid)


def resize(document: Document, rows: int, columns: int) -> Document:
    old = document.grid
    assert old
    if not (1 <= rows <= LONGEST_SIDE and 1 <= columns <= LONGEST_SIDE):
        raise InputError(_("A grid has from 1 to {n} rows and columns.").format(n=LONGEST_SIDE))
    if (rows, columns) == (old.rows, old.columns):
        return document
    grid = replace(old, rows=rows, columns=columns)

    def moved(key: int | None) -> int | None:
        return None if key is None else grid.key(*old.place(key))

    cells = {
        new: _jumping(cell, moved(cell.jump))
        for key, cell in old.cells.items()
        if (new := moved(key)) is not None
    }
    states = {new: s for key, s in document.states.items() if (new := moved(key)) is not None}
    grid = replace(grid, cells=_stored(Slots(), cells), start=moved(old.start))
    return with_grid(replace(document, states=Slots[Any]().updated(states)), grid)


def paint(document: Document, cells: Mapping[int, Cell]) -> Document:
    """A wall or a cliff takes away the start, and any jump, that lay there."""
    old = document.grid
    assert old

    def landing(cell: Cell) -> Cell:
        lands = cell.jump is None or cells.get(cell.jump, old[cell.jump]).is_state
        return cell if lands else _jumping(cell, None)

    changes = {key: new for key, cell in cells.items() if (new := landing(cell)) != old[key]}
    if not changes:
        return document
    gone = {key for key, cell in changes.items() if not cell.is_state}
    changes = {k: landing(c) for k, c in old.cells.items() if c.jump in changes} | changes
    grid = replace(old, cells=_stored(old.cells, changes))
    grid = replace(grid, start=None) if old.start in gone else grid
    return _remade(document, grid, _near(grid, [*changes, *_cliffs(grid, old.start in gone)]))


def set_start(document: Document, key: int | None) -> Document:
    old = document.grid
    assert old
    if key == old.start or (key is not None and not old[key].is_state):
        return document
    ends = [each for each in (key, old.start) if each is not None]
    return _remade(document, replace(old, start=key), _near(old, [*ends, *_cliffs(old, True)]))


def as_drawing(document: Document) -> Document:
    """The same states and arrows, now free to be edited one by one."""
    scale = _DRAWN_CELL / CELL
    states = {
        k: replace(s, position=scale * (s.position or 0j)) for k, s in document.states.items()
    }
    notes = {k: replace(note, position=scale * note.position) for k, note in document.notes.items()}
    return replace(
        document,
        grid=None,
        states=document.states.updated(states),
        notes=document.notes.updated(notes),
    )


def _jumping(cell: Cell, target: int | None) -> Cell:
    """A jump's reward goes with it, or the cell would pay it for every visit."""
    is_lost = cell.jump is not None and target is None
    return replace(cell, jump=target, reward="" if is_lost else cell.reward)


def _stored(cells: Slots[Cell], changes: Mapping[int, Cell]) -> Slots[Cell]:
    return cells.updated({key: None if cell == FLOOR else cell for key, cell in changes.items()})


def _cliffs(grid: Grid, wanted: bool) -> list[int]:
    """They lead to the start."""
    return [key for key, cell in grid.cells.items() if cell.ground == "cliff"] if wanted else []


def _near(grid: Grid, keys: Iterable[int]) -> set[int]:
    """The cells from which one move can reach or pass these."""
    winds = {cell.wind for cell in grid.cells.values()}
    down, across = (1 + max((abs(wind[axis]) for wind in winds), default=0) for axis in (0, 1))
    return {
        near
        for row, column in map(grid.place, keys)
        for i in range(-down, down + 1)
        for j in range(-across, across + 1)
        if (near := grid.key(row + i, column + j)) is not None
    }


def _remade(document: Document, grid: Grid, keys: Iterable[int]) -> Document:
    old = document.states
    states = {key: grid_state(grid, key, old.get(key)) for key in keys}
    changed = {key: state for key, state in states.items() if state != old.get(key)}
    return replace(document, grid=grid, states=old.updated(changed))
