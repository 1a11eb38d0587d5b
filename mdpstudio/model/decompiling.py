"""From Columns to a Document, so that they can be shown and saved."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from mdpstudio.model.columns import Column, Columns, floats_of, picked, simplest
from mdpstudio.model.distributions import FLOAT_NOISE, read_distribution
from mdpstudio.model.document import DEFAULT_DISCOUNT, DEFAULT_RATE, Action, Arrow, Document, State
from mdpstudio.model.expressions import NO_NAMES
from mdpstudio.model.model import offsets
from mdpstudio.model.slots import Slots


def to_document(columns: Columns) -> Document:
    arrows, first_arrow, owner, action = columns.order
    count = len(columns.states)
    chances = _texts(picked(columns.probability, arrows), "0")
    rewards = (
        [""] * len(arrows) if columns.reward is None else _texts(picked(columns.reward, arrows), "")
    )
    own = [""] * count if columns.state_reward is None else _texts(columns.state_reward, "")
    if not columns.continuous:
        _even_out(chances, first_arrow.tolist())
    drawn = list(map(Arrow, columns.target[arrows].tolist(), chances, rewards, strict=True))
    rows = [
        Action(
            columns.actions[name],
            tuple(drawn[first:last]),
            columns.action_reward.get((key, name), ""),
        )
        for key, name, (first, last) in zip(
            owner.tolist(), action.tolist(), pairwise(first_arrow.tolist()), strict=True
        )
    ]
    spans = pairwise(offsets(np.bincount(owner, minlength=count)).tolist())
    states = [
        State(
            name,
            columns.positions.get(key),
            own[key],
            first == last,
            actions=tuple(rows[first:last]),
            signals=tuple(columns.signals.get(key, ())),
        )
        for key, (name, (first, last)) in enumerate(zip(columns.states, spans, strict=True))
    ]
    starts = _texts(list(columns.start.values()), "0")
    _even_out(starts, [0, len(starts)])
    for key, text in zip(columns.start, starts, strict=True):
        states[key] = replace(
            states[key], start=text * (len(starts) > 1 or text not in ("1", "1.0"))
        )
    return Document(
        Slots(states),
        columns.discount or (DEFAULT_RATE if columns.continuous else DEFAULT_DISCOUNT),
        "minimise" if columns.minimise else "maximise",
        columns.title,
        observations=tuple(columns.observations),
        continuous=columns.continuous,
    )


def signal_row(chances: Mapping[str, str], observations: Sequence[str]) -> dict[str, str]:
    """From the entries that are not 0. The zeros are written where they would share a shortfall."""
    texts = _texts(list(chances.values()), "0")
    _even_out(texts, [0, len(texts)])
    total = read_distribution(tuple(texts), NO_NAMES).total if texts else 0
    is_full = all(texts) and total is not None and total >= 1
    zeros = {} if is_full else dict.fromkeys(observations, "0")
    return {
        name: text
        for name, text in (zeros | dict(zip(chances, texts, strict=True))).items()
        if text
    }


def _texts(column: Column, zero: str) -> list[str]:
    if isinstance(column, np.ndarray):
        column = [repr(x).removesuffix(".0") if x else zero for x in column.tolist()]
    return [simplest(text) if len(text) > 14 else text for text in column]


def _even_out(chances: list[str], first: list[int]) -> None:
    """Where floats miss 1 in their last digit, the largest is left blank to take up the rest."""
    if not chances:
        return
    values, lengths = floats_of(chances, np.nan), np.fromiter(map(len, chances), int, len(chances))
    is_near = np.abs(np.add.reduceat(values.clip(-2, 2), first[:-1]) - 1) <= FLOAT_NOISE
    for row in np.flatnonzero(is_near & (np.maximum.reduceat(lengths, first[:-1]) > 13)).tolist():
        span = slice(first[row], first[row + 1])
        if read_distribution(tuple(chances[span]), NO_NAMES).total != 1:
            chances[span.start + int(values[span].argmax())] = ""
