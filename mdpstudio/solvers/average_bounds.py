"""How far a policy's gain and bias, found in floats, can be from the true ones."""

import math
from dataclasses import replace

import numpy as np

from mdpstudio.model.model import Floats
from mdpstudio.solvers.bellman import EPSILON, Bellman
from mdpstudio.solvers.certificates import Certificate
from mdpstudio.solvers.graphs import can_reach
from mdpstudio.solvers.policy_iteration import Evaluation, advantage

_VISIBLE = 1e-9  # A smaller chance of a better class would be lost in the noise of the gains.


def certify_average(bellman: Bellman, candidate: Evaluation) -> Certificate | None:
    """The bound covers the policy's own numbers, and what one change of action could add."""
    result, bound = certify_evaluation(candidate)
    if len(bellman.r) > bellman.n_states:
        lead, noise = advantage(bellman, result, 0)
        # Tidying has moved the gains by a few roundings since the policy was chosen.
        if lead.max() > 16 * noise or (bellman.p.min() < _VISIBLE and np.ptp(result.gain) > noise):
            return None
        bound += advantage(bellman, result, 1)[0][lead >= -noise].max(initial=0)
    return Certificate(result, float(bound)) if math.isfinite(bound) else None


def certify_infinities(
    bellman: Bellman, rows: Bellman, candidate: Evaluation
) -> Certificate | None:
    """Gambles between the two infinities, where none of these rows comes close to being even.

    Only where there is nothing to choose is the bound on the gain a proof.
    """
    proof = certify_average(bellman, candidate) if len(bellman.r) == bellman.n_states else None
    if proof is None:
        return None
    gain, ends = proof.result.gain, rows.ends[rows.first_row[:-1]]
    close = np.abs(rows.ahead(gain)) <= proof.bound + _VISIBLE * rows.r_size.max()
    if (close & rows.any_arrow(~ends[rows.target])).any():
        return None
    return proof._replace(bound=0.0) if gain.all() else proof


def certify_evaluation(candidate: Evaluation) -> Certificate:
    """An error is at most the equations' residual times the steps to an anchor or the end."""
    chain, h = candidate.chain, candidate.bias
    rows, anchors, closed = chain.rows, chain.anchors, chain.closed_class >= 0
    g = _tidy_gain(candidate)
    away = np.ones(len(h), bool)
    away[anchors] = False

    w = chain.total(np.ones(len(h)))
    progress, blur = -rows.drift(w)[away], rows.rounding(w, with_reward=False)[away]
    if (progress - blur).min(initial=1) < 0.5 or w.min() < 0:
        return Certificate(replace(candidate, gain=g), math.inf)
    steps = w.max() / (progress - blur).min(initial=1)
    trips = 1 + rows.ahead(w)[anchors] / (progress + blur).max(initial=1)

    def residual(b: Floats, x: Floats, with_reward: bool) -> Floats:
        return np.abs(b + rows.drift(x)) + rows.rounding(x, with_reward) + EPSILON * np.abs(b)

    def long_run_mean(x: Floats) -> float:
        return float(x[closed & away].max(initial=0) + (x[anchors] / trips).max(initial=0))

    miss = residual(rows.r - g, h, True)
    gain_error = long_run_mean(miss) + steps * residual(0 * g, g, False).max()
    centring = long_run_mean(residual(h, chain.total(h * closed), False))
    bias_error = 2 * steps * (miss[away].max(initial=0) + gain_error) + centring
    return Certificate(replace(candidate, gain=g), 1.001 * float(max(gain_error, bias_error)))


def _tidy_gain(candidate: Evaluation) -> Floats:
    """Level in each closed class, and with the sign that the classes within reach allow."""
    chain, gain = candidate.chain, candidate.gain
    if not len(chain.anchors):
        return gain
    rows, closed = chain.rows, chain.closed_class >= 0
    size = np.zeros(len(chain.anchors))
    np.maximum.at(size, chain.closed_class[closed], rows.r_size[closed])
    own = gain[chain.anchors] * ((np.abs(gain[chain.anchors]) > 16 * EPSILON * size) & (size > 0))
    if len(own) == 1 and not rows.ends.any():
        return np.full(len(gain), own[0] + 0.0)
    gain = np.where(closed, own[chain.closed_class], gain)
    plus, minus = (can_reach(rows, closed & (sign * gain > 0)) for sign in (1, -1))
    sure = (plus.astype(float) - minus) * np.maximum(np.abs(gain), np.finfo(float).tiny)
    return np.where(plus & minus, gain, sure + 0.0)
