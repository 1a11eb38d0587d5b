"""Questions about a model that its arrows answer alone, whatever their probabilities."""

from typing import Any

import numpy as np
lazy from scipy.sparse import coo_matrix
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components, dijkstra

from mdpstudio.model.model import Bools, Floats, Ints, offsets
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.cancelling import checkpoint


def strong_components(n: int, source: Ints, target: Ints) -> Ints:
    return connected_components(graph_of(n, source, target), connection="strong")[1].astype(np.intp)


def can_reach(bellman: Bellman, goal: Bools, rows: Bools | None = None) -> Bools:
    """The states with a path to the goal, along these rows or along any."""
    n, goals = bellman.n_states, np.flatnonzero(goal)
    used = slice(None) if rows is None else rows[bellman.row_of]
    # Search backwards from an extra state that points at every goal.
    source = np.concatenate((bellman.target[used], np.full(len(goals), n)))
    target = np.concatenate((bellman.source[used], goals))
    found = np.zeros(n + 1, bool)
    found[breadth_first_order(graph_of(n + 1, source, target), n, return_predecessors=False)] = True
    return found[:n]


def heading_for(bellman: Bellman, goal: Bools, rows: Bools, policy: Ints) -> Ints:
    """Wherever these rows lead to a goal row, follow them by a short way; elsewhere the policy."""
    n, used = bellman.n_states, rows[bellman.row_of]
    backwards = graph_of(n, bellman.target[used], bellman.source[used])
    goals = np.unique(bellman.owner[goal])
    distance = dijkstra(backwards, indices=goals, unweighted=True, min_only=True).clip(max=n)
    nearer = rows & bellman.any_arrow(distance[bellman.target] < distance[bellman.source])
    left = np.where(goal, -1, np.where(nearer, bellman.expected(distance[bellman.target]), np.inf))
    return np.where(distance < n, bellman.greedy(-left), policy)


def can_surely_reach(bellman: Bellman, goal: Bools) -> Bools:
    """The states from which some policy reaches the goal with probability 1."""
    hopeful = np.ones(bellman.n_states, bool)
    while True:
        checkpoint()
        safe = _avoiding_dead_ends(bellman, hopeful[bellman.owner], goal)
        remaining = can_reach(bellman, goal, safe)
        if np.array_equal(remaining, hopeful):
            return hopeful
        hopeful = remaining


def end_components(bellman: Bellman, rows: Bools) -> tuple[Bools, Ints]:
    """Which of these rows a policy can take for ever, and a label for each state's component."""
    rows = rows & ~bellman.ends
    while True:
        checkpoint()
        used = rows[bellman.row_of]
        label = strong_components(bellman.n_states, bellman.source[used], bellman.target[used])
        staying = rows & ~bellman.any_arrow(label[bellman.source] != label[bellman.target])
        if np.array_equal(staying, rows):
            return rows, label
        rows = _avoiding_dead_ends(bellman, staying)


def _avoiding_dead_ends(bellman: Bellman, rows: Bools, goal: Bools | None = None) -> Bools:
    """Less the rows that can lead to a state with none left, unless it is a goal.

    One state at a time, since along a queue each pass over all of them would find just one more.
    """
    n, used = bellman.n_states, rows[bellman.row_of]
    counts = np.bincount(bellman.owner[rows], minlength=n) + (0 if goal is None else goal)
    targets = bellman.target[used]
    dead = np.unique(targets[counts[targets] == 0]).tolist()
    if not dead:
        return rows
    entering = bellman.row_of[used][np.argsort(targets, kind="stable")].tolist()
    first = offsets(np.bincount(targets, minlength=n)).tolist()
    kept, left, owner = rows.tolist(), counts.tolist(), bellman.owner.tolist()
    for state in dead:  # It grows meanwhile.
        for row in entering[first[state] : first[state + 1]]:
            if kept[row]:
                kept[row] = False
                left[owner[row]] -= 1
                if not left[owner[row]]:
                    dead.append(owner[row])
    return np.array(kept)


def graph_of(n: int, source: Ints, target: Ints, weights: Floats | None = None) -> Any:
    """For csgraph, which wants 32-bit indices, and can loop for ever on an edge given twice."""
    weights = np.ones(len(source)) if weights is None else weights
    return coo_matrix((weights, (source, target)), shape=(n, n)).tocsr()  # It adds up the repeats.
