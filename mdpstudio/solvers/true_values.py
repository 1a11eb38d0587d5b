"""The true values of a model, with a proven error bound.

Small models are solved in exact fractions. Larger ones are solved in floats and certified, and
fall back to fractions where the certificate is not good enough.
"""

import math
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.solvers import explanations
from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.certificates import Certificate, certify
from mdpstudio.solvers.exact_chain import TooCostly
from mdpstudio.solvers.first_policy import first_policy, staying_in_gaining_loops
from mdpstudio.solvers.float_chain import Singular
from mdpstudio.solvers.policy_iteration import Evaluation, policy_iteration
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Loop, Solution
from mdpstudio.solvers.ties import best_rows

ALWAYS_EXACT_ARROWS = 160
_AFFORDABLY_EXACT_ARROWS = 3000
_AFFORDABLY_EXACT_STATES = 300
_LOOSEST_RELATIVE_BOUND = 1e-5
_NEARLY_ONE = 1 - Fraction(1, 10**6)


def true_values(
    model: Model, uniform: bool = False, tolerance: float = DEFAULT_TOLERANCE
) -> Solution:
    """The optimal values, or those of the uniform random policy."""
    rows = Bellman.of(model)
    bellman = rows.uniform() if uniform else rows
    policy, rounds, proof = first_policy(bellman), 0, None
    with suppress(Singular):
        # A discounted optimum is a cheap first policy for the harder cases.
        guess = replace(bellman, discount=min(bellman.discount, _NEARLY_ONE))
        result = policy_iteration(guess, policy)
        policy, rounds = result.policy, result.rounds
        if len(model.target) > ALWAYS_EXACT_ARROWS and _signs_are_exact(bellman, uniform):
            if bellman.discount == 1:
                policy = staying_in_gaining_loops(bellman, policy)
            if guess.discount != bellman.discount:
                result = policy_iteration(bellman, policy)
                result = replace(result, rounds=rounds + result.rounds)
            proof = certify(bellman, result)
    if proof and proof.bound > tolerance and not _is_informative(proof):
        proof = None
    if proof is None or (proof.bound > tolerance and _affordably_exact(model)):
        with suppress(TooCostly):
            return _exact_solution(model, policy, rounds, uniform, tolerance)
    if proof is None:
        raise StudioError(
            _(
                "This model cannot be solved reliably at this discount: double precision proves "
                "too little, and it is too large for exact fractions. Use a discount such as "
                "0.9999."
            )
        )
    return _solution(model, rows, proof.result, proof.bound, uniform, tolerance)


def _is_informative(proof: Certificate) -> bool:
    """Digits that may well be wrong are never shown, not even with a warning."""
    finite = proof.result.bias[proof.result.gain == 0]
    return bool(proof.bound <= _LOOSEST_RELATIVE_BOUND * np.abs(finite).max(initial=0))


def _exact_solution(
    model: Model, policy: Ints, rounds: int, uniform: bool, tolerance: float
) -> Solution:
    rows = Bellman.of(model, exact=True)
    result = policy_iteration(rows.uniform() if uniform else rows, policy)
    result = replace(result, rounds=max(rounds - 1, 0) + result.rounds)
    try:
        # All that is left is the rounding of each fraction to the nearest float.
        errors = [abs(Fraction(float(v)) - v) for v in result.bias[result.gain == 0]]
        bound = math.nextafter(max(errors), math.inf) if any(errors) else 0.0
        return _solution(model, rows, result, bound, uniform, tolerance)
    except OverflowError:
        raise StudioError(_("The values are finite, but too large to write down.")) from None


def _affordably_exact(model: Model) -> bool:
    return (
        len(model.states) <= _AFFORDABLY_EXACT_STATES
        and len(model.target) <= _AFFORDABLY_EXACT_ARROWS
    )


def _signs_are_exact(bellman: Bellman, averaged: bool) -> bool:
    """At discount 1 it matters whether a reward is 0, which a float mean of several can blur."""
    blurred = np.abs(bellman.r) < 1e-12 * bellman.r_size
    return not (averaged and bellman.discount == 1 and blurred.any())


def _solution(
    model: Model, rows: Bellman, result: Evaluation, bound: float, uniform: bool, tolerance: float
) -> Solution:
    sign = -1 if model.minimise else 1
    row_gain, row_bias = rows.ahead(result.gain), rows.q(result.bias)
    values, q = _limit(result.gain, result.bias), _limit(row_gain, row_bias)
    if not rows.exact and bound <= tolerance / 2:
        # What cannot be told from 0 is written as 0, not as noise such as 3e-17.
        noise = np.abs(values) <= np.minimum(bound, 1e-14 * rows.best(_size(rows, result.bias)))
        bound += np.abs(values[noise]).max(initial=0)
        values[noise] = 0
    best = _greedy(rows, result) if uniform else best_rows(rows, result, bound)
    loops = _loops(model, result, uniform, sign)
    return Solution(
        model,
        values=sign * values + 0.0,  # Adding 0 turns -0.0 into 0.0.
        row_values=sign * q + 0.0,
        best_rows=best,
        chosen_rows=None if uniform else result.policy,
        method="policy-evaluation" if uniform else "policy-iteration",
        iterations=1 if uniform else result.rounds,
        error_bound=float(bound),
        loops=loops,
        notices=(
            *model.notices,
            *explanations.endless_loops(model, loops),
            *explanations.tolerance_missed(bound, tolerance),
        ),
    )


def _limit(gain: Numbers, bias: Numbers) -> Floats:
    """The limit of the discounted value as the discount goes to 1."""
    return np.where(gain > 0, np.inf, np.where(gain < 0, -np.inf, bias)).astype(float)


def _size(rows: Bellman, v: Floats) -> Floats:
    return rows.r_size + rows.ahead(np.abs(v))


def _greedy(rows: Bellman, result: Evaluation) -> Bools:
    tied: Bools = np.ones(len(rows.r), bool)
    for q, v in ((rows.ahead(result.gain), result.gain), (rows.q(result.bias), result.bias)):
        top = rows.best(np.where(tied, q, -np.inf))
        noise = 0 if rows.exact else 1e-13 * (np.abs(v).max() + np.abs(top))
        tied &= q >= (top - noise)[rows.owner]
    return tied


def _loops(model: Model, result: Evaluation, uniform: bool, sign: int) -> tuple[Loop, ...]:
    closed = result.chain.closed_class
    taken: Ints = np.arange(len(model.r)) if uniform else result.policy
    taken = taken[(closed >= 0)[model.owner[taken]] & (result.gain != 0)[model.owner[taken]]]
    taken = taken[np.argsort(closed[model.owner[taken]], kind="stable")]
    groups = np.split(taken, np.flatnonzero(np.diff(closed[model.owner[taken]])) + 1)
    return tuple(
        Loop(rows, sign * float(result.gain[model.owner[rows[0]]])) for rows in groups if len(rows)
    )
