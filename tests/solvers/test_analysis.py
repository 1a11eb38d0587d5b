"""What `analyse` returns, against powers of the transition matrix."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

from mdpstudio import analyse
from tests.stories import model, process, random_policy, random_story, textbook_story

SEEDS = range(40)


def matrix(story, policy):
    index = {state: i for i, state in enumerate(story.actions)}
    p = np.diag([Fraction(not actions) for actions in story.actions.values()])
    for state, chances in policy.items():
        for action, chance in chances.items():
            for target, probability, _reward in story.actions[state][action]:
                p[index[state], index[target]] += chance * probability
    return p


@pytest.mark.parametrize("fractions", [True, False])
def test_the_distribution_after_n_steps_is_a_row_of_the_matrix_power(fractions):
    for seed in SEEDS:
        story = random_story(seed)
        policy, first = random_policy(story, seed), list(story.actions).index(story.acting[0])
        found = analyse(process(story, mine=policy), policy="mine", exact=fractions)
        for steps in (3, 0, 40, 1, 7):
            true = np.linalg.matrix_power(matrix(story, policy), steps)[first].tolist()
            assert found.distribution(steps).tolist() == (true if fractions else approx(true)), seed


def test_stationary_and_absorption_chances_make_up_the_limit_of_the_powers():
    for seed in SEEDS:
        story = random_story(seed)
        policy, names = random_policy(story, seed), list(story.actions)
        found = analyse(process(story, mine=policy), policy="mine")
        # Staying put half the time keeps the limit and removes any period.
        limit = (matrix(story, policy).astype(float) + np.eye(len(names))) / 2
        for _squaring in range(80):
            limit = limit @ limit
            limit /= limit.sum(axis=1, keepdims=True)
        built = np.zeros_like(limit)
        for each in found.classes:
            for source, chance in (each.absorption | dict.fromkeys(each.states, 1)).items():
                for target, share in each.stationary.items():
                    built[names.index(source), names.index(target)] = chance * share
        assert built == approx(limit, abs=1e-9), seed


def test_the_best_student_sleeps_after_three_steps():
    found = analyse(process(textbook_story("student-mdp.csv", 1)), policy="optimal")
    assert found.expected_steps == {"C1": 3, "Facebook": 4, "C2": 2, "C3": 1, "Sleep": 0}


def test_a_witness_gives_a_chain_that_is_not_ergodic():
    found = analyse(model("A stay A 1; A go B 1; B back A 1"))
    assert (found.ergodic, found.every_policy.ergodic) == (True, False)
    assert found.classes[0].stationary == approx({"A": 2 / 3, "B": 1 / 3})
    assert found.every_policy.witness == {"A": "stay", "B": "back"}
