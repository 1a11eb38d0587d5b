"""The pointer's gestures. Each holds only what it needs, and answers an event with a Step.

Only a release commits, so a drag is one step to undo, and cancelling is dropping the gesture.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple, Protocol

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, Curve, unit
from mdpstudio.diagram.hits import Hit, Part, enclosed, hit_test, nearest_node
from mdpstudio.diagram.routing import LOOP_HEIGHT, arc_between, dot_node, loop_curve
from mdpstudio.diagram.shapes import RADIUS, Link, Node, Style
from mdpstudio.editing import edits
from mdpstudio.editing.arranging import Guide, Snap, snapped
from mdpstudio.editing.history import Selection
from mdpstudio.model.document import Document, Ref, StateId

_DRAG_PIXELS = 4
_SNAP_PIXELS, _SNAP_RANGE = 7, 1200
_FIELD_OF = {
    Style.ACTION: "action",
    Style.PROBABILITY: "probability",
    Style.BLANK: "probability",
    Style.QUIET: "reward",
    Style.NOTE: "chance",
}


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
    def move(self, pointer: Pointer, context: Context) -> "Step": ...

    def release(self, pointer: Pointer, context: Context) -> "Step": ...


class Step(NamedTuple):
    gesture: Gesture | None = None
    preview: Document | None = None
    commit: Document | None = None
    selection: Selection | None = None
    sketch: Sketch = Sketch()
    typing: Typing | None = None
    clicked: Hit | None = None


def press(pointer: Pointer, context: Context) -> Step:
    return Step(Pointing(pointer, context.hit(pointer)))


def double_click(pointer: Pointer, context: Context) -> Step:
    hit = context.hit(pointer)
    if context.document.grid and not (hit and hit.ref.is_note):
        return Step()
    if hit is None:
        return placed(Tool.STATE, pointer, context)
    ref, first = selectable(context.document, hit.ref), ""
    if hit.label and hit.label.anchor is not None:
        first = _FIELD_OF[hit.label.style_at(pointer.point)]
    if first == "reward":
        ref, first = _shown_reward(context.document, ref)
    return Step(selection=frozenset([ref]), typing=Typing(ref, first=first))


def _shown_reward(document: Document, ref: Ref) -> tuple[Ref, str]:
    """Typing over a reward must replace it, so find the field that it came from."""
    state = document.states[ref.state]
    if ref.is_state and not state.reward:
        ref = Ref(ref.state, 0)  # A reward process shows what all its arrows pay by the state.
    elif ref.is_arrow and document.action(ref).reward and not document.arrow(ref).reward:
        return ref, "action_reward"
    return ref, "reward"


def new_state(point: complex, document: Document) -> Step:
    document, key = edits.add_state(document, point)
    return Step(commit=document, selection=frozenset([Ref(key)]), typing=Typing(Ref(key), True))


def placed(tool: Tool, pointer: Pointer, context: Context) -> Step:
    """A new state, terminal state or note, ready to be named."""
    if tool is Tool.NOTE:
        document, ref = edits.add_note(context.document, pointer.point - (30 + 22j))
        return Step(commit=document, selection=frozenset([ref]), typing=Typing(ref, True))
    step = new_state(context.snap(pointer.point, pointer).point, context.document)
    assert step.commit and step.typing
    return step._replace(
        commit=edits.change(step.commit, step.typing.ref, terminal=tool is Tool.TERMINAL)
    )


def offered(tool: Tool, pointer: Pointer, context: Context) -> Step:
    """The outline of what would be placed."""
    if tool is Tool.NOTE:
        return Step(sketch=Sketch(band=Box.at(pointer.point + 4, 34 + 22j)))
    point, guides = context.snap(pointer.point, pointer)
    return Step(
        sketch=Sketch(goal=Node(-1, point, RADIUS, tool is Tool.TERMINAL, ()), guides=guides)
    )


def selectable(document: Document, ref: Ref) -> Ref:
    """To the user, an action with one outcome is just its arrow."""
    is_lone = ref.action >= 0 and not document.grid and len(document.action(ref).arrows) == 1
    return ref._replace(arrow=0) if is_lone else ref


def selected_states(selection: Selection) -> list[StateId]:
    return sorted(ref.state for ref in selection if ref.is_state)


def with_its_parts(document: Document, ref: Ref) -> set[Ref]:
    """An action stands for its arrows too, and a lone arrow for its action."""
    if ref.is_state or ref.is_note:
        return {ref} if ref.is_state else set()
    count = len(document.action(ref).arrows)
    whole = {ref._replace(arrow=index) for index in range(-1, count)}
    return {ref} if ref.is_arrow and count > 1 else whole


def starts_arrow(hit: Hit, shift: bool, tool: Tool) -> bool:
    if hit.part in (Part.NOTE, Part.TILE):
        return False
    return hit.part in (Part.RIM, Part.DOT_RIM) or shift or tool is Tool.ARROW


@dataclass(frozen=True)
class Pointing:
    """The button is down, and it is not yet known whether this is a click or a drag."""

    origin: Pointer
    hit: Hit | None

    def move(self, pointer: Pointer, context: Context) -> Step:
        if abs(pointer.point - self.origin.point) < _DRAG_PIXELS * pointer.pixel:
            return Step(self)
        gesture, selection = self._drag(context)
        step = gesture.move(pointer, context)
        return step if step.selection is not None else step._replace(selection=selection)

    def release(self, pointer: Pointer, context: Context) -> Step:
        dragged = self.move(pointer, context)
        if dragged.gesture is not None and dragged.gesture is not self:
            return dragged.gesture.release(pointer, context)
        adding = self.origin.shift or self.origin.control
        on_tile = self.hit is not None and self.hit.part is Part.TILE
        if context.tool.places and (self.hit is None or on_tile):
            return placed(context.tool, pointer, context)
        if self.hit is None:
            return Step(selection=context.selection if adding else frozenset())
        ref = selectable(context.document, self.hit.ref)
        if on_tile and (adding or {each.state for each in context.selection} != {ref.state}):
            ref = Ref(ref.state)  # Its actions can be chosen once the tile is.
        chosen = frozenset([ref])
        return Step(selection=context.selection ^ chosen if adding else chosen, clicked=self.hit)

    def _drag(self, context: Context) -> tuple[Gesture, Selection]:
        hit, start = self.hit, self.origin.point
        if hit is None or hit.part is Part.TILE:
            kept = context.selection if self.origin.shift or self.origin.control else frozenset()
            return Banding(start, kept), kept
        ref = hit.ref
        chosen = frozenset([selectable(context.document, ref)])
        if starts_arrow(hit, self.origin.shift, context.tool):
            node = context.diagram.nodes[ref.state]
            if ref.is_state:
                return Connecting(ref, node), frozenset()
            dots = context.diagram.figure(ref.state).strokes.dots
            at = next((dot.centre for dot in dots if dot.ref[:2] == ref[:2]), hit.centre)
            return Connecting(ref, dot_node(at)), frozenset()
        grip = hit.centre - start
        if hit.part is Part.HEAD and hit.link:
            return Retargeting.of(hit.link, context), chosen
        if hit.part is Part.DOT:
            placing = Placing(ref, "dot", grip - context.diagram.nodes[ref.state].centre)
            return DraggingDot(placing, Connecting(ref, dot_node(hit.centre))), chosen
        if hit.label and hit.label.anchor is not None:
            return Placing(ref, "label", grip - hit.label.anchor), chosen
        if hit.link:
            return Bending(hit.link, grip), chosen
        moved = context.selection if ref in context.selection else frozenset([ref])
        movable = [each for each in moved if each.is_note or not context.document.grid]
        return Moving(movable, start, hit), moved


class _Reshaping:
    """A gesture that previews an edit, and commits it on release."""

    def edited(self, point: complex, document: Document) -> Document:
        raise NotImplementedError

    def move(self, pointer: Pointer, context: Context) -> Step:
        return Step(self, preview=self.edited(pointer.point, context.document))

    def release(self, pointer: Pointer, context: Context) -> Step:
        return Step(commit=self.edited(pointer.point, context.document))


@dataclass(frozen=True)
class Moving:
    """The state that was grabbed snaps into line with those that stay."""

    refs: list[Ref]
    origin: complex
    grabbed: Hit

    def move(self, pointer: Pointer, context: Context) -> Step:
        snap = Snap(self.grabbed.centre + pointer.point - self.origin)
        if self.grabbed.ref.is_state:
            snap = context.snap(snap.point, pointer, {r.state for r in self.refs if r.is_state})
        moved = edits.move(context.document, self.refs, snap.point - self.grabbed.centre)
        return Step(self, preview=moved, sketch=Sketch(guides=snap.guides))

    def release(self, pointer: Pointer, context: Context) -> Step:
        return Step(commit=self.move(pointer, context).preview)


@dataclass(frozen=True)
class Retargeting:
    """An arrow's end follows the pointer to another state. Let go elsewhere, it stays as it was."""

    ref: Ref
    start: Node  # Its state, or its action's dot.

    @staticmethod
    def of(link: Link, context: Context) -> "Retargeting":
        has_dot = context.document.action(link.ref).has_dot
        return Retargeting(
            link.ref, dot_node(link.origin) if has_dot else context.diagram.nodes[link.ref.state]
        )

    def move(self, pointer: Pointer, context: Context) -> Step:
        goal = nearest_node(context.diagram, pointer.point, 14 * pointer.pixel)
        if goal:
            return Step(self, preview=self._to(goal, context), sketch=Sketch(goal=goal))
        loose = arc_between(self.start, dot_node(pointer.point), 0j)[0]
        return Step(self, sketch=Sketch(arrow=None if self.start.holds(pointer.point) else loose))

    def release(self, pointer: Pointer, context: Context) -> Step:
        return Step(commit=self.move(pointer, context).preview)

    def _to(self, goal: Node, context: Context) -> Document:
        if goal.key == context.document.arrow(self.ref).target:
            return context.document
        return edits.change(context.document, self.ref, target=goal.key, bend=None, label=None)


