"""Value iteration, sweep by sweep (Sutton and Barto, section 4.4).

q_k(s, a) = r(s, a) + gamma * sum_s' p(s' | s, a) v(s'),  v_k(s) = max_a q_k(s, a).
With the mean over actions in place of the maximum, it evaluates the uniform random policy.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Floats
from mdpstudio.solvers.bellman import Bellman

# Relative to the terms of a sum, a result this small is rounding: 0.1 + 0.2 - 0.3 is 0.
NOISE = 2e-15


class Sweep(NamedTuple):
    """Every sweep has arrays of its own, so that a later one cannot change an earlier one."""

    q: Floats
    v: Floats


def synchronous(bellman: Bellman, v: Floats, uniform: bool) -> Iterator[Sweep]:
    """Every backup reads the previous sweep, so k sweeps give the values of a k-step horizon."""
    counts = np.diff(bellman.first_row)
    while True:
        ahead = bellman.ahead(v)
        q = bellman.r + ahead
        q[np.abs(q) <= NOISE * np.abs(ahead)] = 0
        v = np.add.reduceat(q, bellman.first_row[:-1]) / counts if uniform else bellman.best(q)
        yield Sweep(q, v)


def in_place(bellman: Bellman, start: Floats, uniform: bool) -> Iterator[Sweep]:
    """Every backup reads the newest values, those of this sweep included."""
    # Each state waits for the one before it, and plain lists are faster than numpy at that.
    arrows = list(zip(bellman.p.tolist(), bellman.target.tolist(), strict=True))
    first_arrow, first_row = bellman.first_arrow.tolist(), bellman.first_row.tolist()
    rows = [
        (r, gamma, arrows[first_arrow[i] : first_arrow[i + 1]])
        for i, (r, gamma) in enumerate(zip(bellman.r.tolist(), bellman.gamma.tolist(), strict=True))
    ]
    v = start.tolist()
    while True:
        q: list[float] = []
        for s in range(len(v)):
            for r, gamma, outcomes in rows[first_row[s] : first_row[s + 1]]:
                ahead = gamma * sum([p * v[t] for p, t in outcomes])
                q.append(r + ahead if abs(r + ahead) > NOISE * abs(ahead) else 0.0)
            own = q[first_row[s] :]
            v[s] = sum(own) / len(own) if uniform else max(own)
        yield Sweep(np.array(q), np.array(v))
