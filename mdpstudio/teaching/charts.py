"""What the plots show: convergence, values by state or against a number, and the mean return."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from mdpstudio.diagram.lettering import shortened
from mdpstudio.i18n import _, pgettext
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import rounded
from mdpstudio.solvers.bellman import as_floats
from mdpstudio.solvers.run import Run
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.readout import Readout
from mdpstudio.teaching.timeline import Moment
lazy from mdpstudio.solvers.tally import Tally

_MOST_POINTS = 300
_MOST_CURVES = 6
_MOST_STATES = 2000
_LINEAR_SWEEPS = 12  # A longer run spans many powers of ten, and gets a logarithmic axis.


class Scale(NamedTuple):
    low: float
    high: float
    ticks: list[tuple[float, str]]


class Series(NamedTuple):
    name: str
    x: Floats
    y: Floats
    dashed: bool = False
    marked: bool = True
    band: tuple[Floats, Floats] | None = None  # On bars, whiskers.
    look: Literal["line", "bars", "points"] = "line"
    faint: tuple[Floats, Floats] | None = None  # x and y of more lines, which go behind it.


class Chart(NamedTuple):
    series: Sequence[Series]
    x: Scale
    y: Scale
    caption: str = ""
    verticals: Sequence[tuple[float, bool]] = ()  # Each place, and whether it is the current one.


class Tick(NamedTuple):
    place: float
    changes: tuple[tuple[int, int], ...]  # The row best just below, and the row best just above.


class Axis(NamedTuple):
    atlas: Atlas
    low: float = 0
    high: float = 1
    ticks: tuple[Tick, ...] = ()
    curves: tuple[Floats, Floats, Floats] | None = None  # x, v and q; None if it is too much work.


def convergence(runs: list[Run], moment: Moment) -> Chart:
    """As far as the moment: what is still to come is not given away."""

    def so_far(run: Run, numbers: list[float]) -> Floats:
        done = run.length if moment.sweep is None else moment.sweep
        return np.array(numbers[: done - (moment.backups not in (None, len(run.order)))])

    first = runs[0]
    lines = [(_("Largest change"), so_far(first, first.changes))]
    if runs[1:]:
        pairs = zip((_("Error, left"), _("Error, right")), runs, strict=True)
        lines = [(name, so_far(run, run.error_bounds[1:])) for name, run in pairs]
    elif first.truth.horizon is None:
        lines.append((pgettext("of a number", "Error"), so_far(first, first.error_bounds[1:])))
    logarithmic = max(run.length for run in runs) > _LINEAR_SWEEPS and not first.truth.loops
    floor = min(run.tolerance for run in runs) / 10
    series = []
    for number, (name, y) in enumerate(lines):
        x = np.flatnonzero(np.isfinite(y))
        x = x[np.unique(np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int))]
        heights = np.log10(np.maximum(y[x], floor)) if logarithmic else y[x]
        series.append(Series(name, x + 1.0, heights, dashed=number == 1))
    heights = np.concatenate([[0], *[each.y for each in series]])
    scale = value_scale(heights if heights.any() else np.array([0.0, 1.0]))
    if logarithmic:
        low = np.floor(heights.min())
        levels = np.linspace(low, max(np.ceil(heights.max()), low + 2), 3).round().tolist()
        ticks = [(y, "≤" * (10**y <= 1.01 * floor) + rounded(10**y, 1)) for y in levels]
        scale = Scale(levels[0], levels[-1], ticks)
    caption = _("Per phase:") if all(run.method.solves for run in runs) else _("Per sweep:")
    return Chart(series, count_scale(max(len(y) for _name, y in lines)), scale, caption)


def by_state(readout: Readout) -> Chart | str:
    """Each state's value, in the order of the table, marked by the action that is taken there."""
    model, frame = readout.model, readout.frame
    if not readout.has_values:
        return ""
    stride = math.ceil(len(model.states) / _MOST_STATES)
    states = np.arange(0, len(model.states), stride)
    values, taken = as_floats(frame.values)[states], readout.thick_rows
    names = [
        ", ".join(model.actions[row] for row in model.rows(state) if taken[row])
        for state in states.tolist()
    ]
    blank = _("no action") if model.has_actions else _("State")
    names = [name or blank for name in names]
    common = {name for name, _count in Counter(names).most_common(_MOST_CURVES - 1)}
    groups = np.array([name if name in common else _("other") for name in names], object)
    series = [
        Series(name, states[groups == name] + 0.0, values[groups == name], look="points")
        for name in dict.fromkeys(groups.tolist())
    ]
    last = len(model.states) - 1
    places = [round(x) for x, _text in value_scale(np.array([0.0, max(last, 4)])).ticks]
    ticks = [(float(x), shortened(model.states[x], 110)) for x in places if x <= last]
    caption = _("Cost") if model.minimise else _("Value")
    caption = _("Bias ṽ") if frame.gain is not None else caption
    if frame.sweep is not None:
        caption = _("{what} in sweep {k}").format(what=caption, k=frame.sweep)
    if stride > 1:
        caption = _("{what}, of one state in {n}").format(what=caption, n=stride)
    if not np.isfinite(values).all():
        caption = _("{what}, where finite").format(what=caption)
    spare = max(0.5, 0.02 * last)  # The names at the ends need room.
    return Chart(series, Scale(-spare, last + spare, ticks), value_scale(values), caption)


