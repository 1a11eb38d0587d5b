"""The first discount at which any of some polynomials is positive, decided in whole numbers.

Discounts are counted in steps of 1 / STEPS. The polynomials are in x = gamma / (1 - gamma), lowest
power first, so Descartes' rule of signs bounds their roots between discounts 0 and 1.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from math import comb

import numpy as np

from mdpstudio.model.model import Floats
from mdpstudio.solvers.advantage_polynomials import Work
from mdpstudio.solvers.bellman import Numbers

STEPS = 10**12
_HALVINGS = 5  # Floats look at 32 equal cells of the discount axis.
_FLOAT_BITS = 300  # Leaves room to multiply by the smallest weight without underflow.
_MARGIN = 1e-12  # Far above the rounding in the weights and in a sum of one term for each state.


def first_rise(polynomials: Numbers, start: int, work: Work) -> tuple[int, list[int]]:
    """The first step from start at which any is positive, and which are. STEPS if there is none."""
    rows = np.flatnonzero((polynomials > 0).any(axis=1))
    if not len(rows):
        return STEPS, []
    ceilings = np.array([_ceiling(polynomials[row]) for row in rows])
    rises: dict[int, int] = {}
    first = STEPS
    for cell, weights in enumerate(_cells(polynomials.shape[1] - 1)):
        if cell * STEPS >> _HALVINGS <= first and start <= (cell + 1) * STEPS >> _HALVINGS:
            # Floats only rule rows out. Most stay clearly negative until another has risen.
            for row in rows[(ceilings @ weights > 0).any(axis=1)].tolist():
                if row not in rises:
                    rises[row] = _rise(polynomials[row], start, min(first, STEPS - 1), work)
                    first = min(first, rises[row])
    return first, sorted(row for row, step in rises.items() if step == first < STEPS)


def _ceiling(polynomial: Numbers) -> Floats:
    """Floats that are above a positive multiple of the coefficients by more than rounding."""
    excess = max(max(map(int.bit_length, polynomial)) - _FLOAT_BITS, 0)
    rounded_up: Floats = -(-polynomial >> excess).astype(float)
    return rounded_up + _MARGIN * np.abs(rounded_up)


@lru_cache(maxsize=1)
def _cells(degree: int) -> Floats:
    """The weights that give a polynomial's Bernstein coefficients, which bound it, on each cell."""
    powers = range(degree + 1)
    left = np.array([[comb(j, i) / 2**j for j in powers] for i in powers])
    cells = [np.diag([1 / comb(degree, i) for i in powers])]
    for _halving in range(_HALVINGS):
        cells = [cell @ half for cell in cells for half in (left, np.flip(left))]
    return np.array(cells)


def _rise(polynomial: Numbers, start: int, stop: int, work: Work) -> int:
    """The first step from start to stop, both included, with a positive value; or STEPS."""
    # Roots at discounts 0 and 1 are zeros at the two ends.
    used = np.flatnonzero(polynomial)
    odds: list[int] = polynomial[used[0] : used[-1] + 1].tolist()
    work.spend(len(odds) ** 2, max(odds))
    # In powers of the step, highest first, Horner's rule multiplies only by a short number.
    # With z = 1 / x = 1 / gamma - 1, that is a shift by -1 of the reversed coefficients.
    mirrored = _shifted([c * (-1) ** i for i, c in enumerate(reversed(odds))])
    in_steps = [c * (-STEPS) ** i for i, c in enumerate(mirrored)]

    def positive(step: int) -> bool:
        work.spend(2 * len(in_steps), in_steps[-1], STEPS)
        value = 0
        for coefficient in in_steps:
            value = value * step + coefficient
        return value > 0

    for first, last in _isolated(odds, start, stop, work):
        if positive(first):
            return first
        if positive(last):
            return first + bisect_left(range(first, last), True, key=positive)
    return STEPS


def _isolated(odds: list[int], start: int, stop: int, work: Work) -> Iterator[tuple[int, int]]:
    """Ascending runs of steps, each with at most one change of sign, that hold all positive values.

    Halving ends at a single step, so a repeated root cannot keep it going.
    """
    pending = [(odds, 0, 0)]
    while pending:
        odds, cell, depth = pending.pop()
        first = max(start, (cell * STEPS >> depth) + 1)
        last = min(stop, (cell + 1) * STEPS >> depth)
        signs = [c > 0 for c in odds if c]
        if first > last or not any(signs):
            continue
        # A root on the cell's edge shows in no sign, and would hide a positive value before it.
        if first == last or sum(a != b for a, b in pairwise(signs)) + (not odds[-1]) <= 1:
            yield first, last
        else:
            work.spend(len(odds) ** 2, max(odds))
            pending.append((_upper_half(odds), 2 * cell + 1, depth + 1))
            pending.append((_upper_half(odds[::-1])[::-1], 2 * cell, depth + 1))


def _upper_half(odds: list[int]) -> list[int]:
    """f(1 + 2 x), which stretches the discounts from 1/2 to 1 over the whole range."""
    return [c << i for i, c in enumerate(_shifted(odds))]


def _shifted(coefficients: list[int]) -> list[int]:
    """f(1 + x), by repeated synthetic division."""
    remaining, shifted = coefficients[::-1], []
    while remaining:
        remaining = list(accumulate(remaining))
        shifted.append(remaining.pop())
    return shifted
