"""Exact policy iteration on its own, without the good first policy that `solve` gives it."""

import random
from dataclasses import replace
from fractions import Fraction

import numpy as np

import mdpstudio
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.policy_iteration import policy_iteration
from tests import oracle
from tests.stories import process, random_story


def test_any_first_policy_ends_at_the_best_gain_and_then_the_best_bias():
    for seed in range(200):
        story, rng = replace(random_story(seed), discount=Fraction(1)), random.Random(seed)
        model = mdpstudio.solve(process(story)).model
        first = np.array([rng.choice(model.rows(s)) for s in range(len(model.states))])
        result = policy_iteration(Bellman.of(model, exact=True), first)
        policy = {s: model.actions[row] for s, row in zip(model.states, result.policy, strict=True)}
        earned = oracle.evaluate(story, {state: policy[state] for state in story.acting})
        for state, best in oracle.optimum(story).values.items():
            assert abs(earned[state] - best) <= oracle.SLACK, seed
