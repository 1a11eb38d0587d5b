"""Exact answers where elimination fills in, which are found by lifting."""

from fractions import Fraction

import numpy as np
import pytest

import mdpstudio
from mdpstudio.solvers import exact_chain, lifting
from tests import oracle
from tests.oracle import distance
from tests.stories import model, process, random_policy, random_story

SEEDS = range(60)


def test_lifting_gives_the_oracles_values_gain_and_bias():
    for seed in SEEDS:
        story = random_story(seed, most_states=7)
        policy = random_policy(story, seed)
        mine = process(story, mine=policy)
        eliminated = mdpstudio.analyse(mine, policy="mine", exact=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(exact_chain, "_WORTH_LIFTING", -1)
            values = mdpstudio.solve(mine, policy="mine", exact=True).values
            average = mdpstudio.solve(mine, policy="mine", exact=True, criterion="average")
            lifted = mdpstudio.analyse(mine, policy="mine", exact=True)
        true = oracle.evaluate(story, policy), *oracle.gain_and_bias(story, policy)
        for found, each in zip((values, average.gain, average.bias), true, strict=True):
            assert not any(map(distance, found, each.values(), strict=True)), seed
        assert lifted.classes == eliminated.classes, seed
        assert lifted.expected_steps == eliminated.expected_steps, seed


@pytest.mark.parametrize("count", [1, 3])
def test_primes_that_divide_a_pivot_are_passed_over(count, monkeypatch):
    monkeypatch.setattr(exact_chain, "_WORTH_LIFTING", -1)
    chance = Fraction(np.prod(lifting._PRIMES[:count], dtype=object), 10**30)
    solution = mdpstudio.solve(model(f"A _ End {chance} 1; A _ A {1 - chance} 1"), exact=True)
    assert solution.value("A") == 1 / chance


def test_a_dense_model_satisfies_its_equations_exactly():
    rng, n = np.random.default_rng(0), 45
    counts = rng.multinomial(10**6, np.full(n, 1 / n), (2, n))
    rewards, p = rng.integers(9, size=(n, 2)), counts * Fraction(1, 10**6)
    dense = mdpstudio.from_arrays(counts / 10**6, rewards)
    v = mdpstudio.solve(dense, exact=True).values
    assert (v == (rewards.T + Fraction(9, 10) * (p @ v)).max(axis=0)).all()
    average = mdpstudio.solve(dense, exact=True, criterion="average")
    assert (average.gain + average.bias == (rewards.T + p @ average.bias).max(axis=0)).all()
    share = mdpstudio.analyse(dense, exact=True).numbers.stationary
    assert (share @ p.sum(axis=0) == 2 * share).all() and share.sum() == 1
