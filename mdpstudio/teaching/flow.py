"""A chain's classes and distributions, as they are shown on the drawing and written out."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.model.document import StateId
from mdpstudio.model.model import Ints
from mdpstudio.model.numerals import number_text
from mdpstudio.solvers.analysis import Analysis
from mdpstudio.solvers.bellman import Numbers, as_floats
from mdpstudio.teaching.atlas import Atlas, Part
from mdpstudio.teaching.reading import UNKNOWN, Group, Mark, Reading, marks_of
from mdpstudio.teaching.readout import LONGEST_IN_STATE, tint_levels
from mdpstudio.teaching.spans import (
    Digits,
    Line,
    Role,
    Span,
    abridged,
    applied,
    equation,
    given,
    remark,
    standing_for,
)
lazy from mdpstudio.teaching.backups import exact_outcome

_MOST_LISTED = 12
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


@dataclass(frozen=True, eq=False, kw_only=True)
class Flow(Reading):
    atlas: Atlas
    analysis: Analysis
    outlines: Mapping[StateId, Group]
    steps: int | None = None  # None for the long run.
    p: Numbers | None = None  # What the states show.
    before: Numbers | None = None  # The distribution one step earlier.
    title: str = ""

    @property
    def has_values(self) -> bool:
        return self.p is not None

    @property
    def groups(self) -> Mapping[StateId, Group]:
        return self.outlines

    def text(self, key: StateId) -> str:
        if self.p is None:
            return ""
        if key in self.cover.values:
            return UNKNOWN
        return number_text(self.p[self.atlas.index[key]], 3, LONGEST_IN_STATE)

    def tint(self, key: StateId) -> int:
        is_shown = self.p is not None and key not in self.cover.values
        return int(self._tints[self.atlas.index[key]]) if is_shown else 0

    @property
    def has_marks(self) -> bool:
        return True

    def marks(self, key: StateId) -> list[Mark]:
        return (
            []
            if key in self.cover.actions
            else marks_of(self.analysis.followed, self.atlas.index[key])
        )

    def moving(self, key: StateId) -> list[tuple[int, float]]:
        """The probability that the last step carried along each arrow out of a state."""
        model, chances = self.atlas.model, self.analysis.followed.chances()
        here = 0 if self.before is None else float(self.before[self.atlas.index[key]])
        return [
            (arrow, here * chances[row] * model.probability[arrow])
            for row in self.atlas.rows(key)
            for arrow in range(model.first_arrow[row], model.first_arrow[row + 1])
            if here * chances[row]
        ]

    @cached_property
    def _tints(self) -> Ints:
        assert self.p is not None
        p = as_floats(self.p)
        return tint_levels(p / p.max())


def class_name(number: int) -> str:
    """Roman, while that is short: letters would be taken for states."""
    tens, units = divmod(number + 1, 10)
    return "X" * tens + _UNITS[units] if tens < 3 else str(number + 1)


def outlines(atlas: Atlas, analysis: Analysis) -> dict[StateId, Group]:
    structure = analysis.structure
    turns = (np.cumsum(structure.closed) - 1).tolist()
    groups = [
        Group(turns[number], class_name(number), closed)
        for number, closed in enumerate(structure.closed.tolist())
    ]
    return {key: groups[c] for key, c in zip(atlas.keys, structure.label.tolist(), strict=True)}


def flow_lines(flow: Flow, chosen: int | None) -> list[Line]:
    if flow.steps and flow.p is not None and flow.before is not None:
        likeliest = np.argsort(-as_floats(flow.p), kind="stable")[:_MOST_LISTED].tolist()
        states = [s for s in sorted(likeliest) if flow.p[s]] if chosen is None else [chosen]
        return [_inflow(flow, s, f"p_{{{flow.steps}}}", flow.before, flow.p) for s in states]
    if chosen is None:
        count = len(flow.analysis.structure.closed)
        lines = [_class_line(flow.analysis, number) for number in range(min(count, _MOST_LISTED))]
        if count > len(lines):
            more = _("And {n} more classes. Select a state to see its own.")
            lines.append([Span(more.format(n=count - len(lines)), Role.REMARK)])
        return lines
    lines = [_class_line(flow.analysis, int(flow.analysis.structure.label[chosen]))]
    numbers = flow.analysis.numbers
    if numbers is None:
        return lines
    if numbers.classes.closed[numbers.classes.label[chosen]]:
        balance = _inflow(flow, chosen, "d", numbers.stationary, numbers.stationary)
        return [[*balance, remark(_("what flows in equals what is there"))], *lines]
    return [*_absorption(flow.analysis, chosen), *lines]


def _class_line(analysis: Analysis, number: int) -> Line:
    structure, model = analysis.structure, analysis.model
    members, period = structure.members[number].tolist(), int(structure.period[number])
    names = [[Span(model.states[state], Role.NAME)] for state in members[:_MOST_LISTED]]
    kind = _("closed, so recurrent") if structure.closed[number] else _("transient")
    cycle = _("period {d}").format(d=period) if period > 1 else _("aperiodic")
    if structure.closed[number] and len(members) == 1:
        words = _("absorbing, so recurrent")
    else:
        words = _("{kind}; {cycle}").format(
            kind=kind, cycle=cycle if period else _("visited at most once")
        )
    head = Span(class_name(number), Role.RESULT)
    return [head, Span(" = { "), *abridged(names, ", ", len(members)), Span(" }"), remark(words)]


def _inflow(flow: Flow, state: int, symbol: str, before: Numbers, after: Numbers) -> Line:
    model, policy = flow.atlas.model, flow.analysis.followed
    into = np.flatnonzero((model.target == state) & policy.taken[model.row_of])
    into = into[before[model.source[into]] != 0].tolist()
    digits, terms = Digits.showing([after[state]]), []
    for arrow in into[:_MOST_LISTED]:
        row = int(model.row_of[arrow])
        p = exact_outcome(model, arrow).probability * policy.of_row(row)
        term = [digits(before[model.source[arrow]]), Span(" · "), given(p, Role.PROBABILITY)]
        terms.append(standing_for(term, Part(row, arrow)))
    total = abridged(terms, " + ", len(into))
    head = applied(symbol, model.states[state])
    return equation(head, *filter(None, [total]), [digits(after[state], Role.RESULT)])


def _absorption(analysis: Analysis, state: int) -> list[Line]:
    numbers, name, digits = analysis.numbers, analysis.model.states[state], Digits()
    assert numbers
    steps = equation(applied("t", name), [digits(numbers.steps[state], Role.RESULT)])
    lines = [[*steps, remark(_("the expected steps until a closed class"))]]
    if numbers.absorption is None:
        return lines
    chances = zip(np.flatnonzero(numbers.classes.closed), numbers.absorption[state], strict=True)
    for number, p in sorted((pair for pair in chances if pair[1]), key=lambda pair: -pair[1])[:6]:
        line = equation(applied("a", name, class_name(int(number))), [digits(p, Role.RESULT)])
        lines.append([*line, remark(_("the chance of ending in that class"))])
    return lines
