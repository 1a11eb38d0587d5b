"""The best policy along a parameter's range, found by following it from one end to the other.

A policy stays optimal until some row's advantage under it turns positive. That root is bracketed
to 5e-10 of the range, and policy iteration just past it gives the next policy. Between samples, the
advantages' curvature says where one could rise above 0 and fall back, and those intervals are
halved until it does or cannot. The search is in floats, but a tick also needs exact or certified
solutions on its two sides to disagree, so noise, ties and tangencies make none.

It can miss: a spike too narrow to bend the samples around it, which are 1/64 of the range apart;
an advantage below about 1e-14 of the values; a policy that is best for under 1e-8 of the range; a
change within 2e-6 of the range of an end, or of a value at which the model has errors; and a
stretch with errors, or without, that falls between two samples. A tick is where the advantage
emerges from the noise, so it is less precise where that is flat, as x³ is, or values are huge.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import StudioError
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.discount_axis import Crossing
from mdpstudio.solvers.exact_chain import TooCostly
from mdpstudio.solvers.parameter_probes import MOST_STATES, Probe, Prober

__all__ = ["MOST_STATES", "ParameterAxis", "parameter_axis"]

_STEPS = 10**11  # The search counts in whole steps from the low end.
_BRACKET = 50
_NARROWEST = 500
_MARGIN = 10**5  # At an end itself, arrows vanish and actions tie.
# Off the round numbers, for the same reason.
_SAMPLES = [i * _STEPS // 64 + 12_345_701 for i in range(1, 64)]
_CAUTION = 4  # How much more an advantage may bend than its samples show.


@dataclass(frozen=True, eq=False)
class ParameterAxis:
    """v* and q* in the model's own sign, with a line for each x: NaN where it has errors."""

    x: Floats
    v: Floats
    q: Floats
    crossings: tuple[Crossing, ...]  # The first field of each is its x.


class _Region(NamedTuple):
    """The steps over which one policy is optimal."""

    first: int
    last: int
    probe: Probe  # At the first.


class _Gap(Exception):
    """The model has errors at a step between two at which it has none."""


def parameter_axis(
    model_at: Callable[[Fraction], Model | None], low: Fraction, high: Fraction
) -> ParameterAxis | None:
    """None if the model is too large, outgrows a fixed budget, or has errors all along."""
    steps = [_MARGIN, *_SAMPLES, _STEPS - _MARGIN]
    prober = Prober(model_at)
    while low < high:
        try:
            return _Search(prober, low, high).axis(steps)
        except _Gap as gap:
            steps = sorted([*steps, *gap.args])
        except TooCostly, StudioError, OverflowError:
            break
    return None


