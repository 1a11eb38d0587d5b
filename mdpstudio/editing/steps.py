"""What a gesture is given, and the Step with which it answers."""

from collections.abc import Collection
from enum import Enum, auto
from typing import NamedTuple, Protocol

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, Curve
from mdpstudio.diagram.hits import Hit, hit_test
from mdpstudio.diagram.shapes import Node
from mdpstudio.editing.arranging import Guide, Snap, snapped
from mdpstudio.editing.history import Selection
from mdpstudio.model.document import Document, Ref, StateId

_SNAP_PIXELS, _SNAP_RANGE = 7, 1200


class Tool(Enum):
    SELECT = auto()
    STATE = auto()
    ARROW = auto()
    POLICY = auto()
    EPISODE = auto()
    TERMINAL = auto()
    NOTE = auto()
    PAINT = auto()

    @property
    def places(self) -> bool:
        """A click on empty canvas makes something."""
        return self in (Tool.STATE, Tool.TERMINAL, Tool.NOTE)

    def suits(self, document: Document) -> bool:
        if document.is_formula:
            return self is Tool.SELECT
        if self is Tool.EPISODE and document.continuous:
            return False
        if document.grid:
            return self not in (Tool.STATE, Tool.TERMINAL, Tool.ARROW)
        return self is not Tool.PAINT

    @property
    def picks(self) -> bool:
        """It makes no gestures: a click only says what was clicked."""
        return self in (Tool.POLICY, Tool.EPISODE)


class Pointer(NamedTuple):
    point: complex
    pixel: float = 1  # The size of a screen pixel in the drawing.
    shift: bool = False
    control: bool = False


class Context(NamedTuple):
    document: Document  # As committed: a preview is not part of it.
    selection: Selection
    diagram: Diagram
    tool: Tool = Tool.SELECT
    states_only: bool = False  # Zoomed out so far that arrows cannot be told apart.

    def hit(self, pointer: Pointer) -> Hit | None:
        return hit_test(self.diagram, pointer.point, pointer.pixel, self.states_only)

    def snap(self, point: complex, pointer: Pointer, moving: Collection[StateId] = ()) -> Snap:
        """Control, held down, places it freely."""
        near = self.diagram.nodes_in(Box.at(point, _SNAP_RANGE * (1 + 1j)))
        others = (
            [] if pointer.control or self.states_only else [n for n in near if n.key not in moving]
        )
        return snapped(point, others, _SNAP_PIXELS * pointer.pixel)


class Typing(NamedTuple):
    """A request for the inline editor."""

    ref: Ref
    is_new: bool = False
    new_target: StateId | None = None
    first: str = ""  # The key of the field to start in.


class Sketch(NamedTuple):
    """What is drawn over the canvas while a gesture lasts."""

    band: Box | None = None
    arrow: Curve | None = None
    goal: Node | None = None
    guides: tuple[Guide, ...] = ()


class Gesture(Protocol):
    def move(self, pointer: Pointer, context: Context) -> Step: ...

    def release(self, pointer: Pointer, context: Context) -> Step: ...


class Step(NamedTuple):
    gesture: Gesture | None = None
    preview: Document | None = None
    commit: Document | None = None
    selection: Selection | None = None
    sketch: Sketch = Sketch()
    typing: Typing | None = None
    clicked: Hit | None = None
