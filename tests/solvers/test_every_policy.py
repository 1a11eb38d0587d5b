"""Ergodicity under every policy, against networkx on each policy in turn."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import networkx as nx
import numpy as np
import pytest

from mdpstudio.model.model import offsets
from mdpstudio.solvers import every_policy as module
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.every_policy import every_policy
from tests import stories


def process_of(states):
    """Each state is a list of actions, and each action a list of equally likely targets."""
    rows = [row for actions in states for row in actions]
    target = np.array([t for row in rows for t in row])
    p = np.array([1 / len(row) for row in rows for _t in row])
    zero, first_row = np.zeros(len(rows)), offsets(map(len, states))
    return Bellman(first_row, offsets(map(len, rows)), target, p, zero, zero, zero > 0, Fraction(1))


def judge(policy):
    graph = nx.DiGraph((s, t) for s, row in enumerate(policy) for t in row)
    irreducible = nx.is_strongly_connected(graph)
    return irreducible, irreducible and nx.is_aperiodic(graph)


def decide(states):
    """The verdict, once its witness has been checked."""
    bellman = process_of(states)
    irreducible, ergodic, witness = every_policy(bellman)
    assert (witness is not None) == (ergodic is False)
    if witness is not None:
        assert bellman.owner[witness].tolist() == list(range(len(states)))
        rows = [row for actions in states for row in actions]
        connected, mixing = judge([rows[row] for row in witness])
        assert not mixing
        assert not (connected and irreducible is False)
    return irreducible, ergodic


def random_states(seed):
    """Mostly steps to the next of a few phases, so that periodic policies are common."""
    rng = random.Random(seed)
    n = rng.randint(1, 6)
    phases = rng.randint(1, min(n, 3))

    def action(s):
        onward = [t for t in range(n) if t % phases == (s + 1) % phases]
        stray = [rng.randrange(n)] if rng.random() < 0.35 else []
        return rng.choices(onward, k=rng.randint(1, 5)) + stray

    return [[action(s) for _ in range(rng.choice((1, 2, 2, 3)))] for s in range(n)]


def ring(layers):
    """Two states in each layer. Every action reaches both of the next layer."""
    return [[[(s // 2 + 1) % layers * 2 + i for i in (0, 1)]] for s in range(2 * layers)]


def test_random_models_agree_with_trying_every_policy():
    seen = Counter()
    for seed in range(700):
        states = random_states(seed)
        irreducible, ergodic = zip(*map(judge, product(*states)), strict=True)
        expected = all(irreducible), all(ergodic)
        assert decide(states) == expected, seed
        seen[expected, ergodic[0]] += 1
    assert len(seen) == 5
    assert min(seen.values()) > 10


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A stay A 1; A rest A 1", (True, True)),
        ("A go End 1; A stay A 1", (False, False)),
        ("A slow A 1/2; A slow B 1/2; A fast B 1; B go A 1", (True, False)),
        ("A slow A 1/2; A slow B 1/2; A stay A 1; B go A 1", (False, False)),
        ("A go A 0.99999999999999999; A go B 1e-17; B go A 1", (True, True)),
    ],
)
def test_small_stories(rows, expected):
    assert every_policy(Bellman.of(stories.model(rows)._model))[:2] == expected


@pytest.mark.parametrize(("slips", "expected"), [(0, False), (3, True)])
def test_a_grid_is_ergodic_if_every_move_can_slip_every_way(slips, expected):
    def actions(x, y):
        around = ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1))
        moves = [min(max(i, 0), 49) * 50 + min(max(j, 0), 49) for i, j in around]
        return [(moves * 2)[a : a + 1 + slips] for a in range(4)]

    assert decide([actions(x, y) for x in range(50) for y in range(50)]) == (expected, expected)


def test_the_one_periodic_policy_among_very_many_is_found():
    states = [[[*row, (s + 4) % 2000], row] for s, (row,) in enumerate(ring(1000))]
    assert decide(states) == (True, False)


def test_an_obstacle_behind_many_free_choices_is_found(monkeypatch):
    monkeypatch.setattr(module, "_ARROW_VISITS", 60_000)
    states = [[[(s + 1) % 200], [(s + 1) % 200, (s + 3) % 200]] for s in range(200)]
    # Either action closes a cycle of two steps and one of three.
    states[150] = [[151, 200, 201], [151, 202, 203]]
    states[0] = [[1, 201, 203]]
    states += [[[150]], [[200]], [[150]], [[202]]]
    assert decide(states) == (True, True)


def test_a_cycle_that_every_policy_has_leaves_few_periods_to_try():
    rng = random.Random(0)
    states = [[[(s + 1) % 2000, rng.randrange(2000)] for _ in range(3)] for s in range(2000)]
    # The period divides 2000, and from state 7 it would have to divide 3 or 7 as well.
    states[7] = [[8, 5], [8, 1]]
    assert decide(states) == (True, True)


def test_without_work_to_spare_nothing_false_is_claimed(monkeypatch):
    monkeypatch.setattr(module, "_ARROW_VISITS", 0)
    undecided = 0
    for seed in range(300):
        states = random_states(seed)
        verdict = decide(states)
        if None in verdict:
            undecided += 1
            truth = map(all, zip(*map(judge, product(*states)), strict=True))
            assert all(said in (None, true) for said, true in zip(verdict, truth, strict=True))
    assert undecided
