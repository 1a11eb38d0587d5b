"""A chain solved in exact fractions, by eliminating one state at a time."""

import heapq
import math
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mdpstudio.solvers import lifting
from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.chains import Chain
from mdpstudio.solvers.graphs import strong_components

OPERATIONS = 8e6  # On short fractions: some tens of seconds.
_WORTH_LIFTING = 20_000  # An elimination that takes more operations has become dense.


class TooCostly(ArithmeticError):
    """The fractions have grown beyond what can be waited for."""


class Budget:
    """Counts arithmetic, not seconds, so that every machine gives up at the same point."""

    def __init__(self) -> None:
        self.spent = 0.0

    def spend(self, operations: int, typical: Fraction | int = 1) -> None:
        checkpoint()
        self.spent += operations * (1 + (typical.denominator.bit_length() / 1000) ** 2)
        if self.spent > OPERATIONS:
            raise TooCostly


class _Elimination(NamedTuple):
    state: int
    pivot: Fraction
    successors: dict[int, Fraction]
    predecessors: dict[int, Fraction]


class ExactChain(Chain):
    """A state that can only return to itself when its turn comes is the last of a closed class."""

    def __init__(self, rows: Bellman, budget: Budget) -> None:
        self.rows, self._budget = rows, budget
        out: list[dict[int, Fraction]] = [{} for _state in range(rows.n_states)]
        into: list[set[int]] = [set() for _state in out]
        weights = rows.p * rows.gamma[rows.row_of]
        for s, t, p in zip(rows.source.tolist(), rows.target.tolist(), weights, strict=True):
            if p:
                out[s][t] = out[s].get(t, 0) + p
                into[t].add(s)

        self._steps: list[_Elimination] = []
        self._lifting: lifting.Lifting | None = None
        anchors = []
        patience = budget.spent + _WORTH_LIFTING if len(out) <= lifting.MOST_STATES else math.inf
        queue = sorted((len(out[s]) * len(into[s]), s) for s in range(len(out)))
        while queue:
            if budget.spent > patience:
                patience = math.inf
                with suppress(ZeroDivisionError):
                    anchors = self._lift(weights)
                    break
            queued_cost, s = heapq.heappop(queue)
            # Cheapest first (Markowitz) keeps the rows sparse.
            if (cost := len(out[s]) * len(into[s])) > queued_cost:
                heapq.heappush(queue, (cost, s))
                continue
            pivot = 1 - out[s].pop(s, Fraction(0))
            into[s].discard(s)
            if not pivot:
                anchors.append(s)
                continue
            successors = {t: p / pivot for t, p in out[s].items()}
            predecessors = {u: out[u].pop(s) for u in into[s]}
            for t, p in successors.items():
                budget.spend(len(predecessors) + 1, p)
                into[t].remove(s)
                into[t].update(predecessors)
                for u, reach in predecessors.items():
                    out[u][t] = out[u].get(t, 0) + reach * p
            self._steps.append(_Elimination(s, pivot, successors, predecessors))

        self.anchors = np.array(sorted(anchors), np.intp)
        self.closed_class = np.full(rows.n_states, -1)
        for number, anchor in enumerate(self.anchors):
            frontier = [anchor]
            for s in frontier:
                if self.closed_class[s] < 0:
                    self.closed_class[s] = number
                    frontier += rows.target[rows.first_arrow[s] : rows.first_arrow[s + 1]].tolist()

    def _lift(self, weights: Numbers) -> list[int]:
        """Start afresh by lifting. Returns the anchors: one in each class without a leak."""
        rows, n = self.rows, self.rows.n_states
        label = strong_components(n, rows.source, rows.target)
        inside = label[rows.source] == label[rows.target]
        kept = rows.filled(0, n)
        np.add.at(kept, rows.source[inside], weights[inside])
        members = [np.flatnonzero(label == each) for each in range(label.max() + 1)]
        anchors = {int(each[0]) for each in members if kept[each].sum() == len(each)}
        entries = {(s, s): Fraction(1) for s in range(n)}
        for s, t, p in zip(rows.source.tolist(), rows.target.tolist(), weights, strict=True):
            if s not in anchors:
                entries[s, t] = entries.get((s, t), 0) - p
        self._lifting, self._steps = lifting.Lifting(n, entries, self._budget.spend), []
        return list(anchors)

    def solve(self, b: Numbers, at_anchors: Numbers) -> Numbers:
        x = b.copy()
        if self._lifting:
            x[self.anchors] = at_anchors
            return self._lifting.solve(x)
        for s, pivot, _successors, predecessors in self._steps:
            if x[s]:
                self._budget.spend(len(predecessors) + 1, x[s])
                x[s] /= pivot
                for u, reach in predecessors.items():
                    x[u] += reach * x[s]
        x[self.anchors] = at_anchors
        for s, _pivot, successors, _predecessors in reversed(self._steps):
            x[s] += sum(p * x[t] for t, p in successors.items() if x[t])
            self._budget.spend(len(successors) + 1, x[s])
        return x
