"""The box in which a note is typed where it stands."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mdpstudio.editing import edits
from mdpstudio.editing.gestures import Typing
from mdpstudio.editing.spelling import with_greek
from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.names import note_text
from mdpstudio.ui.inline_editor import LEAVES_OPEN, keep_inside
from mdpstudio.ui.workspace import Workspace


class NoteEditor(QPlainTextEdit):
    """Enter accepts, and Shift+Enter begins a new line. A note that is left empty is deleted."""

    closed = Signal()
    refused = Signal(str)

    def __init__(
        self, canvas: QWidget, workspace: Workspace, typing: Typing, gesture: object
    ) -> None:
        super().__init__(workspace.document.notes[typing.ref.state].text, canvas)
        self.typing, self._workspace, self._gesture, self._open = typing, workspace, gesture, True
        self.setObjectName("card")
        self.setAccessibleName(_("Note"))
        self.setTabChangesFocus(True)
        self.resize(300, 110)
        self.textChanged.connect(self._keep_short)

    def begin(self) -> None:
        self.show()
        self.setFocus()
        self.selectAll()

    def place(self, centre: QPointF, room: QWidget) -> None:
        keep_inside(self, centre, room)

    def accept(self, may_stay: bool = False) -> None:
        if not self._open:
            return
        text = with_greek(self.toPlainText())
        document = edits.write_note(self._workspace.document, self.typing.ref, text)
        self.dismiss()
        self._workspace.commit(document, gesture=self._gesture)

    def dismiss(self) -> None:
        if self._open:
            self._open = False
            self.closed.emit()
            self.hide()
            self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.accept()
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)

    def _keep_short(self) -> None:
        """Refused as it is typed, so that whatever is here can be saved."""
        try:
            note_text(self.toPlainText())
        except InputError as error:
            self.undo()
            self.refused.emit(str(error))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in LEAVES_OPEN:
            self.accept()
