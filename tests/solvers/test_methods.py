"""Every method that can be watched, against the oracle and so against one another."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

import mdpstudio
from mdpstudio.model.policy import Policy
from mdpstudio.solvers import methods, true_values
from mdpstudio.solvers import run as run_module
from mdpstudio.solvers.endings import Ending
from mdpstudio.solvers.horizon import backward_induction
from mdpstudio.solvers.methods import METHODS, Criterion
from mdpstudio.solvers.run import Run
from mdpstudio.solvers.sweep import Options, Phase
from tests import oracle
from tests.oracle import distance
from tests.stories import process, random_policy, random_story, textbook_story

SEEDS = range(40)
SEEKING = [methods.VALUE_ITERATION, methods.IN_PLACE, methods.Q_ITERATION, methods.MODIFIED]
EVALUATING = [methods.EVALUATION, methods.EVALUATION_IN_PLACE]


@pytest.fixture(params=["exact", "fractions", "floats"])
def exact(request, monkeypatch):
    """Small models are solved in fractions even when the answer is wanted in floats."""
    if request.param == "floats":
        monkeypatch.setattr(true_values, "ALWAYS_EXACT_ARROWS", 0)
        monkeypatch.setattr(run_module, "ALWAYS_EXACT_ARROWS", 0)
    return request.param == "exact"


def among(chosen):
    return pytest.mark.parametrize("method", chosen, ids=lambda method: method.name)


@cache
def case(seed, discount=None):
    story = random_story(seed)
    story = replace(story, discount=Fraction(discount or story.discount))
    policy = random_policy(story, seed)
    return story, policy, process(story, mine=policy)


@cache
def true(seed, discount=None, following=False):
    story, policy, _model = case(seed, discount)
    return oracle.evaluate(story, policy) if following else oracle.optimum(story).values


def random_start(story, seed):
    rng = random.Random(seed)
    start = Fraction(rng.choice((0, -5, 30)), 4)
    starts = {i: Fraction(rng.randint(-50, 50), 3) for i in range(len(story.actions))}
    starts = {i: v for i, v in starts.items() if rng.random() < 0.5}
    options = Options(rng.randint(0, 6), rng.randint(1, 4), start, starts)
    return options, {state: starts.get(i, start) for i, state in enumerate(story.actions)}


def miss(found, values):
    return max(map(distance, found, values.values(), strict=True))


def chances(story, policy):
    return {
        state: dict(zip(story.actions[state], policy.of_state(i), strict=True))
        for i, state in enumerate(story.actions)
        if story.actions[state]
    }


@among(SEEKING + EVALUATING)
def test_discounted_sweeps_reach_the_true_values_from_any_start(method, exact):
    for seed in SEEDS[: len(SEEDS) // 2]:
        discount, following = ("0", "0.5", "0.7")[seed % 3], method in EVALUATING
        story, _policy, model = case(seed, discount)
        truth = mdpstudio.solve(model, policy="mine" if following else None, exact=exact)
        options, first = random_start(story, seed)[0], Policy.named(truth.model, "mine")
        run = Run(truth, method, options=options, first_policy=first, exact_digits=12)
        run.extend()
        last = run.frame(run.length)
        assert run.ending is Ending.CONVERGED, seed
        off = miss(last.values, true(seed, discount, following))
        assert off <= last.error_bound + 1e-9 <= 1.01e-6, seed


@among(SEEKING + EVALUATING)
def test_undiscounted_sweeps_reach_the_true_values_or_say_why_not(method):
    for seed in SEEDS:
        (story, _policy, model), following = case(seed, "1"), method in EVALUATING
        truth = mdpstudio.solve(model, policy="mine" if following else None)
        run = Run(truth, method, most_sweeps=100, options=random_start(story, seed)[0])
        run.extend()
        off = miss(run.frame(run.length).values, true(seed, "1", following))
        assert off <= 1.01e-6 if run.ending is Ending.CONVERGED else run.warning(), seed


@among(SEEKING[:3] + EVALUATING)
def test_k_sweeps_from_any_start_are_the_oracles(method, exact):
    for seed in SEEDS:
        (story, policy, model), following, k = case(seed), method in EVALUATING, 1 + seed % 4
        options, start = random_start(story, seed)
        truth = mdpstudio.solve(model, policy="mine" if following else None, exact=exact)
        run = Run(truth, method, options=options, exact_digits=math.inf)
        run.extend(k, past_ending=True)
        values, q = oracle.sweeps(
            story, k, method.reads_newest, policy if following else None, start
        )
        rows = [x for s in values for x in q.get(s, {"": values[s]}).values()]
        assert miss(run.frame(k).values, values) <= (0 if exact else 1e-8), seed
        assert miss(run.frame(k).q, dict(enumerate(rows))) <= (0 if exact else 1e-8), seed


def test_each_round_of_policy_iteration_is_no_worse_and_the_last_is_best(exact):
    for seed in SEEDS:
        story, _policy, model = case(seed)
        truth = mdpstudio.solve(model, exact=exact)
        first = Policy.named(truth.model, ("mine", "mine", "uniform")[seed % 3])
        run = Run(truth, methods.POLICY_ITERATION, first_policy=first)
        run.extend(60)
        rounds = []
        for frame in map(run.frame, range(1, run.length + 1)):
            if frame.phase is Phase.SOLVE:
                rounds.append(oracle.evaluate(story, chances(story, frame.policy)))
                size = max(abs(v) if abs(v) < 1e30 else 0 for v in rounds[-1].values())
                assert miss(frame.values, rounds[-1]) <= (0 if exact else 1e-6 * (size + 1)), seed
        if run.ending is Ending.STALLS and not exact and true_values.ALWAYS_EXACT_ARROWS == 0:
            assert "double precision" in run.warning()
            continue
        assert run.ending is Ending.CONVERGED or truth.error_bound > 1e-6, seed
        assert run.ending is Ending.CONVERGED or "only to within" in run.warning(), seed
        for before, after in pairwise(rounds):
            rises = [(after[s] - before[s]) * (-1 if story.minimise else 1) for s in after]
            assert min(rises) >= -oracle.SLACK, seed
        for state, v in true(seed).items():
            # In floats an infinite value has the best gain, but need not have the best bias.
            allowed = oracle.SLACK if exact else 1e-6 + abs(v) * 1e-40
            assert abs(rounds[-1][state] - v) <= allowed, seed


def test_modified_policy_iteration_evaluates_so_many_times_and_then_turns_greedy(exact):
    for seed in SEEDS:
        story, policy, model = case(seed, "0.9")
        (options, values), truth = random_start(story, seed), mdpstudio.solve(model, exact=exact)
        first, each = Policy.named(truth.model, "mine"), options.evaluations + 1
        run = Run(truth, methods.MODIFIED, options=options, first_policy=first, exact_digits=999)
        run.extend(3 * each, past_ending=True)
        for frame in map(run.frame, (each, 2 * each, 3 * each)):
            values = oracle.sweeps(story, options.evaluations, policy=policy, start=values)[0]
            assert frame.phase is Phase.IMPROVE
            assert miss(frame.values, values) <= (0 if exact else 1e-8), seed
            policy = chances(story, frame.policy)
            best, taken = (oracle.sweeps(story, 1, False, p, values)[0] for p in (None, policy))
            assert miss(taken.values(), best) <= (0 if exact else 1e-6), seed


@among(METHODS.values())
def test_thinned_frames_are_the_same_in_any_order(method, exact, monkeypatch):
    def seen(frame):
        policy = frame.policy and frame.policy.taken
        parts = frame.values, frame.q, frame.read, frame.best_rows, frame.gain, policy
        return [np.asarray(x).tolist() for x in parts], frame.phase, frame.round, frame.turn

    model = process(textbook_story("grid-4x3.csv", 0.9))
    truth = mdpstudio.solve(
        model,
        exact=exact,
        policy="uniform" if method in EVALUATING else None,
        horizon=14 if method.criterion is Criterion.HORIZON else None,
        criterion="average" if method.criterion is Criterion.AVERAGE else None,
    )
    runs = []
    for room in (10**9, 500):
        monkeypatch.setattr(run_module, "_CHECKPOINT_FLOATS", room)
        runs.append(Run(truth, method, exact_digits=12))
        runs[-1].extend(14)
    whole, thinned = runs
    moments = [(k, backups) for k in range(whole.length + 1) for backups in (None, 4)]
    for moment in random.Random(0).sample(moments, len(moments)):
        assert seen(thinned.frame(*moment)) == seen(whole.frame(*moment)), moment


def test_a_named_policy_has_its_true_values_and_q_after_saving_and_loading(exact, tmp_path):
    for seed in SEEDS:
        story, policy, model = case(seed)
        mdpstudio.save(model, tmp_path / "saved.mdp")
        loaded, values = mdpstudio.load(tmp_path / "saved.mdp"), true(seed, following=True)
        solution = mdpstudio.solve(loaded, policy="mine", exact=exact)
        assert loaded.policies == ("mine",)
        assert miss(solution.values, values) <= solution.error_bound, seed
        for state, own in policy.items():
            assert miss(solution.policy[state].values(), own) <= (0 if exact else 1e-16), seed
            for action, q in solution.q[state].items():
                off = distance(q, oracle.q_value(story, state, action, values))
                assert not off or (not exact and off <= 1e-6 + math.ulp(q) < math.inf), seed


def test_a_horizons_values_are_the_oracles_and_its_plan_earns_them(exact):
    for seed in SEEDS:
        (story, policy, model), steps = case(seed), seed % 9
        best = mdpstudio.solve(model, horizon=steps, exact=exact)
        values = oracle.sweeps(story, steps)[0]
        assert miss(best.values, values) <= best.error_bound <= (0 if exact else 1e-5), seed
        earned = oracle.earned_by_step(story, best.policy_by_step, steps)
        assert miss(earned.values(), values) <= (0 if exact else 1e-5), seed
        assert all(plan[:1] in ([], [best.policy[s]]) for s, plan in best.policy_by_step.items())
        mine = mdpstudio.solve(model, horizon=steps, exact=exact, policy="mine")
        assert miss(mine.values, oracle.sweeps(story, steps, policy=policy)[0]) <= mine.error_bound


def test_after_the_horizon_a_state_pays_its_starting_value(exact):
    for seed in SEEDS:
        story, _policy, model = case(seed)
        options, start = random_start(story, seed)
        truth = backward_induction(mdpstudio.solve(model).model, options, exact=exact)
        values = oracle.sweeps(story, options.horizon, start=start)[0]
        assert miss(truth.values, values) <= truth.error_bound, seed
        run = Run(truth, methods.BACKWARD, options=options)
        run.extend()
        assert (run.ending, run.length) == (Ending.CONVERGED, options.horizon)
        assert miss(run.frame(run.length).values, values) <= 1e-8, seed
