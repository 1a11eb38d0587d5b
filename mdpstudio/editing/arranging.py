"""Lining states up: by command, or by snapping while one is dragged."""

from collections.abc import Sequence
from math import inf
from typing import Literal, NamedTuple

from mdpstudio.diagram.shapes import Node
from mdpstudio.editing import edits
from mdpstudio.model.document import Document, StateId

Line = Literal["row", "column"]
Guide = tuple[complex, complex]

_ALONG: dict[Line, complex] = {"row": 1, "column": 1j}
_GAP = 80  # Room for an arrow.


class Snap(NamedTuple):
    point: complex
    guides: tuple[Guide, ...] = ()


def align(document: Document, keys: Sequence[StateId], line: Line) -> Document:
    """On the line through the middle one, so that those already in line stay there."""
    along, places = _ALONG[line], _turned(document, keys, line)
    middle = sorted(place.imag for place in places.values())[len(keys) // 2]
    lined, edge = {}, -inf
    for key in sorted(keys, key=lambda key: (places[key].real, places[key].imag)):
        radius = Node.of(key, document.states[key]).radius
        x = places[key].real
        x = x if x - radius >= edge else edge + _GAP + radius  # None may hide another.
        lined[key], edge = complex(x, middle) * along, x + radius
    return edits.place_states(document, lined)


def distribute(document: Document, keys: Sequence[StateId], line: Line) -> Document:
    """Equal gaps between the two at the ends, which stay."""
    along, places = _ALONG[line], _turned(document, keys, line)
    order = sorted(keys, key=lambda key: places[key].real)
    first, last = places[order[0]].real, places[order[-1]].real
    gap = (last - first) / max(len(keys) - 1, 1)
    spaced = {k: complex(first + i * gap, places[k].imag) * along for i, k in enumerate(order)}
    return edits.place_states(document, spaced)


def snapped(point: complex, others: Sequence[Node], reach: float) -> Snap:
    """Into the row or the column of another state, and on to that line's own spacing."""
    centres, partners = [node.centre for node in others], []
    for along in _ALONG.values():
        here, turned = point / along, [centre / along for centre in centres]
        nearest = min(turned, key=lambda p: (abs(p.imag - here.imag), abs(p - here)), default=None)
        if nearest is None or abs(nearest.imag - here.imag) > reach:
            continue
        line = sorted(
            (p.real for p in turned if p.imag == nearest.imag), key=lambda x: abs(x - here.real)
        )
        evenly = [2 * line[0] - line[1], (line[0] + line[1]) / 2] if line[1:] else []
        x = next((x for x in evenly if abs(x - here.real) <= reach), here.real)
        point = complex(x, nearest.imag) * along
        partners.append(nearest * along)
    return Snap(point, tuple((partner, point) for partner in partners))


def _turned(document: Document, keys: Sequence[StateId], line: Line) -> dict[StateId, complex]:
    """So that the line runs along the real axis."""
    return {key: (document.states[key].position or 0j) / _ALONG[line] for key in keys}