@dataclass(frozen=True)
class Placing(_Reshaping):
    """A dot or a label follows the pointer."""

    ref: Ref
    field: str
    grip: complex  # Added to the pointer, it gives the offset to store.

    def edited(self, point: complex, document: Document) -> Document:
        return edits.change(document, self.ref, **{self.field: point + self.grip})


@dataclass(frozen=True)
class DraggingDot:
    """Nobody wants a dot on top of a state, so dropping it on one adds an outcome instead."""

    placing: Placing
    connecting: "Connecting"

    def move(self, pointer: Pointer, context: Context) -> Step:
        return self._meant(pointer, context).move(pointer, context)._replace(gesture=self)

    def release(self, pointer: Pointer, context: Context) -> Step:
        return self._meant(pointer, context).release(pointer, context)

    def _meant(self, pointer: Pointer, context: Context) -> Gesture:
        return self.connecting if nearest_node(context.diagram, pointer.point, 1) else self.placing


@dataclass(frozen=True)
class Bending(_Reshaping):
    link: Link
    grip: complex

    def edited(self, point: complex, document: Document) -> Document:
        origin, chord = self.link.origin, self.link.goal - self.link.origin
        bend = point + self.grip - origin
        if chord:
            bend = bend / chord - 0.5
            straight = abs(bend.imag * chord) < 6
            bend = 0j if straight else complex(max(-0.25, min(bend.real, 0.25)), bend.imag)
        return edits.change(document, self.link.ref, bend=bend)


