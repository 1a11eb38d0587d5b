"""Decimal literals, within the range of sizes that a model may use."""

import re
from decimal import Decimal
from fractions import Fraction

from mdpstudio.model.limits import LARGEST_EXPONENT

# Digits can be matched in one way only, or a long run that fails would take quadratic time.
NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# It begins with a plain character, which a search of a whole file skips to quickly.
_LOW_EXPONENT = re.compile(r"-(?<=[eE]-)0*[1-9][0-9]{2}")
_LIMIT = 10**LARGEST_EXPONENT


def literal(digits: str) -> Fraction:
    exponent = digits.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > 10 * LARGEST_EXPONENT:
        raise OverflowError  # Before 1e999999999 is written out in full.
    return in_range(Fraction(*Decimal(digits).as_integer_ratio()))


def may_vanish(text: str) -> bool:
    """Whether it may hold a number so small that a float reads it as 0."""
    return "0" * 200 in text or bool(_LOW_EXPONENT.search(text))


def in_range(value: Fraction) -> Fraction:
    size, denominator = abs(value.numerator), value.denominator
    if size > denominator * _LIMIT or 0 < size << 1074 < denominator:
        raise OverflowError
    return value
