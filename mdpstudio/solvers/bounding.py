"""What `solve` returns where only the start's value is sought: a hidden state, or endless ones."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.columns import Columns
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import bound_text, typeset
from mdpstudio.solvers.exploration import Endless, Explored, explore
from mdpstudio.solvers.horizon import LONGEST_HORIZON
from mdpstudio.solvers.limits import require_whole
lazy from mdpstudio.solvers.beliefs import Hidden
lazy from mdpstudio.solvers.hidden.pomdp import Vectors

HIDDEN_TOLERANCE, USUAL_SECONDS = 1e-3, 10
_DIGITS = 14  # Those of a float that are not noise.


@dataclass(frozen=True, eq=False, kw_only=True)
class Bounded:
    """The true value of the start is between the bounds. `action` is the first to take."""

    lower: float
    upper: float
    action: str
    discount: float
    method: str
    horizon: int | None = None
    notices: tuple[str, ...] = ()
    # Of a hidden state with no horizon: each action with its α-vector over the model's states.
    vectors: tuple[tuple[str, Floats], ...] = field(default=(), repr=False)
    # Of an endless model: the action in each state that was explored.
    policy: dict[str, Any] = field(default_factory=dict, repr=False)
    explored: Columns | None = field(default=None, repr=False)

    @property
    def error_bound(self) -> float:
        return self.upper - self.lower


def ordered(hidden: Hidden, lower: float, upper: float) -> tuple[float, float]:
    """In the model's own sign."""
    return (lower, upper) if hidden.sign > 0 else (0 - upper, 0 - lower)


def outward_text(bound: float, places: int, is_upper: bool) -> str:
    """A lower or an upper bound, rounded so that it still holds."""
    number = Decimal(repr(float(bound)))
    step = Decimal(1).scaleb(max(-places, number.adjusted() - _DIGITS + 1))
    number = (number.quantize(step, ROUND_CEILING if is_upper else ROUND_FLOOR) + 0).normalize()
    text = f"{number:f}" if number.adjusted() < _DIGITS else f"{number:e}".replace("e+", "e")
    return typeset(text if number else "0")


def first_action(hidden: Hidden, vectors: Vectors, belief: Floats) -> int:
    return hidden.meant(int(vectors.actions[vectors.best(belief)]), belief)


def solve_hidden(hidden: Hidden, tolerance: float, seconds: float, horizon: int | None) -> Bounded:
    model = hidden.model
    shared: dict[str, Any] = {
        "discount": float(model.discount),
        "notices": (*model.notices, *start_notice(hidden)),
    }
    if horizon is not None:
        require_whole(horizon, _("The horizon"), 1, LONGEST_HORIZON)
        value, action = hidden.horizon_value(horizon)
        lower, upper = ordered(hidden, value, value)
        name = hidden.actions[action]
        return Bounded(
            lower=lower, upper=upper, action=name, method="exact", horizon=horizon, **shared
        )
    found = _last(lambda: hidden.search(tolerance), tolerance, seconds)
    lower, upper = ordered(hidden, found.lower, found.upper)
    names = [hidden.actions[action] for action in found.vectors.actions.tolist()]
    result = Bounded(
        lower=lower,
        upper=upper,
        action=hidden.actions[first_action(hidden, found.vectors, hidden.start)],
        method="point-based",
        vectors=tuple(zip(names, hidden.sign * found.vectors.alphas, strict=True)),
        **shared,
    )
    return _with_shortfall(result, tolerance)


def solve_endless(model: Endless, tolerance: float, seconds: float) -> Bounded:
    found: Explored = _last(lambda: explore(model, tolerance), tolerance, seconds)
    policy: dict[str, Any] = found.wary.policy
    result = Bounded(
        lower=float(found.lower[0]),
        upper=float(found.upper[0]),
        action=policy.get(found.columns.states[0], ""),
        discount=float(model.discount),
        method="exploration",
        notices=found.wary.model.notices,
        policy=policy,
        explored=found.columns,
    )
    return _with_shortfall(result, tolerance)


def start_notice(hidden: Hidden) -> list[str]:
    text = _("No start is marked, so every state is believed equally likely at first.")
    return [] if hidden.model.start.any() else [text]


def check_limits(tolerance: float, seconds: float) -> None:
    if not 0 < tolerance < math.inf:
        raise InputError(_("The tolerance must be a number above 0."))
    if not seconds >= 0:
        raise InputError(_("The time limit must be a number of seconds."))


def _last[T](begin: Callable[[], Iterator[T]], tolerance: float, seconds: float) -> T:
    """Ctrl+C stops the search as the time limit does, once there is something to show."""
    check_limits(tolerance, seconds)
    deadline, rounds = time.monotonic() + seconds, begin()
    found = next(rounds)
    try:
        while time.monotonic() < deadline:
            found = next(rounds)
    except StopIteration, KeyboardInterrupt:
        pass
    return found


def _with_shortfall(result: Bounded, tolerance: float) -> Bounded:
    if result.error_bound <= tolerance:
        return result
    text = _("It stopped with the bounds {gap} apart. They hold, and more time may narrow them.")
    notice = text.format(gap=bound_text(result.error_bound))
    return replace(result, notices=(*result.notices, notice))
