"""The full-screen view for a projector: the model, large, with the working beneath it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mdpstudio.diagram.hits import nearest_node
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.teaching import narration
from mdpstudio.ui import overlay
from mdpstudio.ui.panels.typesetting import Typesetter
from mdpstudio.ui.pen import Pen
from mdpstudio.ui.playback import Director
from mdpstudio.ui.stage import Stage
from mdpstudio.ui.theme import PROJECTOR
from mdpstudio.ui.widgets import ShortLabel, column, label, page, row, styled
from mdpstudio.ui.workspace import Workspace

_Key = Qt.Key
_BLANKING = (_Key.Key_Period, _Key.Key_B)
_LEAVING = (_Key.Key_Escape, _Key.Key_F5)


class _Slide(Stage):
    """A click chooses the state whose working is shown. Nothing can be edited."""

    most_fit_zoom = 3
    fit_margin = 8

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            node = nearest_node(self.diagram, self.camera.to_drawing(event.position()), 1)
            self.workspace.select([Ref(node.key)] if node else [])
            self.update()

    def paint_overlay(self, pen: Pen) -> None:
        selection, pixel = self.workspace.selection, 1 / self.camera.zoom
        overlay.paint_selection(pen, self.diagram, selection, self.view, pixel, self.sketched)
        super().paint_overlay(pen)
        overlay.paint_pointed(pen, self.diagram, self.workspace.pointed, pixel, self.sketched)


class Presenter(QWidget):
    closed = Signal()

    def __init__(self, parent: QWidget, workspace: Workspace, director: Director) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._workspace, self._director = workspace, director
        self.setWindowTitle(_("MDP Studio: presenting"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.stage = _Slide(workspace, director, PROJECTOR)
        self.stage.follow_document()
        self.working = Typesetter(workspace, PROJECTOR)
        self.status, self.setting = ShortLabel("heading"), label()
        line = row(self.status, self.setting, spacing=16)
        line.setStretch(0, 1)
        layout = column(self.stage, page(line, (20, 0, 20, 0)), self.working, spacing=0)
        layout.setStretch(0, 1)
        layout.setContentsMargins(0, 0, 0, 6)
        self.setLayout(layout)
        self.blank = styled(QWidget(self), "blank")
        self.blank.setCursor(Qt.CursorShape.BlankCursor)
        self.blank.hide()
        self.stage.setFocus()
        director.changed.connect(self._follow)
        workspace.selection_changed.connect(self._follow)
        workspace.pointed_changed.connect(self.stage.update)
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A fixed share of the screen, so that the model never moves as the working changes.
        size = max(round(min(self.height() / 27, self.width() / 36)), 12)
        self.working.setFixedHeight(round(size * 5.2))
        self.working.type_size, self.working.smallest_type = size, size * 4 // 7
        self.setStyleSheet(
            f"Presenter {{ background: {PROJECTOR.paper}; }} #blank {{ background: black; }}"
            f"QLabel {{ font-size: {round(size * 0.86)}px; color: {PROJECTOR.ink}; }}"
        )
        self.blank.setGeometry(self.rect())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        player, key = self._director.current, event.key()
        move = (
            player.sweep if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else player.step
        )
        keys: dict[int, Callable[[], None]] = {
            _Key.Key_Space: player.toggle,
            _Key.Key_Home: player.reset,
            _Key.Key_End: player.solve,
            _Key.Key_F: self.stage.fit,
            **dict.fromkeys((_Key.Key_Right, _Key.Key_Down, _Key.Key_PageDown), lambda: move(1)),
            **dict.fromkeys((_Key.Key_Left, _Key.Key_Up, _Key.Key_PageUp), lambda: move(-1)),
        }
        if key in _LEAVING:
            self.close()
        elif key in _BLANKING or (self.blank.isVisible() and key in keys):
            self.blank.setVisible(not self.blank.isVisible())
            if player.playing:  # Nobody should miss a step behind a black screen.
                player.toggle()
        elif key in keys:
            keys[key]()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _follow(self) -> None:
        workspace, current = self._workspace, self._director.current
        status, coming = current.status, current.coming
        self.working.show_playback(current, hints=False)
        parts = [narration.setting(coming)]
        if not (current.obstacle or current.busy or narration.caption(coming)):
            status = workspace.document.title
            parts.insert(0, _("Space plays · → steps · Esc leaves"))
        self.status.setText(status)
        self.setting.setText(" · ".join(filter(None, parts)))
