"""Numbers as they are written out for people."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mdpstudio.model.numerals import bound_text, exact_text, rounded, short_text

repeatable = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0, "0"),
        (-0.0, "0"),
        (100.0, "100"),
        (0.1 + 0.2, "0.3"),
        (2.675, "2.68"),
        (-3.125, "−3.13"),
        (9.999, "10"),
        (0.00123, "0.0012"),
        (-1e-17, "−1e−17"),
        (1.234e20, "1.23e20"),
        (math.inf, "+∞"),
        (-math.inf, "−∞"),
    ],
)
def test_values_are_rounded_as_people_round(value, text):
    assert rounded(value) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [("1/5", "0.2"), ("-17/13", "−17/13"), ("1000", "1000"), ("100000/300001", "0.333332")],
)
def test_a_fraction_is_shown_exactly_where_that_is_easy_to_read(value, text):
    assert short_text(Fraction(value)) == text


@repeatable
@given(st.fractions())
def test_exact_text_loses_nothing(value):
    assert Fraction(exact_text(value)) == value


@repeatable
@given(st.floats(1e-300, 1e300))
def test_a_written_bound_is_never_smaller_and_at_most_a_tenth_larger(bound):
    assert bound <= float(bound_text(bound).replace("−", "-")) <= 1.1000001 * bound


@repeatable
@given(st.floats(allow_nan=False, allow_infinity=False).filter(bool), st.integers(0, 6))
def test_what_is_not_zero_is_never_written_as_zero(value, places):
    assert Fraction(rounded(value, places).replace("−", "-")) * Fraction(value) > 0
