"""A chain solved in exact fractions, by eliminating one state at a time."""

import heapq
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.chains import Chain

OPERATIONS = 8e6  # On short fractions: some tens of seconds.


class TooCostly(ArithmeticError):
    """The fractions have grown beyond what can be waited for."""


class Budget:
    """Counts arithmetic, not seconds, so that every machine gives up at the same point."""

    def __init__(self) -> None:
        self._left = OPERATIONS

    def spend(self, operations: int, typical: Fraction) -> None:
        checkpoint()
        self._left -= operations * (1 + (typical.denominator.bit_length() / 1000) ** 2)
        if self._left < 0:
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
        anchors = []
        queue = sorted((len(out[s]) * len(into[s]), s) for s in range(len(out)))
        while queue:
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

    def solve(self, b: Numbers, at_anchors: Numbers) -> Numbers:
        x = b.copy()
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
