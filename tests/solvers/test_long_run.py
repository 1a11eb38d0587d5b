"""Classes, stationary distributions and absorption, against closed forms and plain elimination."""

import math
import random
from fractions import Fraction
from threading import Event

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from mdpstudio.model.model import offsets
from mdpstudio.solvers import exact_chain, gth
from mdpstudio.solvers import long_run as module
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.cancelling import Cancelled, stop_signal
from mdpstudio.solvers.classes import classes_of
from mdpstudio.solvers.float_chain import Singular
from mdpstudio.solvers.long_run import GTH_STATES, distribution_after, long_run
from tests import stories


def typed(rows, exact=False):
    return Bellman.of(stories.model(rows, "0.5")._model, exact)


def chain_of(rows, exact=False):
    """Rows of (target, chance); each state stays with what is left. Faster than a Document."""
    rest = [1 - sum(p for _t, p in row) for row in rows]
    rows = [[*row, (s, rest[s])] if rest[s] > 0 else row for s, row in enumerate(rows)]
    n, arrows = len(rows), [arrow for row in rows for arrow in row]
    target = np.array([t for t, _p in arrows])
    p = np.array([Fraction(p) if exact else float(p) for _t, p in arrows])
    nothing, first = np.zeros(n), offsets(map(len, rows))
    return Bellman(np.arange(n + 1), first, target, p, nothing, nothing, nothing > 0, Fraction(1))


def corridor(ups, downs):
    n = len(ups)
    return [
        [(t, p) for t, p in ((s + 1, ups[s]), (s - 1, downs[s])) if p and 0 <= t < n]
        for s in range(n)
    ]


def grid(side, up, down):
    line = corridor([up] * side, [down] * side)
    return [
        [(t * side + y, p) for t, p in line[x]] + [(x * side + t, p) for t, p in line[y]]
        for x in range(side)
        for y in range(side)
    ]


def shuffles(n, start=0, chance=1 / 8):
    """Five permutations, one of them a cycle: irreducible, and uniform in the long run."""
    rng = np.random.default_rng(start)
    moves = [np.roll(np.arange(n), 1), *(rng.permutation(n) for _ in range(4))]
    return [[(t + start, chance) for t in row] for row in np.transpose(moves).tolist()]


def random_rows(seed, tiny):
    rng = random.Random(seed)
    n, rows = rng.randint(1, 9), []
    for _state in range(n):
        weights = [
            Fraction(1, 10 ** rng.choice(tiny)) for _ in range(rng.choice((1, 1, 2, 2, 3, 4)))
        ]
        rows.append([(rng.randrange(n), weight / sum(weights)) for weight in weights])
    return rows


def gauss(matrix):
    """Solve a square system whose right-hand sides follow it in each row."""
    n = len(matrix)
    for i in range(n):
        j = next(j for j in range(i, n) if matrix[j][i])
        matrix[i], matrix[j] = matrix[j], matrix[i]
        pivot = [entry / matrix[i][i] for entry in matrix[i]]
        matrix = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in matrix]
        matrix[i] = pivot
    return [row[n:] for row in matrix]


def graph_of(rows):
    return nx.DiGraph((s, t) for s, row in enumerate(rows) for t, _p in row)


def truth(rows):
    n = len(rows)
    p = [[sum((p for t, p in row if t == j), Fraction(0)) for j in range(n)] for row in rows]
    closed = sorted(map(sorted, nx.attracting_components(graph_of(rows))))
    stationary, system = [0] * n, []
    for members in closed:
        balance = [[p[s][t] - (s == t) for s in members] + [0] for t in members[1:]]
        solved = gauss([*balance, [Fraction(1)] * (len(members) + 1)])
        for s, (chance,) in zip(members, solved, strict=True):
            stationary[s] = chance
    for s in range(n):
        left = [(s == t) - p[s][t] * (not stationary[s]) for t in range(n)]
        system.append([*left, not stationary[s], *(s in members for members in closed)])
    solved = gauss(system)
    return stationary, [row[0] for row in solved], [row[1:] for row in solved]


