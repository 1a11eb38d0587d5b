"""A tally forgets early episodes, and still gives the figures of all of them."""

import tracemalloc
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from mdpstudio import InputError, from_arrays, simulate
from mdpstudio.solvers import sampling
from mdpstudio.solvers import tally as tally_module
from mdpstudio.solvers.episodes import start_distribution
from mdpstudio.solvers.passages import START
from mdpstudio.solvers.sampling import Sampler
from mdpstudio.solvers.solving import policy_to_follow
from mdpstudio.solvers.tally import Tally
from tests.stories import model, process, random_story, textbook_story

STUDENT = textbook_story("student-mdp.csv", 1)


@pytest.fixture(autouse=True)
def soon_forgotten(monkeypatch):
    monkeypatch.setattr(tally_module, "_MOST_KEPT", 2400)


def sampler(own, seed=3, limit=12):
    compiled = own._model
    return Sampler(policy_to_follow(compiled, "uniform"), start_distribution(compiled), seed, limit)


def grown(own, sizes):
    tally, drawing = None, sampler(own)
    for size in sizes:
        tally = Tally(drawing, size, tally)
    return tally


def dense(states):
    chances = np.random.default_rng(1).dirichlet(np.ones(states), states)
    return from_arrays(chances[None], np.arange(states)[:, None] * 1.0, discount=0.5)


def test_episode_i_takes_the_ith_number_of_each_steps_stream():
    coin = model("A _ A 1/2 0; A _ A 1/2 1")
    sampled = sampler(coin, seed=9, limit=3).episodes(range(70_000, 70_050))
    tosses = [np.random.default_rng([9, step]).random(70_050) >= 0.5 for step in (1, 2, 3)]
    for number in sampled.numbers:
        assert sampled[number].rewards(coin._model) == [toss[number] for toss in tosses]


@pytest.mark.parametrize("sizes", [[5300], [64, 1000, 2500, 3500, 5300], [9000, 5300]])
def test_the_mean_and_the_cut_are_those_of_all_the_episodes(sizes):
    tally = grown(process(STUDENT), sizes)
    episodes = simulate(process(STUDENT), episodes=5300, seed=3, limit=12).episodes
    returns = np.array([sum(each.rewards) for each in episodes])
    for count in (3300, 3301, 4096, 5299, 5300):
        counts, means, margins = tally.curve(count)
        assert (counts[0], counts[-1]) == (1, count)
        assert len(counts) > 128 and 0 < np.diff(counts).min() <= np.diff(counts).max() <= 32
        assert means == approx([returns[: int(n)].mean() for n in counts])
        for n, margin in zip(counts[1::20].astype(int), margins[1::20], strict=True):
            assert margin == approx(stats.t.ppf(0.975, n - 1) * stats.sem(returns[:n]), rel=1e-4)
        assert tally.cut(count) == sum(each.cut for each in episodes[:count]) > 0


def test_every_episode_can_be_had_again_with_its_neighbours():
    tally = grown(process(STUDENT), [4100])
    whole = simulate(process(STUDENT), episodes=4100, seed=3, limit=12).sampled
    for number in (0, 999, 1000, 2099, 2100, 2299, 2300, 4099, 5):
        sampled = tally.around(number)
        for near in range(max(number - 200, 0), min(number + 201, 4100)):
            assert sampled[near] == whole[near]


def test_a_new_discount_reaches_the_forgotten_episodes():
    half = process(replace(STUDENT, discount=Fraction(1, 2)))
    tally = Tally(sampler(half), 4000, grown(process(STUDENT), [4000]))
    episodes = simulate(half, episodes=4000, seed=3, limit=12).episodes
    returns = [sum(r / 2**k for k, r in enumerate(each.rewards)) for each in episodes]
    assert tally.curve(4000).mean[-1] == approx(np.mean(returns))


@pytest.mark.parametrize("seed", [*range(12), "dense"])
def test_steps_are_counted_by_the_states_before_and_after(seed):
    own = dense(9) if seed == "dense" else process(random_story(seed))
    tally, index, seen = grown(own, [2100, 2600]), own._model.index, Counter()
    for episode in simulate(own, episodes=2345, seed=3, limit=12).episodes:
        path = [START, *(index[name] for name in episode.states)]
        seen.update(zip(path, path[1:], path[2:], strict=False))
    for state in {state for _before, state, _after in seen}:
        targets, chances, counts = tally.onward(state, 2345)
        expected = {}
        for (before, here, after), times in seen.items():
            if here == state:
                column = targets.index(after) if after in targets else len(targets)
                expected.setdefault(before, [0] * len(chances))[column] += times
        assert {before: times.tolist() for before, times in counts.items()} == expected


def test_the_five_likeliest_targets_are_named():
    shares = {"B": 1, "C": 6, "D": 2, "E": 5, "F": 4, "G": 3, "H": 7}
    own = model("; ".join(f"A _ {name} {n}/32 0" for name, n in shares.items()) + "; A _ B 1/8 1")
    targets, chances, _counts = grown(own, [64]).onward(0, 64)
    assert [own.states[target] for target in targets] == list("BCEFH")
    assert chances * 32 == approx([5, 6, 5, 4, 7, 5])


def test_forgotten_steps_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_STEPS", 5000 * 12)
    endless = model("A _ A 1 1")
    with pytest.raises(InputError, match="more than 60,000 steps"):
        Tally(sampler(endless), 5001, grown(endless, [3000, 5000]))


@pytest.mark.parametrize("own", [process(STUDENT), dense(60)], ids=["student", "dense"])
def test_twenty_times_the_episodes_take_no_more_room(own):
    def held(size):
        tracemalloc.start()
        try:
            return grown(own, [64, size]), tracemalloc.get_traced_memory()[0]
        finally:
            tracemalloc.stop()

    held(5000)  # Whatever is imported or cached.
    assert held(100_000)[1] < 1.1 * held(5000)[1]
