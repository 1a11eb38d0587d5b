"""Policy iteration for every discount, in floats or in exact fractions.

Below discount 1 this is Howard's method. At 1, a policy's discounted value expands as
g / (1 - gamma) + h + O(1 - gamma): gain g, bias h, and a next term w. Improving on g, then h, then
w ends at a bias-optimal policy, for periodic and multichain models too (Puterman, Markov Decision
Processes, chapter 10).
"""

from dataclasses import dataclass

import numpy as np

from mdpstudio.model.model import Bools, Ints
from mdpstudio.solvers.bellman import EPSILON, Bellman, Numbers
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.chains import Chain
from mdpstudio.solvers.exact_chain import Budget, ExactChain
from mdpstudio.solvers.float_chain import DENSE_STATES, Experience, FloatChain

_MOST_FLOAT_ROUNDS = 2000
_MOST_LOOKAHEAD = 64


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A policy with its values. Below discount 1 the gain is 0 and the bias is the value."""

    policy: Ints  # A row for each state.
    chain: Chain
    gain: Numbers
    bias: Numbers
    rounds: int


def evaluate(
    bellman: Bellman, policy: Ints, experience: Experience, budget: Budget, rounds: int = 1
) -> Evaluation:
    rows = bellman.only(policy)
    chain = ExactChain(rows, budget) if bellman.exact else FloatChain(rows, experience)
    gain = chain.average(rows.r)
    return Evaluation(policy, chain, gain, chain.deviation(rows.r - gain), rounds)


def policy_iteration(bellman: Bellman, policy: Ints, best_bias: bool = False) -> Evaluation:
    """Improve until nothing is better. A float result is a candidate, still to be certified.

    In floats the last term is followed throughout only for `best_bias`.
    """
    experience, budget = Experience(), Budget()
    seen: set[int] = set()
    while True:
        checkpoint()
        seen.add(hash(policy.tobytes()))
        current = evaluate(bellman, policy, experience, budget, len(seen))
        if bellman.exact:
            longest = max(current.bias, key=lambda v: v.denominator)
            budget.spend(2 * bellman.operations(current.bias), longest)
        improved = _improved(bellman, current, best_bias)
        if improved is None:
            return current
        if not bellman.exact:
            if bellman.discount < 1 and len(seen) > 2:
                improved = _looking_ahead(bellman, current, improved)
            if hash(improved.tobytes()) in seen or len(seen) >= _MOST_FLOAT_ROUNDS:
                return current  # Only rounding error is left to chase.
        policy = improved


def advantage(bellman: Bellman, current: Evaluation, term: int) -> tuple[Numbers, float]:
    """How much each row improves on the gain (0), the bias (1) or the next term (2).

    The second result is the size below which a difference is float noise.
    """
    terms = 0 * current.gain, current.gain, current.bias
    x = terms[term + 1] if term < 2 else current.chain.deviation(-current.bias)

    def lead(rows: Bellman) -> Numbers:
        income = rows.r - terms[term][rows.owner] if term == 1 else -terms[term][rows.owner]
        ahead: Numbers = income + rows.drift(x)
        return ahead

    if bellman.exact:
        return lead(bellman), 0
    own = current.chain.rows  # Their lead would be 0 but for rounding.
    size = np.abs(x).max() + (np.abs(own.r).max() if term < 2 else 0)
    return lead(bellman), float(16 * EPSILON * size + 8 * np.abs(lead(own)).max())


def _improved(bellman: Bellman, current: Evaluation, best_bias: bool) -> Ints | None:
    if len(bellman.r) == bellman.n_states:
        return None  # There is nothing to choose.
    # On large models the last term is too ill-conditioned to follow in floats.
    last = 2 if bellman.exact or best_bias or bellman.n_states <= DENSE_STATES else 1
    terms = [1] if bellman.discount < 1 else range(last + 1)
    tied: Bools = np.ones(len(bellman.r), bool)
    for term in terms:
        lead, noise = advantage(bellman, current, term)
        choice = bellman.greedy(np.where(tied, lead, -np.inf))
        better = lead[choice] > noise
        if term == 2 and not (bellman.exact or best_bias):
            # Finite values are certified anyway, and trading near-ties would only blur them.
            better &= current.gain != 0
        if better.any():
            # A state keeps its action unless another is really better, so ties cannot cycle.
            return np.where(better, choice, current.policy)
        tied &= lead >= -noise
    return None


def _looking_ahead(bellman: Bellman, current: Evaluation, improved: Ints) -> Ints:
    """Be greedy after some cheap sweeps, which carry news much further than one round does."""
    v = current.bias
    for _sweep in range(min(2**current.rounds // 2, _MOST_LOOKAHEAD)):
        checkpoint()
        v = bellman.best(bellman.q(v))
    q = bellman.q(v)
    choice = bellman.greedy(q)
    better = q[choice] - q[improved] > 16 * EPSILON * np.abs(v).max()
    ahead = np.where(better, choice, improved)
    return improved if np.array_equal(ahead, current.policy) else ahead
