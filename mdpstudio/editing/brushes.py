"""What each brush does to the cells of a grid world."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.grid import CELL, FLOOR, Cell, Grid, Step
lazy from mdpstudio.editing import grids

Kind = Literal["floor", "wall", "goal", "pit", "cliff", "start", "reward", "jump", "wind"]


class Brush(NamedTuple):
    kind: Kind
    title: str
    hint: str
    reward: str | None = None  # None if it paints none.
    wind: Step = (-1, 0)


BRUSHES = (
    Brush("wall", _("Wall"), _("Nothing can enter it.")),
    Brush("goal", _("Goal"), _("It ends the episode."), "1"),
    Brush("pit", _("Pit"), _("It ends the episode."), "-1"),
    Brush("start", _("Start"), _("Episodes begin there.")),
    Brush("reward", _("Reward"), _("The cell pays this, and the episode goes on."), "1"),
    Brush(
        "cliff", _("Cliff"), _("A step onto it pays this alone, and leads to the start."), "-100"
    ),
    Brush(
        "jump",
        _("Jump"),
        _("Drag from a cell to where all its actions lead. It pays this alone."),
        "10",
    ),
    Brush("wind", _("Wind"), _("It pushes every move that begins there.")),
    Brush("floor", _("Erase"), _("Back to plain floor.")),
)


def brushed(document: Document, brush: Brush, keys: Sequence[int]) -> Document:
    """A start goes on the last of the cells, and a jump from the first to the last."""
    grid = document.grid
    assert grid
    if not keys:
        return document
    if brush.kind == "start":
        return grids.set_start(document, keys[-1])
    if brush.kind == "jump":
        source, target = keys[0], keys[-1]
        if source == target or not grid[target].is_state:
            return document
        return grids.paint(document, {source: Cell("floor", brush.reward or "", target)})
    if brush.kind == "floor" and grid.start in keys:
        document = grids.set_start(document, None)
    return grids.paint(document, {key: _brushed(grid[key], brush) for key in keys})


def cells_between(grid: Grid, a: complex, b: complex) -> list[int]:
    """Those under a straight stroke, so that a quick one leaves no gaps."""
    count = int(abs(b - a) / CELL * 3) + 1
    keys = [grid.key_at(a + (b - a) * step / count) for step in range(count + 1)]
    return list(dict.fromkeys(key for key in keys if key is not None))


def _brushed(cell: Cell, brush: Brush) -> Cell:
    if brush.kind == "wind":
        return replace(cell, wind=brush.wind) if cell.is_state else cell
    if brush.kind == "reward":
        return cell if cell.ground == "wall" else replace(cell, reward=brush.reward or "")
    if brush.kind in ("wall", "goal", "pit", "cliff"):
        return Cell(brush.kind, brush.reward or "")
    return FLOOR