def as_floats(values):
    return np.vectorize(lambda x: float(x) if x < 1.7e308 else math.inf, [float])(
        np.array(values, object)
    )


def test_classes_agree_with_networkx():
    for seed in range(200):
        rows = random_rows(seed, [0])
        graph, classes = graph_of(rows), classes_of(chain_of(rows))
        members = sorted(map(sorted, nx.strongly_connected_components(graph)))
        assert [each.tolist() for each in classes.members] == members
        closed = list(nx.attracting_components(graph))
        assert classes.closed.tolist() == [set(each) in closed for each in members]
        cycles = [nx.simple_cycles(graph.subgraph(each)) for each in members]
        assert classes.period.tolist() == [math.gcd(*map(len, each)) for each in cycles]
        assert classes.ergodic == (len(members) == 1 and nx.is_aperiodic(graph))


def test_a_long_cycle_is_one_class_and_a_long_path_is_many():
    n = 20_000
    assert classes_of(chain_of([[((s + 1) % n, 1)] for s in range(n)])).period.tolist() == [n]
    path = long_run(chain_of(corridor([1] * n, [0] * n)))
    assert path.classes.period.tolist() == [0] * (n - 1) + [1]
    assert_allclose(path.steps, np.arange(n)[::-1], 1e-6)


@pytest.mark.parametrize("tiny", [(0, 1), (0, 0, 17), (0, 150, 290)])
def test_random_chains_agree_with_gaussian_elimination(tiny):
    for seed in range(60):
        rows = random_rows(seed, tiny)
        exact, floats = long_run(chain_of(rows, exact=True)), long_run(chain_of(rows))
        for name, expected in zip(("stationary", "steps", "absorption"), truth(rows), strict=True):
            assert getattr(exact, name).tolist() == expected
            assert {type(x) for x in getattr(exact, name).flat} == {Fraction}
            assert_allclose(getattr(floats, name), as_floats(expected), 1e-12, 1e-280)


def test_chances_of_1e_17_decide_the_stationary_distribution():
    rows = "A _ B 1e-17; A _ A 0.99999999999999999; B _ A 3e-17; B _ B 0.99999999999999997"
    assert long_run(typed(rows, exact=True)).stationary.tolist() == [0.75, 0.25]
    assert_allclose(long_run(typed(rows)).stationary, [0.75, 0.25], 1e-15)


@pytest.mark.parametrize("exact", [False, True])
def test_terminal_states_absorb_and_parallel_arrows_add(exact):
    chain = typed("A _ Win 1/8 1; A _ Win 1/4 2; A _ Lose 1/8; A _ A 1/2", exact)
    result = long_run(chain)
    assert result.steps.tolist() == [2, 0, 0]
    assert result.absorption.tolist() == [[0.75, 0.25], [1, 0], [0, 1]]
    assert result.by_elimination
    after = distribution_after(chain, distribution_after(chain, result.steps / 2))
    assert after.tolist() == [1 / 4, 9 / 16, 3 / 16]
    assert after.dtype == chain.p.dtype


@pytest.mark.parametrize("n", [1000, 4000])
@pytest.mark.parametrize("way", [1, -1])
def test_a_strong_drift_neither_overflows_nor_loses_small_chances(n, way):
    result = long_run(chain_of(corridor(*([0.0005] * n, [0.5] * n)[::way])))
    expected = [0.999 * 0.001**s for s in range(n)][::way]
    assert result.by_elimination == (n <= GTH_STATES)
    assert_allclose(result.stationary, expected, 1e-11, 1e-300 if n <= GTH_STATES else 1e-7)


@pytest.mark.parametrize("half", [500, 2000])
def test_two_wells_share_the_time_across_a_barrier_beyond_a_double(half):
    ups = [0.0005] * half + [0.5] * half
    result = long_run(chain_of(corridor(ups, ups[::-1])))
    assert_allclose(result.stationary[[0, -1]], 0.999 / 2, 1e-11)


