"""The tables of values, classes and episodes, for the panels, the projector and exports."""

from collections.abc import Callable, Sequence
from itertools import groupby, islice, zip_longest
from typing import NamedTuple

import numpy as np

from mdpstudio.diagram.lettering import TEXT_SIZE, text_width
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import SUBSCRIPTS
from mdpstudio.solvers.bellman import Numbers
from mdpstudio.solvers.episodes import Episodes
from mdpstudio.solvers.solution import Number
from mdpstudio.solvers.sweep import Phase
from mdpstudio.teaching.flow import Flow, class_name
from mdpstudio.teaching.reading import UNKNOWN
from mdpstudio.teaching.readout import Readout
lazy from mdpstudio.teaching.abbreviations import short_names
lazy from mdpstudio.teaching.returns import return_of

_MOST_COLUMNS = 100


class Column(NamedTuple):
    title: str
    cell: Callable[[int], str | Number]
    width: int  # At least. The room that is left goes to the last column of text.
    colour: str = "ink"  # The name of one of the theme's.
    is_number: bool = False
    weight: int = 400


class Listing(NamedTuple):
    length: int
    columns: Sequence[Column]
    active: int | None = None  # The row that is being worked on.


def values_listing(readouts: Sequence[Readout]) -> Listing | None:
    """Of one run, or of two side by side."""
    if not readouts:
        return None
    states = readouts[0].model.states
    columns = _side_by_side(*readouts) if readouts[1:] else _alone(readouts[0])
    names = state_column(states, 90 if len(columns) > 2 else 130)
    return Listing(len(states), [names, *columns], readouts[0].frame.state)


def classes_listing(flow: Flow, absorption: bool) -> Listing:
    states = flow.atlas.model.states
    columns = _absorption(flow) if absorption else _distribution(flow)
    return Listing(len(states), [state_column(states, 110), *columns])


def episodes_listing(
    model: Model,
    around: Callable[[int], Episodes | None],
    count: int,
    exact: bool,
    active: int | None,
) -> Listing:
    """`around` gives episodes that hold one with this number, or None if they are yet to come."""

    def path(number: int) -> str:
        if (sampled := around(number)) is None:
            return "…"
        names, runs = short_names(model.states), groupby(sampled[number].states(model))
        counts = [(names[state], len(list(times))) for state, times in islice(runs, 41)]
        words = [name + f"×{n}" * (n > 1) for name, n in counts]
        return " ".join(words[:40] + ["…"] * len(words[40:]))

    def total(number: int) -> str | Number:
        if (sampled := around(number)) is None:
            return ""
        return return_of(model, sampled[number], exact) if exact else sampled.total(number)

    columns = [
        Column("n", lambda number: str(number + 1), 14 + 8 * len(str(count)), "quiet", True),
        Column(_("Episode"), path, 100),
    ]
    if model.reward.any():
        columns.append(Column(_("Return"), total, 72, is_number=True, weight=600))
    return Listing(count, columns, active)


def formula_listing(document: Document) -> Listing:
    """A rule's moves or a regulator's matrices, as they were typed."""
    if document.rule:
        paid = _("Cost") if document.objective == "minimise" else _("Reward")
        titles = [_("Action"), _("Next state"), _("Probability"), paid]
        rows = [
            (x.action, x.next_state, x.probability or "…", x.reward) for x in document.rule.moves
        ]
        table = list(zip(*rows, strict=True)) or [()] * 4
    else:
        titles = ["A", "B", "Q", "R"]
        matrices = [getattr(document.regulator, title) for title in titles]
        lines = [["[ " + "   ".join(row) + " ]" for row in matrix] for matrix in matrices]
        table = list(zip(*zip_longest(*lines, fillvalue=""), strict=True))
    columns = [Column(title, own.__getitem__, 60) for title, own in zip(titles, table, strict=True)]
    return Listing(len(table[0]), columns)


def state_column(states: Sequence[str], widest: int, title: str = "") -> Column:
    longest = round(text_width(max([*states[:100], *states[-100:]], key=len)) * 13 / TEXT_SIZE)
    return Column(title or _("State"), states.__getitem__, min(max(longest, 36) + 12, widest))


