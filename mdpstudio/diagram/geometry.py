"""Boxes and cubic curves. Points are complex numbers, with y pointing down."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]

_SAMPLE_SPACING = 12


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(points: Iterable[complex]) -> Box:
        listed = list(points)
        xs, ys = [p.real for p in listed], [p.imag for p in listed]
        return Box(min(xs), min(ys), max(xs), max(ys))

    @staticmethod
    def at(centre: complex, half: complex) -> Box:
        x, y = centre.real, centre.imag
        return Box(x - half.real, y - half.imag, x + half.real, y + half.imag)

    @staticmethod
    def union(boxes: Iterable[Box]) -> Box:
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return Box(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def grown(self, by: float) -> Box:
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def within(self, other: Box) -> Box:
        lefts, tops, rights, bottoms = zip(self, other, strict=True)
        return Box(max(lefts), max(tops), min(rights), min(bottoms))

    def meets(self, other: Box) -> bool:
        left, top, right, bottom = other
        return self[0] < right and left < self[2] and self[1] < bottom and top < self[3]

    def contains(self, other: Box) -> bool:
        return Box.union([self, other]) == self

    def holds(self, point: complex) -> bool:
        return self.left <= point.real <= self.right and self.top <= point.imag <= self.bottom


class Curve(NamedTuple):
    """A cubic Bézier curve."""

    start: complex
    first: complex
    second: complex
    end: complex

    @staticmethod
    def arc(a: complex, b: complex, bend: complex) -> Curve:
        """From a to b, through the point that is `bend` chords away from their middle."""
        chord = b - a
        lift = chord * bend * 4 / 3
        # Spreading the controls as the bend grows keeps a deep arc round, not pointed.
        inset = chord * max(1 / 3 - abs(bend.imag) * 0.55, -0.15)
        return Curve(a, a + inset + lift, b - inset + lift, b)

    def at(self, t: float) -> complex:
        a, b, c, d = self
        u = 1 - t
        return u * u * (u * a + 3 * t * b) + t * t * (3 * u * c + t * d)

    def velocity(self, t: float) -> complex:
        a, b, c, d = self
        u = 1 - t
        return 3 * (u * u * (b - a) + 2 * u * t * (c - b) + t * t * (d - c))

    def part(self, t0: float, t1: float) -> Curve:
        a, d, third = self.at(t0), self.at(t1), (t1 - t0) / 3
        return Curve(a, a + self.velocity(t0) * third, d - self.velocity(t1) * third, d)

    def leaves(self, inside: Callable[[complex], bool], inner: float, outer: float) -> float:
        """The parameter between these two at which the curve comes out of a shape."""
        a, b, c, d = self
        c1, c2, c3 = 3 * (b - a), 3 * (a - 2 * b + c), d - a + 3 * (b - c)
        for _halving in range(10):
            middle = (inner + outer) / 2
            if inside(a + middle * (c1 + middle * (c2 + middle * c3))):
                inner = middle
            else:
                outer = middle
        return outer

    def points(self) -> Points:
        a, b, c, d = self
        length = abs(b - a) + abs(c - b) + abs(d - c)
        points: Points = _bernstein(min(int(length / _SAMPLE_SPACING) + 3, 200)) @ np.array(self)
        return points

    def distance(self, point: complex) -> float:
        points = self.points()
        i = int(np.abs(points - point).argmin())
        near = points[max(i - 1, 0) : i + 2].tolist()
        return min(segment_distance(point, near[j], near[j + 1]) for j in range(len(near) - 1))


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def segment_distance(point: complex, a: complex, b: complex) -> float:
    if a == b:
        return abs(point - a)
    along = ((point - a) / (b - a)).real
    return abs(point - (a if along < 0 else b if along > 1 else a + along * (b - a)))


def cross(a: complex, b: complex, c: complex, d: complex) -> bool:
    """Whether the segments ab and cd cross, other than at their ends."""
    if a == b:
        return False
    c, d = (c - a) / (b - a), (d - a) / (b - a)
    if c.imag * d.imag >= -1e-9:
        return False
    return 0.01 < c.real + (d.real - c.real) * c.imag / (c.imag - d.imag) < 0.99


@cache
def _bernstein(count: int) -> Points:
    t = np.linspace(0, 1, count)
    u = 1 - t
    return np.stack((u**3, 3 * u * u * t, 3 * u * t * t, t**3), axis=1).astype(complex)
