"""The evidence for the Markov property: a state's successors, counted by the state before it."""

from typing import NamedTuple

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.solvers.passages import START
from mdpstudio.solvers.tally import Tally

_MOST_BEFORE = 5


class Bar(NamedTuple):
    title: str
    shares: list[float]  # In the order of the targets.
    steps: int  # 0 for the model's own probabilities.


class Sequels(NamedTuple):
    state: str
    targets: list[str]
    bars: list[Bar]


def sequels(tally: Tally, episodes: int, state: int | None) -> Sequels | None:
    """With no state given, one that has most to show. None if no step has left it."""
    names = tally.model.states
    if state is None:
        state = _most_telling(tally, episodes)
    if state is None or tally.model.terminal[state]:
        return None
    targets, chances, counts = tally.onward(state, episodes)
    steps = {before: int(times.sum()) for before, times in sorted(counts.items())}
    bars = [
        Bar(
            _("(the start)") if before == START else names[before],
            (counts[before] / steps[before]).tolist(),
            steps[before],
        )
        for before in sorted(sorted(steps, key=lambda before: -steps[before])[:_MOST_BEFORE])
    ]
    titles = [names[target] for target in targets] + [_("others")] * (len(chances) > len(targets))
    own = Bar(_("The model"), (chances / chances.sum()).tolist(), 0)
    return Sequels(names[state], titles, [*bars, own])


def _most_telling(tally: Tally, episodes: int) -> int | None:
    """A state with several ways out, and as many ways in as can be."""
    ways_out, ways_in = tally.ways(episodes)
    if not ways_out.any():
        return None
    return int((np.minimum(ways_out, 2) ** 4 * (1 + ways_in + (tally.sampler.start > 0))).argmax())
