"""Evaluating and improving a policy in turn, as phases to watch (Sutton and Barto, chapter 4)."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from mdpstudio.model.model import Bools
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import EPSILON, Bellman, limit
from mdpstudio.solvers.sweep import Phase, Sweep, Task, tied_best
from mdpstudio.solvers.value_iteration import backed_up
lazy from mdpstudio.solvers.average_bounds import certify_evaluation
lazy from mdpstudio.solvers.exact_chain import Budget
lazy from mdpstudio.solvers.float_chain import Experience, Singular
lazy from mdpstudio.solvers.graphs import end_components
lazy from mdpstudio.solvers.policy_iteration import Evaluation, advantage, evaluate

_LOOSEST_BOUND = 1e-6  # Relative to the largest value.


def policy_iteration(task: Task, last: Sweep) -> Iterator[Sweep]:
    """Ends when an improvement changes nothing.

    Each evaluation is one linear solve for gain and bias, so a policy that never ends is simply
    worth ±∞, and is improved like any other.
    """
    assert last.policy
    bellman, policy, experience = task.bellman, last.policy, Experience()
    evaluated = last.phase is Phase.SOLVE
    for number in count(last.round + (not evaluated)):
        current = _evaluated(bellman, policy, experience)
        q = limit(bellman.ahead(current.gain), bellman.q(current.bias))
        solved = Sweep(q, limit(current.gain, current.bias), policy, Phase.SOLVE, number)
        if not evaluated:
            yield solved
        before, policy = policy, _greedy(bellman, policy, _best_rows(bellman, policy, current))
        yield solved._replace(policy=policy, phase=Phase.IMPROVE)
        if np.array_equal(before.taken, policy.taken):
            return
        evaluated = False


def modified_policy_iteration(task: Task, last: Sweep) -> Iterator[Sweep]:
    """Each policy gets a few sweeps in place of a full evaluation."""
    bellman = task.bellman
    while True:
        policy = last.policy
        assert policy is not None
        sweep = backed_up(bellman, last.v, policy)
        if last.turn < task.options.evaluations:
            last = sweep._replace(round=last.round + (not last.turn), turn=last.turn + 1)
        else:
            better = _greedy(bellman, policy, tied_best(bellman, sweep.q, last.v))
            last = Sweep(sweep.q, last.v, better, Phase.IMPROVE, last.round)
        yield last


def _evaluated(bellman: Bellman, policy: Policy, experience: Experience) -> Evaluation:
    rows = np.flatnonzero(policy.taken)
    if len(rows) > bellman.n_states:
        bellman, rows = bellman.following(policy), np.arange(bellman.n_states)
    current = evaluate(bellman, rows, experience, Budget())
    if bellman.exact:
        return current
    current, bound = certify_evaluation(current)
    if bound > _LOOSEST_BOUND * max(np.abs(current.bias).max(), np.abs(bellman.r).max()):
        raise Singular
    return current


def _best_rows(bellman: Bellman, policy: Policy, current: Evaluation) -> Bools:
    """At discount 1, a row that ties on gain and bias may still put the prize off for ever."""
    blur = 0 if bellman.exact else 16 * EPSILON * bellman.r_size[policy.taken].max()
    tied: Bools = np.ones(len(bellman.r), bool)
    for term in (1,) if bellman.discount < 1 else (0, 1, 2):
        lead, noise = advantage(bellman, current, term)
        if term == 2 and not bellman.exact:
            # It changes a finite value only by a loop. Elsewhere it would trade near-ties for ever.
            lead *= end_components(bellman, tied & (current.gain == 0)[bellman.owner])[0]
        noise += blur * (policy.counts.max() > 1)  # A mean of rewards is rounded too.
        tied &= lead >= (bellman.best(np.where(tied, lead, -np.inf)) - noise)[bellman.owner]
    return tied


def _greedy(bellman: Bellman, policy: Policy, best: Bools) -> Policy:
    """A state keeps its action unless another is really better, so ties cannot cycle."""
    kept = bellman.first_of(best & policy.taken)
    return Policy.choosing(policy.model, np.where(kept < len(best), kept, bellman.first_of(best)))
