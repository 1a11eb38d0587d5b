"""Any number of episodes in a fixed space: the latest whole, and the earlier ones as sums."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mdpstudio.model.model import Floats, Ints
from mdpstudio.solvers.episodes import Episodes
from mdpstudio.solvers.passages import Counts, Onward, Passages
from mdpstudio.solvers.running_mean import Sums, running_mean
lazy from mdpstudio.solvers.sampling import Sampler

KEPT = 2000  # The latest episodes, which are held whole.
# Short ones are held in greater numbers, so that a usual run follows the discount at once.
_MOST_KEPT, _STEPS_KEPT = 10_000, 400_000
PAGE, _OVERLAP = 1000, 200  # Earlier ones are drawn again, a page at a time.
_STEPS_AT_ONCE, _EPISODES_AT_ONCE = 1_000_000, 50_000
_OPENING_STEPS = 20_000
_CURVE_BITS = 8  # A curve has from 128 to 256 points, once there are so many episodes.


class Curve(NamedTuple):
    """The mean return, and half the width of its interval, after so many episodes."""

    episodes: Floats
    mean: Floats
    margin: Floats


class _Past(NamedTuple):
    """What is remembered of the first episodes."""

    passages: Counts
    opening: Counts = np.empty(0, np.int32)  # The arrows of their first steps.
    curve: Floats = np.empty((3, 0))  # Every point that a later curve can have.
    sums: Sums | None = None
    steps: int = 0
    cut: int = 0

    @property
    def episodes(self) -> int:
        return self.sums.n if self.sums else 0


class Tally:
    """The first `size` episodes. Its figures are for any count from `size - KEPT` up."""

    def __init__(self, sampler: Sampler, size: int, like: Tally | None = None) -> None:
        """`like` saves work. It must have the same episodes, though its discount may differ."""
        self.sampler, self.model, self.size = sampler, sampler.followed.model, size
        self.least = max(size - (like._room() if like else KEPT), 0)
        self._passages: Passages = like._passages if like else Passages(sampler)
        self._past: _Past = _Past(self._passages.none())
        is_alike = like and like.model.discount == self.model.discount
        if like and is_alike and like.least <= max(size - KEPT, 0):
            self._past, self.least = like._past, max(self.least, like.least)
        while (done := self._past.episodes) < self.least:
            many = _STEPS_AT_ONCE * done // (self._past.steps + 1)
            last = min(done + min(max(many, PAGE), _EPISODES_AT_ONCE), self.least)
            self._past = self._after(self._next(last, like))
        self.recent: Episodes = self._next(size, like)
        self._curve, self._page = self._extended(self.recent)[0], self.recent
        self.value = sampler.value

    def around(self, number: int) -> Episodes:
        """An episode, with the 200 before and after it. Early ones may have to be drawn again."""
        if self.keeps(number):
            return self.recent
        first = number - number % PAGE
        numbers, page = range(max(first - _OVERLAP, 0), first + PAGE + _OVERLAP), self._page
        if page.numbers != numbers:
            self._page = page = self.sampler.episodes(numbers)
        return page

    def keeps(self, number: int) -> bool:
        """Whether `around` is immediate."""
        return not self.least or number >= self.least + _OVERLAP

    def curve(self, count: int) -> Curve:
        """Evenly spaced, from the first episode to the last."""
        episodes = self._curve[0]
        picked = (episodes % _spacing(count) == 0) | (episodes == 1) | (episodes == count)
        return Curve(*self._curve[:, picked & (episodes <= count)])

    def cut(self, count: int) -> int:
        return self._past.cut + int(self.recent.cut[: count - self.least].sum())

    def onward(self, state: int, count: int) -> Onward:
        return self._passages.onward(state, self._past.passages, self.recent, self._steps(count))

    def ways(self, count: int) -> tuple[Ints, Ints]:
        """To how many states each one led in the first steps, and from how many it was reached."""
        return self._passages.ways(self._opening(self.recent.arrows[: self._steps(count)]))

    def _room(self) -> int:
        """For how many episodes like these."""
        fitting = _STEPS_KEPT * len(self.recent) // (len(self.recent.arrows) + 1)
        return max(KEPT, min(fitting, _MOST_KEPT))

    def _next(self, stop: int, like: Tally | None) -> Episodes:
        """The episodes that follow the past. Those that `like` holds are not drawn again."""
        first, steps = self._past.episodes, self._past.steps
        if not (like and first in like.recent.numbers):
            return self.sampler.episodes(range(first, stop), steps)
        held = replace(like.recent.part(range(first, min(stop, like.size))), model=self.model)
        if stop <= like.size:
            return held
        steps += len(held.arrows)
        return held.followed_by(self.sampler.episodes(range(like.size, stop), steps))

    def _steps(self, count: int) -> int:
        return int(self.recent.first_step[count - self.least])

    def _opening(self, arrows: Counts) -> Counts:
        known = self._past.opening
        return np.concatenate((known, arrows[: _OPENING_STEPS - len(known)]))

    def _extended(self, sampled: Episodes) -> tuple[Floats, Sums]:
        """The curve of the past, with a point for each of the next episodes."""
        mean, margin, sums = running_mean(sampled.returns, self._past.sums)
        counts = sampled.first + np.arange(1, len(sampled) + 1)
        return np.hstack((self._past.curve, [counts, mean, margin])), sums

    def _after(self, sampled: Episodes) -> _Past:
        past, (curve, sums) = self._past, self._extended(sampled)
        return _Past(
            self._passages.added(past.passages, sampled),
            self._opening(sampled.arrows),
            curve[:, (curve[0] % _spacing(sums.n) == 0) | (curve[0] == 1) | (curve[0] == sums.n)],
            sums,
            past.steps + len(sampled.arrows),
            past.cut + int(sampled.cut.sum()),
        )


def _spacing(count: int) -> int:
    """A power of two, so that a longer curve needs no point that a shorter one has dropped."""
    return 1 << max(count.bit_length() - _CURVE_BITS, 0)
