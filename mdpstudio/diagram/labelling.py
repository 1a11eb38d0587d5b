"""Where labels go: beside what they describe, touching as little as possible."""

import cmath
from collections.abc import Sequence

import numpy as np

from mdpstudio.diagram.geometry import Box, Curve, unit
from mdpstudio.diagram.shapes import DOT_RADIUS, Caption, Label, Link, Node, Strokes

_ALONG = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
_TURNS = [cmath.rect(1, sign * i * cmath.pi / 6) for i in range(7) for sign in (1, -1)][1:-1]
_GAP = 7


class Placer:
    """Places one state's labels in turn; each then stands in the way of the next."""

    def __init__(
        self,
        node: Node,
        own: Strokes,
        nodes: Sequence[Node],
        strokes: Sequence[Strokes],
        labels: Sequence[Label],
    ) -> None:
        self._node, self._own = node, own
        self._links = {link.ref: link for link in own.links}
        self._dots = {dot.ref: dot.centre for dot in own.dots}
        self._curves = [link for each in strokes for link in each.links]
        self._starts = [each.start.points() for each in strokes if each.start]
        # Everything solid is a box with rounded corners: (centre, half size, corner radius).
        self._solids = [
            (n.centre, (1 + 1j) * n.radius * 0.7 * n.square, n.radius * (0.2 if n.square else 1))
            for n in nodes
        ]
        self._solids += [(dot.centre, 0j, DOT_RADIUS) for each in strokes for dot in each.dots]
        for label in labels:
            self._occupy(label.box)

    def place(self, caption: Caption) -> Label:
        ref, half = caption.ref, caption.half
        link = self._links.get(ref) or self._links.get(ref._replace(arrow=0))
        anchor = self._dots.get(ref) if ref in self._dots else link.middle if link else None
        if anchor is None:
            anchor = self._node.centre
        if caption.pinned is not None:
            return self._label(caption, anchor + caption.pinned, anchor)
        if link is None:
            spots = self._around(anchor, self._node.radius, 1j, half)
        elif ref in self._dots:
            outward = unit(anchor - self._node.centre)
            spots = self._beside(link, half, (0.6, 0.75, 0.45))
            spots += self._around(anchor, DOT_RADIUS, outward, half)
        elif caption.rides:
            spots = [link.curve.at(t) for t in _ALONG] + self._beside(link, half, _ALONG[:3])
        else:
            spots = self._beside(link, half, _ALONG)
        if caption.problem:  # Marks come last, so they may have to stand further off.
            spots += self._around(anchor, self._node.radius * (link is None) + 45, 1j, half)
        centre = self._cheapest(spots, caption, link)
        return self._label(caption, centre, None if caption.problem else anchor)

    def place_start(self, caption: Caption, arrow: Curve) -> Label:
        outward = unit(arrow.start - arrow.end)
        spots = (
            self._around(arrow.start, 0, 1j, caption.half)[:1] if abs(outward.imag) < 0.5 else []
        )
        spots += self._around(arrow.start, 0, outward, caption.half)
        return self._label(caption, self._cheapest(spots, caption, None), None)

    def _label(self, caption: Caption, centre: complex, anchor: complex | None) -> Label:
        label = Label(caption, Box.at(centre, caption.half), anchor)
        self._occupy(label.box)
        return label

    def _occupy(self, box: Box) -> None:
        self._solids.append((box.centre, complex(box.width, box.height) / 2, 0))

    def _beside(self, link: Link, half: complex, along: Sequence[float]) -> list[complex]:
        bulge = link.middle - (link.origin + link.goal) / 2
        spots = []
        for t in along:
            normal = unit(link.curve.velocity(t)) * 1j
            # The outside of a bend first; for a straight arrow, above or to the right.
            outside = (normal / (unit(bulge) if abs(bulge) > 2 else 0.2 - 1j)).real > 0
            step = (normal if outside else -normal) * (_extent(half, normal) + _GAP)
            spots += [link.curve.at(t) + step, link.curve.at(t) - step]
        return spots

    def _around(
        self, centre: complex, radius: float, first: complex, half: complex
    ) -> list[complex]:
        sides = [first * turn for turn in _TURNS]
        return [centre + side * (radius + _GAP + _extent(half, side)) for side in sides]

    def _cheapest(self, spots: list[complex], caption: Caption, own: Link | None) -> complex:
        half = caption.half
        area = Box.around(spots).grown(max(half.real, half.imag) + 16)
        centres = np.array(spots)[:, None]
        cost = 0.08 * np.arange(len(spots))

        solids = np.array(self._solids)
        apart = centres - solids[:, 0]
        dx = np.abs(apart.real) - (half.real + solids[:, 1].real)
        dy = np.abs(apart.imag) - (half.imag + solids[:, 1].imag)
        gap = np.hypot(np.maximum(dx, 0), np.maximum(dy, 0)) + np.minimum(np.maximum(dx, dy), 0)
        overlap = 3 + solids[:, 2].real - gap
        cost += ((overlap > 0) * (30 + overlap)).sum(axis=1)

        lines = [c.points for c in self._curves if c is not own and c.box.meets(area)]
        lines += self._starts
        others = sum(map(len, lines))
        if own:  # A probability sits on its own arrow, but not on the head.
            lines.append(own.points[-2:].repeat(3) if caption.rides else own.points)
        if lines:
            apart = centres - np.concatenate(lines)
            gap = np.maximum(np.abs(apart.real) - half.real, np.abs(apart.imag) - half.imag)
            # Next to another arrow, a label could be taken for that one's.
            cost += (gap < 2).sum(axis=1) + 0.04 * (gap[:, :others] < 16).sum(axis=1)
        return spots[int(cost.argmin())]


def _extent(half: complex, direction: complex) -> float:
    """How far a box reaches from its centre in a direction."""
    return abs(direction.real) * half.real + abs(direction.imag) * half.imag
