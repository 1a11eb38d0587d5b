"""Lines of mathematics as data, which the window typesets and `latex` writes out."""

import math
import re
from collections.abc import Iterable
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from mdpstudio.model.numerals import MINUS, chance_text, number_text, rounded, short_text
from mdpstudio.solvers.solution import Number
from mdpstudio.teaching.atlas import Part

PLACES = 3
_MOST_PLACES = 9
_TOKEN = re.compile(r"([_^])(?:\{(.*?)\}|(.))|(argmax|argmin|max|min)|([^\W\d_Σ]\u0303?)|(.)")


class Role(Enum):
    PLAIN = auto()
    SYMBOL = auto()
    SUBSCRIPT = auto()
    SUPERSCRIPT = auto()
    NAME = auto()  # A user's own text.
    BEST_NAME = auto()
    PROBABILITY = auto()
    CHANCE = auto()  # A policy's.
    BEST = auto()
    RESULT = auto()
    REMARK = auto()
    NOTE = auto()


class Span(NamedTuple):
    text: str
    role: Role = Role.PLAIN
    parts: tuple[Part, ...] = ()  # What it, and each term around it, stands for in the drawing.
    is_rounded: bool = False


Line = list[Span]


def formula(text: str) -> Line:
    """Letters are symbols, and _ and ^ lower and raise what follows, as in TeX."""
    line: Line = []
    for shift, group, single, word, letter, other in _TOKEN.findall(text):
        if shift:
            line.append(Span(group or single, Role.SUBSCRIPT if shift == "_" else Role.SUPERSCRIPT))
        elif letter:
            line.append(Span(letter, Role.SYMBOL))
        elif line and line[-1].role is Role.PLAIN:
            line[-1] = Span(line[-1].text + (word or other))
        else:
            line.append(Span(word or other))
    return line


def applied(symbol: str, *names: str, part: Part | None = None) -> Line:
    """Such as q(Class 3, Pub)."""
    inside = joined([[Span(name, Role.NAME)] for name in names], ", ")
    return standing_for([*formula(symbol), Span("("), *inside, Span(")")], part)


def standing_for(line: Line, part: Part | None) -> Line:
    return [span._replace(parts=(*span.parts, part)) for span in line] if part else line


def joined(lines: Iterable[Line], between: str) -> Line:
    return [span for line in lines for span in (Span(between), *line)][1:]


def abridged(terms: Iterable[Line], between: str, count: int) -> Line:
    """The first terms of so many, with … for any others."""
    shown = list(terms)
    return joined([*shown, [Span("…")]] if len(shown) < count else shown, between)


def equation(head: Line, *sides: Line) -> Line:
    """With an honest sign: ≈ from the first number that is written rounded."""
    line, exact = list(head), True
    for side in sides:
        exact = exact and not any(span.is_rounded for span in side)
        line += [Span(" = " if exact else " ≈ "), *side]
    return line


def assignment(head: Line, *sides: Line) -> Line:
    """An equation whose first sign is ←."""
    return [*head, Span(" ← "), *equation([], *sides)[1:]]


def sign_places(line: Line) -> list[int]:
    """Of the = and ≈ between its sides."""
    plain = ((place, span.text) for place, span in enumerate(line) if span.role is Role.PLAIN)
    return [place for place, text in plain if text in (" = ", " ≈ ")]


def neutral(span: Span) -> Span:
    """Without telling which action is best."""
    if span.role is Role.BEST_NAME:
        return Span("?")
    return span._replace(role=Role.PLAIN) if span.role is Role.BEST else span


def remark(text: str) -> Span:
    return Span("     " + text, Role.REMARK)


def remarked(line: Line, text: str) -> Line:
    """With a remark, if there is anything to say."""
    return [*line, remark(text)] if text else line


def note(text: str) -> Line:
    return [Span(text, Role.NOTE)]


def given(number: Fraction, role: Role = Role.PLAIN) -> Span:
    """One of the model's own numbers."""
    text = chance_text(number) if role is Role.CHANCE else short_text(number)
    return Span(text, role, is_rounded=Fraction(text.replace(MINUS, "-")) != number)


def factor(span: Span) -> Span:
    return span._replace(text=f"({span.text})") if span.text[0] in (MINUS, "+") else span


class Digits(NamedTuple):
    """How the computed numbers of one piece of working are written."""

    places: int = PLACES

    @staticmethod
    def showing(results: Iterable[Number]) -> Digits:
        """A tiny result needs more places in the terms that it comes from."""
        smallest = min((abs(x) for x in map(float, results) if 0 < abs(x) < 1), default=1)
        return Digits(min(max(PLACES, 1 - math.floor(math.log10(smallest))), _MOST_PLACES))

    def __call__(self, x: Number, role: Role = Role.PLAIN) -> Span:
        if isinstance(x, Fraction):
            text = number_text(x, self.places)
            return Span(text.removeprefix("≈"), role, is_rounded=text[0] == "≈")
        text = rounded(x, self.places)
        exact = math.isinf(x) or math.isclose(float(text.replace(MINUS, "-")), x, rel_tol=2e-14)
        return Span(text, role, is_rounded=not exact)
