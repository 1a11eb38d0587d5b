"""Sweeps: their values, how a run of them ends, and visiting its frames in any order."""

import math
import random
from fractions import Fraction
from threading import Event

import pytest
from pytest import approx

import mdpstudio
from mdpstudio.solvers import run as run_module
from mdpstudio.solvers.cancelling import Cancelled, stop_signal
from mdpstudio.solvers.endings import Ending
from mdpstudio.solvers.methods import IN_PLACE, VALUE_ITERATION
from mdpstudio.solvers.run import Run
from tests import oracle
from tests.stories import model, process, random_story, story, textbook_story

both_methods = pytest.mark.parametrize("method", [VALUE_ITERATION, IN_PLACE], ids=lambda m: m.name)

WAIT_AND_RUN = "A wait A 1 0; A take B 1 1; B pay End 1 -2"


def finished(process, method=VALUE_ITERATION, **options):
    run = Run(mdpstudio.solve(process), method, **options)
    run.extend()
    return run


def floats(values):
    return approx([float(value) for value in values.values()], rel=1e-12, abs=1e-8)


@both_methods
@pytest.mark.parametrize("policy", [None, "uniform"])
def test_k_sweeps_give_the_exact_k_step_values(method, policy):
    for seed in range(80):
        tale, k = random_story(seed), 1 + seed % 7
        values, q = oracle.sweeps(tale, k, method is IN_PLACE, policy and tale.uniform)
        solution = mdpstudio.solve(process(tale), sweeps=k, method=method.name, policy=policy)
        assert solution.values.tolist() == floats(values), seed
        assert solution.iterations == k
        for state, own in q.items():
            assert list(solution.q[state].values()) == floats(own), seed
            best = (min if tale.minimise else max)(own.values())
            if tale.discount.denominator <= 10:  # Nearer to 1, gaps are finer than a double's.
                assert solution.best_actions[state] == [a for a in own if own[a] == best], seed


@both_methods
def test_every_sweeps_bound_holds(method):
    for seed in range(60):
        tale = random_story(seed, most_states=3)
        truth = [oracle.limit(value) for value in oracle.optimum(tale).values.values()]
        run = Run(mdpstudio.solve(process(tale)), method)
        run.extend(6, past_ending=True)
        for frame in map(run.frame, range(7)):
            miss = max(abs(Fraction(v) - t) for v, t in zip(frame.values, truth, strict=True))
            # A bound is itself a double, so its last digit may be rounded.
            assert miss <= frame.error_bound * (1 + 1e-15) + oracle.SLACK, seed


def test_before_any_sweep_only_terminal_states_have_a_value():
    assert mdpstudio.solve(model("A go End 1 4", End="3"), sweeps=0).values.tolist() == [0, 3]


def test_a_run_converges_at_the_first_sweep_within_the_tolerance():
    # After k sweeps the error is 2 / 2**k.
    run = finished(model("A _ A 1 1", "0.5"))
    assert (run.ending, run.length, run.warning()) == (Ending.CONVERGED, 21, "")
    assert run.changes[:3] == [1, 0.5, 0.25]


@pytest.mark.parametrize(
    ("rows", "ending", "reason"),
    [
        ("A _ A 1 1", Ending.DIVERGES, "infinite"),
        ("A _ B 1 1; B _ A 1 -1", Ending.OSCILLATES, "oscillate"),
        ("A _ B 1 0.1; B _ C 1 0.2; C _ A 1 -0.3", Ending.OSCILLATES, "oscillate"),
        (WAIT_AND_RUN, Ending.SETTLES_AWAY, "settle 1 away"),
        ("A _ A 0.999999999 0; A _ End 1e-9 1", Ending.TOO_SLOW, "After 200 sweeps"),
    ],
)
def test_sweeps_that_miss_the_true_values_say_why(rows, ending, reason):
    run = finished(model(rows), most_sweeps=200)
    assert run.ending is ending
    assert reason in run.warning()


def test_sweeps_stall_where_the_tolerance_is_finer_than_a_double():
    run = finished(model("A _ A 1 1/3", "0.5"), tolerance=1e-30)
    assert run.ending is Ending.STALLS
    assert "double precision" in run.warning()


def test_in_place_sweeps_that_settle_elsewhere_do_not_blame_precision():
    # The true values are 1/2 and -1/2, but 1 and 0 satisfy the equations exactly too.
    run = finished(model("A _ B 1 1; B _ A 1 -1"), IN_PLACE)
    assert run.frame(run.length).values.tolist() == [1, 0]
    assert "0.5 away" in run.warning()
    assert "double precision" not in run.warning()


def test_sweeps_of_costs_settle_away_too():
    process = model("A wait A 1 0; A take B 1 -1; B pay End 1 2", minimise=True)
    assert finished(process).ending is Ending.SETTLES_AWAY


@pytest.mark.parametrize(("rows", "value"), [(WAIT_AND_RUN, 0), ("A _ A 1 1", math.inf)])
def test_value_iteration_that_cannot_converge_returns_the_true_values_and_says_so(rows, value):
    solution = mdpstudio.solve(model(rows), method="value-iteration")
    assert solution.value("A") == value
    assert "true values, found directly" in solution.notices[-1]


@both_methods
@pytest.mark.parametrize("room", [4_000_000, 150], ids=["all kept", "thinned"])
def test_frames_can_be_visited_in_any_order(method, room, monkeypatch):
    monkeypatch.setattr(run_module, "_CHECKPOINT_FLOATS", room)
    tale = textbook_story("forest.csv", 0.9)
    run = Run(mdpstudio.solve(process(tale)), method)
    for until in (9, 37):
        run.extend(until)
        for k in random.Random(0).sample(range(1, until + 1), until):
            frame = run.frame(k)
            assert frame.values.tolist() == floats(oracle.sweeps(tale, k, method is IN_PLACE)[0])
            assert frame.previous.tolist() == run.frame(k - 1).values.tolist()
    assert len(run._checkpoints) * 3 <= room


@pytest.mark.parametrize(
    ("method", "read", "after"),
    [(VALUE_ITERATION, [0, 0, 0, 2], [5, 1, 0, 2]), (IN_PLACE, [5, 0, 0, 2], [5, 3.5, 0, 2])],
)
@pytest.mark.parametrize("minimise", [False, True])
def test_a_frame_within_a_sweep_shows_only_the_backups_made(method, read, after, minimise):
    tale = story("A go End 1 4; B go A 1 1; C go B 1 8", "0.5", minimise, End="2")
    frame = finished(process(tale), method).frame(1, backups=2)
    assert (frame.state, frame.read.tolist(), frame.values.tolist()) == (1, read, after)
    assert frame.best_rows[:3].tolist() == [True, True, False]


def test_a_cancelled_solve_stops():
    signal = Event()
    signal.set()
    token = stop_signal.set(signal)
    try:
        with pytest.raises(Cancelled):
            mdpstudio.solve(model("A _ A 1 1"))
    finally:
        stop_signal.reset(token)
