"""The small card in which a state, an action or an arrow is edited where it is drawn."""

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QWidget

from mdpstudio.editing import edits, forms
from mdpstudio.editing.gestures import Typing
from mdpstudio.errors import InputError
from mdpstudio.model.names import clean_text
from mdpstudio.ui.widgets import column, label, row
from mdpstudio.ui.workspace import Workspace

LEAVES_OPEN = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)


class InlineEditor(QFrame):
    """Enter, or a click elsewhere, accepts. Esc keeps the thing as it was before the typing."""

    closed = Signal()
    refused = Signal(str)

    def __init__(
        self, canvas: QWidget, workspace: Workspace, typing: Typing, gesture: object
    ) -> None:
        super().__init__(canvas)
        self.setObjectName("card")
        self.typing = typing
        self._workspace, self._gesture, self._open = workspace, gesture, True
        document, ref = workspace.document, typing.ref
        policy = "" if typing.is_new else workspace.named_policy
        self._fields = forms.inline_fields(document, ref, typing.new_target is not None, policy)
        self.inputs: dict[str, QLineEdit] = {}
        columns = []
        for field in self._fields:
            title = forms.title_of(field, document)
            line = QLineEdit(field.read(document, ref), placeholderText=field.placeholder)
            line.setAccessibleName(title)
            line.setFixedWidth(116 if field.key in ("name", "action", "target") else 80)
            line.installEventFilter(self)
            self.inputs[field.key] = line
            columns.append(column(label(title, "quiet"), line, spacing=2))
        self._complaint = label(look="error", wrap=True)
        self._complaint.hide()
        layout = column(row(*columns), self._complaint)
        layout.setContentsMargins(8, 6, 8, 8)
        self.setLayout(layout)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.inputs[self._fields[0].key])
        self._state = document.states[ref.state]
        self._first_key = ref.is_arrow and not any(action.name for action in self._state.actions)
        if typing.is_new and ref.is_arrow:
            self.inputs["action"].textEdited.connect(self._offer_reward)
        if ref.is_arrow:
            self.inputs["action"].textEdited.connect(self._redirect_number)

    def begin(self) -> None:
        self.adjustSize()
        self.show()
        joins_action = (
            self.typing.is_new and "action" in self.inputs and self.inputs["action"].text()
        )
        first = "probability" if joins_action else self._fields[0].key
        line = self.inputs.get(self.typing.first, self.inputs[first])
        line.setFocus()
        line.selectAll()

    def place(self, centre: QPointF, room: QWidget) -> None:
        keep_inside(self, centre, room)

    def accept(self, may_stay: bool = False) -> None:
        if not self._open:
            return
        document, ref, complaint = self._workspace.document, self.typing.ref, ""
        # The action goes last, since it can move the arrow and take its numbers along.
        for field in sorted(self._fields, key=lambda each: each.key == "action"):
            line = self.inputs[field.key]
            try:
                if line.text() != field.read(document, ref):
                    document, ref = field.write(document, ref, line.text())
            except InputError as error:
                complaint = str(error)
                if may_stay:
                    self._complain(line, complaint)
                    return
        self.dismiss()
        self._workspace.commit(document, frozenset([ref]), self._gesture)
        if complaint:
            self.refused.emit(complaint)

    def dismiss(self) -> None:
        if self._open:
            self._open = False
            self.closed.emit()
            self.hide()
            self.deleteLater()

    def focusNextPrevChild(self, forward: bool) -> bool:
        lines = list(self.inputs.values())
        current = next((i for i, line in enumerate(lines) if line.hasFocus()), 0)
        lines[(current + (1 if forward else -1)) % len(lines)].setFocus(
            Qt.FocusReason.TabFocusReason
        )
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accept(may_stay=True)
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus():
            inside = QApplication.focusWidget() in self.inputs.values()
            if not inside and event.reason() not in LEAVES_OPEN:
                self.accept()
        return False

    def _complain(self, line: QLineEdit, text: str) -> None:
        self._complaint.setText(text)
        self._complaint.show()
        self.adjustSize()
        line.setFocus()
        line.selectAll()

    def _redirect_number(self, text: str) -> None:
        """In a chain there are no actions to name, so a number typed first is a probability."""
        first, self._first_key = self._first_key, False
        if first and text and (text[0].isnumeric() or text[0] in ".-−+"):
            # A probability has no sign, so a signed number can only be the reward.
            line = self.inputs["reward" if text[0] in "-−+" else "probability"]
            self.inputs["action"].clear()
            if self.typing.is_new:
                self._offer_reward("")
            line.setFocus()
            line.setText(text)
            line.setModified(True)

    def _offer_reward(self, action: str) -> None:
        if not self.inputs["reward"].isModified():
            self.inputs["reward"].setText(edits.shared_reward(self._state, clean_text(action)))


def keep_inside(editor: QWidget, centre: QPointF, room: QWidget) -> None:
    x = max(4, min(centre.x() - editor.width() / 2, room.width() - editor.width() - 4))
    y = max(4, min(centre.y() - editor.height() / 2, room.height() - editor.height() - 4))
    editor.move(round(x), round(y))
