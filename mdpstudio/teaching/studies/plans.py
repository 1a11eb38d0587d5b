"""What each belief is worth. A search proves that only for the belief from which it starts."""

from contextlib import suppress
from time import monotonic
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import StudioError
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import rounded
from mdpstudio.solvers.beliefs import Hidden
from mdpstudio.solvers.bounding import HIDDEN_TOLERANCE, first_action, outward_text
from mdpstudio.solvers.hidden.pomdp import Vectors
from mdpstudio.solvers.hidden.search import Bounds

_AT_FIRST, _EACH, _A_MOMENT = 2, 0.6, 1.5  # Seconds of search.
_ALLOWANCE = 1e-8  # More than a search takes off for rounding, which would turn 2 into 1.99.


class Worth(NamedTuple):
    value: float  # Signed so that more is better. Some policy earns it.
    is_optimal: bool


class Plans:
    def __init__(self, hidden: Hidden, first: Bounds) -> None:
        self.hidden, self.first = hidden, first
        self._found = {_key(hidden.start): first}
        self._deadline = 0.0

    @staticmethod
    def of(hidden: Hidden) -> Plans | None:
        with suppress(StudioError):  # Beliefs can be followed all the same.
            return Plans(hidden, _searched(hidden, hidden.start, _AT_FIRST))
        return None

    def allow_time(self) -> None:
        """Where even the start was too hard, other searches would only keep the user waiting."""
        self._deadline = monotonic() + _A_MOMENT * _is_tight(self.first)

    def best(self, belief: Floats) -> int:
        return first_action(self.hidden, self._vectors(belief), belief)

    def value(self, belief: Floats) -> Worth:
        key = _key(belief)
        if key not in self._found and monotonic() < self._deadline:
            self._found[key] = _searched(self.hidden, belief, _EACH)
        is_optimal = key in self._found and _is_tight(self._found[key])
        return Worth(self._vectors(belief).value(belief), is_optimal)

    def action_value(self, belief: Floats, action: int) -> Worth:
        hidden = self.hidden
        weights = hidden.weights(hidden.predicted(belief, action), action).T
        later = [(each.sum(), self.value(each / each.sum())) for each in weights if each.any()]
        expected = sum(chance * worth.value for chance, worth in later)
        value = hidden.reward(belief, action) + float(hidden.model.discount) * expected
        return Worth(value, all(worth.is_optimal for _chance, worth in later))

    def text(self, worth: Worth) -> str:
        if worth.is_optimal:
            return rounded(round(self.hidden.sign * worth.value, 6) + 0)
        is_cost = self.hidden.sign < 0
        sure = self.hidden.sign * (worth.value + _ALLOWANCE)
        return ("≤" if is_cost else "≥") + outward_text(sure, 2, is_upper=is_cost)

    def _vectors(self, belief: Floats) -> Vectors:
        own = self._found.get(_key(belief), self.first).vectors
        return max(self.first.vectors, own, key=lambda vectors: vectors.value(belief))


def _searched(hidden: Hidden, belief: Floats, seconds: float) -> Bounds:
    for bounds in hidden.search(HIDDEN_TOLERANCE / 10, belief):
        if bounds.seconds > seconds * (0.1 if _is_tight(bounds) else 1):
            break
    return bounds


def _is_tight(bounds: Bounds) -> bool:
    return bounds.upper - bounds.lower <= HIDDEN_TOLERANCE


def _key(belief: Floats) -> bytes:
    return (np.round(belief, 12) + 0).tobytes()
