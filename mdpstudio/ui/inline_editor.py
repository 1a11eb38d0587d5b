"""The small card in which a state, an action or an arrow is edited where it is drawn."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from mdpstudio.editing import edits, forms
from mdpstudio.errors import InputError
from mdpstudio.model.names import clean_text
from mdpstudio.ui.card_editor import CardEditor
from mdpstudio.ui.widgets import column, label, row


class InlineEditor(CardEditor):
    def _build(self) -> None:
        workspace, typing = self._workspace, self.typing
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

    def _commit(self, may_stay: bool) -> None:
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

    def focusNextPrevChild(self, forward: bool) -> bool:
        lines = list(self.inputs.values())
        current = next((i for i, line in enumerate(lines) if line.hasFocus()), 0)
        lines[(current + (1 if forward else -1)) % len(lines)].setFocus(
            Qt.FocusReason.TabFocusReason
        )
        return True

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