def against(axis: Axis, states: list[int], now: float, is_discount: bool) -> Chart:
    """q* of one state's actions, or v* of several states."""
    assert axis.curves
    model, (x, v, q), crossings = axis.atlas.model, axis.curves, [tick.place for tick in axis.ticks]
    if len(states) == 1 and len(model.rows(states[0])) > 1:
        curves = [(model.actions[row], q[:, row]) for row in model.rows(states[0])]
        caption = _("q* in {state}").format(state=model.states[states[0]])
    else:
        shown = states or np.flatnonzero(~model.terminal).tolist()
        curves = [(model.states[state], v[:, state]) for state in shown]
        caption = _("v*, of the best policy") if model.has_choices else "v"
    if len(curves) > _MOST_CURVES:
        caption += _(", the first {n}").format(n=_MOST_CURVES)
    series = [
        Series(name, x, np.where(np.isfinite(y), y, np.nan), marked=False)
        for name, y in curves[:_MOST_CURVES]
    ]
    # Values that run away near 1 leave the picture, rather than flatten the rest of it.
    heights = np.array([each.y for each in series]).reshape(-1, len(x))
    early = heights[:, x <= max([0.9, *crossings[-1:]])]
    tame = not is_discount or np.abs(heights).max(initial=0) <= 6 * np.abs(early).max(initial=0)
    verticals = [*[(place, False) for place in crossings], (now, True)]
    across = value_scale(np.array([axis.low, axis.high]))
    return Chart(series, across, value_scale(heights if tame else early), caption, verticals)


def mean_return(tally: Tally, count: int) -> Chart:
    x, y, half = tally.curve(count)
    value = np.nan if tally.value is None else tally.value
    # The first few intervals are so wide that they would hide the rest.
    later = slice(len(x) // 10 + (len(x) > 4), None)
    scale = value_scale(
        np.concatenate(([value], y[later], (y - half)[later][2:], (y + half)[later][2:]))
    )
    half = np.minimum(half, 3 * (scale.high - scale.low))
    series = [
        Series(_("Mean, with its 95% band"), x, y, marked=count == 1, band=(y - half, y + half))
    ]
    if np.isfinite(value):
        ends = np.array([1.0, max(count, 5)])
        series.append(Series(f"v = {rounded(value, 3)}", ends, np.full(2, value), True, False))
    return Chart(series, count_scale(count), scale)


def count_scale(last: int) -> Scale:
    scale = value_scale(np.array([1, max(last, 5)]))
    return scale._replace(ticks=scale.ticks if last > 5 else [(k, str(k)) for k in range(1, 6)])


def value_scale(values: Floats) -> Scale:
    """Over the finite values, with two to five round numbers."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if max(-low, high) < 1e-290:  # Such as bounds that were rounded outwards from 0.
        low = high = 0.0
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    unit = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(m * unit for m in (1, 2, 5, 10, 20) if (high - low) / (m * unit) < 5)
    levels = [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    places = max(2, 1 + math.ceil(math.log10(max(abs(low), abs(high)) / step)))
    return Scale(low, high, [(y, rounded(y, places)) for y in levels])
