"""The Matrix panel: P and R, the Bellman equation in matrices, and its solution by inversion."""

from functools import cached_property

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mdpstudio.i18n import _
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.ui.panels.fields import ShortInput
from mdpstudio.ui.panels.sheet_source import SIGNALS, TRANSITIONS, SheetSource, action_names
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import Chooser, Sentence, Switch, column, page, row
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui.panels.formula_page import FormulaPage
lazy from mdpstudio.ui.panels.matrix_view import MatrixView
lazy from mdpstudio.ui.panels.sheet_view import HEAD, ROW


class MatrixPanel(QWidget):
    room_wanted = Signal(int)
    refused = Signal(str)
    done = Signal()
    grown = Signal()
    action_chosen = Signal(str)

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace, self._theme, self._is_built = workspace, theme, False
        self._action = ""  # Whose matrix is on show; empty for the policy's.
        self._actions: list[str] = []
        self._solved = SheetSource(workspace)
        self.notes = Sentence("quiet")
        self.notes.setContentsMargins(16, 0, 12, 4)
        layout = column(self.notes, spacing=0)
        self.setLayout(layout)
        self.mode = Switch([_("P and R"), "v = R + γPv", "v = (I − γP)⁻¹R", "O"], self._choose_mode)
        self.mode.buttons[SIGNALS].hide()
        self.formula: QWidget | None = None  # In the view's place, for a regulator or a rule.
        self._layout = layout
        self.action = Chooser(_("Matrix of"), "small")
        self.action.setFixedWidth(215)
        self.action.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.controls = page(row(self.action, self.mode, spacing=14), (0, 0, 8, 0))
        self.action.activated.connect(self._choose_action)
        for signal in (workspace.changed, workspace.meaning_changed, self._solved.arrived):
            signal.connect(self._follow)
        workspace.secrecy_changed.connect(self._follow)
        self._shown: object = None
        workspace.replaced.connect(lambda: QTimer.singleShot(0, self, self._choose_mode))

    @cached_property
    def view(self) -> MatrixView:
        """Built when first wanted, which keeps it out of the start-up time."""
        view, self._is_built = MatrixView(self._workspace, self._theme), True
        self._layout.insertWidget(0, view, 1)
        view.refused.connect(self.refused)
        view.done.connect(self.done)
        view.grown.connect(self.grown)
        view.grown.connect(self._choose_mode)
        view.action_wanted.connect(self._next_action)
        return view

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        if self._is_built:
            self.view.set_theme(theme)

    def finish_typing(self) -> None:
        if self._is_built:
            self.view.finish_typing()
        for line in self.formula.findChildren(ShortInput) if self.formula else ():
            line.commit()

    def take_focus(self) -> None:
        self.view.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._choose_mode()

    def _choose_mode(self) -> None:
        self.finish_typing()
        self._follow()
        if not self.isVisible():
            return
        if self._workspace.document.is_formula:
            self.room_wanted.emit(260 if self._workspace.document.rule else 150)
            return
        lines = min(len(self._workspace.document.states), 12)
        notes = self.notes.heightForWidth(self.width()) if self.notes.text() else 0
        self.room_wanted.emit(HEAD + ROW * lines + 14 + notes)

    def show_action(self, name: str) -> None:
        self.finish_typing()
        self._action = name
        self._follow()
        self.action_chosen.emit(name)

    def _next_action(self) -> None:
        self._choose_action((self.action.currentIndex() + 1) % self.action.count())

    def _choose_action(self, index: int) -> None:
        self.show_action(["", *self._actions][index])

    def _follow_kind(self) -> None:
        document = self._workspace.document
        in_steps = not (document.continuous or document.is_formula)
        offered = (
            not document.is_formula,
            in_steps,
            in_steps,
            in_steps and bool(document.observations),
        )
        for each, is_offered in zip(self.mode.buttons, offered, strict=True):
            each.setVisible(is_offered)
        self.mode.buttons[TRANSITIONS].setText(
            _("Q and r") if document.continuous else _("P and R")
        )
        self.mode.put(self.mode.current * offered[self.mode.current])
        if document.is_formula and self.formula is None:
            self.formula = formula = FormulaPage(self._workspace)
            formula.done.connect(self.done)
            self._layout.insertWidget(self._layout.indexOf(self.notes), formula, 1)
        if self._is_built or self.isVisible():
            self.view.setVisible(not document.is_formula)
        if self.formula:
            self.formula.setVisible(document.is_formula)

    def _follow(self) -> None:
        self._follow_kind()
        workspace, mode = self._workspace, self.mode.current
        if not self.isVisible():
            self._solved.drop()
            self._shown = None
            return
        shown = workspace.outlook, mode, workspace.secrecy, self._action, self._solved.value
        if shown == self._shown and not self._solved.failure:
            return
        self._actions = action_names(workspace.document)
        self._action *= self._action in self._actions and mode in (TRANSITIONS, SIGNALS)
        titles = [_("Action: {name}").format(name=name) for name in self._actions]
        self.action.offer(
            [
                _("After any other action")
                if mode == SIGNALS
                else policy_title(workspace.policy, workspace.average),
                *titles * (mode in (TRANSITIONS, SIGNALS)),
            ],
            ["", *self._actions].index(self._action),
        )
        self.action.setVisible(bool(self._actions))
        sheet = self._solved.sheet(mode, self._action)
        self._shown = (*shown[:3], self._action, self._solved.value)
        self.view.action, self.view.refusal = self._action, self._refusal()
        self.view.show_sheet(sheet)
        self.notes.say(" ".join(sheet.notes) * (not workspace.document.is_formula))

    def _refusal(self) -> str:
        if self._workspace.secrecy or self.mode.current == SIGNALS:
            return self._workspace.secrecy
        if self.mode.current != TRANSITIONS:
            return _('The equation is worked out from the model. Choose "P and R" to edit.')
        text = _("This is a policy's matrix. Choose an action (Alt+Down) to edit its own.")
        return text if self._actions and not self._action else ""
