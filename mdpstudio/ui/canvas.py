"""The editor's view: it turns pointer events into gestures, and their steps into edits."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QMouseEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip

from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.hits import Hit, Part
from mdpstudio.editing.formulas import change_regulator
from mdpstudio.editing.selection import selectable, with_its_parts
from mdpstudio.editing.steps import Context, Pointer, Step, Tool, Typing
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref, StateId
from mdpstudio.model.problems import Problem
from mdpstudio.ui import overlay
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.playback import Source
from mdpstudio.ui.stage import Stage
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import tooltip
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.diagram.plane import state_at
lazy from mdpstudio.editing import gestures
lazy from mdpstudio.ui.card_editor import CardEditor
lazy from mdpstudio.ui.inline_editor import InlineEditor
lazy from mdpstudio.ui.note_editor import NoteEditor

_LEFT = Qt.MouseButton.LeftButton
_CROWDED = 24  # Arrows.
_HINTS = {
    None: _("Double-click to add a state · drag from its rim to add an arrow"),
    Part.STATE: _("Drag to move · double-click to rename · T terminal · S start"),
    Part.RIM: _("Drag to another state, to empty canvas, or out and back for a loop"),
    Part.DOT: _("Drag to move · drag from its rim to add an outcome"),
    Part.DOT_RIM: _("Drag to add an outcome to this action"),
    Part.LABEL: _("Drag to move · double-click to edit"),
    Part.LINK: _("Drag to bend · double-click to edit"),
    Part.HEAD: _("Drag to another state"),
    Part.NOTE: _("Drag to move · double-click to edit"),
    Part.TILE: _("Click to select · click its edge to select an action · B paints"),
}
_TOOL_HINTS = {
    Tool.PAINT: _("Click or drag to paint · the brushes are under Edit · Esc stops"),
    Tool.NOTE: _("Click to add a note"),
    Tool.POLICY: _("Click an action to choose it · Shift+click shares · double-click types π"),
    Tool.EPISODE: _("Click states or arrows in turn · Esc stops"),
}
_TYPING_HINT = _("Tab moves on · Enter accepts · Esc leaves it as it was")


class Canvas(Stage):
    hinted = Signal(str)
    refused = Signal(str)
    menu_wanted = Signal(QPoint)
    problem_clicked = Signal(Problem, QPoint)
    picked = Signal(object, bool)  # A Ref, or None for empty canvas; and whether Shift was down.
    picked_twice = Signal()
    stroked = Signal(object, bool)  # With the brush; and whether the stroke begins.
    touched = Signal()  # Before any press is acted on.
    resized = Signal()

    def __init__(self, workspace: Workspace, source: Source, theme: Theme) -> None:
        super().__init__(workspace, source, theme)
        self._tool = Tool.SELECT
        self.editor: CardEditor | None = None
        self.focus: StateId | None = None  # On a crowded drawing, the state that is pointed at.
        self._resting = QTimer(self, singleShot=True, interval=350)
        self._resting.timeout.connect(self._focus_on_hover)
        self._step, self._drag = Step(), object()
        self._hover: Hit | None = None
        self.setMouseTracking(True)
        self.setAccessibleName(_("Drawing"))
        workspace.selection_changed.connect(self.update)
        workspace.pointed_changed.connect(self.update)
        workspace.revealed.connect(self.reveal)
        self.camera_moved.connect(self._place_editor)

    @property
    def hint(self) -> str:
        part = (
            self._hover.part if self._hover else Part.TILE if self.diagram.document.grid else None
        )
        usual = _TOOL_HINTS.get(self.tool) or _HINTS[part]
        if (document := self.workspace.document).is_formula:
            return (
                _("Drag to move the start · edit under Matrix")
                if document.regulator
                else _("Edit the rule under Matrix")
            )
        return _TYPING_HINT if self.editor else usual

    @property
    def is_in_hand(self) -> bool:
        return self.underMouse() and self.tool.picks

    @property
    def tool(self) -> Tool:
        return self._tool

    @tool.setter
    def tool(self, tool: Tool) -> None:
        self._tool = tool
        self.hinted.emit(self.hint)

    def follow_document(self) -> None:
        # Whatever was under way refers to the drawing as it was.
        self._step, self._hover, self.focus = Step(), None, None
        self.tool = self.tool if self.tool.suits(self.workspace.document) else Tool.SELECT
        if self.editor:
            self.editor.dismiss()
        super().follow_document()
        self.hinted.emit(self.hint)

    def marked_problems(self) -> tuple[Problem, ...]:
        problems = self.workspace.checked.problems
        if self.editor is None or not self.editor.typing.is_new:
            return problems
        # What is being typed is not wrong yet.
        busy = (self.editor.typing.ref.state, self.editor.typing.new_target)
        return tuple(p for p in problems if not p.where or p.where.state not in busy)

    def cancel_gesture(self) -> bool:
        active = self._step.gesture is not None
        if active:
            self.follow_document()
        return active

    def take(self, step: Step) -> None:
        self.hold_still()
        had_preview, self._step = self._step.preview is not None, step
        gesture = object()  # Making a thing and naming it are one step to undo.
        if step.commit is not None:
            self.workspace.commit(step.commit, step.selection, gesture)
        elif step.selection is not None:
            self.workspace.select(step.selection)
        if step.preview is not None or had_preview:
            self.display(step.preview or self.workspace.document)
        if step.typing:
            self._open_editor(step.typing, gesture)
        self.update()

    def offer(self, tool: Tool, at: QPointF | None) -> None:
        """Something is being dragged in from the toolbar."""
        self.take(
            Step() if at is None else gestures.offered(tool, self._pointer_at(at), self._context)
        )

    def drop(self, tool: Tool, at: QPointF) -> None:
        self.finish_typing()
        self.take(gestures.placed(tool, self._pointer_at(at), self._context))

    def finish_typing(self) -> None:
        if self.editor:
            self.editor.accept()

    def paint_overlay(self, pen: Pen) -> None:
        pixel, selection = 1 / self.camera.zoom, self.workspace.selection
        if self.focus is not None:
            overlay.paint_focus(pen, self.diagram, self.focus, self.view, self.source.shown)
        overlay.paint_selection(pen, self.diagram, selection, self.view, pixel, self.sketched)
        super().paint_overlay(pen)
        if self._hover and self._step.gesture is None and not self.tool.picks:
            overlay.paint_hover(pen, self.diagram, self._hover, pixel)
        elif self._step.gesture is None:
            overlay.paint_pointed(pen, self.diagram, self.workspace.pointed, pixel, self.sketched)
        overlay.paint_sketch(pen, self._step.sketch, pixel)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == _LEFT and self.workspace.document.is_formula:
            self._drag = object()
            self._move_start(event)
        elif event.button() == _LEFT:
            self.touched.emit()
            self.finish_typing()
            pointer, self.focus = self._pointer(event), None
            self._resting.stop()
            hit = self._context.hit(pointer) if self.tool.picks else None
            if self.tool is Tool.PAINT:
                self.hold_still()
                self.stroked.emit(pointer.point, True)
            elif not self.tool.picks or _problem_at(hit) or (hit and hit.ref.is_note):
                self.take(gestures.press(pointer, self._context))
            else:
                self.hold_still()
                self.picked.emit(
                    hit and selectable(self.workspace.document, hit.ref), pointer.shift
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        pointer = self._pointer(event)
        if self.workspace.document.is_formula:
            self._move_start(event)
        elif self._step.gesture:
            self.take(self._step.gesture.move(pointer, self._context))
        elif self.tool is Tool.PAINT and event.buttons() & _LEFT:
            self.stroked.emit(pointer.point, False)
        elif not event.buttons():
            self._set_hover(self._context.hit(pointer), pointer.shift)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != _LEFT or self._step.gesture is None:
            return
        step = self._step.gesture.release(self._pointer(event), self._context)
        self.take(step)
        if problem := _problem_at(step.clicked):
            self.problem_clicked.emit(problem, event.globalPosition().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (
            event.button() != _LEFT
            or self.tool in (Tool.EPISODE, Tool.PAINT)
            or self.workspace.document.is_formula
        ):
            self.mousePressEvent(event)
        elif self.tool is Tool.POLICY:
            self.picked_twice.emit()
        elif not self.tool.places or not self.workspace.selection:
            self.take(gestures.double_click(self._pointer(event), self._context))
        elif len(self.workspace.selection) == 1:  # The first click has made the state.
            self.take(Step(typing=Typing(min(self.workspace.selection))))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.cancel_gesture()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            hit = self._hit_at(event.pos())
            ref = hit and selectable(self.workspace.document, hit.ref)
            if ref not in self.workspace.selection:
                self.workspace.select([ref] if ref else [])
        self.menu_wanted.emit(event.pos())

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hover(None, False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_editor()
        self.resized.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self._tip(self._hit_at(event.pos())), self)
            return True
        return super().event(event)

    @property
    def _context(self) -> Context:
        workspace = self.workspace
        return Context(
            workspace.document, workspace.selection, self.diagram, self.tool, self.sketched
        )

    def _pointer(self, event: QMouseEvent) -> Pointer:
        held = event.modifiers()
        shift, control = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
        point = self.camera.to_drawing(event.position())
        return Pointer(point, 1 / self.camera.zoom, bool(held & shift), bool(held & control))

    def _hit_at(self, position: QPoint) -> Hit | None:
        return (
            None
            if self.workspace.document.is_formula
            else self._context.hit(self._pointer_at(position))
        )

    def _move_start(self, event: QMouseEvent) -> None:
        document, point = self.workspace.document, self._pointer(event).point
        if document.regulator and event.buttons() & _LEFT:
            self.workspace.commit(
                change_regulator(document, start=state_at(point)), gesture=self._drag
            )

    def _pointer_at(self, position: QPoint | QPointF) -> Pointer:
        return Pointer(self.camera.to_drawing(position), 1 / self.camera.zoom)

    def _focus_on_hover(self) -> None:
        hit, is_crowded = self._hover, self.diagram.arrow_count > _CROWDED and not self.sketched
        if hit and hit.part is Part.STATE and is_crowded and not self._step.gesture:
            self.focus = hit.ref.state
            self.update()

    def _tip(self, hit: Hit | None) -> str:
        if problem := _problem_at(hit):
            return tooltip(problem.message)
        if hit and hit.part is Part.TILE:
            shown, name = self.source.shown, self.workspace.document.states[hit.ref.state].name
            return tooltip(f"{name}: {shown.text(hit.ref.state)}" if shown.has_values else name)
        if hit is None or hit.part is not Part.STATE:
            return ""
        name = self.workspace.document.states[hit.ref.state].name
        is_cut = self.sketched or " ".join(self.diagram.nodes[hit.ref.state].name) != name
        return tooltip(name) if is_cut else ""

    def _set_hover(self, hit: Hit | None, shift: bool) -> None:
        shape = Qt.CursorShape.ArrowCursor
        if _problem_at(hit) or (hit and self.tool.picks):
            shape = Qt.CursorShape.PointingHandCursor
        elif gestures.starts_arrow(hit, shift, self.tool) if hit else self.tool.places:
            shape = Qt.CursorShape.CrossCursor
        self.setCursor(Qt.CursorShape.CrossCursor if self.tool is Tool.PAINT else shape)
        if (hit and hit[:3]) != (self._hover and self._hover[:3]):
            self._hover = hit
            if hit is None or hit.ref != Ref(-1 if self.focus is None else self.focus):
                self.focus = None
                self._resting.start()
            self.workspace.point_at(with_its_parts(self.workspace.document, hit.ref) if hit else ())
            self.hinted.emit(self.hint)
            self.update()

    def _open_editor(self, typing: Typing, gesture: object) -> None:
        self.finish_typing()
        if (
            typing.ref.action >= 0
            and self.workspace.document.action(typing.ref).name != self.workspace.solo
        ):
            self.workspace.show_alone("")
        kind = NoteEditor if typing.ref.is_note else InlineEditor
        self.editor = editor = kind(self, self.workspace, typing, gesture)
        editor.closed.connect(self._editor_closed)
        editor.refused.connect(self.refused)
        self._hover = None
        self.display(self.workspace.document)
        editor.begin()
        self._place_editor()
        self.hinted.emit(self.hint)

    def _editor_closed(self) -> None:
        editor, self.editor = self.editor, None
        if editor and editor.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        self.display(self.workspace.document)
        self.hinted.emit(self.hint)

    def _place_editor(self) -> None:
        if self.editor is None:
            return
        ref = self.editor.typing.ref
        if ref.is_note:
            corner = self.camera.to_widget(self.workspace.document.notes[ref.state].position)
            self.editor.place(corner + QPointF(self.editor.rect().center()), self)
            return
        figure = self.diagram.figure(ref.state)
        spots = [dot.centre for dot in figure.strokes.dots if dot.ref == ref]
        spots += [link.middle for link in figure.strokes.links if link.ref == ref]
        at, clear = (spots[0], 18.0) if spots else (figure.node.centre, figure.node.radius + 8)
        half = complex(self.editor.width(), self.editor.height()) / 2 / self.camera.zoom
        down, across = 1j * (clear + half.imag), clear + half.real

        def in_the_way(centre: complex) -> float:
            box = Box.at(centre, half)
            return len(self.diagram.nodes_in(box)) + 0.5 * (not self.view.contains(box))

        # Beside the thing, so that it stays in sight, and over as few states as can be.
        ways = (down, -down, across, -across, down + 52j, -down - 52j)
        centre = min((at + way for way in ways), key=in_the_way)
        self.editor.place(self.camera.to_widget(centre), self)


def _problem_at(hit: Hit | None) -> Problem | None:
    return hit.label.caption.problem if hit and hit.label else None
