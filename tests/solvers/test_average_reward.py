"""Gain and bias against the oracle and closed forms, on periodic and multichain models too."""

import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from pytest import approx

import mdpstudio
from mdpstudio.solvers import true_values
from mdpstudio.solvers.endings import Ending
from mdpstudio.solvers.methods import RELATIVE
from mdpstudio.solvers.run import Run
from mdpstudio.solvers.sweep import Options
from tests import oracle
from tests.oracle import distance
from tests.stories import model, process, random_policy, random_story

SEEDS = range(100)

either_policy = pytest.mark.parametrize("policy", [None, "mine"])


@pytest.fixture(params=["exact", "fractions", "floats"])
def exact(request, monkeypatch):
    if request.param == "floats":
        monkeypatch.setattr(true_values, "ALWAYS_EXACT_ARROWS", 0)
    return request.param == "exact"


@cache
def case(seed, policy):
    story = random_story(seed)
    mine = random_policy(story, seed)
    return story, process(story, mine=mine), oracle.gain_and_bias(story, policy and mine)


def average(process, **options):
    return mdpstudio.solve(process, criterion="average", **options)


def miss(found, values):
    return max(map(distance, found, values.values(), strict=True))


@either_policy
def test_gain_and_bias_are_within_the_bound_and_the_policy_earns_them(policy, exact):
    for seed in SEEDS:
        story, process, (gain, bias) = case(seed, policy)
        solution = average(process, policy=policy, exact=exact)
        earned = [] if policy else [oracle.gain_and_bias(story, solution.policy)]
        for g, h in [(gain, bias), *earned]:
            assert miss(solution.gain, g) <= solution.error_bound, seed
            assert miss(solution.bias, h) <= solution.error_bound, seed
        largest = float(max(map(abs, bias.values())))
        assert solution.error_bound <= (0 if exact else max(1e-6, math.ulp(largest))), seed


@either_policy
def test_relative_value_iteration_finds_every_states_gain_from_any_start(policy):
    for seed in SEEDS:
        _story, process, (gain, _bias) = case(seed, policy)
        truth = average(process, policy=policy)
        # Rare moves, and prizes that dwarf the gain, take many thousands of sweeps to tell.
        if truth.model.probability.min() < 0.01 or np.abs(truth.model.reward).max() > 100:
            continue
        run = Run(truth, RELATIVE, options=Options(starts={0: Fraction(seed % 5)}))
        run.extend()
        assert run.ending is Ending.CONVERGED, seed
        assert miss(run.frame(run.length).gain, gain) <= 1.01e-6, seed


@pytest.mark.parametrize("n", [2, 7, 320, 700])
def test_a_ring_with_one_prize_has_a_sawtooth_for_its_bias(n):
    rows = [f"{i} on {(i + 1) % n} 1 {int(i == n - 1)}; {i} rest {i} 1 0" for i in range(n)]
    solution = average(model(";".join(rows)))
    assert solution.error_bound <= 1e-6
    assert solution.gain == approx(np.full(n, 1 / n), abs=solution.error_bound + 1e-15)
    assert solution.bias == approx((np.arange(n) - (n - 1) / 2) / n, abs=1e-6)
    assert set(solution.policy.values()) == {"on"}


@pytest.mark.parametrize("n", [6, 320, 700])
def test_a_walk_between_two_endless_loops_gains_in_proportion(n):
    rows = [f"{i} _ {i - 1} 1/2 0; {i} _ {i + 1} 1/2 0" for i in range(1, n)]
    solution = average(model(";".join(["0 _ 0 1 -1", *rows, f"{n} _ {n} 1 3"])))
    assert solution.gain == approx(4 * np.arange(n + 1) / n - 1, abs=solution.error_bound + 1e-15)
    # The bias solves h(i - 1) - 2 h(i) + h(i + 1) = 2 g(i), and is 0 at both ends.
    bias = {i: Fraction(4 * (i**3 - i * n * n), 3 * n) + i * (n - i) for i in range(n + 1)}
    assert miss(solution.bias, bias) <= solution.error_bound <= 1e-2


def test_a_terminal_state_gains_nothing_and_its_reward_is_its_bias(exact):
    solution = average(model("A _ End 1/2 2; A _ B 1/2 2; B _ B 1 4", End="6"), exact=exact)
    assert (solution.gain.tolist(), solution.bias.tolist()) == ([2, 4, 0], [3, 0, 6])
