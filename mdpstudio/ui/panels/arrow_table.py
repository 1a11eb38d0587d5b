"""The Table panel: one row for each arrow."""

from functools import cached_property

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.names import clean_text
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import Sentence, column, label, page, row
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui.panels.arrow_view import ArrowView

_FILTERED_AT_ONCE = 500  # States. With more, filtering waits for a pause in the typing.
_HEIGHT = 220


class TablePanel(QWidget):
    room_wanted = Signal(int)
    refused = Signal(str)
    done = Signal()
    grown = Signal()

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._theme, self._is_built = workspace, theme, False
        self._count, self._note = label(look="note"), Sentence("quiet")
        self._note.setContentsMargins(16, 2, 12, 4)
        self._layout = column(self._note, spacing=0)
        self.setLayout(self._layout)
        self.filter = QLineEdit(placeholderText=_("Filter (Ctrl+F)"), clearButtonEnabled=True)
        self.filter.setAccessibleName(_("Filter the table"))
        self.filter.setFixedSize(200, 25)
        self.filter.setStyleSheet("QLineEdit { padding: 1px 7px; }")
        self.controls = page(row(self._count, self.filter, spacing=10), (0, 0, 8, 0))
        workspace.secrecy_changed.connect(self._follow_secrecy)

    @cached_property
    def view(self) -> ArrowView:
        """Built when first wanted, which keeps it out of the start-up time."""
        view, self._is_built = ArrowView(self._workspace, self._theme), True
        self._layout.insertWidget(0, view, 1)
        view.refused.connect(self.refused)
        view.done.connect(self.done)
        view.grown.connect(self.grown)
        view.listed.connect(self._follow)
        view.filter_wanted.connect(self.filter.setFocus)
        view.filter_wanted.connect(self.filter.selectAll)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._filter)
        self.filter.textChanged.connect(self._filter_soon)
        self._workspace.replaced.connect(self.filter.clear)
        leave = QAction(self.filter, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        leave.setShortcuts(["Return", "Enter", "Down", "Esc"])  # type: ignore[list-item]
        leave.triggered.connect(self.take_focus)
        self.filter.addAction(leave)
        return view

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        if self._is_built:
            self.view.set_theme(theme)

    def finish_typing(self) -> None:
        if self._is_built:
            self.view.finish_typing()

    def take_focus(self) -> None:
        self.view.setFocus()
        self._filter()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_secrecy()
        self.room_wanted.emit(_HEIGHT)

    def _follow_secrecy(self) -> None:
        if self.isVisible():
            self.view.setVisible(not self._workspace.secrecy)
            self._follow()

    def _filter_soon(self) -> None:
        if len(self._workspace.document.states) <= _FILTERED_AT_ONCE:
            self._filter()
        else:
            self._pause.start()

    def _filter(self) -> None:
        if (text := clean_text(self.filter.text())) != self.view.order.filter:
            self.view.filter_by(text)

    def _follow(self) -> None:
        order = self.view.order
        rows = ngettext("{n:,} row", "{n:,} rows", len(order.lines))
        found = ngettext("{n:,} row matches", "{n:,} rows match", len(order.lines))
        count = (found if order.filter else rows).format(n=len(order.lines))
        self._count.setText("" if self._workspace.secrecy else count)
        text = _("These rows are made from the grid. To edit them: Edit > Turn into a Drawing.")
        self._note.say(self._workspace.secrecy or text * bool(order.document.grid))
