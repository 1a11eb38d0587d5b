"""A grid world in TikZ: a node for each tile, and what is written on it."""

from collections.abc import Iterator, Sequence

from mdpstudio.diagram.diagram import RULER
from mdpstudio.diagram.geometry import Box, unit
from mdpstudio.handouts.tikz_sheet import (
    EMPHASES,
    RANKS,
    Sheet,
    cm,
    degrees,
    offset,
    options,
    polar,
    shrinkage,
    tint,
)
from mdpstudio.handouts.tikz_styles import group_name
from mdpstudio.i18n import _
from mdpstudio.model.grid import CELL, HEADINGS, Cell, Grid
from mdpstudio.model.numerals import signed_text
from mdpstudio.teaching.latex import comment, escaped
from mdpstudio.teaching.reading import Emphasis

_HALF = CELL / 2
_CORNER = _HALF * (1 + 1j)


def visible_tiles(grid: Grid, area: Box) -> list[int]:
    keys = range(grid.rows * grid.columns)
    return [key for key in keys if Box.at(grid.centre(key), _CORNER).meets(area)]


def visible_jumps(grid: Grid, area: Box) -> dict[tuple[int, int], Box]:
    """The tiles that each one joins, and the room that it takes."""
    jumps = {
        (key, cell.jump): Box.around(map(grid.centre, (key, cell.jump))).grown(_HALF)
        for key, cell in grid.cells.items()
        if cell.jump is not None and cell.jump != key and cell.ground == "floor"
    }
    return {ends: box for ends, box in jumps.items() if box.meets(area)}


def tiles(sheet: Sheet, grid: Grid, keys: Sequence[int]) -> Iterator[list[str]]:
    """In paragraphs, one for each row."""
    rows: dict[int, list[str]] = {}
    for key in keys:
        rows.setdefault(grid.place(key)[0], []).extend(_tile(sheet, grid, key))
    for row, lines in rows.items():
        yield [comment(_("Row {n}").format(n=row)), *lines]
    # Cut short outside the area, where a large grid's corners would be too far off for TeX.
    whole, near = Box.around([0, grid.centre(grid.rows * grid.columns - 1)]), sheet.area.grown(CELL)
    left, top, right, bottom = whole.within(near)
    a, b = sheet.at(complex(left, top) - _CORNER), sheet.at(complex(right, bottom) + _CORNER)
    border = rf"\draw[border] {a} rectangle {b};"
    yield [comment(_("Border and jumps")), border, *_jumps(sheet, grid, set(keys))]


def _name(sheet: Sheet, grid: Grid, key: int) -> str:
    """A wall or a cliff is no state, so it has no name of its own."""
    return sheet.name(key) if grid[key].is_state else "(r{}c{})".format(*grid.place(key))


def _tile(sheet: Sheet, grid: Grid, key: int) -> Iterator[str]:
    reading, cell, name = sheet.reading, grid[key], _name(sheet, grid, key)
    reward, is_floor = signed_text(cell.reward), cell.ground == "floor"
    crowded = reading.shows_q and reading.has_values
    if reading.has_values:
        text = reading.text(key) if cell.is_state and not (crowded and is_floor) else ""
    else:
        text = "" if is_floor or cell.ground == "wall" else reward
    ground = (tint(reading.tint(key)) or "pays" * bool(reward)) if is_floor else cell.ground
    # Scaling the node would shrink the tile with its text.
    scale, words = shrinkage(text, 27, 78 if is_floor else 100), escaped(text)
    words = rf"\scalebox{{{scale}}}{{{words}}}" if scale else words
    yield rf"\node{options('tile', ground)} {name} at {sheet.at(grid.centre(key))} {{{words}}};"
    row, column = grid.place(key)
    if column == 0:
        yield rf"  \path {name} +{offset(-_HALF - RULER / 2)} node[ruler] {{r{row}}};"
    if row == 0:
        yield rf"  \path {name} +{offset(-1j * (_HALF + RULER / 3))} node[ruler] {{c{column}}};"
    if cell.is_state:
        yield from _results(sheet, grid, key, name)
    if is_floor:
        start = _("start") * (key == grid.start)
        corners = (
            ("reward", reward, -6 - 8j),
            ("start", start, -6 + 8j),
            ("wind", _wind(cell), 7 + 8j),
        )
        for style, text, outwards in corners:
            if text:
                aside = f"crowded={{{offset(outwards)[1:-1]}}}" * crowded
                yield rf"  \path {name} {_words(text, 19, 48, style, aside)};"
    elif cell.ground != "wall":
        title = {"goal": _("goal"), "pit": _("pit"), "cliff": _("cliff")}[cell.ground]
        title += f" {reward}" * reading.has_values
        yield rf"  \path {name} {_words(title, 19, 108, 'title')};"


def _results(sheet: Sheet, grid: Grid, key: int, name: str) -> Iterator[str]:
    reading = sheet.reading
    qs = reading.q_tiles(key) if reading.shows_q else []
    for (text, level), heading in zip(qs, HEADINGS, strict=False):
        quarter = f"pic[{tint(level) or 'fill=white'}] {{quarter={degrees(heading)}}}"
        away, room = (35, 42) if heading.real else (42, 62)
        yield rf"  \path {name} {quarter} +{offset(heading * away)} {_words(text, 17, room, 'q')};"
    tip, length = (46, 34) if not reading.has_values else (13, 11) if qs else (56, 15)
    for (emphasis, _note), heading in zip(reading.marks(key), HEADINGS, strict=False):
        if emphasis.is_taken:
            size = cm(length * (0.6 if emphasis is Emphasis.SOMETIMES else 1))
            keys, centre = options(EMPHASES[emphasis], f"move={size}"), name[:-1] + ".center)"
            yield rf"  \path{keys} {centre} -- +{polar(tip * heading)};"
    if groups := reading.groups:
        group = groups[key]
        style = f"closed={group_name(group)}" if group.closed else "transient"
        for heading in HEADINGS:
            beside = grid.key_at(grid.centre(key) + CELL * heading)
            if beside is None or groups.get(beside) != group:
                a, b = (offset((_HALF - 2.5) * heading * corner) for corner in (1 + 1j, 1 - 1j))
                yield rf"  \draw[{style}] {name} +{a} -- +{b};"
    if (rank := reading.rank(key)) is not None:
        yield rf"  \path {name} +{offset(44 - 44j)} node[{RANKS[rank]}];"


def _jumps(sheet: Sheet, grid: Grid, shown: set[int]) -> Iterator[str]:
    pale = "opacity=0.45" * (sheet.reading.shows_q and sheet.reading.has_values)
    for source, target in visible_jumps(grid, sheet.area):
        aside = 42j * unit(grid.centre(source) - grid.centre(target))  # Clear of the numbers.
        a, b = (
            f"([shift={{{offset(aside)}}}]{_name(sheet, grid, end)[1:-1]}.center)"
            if end in shown
            else sheet.at(grid.centre(end) + aside)
            for end in (source, target)
        )
        yield rf"\draw{options('jump', pale)} {a} -- {b};"


def _wind(cell: Cell) -> str:
    ways = zip(cell.wind, ("↑↓", "←→"), strict=True)
    return "".join(f"{arrows[speed > 0]}{abs(speed)}" for speed, arrows in ways if speed)


def _words(text: str, text_size: float, room: float, *keys: str) -> str:
    scale = shrinkage(text, text_size, room)
    return f"node{options(*keys, scale and f'scale={scale}')} {{{escaped(text)}}}"
