"""The functions of `api`, for models with a hidden state, continuous time or no end of states."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.compiling import require_valid
from mdpstudio.model.document import DEFAULT_DISCOUNT
from mdpstudio.model.regulator import checked_system, typed_system
from mdpstudio.model.validation import read_discount
from mdpstudio.process import Discount, Process
from mdpstudio.solvers.bounding import HIDDEN_TOLERANCE, USUAL_SECONDS, solve_endless, solve_hidden
from mdpstudio.solvers.exploration import Endless, Moves, endless_of
from mdpstudio.solvers.riccati import Control, best_control
from mdpstudio.solvers.solution import DEFAULT_TOLERANCE
lazy from mdpstudio.model.rates import Rates
lazy from mdpstudio.solvers.beliefs import Hidden
lazy from mdpstudio.solvers.continuous import solve_rates, with_notices

__all__ = ["from_rule", "lqr"]


def from_rule(
    start: Hashable,
    moves: Moves,
    discount: Discount = DEFAULT_DISCOUNT,
    *,
    reward_bound: float,
    minimise: bool = False,
) -> Endless:
    """A model that may be infinite. `solve` explores it, and bounds the value of the start.

    `moves(s)` yields (action, next state, probability, reward), and nothing for a terminal state.
    No reward may be larger in size than `reward_bound`.
    """
    if not 0 <= reward_bound < math.inf:
        raise InputError(_("The reward bound must be a number of 0 or more."))
    return Endless(start, moves, read_discount(str(discount)), float(reward_bound), minimise)


def lqr(A: Any, B: Any, Q: Any, R: Any, continuous: bool = False) -> Control:
    """The best control of x′ = Ax + Bu at a cost of xᵀQx + uᵀRu. Raises ModelError."""
    return best_control(checked_system(A, B, Q, R, continuous))


def solve_extended(model: Process | Endless, options: Mapping[str, Any]) -> Any:
    """`options` are those that were given."""
    seconds = options.get("time_limit", USUAL_SECONDS)
    if isinstance(model, Endless):
        _only(options, _("An endless model"), "tolerance", "time_limit", "discount")
        gamma = read_discount(str(options.get("discount", model.discount)))
        tolerance = options.get("tolerance", DEFAULT_TOLERANCE)
        return solve_endless(model._replace(discount=gamma), tolerance, seconds)
    if model._cargo.continuous and not model._own.regulator:
        _only(
            options,
            _("A model in continuous time"),
            "tolerance",
            "method",
            "policy",
            "sweeps",
            "criterion",
            "exact",
        )
        return solve_rates(rates_of(model), **options)
    require_valid(checked := model._cargo.checked)
    if regulator := checked.document.regulator:
        _only(options, _("A regulator"))
        document = checked.document
        return best_control(typed_system(regulator, document.continuous, document.scope))
    if checked.document.rule:
        return solve_extended(endless_of(checked.document), options)
    _only(options, _("A model with a hidden state"), "tolerance", "time_limit", "horizon")
    tolerance = options.get("tolerance", HIDDEN_TOLERANCE)
    return solve_hidden(Hidden(model._noted), tolerance, seconds, options.get("horizon"))


def rates_of(model: Process) -> Rates:
    return with_notices(model._cargo.rates, model.notices)


def _only(options: Mapping[str, Any], what: str, *allowed: str) -> None:
    for name in options.keys() - {*allowed}:
        message = _('{what} does not take the option "{name}".')
        raise InputError(message.format(what=what, name=name))
