"""Sampled episodes: that they are possible, add up, repeat, and follow the right chances."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from mdpstudio import simulate
from tests import oracle, stories
from tests.stories import model, process, random_policy, random_story, textbook_story

SEEDS = range(40)
STUDENT = textbook_story("student-mdp.csv", 1)


def test_episodes_depend_on_the_seed_but_not_on_their_number_or_limit():
    student = process(STUDENT)
    episodes = simulate(student, episodes=60, seed=5).episodes
    assert simulate(student, episodes=60, seed=5).episodes == episodes
    assert simulate(student, episodes=60, seed=6).episodes != episodes
    assert simulate(student, episodes=7, seed=5).episodes == episodes[:7]
    short = simulate(student, episodes=60, seed=5, limit=3).episodes
    assert [each.states for each in short] == [each.states[:4] for each in episodes]


def test_every_step_is_possible_and_the_return_is_the_written_out_sum():
    for seed in SEEDS:
        story = random_story(seed)
        policy, own = random_policy(story, seed), story.state_rewards
        found = simulate(process(story, mine=policy), policy="mine", episodes=8, seed=seed, limit=9)
        for states, actions, rewards, total, cut in found.episodes:
            for s, a, after, reward in zip(states, actions, states[1:], rewards, strict=False):
                paid = own.get(s, 0) + story.action_rewards.get((s, a), 0)
                possible = [(t, float(paid + r)) for t, p, r in story.actions[s][a] if p]
                assert policy[s][a] and (after, reward) in possible, seed
            assert cut == (states[-1] in story.acting), seed
            assert len(actions) == len(states) - 1 <= 9 and (len(actions) == 9 or not cut), seed
            assert rewards[len(actions) :] == [float(own.get(states[-1], 0))] * (not cut), seed
            written = sum(story.discount**k * Fraction(r) for k, r in enumerate(rewards))
            assert total == approx(float(written), abs=1e-8), seed


def test_the_mean_return_closes_on_the_true_value():
    for seed in SEEDS:
        story = replace(random_story(seed), discount=Fraction(1, 2))
        policy = random_policy(story, seed)
        found = simulate(process(story, mine=policy), policy="mine", episodes=2000, limit=40)
        value = float(oracle.evaluate(story, policy)[story.acting[0]])
        assert found.value == approx(value, abs=1e-6), seed
        # A chance of 0.001 may well go unseen, and the sample's spread then says too little.
        if found.sampled.model.probability.min() > 0.01:
            assert abs(found.mean_return - value) <= 5 * stats.sem(found.returns) + 1e-5, seed


def test_actions_and_outcomes_are_drawn_with_their_chances_and_independently():
    rows = "A x A 0.7 1; A x A 0.2 2; A x A 0.1 3; A y A 1 4; A z A 1 5; A x A 0 6"
    endless = stories.story(rows)
    mine = {"A": {"x": Fraction(3, 4), "y": Fraction(1, 4), "z": Fraction(0)}}
    found = simulate(process(endless, mine=mine), policy="mine", episodes=8000, limit=2)
    seen = Counter(tuple(episode.rewards) for episode in found.episodes)
    chances = {1: 0.525, 2: 0.15, 3: 0.075, 4: 0.25}
    expected = {(a, b): 8000 * p * q for a, p in chances.items() for b, q in chances.items()}
    assert set(seen) == set(expected)
    assert stats.chisquare([seen[pair] for pair in expected], [*expected.values()]).pvalue > 1e-3


@pytest.mark.parametrize("count", [2, 30, 6000])
def test_the_interval_is_students(count):
    found = simulate(process(STUDENT), episodes=count, seed=1)
    x = found.returns
    assert found.mean_return == approx(x.mean())
    interval = stats.t.interval(0.95, count - 1, x.mean(), stats.sem(x))
    assert found.interval == approx(interval, rel=1e-5)


def test_one_episode_says_nothing_of_the_spread():
    assert simulate(process(STUDENT), episodes=1).interval == (-math.inf, math.inf)


def test_a_large_mean_does_not_drown_the_spread():
    found = simulate(model("A _ End 1/2 1000000000; A _ End 1/2 1000000001"), episodes=50)
    margin = stats.t.ppf(0.975, 49) * stats.sem(found.returns - 1e9)
    assert np.ptp(found.interval) / 2 == approx(margin, rel=1e-5)


def test_the_best_policy_and_a_chosen_start_are_followed():
    found = simulate(process(STUDENT), policy="optimal", start="C2", episodes=5)
    assert (found.returns.tolist(), found.value, found.interval) == ([8] * 5, 8, (8, 8))


def test_an_episode_from_a_terminal_state_is_its_reward():
    found = simulate(model("A _ End 1 1", "0.5", End="6"), start="End", episodes=2)
    assert found.episodes == [(["End"], [], [6], 6, False)] * 2


def test_endless_episodes_are_cut_and_one_that_ends_at_the_limit_is_not():
    found = simulate(model("A _ A 1 2"), episodes=3, limit=10)
    assert (found.cut, found.mean_return, found.value) == (3, 20, math.inf)
    assert "3 episodes were cut at 10 steps. The mean leaves out" in found.notices[-1]
    found = simulate(model("A _ B 1 1; B _ End 1 2", "0.5", End="8"), limit=2)
    assert (found.cut, found.mean_return) == (0, 4)
