"""The discounts at which the best policy changes, against closed forms and exact fractions."""

import random
from dataclasses import replace
from fractions import Fraction
from threading import Event

import numpy as np
import pytest

from mdpstudio.solvers import advantage_polynomials
from mdpstudio.solvers.cancelling import Cancelled, stop_signal
from mdpstudio.solvers.discount_axis import MOST_STATES, DiscountAxis, discount_axis
from tests import oracle, stories
from tests.oracle import Story

STEP = Fraction(1, 10**12)


def axis_of(story: Story) -> DiscountAxis:
    axis = discount_axis(stories.process(story)._model)
    assert axis is not None
    return axis


def ticks(story: Story) -> list[float]:
    return [crossing.discount for crossing in axis_of(story).crossings]


def changes(story: Story) -> list[list[tuple[str, str, str]]]:
    model = stories.process(story)._model
    return [
        [(model.states[model.owner[a]], model.actions[a], model.actions[b]) for a, b in c.changes]
        for c in axis_of(story).crossings
    ]


def with_roots(*roots: str, delay: int = 0) -> Story:
    """`go` leads `stop` by gamma^delay times the product of (gamma - root)."""
    rewards = np.array([0] * delay + [1], object)
    for root in roots:
        rewards = np.convolve(rewards, np.array([-Fraction(root), 1], object))
    path = [f"S{i} go S{i + 1} 1 {reward}" for i, reward in enumerate(rewards)]
    return stories.story(";".join(["S0 stop End 1 0", *path]))


def grid(size: int, slip: Fraction, reward: str) -> Story:
    """The goal is in a corner, so the grid is symmetric about a diagonal."""
    moves, last, rows = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}, size - 1, []
    for x, y in list(np.ndindex(size, size))[:-1]:
        for name, (i, j) in moves.items():
            for dx, dy, p in ((i, j, 1 - 2 * slip), (j, i, slip), (-j, -i, slip)):
                target = f"{min(max(x + dx, 0), last)},{min(max(y + dy, 0), last)}"
                rows.append(f"{x},{y} {name} {target} {p} {reward}")
    return stories.story(";".join(rows), **{f"{last},{last}": "1"})


def solved(story: Story, gamma: Fraction, policy: dict[str, str]) -> oracle.Optimum:
    """Policy iteration on the oracle's fractions, without its slack. It improves the policy."""
    story, best = replace(story, discount=gamma), min if story.minimise else max
    while True:
        v = oracle.evaluate(story, policy)
        q = {s: {a: oracle.q_value(story, s, a, v) for a in story.actions[s]} for s in policy}
        if all(best(q[s].values()) == v[s] for s in policy):
            return oracle.Optimum(v, {s: {a for a in q[s] if q[s][a] == v[s]} for s in policy})
        policy.update({s: best(q[s], key=q[s].__getitem__) for s in policy})


def check_against_the_oracle(story: Story, samples: int) -> None:
    """One policy is optimal all through each interval, and none on both sides of a tick."""
    model, axis = stories.process(story)._model, axis_of(story)
    edges = [Fraction(str(crossing.discount)) for crossing in axis.crossings]
    assert edges == sorted(set(edges))
    assert all(0 < edge < 1 for edge in edges)
    points = [Fraction(i, samples) for i in range(1, samples)]
    points += [near for k in (3, 6, 9) for near in (Fraction(1, 10**k), 1 - Fraction(1, 10**k))]
    policy = {s: next(iter(story.actions[s])) for s in story.acting}
    best_throughout = []
    for low, high in zip([0, *edges], [*edges, 1 - STEP], strict=True):
        inside = [low + STEP, (low + STEP + high) / 2, high, *(g for g in points if low < g < high)]
        optima = [solved(story, gamma, policy).best_actions for gamma in inside]
        best_throughout.append({s: set.intersection(*(o[s] for o in optima)) for s in policy})
        assert all(best_throughout[-1].values())
    for i, changed in enumerate(changes(story)):
        below, above = best_throughout[i : i + 2]
        assert changed
        assert {s for s, _a, _b in changed} == {s for s in policy if not below[s] & above[s]}
        assert all(a in below[s] and b in above[s] for s, a, b in changed)

    gammas = [Fraction(0), Fraction(1, 2), Fraction(99, 100)]
    for gamma, v, q in zip(gammas, *axis.curves(np.array(gammas, float)), strict=True):
        at, true = replace(story, discount=gamma), solved(story, gamma, policy).values
        true_q = [
            oracle.q_value(at, s, a, true) if s in policy else true[s]
            for s, a in zip(np.array(model.states)[model.owner], model.actions, strict=True)
        ]
        near = 1e-9 * (1 + np.abs(model.reward).max())
        assert v == pytest.approx([float(true[s]) for s in model.states], abs=near)
        assert q == pytest.approx([float(each) for each in true_q], abs=near)


def test_the_student_changes_plan_twice() -> None:
    student = stories.textbook_story("student-mdp.csv", 1)
    assert ticks(student) == [0.2, pytest.approx(0.4013, abs=5e-5)]
    assert [[state for state, _a, _b in each] for each in changes(student)] == [["C2"], ["C1"]]


