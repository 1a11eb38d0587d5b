"""Where labels go: beside what they describe, touching as little as possible."""

import cmath
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mdpstudio.diagram.geometry import Box, Points, unit
from mdpstudio.diagram.lettering import LINE_HEIGHT
from mdpstudio.diagram.shapes import DOT_RADIUS, Caption, Figure, Label, Link, Node, Strokes

_ALONG = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8)
_TURNS = [cmath.rect(1, sign * i * cmath.pi / 6) for i in range(7) for sign in (1, -1)][1:-1]
_GAP = 7
_FINELY = sorted((i / 30 for i in range(3, 28)), key=lambda t: abs(t - 0.5))
_GRAZE = 4.5  # A curve whose samples all keep this far off cannot clip a corner between them.

# Everything solid is a box with rounded corners: centre, half size without them, their radius.
Solid = tuple[complex, complex, float]


class Obstacles:
    """What is in the way around one figure. Each label that is placed joins them."""

    def __init__(
        self,
        area: Box,
        own: Strokes,
        nodes: Sequence[Node],
        others: Sequence[Strokes],
        figures: Sequence[Figure],
        view: Box | None,
    ) -> None:
        self._own, self._view = own, view
        points = np.concatenate([np.empty(0, complex), *[each.points for each in others]])
        self._points = np.concatenate((own.points, within(points, area)))
        solids: list[Solid] = [
            (n.centre, (1 + 1j) * n.radius * 0.85 * n.square, n.radius * (0.05 if n.square else 1))
            for n in nodes
        ]
        solids += [
            (d.centre, 0j, DOT_RADIUS)
            for each in (own, *others)
            for d in each.dots
            if area.holds(d.centre)
        ]
        solids += [
            _solid(label.box) for f in figures for label in f.labels if label.box.meets(area)
        ]
        self._solids = np.array(solids, complex).reshape(-1, 3)

    def add(self, box: Box) -> None:
        self._solids = np.concatenate((self._solids, [_solid(box)]))

    def cheapest(
        self, spots: list[complex], caption: Caption, link: Link | None
    ) -> tuple[int, bool]:
        """The best of these spots, and whether the label is clear there."""
        half, centres = caption.half, np.array(spots)
        area = Box.around(spots)
        cost = np.zeros(len(spots))
        if caption.problem and self._view:  # Better across an arrow than out of sight.
            cost += [20 * (not self._view.contains(Box.at(spot, half))) for spot in spots]

        centre, size, radius = self._solids.T
        apart = centres[:, None] - centre
        dx = np.maximum(np.abs(apart.real) - (half.real + size.real), 0)
        dy = np.maximum(np.abs(apart.imag) - (half.imag + size.imag), 0)
        overlap = 3 + radius.real - np.sqrt(dx * dx + dy * dy)
        cost += ((overlap > 0) * (30 + overlap)).sum(axis=1)

        points, own = self._points, np.empty(0, complex)
        if link:  # A probability sits on its own arrow, but not on the head.
            first = self._own.first_point[link.ref]
            points = np.concatenate((points[:first], points[first + len(link.points) :]))
            own = link.points[-2:].repeat(3) if caption.rides else link.points
        near = within(points, area.grown(half.real + 16))
        apart = centres[:, None] - np.concatenate((own, near))
        gap = np.maximum(np.abs(apart.real) - half.real, np.abs(apart.imag) - half.imag)
        others = gap[:, len(own) :]
        cost += (gap < 2).sum(axis=1) + 3 * (others < _GRAZE).any(axis=1)
        # Next to another arrow, a label could be taken for that one's.
        taste = 0.04 * (others < 16).sum(axis=1) + 0.08 * np.arange(len(spots)).clip(max=30)
        best = int((cost + taste).argmin())
        # A dot's name may stand far off. Its best spot is seldom cut off, so that is tried first.
        stem = link if link and link.ref.arrow < 0 and not caption.problem else None
        if stem and _cut_off(centres[[best]], stem, near)[0]:
            cost += 2 * _cut_off(centres, stem, near)
            best = int((cost + taste).argmin())
        return best, not cost[best]


def _cut_off(centres: Points, link: Link, others: Points) -> NDArray[np.bool_]:
    """Whether another arrow runs between each spot and the link."""
    nearest = link.points[np.abs(centres[:, None] - link.points).argmin(axis=1)]
    way = (centres - nearest)[:, None] + 1e-6
    local = (others - nearest[:, None]) / way * np.abs(way)
    between = (local.real > 16) & (local.real < np.abs(way)) & (np.abs(local.imag) < _GRAZE + 1)
    return np.asarray(between.any(axis=1))