@dataclass(frozen=True)
class Banding:
    origin: complex
    kept: Selection

    def move(self, pointer: Pointer, context: Context) -> Step:
        band = Box.around([self.origin, pointer.point])
        inside = enclosed(context.diagram, band, context.states_only)
        return Step(self, selection=self.kept | inside, sketch=Sketch(band=band))

    def release(self, pointer: Pointer, context: Context) -> Step:
        return Step(selection=self.move(pointer, context).selection)


@dataclass(frozen=True)
class Connecting:
    """A new arrow follows the pointer, from a state or from an action's dot."""

    source: Ref
    start: Node
    furthest: complex = 0j  # From the start. A loop goes on the side that the pointer visited.

    def move(self, pointer: Pointer, context: Context) -> Step:
        away = pointer.point - self.start.centre
        gesture = replace(self, furthest=max(self.furthest, away, key=abs))
        goal = gesture._goal(pointer, context)
        if goal is None:
            return Step(gesture, sketch=Sketch(arrow=self._arc(dot_node(pointer.point))))
        is_loop = goal == self.start
        arrow = loop_curve(goal, gesture._apex) if is_loop else self._arc(goal)
        return Step(gesture, sketch=Sketch(arrow=arrow, goal=goal))

    def release(self, pointer: Pointer, context: Context) -> Step:
        goal, document = self._goal(pointer, context), context.document
        if goal is None:
            return Step()
        target, new_target = goal.key, None
        if target < 0:
            document, target = edits.add_state(document, goal.centre)
            new_target = target
        action = "" if self.source.is_state else document.action(self.source).name
        document, ref = edits.add_arrow(document, self.source.state, target, action)
        if goal == self.start:
            document = edits.change(document, ref, bend=self._apex)
        typing = Typing(ref, is_new=True, new_target=new_target)
        return Step(commit=document, selection=frozenset([ref]), typing=typing)

    @property
    def _apex(self) -> complex:
        return unit(self.furthest) * (self.start.radius + LOOP_HEIGHT)

    def _arc(self, goal: Node) -> Curve | None:
        return None if self.start.holds(goal.centre) else arc_between(self.start, goal, 0j)[0]

    def _goal(self, pointer: Pointer, context: Context) -> Node | None:
        """The state that a release here would reach: a new one has no key."""
        goal = nearest_node(context.diagram, pointer.point, 14 * pointer.pixel)
        if goal is None:  # A new state must not land on an old one, nor on the dot.
            goal = nearest_node(context.diagram, pointer.point, RADIUS)
            if goal is None and self.start.gap(pointer.point) > RADIUS:
                return Node(-1, context.snap(pointer.point, pointer).point, RADIUS, False, ())
        has_left = abs(self.furthest) > self.start.radius + 14 * pointer.pixel
        return goal if goal != self.start or has_left else None
