"""The mean of returns as they come in, with its 95% confidence interval (Student's t)."""

from functools import cache
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from mdpstudio.model.model import Floats

_MOST_FREEDOM = 5000  # Beyond it, Student's t hardly moves.


class Sums(NamedTuple):
    """Taken about the first return, so that a large mean does not drown the spread."""

    n: int = 0
    origin: float = 0
    total: float = 0
    squares: float = 0


class RunningMean(NamedTuple):
    """After each return: the mean, and half the width of its interval."""

    mean: Floats
    margin: Floats
    sums: Sums  # To go on from.


def running_mean(returns: Floats, before: Sums | None = None) -> RunningMean:
    """The same to the last bit, whether the returns come all at once or in parts."""
    known, origin, total, squares = before or Sums(origin=returns[0])
    x, n = returns - origin, known + np.arange(1, len(returns) + 1)
    totals, all_squares = (
        np.cumsum(np.append(total, x))[1:],
        np.cumsum(np.append(squares, x * x))[1:],
    )
    mean, freedom = totals / n, np.maximum(n - 1, 1)
    variance = np.maximum(all_squares - n * mean**2, 0) / freedom
    student = _student(1 << min(int(n[-1]), _MOST_FREEDOM).bit_length())[
        np.minimum(freedom, _MOST_FREEDOM) - 1
    ]
    margin = np.where(n > 1, student * np.sqrt(variance / n), np.inf)
    return RunningMean(mean + origin, margin, Sums(int(n[-1]), origin, totals[-1], all_squares[-1]))


@cache
def _student(most: int) -> Floats:
    """The 97.5% point for each degree of freedom."""
    return stdtrit(np.arange(1.0, most + 1), 0.975)
