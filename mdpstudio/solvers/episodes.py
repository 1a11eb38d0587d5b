"""Episodes sampled from a model under a policy, all of them at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.model import Bools, Floats, Ints, Model, offsets, owners
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.limits import require_whole
from mdpstudio.solvers.value_iteration import NOISE

DEFAULT_LIMIT = 1000
LONGEST_LIMIT = 100_000
MOST_EPISODES = 1_000_000
MOST_STEPS = 20_000_000  # Of all the episodes together.


class Episode(NamedTuple):
    start: int
    arrows: tuple[int, ...] = ()  # The model's, one for each step.

    def states(self, model: Model) -> list[int]:
        return [self.start, *model.target[list(self.arrows)].tolist()]

    def rewards(self, model: Model) -> list[float]:
        """A terminal state's own reward is the last."""
        rewards: list[float] = model.reward[list(self.arrows)].tolist()
        last = self.states(model)[-1]
        if model.terminal[last]:
            rewards.append(float(model.r[model.first_row[last]]))
        return rewards


class Estimate(NamedTuple):
    """After each episode: the mean return, and half the width of its 95% confidence interval."""

    mean: Floats
    margin: Floats


@dataclass(frozen=True, eq=False)
class Episodes:
    model: Model
    starts: Ints
    first_step: Ints  # Episode i took arrows[first_step[i]:first_step[i + 1]].
    arrows: NDArray[np.int32]
    ends: Ints  # The last state of each.

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: int) -> Episode:
        steps = self.arrows[self.first_step[number] : self.first_step[number + 1]]
        return Episode(int(self.starts[number]), tuple(steps.tolist()))

    @property
    def cut(self) -> Bools:
        """Those that reached the limit before any terminal state."""
        return ~self.model.terminal[self.ends]

    @cached_property
    def returns(self) -> Floats:
        model, lengths = self.model, np.diff(self.first_step)
        powers = float(model.discount) ** np.arange(lengths.max() + 1)
        episode = owners(self.first_step)
        terms = powers[np.arange(len(episode)) - self.first_step[episode]]
        terms *= model.reward[self.arrows]
        last = ~self.cut * powers[lengths] * model.r[model.first_row[self.ends]]
        total = np.bincount(episode, terms, len(self)) + last
        size = np.bincount(episode, np.abs(terms), len(self))
        return np.where(np.abs(total) <= NOISE * size, 0.0, total)

    @cached_property
    def estimate(self) -> Estimate:
        # About a return of its own, so that a large mean does not drown the spread.
        x, n = self.returns - self.returns[0], np.arange(1, len(self) + 1)
        mean, freedom = np.cumsum(x) / n, np.maximum(n - 1, 1)
        variance = np.maximum(np.cumsum(x * x) - n * mean**2, 0) / freedom
        student = stdtrit(np.arange(1, min(len(self), 5000) + 1), 0.975)
        margin = student[np.minimum(freedom, len(student)) - 1] * np.sqrt(variance / n)
        return Estimate(mean + self.returns[0], np.where(n > 1, margin, np.inf))

    def sequels(self, state: int, count: int) -> dict[int, dict[int, int]]:
        """In the first episodes, how often each state came after this one, by the state before.

        The state before is -1 where the episode began here.
        """
        first, steps = self.first_step[: count + 1], self.arrows[: self.first_step[count]]
        sources = self.model.source[steps]
        here = np.flatnonzero(sources == state)
        before = np.where(np.isin(here, first), -1, sources[here - 1])
        n = len(self.model.states)
        pairs, counts = np.unique(before * n + self.model.target[steps[here]], return_counts=True)
        found: dict[int, dict[int, int]] = {}
        for pair, times in zip(pairs.tolist(), counts.tolist(), strict=True):
            found.setdefault(pair // n, {})[pair % n] = times
        return found


def start_distribution(model: Model, state: int | None = None) -> Floats:
    """The marked start; if there is none, the first state that is not terminal."""
    if state is None and model.start.any():
        return model.start
    start = np.zeros(len(model.states))
    start[model.terminal.argmin() if state is None else state] = 1
    return start


def sample(policy: Policy, start: Floats, count: int, seed: int, limit: int) -> Episodes:
    """Episode i depends on the seed alone: not on how many are asked for, nor on the limit."""
    require_whole(count, _("The number of episodes"), 1, MOST_EPISODES)
    require_whole(limit, _("The limit on an episode's steps"), 1, LONGEST_LIMIT)
    require_whole(seed, _("The seed"), 0, 2**63 - 1)
    model = policy.model
    open_arrows = np.flatnonzero(policy.taken[model.row_of])
    weights = (model.probability * policy.chances()[model.row_of])[open_arrows]
    first = np.searchsorted(model.source[open_arrows], np.arange(len(model.states) + 1))
    edges = np.concatenate(([0], np.cumsum(weights)))

    def draws(step: int, episodes: Ints) -> Floats:
        return np.random.default_rng([seed, step]).random(int(episodes[-1]) + 1)[episodes]

    alive, possible = np.arange(count), np.flatnonzero(start)
    starts = possible[np.cumsum(start[possible])[:-1].searchsorted(draws(0, alive), "right")]
    state, lengths = starts.copy(), np.zeros(count, np.intp)
    taken, total = [], 0
    for step in range(limit):
        checkpoint()
        alive = alive[~model.terminal[state[alive]]]
        if not len(alive):
            break
        total += len(alive)
        if total > MOST_STEPS:
            message = _("That is more than {n} steps in all. Ask for fewer or shorter episodes.")
            raise InputError(message.format(n=MOST_STEPS))
        low, high = first[state[alive]], first[state[alive] + 1]
        point = edges[low] + draws(step + 1, alive) * (edges[high] - edges[low])
        arrows = open_arrows[(edges.searchsorted(point, "right") - 1).clip(low, high - 1)]
        state[alive] = model.target[arrows]
        lengths[alive] += 1
        taken.append((alive.astype(np.int32), arrows.astype(np.int32)))

    first_step, steps = offsets(lengths), np.empty(total, np.int32)
    for step, (episodes, chosen) in enumerate(taken):
        steps[first_step[episodes] + step] = chosen
    return Episodes(model, starts, first_step, steps, state)
