"""Draws a policy's episodes, many at once. Any of them can be drawn again, from the seed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mdpstudio.errors import InputError, StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.model import Floats, Ints, offsets
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.episodes import LONGEST_LIMIT, Episodes
from mdpstudio.solvers.limits import require_whole
from mdpstudio.solvers.true_values import true_values

MOST_STEPS = 20_000_000  # Of all the episodes together.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Sampler:
    """An episode depends on its number and the seed: not on the others, nor on the limit."""

    followed: Policy
    start: Floats
    seed: int
    limit: int

    def __post_init__(self) -> None:
        require_whole(self.limit, _("The limit on an episode's steps"), 1, LONGEST_LIMIT)
        require_whole(self.seed, _("The seed"), 0, 2**63 - 1)

    @cached_property
    def chances(self) -> Floats:
        """Of each arrow, from its state."""
        model = self.followed.model
        chances: Floats = model.probability * self.followed.chances()[model.row_of]
        return chances

    @cached_property
    def open_arrows(self) -> Ints:
        return np.flatnonzero(self.followed.taken[self.followed.model.row_of])

    @cached_property
    def value(self) -> float | None:
        """What the mean return estimates; None if that is not known."""
        possible = self.start > 0
        try:
            values = true_values(self.followed.model, self.followed).values[possible]
        except StudioError:  # Sampling is what is left for a model that cannot be solved.
            return None
        if np.inf in values and -np.inf in values:
            return None
        return float(values @ self.start[possible])

    def episodes(self, numbers: range, steps_before: int = 0) -> Episodes:
        """The steps of earlier episodes count towards the limit on all of them."""
        model, open_arrows, (first, edges) = self.followed.model, self.open_arrows, self._wheel

        def draws(step: int, episodes: Ints) -> Floats:
            """Each step has a stream of its own, in which episode i takes the ith number."""
            stream = np.random.PCG64([self.seed, step]).advance(numbers.start)
            return np.random.Generator(stream).random(int(episodes[-1]) + 1)[episodes]

        alive, possible = np.arange(len(numbers)), np.flatnonzero(self.start)
        bounds = np.cumsum(self.start[possible])[:-1]
        starts = possible[bounds.searchsorted(draws(0, alive), "right")]
        state, lengths = starts.copy(), np.zeros(len(numbers), np.intp)
        taken, total = [], 0
        for step in range(self.limit):
            checkpoint()
            alive = alive[~model.terminal[state[alive]]]
            if not len(alive):
                break
            total += len(alive)
            if steps_before + total > MOST_STEPS:
                text = _("That is more than {n} steps in all. Ask for fewer or shorter episodes.")
                raise InputError(text.format(n=f"{MOST_STEPS:,}"))
            low, high = first[state[alive]], first[state[alive] + 1]
            point = edges[low] + draws(step + 1, alive) * (edges[high] - edges[low])
            arrows = open_arrows[(edges.searchsorted(point, "right") - 1).clip(low, high - 1)]
            state[alive] = model.target[arrows]
            lengths[alive] += 1
            taken.append((alive.astype(np.int32), arrows.astype(np.int32)))

        first_step, steps = offsets(lengths), np.empty(total, np.int32)
        for step, (episodes, chosen) in enumerate(taken):
            steps[first_step[episodes] + step] = chosen
        return Episodes(model, starts, first_step, steps, state, numbers.start)

    def remarks(self, cut: int) -> list[str]:
        """On episodes of which so many were cut."""
        model, found = self.followed.model, []
        if not model.start.any() and self.start[model.terminal.argmin()]:
            text = _('No state is marked as the start, so episodes begin in "{state}".')
            found.append(text.format(state=model.states[self.start.argmax()]))
        if cut:
            text = ngettext(
                "{n} episode was cut at {limit} steps.",
                "{n} episodes were cut at {limit} steps.",
                cut,
            )
            if float(model.discount) ** self.limit > _NEGLIGIBLE and model.reward.any():
                text += " " + _("The mean leaves out what comes later, so it may miss the value.")
            found.append(text.format(n=cut, limit=self.limit))
        return found

    @cached_property
    def _wheel(self) -> tuple[Ints, Floats]:
        """Each state's first open arrow, and where each open arrow's share of chance begins."""
        model, open_arrows = self.followed.model, self.open_arrows
        first = np.searchsorted(model.source[open_arrows], np.arange(len(model.states) + 1))
        return first, np.concatenate(([0], np.cumsum(self.chances[open_arrows])))
