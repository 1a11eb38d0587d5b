"""The positions of a graph's nodes, at the scale of our drawings."""

import numpy as np
lazy from scipy.spatial import KDTree

from mdpstudio.formats.graphs import CREATOR, Attributes, Graph
from mdpstudio.model.document import FARTHEST

PLACING = "x", "y", "pos"
_SPACING = 240  # From a typical state to the nearest.


def positions_of(graph: Graph) -> dict[int, complex]:
    found = {place: _point(node.attributes) for place, node in enumerate(graph.nodes)}
    placed = {place: point for place, point in found.items() if point is not None}
    points = np.array(list(placed.values()), complex)
    if not placed or (graph.attributes.get("creator") == CREATOR and _reach(points) <= FARTHEST):
        return placed
    distinct = np.unique(points)
    if 2 * len(distinct) <= len(points) or len(distinct) < 2:
        return {}  # Heaped on one spot, as in a graph that was never laid out.
    pairs = np.column_stack((distinct.real, distinct.imag))
    gap = float(np.median(np.asarray(KDTree(pairs).query(pairs, 2)[0])[:, 1]))
    points -= complex(points.real.min(), points.imag.min())
    scale = min(_SPACING / max(gap, 1e-100), FARTHEST / max(_reach(points), 1e-100))
    return dict(zip(placed, (np.round(points * scale) + 0j).tolist(), strict=True))


def _reach(points: np.ndarray) -> float:
    return float(max(np.abs(points.real).max(), np.abs(points.imag).max()))


def _point(attributes: Attributes) -> complex | None:
    named = {str(key).lower(): value for key, value in attributes.items()}
    pair = named.get("pos", (named.get("x"), named.get("y")))
    try:
        x, y = map(float, (pair.strip("()[]!").split(",") if isinstance(pair, str) else pair)[:2])
    except TypeError, ValueError, KeyError, IndexError, OverflowError:
        return None
    return complex(x, 0 - y) if abs(x) < 1e100 and abs(y) < 1e100 else None
