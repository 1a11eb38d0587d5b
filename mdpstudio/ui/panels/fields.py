"""A text field that edits one thing in the drawing."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from mdpstudio.editing.forms import Field, title_of
from mdpstudio.errors import InputError
from mdpstudio.model.document import Ref
from mdpstudio.ui.workspace import Workspace

WHOLE_MODEL = Ref(-1)


class FieldInput(QLineEdit):
    """Commits on Enter and on losing focus. A refused text is put back, with the reason."""

    done = Signal()  # The keyboard can go back to the canvas.

    def __init__(
        self, workspace: Workspace, field: Field, ref: Ref, complain: Callable[[str], None]
    ) -> None:
        super().__init__(placeholderText=field.placeholder)
        self._workspace, self._field, self._ref, self._complain = workspace, field, ref, complain
        self._just_focused = False
        self.setAccessibleName(title_of(field, workspace.document))
        self.editingFinished.connect(self._commit)
        workspace.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        document = self._workspace.document
        if self._ref == WHOLE_MODEL or document.holds(self._ref):
            self.setText(self._field.read(document, self._ref))
            self.setCursorPosition(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.refresh()
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.done.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._just_focused = event.reason() == Qt.FocusReason.MouseFocusReason

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if self._just_focused and not self.hasSelectedText():
            self.selectAll()  # These are short values, mostly replaced whole.
        self._just_focused = False

    def _commit(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        workspace = self._workspace
        try:
            document, ref = self._field.write(workspace.document, self._ref, self.text())
        except InputError as error:
            self._complain(str(error))
        else:
            self._complain("")
            workspace.commit(document, None if ref == self._ref else frozenset([ref]))
        self.refresh()
