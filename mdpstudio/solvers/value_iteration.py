"""Value iteration, sweep by sweep (Sutton and Barto, section 4.4).

q_k(s, a) = r(s, a) + gamma * sum_s' p(s' | s, a) v(s'),  v_k(s) = max_a q_k(s, a).
With a policy's mean in place of the maximum, it is iterative policy evaluation (section 4.1).
"""

from collections.abc import Iterator
from operator import mul

import numpy as np

from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.sweep import Sweep, Task

# Relative to the terms of a sum, a result this small is rounding: 0.1 + 0.2 - 0.3 is 0.
NOISE = 2e-15


def backed_up(bellman: Bellman, v: Numbers, policy: Policy | None) -> Sweep:
    ahead = bellman.ahead(v)
    q = _without_noise(bellman.r + ahead, ahead)
    if policy is None:
        return Sweep(q, bellman.best(q))
    return Sweep(q, _without_noise(bellman.mean(q, policy), bellman.mean(abs(q), policy)), policy)


def synchronous(task: Task, last: Sweep) -> Iterator[Sweep]:
    """Every backup reads the previous sweep, so k sweeps give the values of a k-step horizon."""
    while True:
        last = backed_up(task.bellman, last.v, last.policy)
        yield last


def in_place(task: Task, last: Sweep) -> Iterator[Sweep]:
    """Every backup reads the newest values, those of this sweep included."""
    # Each state waits for the one before it, and plain lists are faster than numpy at that.
    bellman, policy = task.bellman, last.policy
    arrows = list(zip(bellman.p.tolist(), bellman.target.tolist(), strict=True))
    first_arrow, first_row = bellman.first_arrow.tolist(), bellman.first_row.tolist()
    rows = [
        (r, gamma, arrows[first_arrow[i] : first_arrow[i + 1]])
        for i, (r, gamma) in enumerate(zip(bellman.r.tolist(), bellman.gamma.tolist(), strict=True))
    ]
    chances = policy.chances(bellman.exact).tolist() if policy else []
    v, noise = last.v.tolist(), 0 if bellman.exact else NOISE
    while True:
        q: list[float] = []
        for s in range(len(v)):
            own = slice(first_row[s], first_row[s + 1])
            for r, gamma, outcomes in rows[own]:
                ahead = gamma * sum([p * v[t] for p, t in outcomes])
                q.append(r + ahead if abs(r + ahead) > noise * abs(ahead) else r - r)
            v[s] = sum(map(mul, chances[own], q[own], strict=True)) if policy else max(q[own])
        yield Sweep(np.array(q, last.v.dtype), np.array(v, last.v.dtype), policy)


def relative(task: Task, last: Sweep) -> Iterator[Sweep]:
    """Take the reference state's change off every value, which keeps them from growing.

    What a full step would add to a state tends to its gain. On a periodic model that needs half
    steps (Puterman, Markov Decision Processes, sections 8.5.4 and 9.4).
    """
    bellman = task.bellman
    # A terminal state never changes, so with one as the reference nothing is taken off.
    reference = bellman.owner[bellman.ends.argmax()]
    while True:
        full = backed_up(bellman, last.v, last.policy)
        gain = _without_noise(full.v - last.v, last.v)
        offset = gain[reference]
        v = _without_noise(full.v - offset, full.v)
        last = full._replace(
            q=_without_noise(full.q - offset, full.q),
            v=(last.v + v) / 2 if task.damped else v,
            gain=gain,
            offset=offset,
        )
        yield last


def _without_noise(x: Numbers, terms: Numbers) -> Numbers:
    return x if x.dtype == object else np.where(np.abs(x) <= NOISE * np.abs(terms), 0, x)
