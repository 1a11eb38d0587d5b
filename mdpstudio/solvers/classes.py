"""The communicating classes of a chain, which its arrows decide alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy from scipy.sparse.csgraph import dijkstra

from mdpstudio.model.model import Bools, Ints
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.graphs import graph_of, strong_components


@dataclass(frozen=True, eq=False)
class Classes:
    label: Ints  # Each state's class. Classes are numbered in order of their first state.
    closed: Bools
    period: Ints  # 0 for a single state that cannot return to itself.

    @cached_property
    def members(self) -> list[Ints]:
        states = np.argsort(self.label, kind="stable")
        ends = np.cumsum(np.bincount(self.label)).tolist()
        return [states[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def ergodic(self) -> bool:
        """Irreducible and aperiodic."""
        return len(self.period) == 1 and bool(self.period[0] == 1)


def classes_of(chain: Bellman) -> Classes:
    """The classes of a Bellman with one row for each state. A terminal state is absorbing."""
    return classes_of_graph(chain.n_states, chain.source, chain.target)


def classes_of_graph(n: int, source: Ints, target: Ints) -> Classes:
    component = strong_components(n, source, target)
    first = np.unique(component, return_index=True)[1]
    roots, label = np.unique(first[component], return_inverse=True)
    inside = label[source] == label[target]
    closed = np.bincount(label[source[~inside]], minlength=len(roots)) == 0

    # A cycle's length is the sum of its arrows' depth(s) + 1 - depth(t), so the gcds agree.
    source, target = source[inside], target[inside]
    graph = graph_of(n, source, target)
    depth = dijkstra(graph, indices=roots, unweighted=True, min_only=True).astype(np.intp)
    period = np.zeros(len(roots), np.intp)
    np.gcd.at(period, label[source], depth[source] + 1 - depth[target])
    return Classes(label, closed, period)
