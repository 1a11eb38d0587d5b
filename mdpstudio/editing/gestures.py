"""What a press, a click or a drop means, and which drag a press becomes."""

from dataclasses import dataclass

from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.hits import Hit, Part
from mdpstudio.diagram.routing import dot_node
from mdpstudio.diagram.shapes import RADIUS, Node, Style
from mdpstudio.editing import edits
from mdpstudio.editing.drags import (
    Banding,
    Bending,
    Connecting,
    DraggingDot,
    Moving,
    Placing,
    Retargeting,
)
from mdpstudio.editing.history import Selection
from mdpstudio.editing.selection import selectable
from mdpstudio.editing.steps import Context, Gesture, Pointer, Sketch, Step, Tool, Typing
from mdpstudio.model.document import Document, Ref

_DRAG_PIXELS = 4
_FIELD_OF = {
    Style.ACTION: "action",
    Style.PROBABILITY: "probability",
    Style.BLANK: "probability",
    Style.QUIET: "reward",
    Style.NOTE: "chance",
}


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