def _alone(readout: Readout) -> list[Column]:
    frame, model = readout.frame, readout.model
    k, columns, title = frame.sweep, [], _("Value")
    if frame.gain is not None:
        columns.append(_numbers(readout, _("Gain ρ"), frame.gain, 62))
        title = _("Bias ṽ") if k is None else f"ṽ{k}".translate(SUBSCRIPTS)
    elif k and frame.phase is Phase.BACK_UP and frame.previous is not frame.values:
        before, title = (f"v{i}".translate(SUBSCRIPTS) for i in (k - 1, k))
        before, title = (_("Before"), _("Value")) if frame.round else (before, title)
        columns.append(Column(before, frame.previous.__getitem__, 62, "quiet", is_number=True))
    columns.append(_numbers(readout, title, frame.values, 66 if columns else 92))
    if not model.has_actions:
        return columns

    def best(state: int) -> str:
        if readout.atlas.keys[state] in readout.cover.actions:
            return UNKNOWN
        rows = [row for row in model.rows(state) if frame.best_rows[row]]
        waiting = _is_waiting(readout, state) and not (frame.method and frame.method.improves)
        return "" if waiting else ", ".join(model.actions[row] for row in rows)

    title = _("Best") if len(columns) > 1 else _("Best action")
    if frame.method and frame.method.improves:
        return [*columns, Column(_("Policy"), best, 60, "accent")]
    return [*columns, Column(_("Greedy") if frame.policy else title, best, 60, "best")]


def _side_by_side(left: Readout, right: Readout) -> list[Column]:
    columns = [
        _numbers(readout, title, readout.frame.values, 66)
        for readout, title in ((left, _("Left")), (right, _("Right")))
    ]
    if left.frame.gain is not None and right.frame.gain is not None:
        columns = [
            _numbers(readout, title, gain, 66)
            for readout, gain, title in (
                (left, left.frame.gain, _("Left ρ")),
                (right, right.frame.gain, _("Right ρ")),
            )
        ]
    if (ranks := left.ranks) is None:
        return columns
    words = (_("equal"), _("better"), _("worse"))

    def verdict(state: int) -> str:
        return UNKNOWN if left.atlas.keys[state] in left.cover.values else words[ranks[state]]

    return [*columns, Column(_("Left is"), verdict, 60)]


def _numbers(reading: Readout | Flow, title: str, values: Numbers, width: int) -> Column:
    def cell(state: int) -> str | Number:
        if isinstance(reading, Readout):
            fills_in = reading.frame.phase is Phase.BACK_UP and _is_waiting(reading, state)
            if fills_in or not reading.has_values:
                return ""
        return UNKNOWN if reading.atlas.keys[state] in reading.cover.values else values[state]

    return Column(title, cell, width, is_number=True, weight=600)


def _is_waiting(readout: Readout, state: int) -> bool:
    """Whether its turn in this sweep is still to come."""
    turn = readout.frame.state
    return turn is not None and state > turn and not readout.model.terminal[state]


def _distribution(flow: Flow) -> list[Column]:
    structure, numbers = flow.analysis.structure, flow.analysis.numbers

    def kind(state: int) -> str:
        number = int(structure.label[state])
        word = _("recurrent") if structure.closed[number] else _("transient")
        return f"{class_name(number)}, {word}"

    columns = [Column(_("Class"), kind, 96)]
    if flow.p is not None:
        is_stationary = numbers and flow.p is numbers.stationary
        title = (
            _("Stationary")
            if is_stationary
            else _("Long run")
            if flow.steps is None
            else _("After {n}")
        )
        columns.append(_numbers(flow, title.format(n=flow.steps), flow.p, 84))
    return columns


def _absorption(flow: Flow) -> list[Column]:
    numbers = flow.analysis.numbers
    if numbers is None:
        return []
    columns = [_numbers(flow, _("Steps"), numbers.steps, 68)]
    if numbers.absorption is not None:
        closed = np.flatnonzero(numbers.classes.closed)[:_MOST_COLUMNS].tolist()
        columns += [
            _numbers(flow, _("Ends in {name}").format(name=class_name(number)), chances, 74)
            for number, chances in zip(closed, numbers.absorption.T, strict=False)
        ]
    return columns
