"""A model as other programs hold it: a column for each thing that an arrow has.

Every importer makes one. It becomes a Document to be drawn or, with no Python object for each
arrow, a Model to be solved.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.model.distributions import FLOAT_NOISE, ROUNDING
from mdpstudio.model.document import Signal
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.model import Bools, Floats, Ints, offsets
from mdpstudio.model.numerals import exact_text

# Numbers as they were written, where "" is a blank; or as floats, which stand for their repr.
Column = Sequence[str] | Floats

MOST_EXACT = 20_000  # Arrows. Up to here numbers stay as written, and beyond it they are floats.

_UNDERFLOW = re.compile(r"e-0*(?:3[2-9]|[4-9]\d|[1-9]\d\d)\d")  # A float would be 0.
_LONG_DECIMAL = re.compile(r"-?(?=[0.]*[1-9](\.?\d){13})\d*\.\d+")
_SIMPLE = 10_000  # The largest denominator that a long decimal is taken to stand for.
_PLAIN = str.maketrans("", "", "0123456789.eE+-,")  # Takes away what plain numbers are made of.


class Plain(list[str]):
    """Texts that are all plain decimals or blanks, with their values. A blank is NaN."""

    floats: Floats

    @staticmethod
    def of(texts: Sequence[str]) -> Plain | None:
        joined = ",".join(texts)
        if joined.translate(_PLAIN) or _UNDERFLOW.search(joined.replace("E", "e")):
            return None
        numbers = map(float, texts) if all(texts) else (float(text or "nan") for text in texts)
        plain = Plain(texts)
        try:
            plain.floats = np.fromiter(numbers, float, len(texts))
        except ValueError:
            return None
        return plain


class Order(NamedTuple):
    """The arrows by state, and within a state by action, in the order of first appearance."""

    arrows: Ints
    first_arrow: Ints  # Of each row, among those.
    owner: Ints  # The state of each row.
    action: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Columns:
    """Arrows come in any order, and may repeat. A state that none leaves is terminal."""

    states: Sequence[str]  # Clean and all different.
    actions: Sequence[str] = ("",)  # Likewise. A chain's one action has no name.
    source: Ints
    action: Ints
    target: Ints
    probability: Column
    reward: Column | None = None
    state_reward: Column | None = None  # For each state.
    start: Mapping[int, str] = field(default_factory=dict)  # "" shares what is left.
    discount: str = ""  # "" if the source has none.
    minimise: bool = False
    title: str = ""
    positions: Mapping[int, complex] = field(default_factory=dict)
    # A model with either of these two is always solved by way of its drawing.
    observations: Sequence[str] = ()
    continuous: bool = False  # Then `probability` holds rates, and `discount` is β.
    signals: Mapping[int, Sequence[Signal]] = field(default_factory=dict)  # By state.
    # By state and action.
    action_reward: Mapping[tuple[int, int], str] = field(default_factory=dict)

    @cached_property
    def terminal(self) -> Bools:
        return ~np.bincount(self.source, minlength=len(self.states)).astype(bool)

    @cached_property
    def order(self) -> Order:
        pair = self.source.astype(np.int64) * len(self.actions) + self.action
        if len(pair) and (pair[1:] >= pair[:-1]).all():  # As arrays and most files have them.
            first = np.flatnonzero(np.append(True, pair[1:] != pair[:-1]))
            owner, action = np.divmod(pair[first], len(self.actions))
            return Order(
                np.arange(len(pair), dtype=np.int32), np.append(first, len(pair)), owner, action
            )
        pairs, first, row, sizes = np.unique(pair, True, True, True)
        owner, action = np.divmod(pairs, len(self.actions))
        rows = np.lexsort((first, owner))
        arrows = np.argsort(np.argsort(rows)[row], kind="stable")
        return Order(arrows, offsets(sizes[rows]), owner[rows], action[rows])

    def row_sums(self, blank: float = 0) -> Floats:
        """Of the probabilities, for each row of `order`."""
        with np.errstate(all="ignore"):
            chances = floats_of(self.probability, blank)[self.order.arrows]
            return np.add.reduceat(chances, self.order.first_arrow[:-1])

    def named(self, chosen: Bools) -> list[str]:
        return [self.states[state] for state in np.flatnonzero(chosen).tolist()]

    @property
    def has_rewards(self) -> bool:
        columns = [column for column in (self.reward, self.state_reward) if column is not None]
        return any(
            any(x not in ("", "0", "0.0", 0) for x in column)
            for column in [*columns, list(self.action_reward.values())]
        )

    def with_ends(self) -> Columns:
        """A state that only ever loops to itself, for nothing, is how most formats say terminal."""
        n, p = len(self.states), floats_of(self.probability, blank=np.nan)
        lively = (self.source != self.target) & (p != 0)
        if self.reward is not None:
            lively |= floats_of(self.reward) != 0
        order = self.order
        if not len(p):
            return self
        sums = self.row_sums(blank=np.nan)
        stays = np.bincount(self.source[lively], minlength=n) == 0
        is_right = sums >= 0 if self.continuous else np.abs(sums - 1) <= FLOAT_NOISE
        stays[order.owner[~is_right]] = False
        payers = np.array([state for state, _action in self.action_reward], np.intp)
        stays[payers[floats_of(list(self.action_reward.values())) != 0]] = False
        if self.state_reward is not None:
            stays &= floats_of(self.state_reward) == 0
        return self.only(np.flatnonzero(~stays[self.source])) if stays[self.source].any() else self

    def with_loops(self, states: Ints) -> Columns:
        """These states stay for ever and keep paying, where a terminal one would pay once."""

        def extended(column: Column, text: str) -> Column:
            if isinstance(column, np.ndarray):
                return np.append(column, np.full(len(states), float(text or 0)))
            return [*column, *[text] * len(states)]

        return replace(
            self,
            source=np.append(self.source, states),
            action=np.append(self.action, np.full(len(states), self.actions.index(""))),
            target=np.append(self.target, states),
            probability=extended(self.probability, "1"),
            reward=None if self.reward is None else extended(self.reward, ""),
        )

    def only(self, arrows: Ints) -> Columns:
        return replace(
            self,
            source=self.source[arrows],
            action=self.action[arrows],
            target=self.target[arrows],
            probability=picked(self.probability, arrows),
            reward=None if self.reward is None else picked(self.reward, arrows),
        )


def sum_to_one(sums: Floats) -> Bools:
    """But for rounding."""
    return np.abs(sums - 1) <= float(ROUNDING) + FLOAT_NOISE


def compacted(texts: list[str], arrows: int) -> Column:
    return texts if arrows <= MOST_EXACT else floats_of(texts)


def picked(column: Column, places: Ints) -> Column:
    if isinstance(column, np.ndarray):
        return column[places]
    return list(map(column.__getitem__, places.tolist()))


def floats_of(column: Column, blank: float = 0) -> Floats:
    """NaN for what is no number."""
    if isinstance(column, np.ndarray):
        return column
    if plain := column if isinstance(column, Plain) else Plain.of(column):
        return np.where(np.isnan(plain.floats), blank, plain.floats)
    values = {text: _float(text) if text else blank for text in set(column)}
    return np.fromiter(map(values.__getitem__, column), float, len(column))


def text_of(column: Column, place: int) -> str:
    number = column[place]
    return number if isinstance(number, str) else repr(float(number)).removesuffix(".0")


@lru_cache(maxsize=4096)
def simplest(text: str) -> str:
    """A program that writes 0.3333333333333333 means 1/3."""
    if not _LONG_DECIMAL.fullmatch(text) or abs(x := float(text)) > 1e6:
        return text
    # The continued fraction, in floats: Fraction.limit_denominator is ten times slower.
    before, denominator, rest = 0, 1, x % 1
    while denominator <= _SIMPLE:
        if abs(round(x * denominator) / denominator - x) <= 4e-15 * abs(x):
            return exact_text(Fraction(round(x * denominator), denominator))
        whole, rest = divmod(1 / max(rest, 1e-9), 1)
        before, denominator = denominator, before + int(whole) * denominator
    return text


def _float(text: str) -> float:
    try:
        return float(evaluate(text))
    except InputError:
        return np.nan
