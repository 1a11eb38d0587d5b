"""Policy iteration where arrows join only near neighbours in some order, as in a queue."""

import numpy as np
lazy from scipy.linalg import solve_banded

from mdpstudio.model.model import Floats
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.jit import compiled
from mdpstudio.solvers.large.arrays import Arrays, Places
from mdpstudio.solvers.large.backups import Backups
from mdpstudio.solvers.large.ordering import Order

WIDEST = 12
_MOST_ROUNDS = 50


def policy_iteration(
    m: Arrays, order: Order, width: int, backups: Backups, v: Floats, aim: float
) -> Floats:
    """From these values, until the residual is within the aim or the policy stays as it is."""
    band, r, before = np.empty((2 * width + 1, len(v))), np.empty(len(v)), m.row_to
    for _round in range(_MOST_ROUNDS):
        checkpoint()
        backups.sweep(v)
        if max(backups.high, -backups.low) <= aim or np.array_equal(before, backups.choice):
            break
        band[:], before = 0, backups.choice.copy()
        _fill(m, order.place, before, band, r)
        v = solve_banded((width, width), band, r, True, True, False)[order.place]
    return v


@compiled
def _fill(m: Arrays, place: Places, choice: Places, band: Floats, r: Floats) -> None:
    """I − γP, by diagonals."""
    width = len(band) // 2
    for state in range(len(choice)):
        row, i = choice[state], np.int64(place[state])
        band[width, i] += 1
        r[i], gamma = m.r[row], 0.0 if m.terminal[state] else m.gamma
        for arrow in range(m.arrow_from[row], m.arrow_to[row]):
            j = np.int64(place[m.target[arrow]])
            band[width + i - j, j] -= gamma * m.p[arrow]