class _Search:
    def __init__(self, prober: Prober, low: Fraction, high: Fraction) -> None:
        self._prober, self._low, self._high = prober, low, high
        self._optimal: dict[Fraction, Probe] = {}
        self._plotted = {low, high, *map(self._x, _SAMPLES)}

    def axis(self, steps: list[int]) -> ParameterAxis | None:
        crossings = [
            crossing
            for stretch in self._stretches(steps)
            for crossing in self._crossings(list(self._regions(stretch)))
        ]
        if not self._optimal:
            return None
        xs, probe = sorted(self._plotted), next(iter(self._optimal.values()))
        v, q = (np.full((len(xs), len(each)), np.nan) for each in (probe.v, probe.q))
        for i, x in enumerate(xs):
            if (model := self._prober.model(x)) is not None:
                probe = self._optimal.get(x) or self._prober.probe(model, probe.policy, True)
                v[i], q[i] = probe.v, probe.q
        return ParameterAxis(np.array(xs, float), v, q, tuple(crossings))

    def _x(self, step: int) -> Fraction:
        return self._low + (self._high - self._low) * Fraction(step, _STEPS)

    def _roundest(self, first: int, last: int) -> Fraction:
        """A crossing or an edge at 0 or 1/3 is reported, and solved, exactly there."""
        low, high = self._x(first), self._x(last)
        near = (((low + high) / 2).limit_denominator(10**digits) for digits in count())
        return next(x for x in near if low <= x <= high)

    def _is_valid(self, step: int) -> bool:
        return self._prober.model(self._x(step)) is not None

    def _model(self, step: int) -> Model:
        if (model := self._prober.model(self._x(step))) is None:
            raise _Gap(step)
        return model

    def _stretches(self, steps: list[int]) -> Iterator[list[int]]:
        """The runs of steps without errors, each extended almost to where the errors begin."""
        for is_valid, group in groupby(range(len(steps)), lambda i: self._is_valid(steps[i])):
            if is_valid:
                run = list(group)
                i, j = run[0], run[-1]
                first = self._edge(steps[i], steps[i - 1]) if i else steps[i]
                last = self._edge(steps[j], steps[j + 1]) if j + 1 < len(steps) else steps[j]
                if first < last:
                    yield [first, *[step for step in steps if first < step < last], last]

    def _edge(self, good: int, bad: int) -> int:
        while abs(good - bad) > _MARGIN:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if self._is_valid(middle) else (good, middle)
        self._plotted.add(self._roundest(*sorted((good, bad))))
        return good + (_MARGIN if good > bad else -_MARGIN)

    def _regions(self, steps: list[int]) -> Iterator[_Region]:
        first, policy, stride = steps[0], None, _BRACKET
        while first < steps[-1]:
            probe = self._prober.probe(self._model(first), policy, improve=True)
            last = self._last_optimal(first, probe, [step for step in steps if step > first])
            if last - first > _NARROWEST:
                yield _Region(first, last, probe)
                stride = _BRACKET
            # Where an advantage is at the edge of the noise, no policy holds for long.
            stride = min(2 * stride, _STEPS // len(_SAMPLES))
            first, policy = last + stride, probe.policy

    def _tried(self, step: int, policy: Ints) -> Probe:
        return self._prober.probe(self._model(step), policy, improve=False)

    def _last_optimal(self, first: int, start: Probe, steps: list[int]) -> int:
        held = {first: start}
        while steps:
            for step in steps:
                probe = self._tried(step, start.policy)
                if probe.beaten:
                    held = {before: each for before, each in held.items() if before < step}
                    last, probe = self._root(max(held), held[max(held)], step, probe)
                    held[last] = probe
                    break
                held[step] = probe
            steps = _suspects(held)
        self._optimal |= {self._x(step): probe for step, probe in held.items()}
        return max(held)

    def _root(self, good: int, below: Probe, bad: int, above: Probe) -> tuple[int, Probe]:
        """Regula falsi on the earliest root (the Illinois variant), and bisection if it is slow."""
        weight, was_beaten, tries = 1.0, None, 0
        while bad - good > _BRACKET:
            rising = above.deciding & (above.leads > 0)
            short = weight * np.maximum(-below.leads[rising], 0)
            share = float((short / (short + above.leads[rising])).min())
            tries += 1
            if (tries > 8 and tries % 2) or (tries > 2 and not share):
                share = 0.5
            # Aim a little past the root, so that a good guess closes the bracket from both sides.
            step = good + round(share * (bad - good)) + (1 if share < 0.5 else -1) * _BRACKET // 3
            probe = self._tried(step, below.policy)
            beaten = probe.beaten
            weight = weight * (0.5 if beaten else 2) if beaten == was_beaten else 1
            if was_beaten := beaten:
                bad, above = step, probe
            else:
                good, below = step, probe
        return good, below

    def _crossings(self, regions: list[_Region]) -> Iterator[Crossing]:
        if len(regions) < 2:
            return
        held = self._best_rows(regions[0])
        bellman = Bellman.of(self._model(regions[0].first))
        for below, above in pairwise(regions):
            best = self._best_rows(above)
            kept = np.logical_or.reduceat(held & best, bellman.first_row[:-1])
            changed = ~kept & (below.probe.policy != above.probe.policy)
            x = self._roundest(below.last - 1, below.last + _BRACKET)
            if changed.any():
                self._plotted.add(x)
                before, after = (bellman.first_of(rows)[changed].tolist() for rows in (held, best))
                if self._prober.model(x) is not None:
                    yield Crossing(float(x), tuple(zip(before, after, strict=True)))
            held = np.where(kept[bellman.owner], held & best, best)

    def _best_rows(self, region: _Region) -> Bools:
        # Not the middle, where a symmetric model may have a tangency.
        step = region.first + (region.last - region.first) * 4513 // 10007
        return self._prober.best_rows(self._model(step), region.probe)


def _suspects(held: dict[int, Probe]) -> list[int]:
    """The middles of the intervals in which some advantage may rise above 0 unseen."""
    steps = sorted(held)
    wide = np.diff(steps) > _NARROWEST
    if len(steps) > 2:
        # Every term of every row is a column. Those that an earlier term overrules are left out.
        probes = [held[step] for step in steps]
        leads = np.array([np.where(each.deciding, each.leads, 0).ravel() for each in probes])
        noise = np.array([each.noise for each in probes]).repeat(leads.shape[1] // 3, axis=1)
        noise = np.maximum(noise[:-1], noise[1:])
        h, rise = np.diff(steps).astype(float)[:, None], np.diff(leads, axis=0)
        turn = -np.diff(rise / h, axis=0) - 2 * (noise[:-1] / h[:-1] + noise[1:] / h[1:])
        bend = np.pad(np.maximum(turn, 0) / (h[:-1] + h[1:]), ((1, 1), (0, 0)))
        # The top of lead + rise t + bulge t (1 - t), for t from 0 to 1.
        bulge = _CAUTION * np.maximum(bend[:-1], bend[1:]) * h**2
        peaks = bulge > np.abs(rise)
        top = leads[:-1] + (rise + bulge) * ((rise + bulge) / np.where(peaks, 4 * bulge, np.inf))
        wide &= (peaks & (top > noise) & ((leads[:-1] < 0) | (leads[1:] < 0))).any(axis=1)
    return [(a + b) // 2 for (a, b), split in zip(pairwise(steps), wide, strict=True) if split]
