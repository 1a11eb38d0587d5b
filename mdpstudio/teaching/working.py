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
_MOST_PLACES = 9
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
    lines[-1].append(_remark(source))
    return lines


def working(model: Model, frame: Frame, state: int, uniform: bool) -> list[Line]:
    """One line for each action's q, then one for v. A lone unnamed action needs only v."""
    star = "π" if uniform else "∗" if any(model.actions) else ""
    index = star if frame.sweep is None else str(frame.sweep)
    name, rows, v = model.states[state], model.rows(state), frame.values[state]
    qs = frame.q[rows.start : rows.stop].tolist()
    digits = _Digits.showing([v, *qs])
    head = [Span("v", Role.SYMBOL), Span(index, Role.SUBSCRIPT), Span(f"({name})")]
    result = Span(digits.text(v), Role.RESULT)
    if model.terminal[state]:
        return [
            [
                *head,
                digits.equals(v),
                result,
                _remark(_("a terminal state is worth its own reward")),
            ]
        ]
    if not model.actions[rows[0]]:
        return [head + _sum(model, frame, rows[0], Role.RESULT, digits)]

    # The best actions are never among those left out.
    shown = sorted(sorted(rows, key=lambda row: not frame.best_rows[row])[:_MOST_ACTIONS])
    lines = []
    for row in shown:
        role = Role.BEST if frame.best_rows[row] and not uniform else Role.PLAIN
        q = [Span("q", Role.SYMBOL), Span(f"({name}, {model.actions[row]})")]
        lines.append(q + _sum(model, frame, row, role, digits))
    if uniform and math.inf in qs and -math.inf in qs:
        return [*lines, [*head, digits.equals(v), result, _infinities(v)]]
    texts, more = [digits.text(frame.q[row]) for row in shown], ["…"] * (len(rows) > len(shown))
    if uniform:
        combined = " + ".join([f"1/{len(rows)} · {_factor(text)}" for text in texts] + more)
    else:
        combined = f"{'min' if model.minimise else 'max'} {{ {', '.join(texts + more)} }}"
    last = [*head, digits.equals(*qs), Span(combined), digits.equals(v, *qs), result]
    passed_over = any(frame.q[row] == v and not frame.best_rows[row] for row in rows)
    if passed_over and model.discount == 1 and not uniform:
        idle = _("a tie that only goes round in circles is not best")
        last.append(_remark(_("ranked by reward per step") if math.isinf(v) else idle))
    return [*lines, last]


class _Digits(NamedTuple):
    """How the computed numbers of one backup are written."""

    places: int

    @staticmethod
    def showing(results: list[float]) -> "_Digits":
        """A tiny result needs more places in the terms that it comes from."""
        smallest = min((abs(x) for x in results if 0 < abs(x) < 1), default=1)
        return _Digits(min(max(PLACES, 1 - math.floor(math.log10(smallest))), _MOST_PLACES))

    def text(self, v: float) -> str:
        return rounded(v, self.places)

    def equals(self, *shown: float) -> Span:
        """An honest sign: ≈ wherever one of these numbers is written rounded."""
        written = [(float(self.text(v).replace(MINUS, "-")), v) for v in shown if math.isfinite(v)]
        return Span(" = " if all(math.isclose(*pair, rel_tol=1e-12) for pair in written) else " ≈ ")


def _sum(model: Model, frame: Frame, row: int, role: Role, digits: _Digits) -> Line:
    """= r + γ · (p · v + ...) = q, or with each arrow's own reward where they differ."""
    exact, q = model.exact_row(row), frame.q[row]
    read = frame.read[model.target[model.arrows(row)]].tolist()
    result = Span(digits.text(q), role)
    if math.inf in read and -math.inf in read:
        return [digits.equals(q), result, _infinities(q)]
    gamma = short_text(model.discount)
    # The state's reward is written apart, since that is how the drawing shows it.
    rewards = [reward - exact.of_state for reward in exact.rewards]
    shared = len(set(rewards)) == 1
    terms: Line = []
    for p, reward, v in list(zip(exact.probabilities, rewards, read, strict=True))[:_MOST_TERMS]:
        later = _factor(digits.text(v))
        term = later if shared else f"({short_text(reward)} + {gamma} · {later})"
        chance = [Span(short_text(p), Role.PROBABILITY), Span(" · ")] if len(read) > 1 else []
        terms += [Span(" + "), *chance, Span(term)]
    terms = terms[1:] + [Span(" + …")] * (len(read) > _MOST_TERMS)
    if shared:
        terms = [
            Span(f"{gamma} · "),
            *([Span("( "), *terms, Span(" )")] if len(read) > 1 else terms),
        ]
    sure = [r for r in (exact.of_state, rewards[0] * shared) if r] or [Fraction(0)] * shared
    paid = [_factor(short_text(r)) if i else short_text(r) for i, r in enumerate(sure)]
    terms = [*[Span(text + " + ") for text in paid], *terms]
    if not all(map(_written_exactly, (model.discount, *exact.probabilities, *rewards, *sure))):
        return [Span(" ≈ "), *terms, Span(" ≈ "), result]
    return [digits.equals(*read), *terms, digits.equals(q, *read), result]


def _infinities(result: float) -> Span:
    if math.isinf(result):
        return _remark(_("+∞ meets −∞, and the reward per step decides"))
    return _remark(_("+∞ and −∞ cancel here; this is what is left over"))


def _remark(text: str) -> Span:
    return Span("     " + text, Role.REMARK)


def _factor(text: str) -> str:
    return f"({text})" if text[0] in (MINUS, "+") else text


@lru_cache(maxsize=1024)
def _written_exactly(number: Fraction) -> bool:
    return Fraction(short_text(number).replace(MINUS, "-")) == number
