"""Episodes of a model, and their returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdpstudio.model.model import Bools, Floats, Ints, Model, owners
from mdpstudio.solvers.value_iteration import NOISE

DEFAULT_LIMIT = 1000
LONGEST_LIMIT = 100_000
MOST_EPISODES = 1_000_000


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


@dataclass(frozen=True, eq=False)
class Episodes:
    """Some that follow each other. The arrays begin with episode number `first`."""

    model: Model
    starts: Ints
    first_step: Ints  # The ith took arrows[first_step[i]:first_step[i + 1]].
    arrows: NDArray[np.int32]
    ends: Ints  # The last state of each.
    first: int = 0

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: int) -> Episode:
        i = self.numbers.index(number)
        steps = self.arrows[self.first_step[i] : self.first_step[i + 1]]
        return Episode(int(self.starts[i]), tuple(steps.tolist()))

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self))

    def part(self, numbers: range) -> Episodes:
        i, j = numbers.start - self.first, numbers.stop - self.first
        bounds = self.first_step[i : j + 1]
        steps = bounds - bounds[0], self.arrows[bounds[0] : bounds[-1]]
        return Episodes(self.model, self.starts[i:j], *steps, self.ends[i:j], numbers.start)

    def followed_by(self, later: Episodes) -> Episodes:
        return Episodes(
            self.model,
            np.concatenate((self.starts, later.starts)),
            np.concatenate((self.first_step[:-1], later.first_step + len(self.arrows))),
            np.concatenate((self.arrows, later.arrows)),
            np.concatenate((self.ends, later.ends)),
            self.first,
        )

    def total(self, number: int) -> float:
        return float(self.returns[self.numbers.index(number)])

    def is_cut(self, number: int) -> bool:
        return bool(self.cut[self.numbers.index(number)])

    @cached_property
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


def start_distribution(model: Model, state: int | None = None) -> Floats:
    """The marked start; if there is none, the first state that is not terminal."""
    if state is None and model.start.any():
        return model.start
    start = np.zeros(len(model.states))
    start[model.terminal.argmin() if state is None else state] = 1
    return start
