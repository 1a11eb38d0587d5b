"""The counts, state numbers and values on a file's lines."""

import re
from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Annotated

import numpy as np
from msgspec import DecodeError, Meta
from msgspec.json import Decoder

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.checkers.kinds import INTERVAL, refusal
from mdpstudio.formats.contents import Source, at_line
from mdpstudio.i18n import _
from mdpstudio.model.columns import Column
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.limits import LARGEST_EXPONENT, MOST_STATES
from mdpstudio.model.literals import NUMBER, may_vanish

BATCH = 500  # Lines that are converted together.

_FEW_STATES = 1000  # These cost nothing, so they need not be backed by lines.
_MOST_EXACT_BYTES = 1_000_000
_VALUE = re.compile(rf"[+-]?{NUMBER}(?:/[0-9]+)?")
_LARGEST = 10.0**LARGEST_EXPONENT
_HIGHEST_INDEX = 2**31 - 1
_FLOATS = Decoder(list[Annotated[float, Meta(ge=-_LARGEST, le=_LARGEST)]])
_INDICES = Decoder(list[Annotated[int, Meta(ge=0, le=_HIGHEST_INDEX)]])


class Values:
    """A growing column: of texts in a small file, so that 1/3 stays exact, and else of floats."""

    def __init__(self, source: Source, zero: str = "0") -> None:
        self._is_exact, self._zero = len(source.data) <= _MOST_EXACT_BYTES, zero
        self._texts, self._floats = list[str](), array("d")

    def extend(self, texts: Sequence[str], lines: Sequence[int]) -> None:
        plain = None if self._is_exact else _in_bulk(texts, _FLOATS)
        if plain and 0 in plain and may_vanish(",".join(texts)):
            plain = None
        numbers = _one_by_one(texts, lines, _value) if plain is None else plain
        if self._is_exact:
            pairs = zip(texts, numbers, strict=True)
            self._texts += [text.strip() if x else self._zero for text, x in pairs]
        else:
            self._floats.fromlist(numbers)

    def column(self) -> Column:
        return self._texts if self._is_exact else np.array(self._floats)


def indices(texts: Sequence[str], lines: Sequence[int]) -> list[int]:
    """Numbers of states or of choices."""
    return _in_bulk(texts, _INDICES) or _one_by_one(texts, lines, _index)


def _in_bulk[Number: (int, float)](
    texts: Sequence[str], decoder: Decoder[list[Number]]
) -> list[Number] | None:
    """Most numbers are also JSON, which is read many times faster than by int or float."""
    try:
        numbers = decoder.decode(f"[{','.join(texts)}]")
    except DecodeError:
        return None
    return numbers if len(numbers) == len(texts) else None


def _one_by_one[Number: (int, float)](
    texts: Sequence[str], lines: Sequence[int], read: Callable[[str], Number]
) -> list[Number]:
    numbers = []
    for text, line in zip(texts, lines, strict=True):
        try:
            numbers.append(read(text.strip()))
        except FileError as error:
            raise at_line(line, error) from None
    return numbers


def _index(text: str) -> int:
    if (index := whole_number(text)) > _HIGHEST_INDEX:
        raise FileError(_("{n} is too high for a state or a choice.").format(n=index))
    return index


@lru_cache(maxsize=4096)
def _value(text: str) -> float:
    if text.startswith("["):
        raise refusal(INTERVAL)
    if not _VALUE.fullmatch(text):
        raise expected("0.25", text)
    if "/" not in text and 0 < abs(number := float(text)) < _LARGEST:
        return number
    try:
        return float(evaluate(text))
    except InputError as error:
        raise FileError(str(error)) from None


def expected(example: str, found: str) -> FileError:
    message = _('Expected something like "{example}", but found "{text}".')
    return FileError(message.format(example=example, text=" ".join(found[:60].split())))


def miscounted(message: str, declared: int, found: int) -> FileError:
    advice = _("{fault} Is the file cut short? If not, correct the count.")
    return FileError(advice.format(fault=message.format(declared=declared, found=found)))


def most_states(size: int) -> int:
    """That a file of this many bytes can describe."""
    return min(max(size, _FEW_STATES), MOST_STATES)


def state_count(text: str, size: int) -> int:
    """A declared number of states, checked before anything is made that large."""
    if (count := whole_number(text)) > most_states(size):
        message = _("It declares {n} states, which is more than a file of this size can hold.")
        raise FileError(message.format(n=count))
    if not count:
        raise FileError(_("A model needs at least one state."))
    return count


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise FileError(_('Expected a whole number, but found "{text}".').format(text=text[:40]))
    return int(text)


def state_number(text: str, count: int) -> int:
    if (state := whole_number(text)) >= count:
        raise no_such_state(state, count)
    return state


def no_such_state(state: int, count: int) -> FileError:
    message = _("There is no state {state}. The states run from 0 to {last}.")
    return FileError(message.format(state=state, last=count - 1))
