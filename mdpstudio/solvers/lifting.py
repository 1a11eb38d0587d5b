"""Exact solves of a dense system, one digit in a prime base at a time.

Elimination reduces a long fraction at every step. Lifting needs one inverse modulo the prime and
short products, and makes fractions only at the end (Dixon, Numerische Mathematik 40, 1982).
FLINT does this faster, but in one call that holds the interpreter and cannot be cancelled.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from mdpstudio.model.model import Ints, offsets
from mdpstudio.solvers.bellman import Numbers
from mdpstudio.solvers.cancelling import checkpoint

MOST_STATES = 400
# Below 2**27, so that a sum of MOST_STATES products fits in 63 bits.
_PRIMES = (134217689, 134217649, 134217617)

Entries = dict[tuple[int, int], Fraction]


class Lifting:
    """Solves A x = b. Raises ZeroDivisionError if every prime meets a pivot of 0."""

    def __init__(self, n: int, entries: Entries, spend: Callable[[int], None]) -> None:
        cells = sorted(entries)
        row, self._column = np.array(cells, np.intp).T
        self._first, self._spend = offsets(np.bincount(row, minlength=n))[:-1], spend
        # One action's chances share a denominator: in a row, or with arrows reversed in a column.
        values = [entries[cell] for cell in cells]
        by_row, by_column = (_denominators(n, lines, values) for lines in (row, self._column))
        rowwise = sum(map(int.bit_length, by_row)) <= sum(map(int.bit_length, by_column))
        lines, scales = (row, by_row) if rowwise else (self._column, by_column)
        self._before: Numbers | int = scales if rowwise else 1
        self._after: Numbers | int = 1 if rowwise else scales
        whole = [
            x.numerator * (d // x.denominator) for x, d in zip(values, scales[lines], strict=True)
        ]
        self._entries = np.array(whole, object)
        sizes = np.zeros(n, object)
        np.add.at(sizes, lines, abs(self._entries))
        self._largest_minor: int = math.prod(sizes)  # Hadamard's inequality.
        for prime in _PRIMES:
            spend(n**3 // 200)
            matrix = np.zeros((n, n), np.int64)
            matrix[row, self._column] = self._entries % prime
            if (inverse := _inverse(matrix, prime)) is not None:
                self._prime, self._inverse = prime, inverse
                return
        raise ZeroDivisionError

    def solve(self, b: Numbers) -> Numbers:
        b, prime = b * self._before, self._prime
        if not b.any():
            return b
        scale = math.lcm(*[x.denominator for x in b])
        rest = np.array([x.numerator * (scale // x.denominator) for x in b], object)
        # By Cramer's rule no numerator is larger, and enough digits then allow only one fraction.
        largest = self._largest_minor * abs(rest).sum()
        count = math.ceil(math.log(2 * largest * self._largest_minor, prime)) + 1
        self._spend(count * (len(self._entries) // 30 + len(b) * (1 + count // 500) // 10))
        digits = []
        for _place in range(count):
            checkpoint()
            digit = (self._inverse @ (rest % prime).astype(np.int64) % prime).astype(object)
            products = np.add.reduceat(self._entries * digit[self._column], self._first)
            rest = (rest - products) // prime
            digits.append(digit)
        residues = digits.pop()
        while digits:
            residues = residues * prime + digits.pop()
        modulus, shared, x = prime**count, 1, []
        for residue in residues:
            checkpoint()
            # They all divide the determinant, so after the first there is little left to find.
            numerator, denominator = _fraction(residue * shared % modulus, modulus, largest)
            shared *= denominator
            x.append(Fraction(numerator, shared * scale))
        return np.asarray(np.array(x, object) * self._after)


def _denominators(n: int, lines: Ints, values: Sequence[Fraction]) -> Numbers:
    common = [1] * n
    for line, value in zip(lines.tolist(), values, strict=True):
        common[line] = math.lcm(common[line], value.denominator)
    return np.array(common, object)


def _inverse(matrix: Numbers, prime: int) -> Numbers | None:
    """Gauss-Jordan elimination. A chain's pivots are positive, so 0 means an unlucky prime."""
    n = len(matrix)
    both = np.hstack((matrix, np.eye(n, dtype=np.int64)))
    for i in range(n):
        checkpoint()
        live = both[:, i : n + i + 1]
        if not live[i, 0]:
            return None
        pivot = live[i] * pow(int(live[i, 0]), -1, prime) % prime
        live[:] = (live - np.outer(live[:, 0], pivot)) % prime
        live[i] = pivot
    return both[:, n:]


def _fraction(residue: int, modulus: int, largest: int) -> tuple[int, int]:
    """Euclid's algorithm, stopped at the first numerator that is small enough."""
    above, numerator, earlier, denominator = modulus, residue, 0, 1
    while numerator > largest:
        times, left = divmod(above, numerator)
        above, numerator = numerator, left
        earlier, denominator = denominator, earlier - times * denominator
    return numerator, denominator
