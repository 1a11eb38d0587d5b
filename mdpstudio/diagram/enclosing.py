"""One convex outline around some states and arrows."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.spatial import ConvexHull

from mdpstudio.diagram.shapes import Link, Node

AROUND = 12  # How far an outline stands off what it holds.
_FINE = np.exp(2j * np.pi * np.arange(64) / 64).tolist()


def hull_around(
    nodes: Sequence[Node], links: Sequence[Link], others: Sequence[Node]
) -> list[complex] | None:
    """Its corners; None for a lone state, or if it would come near any of the others."""
    if len(nodes) == 1 and not links:
        return None
    rims = [[node.rim(direction) for direction in _FINE] for node in nodes]
    points = np.concatenate([*rims, *[link.points for link in links]])
    hull = ConvexHull(np.column_stack((points.real, points.imag)))
    for node in others:
        outside = hull.equations @ (node.centre.real, node.centre.imag, 1)
        if outside.max() < node.radius + 2 * AROUND:
            return None
    corners: list[complex] = points[hull.vertices].tolist()
    return corners
