"""The Edit panel: the selection's properties or, with nothing selected, the model's."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent

from mdpstudio.editing import edits, forms
from mdpstudio.i18n import _
from mdpstudio.ui.panels.fields import WHOLE_MODEL, ShortInput
from mdpstudio.ui.panels.grid_page import brushes_part, rules_part
from mdpstudio.ui.panels.page_kit import PageKit, Parts, hint
from mdpstudio.ui.panels.parameters_page import parameters_part
from mdpstudio.ui.panels.selection_page import policy_part, selection_page
from mdpstudio.ui.widgets import Scroller, column, label, page
from mdpstudio.ui.workspace import Workspace


class Inspector(Scroller):
    done = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shape: object = None
        self._kit = PageKit(workspace, self.done.emit)
        for signal in (workspace.changed, workspace.policy_chosen, workspace.brush_chosen):
            signal.connect(self._follow)
        workspace.selection_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        # The page is rebuilt only when its fields differ, so that Tab can move along it.
        if self._fields() != self._shape:
            for line in self._lines():  # Or a half-typed field would commit during the rebuild.
                line.commit()
            self._shape, self._kit = self._fields(), PageKit(self._workspace, self.done.emit)
            typing = [line.accessibleName() for line in self._lines() if line.hasFocus()]
            self.set_page(page(column(*self._parts(), None, spacing=10)))
            # Otherwise the keys meant for the next field would reach the canvas, and delete there.
            for line in [line for line in self._lines() if line.accessibleName() in typing][:1]:
                line.setFocus(Qt.FocusReason.TabFocusReason)
        for update in self._kit.updates:
            update()

    def _fields(self) -> object:
        workspace, document = self._workspace, self._workspace.document
        selection, policy = workspace.selection, workspace.named_policy
        keys = [ref.state for ref in selection if not ref.is_note] if len(selection) == 1 else []
        own = [
            (
                state.start is None,
                state.terminal and bool(policy),
                [(policy and a.name, [arrow.target for arrow in a.arrows]) for a in state.actions],
            )
            for state in map(document.states.__getitem__, keys)
        ]
        brush = document.grid and workspace.brush.kind
        return selection, document.objective, policy, own, brush, len(document.parameters)

    def _lines(self) -> list[ShortInput]:
        shown = self.widget()
        return list(shown.findChildren(ShortInput)) if shown else []

    def _parts(self) -> Parts:
        kit, workspace = self._kit, self._workspace
        if (
            workspace.document.grid
            and workspace.selection
            and not all(ref.is_note for ref in workspace.selection)
        ):
            one = (
                [ref.state for ref in workspace.selection] if len(workspace.selection) == 1 else []
            )
            return [
                *brushes_part(kit),
                *[part for key in one for part in policy_part(kit, key)],
                kit.complaint,
            ]
        if workspace.selection:
            return [*selection_page(kit), kit.complaint]
        form = kit.form(WHOLE_MODEL, forms.TITLE, forms.DISCOUNT)
        kit.add_choice(
            form,
            _("Objective"),
            {"maximise": _("Maximise reward"), "minimise": _("Minimise cost")},
            lambda document: document.objective,
            lambda document, objective: edits.change_model(document, objective=objective),
        )
        model: Parts = [label(_("Model"), "heading"), form]
        if workspace.document.grid:
            return [
                *brushes_part(kit),
                kit.complaint,
                *rules_part(kit),
                *model,
                *parameters_part(kit),
            ]
        return [
            *model,
            *parameters_part(kit),
            kit.complaint,
            hint(_("Select a state or an arrow to edit it here.")),
        ]
