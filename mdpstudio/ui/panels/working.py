"""The Working panel: the arithmetic of the moment, a Bellman equation, or a question."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from mdpstudio.i18n import _
from mdpstudio.teaching.spans import Line, Role, Span
from mdpstudio.teaching.studies.shown import Shown
from mdpstudio.ui.explorer import Explorer
from mdpstudio.ui.panels.backup_diagram import BackupDiagram
from mdpstudio.ui.panels.bellman_source import BellmanSource
from mdpstudio.ui.panels.trees import TreesView
from mdpstudio.ui.panels.typesetting import Typesetter
from mdpstudio.ui.playback import Director
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import Switch, button, column, page, row
lazy from mdpstudio.teaching.latex import latex
lazy from mdpstudio.ui.panels.practice import PracticePane

ARITHMETIC, EXPECTATION, OPTIMALITY, PRACTICE = range(4)
_NARROW = 740  # Below this width the controls leave too little room for the tabs.


class WorkingPanel(QWidget):
    room_wanted = Signal(int)
    equation_chosen = Signal()

    def __init__(self, director: Director, player: Player, theme: Theme) -> None:
        super().__init__()
        self._director, self._player, self._workspace = director, player, player.workspace
        self._truth = BellmanSource(self._workspace)
        self._listed, self._theme = 0, theme
        self.practice: PracticePane | None = None  # Made when it is first asked for.
        self.text = Typesetter(self._workspace, theme)
        self.text.setAccessibleName(_("Working"))
        self.diagram = BackupDiagram(self._workspace, theme)
        self.diagram.hide()
        self.trees = TreesView(theme)
        self.trees.hide()
        self.trees.turned.connect(lambda history: self._explorer.turn(history))
        self.trees.chosen.connect(lambda history: self._explorer.go_to(history))
        self._row = layout = row(self.text, self.diagram, self.trees, spacing=0)
        layout.setStretch(2, 3)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

        titles = [_("Arithmetic"), _("Expectation"), _("Optimality"), _("Practice")]
        self.mode = Switch(titles, self._choose)
        tips = (
            _("The current step"),
            _("The Bellman expectation equation"),
            _("The Bellman optimality equation"),
            _("Work it out yourself, and have it checked"),
        )
        for each, tip in zip(self.mode.buttons, tips, strict=True):
            each.setToolTip(tip)
        self.two_steps = button(_("Two steps"), self._follow, "small")
        self.two_steps.setCheckable(True)
        self.two_steps.hide()
        self._copy = button(_("Copy as LaTeX"), self.copy, "small")
        self._copy.setToolTip(self._copy.text())
        # Beside the modes it would crowd the tabs out of a narrow window.
        self.diagram.setLayout(column(row(self.two_steps, None), None))
        self.controls = page(row(self.mode, self._copy, spacing=14), (0, 0, 8, 0))
        for signal in (director.changed, self._workspace.selection_changed, self._truth.arrived):
            signal.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self.text.set_theme(theme)
        self.diagram.set_theme(theme)
        self.trees.set_theme(theme)
        self._theme = theme
        if self.practice:
            self.practice.text.set_theme(theme)

    def copy(self) -> None:
        if text := latex(self._lines):
            QGuiApplication.clipboard().setText(text)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._copy.setText("LaTeX" if self.width() < _NARROW else self._copy.toolTip())

    @property
    def _explorer(self) -> Explorer:
        assert isinstance(self._director.current, Explorer)
        return self._director.current

    @property
    def _lines(self) -> Sequence[Line]:
        practice = self.practice if self.mode.current == PRACTICE else None
        return (practice or self).text.lines

    def _choose(self) -> None:
        practising = self.mode.current == PRACTICE
        if self.mode.current != ARITHMETIC:
            self.room_wanted.emit(270 if practising else 235)
            self.equation_chosen.emit()
        if practising and self.practice is None:
            self.practice = PracticePane(self._player, self._theme)
            self.practice.shown.connect(self._offer_copy)
            self._row.addWidget(self.practice)
        self._follow()
        if practising and self.practice:
            self.practice.begin()

    def _follow(self) -> None:
        if not self.isVisible():
            self._truth.drop()
            self.text.show_lines([])
            return
        # A study's equations are its arithmetic.
        is_study, coming = isinstance(self._director.current, Explorer), self._director.coming
        self.mode.setVisible(not is_study)
        self.mode.put(ARITHMETIC if is_study else self.mode.current)
        trees = coming.trees if isinstance(coming, Shown) else None
        if trees and self.trees.trees is None:
            self.room_wanted.emit(190)
        self.trees.show_trees(trees)
        mode = self.mode.current
        is_equation = mode in (EXPECTATION, OPTIMALITY)
        self.text.setVisible(mode != PRACTICE)
        self.diagram.setVisible(is_equation)
        self.two_steps.setVisible(is_equation and self._workspace.document.has_actions)
        if self.practice:
            self.practice.setVisible(mode == PRACTICE)
        if mode == PRACTICE:
            self._truth.drop()
        elif mode == ARITHMETIC:
            self._truth.drop()
            current = self._director.current
            if self._listed < current.listed_lines:
                self.room_wanted.emit(25 * current.listed_lines + 8)
            self._listed = current.listed_lines
            self.text.show_playback(current, hints=True)
        else:
            self._show_equation()
        self._offer_copy()

    def _offer_copy(self) -> None:
        self._copy.setEnabled(
            any(line[0].role not in (Role.NOTE, Role.REMARK) for line in self._lines)
        )

    def _show_equation(self) -> None:
        found = self._truth.equation(self.mode.current == EXPECTATION, self.two_steps.isChecked())
        if found is None:
            why = self._player.obstacle or self._workspace.secrecy or self._truth.failure
            self.text.show_lines([_remark(why or _("Solving…"))])
            self.diagram.show_twig(None, None)
            return
        lines, twig, atlas, terms = found
        hint = _("Select a state for v, or an action for q.")
        hint = hint if atlas.model.has_actions else _("Select any state.")
        self.text.show_lines([*lines, _remark(" ".join([*terms, hint]))], atlas)
        self.diagram.show_twig(twig, atlas)


def _remark(text: str) -> Line:
    return [Span(text, Role.REMARK)]
