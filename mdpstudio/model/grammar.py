"""The grammar of arithmetic expressions. Nothing here runs the user's text as code."""

from fractions import Fraction
from functools import cache

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.literals import NUMBER, in_range, literal

_GRAMMAR = rf"""
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply | product "/" signed -> divide
?signed: power | "+" signed | "-" signed -> negate
?power: share | share ("^" | "**") signed -> raise_to
?share: atom | atom "%" -> percent
?atom: NUMBER -> number | "(" sum ")"
NUMBER: /{NUMBER}/
%ignore /\s+/
"""
_MOST_BITS = 4096


@v_args(inline=True)
class _Calculator(Transformer[Token, Fraction]):
    def number(self, digits: Token) -> Fraction:
        return literal(digits)

    def add(self, a: Fraction, b: Fraction) -> Fraction:
        return a + b

    def subtract(self, a: Fraction, b: Fraction) -> Fraction:
        return a - b

    def multiply(self, a: Fraction, b: Fraction) -> Fraction:
        return a * b

    def divide(self, a: Fraction, b: Fraction) -> Fraction:
        return a / b

    def negate(self, a: Fraction) -> Fraction:
        return -a

    def percent(self, a: Fraction) -> Fraction:
        return a / 100

    def raise_to(self, base: Fraction, exponent: Fraction) -> Fraction:
        if exponent.denominator != 1:
            raise InputError(_("A power must be a whole number, so that the result is exact."))
        if max(abs(base.numerator), base.denominator).bit_length() * abs(exponent) > _MOST_BITS:
            raise OverflowError
        return base**exponent.numerator


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="sum", parser="lalr", transformer=_Calculator())


def calculate(text: str, typed: str) -> Fraction:
    try:
        value: object = _parser().parse(text)
    except UnexpectedInput:
        message = _('"{text}" is not a number. Write it like 0.2, 1/3, 20% or 2*p.')
        raise InputError(message.format(text=typed)) from None
    assert isinstance(value, Fraction)
    return in_range(value)
