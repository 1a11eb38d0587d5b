"""The Working panel: the arithmetic of the moment, or a Bellman equation with its diagram."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QWidget

from mdpstudio.i18n import _
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.episodes import start_distribution
from mdpstudio.solvers.methods import Criterion
from mdpstudio.solvers.solution import Solution
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.teaching.equations import bellman_equation
from mdpstudio.teaching.latex import latex
from mdpstudio.teaching.spans import Line, Role, Span
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.panels.backup_diagram import BackupDiagram
from mdpstudio.ui.panels.typesetting import Typesetter
from mdpstudio.ui.playback import Director
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import Switch, button, page, row

ARITHMETIC, EXPECTATION, OPTIMALITY = range(3)


class WorkingPanel(QWidget):
    room_wanted = Signal(int)
    equation_chosen = Signal()

    def __init__(self, director: Director, player: Player, theme: Theme) -> None:
        super().__init__()
        self._director, self._player, self._workspace = director, player, player.workspace
        self._truth: Derived[tuple[Atlas, Solution]] = Derived(self._workspace)
        self._listed = 0
        self.text = Typesetter(self._workspace, theme)
        self.text.setAccessibleName(_("Working"))
        self.diagram = BackupDiagram(self._workspace, theme)
        self.diagram.hide()
        layout = row(self.text, self.diagram, spacing=0)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

        self.mode = Switch([_("Arithmetic"), _("Expectation"), _("Optimality")], self._choose)
        tips = (
            _("The current step"),
            _("The Bellman expectation equation"),
            _("The Bellman optimality equation"),
        )
        for each, tip in zip(self.mode.buttons, tips, strict=True):
            each.setToolTip(tip)
        self.two_steps = button(_("Two steps"), self._follow, "small")
        self.two_steps.setCheckable(True)
        self.two_steps.hide()
        self._copy = button(_("Copy as LaTeX"), self.copy, "small")
        self.controls = page(row(self.two_steps, self.mode, self._copy, spacing=14), (0, 0, 8, 0))
        for signal in (director.changed, self._workspace.selection_changed, self._truth.arrived):
            signal.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self.text.set_theme(theme)
        self.diagram.set_theme(theme)

    def copy(self) -> None:
        if text := latex(self.text.lines):
            QGuiApplication.clipboard().setText(text)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _choose(self) -> None:
        if self.mode.current != ARITHMETIC:
            self.room_wanted.emit(235)
            self.equation_chosen.emit()
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            self._truth.drop()
            self.text.show_lines([])
            return
        arithmetic = self.mode.current == ARITHMETIC
        self.diagram.setVisible(not arithmetic)
        self.two_steps.setVisible(not arithmetic and self._workspace.document.has_actions)
        if arithmetic:
            self._truth.drop()
            current = self._director.current
            if self._listed < current.listed_lines:
                self.room_wanted.emit(25 * current.listed_lines + 8)
            self._listed = current.listed_lines
            self.text.show_playback(current, hints=True)
        else:
            self._show_equation()
        self._copy.setEnabled(
            any(line[0].role not in (Role.NOTE, Role.REMARK) for line in self.text.lines)
        )

    def _show_equation(self) -> None:
        workspace, expectation = self._workspace, self.mode.current == EXPECTATION
        policy, average = workspace.policy if expectation else OPTIMAL, workspace.average
        found = None
        if not workspace.checked.errors:
            work = partial(_solved, workspace.checked, policy, workspace.exact, average)
            found = self._truth.want((workspace.outlook, policy), work)
        if found is None:
            why = self._player.obstacle or self._truth.failure or _("Solving…")
            self.text.show_lines([_remark(why)])
            self.diagram.show_twig(None, None)
            return
        atlas, truth = found
        model, ref = (
            atlas.model,
            min((ref for ref in workspace.selection if not ref.is_note), default=None),
        )
        state = int(start_distribution(model).argmax())
        state, chosen = state if ref is None else atlas.index[ref.state], None
        if ref and not ref.is_state and not model.terminal[state]:
            chosen = atlas.rows(ref.state)[ref.action]
        lines, twig = bellman_equation(
            truth, expectation, state, chosen, self.two_steps.isChecked()
        )
        words = [_("π: {policy}.").format(policy=policy_title(policy))] * expectation
        words.append(_("Select a state for v, or an action for q."))
        words = words if model.has_actions else [_("Select any state.")]
        if workspace.criterion is Criterion.HORIZON:
            words.insert(0, _("These are the values with no horizon."))
        self.text.show_lines([*lines, _remark(" ".join(words))], atlas)
        self.diagram.show_twig(twig, atlas)


def _remark(text: str) -> Line:
    return [Span(text, Role.REMARK)]


def _solved(checked: Checked, policy: str, exact: bool, average: bool) -> tuple[Atlas, Solution]:
    atlas = Atlas.of(checked)
    return atlas, atlas.solution(policy, exact, average)