@pytest.mark.parametrize(
    ("roots", "expected"),
    [
        ("1/3", [1 / 3]),
        ("0.5 0.500001", [0.5, 0.500001]),
        ("0.7 0.700000001 2", [0.7, 0.700000001]),  # `go` is best only in between.
        ("0.25 0.5 0.75", [0.25, 0.5, 0.75]),
        ("0.4 0.5 2", [0.4, 0.5]),
        ("0.9999 0.99999999 1", [0.9999, 0.99999999]),
        ("0.000000001", [1e-9]),
        ("0.6 0.6 0.6", [0.6]),
        ("0.5 0.5", []),
        ("0.5 0.5 2", []),
        ("1/3 1/3 1/3 1/3 2", []),
        ("0 1 1 1", []),
        ("1e-13", []),
        ("0.9999999999999", []),
    ],
)
@pytest.mark.parametrize("delay", [0, 30])
def test_ticks_are_where_the_advantage_changes_sign(
    roots: str, expected: list[float], delay: int
) -> None:
    assert ticks(with_roots(*roots.split(), delay=delay)) == pytest.approx(expected, abs=1e-12)


def test_a_policy_comes_back() -> None:
    assert changes(with_roots("0.3", "0.6")) == [[("S0", "go", "stop")], [("S0", "stop", "go")]]


def test_twins_change_together_and_the_choice_between_them_does_not() -> None:
    twins = stories.story(
        "S left L 1 0; S right R 1 0; L now End 1 1; L same End 1 1; L wait P 1 0;"
        "R now End 1 1; R wait Q 1 0; P go Q 1 0; Q go End 1 2;"
        "T now End 1 1; T wait P 1 0; U left L 1 0; U right T 1 0"
    )
    assert ticks(twins) == pytest.approx([0.5, 0.5**0.5], abs=1e-12)
    assert changes(twins)[1] == [("L", "now", "wait"), ("T", "now", "wait")]


def test_float_noise_makes_no_tick() -> None:
    rows = "A one B 1 0.3; A two C 1/2 0.2; A two C 1/2 0.4; B go End 1 0.2; C go End 1 0.3"
    assert ticks(stories.story(rows, B="0.1")) == []


def test_costs_keep_their_sign_and_a_terminal_state_pays_once() -> None:
    story = stories.story("A pay End 1 1; A defer Fine 1 0", minimise=True, Fine="4")
    assert (ticks(story), changes(story)) == ([0.25], [[("A", "defer", "pay")]])
    v, q = axis_of(story).curves(np.array([0.125, 0.5]))
    assert v.tolist() == [[0.5, 0, 4], [1, 0, 4]]
    assert q.tolist() == [[1, 0.5, 0, 4], [1, 2, 0, 4]]


def test_the_shortest_way_across_a_large_grid_is_best_at_every_discount() -> None:
    axis, gammas = axis_of(grid(10, Fraction(0), "-1")), np.linspace(0, 0.99, 120)
    assert axis.crossings == ()
    expected = gammas**18 - (1 - gammas**18) / (1 - gammas)
    assert axis.curves(gammas)[0][:, 0] == pytest.approx(expected)


def test_a_slippery_symmetric_grid() -> None:
    check_against_the_oracle(grid(4, Fraction(1, 10), "-0.04"), samples=5)


@pytest.mark.parametrize("file", sorted(path.name for path in stories.TEXTBOOK.glob("*.csv")))
def test_textbook_tables(file: str) -> None:
    check_against_the_oracle(stories.textbook_story(file, 1), samples=5)


@pytest.mark.parametrize("seed", range(60))
def test_random_stories_full_of_ties(seed: int) -> None:
    check_against_the_oracle(stories.random_story(seed, most_states=5), samples=10)


def busy_story(seed: int, states: int = 6) -> Story:
    rng = random.Random(seed)
    rows = [
        f"{s} {a} {rng.randrange(states + 1)} {p} {rng.randint(-9, 9)}"
        for s in range(states)
        for a in "abc"
        for p in rng.choice(("1", "1", "1/7 6/7", "0.999 0.001")).split()
    ]
    return stories.story(";".join(rows), minimise=seed % 2 == 1)


@pytest.mark.parametrize("seed", range(15))
def test_random_stories_full_of_crossings(seed: int) -> None:
    check_against_the_oracle(busy_story(seed), samples=10)


def test_it_steps_aside_past_its_size() -> None:
    path = [f"{i} go {i + 1} 1 1" for i in range(MOST_STATES)]
    assert ticks(stories.story(";".join(path[1:]))) == []
    assert discount_axis(stories.model(";".join(path))._model) is None


def test_it_steps_aside_when_the_arithmetic_outgrows_its_budget(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setattr(advantage_polynomials, "_OPERATIONS", 100)
    assert discount_axis(stories.process(busy_story(0))._model) is None


def test_it_can_be_cancelled() -> None:
    model, signal = stories.process(busy_story(0))._model, Event()
    signal.set()
    token = stop_signal.set(signal)
    try:
        with pytest.raises(Cancelled):
            discount_axis(model)
    finally:
        stop_signal.reset(token)
