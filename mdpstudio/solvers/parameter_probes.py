"""One policy tried at one value of a parameter, within a counted budget."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.model.rows import ExactRow
from mdpstudio.solvers.bellman import Bellman, as_floats, limit, signed
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.exact_chain import Budget, TooCostly
from mdpstudio.solvers.float_chain import Experience, Singular
from mdpstudio.solvers.policy_iteration import Evaluation, advantage, evaluate, policy_iteration
from mdpstudio.solvers.true_values import true_values

MOST_STATES = 110
_BUDGET = 2_500_000  # The costs below are roughly microseconds.
_MOST_STEPS = 1e8  # Floats are not trusted with a chain that takes longer to settle.


@dataclass(frozen=True, eq=False)
class Probe:
    policy: Ints
    v: Floats
    q: Floats
    # Each row's advantage in gain, in bias and in the next term. What is only noise is 0.
    leads: Floats
    noise: Floats  # For each term.

    @property
    def deciding(self) -> Bools:
        """Each row's first term that is not 0."""
        nonzero = self.leads != 0
        first: Bools = nonzero & (nonzero.cumsum(axis=0) == 1)
        return first

    @property
    def beaten(self) -> bool:
        return bool((self.leads[self.deciding] > 0).any())


class Prober:
    """Raises TooCostly for a model that is too large, and when the budget is spent."""

    def __init__(self, model_at: Callable[[Fraction], Model | None]) -> None:
        self._model_at, self._left = model_at, _BUDGET
        self._models: dict[Fraction, Model | None] = {}
        self._compiling = 300

    def model(self, x: Fraction) -> Model | None:
        if x not in self._models:
            self._spend(self._compiling)
            self._models[x] = model = self._model_at(x)
            if model is not None:
                if len(model.states) > MOST_STATES:
                    raise TooCostly
                self._compiling = 300 + 12 * len(model.r) + 2 * len(model.target)
        return self._models[x]

    def probe(self, model: Model, policy: Ints | None, improve: bool) -> Probe:
        """Of this policy or, with `improve`, of the best one, which is sought from there."""
        bellman = Bellman.of(model)
        policy = bellman.greedy(bellman.r) if policy is None else policy
        with suppress(Singular):
            result = self._evaluated(bellman, policy, improve)
            size, gain = bellman.r_size.max(), np.abs(result.gain)
            # A gain of 1e-17 may be 0.1 + 0.2 - 0.3, and must not be drawn as an infinity.
            doubtful = ((gain > 0) & (gain < 1e-13 * size)).any()
            if not doubtful and np.abs(result.bias).max() <= _MOST_STEPS * size:
                return _probe(model, bellman, result)
        bellman = Bellman.of(self._metered(model), exact=True)
        return _probe(model, bellman, self._evaluated(bellman, policy, improve))

    def best_rows(self, model: Model, near: Probe) -> Bools:
        """Exact or certified, unlike a probe."""
        self._spend(3000 + 2 * len(model.states) ** 2 // 3)
        size = np.abs(near.v[np.isfinite(near.v)]).max(initial=1)
        return true_values(self._metered(model), tolerance=1e-7 * size).best_rows

    def _evaluated(self, bellman: Bellman, policy: Ints, improve: bool) -> Evaluation:
        if improve:
            result = policy_iteration(bellman, policy, best_bias=True)
        else:
            result = evaluate(bellman, policy, Experience(), Budget())
        each = (400 + bellman.n_states**2 // 20) * (2 if bellman.discount == 1 else 1)
        self._spend(result.rounds * each)
        return result

    def _metered(self, model: Model) -> Model:
        """Solving in fractions is paid for wherever it begins, by the rows that it reads."""

        def exact_row(row: int) -> ExactRow:
            self._spend(100 + 10 * len(model.states))
            return model.exact_row(row)

        return replace(model, exact_row=exact_row)

    def _spend(self, cost: int) -> None:
        checkpoint()
        self._left -= cost
        if self._left < 0:
            raise TooCostly


def _probe(model: Model, bellman: Bellman, result: Evaluation) -> Probe:
    leads, noise = np.zeros((3, len(model.r))), np.zeros(3)
    for term in (1,) if bellman.discount < 1 else range(3):
        leads[term], noise[term] = advantage(bellman, result, term)
    if not bellman.exact:
        # Twice what policy iteration ignores, so that its result is never found beaten.
        # The floor is for a bias that is all noise, and for the term that is made from it.
        noise = 2 * noise + bellman.r_size.max() * np.array([0, 1e-15, 1e-13])
    leads[np.abs(leads) <= noise[:, None]] = 0
    v = limit(result.gain, result.bias)
    q = limit(bellman.ahead(result.gain), bellman.q(result.bias))
    return Probe(
        result.policy, signed(model, as_floats(v)), signed(model, as_floats(q)), leads, noise
    )
