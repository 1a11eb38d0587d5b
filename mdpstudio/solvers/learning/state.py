"""All that the learning loop reads and writes, as plain arrays, so that it can be compiled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdpstudio.model.model import Bools, Floats, Ints


class World(NamedTuple):
    """Rewards are signed so that more is better. The agent sees only what is drawn from it."""

    first_row: Ints
    owner: Ints
    first_arrow: Ints
    row_of: Ints
    target: Ints
    edge: Floats  # Each arrow's cumulative probability within its row.
    reward: Floats
    terminal: Bools
    final: Floats  # What each terminal state pays.
    start_edge: Floats
    policy_edge: Floats  # Each row's cumulative chance within its state.
    live_rows: Ints
    live_states: Ints
    gamma: float
    low: float  # The range of the rewards.
    high: float
    truth: Floats  # For scoring alone: the true value of each state, and each arm's regret.
    regret: Floats
    scored: int  # The states that are not terminal and have a finite value.


class Rule(NamedTuple):
    target: int
    choice: int
    alpha: float  # 0 for 1/n.
    epsilon: float
    decay: float  # The factor on ε for each episode; 0 for ε / k.
    trace_decay: float
    planning: int
    confidence: float
    exploring_starts: bool
    limit: int


class Mind(NamedTuple):
    clock: NDArray[np.int64]
    gauge: Floats
    value: Floats  # Two tables, of which Double Q-learning alone uses the second.
    updates: Floats  # Of each entry.
    visits: Floats  # Of each row.
    seen: Floats  # How often each arrow has been taken.
    trace: Floats
    traced: Ints  # The states that have a trace.
    known: Ints  # The rows that have been taken.
    first_time: Ints
    episode: Ints  # Its arrows so far.
    squares: Floats  # The squared error of each block of states, or -1.
    log: Floats

    def copy(self) -> Mind:
        return Mind(*[array.copy() for array in self])  # type: ignore[arg-type]
