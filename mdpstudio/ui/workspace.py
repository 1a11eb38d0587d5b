"""The one object that the canvas and the panels observe: the drawing and the selection."""

from collections.abc import Iterable

from PySide6.QtCore import QObject, Signal

from mdpstudio.editing.history import History, Selection
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.validation import Checked, check


class Workspace(QObject):
    # Emitted first, so that results are withdrawn before anything shows the new drawing.
    meaning_changed = Signal()
    changed = Signal()
    replaced = Signal()  # Another drawing altogether; `changed` follows.
    selection_changed = Signal()
    revealed = Signal(Ref)  # A request to bring something into view.

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(Document())
        self.checked = check(self.document)
        self.selection: Selection = frozenset()

    @property
    def document(self) -> Document:
        return self.history.document

    def replace(self, checked: Checked) -> None:
        self.history, self.checked = History(checked.document), checked
        self.selection = frozenset()
        self.replaced.emit()
        self.changed.emit()
        self.selection_changed.emit()

    def commit(
        self, document: Document, selection: Selection | None = None, gesture: object = None
    ) -> None:
        """Make an edit. Successive edits with one `gesture` are a single step to undo."""
        self.history.commit(document, self.selection, gesture)
        self._follow(self.selection if selection is None else selection)

    def undo(self) -> None:
        self._follow(self.history.undo(self.selection))

    def redo(self) -> None:
        self._follow(self.history.redo(self.selection))

    def select(self, refs: Iterable[Ref]) -> None:
        self._follow(frozenset(refs))

    def reveal(self, ref: Ref) -> None:
        self.select([ref])
        self.revealed.emit(ref)

    def _follow(self, selection: Selection) -> None:
        before, selected = self.checked, self.selection
        self.selection = frozenset(filter(self.document.holds, selection))
        if self.document is not before.document:
            self.checked = before.updated(self.document)
            if self.checked.meaning is not before.meaning:
                self.meaning_changed.emit()
            self.changed.emit()
        if self.selection != selected:
            self.selection_changed.emit()
