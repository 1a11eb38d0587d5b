"""The true values of a model, with a proven error bound.

Small models are solved in exact fractions. Larger ones are solved in floats and certified, and
fall back to fractions where the certificate is not good enough.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import InputError, StudioError
from mdpstudio.i18n import _
from mdpstudio.model.model import Floats, Ints, Model
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.policy import Policy
from mdpstudio.solvers import explanations
from mdpstudio.solvers.average_bounds import certify_average, certify_infinities
from mdpstudio.solvers.bellman import Bellman, Numbers, as_floats, limit, signed
from mdpstudio.solvers.certificates import Certificate, certify
from mdpstudio.solvers.exact_chain import TooCostly
from mdpstudio.solvers.first_policy import first_policy, staying_in_gaining_loops
from mdpstudio.solvers.float_chain import Singular
from mdpstudio.solvers.jit import compiled_arrows
from mdpstudio.solvers.policy_iteration import Evaluation, policy_iteration
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Loop, Solution
from mdpstudio.solvers.ties import best_rows, greedy_rows
lazy from mdpstudio.solvers.large.answers import swept

ALWAYS_EXACT_ARROWS = 160
_SHARP = 1e-9  # Ties and the errors of sweeps are judged against these values.
_AFFORDABLY_EXACT_ARROWS = 3000
_AFFORDABLY_EXACT_STATES = 300
_LOOSEST_RELATIVE_BOUND = 1e-5
_NEARLY_ONE = 1 - Fraction(1, 10**6)
MOST_EXACT_STATES = 2000
_MOST_EXACT_ARROWS = 100_000


class _Question(NamedTuple):
    model: Model
    policy: Policy | None
    tolerance: float
    exact: bool
    average: bool

    def rows(self, exact: bool) -> Bellman:
        rows = Bellman.of(self.model, exact)
        return replace(rows, discount=Fraction(1)) if self.average else rows


def true_values(
    model: Model,
    policy: Policy | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    exact: bool = False,
    average: bool = False,
    aim: float | None = _SHARP,
) -> Solution:
    """The optimal values, or a policy's. With `average`, gain and bias.

    A large model is swept until its error is within the aim, or at least the tolerance. With no
    aim it is left to policy iteration.
    """
    if exact:
        require_exact_size(model)
    question = _Question(model, policy, tolerance, exact, average)
    hint = None
    if aim and not exact and len(model.target) >= compiled_arrows.get():
        found, hint = swept(model, policy, min(aim, tolerance), average)
        if found and found.error_bound <= tolerance * _unit(found):
            return found
    rows = question.rows(exact=False)
    bellman = rows.following(policy)
    start, rounds, proof = first_policy(bellman) if hint is None else hint, 0, None
    with suppress(Singular):
        # A discounted optimum is a cheap first policy for the harder cases.
        guess = replace(bellman, discount=min(bellman.discount, _NEARLY_ONE))
        result = policy_iteration(guess, start)
        start, rounds = result.policy, result.rounds
        is_large = len(model.target) > ALWAYS_EXACT_ARROWS
        if is_large and not exact and (average or _signs_are_exact(bellman, policy)):
            if bellman.discount == 1:
                start = staying_in_gaining_loops(bellman, start, result.bias)
            if guess.discount != bellman.discount:
                result = policy_iteration(bellman, start)
                result = replace(result, rounds=rounds + result.rounds)
            proof = certify(bellman, result)
            if average and (proof is None or proof.result.gain.any()):
                proof = certify_average(bellman, policy_iteration(bellman, result.policy, True))
            elif proof is None:
                proof = certify_infinities(bellman, rows, result)
    if proof and proof.bound > tolerance and not _is_informative(proof, average):
        proof = None
    hopeless = average and len(model.states) > MOST_EXACT_STATES
    if not hopeless and (
        proof is None or (proof.bound > tolerance and _affordably_exact(model, average))
    ):
        with suppress(TooCostly):
            return _exact_solution(question, start, rounds)
    if proof is None:
        raise StudioError(explanations.too_costly() if exact else explanations.unreliable(average))
    return _solution(question, rows, proof.result, proof.bound)


def require_exact_size(model: Model) -> None:
    if len(model.states) > MOST_EXACT_STATES or len(model.target) > _MOST_EXACT_ARROWS:
        message = _("Exact fractions are for models of up to {states} states and {arrows} arrows.")
        raise InputError(message.format(states=MOST_EXACT_STATES, arrows=_MOST_EXACT_ARROWS))


def _unit(found: Solution) -> float:
    """1, or less in a model of small numbers, where even wild values are within the tolerance."""
    model = found.model
    size = model.reward_size or np.abs(model.reward).max()
    return float(min(max(size, np.abs(found.values).max()) or 1, 1))


def _is_informative(proof: Certificate, average: bool) -> bool:
    """Digits that may well be wrong are never shown, not even with a warning."""
    finite = proof.result.bias[(proof.result.gain == 0) | average]
    return bool(proof.bound <= _LOOSEST_RELATIVE_BOUND * np.abs(finite).max(initial=0))


def _exact_solution(question: _Question, start: Ints, rounds: int) -> Solution:
    rows = question.rows(exact=True)
    result = policy_iteration(rows.following(question.policy), start)
    result = replace(result, rounds=max(rounds - 1, 0) + result.rounds)
    given = [*result.gain, *result.bias] if question.average else result.bias[result.gain == 0]
    try:
        # All that is left is the rounding of each fraction to the nearest float.
        errors = [abs(Fraction(float(v)) - v) for v in given]
        rounds_off = any(errors) and not question.exact
        bound = math.nextafter(max(errors), math.inf) if rounds_off else 0.0
        return _solution(question, rows, result, bound)
    except OverflowError:
        raise StudioError(_("The values are finite, but too large to write down.")) from None


def _affordably_exact(model: Model, average: bool) -> bool:
    """A bias takes several solves, in longer fractions."""
    return (
        len(model.states) <= _AFFORDABLY_EXACT_STATES / (3 if average else 1)
        and len(model.target) <= _AFFORDABLY_EXACT_ARROWS
    )


def _signs_are_exact(bellman: Bellman, policy: Policy | None) -> bool:
    """At discount 1 it matters whether a reward is 0, which a float mean of several can blur."""
    if policy is None or bellman.discount < 1:
        return True
    return not (np.abs(bellman.r) < 1e-12 * bellman.r_size)[policy.counts > 1].any()


def _solution(question: _Question, rows: Bellman, result: Evaluation, bound: float) -> Solution:
    model, policy, tolerance, exact, average = question
    row_gain, q = rows.ahead(result.gain), rows.q(result.bias)
    if average:
        values, q = result.bias.copy(), q - result.gain[rows.owner]
    else:
        values, q = limit(result.gain, result.bias), limit(row_gain, q)
    if not rows.exact and bound <= tolerance / 2:
        # What cannot be told from 0 is written as 0, not as noise such as 3e-17.
        noise = np.abs(values) <= np.minimum(bound, 1e-14 * rows.best(_size(rows, result.bias)))
        bound += np.abs(values[noise]).max(initial=0)
        values[noise] = 0

    def given(x: Numbers) -> Numbers:
        return signed(model, x if exact else as_floats(x))

    best = greedy_rows(rows, result.gain, result.bias) if policy else best_rows(rows, result, bound)
    loops = () if average else _loops(model, result, policy)
    return Solution(
        model,
        values=given(values),
        rows=given(q),
        best_rows=best,
        followed=policy or Policy.choosing(model, result.policy, OPTIMAL),
        method="policy-evaluation" if policy else "policy-iteration",
        iterations=1 if policy else result.rounds,
        error_bound=float(bound),
        gain=given(result.gain) if average else None,
        row_gain=given(row_gain) if average else None,
        loops=loops,
        notices=(
            *model.notices,
            *explanations.endless_loops(model, loops),
            *explanations.tolerance_missed(bound, tolerance),
        ),
    )


def _size(rows: Bellman, v: Floats) -> Floats:
    return rows.r_size + rows.ahead(np.abs(v))


def _loops(model: Model, result: Evaluation, policy: Policy | None) -> tuple[Loop, ...]:
    closed, gain = result.chain.closed_class, signed(model, result.gain)
    taken: Ints = np.flatnonzero(policy.taken) if policy else result.policy
    taken = taken[(closed >= 0)[model.owner[taken]] & (gain != 0)[model.owner[taken]]]
    taken = taken[np.argsort(closed[model.owner[taken]], kind="stable")]
    groups = np.split(taken, np.flatnonzero(np.diff(closed[model.owner[taken]])) + 1)
    return tuple(Loop(rows, float(gain[model.owner[rows[0]]])) for rows in groups if len(rows))
