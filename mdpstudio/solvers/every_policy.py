"""Whether every policy of a decision process makes an ergodic chain.

Deterministic policies settle it: a stochastic one has all the arrows of a deterministic one.
"""

from collections import Counter
from itertools import pairwise
from math import gcd
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import breadth_first_order

from mdpstudio.model.model import Bools, Ints, offsets
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.classes import Classes, classes_of, classes_of_graph
from mdpstudio.solvers.graphs import graph_of

_ARROW_VISITS = 3_000_000  # For each of the two searches: about a second.
_PROBE_VISITS = 300


class Verdict(NamedTuple):
    irreducible: bool | None  # None if the model is too large to decide.
    ergodic: bool | None
    witness: Ints | None  # If not ergodic, a row for each state that shows it.


class _Undecided(Exception):
    """A search has used up its allowance, which counts work so that all machines agree."""


def every_policy(bellman: Bellman) -> Verdict:
    policy = bellman.first_row[:-1].copy()
    first = classes_of(bellman.only(policy))
    if len(first.closed) > 1:
        return Verdict(False, False, policy)
    irreducible: bool | None = True
    if len(_common(bellman, np.ones(len(bellman.owner), bool)).closed) > 1:
        try:
            if (trap := _reducible_policy(bellman)) is not None:
                return Verdict(False, False, trap)
        except _Undecided:
            irreducible = None
    if not first.ergodic:
        return Verdict(irreducible, False, policy)
    if not irreducible:
        return Verdict(None, None, None)
    try:
        periodic = _periodic_policy(bellman)
    except _Undecided:
        return Verdict(True, None, None)
    return Verdict(True, periodic is None, periodic)


def _common(bellman: Bellman, rows: Bools) -> Classes:
    """The classes of the arrows that a state has whichever of these rows it takes."""
    n, used = bellman.n_states, rows[bellman.row_of]
    keys = np.sort(bellman.row_of[used] * n + bellman.target[used])
    row, target = np.divmod(keys[np.diff(keys, prepend=-1) > 0], n)
    pairs, count = np.unique(bellman.owner[row] * n + target, return_counts=True)
    choices = np.bincount(bellman.owner[rows], minlength=n)
    return classes_of_graph(n, *np.divmod(pairs[count == choices[pairs // n]], n))


def _runs(values: Ints, first: Ints) -> list[list[int]]:
    flat = values.tolist()
    return [flat[start:end] for start, end in pairwise(first.tolist())]


def _reducible_policy(bellman: Bellman) -> Ints | None:
    """A policy under which some state never reaches some goal, if there is one.

    A state cannot avoid the goal if each of its rows has an arrow to a state that cannot.
    """
    n, owner = bellman.n_states, bellman.owner.tolist()
    choices = np.diff(bellman.first_row).tolist()
    first_into = offsets(np.bincount(bellman.target, minlength=n))
    into = _runs(bellman.row_of[np.argsort(bellman.target)], first_into)
    graph = graph_of(n, bellman.source, bellman.target)
    unavoidable: set[int] = set()
    left = _ARROW_VISITS + 2 * len(bellman.target)
    # A goal that an unavoidable state cannot avoid is unavoidable, so work outwards from those.
    for goal in breadth_first_order(graph, 0, return_predecessors=False).tolist():
        caught, risky, risks = [goal], set(), Counter[int]()
        for state in caught:
            checkpoint()
            if (left := left - len(into[state]) - 2) < 0:
                raise _Undecided
            before = len(caught)
            for row in into[state]:
                if row not in risky and (s := owner[row]) != goal:
                    risky.add(row)
                    risks[s] += 1
                    if risks[s] == choices[s]:
                        caught.append(s)
            if not unavoidable.isdisjoint(caught[before:]):
                break
        else:
            if len(caught) < n:
                return bellman.greedy(np.isin(np.arange(len(owner)), list(risky), invert=True))
        unavoidable.add(goal)
    return None


def _periodic_policy(bellman: Bellman) -> Ints | None:
    """A periodic policy, if there is one, given that every policy is irreducible."""
    rows = ~bellman.any_arrow(bellman.source == bellman.target)  # A loop makes the period 1.
    if not bellman.best(rows).all():
        return None
    if (period := int(np.gcd.reduce(_common(bellman, rows).period))) == 1:
        return None
    supports: list[dict[frozenset[int], int]] = [{} for _state in range(bellman.n_states)]
    targets = _runs(bellman.target, bellman.first_arrow)
    for row, state in zip(np.flatnonzero(rows).tolist(), bellman.owner[rows].tolist(), strict=True):
        supports[state].setdefault(frozenset(targets[row]), row)
    options = [list(each.items()) for each in supports]
    # The arrows that every policy has fix some depths before any choice is made.
    reached, depth = [0], {0: 0}
    for state in reached:
        for target in frozenset.intersection(*supports[state]):
            if target not in depth:
                depth[target] = depth[state] + 1
                reached.append(target)
    try:
        return _search(options, depth, period, _ARROW_VISITS + len(bellman.target))
    except _Undecided:
        # A search from any root is a proof, and a short one if the obstacle is next to the root.
        for root in range(min(len(options), _ARROW_VISITS // _PROBE_VISITS)):
            try:
                return _search(options, {root: 0}, period, _PROBE_VISITS)
            except _Undecided:
                continue
        raise


def _search(
    options: list[list[tuple[frozenset[int], int]]], depth: dict[int, int], period: int, left: int
) -> Ints | None:
    """Choose rows outwards from these depths, and go back whenever the period has fallen to 1.

    The period divides depth(s) + 1 - depth(t) for every arrow chosen, and is their gcd in the end.
    """
    reached, chosen = list(depth), dict[int, int]()
    # Each entry: a place in reached, the option to try there, and the period and count before it.
    pending = [(0, 0, period, len(reached))]
    while pending:
        checkpoint()
        place, option, before, count = pending.pop()
        while len(reached) > count:
            del depth[reached.pop()]
        if place == count:
            return np.array([chosen[state] for state in range(len(options))], np.intp)
        state, period = reached[place], before
        targets, chosen[state] = options[state][option]
        if (left := left - len(targets) - 2) < 0:
            raise _Undecided
        for target in targets:
            if target in depth:
                period = gcd(period, depth[state] + 1 - depth[target])
            else:
                depth[target] = depth[state] + 1
                reached.append(target)
        # No other row can do better than one that asks for nothing new.
        if option + 1 < len(options[state]) and (period, len(reached)) != (before, count):
            pending.append((place, option + 1, before, count))
        if period != 1:
            pending.append((place + 1, 0, period, len(reached)))
    return None
