"""Random small models against the oracle, solved in fractions and in certified floats."""

import math
from functools import cache

import pytest

import mdpstudio
from mdpstudio.solvers import true_values
from tests import oracle
from tests.oracle import distance
from tests.stories import process, random_story

SEEDS = range(250)


@pytest.fixture(autouse=True, params=["fractions", "floats"])
def arithmetic(request, monkeypatch):
    if request.param == "floats":
        monkeypatch.setattr(true_values, "ALWAYS_EXACT_ARROWS", 0)


@cache
def optimum(seed):
    return oracle.optimum(random_story(seed))


def assert_values(solution, values, seed):
    for state, true in values.items():
        assert distance(solution.value(state), true) <= solution.error_bound, (seed, state)
    largest = max((abs(v) for v in solution.values if math.isfinite(v)), default=0)
    assert solution.error_bound <= max(1e-6, math.ulp(largest)), seed


def assert_q(solution, story, values, seed):
    assert list(solution.q) == story.acting
    for state in story.acting:
        assert list(solution.q[state]) == list(story.actions[state])
        for action, q in solution.q[state].items():
            true = oracle.q_value(story, state, action, values)
            allowed = 1e-6 + (math.ulp(q) if math.isfinite(q) else 0)
            assert distance(q, true) <= allowed, (seed, state, action)


def test_optimal_values_and_q_are_within_the_bound_and_the_bound_within_the_tolerance():
    for seed in SEEDS:
        story = random_story(seed)
        solution = mdpstudio.solve(process(story))
        assert_values(solution, optimum(seed).values, seed)
        assert_q(solution, story, optimum(seed).values, seed)


def test_the_policy_earns_the_values():
    for seed in SEEDS:
        story = random_story(seed)
        solution = mdpstudio.solve(process(story))
        assert_values(solution, oracle.evaluate(story, solution.policy), seed)


def test_the_best_actions_are_those_that_some_optimal_policy_takes():
    for seed in SEEDS:
        solution = mdpstudio.solve(process(random_story(seed)))
        found = {state: set(actions) for state, actions in solution.best_actions.items()}
        assert found == optimum(seed).best_actions, seed


def test_the_uniform_policy_has_its_true_values_and_q():
    for seed in SEEDS:
        story = random_story(seed)
        solution = mdpstudio.solve(process(story), policy="uniform")
        values = oracle.evaluate(story, story.uniform)
        assert_values(solution, values, seed)
        assert_q(solution, story, values, seed)


def test_infinite_values_come_with_the_loop_responsible():
    for seed in SEEDS:
        solution = mdpstudio.solve(process(random_story(seed)))
        true = {oracle.limit(value) for value in optimum(seed).values.values()}
        shown = {math.copysign(math.inf, loop.gain) for loop in solution.loops}
        assert shown == true & {math.inf, -math.inf}, seed
