"""Arrays of non-negative floats that neither overflow nor underflow."""

from typing import Any

import numpy as np

from mdpstudio.model.model import Bools, Floats, Ints

_ZERO = -(2**60)  # The exponent of 0, so that it never sets the scale of a sum.


class Wide:
    """mantissa * 2 ** exponent. Two likely regions can be linked by a chance of 1e-3000."""

    def __init__(self, values: Floats, exponent: Any = 0) -> None:
        self.mantissa, shift = np.frexp(values)
        self.exponent = np.where(values > 0, shift.astype(np.int64) + exponent, _ZERO)

    def __getitem__(self, which: Ints | Bools) -> Wide:
        return Wide(self.mantissa[which], self.exponent[which])

    def __setitem__(self, which: Ints, other: Wide) -> None:
        self.mantissa[which], self.exponent[which] = other.mantissa, other.exponent

    def __add__(self, other: Wide) -> Wide:
        top = np.maximum(self.exponent, other.exponent)
        return Wide(self.floats(top) + other.floats(top), top)

    def __mul__(self, other: Wide) -> Wide:
        return Wide(self.mantissa * other.mantissa, self.exponent + other.exponent)

    def __truediv__(self, other: Wide) -> Wide:
        return Wide(self.mantissa / other.mantissa, self.exponent - other.exponent)

    def joined(self, other: Wide) -> Wide:
        return Wide(
            np.append(self.mantissa, other.mantissa), np.append(self.exponent, other.exponent)
        )

    def sums(self, group: Ints, count: int) -> Wide:
        top = np.full(count, _ZERO)
        np.maximum.at(top, group, self.exponent)
        return Wide(np.asarray(np.bincount(group, self.floats(top[group]), count), float), top)

    def floats(self, unit: Any = 0) -> Floats:
        """In units of 2 ** unit; 0 or inf beyond the range of a double."""
        shift = (self.exponent - unit).clip(-2000, 2000).astype(np.int32)
        with np.errstate(over="ignore", under="ignore"):
            return np.asarray(np.ldexp(self.mantissa, shift))
