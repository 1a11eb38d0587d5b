"""The things that are drawn: one Figure for each state and all that it owns."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from mdpstudio.diagram.geometry import Box, Curve, Points
from mdpstudio.diagram.lettering import LINE_HEIGHT, TEXT_SIZE, shortened, text_width
from mdpstudio.model.document import Ref, State, StateId
from mdpstudio.model.grid import CELL
from mdpstudio.model.problems import Problem

RADIUS = 50
LARGEST_RADIUS = 90
DOT_RADIUS = 8
MARK_SIZE = 14
NOTE_HEIGHT = 19
SQUARE = 0.88  # Half the side of a terminal state, in radii: then it looks as large as a circle.
BADGE_ROOM = 20


class Node(NamedTuple):
    key: StateId
    centre: complex
    radius: float
    square: bool
    name: tuple[str, ...]  # In lines.
    colour: str = ""

    @staticmethod
    def of(key: StateId, state: State) -> Node:
        lines, radius = _fitted(state.name, state.terminal)
        return Node(key, state.position or 0j, radius, state.terminal, lines, state.colour)

    @staticmethod
    def tile(key: StateId, state: State) -> Node:
        return Node(key, state.position or 0j, CELL / 2 / SQUARE, True, ())

    @property
    def box(self) -> Box:
        return Box.at(self.centre, complex(self.radius, self.radius))

    @property
    def extent(self) -> Box:
        """With its outline and its badge."""
        return self.box.grown(BADGE_ROOM)

    def gap(self, point: complex) -> float:
        """How far the point is outside the outline; negative inside."""
        away = point - self.centre
        if self.square:
            return max(abs(away.real), abs(away.imag)) - self.radius * SQUARE
        return abs(away) - self.radius

    def holds(self, point: complex) -> bool:
        return self.gap(point) < 0

    def rim(self, direction: complex) -> complex:
        reach = SQUARE / max(abs(direction.real), abs(direction.imag)) if self.square else 1
        return self.centre + direction * self.radius * reach


@dataclass(frozen=True, eq=False, slots=True)
class Link:
    """An arrow, or the stem from a state to an action's dot."""

    ref: Ref
    curve: Curve  # From outline to outline.
    points: Points
    box: Box
    origin: complex  # The centres that it joins; they are equal for a loop.
    goal: complex
    middle: complex  # The point that a bend places.

    @staticmethod
    def of(ref: Ref, curve: Curve, origin: complex, goal: complex, middle: complex) -> Link:
        points = curve.points()
        return Link(ref, curve, points, Box.around(points.tolist()).grown(14), origin, goal, middle)


class Dot(NamedTuple):
    ref: Ref
    centre: complex


class Style(Enum):
    ACTION = auto()
    PROBABILITY = auto()
    BLANK = auto()  # A probability that was left blank.
    QUIET = auto()  # Rewards and "start".
    NOTE = auto()
    ERROR = auto()
    NOTICE = auto()


class Caption(NamedTuple):
    """A label before it has a place."""

    ref: Ref
    lines: tuple[tuple[str, Style], ...]
    pinned: complex | None = None  # Where the user put it, from its anchor.
    problem: Problem | None = None
    is_start: bool = False
    note: int = 0  # The width kept free under its lines, for π and q.

    @property
    def identity(self) -> tuple[Ref, bool, bool]:
        """What stays the same when its text is edited."""
        return self.ref, self.problem is None, self.is_start

    @property
    def framed(self) -> bool:
        return self.lines[0][1] not in (Style.ACTION, Style.QUIET)

    @property
    def rides(self) -> bool:
        """Whether it sits on its arrow, not beside it."""
        return self.framed and self.problem is None

    @property
    def size(self) -> int:
        return MARK_SIZE if self.problem else TEXT_SIZE

    @property
    def half(self) -> complex:
        width = max(text_width(text) for text, _style in self.lines)
        padding = complex(8, 2) if self.framed else complex(2, 0)
        height = LINE_HEIGHT * len(self.lines) + NOTE_HEIGHT * bool(self.note)
        return complex(max(width, self.note), height) / 2 * self.size / TEXT_SIZE + padding


class Label(NamedTuple):
    caption: Caption
    box: Box
    anchor: complex | None  # What a drag measures from; None if it cannot be dragged.
    spot: int  # Which of its possible places it took.

    @property
    def text_box(self) -> Box:
        if not self.caption.note:
            return self.box
        half = self.caption._replace(note=0).half
        return Box.at(self.box.centre - 0.5j * NOTE_HEIGHT, half)

    def style_at(self, point: complex) -> Style:
        if point.imag > self.text_box.bottom:
            return Style.NOTE
        return self.caption.lines[-1 if point.imag > self.text_box.centre.imag else 0][1]


@dataclass(frozen=True, eq=False)
class Strokes:
    links: tuple[Link, ...]
    dots: tuple[Dot, ...]
    start: Curve | None = None

    @cached_property
    def points(self) -> Points:
        start = self.start.points() if self.start else np.empty(0, complex)
        return np.concatenate([*[link.points for link in self.links], start])

    @cached_property
    def first_point(self) -> dict[Ref, int]:
        firsts = accumulate((len(link.points) for link in self.links), initial=0)
        return {link.ref: first for link, first in zip(self.links, firsts, strict=False)}


class Figure(NamedTuple):
    node: Node
    strokes: Strokes
    labels: tuple[Label, ...]
    box: Box

    @staticmethod
    def of(node: Node, strokes: Strokes, labels: tuple[Label, ...]) -> Figure:
        return Figure(node, strokes, labels, Box.union(_parts(node, strokes, labels).values()))

    def differences(self, other: Figure) -> list[Box]:
        mine, theirs = _parts(*self[:3]), _parts(*other[:3])
        boxes = [box for part, box in mine.items() if theirs.pop(part, None) is None]
        return [Box.union([*boxes, *theirs.values()])] if boxes or theirs else []


def _parts(node: Node, strokes: Strokes, labels: tuple[Label, ...]) -> dict[object, Box]:
    # A terminal state's arrows are greyed, so that mark is part of how each of them looks.
    parts: dict[object, Box] = {node: node.box.grown(12)}
    parts |= {(link.ref, link.curve, node.square): link.box for link in strokes.links}
    parts |= {(label, node.square): label.box.grown(4) for label in labels}
    if strokes.start:
        parts[strokes.start] = Box.around(strokes.start).grown(12)
    return parts


@lru_cache(maxsize=16384)
def _fitted(name: str, square: bool) -> tuple[tuple[str, ...], float]:
    """A name on one or two lines, and the radius that leaves room for a value beneath it."""
    lines: tuple[str, ...] = (name,)
    words = name.split(" ")
    if text_width(name) > 2 * RADIUS and len(words) > 1:
        splits = [(" ".join(words[:i]), " ".join(words[i:])) for i in range(1, len(words))]
        lines = min(splits, key=lambda pair: max(map(text_width, pair)))
    elif text_width(name) > 2 * RADIUS and east_asian_width(name[len(name) // 2]) == "W":
        lines = name[: len(name) // 2], name[len(name) // 2 :]  # Chinese breaks anywhere.
    lines = tuple(shortened(line, 1.6 * LARGEST_RADIUS) for line in lines)
    corner = complex(max(map(text_width, lines)) / 2 + 3, 22 if len(lines) == 1 else 38)
    needed = (corner.real + 4) / SQUARE if square else abs(corner)
    return lines, min(max(RADIUS, round(needed)), LARGEST_RADIUS)