def test_steps_beyond_a_double_are_infinite_and_the_exits_still_share():
    ups = [0] + [0.5] * 499 + [0.0005] * 500
    result = long_run(chain_of(corridor(ups, ups[::-1])))
    assert np.isposinf(result.steps[1:-1]).all()
    assert_allclose(result.absorption[100:-100], 0.5, 1e-11)


@pytest.mark.parametrize(("n", "exact"), [(150, True), (1000, False), (5000, False)])
def test_the_gamblers_ruin(n, exact):
    moves = [0] + [0.5] * (n - 1) + [0]
    result, s = long_run(chain_of(corridor(moves, moves), exact)), np.arange(n + 1)
    assert_allclose(result.steps.astype(float), s * (n - s), 1e-7)
    assert_allclose(result.absorption[:, 1].astype(float), s / n, 0, 1e-7)


@pytest.mark.parametrize(("side", "up"), [(30, 1e-17), (30, 0.1), (60, 0.25), (60, 0.001)])
def test_a_grid_walk_is_the_product_of_two_corridors(side, up):
    line = (up / 0.25) ** np.arange(side)
    expected = np.outer(line, line).ravel() / line.sum() ** 2
    result = long_run(chain_of(grid(side, up, 0.25)))
    assert_allclose(result.stationary, expected, 1e-11, 1e-280 if result.by_elimination else 1e-8)


def test_a_large_random_chain_is_uniform():
    assert_allclose(long_run(chain_of(shuffles(6000))).stationary, 1 / 6000, 1e-6)


@pytest.mark.parametrize("link", [1e-3, 1e-9, 1e-17])
def test_large_blocks_share_the_time_by_their_faint_links(link):
    n = 900
    rows = shuffles(n) + shuffles(n, n)
    rows[0].append((n, link))
    rows[n].append((0, 3 * link))
    assert_allclose(long_run(chain_of(rows)).stationary * n, np.repeat([0.75, 0.25], n), 1e-6)


@pytest.mark.parametrize("leak", [1e-2, 1e-9, 1e-17])
def test_a_large_block_that_leaks(leak):
    n = 1600
    rows = [[*row, (n, leak), (n + 1, 3 * leak)] for row in shuffles(n)]
    result = long_run(chain_of([*rows, [], []]))
    assert_allclose(result.steps[:n], 1 / (4 * leak), 1e-6)
    assert_allclose(result.absorption[:n, 0], 0.25, 0, 1e-6)


def test_what_can_be_neither_bounded_nor_eliminated_is_refused(monkeypatch):
    monkeypatch.setattr(gth, "_ARROWS_IN_ALL", 0)
    rows = shuffles(1600)
    rows[0].append((1600, 1e-17))
    with pytest.raises(Singular):
        long_run(chain_of([*rows, []]))


def test_a_chance_too_small_for_a_float_is_refused():
    with pytest.raises(Singular):
        long_run(chain_of([[(1, 1e-322)], [(0, 3e-322)]]))


def test_thousands_of_closed_classes_leave_out_the_absorption_table():
    n = 4000
    rows = [[(s ^ 1, 0.75 if s % 2 else 0.25)] for s in range(n)]
    result = long_run(chain_of([*rows, [(s, 1 / 8192) for s in range(n)]]))
    assert n * n / 2 > module.MOST_ABSORPTION_ENTRIES
    assert result.absorption is None
    assert result.by_elimination
    assert_allclose(result.stationary, [0.75, 0.25] * (n // 2) + [0])
    assert_allclose(result.steps[-1], 8192 / n)


def test_exact_work_is_limited(monkeypatch):
    monkeypatch.setattr(exact_chain, "OPERATIONS", 1000)
    with pytest.raises(exact_chain.TooCostly):
        long_run(chain_of(shuffles(100), exact=True))


def test_it_can_be_cancelled():
    stop = Event()
    stop.set()
    token = stop_signal.set(stop)
    try:
        with pytest.raises(Cancelled):
            long_run(chain_of(shuffles(100)))
    finally:
        stop_signal.reset(token)
