"""The table of values: each state's value, the one before, and its best actions."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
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
        # Qt asks for seven roles of every cell, so the answers are looked up, not worked out.
        self.looks: list[dict[int, object]] = [{}] * 4
        self.active_look: dict[int, object] = {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.readout.keys) if self.readout else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 4

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self._text(index.row(), index.column(), PLACES)
        if role == _TIP:
            return tooltip(self._text(index.row(), index.column(), 6))
        if role in self.active_look and self.readout and index.row() == self.readout.frame.state:
            return self.active_look[role]
        return self.looks[index.column()].get(role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or self.readout is None:
            return None
        if role != _DISPLAY:
            return self.looks[section].get(role) if role == _Role.TextAlignmentRole else None
        k = self.readout.frame.sweep
        before, now = (f"v{i}".translate(_SUBSCRIPTS) for i in ((k or 0) - 1, k))
        best = _("Greedy") if self.readout.solution.chosen_rows is None else _("Best action")
        return (_("State"), before, _("Value") if k is None else now, "   " + best)[section]

    def _text(self, state: int, column: int, places: int) -> str:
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
        for column in (BEFORE, VALUE):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
        self.set_theme(theme)
        self.clicked.connect(self._reveal)
        player.changed.connect(self._follow)
        self._follow()

    def set_theme(self, theme: Theme) -> None:
        colours = theme.ink, theme.quiet, theme.ink, theme.best
        self._values.looks = [
            {
                _Role.ForegroundRole.value: QColor(colour),
                _Role.TextAlignmentRole.value: _ALIGNMENTS[column in (BEFORE, VALUE)],
                _Role.FontRole.value: sans(13, 600 if column == VALUE else 400),
            }
            for column, colour in enumerate(colours)
        ]
        self._values.active_look = {_Role.BackgroundRole.value: QColor(theme.active_wash)}
        self.viewport().update()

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
            self.setColumnWidth(BEFORE, 58)
            self.setColumnWidth(VALUE, 62 if readout.frame.sweep else 88)
            if readout.frame.state is not None:
                self.scrollTo(values.index(readout.frame.state, STATE))

    def _reveal(self, index: QModelIndex) -> None:
        if self._values.readout:
            self._workspace.reveal(Ref(self._values.readout.keys[index.row()]))
