"""A slide on a screen: its drawing is animated, and can be pointed at and written on."""

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QShowEvent,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.hits import nearest_node
from mdpstudio.diagram.squeezing import squeezed, tightest
from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref
from mdpstudio.ui import overlay
from mdpstudio.ui.pen import Pen, qt_point
from mdpstudio.ui.stage import Stage
from mdpstudio.ui.talk.easel import HEIGHT, Easel, framing
from mdpstudio.ui.talk.lectern import Hand, Lectern, Stroke
from mdpstudio.ui.talk.projection import Projection
from mdpstudio.ui.theme import PROJECTOR

_LEFT = Qt.MouseButton.LeftButton
_SPOT, _ERASER = 105, 14


class _Drawing(Stage):
    """Its camera is the projection's, so that every screen shows the same part."""

    def __init__(self, projection: Projection, lectern: Lectern) -> None:
        super().__init__(projection.desk.workspace, projection, PROJECTOR)
        self._projection, self._lectern = projection, lectern
        self.unit = self.squeeze = 1.0
        self._looks = 1.0, 0
        self._zoom = 1.0  # For larger type on what cannot be squeezed.
        self._original = self._drawn = Document()
        self._is_fitting = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.camera_moved.connect(self._share_camera)
        self.workspace.pointed_changed.connect(self.update)

    @property
    def drawn(self) -> Document:
        document, scale = super().drawn, self._lectern.type_scale
        looks = scale, self.diagram.note_width * (scale != 1)
        if self._original is not document or self._looks != looks:
            # The words around it grow too, so the drawing has to make up for the room they take.
            most = 1 if scale == 1 else tightest(document, looks[1])
            self.squeeze, self._zoom = (min(scale**1.8, most), 1) if most else (1, scale)
            self._original, self._looks, self._drawn = (
                document,
                looks,
                squeezed(document, self.squeeze),
            )
        return self._drawn

    def fit(self) -> None:
        edges = self._projection.scene.camera
        box = edges and Box(*[edge / self.squeeze for edge in edges])
        camera = framing(self.diagram, box, QSizeF(self.size()), self.unit)
        self._is_fitting = True
        self.look(camera.zoomed(self._zoom, QRectF(self.rect()).center()))
        self._is_fitting = False

    def paint_overlay(self, pen: Pen) -> None:
        selection, pixel = self.workspace.selection, self.unit / self.camera.zoom
        overlay.paint_selection(pen, self.diagram, selection, self.view, pixel, self.sketched)
        super().paint_overlay(pen)
        overlay.paint_pointed(pen, self.diagram, self.workspace.pointed, pixel, self.sketched)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        event.ignore()

    def _share_camera(self) -> None:
        if self._is_fitting:
            return
        edges = self.camera.zoomed(1 / self._zoom, QRectF(self.rect()).center()).area(self.rect())
        self._projection.change(camera=tuple(edge * self.squeeze for edge in edges))


class _Glass(QWidget):
    def __init__(self, view: SlideView) -> None:
        super().__init__(view)
        self._view = view
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._view.paint_ink(painter)


