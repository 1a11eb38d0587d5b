"""The Edit panel: the selection's properties or, with nothing selected, the model's."""

from mdpstudio.editing import edits, forms
from mdpstudio.editing.formulas import set_time
from mdpstudio.i18n import _
from mdpstudio.ui.panels.fields import WHOLE_MODEL
from mdpstudio.ui.panels.page_kit import FieldsPage, Parts, hint
from mdpstudio.ui.widgets import label
lazy from mdpstudio.ui.panels.grid_page import brushes_part, rules_part
lazy from mdpstudio.ui.panels.observations_page import observations_part
lazy from mdpstudio.ui.panels.parameters_page import parameters_part
lazy from mdpstudio.ui.panels.selection_page import policy_part, selection_page


class Inspector(FieldsPage):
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
        rows = [{signal[0] for signal in document.states[key].signals} for key in keys]
        # A state's fields are named after the observations, but not the model's.
        seen = (
            (document.observations, rows, [document.states[k].terminal for k in keys])
            if keys and document.observations
            else len(document.observations)
        )
        kind = (
            document.objective,
            document.continuous,
            bool(document.regulator),
            bool(document.rule),
        )
        sizes = [len(document.action(r).arrows) for r in selection if r.action >= 0 > r.arrow]
        return selection, kind, policy, own, brush, len(document.parameters), seen, sizes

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
        document = workspace.document
        form = kit.form(WHOLE_MODEL, forms.TITLE, *[forms.DISCOUNT] * (not document.regulator))
        if not document.regulator:
            kit.add_choice(
                form,
                _("Objective"),
                {"maximise": _("Maximise reward"), "minimise": _("Minimise cost")},
                lambda document: document.objective,
                lambda document, objective: edits.change_model(document, objective=objective),
            )
        if not (document.grid or document.rule):
            kit.add_choice(
                form,
                _("Time"),
                {"discrete": _("In steps"), "continuous": _("Continuous")},
                lambda document: "continuous" if document.continuous else "discrete",
                set_time,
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
        if document.is_formula:
            return [
                *model,
                *parameters_part(kit),
                kit.complaint,
                hint(_("Its formulas are under Matrix.")),
            ]
        rates = hint(
            _("Arrows carry rates, and pay lump sums. States and actions pay per unit of time.")
        )
        return [
            *model,
            *[rates] * document.continuous,
            *parameters_part(kit),
            *observations_part(kit),
            kit.complaint,
            hint(_("Select a state or an arrow to edit it here.")),
        ]
