"""The ticks on a parameter's axis are where closed forms and brute force put them."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from threading import Event

import numpy as np
import pytest
from msgspec import structs

from mdpstudio import Process, solve
from mdpstudio.editing.grids import change_grid, new_grid
from mdpstudio.editing.parameters import add_parameter, set_value
from mdpstudio.model.compiling import compile_model
from mdpstudio.model.validation import check
from mdpstudio.solvers import parameter_probes
from mdpstudio.solvers.cancelling import Cancelled, stop_signal
from mdpstudio.solvers.parameter_axis import parameter_axis
from tests import oracle
from tests.stories import process, random_story, textbook_story
from tests.worlds import four_by_three, typed


def axis(document, low=0, high=1):
    checked = check(add_parameter(document, "x"))

    def model_at(x):
        at = checked.updated(set_value(checked.document, "x", str(x)))
        return None if at.errors else compile_model(at)

    return parameter_axis(model_at, Fraction(low), Fraction(high))


def ticks(found):
    assert (np.diff(found.x) > 0).all()
    assert {crossing[0] for crossing in found.crossings} <= set(found.x[1:-1])
    return [crossing[0] for crossing in found.crossings]


def choice(reward, other="0"):
    return typed(f"A old End 1 {other}; A new End 1 {reward}")


def test_the_recycling_robot_recharges_unless_searching_is_safe():
    found = axis(
        typed(
            "High search High 0.8 2; High search Low 0.2 2; High wait High 1 1;"
            "Low search Low x 2; Low search High 1-x -3; Low wait Low 1 1; Low recharge High 1 0",
            "0.9",
        )
    )
    # Recharging, low = 0.9 high and high = 2 + 0.9 (0.8 high + 0.2 low). Searching pays
    # x (2 + 0.9 low) + (1 - x) (-3 + 0.9 high), which equals low at:
    high = 2 / (1 - 0.72 - 0.162)
    assert ticks(found) == pytest.approx([3 / (5 - 0.09 * high)], abs=1e-9)
    assert found.crossings[0].changes == ((4, 2),)
    assert found.v[0] == pytest.approx([high, 0.9 * high])
    assert found.v[-1] == pytest.approx([20, 20])
    assert 60 <= len(found.x) <= 150


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("(x-0.3)*(0.3001-x)", [0.3, 0.3001]),
        ("(x-0.3)*(0.300001-x)/(1+9*x^3)", [0.3, 0.300001]),
        ("(x-0.001)*(0.002-x)", [0.001, 0.002]),
        ("(x-0.701)*(x-0.702)*(x-0.703)", [0.701, 0.702, 0.703]),
        ("x^2-1/2", [math.sqrt(0.5)]),
        ("x-1/2", [0.5]),
        ("1e-30*(x-1/3)", [1 / 3]),
        ("-(x-1/2)^2", []),
        ("(x-1/3)^2", []),
        ("x*(1-x)", []),
        ("x^20", []),
        ("x-x", []),
        ("1/(x-0.4)", []),
    ],
)
def test_a_tick_is_where_an_advantage_changes_sign(reward, expected):
    assert ticks(axis(choice(reward))) == pytest.approx(expected, abs=1e-9)


def test_rounding_neither_breaks_a_tie_nor_makes_a_loop_gain():
    assert not ticks(axis(typed("A a B 1 0.1*x; B _ End 1 0.2*x; A b End 1 0.3*x")))
    found = axis(typed("A _ B 1 0.1*x; B _ C 1 0.2*x; C _ A 1 -0.3*x"))
    assert found.v[:, 0] == pytest.approx(found.x * 0.4 / 3)


def test_the_discount_as_a_parameter_gives_the_students_two_changes():
    student = process(textbook_story("student-mdp.csv", 1)).document
    for low, high in ((0, 1), (-1, 2)):
        found = axis(structs.replace(student, discount="x"), low, high)
        assert ticks(found) == pytest.approx([0.2, 0.4013], abs=5e-5)
        assert (np.isnan(found.v[:, 0]) == ((found.x < 0) | (found.x > 1))).all()
        assert sorted(found.v[found.x == 1][0]) == pytest.approx([0, 6, 6, 8, 10])


def test_the_step_reward_of_russell_and_norvigs_world():
    found = axis(change_grid(four_by_three("leaving"), step_reward="x"), -2, 1)
    for printed in (-0.0850, -0.0221, 0):
        assert pytest.approx(printed, abs=1e-4) in ticks(found)
    assert (np.isinf(found.v[:, 0]) == (found.x > 0)).all()


@pytest.mark.parametrize(("number", "low", "high"), [("step_reward", -2, 1), ("slip", 0, 1)])
def test_exact_solutions_differ_across_each_tick_and_agree_between_them(number, low, high):
    document = add_parameter(change_grid(four_by_three(), **{number: "x"}), "x")
    found = axis(structs.replace(document, parameters=()), low, high)

    def best(x):
        return solve(Process(document), set={"x": f"{x:.10f}"}).best_rows

    ends = pairwise([low + 1e-4, *ticks(found), high - 1e-4])
    regions = [(best(a + 1e-8), best(b - 1e-8)) for a, b in ends]
    assert all((first == last).all() for first, last in regions)
    for (below, above), crossing in zip(pairwise(regions), found.crossings, strict=True):
        assert {old for old, _new in crossing.changes} <= set(np.flatnonzero(below[1] & ~above[0]))
        assert {new for _old, new in crossing.changes} <= set(np.flatnonzero(above[0] & ~below[1]))


def test_a_free_loop_is_left_once_the_prize_is_positive():
    found = axis(typed("A stay A 1 0; A go End 1 x"), -1, 2)
    assert found.crossings == ((0, ((0, 1),)),)
    assert found.v[:, 0] == pytest.approx(np.maximum(found.x, 0))


def test_costs_keep_their_sign():
    found = axis(structs.replace(choice("x", "1/4"), objective="minimise"))
    assert found.crossings == ((0.25, ((1, 0),)),)
    assert found.v[:, 0] == pytest.approx(np.minimum(found.x, 0.25))
    assert found.q[:, 1] == pytest.approx(found.x)


def test_no_tick_stands_for_a_change_across_values_with_errors():
    found = axis(typed("A a End x^2-1 x; A a End 2-x^2 x; A b End 1 0"), -2, 2)
    assert not ticks(found)
    assert (np.isfinite(found.v[:, 0]) == ((abs(found.x) >= 1) & (found.x**2 <= 2))).all()


@pytest.mark.parametrize("seed", range(30))
def test_random_models_agree_with_brute_force(seed):
    story, rng = random_story(seed, 3), random.Random(seed)
    rows = [(state, action) for state in story.acting for action in story.actions[state]]
    slopes = {row: rng.choice((0, 1, -1, 2)) for row in rows}

    def at(x):
        return replace(story, action_rewards={row: k * Fraction(x) for row, k in slopes.items()})

    def differ(a, b):
        below, above = (oracle.optimum(at(x)).best_actions for x in (a, b))
        return any(not below[state] & above[state] for state in below)

    found = parameter_axis(lambda x: process(at(x))._model, Fraction(-3), Fraction(3))
    assert all(differ(x - 1e-7, x + 1e-7) for x in ticks(found))
    between = [(a + 2e-5, b - 2e-5) for a, b in pairwise([-3, *ticks(found), 3])]
    assert not any(differ(a, b) for a, b in between if a < b)
    for x, values in zip(found.x[5::20], found.v[5::20], strict=True):
        if x not in ticks(found):
            true = [float(oracle.limit(v)) for v in oracle.optimum(at(x)).values.values()]
            assert values == pytest.approx(true, rel=1e-6, abs=1e-6)


def test_there_is_no_axis_past_the_limits_or_without_a_valid_value(monkeypatch):
    assert axis(new_grid(11, 11)) is None
    assert axis(choice("x/0")) is None
    monkeypatch.setattr(parameter_probes, "_BUDGET", 10_000)
    assert axis(choice("x")) is None


def test_it_can_be_cancelled():
    token = stop_signal.set(stop := Event())
    stop.set()
    try:
        with pytest.raises(Cancelled):
            axis(choice("x"))
    finally:
        stop_signal.reset(token)
