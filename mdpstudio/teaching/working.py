"""The arithmetic of one backup, with the actual numbers."""

import math
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import MINUS, rounded, short_text
from mdpstudio.solvers.run import Frame, Run

PLACES = 3
_MOST_TERMS = 8
_MOST_ACTIONS = 12


class Role(Enum):
    PLAIN = auto()
    SYMBOL = auto()
    SUBSCRIPT = auto()
    PROBABILITY = auto()
    BEST = auto()
    RESULT = auto()
    REMARK = auto()
    NOTE = auto()


class Span(NamedTuple):
    text: str
    role: Role = Role.PLAIN


Line = list[Span]


def working_at(run: Run, frame: Frame, chosen: int | None) -> list[Line]:
    """The working of the state being backed up or, between backups, of the chosen state."""
    state = chosen if frame.state is None else frame.state
    if state is None or frame.sweep == 0:
        return []
    if frame.sweep is None or run.model.terminal[state]:
        return working(run.model, frame, state, run.uniform)
    backup = run.frame(frame.sweep, int(run.order.searchsorted(state)) + 1)
    lines = working(run.model, backup, state, run.uniform)
    if run.method.reads_newest:
        source = _("reads the newest values")
    elif frame.sweep == 1:
        source = _("reads the starting values")
    else:
        source = _("reads the values of sweep {k}").format(k=frame.sweep - 1)
    lines[-1].append(Span("      " + source, Role.REMARK))
    return lines


def working(model: Model, frame: Frame, state: int, uniform: bool) -> list[Line]:
    """One line for each action's q, then one for v. A lone unnamed action needs only v."""
    star = "π" if uniform else "∗" if any(model.actions) else ""
    index = star if frame.sweep is None else str(frame.sweep)
    name, rows, v = model.states[state], model.rows(state), frame.values[state]
    head = [Span("v", Role.SYMBOL), Span(index, Role.SUBSCRIPT), Span(f"({name})")]
    if model.terminal[state]:
        remark = Span("   " + _("a terminal state is worth its own reward"), Role.REMARK)
        return [[*head, _equals(v), Span(_value(v), Role.RESULT), remark]]
    if not model.actions[rows[0]]:
        return [head + _sum(model, frame, rows[0], Role.RESULT)]

    # The best actions are never among those left out.
    shown = sorted(sorted(rows, key=lambda row: not frame.best_rows[row])[:_MOST_ACTIONS])
    lines = []
    for row in shown:
        role = Role.BEST if frame.best_rows[row] and not uniform else Role.PLAIN
        q = [Span("q", Role.SYMBOL), Span(f"({name}, {model.actions[row]})")]
        lines.append(q + _sum(model, frame, row, role))
    more = len(rows) > len(shown)
    qs = [frame.q[row] for row in rows]
    if uniform and math.inf in qs and -math.inf in qs:
        return [*lines, [*head, _equals(v), Span(_value(v), Role.RESULT), _infinities(v)]]
    if uniform:
        terms = [f"1/{len(rows)} · {_factor(_value(frame.q[row]))}" for row in shown]
        combined = " + ".join(terms + ["…"] * more)
    else:
        listed = ", ".join([_value(frame.q[row]) for row in shown] + ["…"] * more)
        combined = f"{'min' if model.minimise else 'max'} {{ {listed} }}"
    last = [*head, _equals(*qs), Span(combined), _equals(v, *qs), Span(_value(v), Role.RESULT)]
    if not uniform and any(frame.q[row] == v and not frame.best_rows[row] for row in rows):
        why = (
            _("ranked by reward per step")
            if math.isinf(v)
            else _("a tie that only goes round in circles is not best")
        )
        last.append(Span("   " + why, Role.REMARK))
    return [*lines, last]


def _sum(model: Model, frame: Frame, row: int, role: Role) -> Line:
    """= r + γ · (p · v + ...) = q, or with each arrow's own reward where they differ."""
    exact, q = model.exact_row(row), frame.q[row]
    read = frame.read[model.target[model.arrows(row)]].tolist()
    result = Span(_value(q), role)
    if math.inf in read and -math.inf in read:
        return [_equals(q), result, _infinities(q)]
    gamma = short_text(model.discount)
    shared = len(set(exact.rewards)) == 1
    terms: Line = []
    for p, reward, v in list(zip(exact.probabilities, exact.rewards, read, strict=True))[
        :_MOST_TERMS
    ]:
        later = _factor(_value(v))
        term = later if shared else f"({short_text(reward)} + {gamma} · {later})"
        chance = [Span(short_text(p), Role.PROBABILITY), Span(" · ")] if len(read) > 1 else []
        terms += [Span(" + "), *chance, Span(term)]
    terms = terms[1:] + [Span(" + …")] * (len(read) > _MOST_TERMS)
    if shared:
        inner = [Span("( "), *terms, Span(" )")] if len(read) > 1 else terms
        terms = [Span(f"{short_text(exact.r)} + {gamma} · "), *inner]
    given = (model.discount, *exact.probabilities, *exact.rewards)
    if not all(map(_written_exactly, given)):
        return [Span(" ≈ "), *terms, Span(" ≈ "), result]
    return [_equals(*read), *terms, _equals(q, *read), result]


def _infinities(result: float) -> Span:
    if math.isinf(result):
        return Span("   " + _("+∞ meets −∞, and the reward per step decides"), Role.REMARK)
    return Span("   " + _("+∞ and −∞ cancel here; this is what is left over"), Role.REMARK)


def _value(v: float) -> str:
    return rounded(v, PLACES)


def _factor(text: str) -> str:
    return f"({text})" if text[0] in (MINUS, "+") else text


def _equals(*shown: float) -> Span:
    """An honest sign: ≈ wherever one of these numbers is written rounded."""
    exact = all(math.isclose(_read_back(v), v, rel_tol=1e-12) for v in shown)
    return Span(" = " if exact else " ≈ ")


def _read_back(v: float) -> float:
    return v if math.isinf(v) else float(_value(v).replace(MINUS, "-"))


@lru_cache(maxsize=1024)
def _written_exactly(number: Fraction) -> bool:
    return Fraction(short_text(number).replace(MINUS, "-")) == number
