"""Counts each step of some episodes by the state before it and the state after it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdpstudio.model.model import Floats, Ints
from mdpstudio.solvers.episodes import Episodes
lazy from mdpstudio.solvers.sampling import Sampler

# Rarer targets are counted together. Otherwise a dense model's counts would grow with its steps.
_MOST_TARGETS = 5
START = -1  # Stands for the state before an episode's first.

Counts = NDArray[np.int32]


class Onward(NamedTuple):
    """Where one state leads. The columns are the targets, then the others if there are any."""

    targets: list[int]
    chances: Floats
    counts: dict[int, Counts]  # By the state before.


class Passages:
    """A link joins two states, by any number of arrows.

    Counts have a row for each link into a state, then one for each state as a start. A column
    is the rank, by its chance, of the link that led out.
    """

    def __init__(self, sampler: Sampler) -> None:
        model, arrows = sampler.followed.model, sampler.open_arrows
        self._states = n = len(model.states)
        keys, link = np.unique(model.source[arrows] * n + model.target[arrows], return_inverse=True)
        self._source, self._target = np.divmod(keys, n)
        self._chances = np.bincount(link, sampler.chances[arrows], len(keys))
        self._link = np.zeros(len(model.target), np.intp)
        self._link[arrows] = link
        places = np.arange(len(keys)) - self._source.searchsorted(self._source)
        self._rank = np.empty(len(keys), np.intp)
        self._rank[np.lexsort((-self._chances, self._source))] = places.clip(0, _MOST_TARGETS)

    def none(self) -> Counts:
        return np.zeros((len(self._source) + self._states, _MOST_TARGETS + 1), np.int32)

    def added(self, counts: Counts, sampled: Episodes) -> Counts:
        cells = self._cells(sampled, np.arange(len(sampled.arrows)))
        more = np.bincount(np.ravel_multi_index(cells, counts.shape), minlength=counts.size)
        return counts + more.reshape(counts.shape).astype(np.int32)

    def onward(self, state: int, counts: Counts, sampled: Episodes, steps: int) -> Onward:
        """The counts, with so many steps of some further episodes."""
        inward, out = np.flatnonzero(self._target == state), np.flatnonzero(self._source == state)
        rows = np.append(inward, len(self._source) + state)
        row, column = self._cells(
            sampled, np.flatnonzero(sampled.model.source[sampled.arrows[:steps]] == state)
        )
        own = counts[rows]
        np.add.at(own, (rows.searchsorted(row), column), 1)
        named = out[self._rank[out] < _MOST_TARGETS]
        columns = self._rank[named].tolist() + [_MOST_TARGETS] * (len(out) > len(named))
        before = zip([*self._source[inward].tolist(), START], own[:, columns], strict=True)
        return Onward(
            self._target[named].tolist(),
            np.bincount(self._rank[out], self._chances[out])[columns],
            {earlier: times for earlier, times in before if times.any()},
        )

    def ways(self, arrows: Counts) -> tuple[Ints, Ints]:
        """How many links these arrows take out of each state, and how many into it."""
        links = np.unique(self._link[arrows])
        out, into = self._source[links], self._target[links]
        return np.bincount(out, minlength=self._states), np.bincount(into, minlength=self._states)

    def _cells(self, sampled: Episodes, steps: Ints) -> tuple[Ints, Ints]:
        begins = np.zeros(len(sampled.arrows) + 1, bool)
        begins[sampled.first_step] = True
        link, before = self._link[sampled.arrows[steps]], self._link[sampled.arrows[steps - 1]]
        rows = np.where(begins[steps], len(self._source) + self._source[link], before)
        return rows, self._rank[link]
