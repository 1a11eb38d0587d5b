"""The field in which one cell is typed."""

from collections.abc import Callable, Iterable
from itertools import islice

from PySide6.QtCore import QEvent, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from mdpstudio.ui.theme import Theme

_Key = Qt.Key
_LEAVING = (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Tab, _Key.Key_Backtab, _Key.Key_Escape)
_MOST_OFFERED = 8


class CellEditor(QLineEdit):
    leaving = Signal(QKeyEvent)
    abandoned = Signal()  # The focus has gone elsewhere.

    def __init__(self, parent: QWidget, theme: Theme, names: Callable[[], Iterable[str]]) -> None:
        super().__init__(parent)
        self._names, self._offered = names, QStringListModel(self)
        self.setStyleSheet(f"border: 2px solid {theme.accent}; border-radius: 0; padding: 0 3px;")
        # A list rather than inline completion, under which S1 could not be typed beside S10.
        self._completer = QCompleter(self._offered, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self._completer.highlighted.connect(self.setText)
        self.textEdited.connect(self._offer)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            is_arrow = event.key() in (_Key.Key_Up, _Key.Key_Down)
            if event.key() in _LEAVING or (is_arrow and not self._offered.rowCount()):
                self._offer("")
                self.leaving.emit(event)
                event.accept()
                return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Someone may look at another window in the middle of a number.
        stays = Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason
        if event.reason() not in stays:
            self.abandoned.emit()

    def _offer(self, text: str) -> None:
        start = text.casefold()
        names = (n for n in self._names() if n.casefold().startswith(start) and n != text)
        offered, had_any = list(islice(names, _MOST_OFFERED * bool(text))), self._offered.rowCount()
        self._completer.blockSignals(True)
        self._offered.setStringList(offered)
        if (offered or had_any) and (popup := self._completer.popup()):
            if offered:
                self._completer.complete()
                popup.selectionModel().clear()
            else:
                popup.hide()
        self._completer.blockSignals(False)
