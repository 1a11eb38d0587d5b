"""State elimination without subtraction, after Grassmann, Taksar and Heyman.

Removing state k adds p(i, k) p(k, j) / out(k) to p(i, j), where out(k) is the sum of what leaves k.
Nothing cancels, so small results are as accurate as large ones. While the arrows are sparse, each
round removes many states that no arrow joins. A dense core is left to matrix products.
"""

from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Bools, Floats, Ints
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.float_chain import Singular
from mdpstudio.solvers.parts import Part
from mdpstudio.solvers.wide import Wide

_CORE_STATES = 5000  # Some seconds, and 200 MB for each matrix.
_CORE_DENSITY = 1 / 30
_ARROWS_AT_ONCE = 4e6
_ARROWS_IN_ALL = 1e8  # Summed over the rounds: about ten seconds.
_SAFE_BITS = 900  # Underflow, at 2 ** -1022, does no harm unless it is magnified by more.


class _Arrows(NamedTuple):
    source: Ints
    target: Ints
    p: Wide

    def only(self, which: Ints | Bools) -> _Arrows:
        return _Arrows(self.source[which], self.target[which], self.p[which])


class _Round(NamedTuple):
    states: Ints
    stay: Wide  # Expected steps until the next jump to a state that remains.
    jumps: _Arrows  # Out of these states, numbered by their place here; each state's sum to 1.
    arrivals: _Arrows  # Into these states, numbered likewise; divided by what leaves the target.
    visits: Floats | None = None  # In a core: expected visits to each state from each.


def stationary(part: Part, label: Ints) -> Floats:
    """The stationary distributions of closed classes; label gives each state's class."""
    weight = Wide(np.ones(part.n))  # The last state of each class keeps its 1.
    for states, _stay, _jumps, arrivals, _visits in reversed(_eliminate(part)):
        weight[states] = (weight[arrivals.source] * arrivals.p).sums(arrivals.target, len(states))
    return (weight / weight.sums(label, int(label.max()) + 1)[label]).floats()


def escape(part: Part) -> tuple[Floats, Floats]:
    """From each transient state, the expected steps until an exit and the chance of each exit."""
    steps = Wide(np.zeros(part.n + part.exits))
    chances = np.eye(part.n + part.exits, part.exits, -part.n)
    for states, stay, jumps, _arrivals, visits in reversed(_eliminate(part)):
        checkpoint()
        time = stay + (jumps.p * steps[jumps.target]).sums(jumps.source, len(states))
        others = len(chances) - len(states)
        onward = Part(len(states), others, *jumps[:2], jumps.p.floats()).matrix() @ chances
        if visits is not None:
            unit = time.exponent.max()
            time, onward = Wide(visits @ time.floats(unit), unit), visits @ onward
        steps[states], chances[states] = time, onward
    chances /= chances.sum(axis=1, keepdims=True)  # So that rounding cannot carry one past 1.
    return steps.floats()[: part.n], chances[: part.n]


