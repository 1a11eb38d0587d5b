"""The table of methods that can be watched."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from mdpstudio.i18n import _
from mdpstudio.solvers import improvement, value_iteration
from mdpstudio.solvers.sweep import Sweep, Task


class Criterion(Enum):
    DISCOUNTED = auto()
    HORIZON = auto()
    AVERAGE = auto()


class Method(NamedTuple):
    name: str
    title: str
    sweeps: Callable[[Task, Sweep], Iterator[Sweep]] = value_iteration.synchronous
    criterion: Criterion = Criterion.DISCOUNTED
    reads_newest: bool = False
    keeps_q: bool = False  # It is q that is remembered from sweep to sweep, and shown.
    improves: bool = False  # A given policy is where it starts, not what it evaluates.
    solves: bool = False  # It evaluates by a linear solve, so it has no starting values.


VALUE_ITERATION = Method("value-iteration", _("Value iteration, synchronous"))
IN_PLACE = Method(
    "value-iteration-in-place",
    _("Value iteration, in place"),
    value_iteration.in_place,
    reads_newest=True,
)
EVALUATION = Method("iterative-policy-evaluation", _("Policy evaluation, synchronous"))
EVALUATION_IN_PLACE = IN_PLACE._replace(
    name="iterative-policy-evaluation-in-place", title=_("Policy evaluation, in place")
)
POLICY_ITERATION = Method(
    "policy-iteration",
    _("Policy iteration"),
    improvement.policy_iteration,
    improves=True,
    solves=True,
)
MODIFIED = Method(
    "modified-policy-iteration",
    _("Modified policy iteration"),
    improvement.modified_policy_iteration,
    improves=True,
)
Q_ITERATION = Method("q-value-iteration", _("Q-value iteration"), keeps_q=True)
BACKWARD = Method(
    "backward-induction", _("Finite horizon: backward induction"), criterion=Criterion.HORIZON
)
RELATIVE = Method(
    "relative-value-iteration",
    _("Average reward: relative value iteration"),
    value_iteration.relative,
    Criterion.AVERAGE,
)
METHODS = {
    method.name: method
    for method in (
        *(VALUE_ITERATION, IN_PLACE, EVALUATION, EVALUATION_IN_PLACE),
        *(POLICY_ITERATION, MODIFIED, Q_ITERATION, BACKWARD, RELATIVE),
    )
}
# The same sweeps go by another name when they follow a given policy.
EVALUATING = {VALUE_ITERATION: EVALUATION, IN_PLACE: EVALUATION_IN_PLACE}
