"""What the O: entries of a Cassandra file mean for its states and its rewards."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.cassandra_cells import Cells
from mdpstudio.formats.cassandra_preamble import Preamble
from mdpstudio.i18n import _
from mdpstudio.model.columns import floats_of, picked, simplest
from mdpstudio.model.decompiling import signal_row
from mdpstudio.model.distributions import exact_sum
from mdpstudio.model.document import ANY_ACTION, Signal
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.limits import MOST_DRAWN, MOST_SIGNALS
from mdpstudio.model.model import Ints, offsets, owners
from mdpstudio.model.numerals import exact_text

_LONGEST_MEAN = 30  # Characters. A longer one is written as a float.

Row = tuple[tuple[int, str], ...]  # The observations that can occur, with their chances.


class Observations:
    """A row of O for each action and, within that, each state arrived in."""

    def __init__(self, preamble: Preamble, cells: Cells) -> None:
        if cells.most_filled() > MOST_DRAWN:
            message = _('Its "O:" entries stand for more than {n:,} numbers, which is too many.')
            raise FileError(message.format(n=MOST_DRAWN))
        self._preamble, self.names = preamble, preamble.observations.names()
        actions, states, width = cells.shape
        filled, writes = cells.filled()
        row, self._seen = np.divmod(filled, width)
        self._chances = list(picked(cells.texts, writes))
        self._first = offsets(np.bincount(row, minlength=actions * states))

    def signals(self) -> dict[int, Sequence[Signal]]:
        actions, states = self._preamble.actions.names(), self._preamble.states.size
        entries = list(zip(self._seen.tolist(), self._chances, strict=True))
        rows = [tuple(entries[first:last]) for first, last in pairwise(self._first.tolist())]

        @cache
        def written(action: str, row: Row) -> list[Signal]:
            texts = signal_row({self.names[seen]: text for seen, text in row}, self.names)
            return [(action, name, text) for name, text in texts.items()]

        def of_state(own: list[Row]) -> list[Signal]:
            if len(set(own)) == 1:
                return written(ANY_ACTION, own[0])
            return [signal for each in map(written, actions, own, strict=True) for signal in each]

        return {state: of_state(rows[state::states]) for state in range(states)}

    def expected_rewards(self, rewards: Cells, arrows: Ints, rows: Ints) -> list[str]:
        """Of each arrow, given as its cell of T and its row of O."""
        corners = arrows * len(self.names)
        paid = list(picked(rewards.texts, rewards.writes_at(corners)))
        sizes = np.diff(self._first)[rows]
        if not rewards.names_last_axis():
            return paid
        if sizes.sum() > MOST_SIGNALS:
            message = _('Its "R:" entries stand for more than {n:,} numbers, which is too many.')
            raise FileError(message.format(n=MOST_SIGNALS))
        first = offsets(sizes)
        arrow = owners(first)
        entry = self._first[rows][arrow] + np.arange(len(arrow)) - first[arrow]
        writes = rewards.writes_at(corners[arrow] + self._seen[entry])
        for place in np.flatnonzero(sizes).tolist():
            paid[place] = rewards.texts[writes[first[place]]]
        values, mean = floats_of(rewards.texts)[writes], cache(_mean)
        for place in np.unique(arrow[values != values[first[arrow]]]).tolist():
            span = slice(first[place], first[place + 1])
            chances, texts = picked(self._chances, entry[span]), picked(rewards.texts, writes[span])
            paid[place] = mean(tuple(chances), tuple(texts))
            self._preamble.note(
                _("Rewards that depend on the observation became their expectation over it.")
            )
        return paid


def _mean(chances: tuple[str, ...], rewards: tuple[str, ...]) -> str:
    try:
        weights = [evaluate(simplest(text)) for text in chances]
        terms = [p * evaluate(text) for p, text in zip(weights, rewards, strict=True)]
    except InputError as error:
        message = _("A reward cannot be averaged over the observations. {reason}")
        raise FileError(message.format(reason=error)) from None
    mean = exact_sum(terms) / exact_sum(weights)
    text = exact_text(mean)
    return text if len(text) <= _LONGEST_MEAN else repr(float(mean))
