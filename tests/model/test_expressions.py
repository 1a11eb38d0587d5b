"""Typed numbers are read exactly, or refused with the reason."""

from fractions import Fraction

import pytest

from mdpstudio import InputError
from mdpstudio.model.expressions import evaluate, is_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.2", "1/5"),
        (".5", "1/2"),
        ("+5.", "5"),
        ("007", "7"),
        ("1/3", "1/3"),
        ("-2/6", "-1/3"),
        ("20%", "1/5"),
        ("20 %", "1/5"),
        ("1e-7", "1/10000000"),
        ("2.5E+2", "250"),
        ("−2", "-2"),
        ("–2", "-2"),
        ("0.1+0.2-0.3", "0"),
        ("1-20%", "4/5"),
        ("1 - 2 - 3", "-4"),
        ("8/4/2", "1"),
        ("1+2*3", "7"),
        ("(1+2)×3", "9"),
        ("1÷4", "1/4"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("2²", "4"),
        ("10⁻³", "1/1000"),
        ("½", "1/2"),
        ("1½", "3/2"),
        ("-1½", "-3/2"),
        ("０．７", "7/10"),
        ("0,5", "1/2"),
        ("0,125", "1/8"),
        ("1e100", "1e100"),
    ],
)
def test_a_number_has_its_exact_value(text, value):
    assert evaluate(text) == Fraction(value)
    assert is_number(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        *[(t, "not a number") for t in ("", "p", "nan", "inf", "1 2", "1 1/2", "1.2.3", "(1")],
        *[(t, "not a number") for t in ("0x10", "1_000", "$5", "abs(-1)")],
        *[(t, "divides by zero") for t in ("1/0", "1/(1-1)", "0^-1")],
        *[(t, "out of range") for t in ("1e101", "1e-330", "1e999999999", "9^9^9", "1e99*1e99")],
        ("1,000", "could mean 1000 or 1.000"),
        ("2^0.5", "whole number"),
        ("1" * 401, "at most 400"),
    ],
)
def test_what_is_no_number_is_refused_with_the_reason(text, reason):
    with pytest.raises(InputError, match=reason):
        evaluate(text)
    assert not is_number(text)


def test_deep_brackets_do_not_exhaust_the_stack():
    assert evaluate("(" * 199 + "1" + ")" * 199) == 1