def _eliminate(part: Part) -> list[_Round]:
    n = part.n + part.exits
    arrows = _merged(_Arrows(part.source, part.target, Wide(part.p)), n)
    time = Wide(np.ones(n))  # A step from a state, and the detours through those removed.
    # Ties broken in state order would free only one state of a corridor in each round.
    shuffle = np.random.default_rng(0).random(n)
    rounds: list[_Round] = []
    work, core_tried = 0, False
    while len(arrows.source):
        checkpoint()
        source, target, p = arrows
        out = p.sums(source, n)
        fan_out = np.bincount(source, minlength=n)
        live = np.flatnonzero(fan_out)
        if not core_tried and len(live) <= min(_CORE_STATES, (len(source) / _CORE_DENSITY) ** 0.5):
            core_tried = True
            if core := _core(arrows, live, out, time, closed=not part.exits):
                return [*rounds, core]

        # Cheapest first (Markowitz) keeps the rows sparse.
        fill = fan_out * np.bincount(target, minlength=n)
        cost = np.where(fan_out > 0, fill + shuffle, np.inf)
        chosen = cost <= np.median(cost[live]) + 1
        chosen[np.where(cost[source] > cost[target], source, target)[fan_out[target] > 0]] = False
        states, place = np.flatnonzero(chosen), np.cumsum(chosen) - 1
        size = len(source) + int(fill[states].sum())
        work += size + n // 4
        if size > _ARROWS_AT_ONCE or work > _ARROWS_IN_ALL:
            raise Singular

        leaving, entering = arrows.only(chosen[source]), arrows.only(chosen[target])
        jumps = _Arrows(place[leaving.source], leaving.target, leaving.p / out[leaving.source])
        share = entering.p / out[entering.target]
        arrivals = _Arrows(entering.source, place[entering.target], share)
        rounds.append(_Round(states, time[states] / out[states], jumps, arrivals))
        time += (share * time[entering.target]).sums(entering.source, n)

        # Pair each arrow into a state with each arrow out of it; these are sorted by source.
        counts = fan_out[entering.target]
        first = np.repeat(np.arange(len(counts)), counts)
        shift = np.searchsorted(leaving.source, entering.target) - (np.cumsum(counts) - counts)
        second = np.arange(len(first)) + shift[first]
        kept = arrows.only(~chosen[source] & ~chosen[target])
        source = np.append(kept.source, entering.source[first])
        target = np.append(kept.target, leaving.target[second])
        arrows = _merged(
            _Arrows(source, target, kept.p.joined(share[first] * leaving.p[second])), n
        )
    return rounds


def _merged(arrows: _Arrows, n: int) -> _Arrows:
    """In order, with parallel arrows added up and loops dropped."""
    keys = arrows.source * n + arrows.target
    order = np.argsort(keys, kind="stable")
    order = order[(arrows.source != arrows.target)[order]]
    new = np.diff(keys[order], prepend=-1) > 0
    first = order[new]
    p = arrows.p[order].sums(np.cumsum(new) - 1, len(first))
    return _Arrows(arrows.source[first], arrows.target[first], p)


def _core(arrows: _Arrows, states: Ints, out: Wide, time: Wide, closed: bool) -> _Round | None:
    """Remove these states at once in plain floats, or return None if floats lack the range."""
    last = states[[(time[states] / out[states]).exponent.argmax()] if closed else []]
    states = np.setdiff1d(states, last)  # Keep a state that is soon reached: one with long stays.
    m, stay = len(states), time[states] / out[states]
    place = np.full(len(out.exponent), m)
    place[states] = np.arange(m)
    source, target = place[arrows.source], place[arrows.target]
    p = arrows.p / out[arrows.source]
    # Row m is the state that is kept, and column m is every way out.
    matrix = Part(m + 1, 0, source, target, p.floats()).matrix().toarray()
    with np.errstate(all="ignore"):
        visits = _visits(matrix[:m, :m], matrix[:m, m])
        if not np.log2(visits.sum(axis=1).max()) + np.ptp(stay.exponent) < _SAFE_BITS:
            return None
    jumps = _Arrows(source, arrows.target, p).only((source < m) & (target == m))
    origin, each = np.repeat(last, m), np.tile(np.arange(m), len(last))
    trips = Wide(matrix[m, :m] @ visits) / out[states]
    return _Round(states, stay, jumps, _Arrows(origin, each, trips[each] * out[origin]), visits)


def _visits(p: Floats, leak: Floats) -> Floats:
    """The inverse of I - p, by halves. The diagonal is never read: leak says what the rows lack."""
    checkpoint()
    if len(p) == 1:
        return 1 / leak[:, None]
    a, b = slice(len(p) // 2), slice(len(p) // 2, None)
    visits = np.empty(p.shape)
    visits[a, a] = _visits(p[a, a], leak[a] + p[a, b].sum(axis=1))
    across, back = visits[a, a] @ p[a, b], p[b, a] @ visits[a, a]
    visits[b, b] = _visits(p[b, b] + p[b, a] @ across, leak[b] + back @ leak[a])
    visits[a, b], visits[b, a] = across @ visits[b, b], visits[b, b] @ back
    visits[a, a] += visits[a, b] @ back
    return visits
