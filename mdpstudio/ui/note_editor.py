"""The box in which a note is typed where it stands."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit

from mdpstudio.editing import edits
from mdpstudio.editing.spelling import with_greek
from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.names import note_text
from mdpstudio.ui.card_editor import CardEditor
from mdpstudio.ui.widgets import column


class NoteEditor(CardEditor):
    """Shift+Enter begins a new line. A note that is left empty is deleted."""

    def _build(self) -> None:
        self._box = box = QPlainTextEdit(self._workspace.document.notes[self.typing.ref.state].text)
        box.setAccessibleName(_("Note"))
        box.setTabChangesFocus(True)
        box.setStyleSheet("QPlainTextEdit { border: none; background: transparent; }")
        box.installEventFilter(self)
        box.textChanged.connect(self._keep_short)
        layout = column(box)
        layout.setContentsMargins(4, 4, 4, 4)
        self.setLayout(layout)
        self.setFocusProxy(box)
        self.setFixedSize(300, 110)

    def begin(self) -> None:
        self.show()
        self._box.setFocus()
        self._box.selectAll()

    def _commit(self, may_stay: bool) -> None:
        text = with_greek(self._box.toPlainText())
        document = edits.write_note(self._workspace.document, self.typing.ref, text)
        self.dismiss()
        self._workspace.commit(document, gesture=self._gesture)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        ):
            self.accept()
            return True
        return super().eventFilter(watched, event)

    def _keep_short(self) -> None:
        """Refused as it is typed, so that whatever is here can be saved."""
        try:
            note_text(self._box.toPlainText())
        except InputError as error:
            self._box.undo()
            self.refused.emit(str(error))
