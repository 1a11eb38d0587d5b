"""The Edit panel: the selection's properties or, with nothing selected, the model's."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLayout, QWidget

from mdpstudio.editing import edits, forms
from mdpstudio.editing.forms import Field
from mdpstudio.editing.gestures import selected_states
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.document import Document, Ref, State, StateId
from mdpstudio.ui.panels.fields import WHOLE_MODEL, FieldInput
from mdpstudio.ui.widgets import (
    BY_TAB,
    Scroller,
    ShortLabel,
    chooser,
    column,
    label,
    page,
    row,
    styled,
)
from mdpstudio.ui.workspace import Workspace

_MOST_OUTCOMES = 20


class Inspector(Scroller):
    done = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shape: object = None
        self._updates: list[Callable[[], None]] = []
        self._complaint = label()
        workspace.changed.connect(self._follow)
        workspace.policy_chosen.connect(self._follow)
        workspace.selection_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        document, selection = self._workspace.document, self._workspace.selection
        ref = next(iter(selection)) if len(selection) == 1 else None
        state = ref and document.states[ref.state]
        # The page is rebuilt only when its fields differ, so that Tab can move along it.
        arrows = state and [[arrow.target for arrow in action.arrows] for action in state.actions]
        policy = self._workspace.named_policy
        names = policy and state and [action.name for action in state.actions]
        marks = state and (state.start is None, state.terminal and bool(policy))
        shape = selection, document.objective, arrows, marks, policy, names
        if shape != self._shape:
            self._shape, self._updates = shape, []
            typing = [line.accessibleName() for line in self._lines() if line.hasFocus()]
            self._complaint = label(look="error", wrap=True)
            self.set_page(page(column(*self._parts(ref), self._complaint, None, spacing=10)))
            # Otherwise the keys meant for the next field would reach the canvas, and delete there.
            for line in [line for line in self._lines() if line.accessibleName() in typing][:1]:
                line.setFocus(Qt.FocusReason.TabFocusReason)
        for update in self._updates:
            update()

    def _lines(self) -> list[FieldInput]:
        shown = self.widget()
        return list(shown.findChildren(FieldInput)) if shown else []

    def _parts(self, ref: Ref | None) -> list[QWidget | QLayout]:
        selection = self._workspace.selection
        if not selection:
            return self._model_page()
        if ref is None:
            count = ngettext("{n} thing selected", "{n} things selected", len(selection))
            keys = selected_states(selection)
            return [
                label(count.format(n=len(selection)), "heading"),
                *(self._marks(keys) if keys else []),
            ]
        if ref.is_state:
            return self._state_page(ref)
        return self._arrow_page(ref) if ref.is_arrow else self._action_page(ref)

    def _model_page(self) -> list[QWidget | QLayout]:
        workspace, objectives = self._workspace, ("maximise", "minimise")
        objective = chooser(_("Objective"), [_("Maximise reward"), _("Minimise cost")])
        objective.setCurrentIndex(objectives.index(workspace.document.objective))
        objective.activated.connect(
            lambda i: workspace.commit(
                edits.change_model(workspace.document, objective=objectives[i])
            )
        )
        form = self._form(WHOLE_MODEL, forms.TITLE, forms.DISCOUNT)
        form.addRow(label(_("Objective"), "quiet"), objective)
        return [
            label(_("Model"), "heading"),
            form,
            _note(_("Select a state or an arrow to edit it here.")),
        ]

    def _state_page(self, ref: Ref) -> list[QWidget | QLayout]:
        parts = [
            label(_("State"), "heading"),
            self._form(ref, forms.NAME, forms.STATE_REWARD),
            _note(
                _(
                    "A state's reward is paid on leaving it. A terminal state pays it once, at "
                    "the end."
                )
            ),
            *self._marks([ref.state]),
        ]
        if self._workspace.document.states[ref.state].start is not None:
            parts.append(self._form(ref, forms.START))
        return [*parts, *self._policy_part(ref.state)]

    def _policy_part(self, key: StateId) -> list[QWidget | QLayout]:
        policy, state = self._workspace.named_policy, self._workspace.document.states[key]
        if not policy or state.terminal or not any(action.name for action in state.actions):
            return []
        lines = []
        for index, action in enumerate(state.actions[:_MOST_OUTCOMES]):
            name, title = ShortLabel("quiet"), f"π({action.name} | s)"
            name.setText(title)
            lines.append(row(name, self._input(forms.chance(policy, title), Ref(key, index))))
            lines[-1].setStretch(0, 1)
            lines[-1].setStretch(1, 1)
        heading = label(_("Policy: {name}").format(name=policy), "heading", wrap=True)
        return [heading, column(*lines)]

    def _arrow_page(self, ref: Ref) -> list[QWidget | QLayout]:
        target = self._workspace.document.arrow(ref).target
        fields = forms.ACTION, forms.PROBABILITY, forms.ARROW_REWARD, forms.OWN_ACTION_REWARD
        return [
            self._naming(_("Arrow from {0} to {1}"), "heading", ref.state, target),
            self._form(ref, *fields),
            _note(
                _(
                    "A step earns the state's reward, plus the action's, plus the arrow's. Blank "
                    "probabilities share what is left of their row."
                )
            ),
        ]

    def _action_page(self, ref: Ref) -> list[QWidget | QLayout]:
        document = self._workspace.document
        columns = forms.PROBABILITY, forms.ARROW_REWARD
        lines = [row(ShortLabel(), *[label(forms.title_of(f, document), "quiet") for f in columns])]
        for index, arrow in enumerate(document.action(ref).arrows[:_MOST_OUTCOMES]):
            inputs = [self._input(field, ref._replace(arrow=index)) for field in columns]
            lines.append(row(self._naming(_("to {0}"), "", arrow.target), *inputs))
        for line in lines:
            for index in range(3):
                line.setStretch(index, 1)
        return [
            self._naming(_("Action in {0}"), "heading", ref.state),
            self._form(ref, forms.ACTION_NAME, forms.OWN_ACTION_REWARD),
            column(*lines),
            _note(_("The action's reward is paid whatever the outcome, on top of the arrow's.")),
        ]

    def _form(self, ref: Ref, *fields: Field) -> QFormLayout:
        form = QFormLayout()
        for field in fields:
            title = forms.title_of(field, self._workspace.document)
            form.addRow(label(title, "quiet"), self._input(field, ref))
        return form

    def _input(self, field: Field, ref: Ref) -> FieldInput:
        line = FieldInput(self._workspace, field, ref, self._complaint.setText)
        line.done.connect(self.done)
        return line

    def _naming(self, template: str, look: str, *keys: StateId) -> QWidget:
        widget, workspace = ShortLabel(look), self._workspace
        self._updates.append(
            lambda: widget.setText(
                template.format(*[workspace.document.states[k].name for k in keys])
            )
        )
        return widget

    def _marks(self, keys: list[StateId]) -> list[QWidget | QLayout]:
        return [
            self._tick(_("Terminal"), keys, lambda s: s.terminal, edits.toggle_terminal),
            self._tick(_("Start"), keys, lambda s: s.start is not None, edits.toggle_start),
        ]

    def _tick(
        self,
        title: str,
        keys: list[StateId],
        holds: Callable[[State], bool],
        toggle: Callable[[Document, Collection[StateId]], Document],
    ) -> QWidget:
        box, workspace = styled(QCheckBox(title), focus=BY_TAB), self._workspace
        box.clicked.connect(lambda: workspace.commit(toggle(workspace.document, keys)))
        self._updates.append(
            lambda: box.setChecked(all(holds(workspace.document.states[key]) for key in keys))
        )
        return box


def _note(text: str) -> QWidget:
    return label(text, "quiet", wrap=True)
