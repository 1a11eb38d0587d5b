"""What every method that can be watched is given, and what it yields."""

from collections.abc import Mapping
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Bools, Model
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Bellman, Numbers, as_floats, signed

_TIE = 1e-13


class Options(NamedTuple):
    horizon: int = 5
    evaluations: int = 3  # The sweeps between two improvements of modified policy iteration.
    start: Fraction = Fraction(0)  # Every state's starting value,
    starts: Mapping[int, Fraction] = frozendict()  # but for these.

    def starting_values(self, model: Model, bellman: Bellman) -> Numbers:
        """Terminal states hold their value from the start."""
        v = bellman.filled(self.start, len(model.states))
        v[list(self.starts)] = list(self.starts.values())
        return np.where(model.terminal, bellman.r[bellman.first_row[:-1]], signed(model, v))


class Task(NamedTuple):
    bellman: Bellman
    options: Options = Options()
    damped: bool = False  # Relative value iteration takes half steps.


class Phase(Enum):
    BACK_UP = auto()  # v is the best q or, under a policy, its mean.
    SOLVE = auto()  # v is the policy's true value, found at one stroke.
    IMPROVE = auto()  # The policy turns greedy, and v stays.


class Sweep(NamedTuple):
    """All that the next sweep needs. Its arrays are its own, so no later one can change them."""

    q: Numbers
    v: Numbers
    policy: Policy | None = None
    phase: Phase = Phase.BACK_UP
    round: int = 0  # Of evaluating and improving.
    turn: int = 0  # Which of its round's sweeps this is.
    gain: Numbers | None = None  # Each state's estimate, in relative value iteration.
    offset: float | Fraction = 0  # What was taken off every q there.

    def in_floats(self) -> Sweep:
        gain = None if self.gain is None else as_floats(self.gain)
        q, v = as_floats(self.q), as_floats(self.v)
        return self._replace(q=q, v=v, gain=gain, offset=float(self.offset))


def tied_best(bellman: Bellman, q: Numbers, v: Numbers) -> Bools:
    """The rows with their state's highest q, float noise aside."""
    top = bellman.greedy(q)[bellman.owner]
    if q.dtype == object:
        return np.asarray(q == q[top])
    size = bellman.r_size + bellman.ahead(np.abs(np.where(np.isinf(v), 0, v)))
    return np.asarray(q >= q[top] - _TIE * (size + size[top]))
