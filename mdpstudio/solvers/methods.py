"""The table of methods that can be watched."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.solvers import value_iteration
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.value_iteration import Sweep


class Method(NamedTuple):
    name: str
    title: str
    evaluation_title: str  # What the method is called when it follows a given policy.
    sweeps: Callable[[Bellman, Floats, bool], Iterator[Sweep]]
    reads_newest: bool


VALUE_ITERATION = Method(
    "value-iteration",
    _("Value iteration, synchronous"),
    _("Policy evaluation, synchronous"),
    value_iteration.synchronous,
    reads_newest=False,
)
IN_PLACE = Method(
    "value-iteration-in-place",
    _("Value iteration, in place"),
    _("Policy evaluation, in place"),
    value_iteration.in_place,
    reads_newest=True,
)
METHODS = {method.name: method for method in (VALUE_ITERATION, IN_PLACE)}
