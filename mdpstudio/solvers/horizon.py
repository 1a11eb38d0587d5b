"""A finite horizon, solved by backward induction."""

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import EPSILON, Bellman, signed
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Solution
from mdpstudio.solvers.sweep import Options, tied_best
from mdpstudio.solvers.value_iteration import backed_up
lazy from mdpstudio.solvers import explanations
lazy from mdpstudio.solvers.exact_chain import Budget
lazy from mdpstudio.solvers.true_values import require_exact_size

LONGEST_HORIZON = 100_000
_MOST_BACKUPS = 3e8  # Steps times arrows.


def backward_induction(
    model: Model,
    options: Options,
    policy: Policy | None = None,
    exact: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
) -> Solution:
    """The values with all steps still to go. After the last, a state pays its starting value."""
    steps, longest = options.horizon, min(LONGEST_HORIZON, int(_MOST_BACKUPS / len(model.target)))
    if not 0 <= steps <= longest or steps % 1:
        message = _("The horizon must be a whole number from 0 to {n} for a model of this size.")
        raise InputError(message.format(n=longest))
    if exact:
        require_exact_size(model)
    bellman, budget = Bellman.of(model, exact), Budget()
    v, q = options.starting_values(model, bellman), bellman.filled(0, len(model.r))
    bound = 0.0 if exact else EPSILON * np.abs(v).max()
    stages = np.empty((int(steps), len(q)), bool)
    terms = np.diff(model.first_arrow).max() + np.diff(model.first_row).max() + 16
    for time in reversed(range(len(stages))):
        checkpoint()
        if exact:
            budget.spend(bellman.operations(v), max(v, key=lambda x: x.denominator))
        else:
            size = bellman.r_size.max() + np.abs(v).max()
            bound = float(model.discount) * bound + terms * EPSILON * size
        q, v = backed_up(bellman, v, policy)[:2]
        stages[time] = tied_best(bellman, q, v)
    best = stages[0] if steps else np.ones(len(q), bool)
    return Solution(
        model,
        values=signed(model, v),
        rows=signed(model, q),
        best_rows=best,
        followed=policy or Policy.choosing(model, bellman.first_of(best), OPTIMAL),
        method="backward-induction",
        iterations=len(stages),
        error_bound=float(bound),
        stages=stages,
        notices=(*model.notices, *explanations.tolerance_missed(bound, tolerance)),
    )
