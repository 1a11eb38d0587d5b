"""The parts from which the Edit panel's pages are built."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFormLayout, QLayout, QWidget

from mdpstudio.editing import forms
from mdpstudio.editing.forms import Field
from mdpstudio.errors import InputError
from mdpstudio.model.document import Document, Ref
from mdpstudio.ui.panels.fields import WHOLE_MODEL, FieldInput
from mdpstudio.ui.widgets import Sentence, chooser, label
from mdpstudio.ui.workspace import Workspace

Parts = list[QWidget | QLayout]


class PageKit:
    """One for each page. Its `updates` keep the page true while its fields stay the same."""

    def __init__(self, workspace: Workspace, done: Callable[[], object]) -> None:
        self.workspace, self.done = workspace, done
        self.updates: list[Callable[[], object]] = []
        self.complaint = Sentence("error")

    def input(self, field: Field, ref: Ref = WHOLE_MODEL) -> FieldInput:
        line = FieldInput(self.workspace, field, ref, self.complaint.say)
        line.done.connect(self.done)
        return line

    def form(self, ref: Ref, *fields: Field) -> QFormLayout:
        form = QFormLayout()
        for field in fields:
            title = forms.title_of(field, self.workspace.document)
            form.addRow(label(title, "quiet"), self.input(field, ref))
        return form

    def add_choice(
        self,
        form: QFormLayout,
        title: str,
        options: dict[str, str],
        read: Callable[[Document], str],
        write: Callable[[Document, str], Document],
    ) -> None:
        values: Sequence[str] = list(options)
        box = chooser(title, list(options.values()))
        box.activated.connect(
            lambda index: self.edit(lambda document: write(document, values[index]))
        )
        self.updates.append(
            lambda: box.setCurrentIndex(values.index(read(self.workspace.document)))
        )
        form.addRow(label(title, "quiet"), box)

    def edit(self, change: Callable[[Document], Document]) -> None:
        self.done()  # What is half typed comes first.
        try:
            self.workspace.commit(change(self.workspace.document))
        except InputError as error:
            self.complaint.say(str(error))


def hint(text: str) -> QWidget:
    return label(text, "quiet", wrap=True)