def place_labels(
    node: Node,
    strokes: Strokes,
    captions: Sequence[Caption],
    obstacles: Obstacles | None,
    earlier: Sequence[Label] = (),
    thorough: bool = False,
) -> tuple[Label, ...]:
    """Without obstacles, each label takes the same one of its spots as it did earlier.

    If thorough, a label with no clear place among the usual ones tries many more.
    """
    links = {link.ref: link for link in strokes.links}
    dots = {dot.ref: dot.centre for dot in strokes.dots}
    chosen = {label.caption.identity: label.spot for label in earlier}
    labels = []
    for caption in captions:
        ref, spot = caption.ref, 0
        link = links.get(ref) or links.get(ref._replace(arrow=0))
        anchor = dots.get(ref, link.middle if link else node.centre)
        if caption.pinned is not None:
            centre = anchor + caption.pinned
        else:
            if caption.is_start and strokes.start:
                spots = _by_start(strokes.start.start, node, caption.half)
            else:
                spots = _spots(caption, node, link, dots.get(ref))
            spot = chosen.get(caption.identity, 0)
            clear = spot < len(spots)
            if obstacles:
                spot, clear = obstacles.cheapest(spots, caption, link)
            if not clear and thorough and not (caption.is_start or caption.problem):
                spots = spots + _spare_spots(caption, node, link, dots.get(ref))
                spot = obstacles.cheapest(spots, caption, link)[0] if obstacles else spot
            spot = min(spot, len(spots) - 1)
            centre = spots[spot]
        fixed = caption.problem or caption.is_start
        labels.append(Label(caption, Box.at(centre, caption.half), None if fixed else anchor, spot))
        if obstacles:
            obstacles.add(labels[-1].box)
    return tuple(labels)


@lru_cache(maxsize=2048)
def _spots(caption: Caption, node: Node, link: Link | None, dot: complex | None) -> list[complex]:
    """The places that would do, the most natural first."""
    half = caption.half
    if link is None:
        spots = _around(node.centre, node.radius, 1j, half)
        if caption.problem:  # Several marks of one state read best as a list beneath it.
            lines = [spots[0] + line * 1j * (LINE_HEIGHT + 6) for line in range(1, 4)]
            spots[1:1] = [line + aside for line in lines for aside in (0, -24, 24)]
    elif dot is not None:
        spots = _beside(link, half, (0.6, 0.75, 0.45))
        spots += _around(dot, DOT_RADIUS, unit(dot - node.centre), half)
    elif caption.rides:
        spots = [link.curve.at(t) for t in _ALONG] + _beside(link, half, _ALONG[:3])
    else:
        spots = _beside(link, half, _ALONG)
    if caption.problem or dot is not None:  # These come late, and may have to stand further off.
        centre = dot if dot is not None else link.middle if link else node.centre
        spots += _around(centre, 45 if link else node.radius + 45, 1j, half)
    return spots


@lru_cache(maxsize=512)
def _spare_spots(
    caption: Caption, node: Node, link: Link | None, dot: complex | None
) -> list[complex]:
    half = caption.half
    if link is None:
        firsts = (cmath.rect(1, turn * cmath.pi / 18) * 1j for turn in (1, -1))
        spots = [
            spot for first in firsts for spot in _around(node.centre, node.radius, first, half)
        ]
        return spots + _around(node.centre, node.radius + 20, 1j, half)
    if caption.rides:
        return [link.curve.at(t) for t in _FINELY]
    spots = _beside(link, half, _FINELY[1::3] + _FINELY[2::3])
    return spots if dot is None else spots + _around(dot, 24, 1j, half)


def _by_start(tail: complex, node: Node, half: complex) -> list[complex]:
    outward = unit(tail - node.centre)
    beneath = _around(tail, 0, 1j, half)[:1] if abs(outward.imag) < 0.2 else []
    return beneath + _around(tail, 0, outward, half)


def _beside(link: Link, half: complex, along: Sequence[float]) -> list[complex]:
    bulge = link.middle - (link.origin + link.goal) / 2
    # The outside of a bend first; for a straight arrow, above or to the right.
    preferred = unit(bulge) if abs(bulge) > 2 else 0.2 - 1j
    spots = []
    for t in along:
        at, normal = link.curve.at(t), unit(link.curve.velocity(t)) * 1j
        step = (normal if (normal / preferred).real > 0 else -normal) * (
            _extent(half, normal) + _GAP
        )
        spots += [at + step, at - step]
    return spots


def _around(centre: complex, radius: float, first: complex, half: complex) -> list[complex]:
    sides = [first * turn for turn in _TURNS]
    return [centre + side * (radius + _GAP + _extent(half, side)) for side in sides]


def _extent(half: complex, direction: complex) -> float:
    """How far a box reaches from its centre in a direction."""
    return abs(direction.real) * half.real + abs(direction.imag) * half.imag


def _solid(box: Box) -> Solid:
    corner = 8  # Rounding a label's corners also makes a deeper overlap cost more.
    return box.centre, complex(box.width / 2 - corner, box.height / 2 - corner), corner + 1


def within(points: Points, area: Box) -> Points:
    x, y = points.real, points.imag
    return points[(x > area.left) & (x < area.right) & (y > area.top) & (y < area.bottom)]
