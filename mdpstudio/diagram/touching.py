"""What touches what in a drawing."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, Points
from mdpstudio.diagram.labelling import within
from mdpstudio.diagram.shapes import DOT_RADIUS, SQUARE, Link
from mdpstudio.model.document import Ref

_CORNERS = np.linspace(0, 1, 8)  # Of the polyline that stands for a curve.


class Kind(Enum):
    LABEL_LABEL = auto()
    LABEL_STATE = auto()
    LABEL_DOT = auto()
    LABEL_ARROW = auto()
    ARROW_STATE = auto()
    ARROW_DOT = auto()
    DOT_STATE = auto()
    DOT_DOT = auto()


class Touch(NamedTuple):
    kind: Kind
    first: Ref
    second: Ref


def touches(diagram: Diagram) -> list[Touch]:
    """Builds every figure and compares all pairs, so it is for drawings of modest size."""
    figures = diagram.figures(diagram.nodes)
    labels = [label for figure in figures for label in figure.labels]
    links = [link for figure in figures for link in figure.strokes.links]
    dots = [dot for figure in figures for dot in figure.strokes.dots]
    # Rows of centre, half size and the radius that is added all round.
    boxes = _rows([(x.box.centre, x.caption.half, 0) for x in labels])
    discs = _rows([(dot.centre, 0, DOT_RADIUS + 1) for dot in dots])
    nodes = _rows(
        [
            (n.centre, (1 + 1j) * SQUARE * n.radius, 0) if n.square else (n.centre, 0, n.radius)
            for n in (figure.node for figure in figures)
        ]
    )
    label_refs, dot_refs = [x.caption.ref for x in labels], [dot.ref for dot in dots]
    node_refs, link_refs = [Ref(f.node.key) for f in figures], [link.ref for link in links]
    found = [
        Touch(kind, firsts[i], seconds[j])
        for kind, firsts, seconds, meet in (
            (Kind.LABEL_LABEL, label_refs, label_refs, np.triu(_meet(boxes, boxes), 1)),
            (Kind.LABEL_STATE, label_refs, node_refs, _meet(boxes, nodes)),
            (Kind.LABEL_DOT, label_refs, dot_refs, _meet(boxes, discs)),
            (Kind.DOT_STATE, dot_refs, node_refs, _meet(discs, nodes, 20)),
            (Kind.DOT_DOT, dot_refs, dot_refs, np.triu(_meet(discs, discs, 20), 1)),
        )
        for i, j in np.argwhere(meet).tolist()
    ]
    if not links:
        return found
    points = np.concatenate([link.points for link in links])
    firsts = np.cumsum([0] + [len(link.points) for link in links[:-1]])
    samples = np.column_stack((points, 0 * points, 0 * points))

    def passing(solids: Points, margin: float) -> list[list[int]]:
        meet = np.logical_or.reduceat(_meet(samples, solids, margin), firsts)
        pairs: list[list[int]] = np.argwhere(meet).tolist()
        return pairs

    for i, j in passing(boxes, 6):
        own = link_refs[i] == label_refs[j] and labels[j].caption.rides
        if not own and _enters(links[i], labels[j].box.grown(1)):
            found.append(Touch(Kind.LABEL_ARROW, label_refs[j], link_refs[i]))
    for i, j in passing(nodes, 6):
        if figures[j].node.centre not in (links[i].origin, links[i].goal):
            found.append(Touch(Kind.ARROW_STATE, link_refs[i], node_refs[j]))
    for i, j in passing(discs, 6):
        if link_refs[i][:2] != dot_refs[j][:2]:
            found.append(Touch(Kind.ARROW_DOT, link_refs[i], dot_refs[j]))
    return found


def tangles(links: Sequence[Link]) -> tuple[int, int]:
    """How often arrows cross, and at how many points one runs along another."""
    if not links:
        return 0, 0
    corners = np.array([[link.curve.at(t) for t in _CORNERS.tolist()] for link in links])
    steps = np.diff(corners).reshape(-1, 1, 1) + 1e-9
    # Every corner in the frame of every segment, which runs from 0 to 1.
    local = (corners - corners[:, :-1].reshape(-1, 1, 1)) * (1 / steps)
    x, y = local.real, local.imag
    foreign = ~np.eye(len(links), dtype=bool).repeat(len(_CORNERS) - 1, axis=0)[:, :, None]
    straddles = y[..., :-1] * y[..., 1:] < 0
    at = x[..., :-1] - np.diff(x) * y[..., :-1] / np.where(straddles, np.diff(y), 1)
    close = (np.abs(y) * np.abs(steps) < 9) & (x >= 0) & (x < 1) & foreign
    return int((straddles & foreign & (at > 0) & (at < 1)).sum()) // 2, int(close[..., 1:].sum())


def _enters(link: Link, box: Box) -> bool:
    """Looks between the samples too, where a curve can clip a corner."""
    fine = link.points[:-1, None] + np.diff(link.points)[:, None] * _CORNERS
    return bool(len(within(fine.ravel(), box)))


def _rows(solids: Sequence[tuple[complex, complex, float]]) -> Points:
    return np.array(solids, complex).reshape(-1, 3)


def _meet(these: Points, those: Points, margin: float = 0.5) -> NDArray[np.bool_]:
    (centre, half, radius), (centres, halves, radii) = these.T[:, :, None], those.T
    dx = np.maximum(np.abs(centre.real - centres.real) - half.real - halves.real, 0)
    dy = np.maximum(np.abs(centre.imag - centres.imag) - half.imag - halves.imag, 0)
    meet: NDArray[np.bool_] = dx * dx + dy * dy < (radius.real + radii.real + margin) ** 2
    return meet