class SlideView(QWidget):
    pointer_moved = Signal(QPointF)

    def __init__(self, projection: Projection, lectern: Lectern, blackness: int = 255) -> None:
        super().__init__()
        self._projection, self._lectern, self._blackness = projection, lectern, blackness
        self._easel, self._surround = Easel(), QPixmap()
        self._stroke: Stroke | None = None
        self._framed: object = None
        self._shown: object = None  # The slide that has been painted.
        self.stage = _Drawing(projection, lectern)
        self.stage.setParent(self)
        self._glass = _Glass(self)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName(_("Slide"))
        projection.changed.connect(self._follow)
        lectern.resized.connect(self._follow)
        lectern.changed.connect(self._follow_lectern)
        self._follow_lectern()

    @property
    def unit(self) -> float:
        return max(self.height(), 1) / HEIGHT

    def paint_ink(self, painter: QPainter) -> None:
        lectern, unit = self._lectern, self.unit
        for stroke in lectern.strokes if not lectern.is_blank else ():
            if stroke.on_drawing and self.stage.isHidden():
                continue
            colour, width = ("#66ffd400", 24) if stroke.is_highlight else ("#dc2626", 4)
            line = QPen(QColor(colour), width * unit)
            line.setCapStyle(Qt.PenCapStyle.RoundCap)
            line.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            points = QPolygonF(list(map(qt_point, [stroke.points[0] + 0.01, *stroke.points])))
            path = QPainterPath()
            path.addPolygon(self._onto_screen(stroke.on_drawing).map(points))
            painter.strokePath(path, line)
        spot = None if lectern.spot is None else qt_point(lectern.spot * unit)
        if lectern.is_blank:
            painter.fillRect(self.rect(), QColor(0, 0, 0, self._blackness))
        elif spot is not None and lectern.hand is Hand.SPOTLIGHT:
            shade = QPainterPath()
            shade.addRect(QRectF(self.rect()))
            shade.addEllipse(spot, _SPOT * unit, _SPOT * unit)
            painter.fillPath(shade, QColor(10, 14, 24, 130))
        elif spot is not None and lectern.hand is Hand.ERASER:
            painter.setPen(PROJECTOR.unset)
            painter.drawEllipse(spot, _ERASER * unit, _ERASER * unit)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._surround)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._glass.setGeometry(self.rect())
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._follow()
        elif event.type() == QEvent.Type.Leave:
            self._lectern.point_at(None)
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        lectern, at = self._lectern, event.position()
        if event.button() != _LEFT or lectern.is_blank:
            return
        on_drawing = self.stage.isVisible() and self.stage.geometry().contains(at.toPoint())
        if lectern.hand in (Hand.PEN, Hand.HIGHLIGHTER):
            self._stroke = Stroke([], lectern.hand is Hand.HIGHLIGHTER, on_drawing)
            lectern.strokes.append(self._stroke)
        elif lectern.hand is not Hand.ERASER:
            self._click(at, on_drawing)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        lectern, at, projection = self._lectern, event.position(), self._projection
        is_down = bool(event.buttons() & _LEFT)
        if self._stroke and (is_down or not self._stroke.points):
            self._stroke.points.append(self._from_screen(at, self._stroke.on_drawing))
        elif lectern.hand is Hand.ERASER and is_down:
            lectern.keep_only([each for each in lectern.strokes if not self._touches(at, each)])
        elif lectern.hand is Hand.POINTER and self._shown is projection.slide:
            part, atlas = self._easel.part_at(at / self.unit), projection.slide.atlas
            projection.desk.workspace.point_at([atlas.ref(part)] if atlas and part else [])
        lectern.point_at(self._from_screen(at, on_drawing=False))
        self.pointer_moved.emit(at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._stroke = None

    def _click(self, at: QPointF, on_drawing: bool) -> None:
        """It reveals what is hidden. After that, it chooses whose working is shown."""
        projection, stage = self._projection, self.stage
        point = stage.camera.to_drawing(at - QPointF(stage.pos()))
        node = nearest_node(stage.diagram, point, 1) if on_drawing else None
        if projection.has_secrets and (node or not on_drawing):
            projection.reveal(node.key if node else None)
        elif on_drawing and not projection.has_secrets:
            projection.desk.workspace.select([Ref(node.key)] if node else [])

    def _onto_screen(self, on_drawing: bool) -> QTransform:
        stage = self.stage
        if not on_drawing:
            return QTransform.fromScale(self.unit, self.unit)
        squeeze = QTransform.fromScale(1 / stage.squeeze, 1 / stage.squeeze)
        return squeeze * stage.camera.transform * QTransform.fromTranslate(stage.x(), stage.y())

    def _from_screen(self, at: QPointF, on_drawing: bool) -> complex:
        point = self._onto_screen(on_drawing).inverted()[0].map(at)
        return complex(point.x(), point.y())

    def _touches(self, at: QPointF, stroke: Stroke) -> bool:
        reach = _ERASER * self.unit / self._onto_screen(stroke.on_drawing).m11()
        return stroke.comes_within(reach, self._from_screen(at, stroke.on_drawing))

    def _follow_lectern(self) -> None:
        hand, shapes = self._lectern.hand, Qt.CursorShape
        shape = shapes.ArrowCursor if hand is Hand.POINTER else shapes.CrossCursor
        is_hidden = self._lectern.is_blank or hand is Hand.SPOTLIGHT
        self.setCursor(shapes.BlankCursor if is_hidden and self._blackness == 255 else shape)
        self._glass.update()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        slide, stage, unit = self._projection.slide, self.stage, self.unit
        ratio, scale, self._shown = self.devicePixelRatioF(), self._lectern.type_scale, slide
        if (
            self._surround.size() != self.size() * ratio
            or self._surround.devicePixelRatio() != ratio
        ):
            self._surround = QPixmap(self.size() * ratio)
            self._surround.setDevicePixelRatio(ratio)
        with QPainter(self._surround) as painter:
            place = self._easel.paint_surround(painter, slide, QSizeF(self.size()), scale).drawing
        box: QRect = QTransform.fromScale(unit, unit).mapRect(place).toRect()
        stage.unit = unit
        stage.setVisible(not box.isEmpty())
        stage.setGeometry(box)
        if stage.diagram.document is not stage.drawn:
            stage.follow_document()
        framed = box, slide.scene.camera, scale, id(stage.drawn), stage.diagram.note_width
        if framed != self._framed:
            self._framed = framed
            stage.fit()
        self.setAccessibleDescription(slide.words)
        self.update()
