"""The options of `solve`, shared by the command, the Python function and rendering."""

from dataclasses import replace

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.methods import METHODS, VALUE_ITERATION
from mdpstudio.solvers.run import Ending, Run
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE, Solution
from mdpstudio.solvers.true_values import true_values

DIRECT = "policy-iteration"
MOST_SWEEPS_ASKED = 1_000_000


def solve_model(
    model: Model,
    tolerance: float = DEFAULT_TOLERANCE,
    method: str | None = None,
    policy: str | None = None,
    sweeps: int | None = None,
) -> Solution:
    _check_options(tolerance, method, policy, sweeps)
    truth = true_values(model, policy == "uniform", tolerance)
    if sweeps is None and method not in METHODS:
        return truth

    run = Run(truth, METHODS[method or VALUE_ITERATION.name], tolerance, 100_000)
    run.extend(MOST_SWEEPS_ASKED if sweeps is None else sweeps, past_ending=sweeps is not None)
    notices = (*truth.notices, *filter(None, [run.warning()]))
    if sweeps is None and run.ending is not Ending.CONVERGED:
        return replace(truth, notices=(*notices, _("These are the true values, found directly.")))
    frame = run.frame(run.length)
    swept = replace(
        truth,
        values=frame.values,
        row_values=frame.q,
        method=run.method.name,
        iterations=run.length,
        error_bound=frame.error_bound,
        loops=(),
        notices=notices,
    )
    if sweeps is None:
        return swept  # It keeps the true policy, since a greedy one may not earn the values.
    best = frame.best_rows if sweeps else ~frame.best_rows  # Before any sweep, all are alike.
    chosen = None if run.uniform else Bellman.of(model).first_of(best)
    q = frame.q if sweeps else 0 * frame.q + 0.0
    return replace(swept, best_rows=best, chosen_rows=chosen, row_values=q)


def _check_options(
    tolerance: float, method: str | None, policy: str | None, sweeps: int | None
) -> None:
    if not 0 < tolerance < float("inf"):
        raise InputError(_("The tolerance must be a number above 0."))
    if method not in (None, DIRECT, *METHODS):
        message = _('There is no method "{name}". Choose from: {names}.')
        raise InputError(message.format(name=method, names=", ".join([DIRECT, *METHODS])))
    if policy not in (None, "optimal", "uniform"):
        message = _('There is no policy "{name}". Choose optimal or uniform.')
        raise InputError(message.format(name=policy))
    if sweeps is None:
        return
    if not 0 <= sweeps <= MOST_SWEEPS_ASKED or sweeps % 1:
        message = _("The number of sweeps must be a whole number from 0 to {n}.")
        raise InputError(message.format(n=MOST_SWEEPS_ASKED))
    if method == DIRECT:
        raise InputError(_("Policy iteration makes no sweeps. Leave out one of the two options."))
