"""A card that floats on the canvas while something is typed where it is drawn."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from mdpstudio.editing.steps import Typing
from mdpstudio.ui.workspace import Workspace

_LEAVES_OPEN = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class CardEditor(QFrame):
    """Enter, or a click elsewhere, accepts. Esc keeps the thing as it was before the typing.

    It must be installed as the event filter of each of its fields.
    """

    closed = Signal()
    refused = Signal(str)

    def __init__(
        self, canvas: QWidget, workspace: Workspace, typing: Typing, gesture: object
    ) -> None:
        super().__init__(canvas)
        self.typing, self._workspace, self._gesture, self._open = typing, workspace, gesture, True
        self.setObjectName("card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._build()

    def begin(self) -> None:
        raise NotImplementedError

    def _build(self) -> None:
        raise NotImplementedError

    def _commit(self, may_stay: bool) -> None:
        raise NotImplementedError

    def place(self, centre: QPointF, room: QWidget) -> None:
        x = max(4, min(centre.x() - self.width() / 2, room.width() - self.width() - 4))
        y = max(4, min(centre.y() - self.height() / 2, room.height() - self.height() - 4))
        self.move(round(x), round(y))

    def accept(self, may_stay: bool = False) -> None:
        if self._open:
            self._commit(may_stay)

    def dismiss(self) -> None:
        if self._open:
            self._open = False
            self.closed.emit()
            self.hide()
            self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accept(may_stay=True)
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus():
            focused = QApplication.focusWidget()
            if not (focused and self.isAncestorOf(focused)) and event.reason() not in _LEAVES_OPEN:
                self.accept()
        return False
