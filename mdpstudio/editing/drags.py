"""The drags. Each holds only what it needs.

Only a release commits, so a drag is one step to undo, and cancelling is dropping the gesture.
"""

from dataclasses import dataclass, replace

from mdpstudio.diagram.geometry import Box, Curve, unit
from mdpstudio.diagram.hits import Hit, enclosed, nearest_node
from mdpstudio.diagram.routing import LOOP_HEIGHT, arc_between, dot_node, loop_curve
from mdpstudio.diagram.shapes import RADIUS, Link, Node
from mdpstudio.editing import edits
from mdpstudio.editing.arranging import Snap
from mdpstudio.editing.history import Selection
from mdpstudio.editing.steps import Context, Gesture, Pointer, Sketch, Step, Typing
from mdpstudio.model.document import Document, Ref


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
    def of(link: Link, context: Context) -> Retargeting:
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
    connecting: Connecting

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
