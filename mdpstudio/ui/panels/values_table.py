"""The table of values: each state's value, the one before, and its best actions."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView

from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.model.numerals import rounded
from mdpstudio.teaching.readout import Readout
from mdpstudio.teaching.working import PLACES
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import tooltip
from mdpstudio.ui.workspace import Workspace

STATE, BEFORE, VALUE, BEST = range(4)

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_DISPLAY, _TIP = _Role.DisplayRole.value, _Role.ToolTipRole.value
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ALIGNMENTS = [
    (side | Qt.AlignmentFlag.AlignVCenter).value
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
]


class _Values(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.readout: Readout | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.readout.keys) if self.readout else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 4

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _TIP:
            return tooltip(self.text(index.row(), index.column(), 6))
        return self.text(index.row(), index.column()) if role == _DISPLAY else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or self.readout is None:
            return None
        if role != _DISPLAY:
            return (
                _ALIGNMENTS[section in (BEFORE, VALUE)] if role == _Role.TextAlignmentRole else None
            )
        k = self.readout.frame.sweep
        before, now = (f"v{i}".translate(_SUBSCRIPTS) for i in ((k or 0) - 1, k))
        best = _("Best") if k else _("Best action")  # A sweep's second column takes the room.
        best = _("Greedy") if self.readout.solution.chosen_rows is None else best
        return (_("State"), before, _("Value") if k is None else now, "   " + best)[section]

    def text(self, state: int, column: int, places: int = PLACES) -> str:
        assert self.readout
        model, frame = self.readout.model, self.readout.frame
        if column == STATE:
            return model.states[state]
        if column == BEFORE:
            return rounded(frame.previous[state], places)
        if frame.state is not None and state > frame.state and not model.terminal[state]:
            return ""  # Its turn in this sweep is still to come.
        if column == VALUE:
            return rounded(frame.values[state], places)
        return "   " + ", ".join(
            model.actions[row] for row in model.rows(state) if frame.best_rows[row]
        )


class ValuesTable(QTableView):
    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._workspace, self._player, self._values = workspace, player, _Values(self)
        self.setModel(self._values)
        self.setAccessibleName(_("Values"))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(70)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setDefaultSectionSize(22)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(False)
        for column in (STATE, BEFORE, VALUE):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
        self.set_theme(theme)
        self.clicked.connect(self._reveal)
        player.changed.connect(self._follow)
        self._follow()

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting asks the model seven questions a cell, which takes half a frame."""
        readout, theme = self._values.readout, self._theme
        if readout is None:
            return
        first, height = max(self.rowAt(0), 0), self.verticalHeader().defaultSectionSize()
        rows = range(first, min(first + self.viewport().height() // height + 2, len(readout.keys)))
        top = self.rowViewportPosition(first) - first * height
        with QPainter(self.viewport()) as painter:
            if (active := readout.frame.state) is not None:
                painter.fillRect(0, top + active * height, self.width(), height, theme.active_wash)
            for column, colour in enumerate((theme.ink, theme.quiet, theme.ink, theme.best)):
                left, width = self.columnViewportPosition(column) + 3, self.columnWidth(column) - 6
                painter.setPen(colour)
                painter.setFont(sans(13, 600 if column == VALUE else 400))
                metrics, side = painter.fontMetrics(), _ALIGNMENTS[column in (BEFORE, VALUE)]
                for state in rows if width > 0 else ():
                    text = self.fitted_text(state, column, metrics, width)
                    painter.drawText(left, top + state * height, width, height, side, text)

    def fitted_text(self, state: int, column: int, metrics: QFontMetrics, width: int) -> str:
        """A number that is too wide gives up decimals, never its sign or its size."""
        text = self._values.text(state, column)
        if len(text) <= 4 or metrics.horizontalAdvance(text) <= width:
            return text
        if column not in (BEFORE, VALUE):
            return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        shorter = [self._values.text(state, column, places) for places in (2, 1, 0)]
        return next((t for t in shorter if metrics.horizontalAdvance(t) <= width), shorter[-1])

    def _follow(self) -> None:
        values, readout = self._values, self._player.readout
        old = values.readout
        if readout and old and len(readout.keys) == len(old.keys):
            values.readout = readout
            self.viewport().update()
            self.horizontalHeader().viewport().update()
        elif readout or old:
            values.beginResetModel()
            values.readout = readout
            values.endResetModel()
        if readout:
            self.setColumnHidden(BEFORE, not readout.frame.sweep)
            self.setColumnHidden(BEST, not any(readout.model.actions))
            longest = max(readout.model.states[:100], key=len)
            room = 96 if any(readout.model.actions) else 170
            self.setColumnWidth(
                STATE, min(max(self.fontMetrics().horizontalAdvance(longest), 36) + 12, room)
            )
            self.setColumnWidth(BEFORE, 64)
            self.setColumnWidth(VALUE, 68 if readout.frame.sweep else 88)
            if readout.frame.state is not None:
                self.scrollTo(values.index(readout.frame.state, STATE))

    def _reveal(self, index: QModelIndex) -> None:
        if self._values.readout:
            self._workspace.reveal(Ref(self._values.readout.keys[index.row()]))
