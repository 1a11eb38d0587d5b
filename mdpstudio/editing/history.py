"""Undo and redo as a list of Documents, which share all that the edits left alone."""

from typing import NamedTuple

from mdpstudio.model.document import Document, Ref

Selection = frozenset[Ref]


class Entry(NamedTuple):
    document: Document
    selection: Selection


class History:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._past: list[Entry] = []
        self._future: list[Entry] = []
        self._gesture: object = None

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def commit(self, document: Document, selection: Selection, gesture: object = None) -> None:
        """Successive commits of one gesture, such as a slider's drag, are one step to undo."""
        if document == self.document:
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(Entry(self.document, selection))
        self.document, self._gesture = document, gesture
        self._future.clear()
        if self._past[-1].document == document:  # The gesture came back to where it began.
            self._past.pop()
            self._gesture = None

    def undo(self, selection: Selection) -> Selection:
        return self._travel(self._past, self._future, selection)

    def redo(self, selection: Selection) -> Selection:
        return self._travel(self._future, self._past, selection)

    def _travel(self, ahead: list[Entry], behind: list[Entry], selection: Selection) -> Selection:
        if ahead:
            behind.append(Entry(self.document, selection))
            self.document, selection = ahead.pop()
            self._gesture = None
        return selection
