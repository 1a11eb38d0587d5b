"""The Matrix panel: P and R, the Bellman equation in matrices, and its solution by inversion."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from mdpstudio.i18n import _
from mdpstudio.model.document import Document, StateId
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.methods import Criterion
from mdpstudio.solvers.true_values import true_values
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.teaching.matrix import MOST_PRINTED_STATES, Matrices, Sheet
from mdpstudio.teaching.reading import typed_chances
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.panels.matrix_view import MatrixView
from mdpstudio.ui.panels.sheet_view import HEAD, ROW
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import Chooser, Sentence, Switch, column, page, row
from mdpstudio.ui.workspace import Workspace

TRANSITIONS, EQUATION, INVERSION = range(3)
_MOST_ACTIONS = 200


class MatrixPanel(QWidget):
    room_wanted = Signal(int)
    refused = Signal(str)
    done = Signal()
    grown = Signal()

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._workspace = workspace
        self._action = ""  # Whose matrix is on show; empty for the policy's.
        self._actions: list[str] = []
        self._solved: Derived[Sheet] = Derived(workspace)
        self.view, self.notes = MatrixView(workspace, theme), Sentence("quiet")
        self.notes.setContentsMargins(16, 0, 12, 4)
        layout = column(self.view, self.notes, spacing=0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.mode = Switch([_("P and R"), "v = R + γPv", "v = (I − γP)⁻¹R"], self._choose_mode)
        self.action = Chooser(_("Matrix of"), "small")
        self.action.setFixedWidth(215)
        self.action.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.controls = page(row(self.action, self.mode, spacing=14), (0, 0, 8, 0))
        self.action.activated.connect(self._choose_action)
        self.view.refused.connect(self.refused)
        self.view.done.connect(self.done)
        self.view.grown.connect(self.grown)
        self.view.grown.connect(self._choose_mode)
        self.view.action_wanted.connect(self._next_action)
        for signal in (workspace.changed, workspace.meaning_changed, self._solved.arrived):
            signal.connect(self._follow)
        self._shown: object = None
        workspace.replaced.connect(lambda: QTimer.singleShot(0, self, self._choose_mode))

    def set_theme(self, theme: Theme) -> None:
        self.view.set_theme(theme)

    def finish_typing(self) -> None:
        self.view.finish_typing()

    def take_focus(self) -> None:
        self.view.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._choose_mode()

    def _choose_mode(self) -> None:
        self.finish_typing()
        self._follow()
        if not self.isVisible():
            return
        lines = min(len(self._workspace.document.states), 12)
        notes = self.notes.heightForWidth(self.width()) if self.notes.text() else 0
        self.room_wanted.emit(HEAD + ROW * lines + 14 + notes)

    def _next_action(self) -> None:
        self._choose_action((self.action.currentIndex() + 1) % self.action.count())

    def _choose_action(self, index: int) -> None:
        self.finish_typing()
        self._action = ["", *self._actions][index]
        self._follow()

    def _follow(self) -> None:
        workspace, mode = self._workspace, self.mode.current
        if not self.isVisible():
            self._solved.drop()
            self._shown = None
            return
        shown = workspace.outlook, mode, self._action, self._solved.value
        if shown == self._shown and not self._solved.failure:
            return
        named = (a.name for state in workspace.document.states.values() for a in state.actions)
        self._actions = [name for name in dict.fromkeys(named) if name][:_MOST_ACTIONS]
        self._action *= self._action in self._actions and mode == TRANSITIONS
        titles = [_("Action: {name}").format(name=name) for name in self._actions]
        self.action.offer(
            [policy_title(workspace.policy, workspace.average), *titles * (mode == TRANSITIONS)],
            ["", *self._actions].index(self._action),
        )
        self.action.setVisible(bool(self._actions))
        sheet = self._sheet()
        self._shown = (*shown[:2], self._action, self._solved.value)
        self.view.action, self.view.refusal = self._action, self._refusal()
        self.view.show_sheet(sheet)
        self.notes.say(" ".join(sheet.notes))

    def _refusal(self) -> str:
        if self.mode.current != TRANSITIONS:
            return _('The equation is worked out from the model. Choose "P and R" to edit.')
        text = _("This is a policy's matrix. Choose an action (Alt+Down) to edit its own.")
        return text if self._actions and not self._action else ""

    def _sheet(self) -> Sheet:
        workspace, mode = self._workspace, self.mode.current
        document, checked, policy = workspace.document, workspace.checked, workspace.policy
        if not document.states:
            return _only(
                _("Draw a model to see its matrices, or click above and paste a square one.")
            )
        mark = "^a" if self._action else "^π" * bool(self._actions)
        needs_best = policy == OPTIMAL and self._actions and not self._action
        if mode == TRANSITIONS and not (needs_best and not checked.errors):
            self._solved.drop()
            sheet = Matrices(
                document,
                partial(self._weights, document, self._action, policy),
                mark,
                workspace.exact,
            ).transitions()
            text = _(
                "Until the errors are fixed there is no best policy, so this is the uniform one."
            )
            return sheet._replace(notes=[text] * bool(needs_best))
        if checked.errors:
            return _only(_("Fix the errors to see the equation."))
        if mode != TRANSITIONS and len(document.states) > MOST_PRINTED_STATES:
            text = _(
                "The equation is written out for up to {n} states. Solve gives the values of any "
                "size."
            )
            return _only(text.format(n=MOST_PRINTED_STATES))
        work = partial(_solved, checked, policy, workspace.average, mode, mark, workspace.exact)
        waiting = self._solved.want((workspace.outlook, mode), work) is None
        sheet = self._solved.value or _only(self._solved.failure or _("Solving…"))
        if waiting or workspace.criterion is Criterion.DISCOUNTED or mode == TRANSITIONS:
            return sheet
        text = _(
            "These are the discounted values at γ = {gamma} with no horizon, not those of Solve."
        )
        return sheet._replace(notes=[text.format(gamma=document.discount), *sheet.notes])

    @staticmethod
    def _weights(
        document: Document, action: str, policy: str, key: StateId
    ) -> Sequence[Fraction] | None:
        state = document.states[key]
        if action:
            return [Fraction(each.name == action) for each in state.actions]
        return typed_chances(document, key, policy)


def _only(note: str) -> Sheet:
    return Sheet((), (), [note])


def _solved(checked: Checked, name: str, average: bool, mode: int, mark: str, exact: bool) -> Sheet:
    atlas = Atlas.of(checked)
    policy = atlas.policy(name, average)
    matrices = Matrices(
        checked.document, lambda key: policy.of_state(atlas.index[key]), mark, exact
    )
    if mode == TRANSITIONS:
        return matrices.transitions()
    truth = true_values(atlas.model, policy, exact=exact)
    return matrices.equation(truth) if mode == EQUATION else matrices.inversion(truth)
