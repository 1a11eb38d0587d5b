"""Decimal literals, within the range of sizes that a model may use."""

from decimal import Decimal
from fractions import Fraction

NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
LARGEST_EXPONENT = 100  # Leaves room for long sums. The smallest size is the smallest double.

_LIMIT = 10**LARGEST_EXPONENT


def literal(digits: str) -> Fraction:
    exponent = digits.lower().partition("e")[2]
    if exponent and abs(int(exponent)) > 10 * LARGEST_EXPONENT:
        raise OverflowError  # Before 1e999999999 is written out in full.
    return in_range(Fraction(*Decimal(digits).as_integer_ratio()))


def in_range(value: Fraction) -> Fraction:
    size, denominator = abs(value.numerator), value.denominator
    if size > denominator * _LIMIT or 0 < size << 1074 < denominator:
        raise OverflowError
    return value
