"""Proofs of how far a float result can be from the true values, rounding included."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Bools, Floats, Ints
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.float_chain import Singular
from mdpstudio.solvers.graphs import can_reach, can_surely_reach, end_components
from mdpstudio.solvers.policy_iteration import Evaluation, policy_iteration

_MARGIN = 1.001  # Covers the rounding in the bound's own arithmetic.


class Certificate(NamedTuple):
    result: Evaluation  # Its gains have the true signs.
    bound: float  # On the error of the finite values.


def certify(bellman: Bellman, candidate: Evaluation) -> Certificate | None:
    """None if it cannot be proved which values are infinite."""
    if bellman.discount == 1:
        return _certify_undiscounted(bellman, candidate)
    # The operator is a contraction: |v - v*| <= |Tv - v| / (1 - gamma), and so for the policy.
    v = candidate.bias
    residual, error = bellman.r + bellman.drift(v), bellman.rounding(v)
    worst = max((residual + error).max(), (error - residual)[candidate.policy].max())
    return Certificate(candidate, _MARGIN * float(worst) / float(1 - bellman.discount))


def _certify_undiscounted(bellman: Bellman, candidate: Evaluation) -> Certificate | None:
    policy, h = candidate.policy, candidate.bias
    followed, closed = candidate.chain.rows, candidate.chain.closed_class
    # Over any closed class, the gain is a weighted mean of r + Ph - h, whatever h is.
    slope, error = bellman.r + bellman.drift(h), bellman.rounding(h)

    def throughout_class(holds: Bools) -> Bools:
        return (closed >= 0) & ~np.isin(closed, closed[~holds])

    idle = throughout_class(followed.r == 0)
    gaining = throughout_class((slope > error)[policy]) | throughout_class(followed.r >= 0) & ~idle
    minus = can_reach(followed, (closed >= 0) & ~idle & ~gaining)
    plus = can_reach(followed, gaining) & ~minus
    finite = ~plus & ~minus

    risks_minus = bellman.any_arrow(minus[bellman.target])
    reaches_plus = bellman.any_arrow(plus[bellman.target])
    if (reaches_plus & (risks_minus | ~plus[bellman.owner])).any():
        return None  # A gamble between the two infinities has to be weighed exactly.
    if minus.any():
        looping, _label = end_components(bellman, minus[bellman.owner])
        if (slope >= -error)[looping].any() or can_surely_reach(bellman, finite)[minus].any():
            return None
    sign = plus.astype(float) - minus
    gain = sign * np.maximum(np.abs(candidate.gain), np.finfo(float).tiny)
    if not finite.any():
        return Certificate(replace(candidate, gain=gain), 0.0)

    usable = finite[bellman.owner] & ~risks_minus
    h, bound = _finite_bound(bellman, candidate, usable, idle)
    if math.isinf(bound) and (bellman.r[end_components(bellman, usable)[0]] > 0).any():
        return None
    return Certificate(replace(candidate, gain=gain, bias=h), bound)


def _finite_bound(
    bellman: Bellman, candidate: Evaluation, usable: Bools, idle: Bools
) -> tuple[Floats, float]:
    """Find a small e and step counts w with h - e w <= v* <= h + e w.

    Where a policy can wander for ever at no reward, h and w are made level, so those free rows
    hold with equality. Every other row must satisfy r + P(h + e w) < h + e w.
    """
    policy = candidate.policy
    free, label = end_components(bellman, usable & (bellman.r == 0))
    h = _levelled(candidate.bias, label)
    slope, error = bellman.r + bellman.drift(h), bellman.rounding(h)
    counted = usable & ~free
    chosen = np.zeros(len(usable), bool)
    chosen[policy] = True
    excess = np.where(chosen, np.abs(slope), slope) + error + np.finfo(float).tiny
    # Wandering for ever is worth 0: h may not be below that, nor above it where the policy does.
    offset = max(-h[bellman.owner[free]].min(initial=0), np.abs(h[idle]).max(initial=0))

    near = counted & (chosen | (excess > 0))
    for _attempt in range(8):
        try:
            w = _levelled(_most_steps(bellman, near | free | chosen, near, policy), label)
        except Singular:
            break
        progress = -bellman.drift(w) - bellman.rounding(w, with_reward=False)
        if (progress[near] <= 0).any():
            break
        e = _MARGIN * (excess[near] / progress[near]).max(initial=0)
        failing = counted & ~near & (excess >= e * progress)
        if not failing.any():
            return h, float(_MARGIN * (e * np.ptp(np.append(w, 0)) + offset))
        near |= failing
    return h, math.inf


def _most_steps(bellman: Bellman, allowed: Bools, counted: Bools, policy: Ints) -> Floats:
    rows = np.flatnonzero(allowed)
    steps = counted[rows].astype(float)
    counting = replace(bellman.only(rows), r=steps, r_size=steps)
    return policy_iteration(counting, np.searchsorted(rows, policy)).bias


def _levelled(x: Floats, label: Ints) -> Floats:
    highest = np.full(label.max() + 1, -np.inf)
    np.maximum.at(highest, label, x)
    return highest[label]
