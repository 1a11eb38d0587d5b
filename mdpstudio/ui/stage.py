"""A view of the drawing and its values that can be panned and zoomed, but not edited."""

from collections.abc import Callable, Collection
from time import perf_counter

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from mdpstudio.diagram.ahead import SPARE
from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.notes import note_shape
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.problems import Problem
from mdpstudio.teaching.reading import Reading
from mdpstudio.ui import animation, outlines, painting, sketching
from mdpstudio.ui.camera import Camera
from mdpstudio.ui.layer import Layer
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.playback import Source
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.diagram.enclosing import AROUND

_FRAME_SECONDS = 0.012
_MOST_PATCHED_STATES = 12


class Stage(QWidget):
    camera_moved = Signal()

    most_fit_zoom = 1.3
    fit_margin = 18

    def __init__(self, workspace: Workspace, source: Source, theme: Theme) -> None:
        super().__init__()
        self.workspace, self.source, self.theme = workspace, source, theme
        self.diagram = Diagram()
        self.diagram.solo = workspace.solo
        self._followed = workspace.checked
        self.camera = Camera()
        self.sketched = self._named = False
        self._stride = 1
        self.covered: Callable[[], int] = lambda: 0  # How much of the top is under messages.
        self._keeps_fit = True  # Until the user draws or moves the view.
        self._reading = Reading(workspace.document)
        self._arrows, self._values = Layer(self._paint_arrows), Layer(self._paint_values)
        self._stand_in: Document | None = None  # What the reading draws in the document's place.
        self._grip: QPointF | None = None
        self._slow = self._previewing = False
        self._zooming = QTimer(self, singleShot=True, interval=120)
        self._zooming.timeout.connect(self.update)
        self._preparing = QTimer(self, singleShot=True)
        self._preparing.timeout.connect(self._prepare_surroundings)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        workspace.changed.connect(self.follow_document)
        workspace.replaced.connect(self._start_afresh)
        workspace.solo_changed.connect(self._follow_solo)
        source.changed.connect(self._follow_source)
        source.advanced.connect(self._follow_source)

    @property
    def view(self) -> Box:
        return self.camera.area(self.rect())

    @property
    def drawn(self) -> Document:
        return self._stand_in or self.workspace.document

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._invalidate(None)

    def follow_document(self) -> None:
        before = self.diagram.document
        self._take_spare()
        self.display(self.drawn)
        if before.states and _frame_of(before) != _frame_of(self.diagram.document):
            self.fit()

    def display(self, document: Document) -> None:
        self._previewing = document is not self.drawn
        # A new drawing is about to be fitted, so the present view means nothing to it.
        self.diagram.view = self.view if self.diagram.nodes else None
        areas = self._with_outlines(
            self.diagram.show(document, self.marked_problems(), self._previewing)
        )
        # In a sketch the values are on the states alone, however far their arrows reach.
        is_local = self.sketched and areas is not None and not document.grid
        self._values.invalidate(self.diagram.node_areas if is_local else areas)
        if self.diagram.rerouted or not self.sketched:  # A sketch has no labels to retype.
            self._arrows.invalidate(areas)
        self._follow_source()

    def marked_problems(self) -> tuple[Problem, ...]:
        return self.workspace.checked.errors

    def fit(self) -> None:
        top = min(self.covered(), self.height() // 2)
        bounds, size = self.diagram.bounds(), complex(self.width(), self.height() - top)
        fitted = bounds and Camera.fitting(bounds, size, self.most_fit_zoom, self.fit_margin)
        self.look(fitted.panned(1j * top) if fitted else Camera())
        self._keeps_fit = True

    def clear_top(self, height: int) -> None:
        """A drawing that was all in view moves out from under what now covers the top."""
        bounds = self.diagram.bounds() if self._shows_every_state else None
        if bounds and self.camera.rect(bounds).top() < height:
            size = complex(self.width(), self.height() - height)
            self.look(Camera.fitting(bounds, size, self.camera.zoom, 8).panned(1j * height))

    def look(self, camera: Camera) -> None:
        self.camera = camera
        self.hold_still()
        self.camera_moved.emit()
        self.update()

    def hold_still(self) -> None:
        self._keeps_fit = False

    def keep_in_view(self) -> None:
        """Before a panel takes some of the room: a drawing that was all in view stays so."""
        self._keeps_fit |= self._shows_every_state

    @property
    def _shows_every_state(self) -> bool:
        return len(self.diagram.nodes_in(self.view)) == len(self.diagram.nodes)

    @property
    def _has_outgrown_view(self) -> bool:
        bounds = self.diagram.bounds() if self._shows_every_state and not self.is_in_hand else None
        return bounds is not None and not self.view.contains(bounds)

    @property
    def is_in_hand(self) -> bool:
        """Whether someone is working on it with the pointer, so that it must hold still."""
        return False

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        if self._slow:  # Stretch the old picture until the wheel rests.
            self._zooming.start()
        self.look(self.camera.zoomed(factor, QRectF(self.rect()).center() if at is None else at))

    def bring_into_view(self, refs: Collection[Ref]) -> None:
        """What was in view stays so."""
        diagram, notes = self.diagram, self.diagram.document.notes
        boxes = [diagram.nodes[ref.state].box for ref in refs if ref.is_state]
        boxes += [note_shape(notes[ref.state]).box for ref in refs if ref.is_note]
        if boxes and not self.view.contains(box := Box.union(boxes)):
            size, both = complex(self.width(), self.height()), Box.union([self.view, box.grown(60)])
            self.look(Camera.fitting(both, size, self.camera.zoom, 0))

    def reveal(self, ref: Ref) -> None:
        if ref.is_note:
            self.bring_into_view([ref])
            return
        box, size = self.diagram.figure(ref.state).box, complex(self.width(), self.height())
        is_tiny = self.camera.zoom < (0.28 if self.diagram.document.grid else 0.45)
        if self.sketched or is_tiny or not self.view.contains(box):
            fitted = Camera.fitting(box, size, max(self.camera.zoom, 0.8), self.fit_margin)
            centred = Camera(0.8, size / 2 - 0.8 * self.diagram.nodes[ref.state].centre)
            self.look(fitted if fitted.zoom >= 0.5 else centred)

    def paint_overlay(self, pen: Pen) -> None:
        source = self.source
        if not self.sketched:
            animation.paint_moment(
                pen, self.diagram, self.view, source.coming, self._reading, source.progress
            )
        if self.sketched or self.camera.zoom < animation.FAR:
            animation.sketch_moment(pen, self.diagram, source.coming, 1 / self.camera.zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        began, stretch = perf_counter(), self._zooming.isActive()
        if not stretch:
            self._choose_detail()
        with QPainter(self) as painter:
            if stretch:
                painter.fillRect(event.rect(), QColor(self.theme.paper))
            self._arrows.draw(painter, self.camera, self.size(), self.theme.paper, stretch)
            self._values.draw(painter, self.camera, self.size(), "transparent", stretch)
            painter.setTransform(self.camera.transform)
            self.paint_overlay(Pen(painter, self.theme))
        if not self.diagram.is_small:
            self._slow |= perf_counter() - began > _FRAME_SECONDS
        if not self._preparing.isActive():
            self._preparing.start(30)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._keeps_fit:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.0015 ** event.angleDelta().y(), event.position())
            return
        delta = event.angleDelta() / 2 if event.pixelDelta().isNull() else event.pixelDelta()
        sideways = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not delta.x()
        self.look(self.camera.panned(delta.y() if sideways else complex(delta.x(), delta.y())))

    def event(self, event: QEvent) -> bool:
        is_pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == is_pinch:
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.MiddleButton:
            self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None and event.buttons() & Qt.MouseButton.MiddleButton:
            moved, self._grip = event.position() - self._grip, event.position()
            self.look(self.camera.panned(complex(moved.x(), moved.y())))

    def _start_afresh(self) -> None:
        self.diagram, self._slow = Diagram(), False
        self.diagram.note_width = self.source.shown.note_width
        self.follow_document()
        self.diagram.view = None
        self._invalidate(None)
        self.fit()

    def _take_spare(self) -> None:
        """The diagram that it replaces is kept for undo."""
        old, before, self._followed = self.diagram, self._followed, self.workspace.checked
        if self._stand_in or (new := SPARE.pop(self._followed, None)) is None:
            return
        if old.document is before.document:
            SPARE[before] = old
        new.note_width, new.hides_chances = old.note_width, old.hides_chances
        new.show_alone(old.solo)
        self.diagram = new
        self._invalidate(None)

    def _with_outlines(self, areas: list[Box] | None) -> list[Box] | None:
        """A class's outline reaches beyond its figures, and a hull may change anywhere."""
        if not (areas and self._reading.groups):
            return areas
        return None if self.diagram.is_small else [area.grown(AROUND + 4) for area in areas]

    def _follow_solo(self) -> None:
        self.diagram.show_alone(self.workspace.solo)
        self._invalidate(None)

    def _invalidate(self, areas: list[Box] | None) -> None:
        self._arrows.invalidate(areas)
        self._values.invalidate(areas)
        self.update()

    def _follow_source(self) -> None:
        old, new, diagram = self._reading, self.source.shown, self.diagram
        self._reading = new
        if new.drawing is not self._stand_in:
            self._stand_in, self.diagram = new.drawing, Diagram()
            self.display(self.drawn)
            self._invalidate(None)
            if self._keeps_fit:
                self.fit()
        elif (new.note_width, new.hides_chances) != (diagram.note_width, diagram.hides_chances):
            diagram.hides_chances = new.hides_chances
            diagram.make_room(new.note_width)
            self._invalidate(None)
            if self._keeps_fit or (new.note_width > old.note_width and self._has_outgrown_view):
                self.fit()
        elif new.groups is not old.groups:
            self._invalidate(None)
        elif old is not new:
            keys = new.differences(old) if new.cover == old.cover else None
            few = keys is not None and len(keys) <= _MOST_PATCHED_STATES
            areas = [
                diagram.nodes[key].extent if self.sketched else diagram.reach(key).grown(8)
                for key in keys or ()
                if few and key in diagram.nodes
            ]
            self._values.invalidate(areas if few else None)
        self.update()

    def _choose_detail(self) -> None:
        sketched = sketching.needs_sketch(self.diagram, self.view, self.camera.zoom)
        named = sketched and sketching.can_name(self.diagram, self.view, self.camera.zoom)
        stride = sketching.thinning(self.diagram) if sketched else 1
        if (sketched, named, stride) != (self.sketched, self._named, self._stride):
            self.sketched, self._named, self._stride = sketched, named, stride
            self._arrows.invalidate()
            self._values.invalidate()

    def _paint_arrows(self, painter: QPainter, area: Box) -> None:
        pen = Pen(painter, self.theme)
        if self.sketched:
            if groups := self._reading.groups:
                outlines.sketch_outlines(pen, self.diagram, area, self.camera.zoom, groups)
            sketching.sketch_arrows(pen, self.diagram, area, self.camera.zoom, self._named)
        else:
            outlines.paint_outlines(pen, self.diagram, area, self._reading)
            painting.paint_arrows(pen, self.diagram, area)

    def _paint_values(self, painter: QPainter, area: Box) -> None:
        pen, zoom = Pen(painter, self.theme), self.camera.zoom
        if self.sketched:
            sketching.sketch_values(pen, self.diagram, area, zoom, self._reading, self._named)
            painting.paint_text_notes(pen, self.diagram, area)
        else:
            painting.paint_values(pen, self.diagram, area, self._reading)

    def _prepare_surroundings(self) -> None:
        """In idle moments, settle labels and build the figures that a pan would need next."""
        diagram, view = self.diagram, self.view
        if self._previewing or (self.sketched and not diagram.unsettled):
            return
        if diagram.unsettled:
            self._invalidate(self._with_outlines(diagram.settle()))
        elif keys := diagram.unbuilt(view.grown(view.width / 2)):
            diagram.figure(keys[0])
        else:
            return
        self._preparing.start(0)


def _frame_of(document: Document) -> tuple[int, int] | None:
    """A grid that is resized, or turned into a drawing, needs another view."""
    return (document.grid.rows, document.grid.columns) if document.grid else None
