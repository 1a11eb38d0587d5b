"""A view of the drawing and its values that can be panned and zoomed, but not edited."""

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

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.problems import Problem
from mdpstudio.teaching.readout import Readout
from mdpstudio.ui import painting, sketching
from mdpstudio.ui.camera import Camera
from mdpstudio.ui.layer import Layer
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.workspace import Workspace

_FRAME_SECONDS = 0.012
_MOST_PATCHED_STATES = 12


class Stage(QWidget):
    camera_moved = Signal()

    most_fit_zoom = 1.3
    fit_margin = 18

    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__()
        self.workspace, self.player, self.theme = workspace, player, theme
        self.diagram = Diagram()
        self.camera = Camera()
        self.sketched = self._named = False
        self._stride = 1
        self._keeps_fit = True  # Until the user draws or moves the view.
        self._readout: Readout | None = None
        self._arrows, self._values = Layer(self._paint_arrows), Layer(self._paint_values)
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
        player.changed.connect(self._follow_player)
        player.advanced.connect(self._follow_player)

    @property
    def view(self) -> Box:
        return self.camera.area(self.rect())

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self._invalidate(None)

    def follow_document(self) -> None:
        self.display(self.workspace.document)

    def display(self, document: Document) -> None:
        self._previewing = document is not self.workspace.document
        # A new drawing is about to be fitted, so the present view means nothing to it.
        self.diagram.view = self.view if self.diagram.nodes else None
        areas = self.diagram.show(document, self.marked_problems(), self._previewing)
        self._values.invalidate(areas)
        if self.diagram.rerouted or not self.sketched:  # A sketch has no labels to retype.
            self._arrows.invalidate(areas)
        self._follow_player()

    def marked_problems(self) -> tuple[Problem, ...]:
        return self.workspace.checked.errors

    def fit(self) -> None:
        bounds, size = self.diagram.bounds(), complex(self.width(), self.height())
        fitted = bounds and Camera.fitting(bounds, size, self.most_fit_zoom, self.fit_margin)
        self.look(fitted or Camera())
        self._keeps_fit = True

    def look(self, camera: Camera) -> None:
        self.camera = camera
        self.hold_still()
        self.camera_moved.emit()
        self.update()

    def hold_still(self) -> None:
        self._keeps_fit = False

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        if self._slow:  # Stretch the old picture until the wheel rests.
            self._zooming.start()
        self.look(self.camera.zoomed(factor, QRectF(self.rect()).center() if at is None else at))

    def reveal(self, ref: Ref) -> None:
        box, size = self.diagram.figure(ref.state).box, complex(self.width(), self.height())
        if self.sketched or not self.view.contains(box):
            fitted = Camera.fitting(box, size, max(self.camera.zoom, 0.8), self.fit_margin)
            centred = Camera(0.8, size / 2 - 0.8 * self.diagram.nodes[ref.state].centre)
            self.look(fitted if fitted.zoom >= 0.5 else centred)

    def paint_overlay(self, pen: Pen) -> None:
        readout = self.player.readout
        if (
            readout
            and readout.active is not None
            and self.diagram.reach(readout.active).meets(self.view)
        ):
            if self.sketched:
                node = self.diagram.nodes[readout.active]
                pen.node(
                    node, None, self.theme.active, 3 / self.camera.zoom, grown=3 / self.camera.zoom
                )
            else:
                painting.paint_backup(
                    pen, self.diagram, readout, self._readout or readout, self.player.progress
                )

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
        self.diagram, self._readout, self._slow = Diagram(), None, False
        self.follow_document()
        self._invalidate(None)
        self.fit()

    def _invalidate(self, areas: list[Box] | None) -> None:
        self._arrows.invalidate(areas)
        self._values.invalidate(areas)
        self.update()

    def _follow_player(self) -> None:
        old, self._readout = self._readout, self.player.shown
        new = self._readout
        if old is not new:
            keys = new.differences(old) if old and new and old.model is new.model else None
            few = keys is not None and len(keys) <= _MOST_PATCHED_STATES
            self._values.invalidate([self.diagram.reach(k) for k in keys or ()] if few else None)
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
            sketching.sketch_arrows(pen, self.diagram, area, self.camera.zoom)
        else:
            painting.paint_arrows(pen, self.diagram, area)

    def _paint_values(self, painter: QPainter, area: Box) -> None:
        pen, zoom = Pen(painter, self.theme), self.camera.zoom
        if self.sketched:
            sketching.sketch_values(pen, self.diagram, area, zoom, self._readout, self._named)
        else:
            painting.paint_values(pen, self.diagram, area, self._readout)

    def _prepare_surroundings(self) -> None:
        """In idle moments, settle labels and build the figures that a pan would need next."""
        diagram, view = self.diagram, self.view
        if self._previewing or (self.sketched and not diagram.unsettled):
            return
        if diagram.unsettled:
            self._invalidate(diagram.settle())
        elif keys := diagram.unbuilt(view.grown(view.width / 2)):
            diagram.figure(keys[0])
        else:
            return
        self._preparing.start(0)
