"""The matrices of a drawing, for the Matrix panel and for slides."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from mdpstudio.i18n import _
from mdpstudio.model.compiling import compile_rates, not_finite_steps
from mdpstudio.model.document import Document, StateId
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.scene import Panel
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.methods import Criterion
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.matrix import MOST_PRINTED_STATES, Matrices, Sheet
from mdpstudio.teaching.reading import typed_chances
from mdpstudio.ui.derived import Derived
lazy from mdpstudio.solvers.solving import policy_to_follow
lazy from mdpstudio.solvers.true_values import true_values
lazy from mdpstudio.teaching.extra_matrices import generator_sheet, observation_sheet

TRANSITIONS, EQUATION, INVERSION, SIGNALS = range(4)
MODES: tuple[Panel, ...] = "transitions", "equation", "inversion", "observations"
_MOST_ACTIONS = 200


def action_names(document: Document) -> list[str]:
    named = (action.name for state in document.states.values() for action in state.actions)
    return [name for name in dict.fromkeys(named) if name][:_MOST_ACTIONS]


class SheetSource(Derived[Sheet]):
    def sheet(self, mode: int, action: str) -> Sheet:
        """An action's own matrices or, with no action, the policy's."""
        workspace, has_actions = self._workspace, self._workspace.document.has_actions
        if action and not (
            mode in (TRANSITIONS, SIGNALS) and action in action_names(workspace.document)
        ):
            action = ""
        document, checked, policy = workspace.document, workspace.checked, workspace.policy
        if document.is_formula or (document.continuous and mode != TRANSITIONS):
            return _only(not_finite_steps(document))
        if workspace.secrecy:
            return _only(workspace.secrecy)
        if mode == SIGNALS:
            return (
                observation_sheet(document, action)
                if document.observations
                else _only(_("It has no observations."))
            )
        if not document.states:
            return _only(
                _("Draw a model to see its matrices, or click above and paste a square one.")
            )
        mark = "^a" if action else "^π" * has_actions
        needs_best = policy == OPTIMAL and has_actions and not action
        if mode == TRANSITIONS and not (needs_best and not checked.errors):
            self.drop()
            weights = partial(self._weights, document, action, policy)
            sheet = (
                generator_sheet(document, weights, mark)
                if document.continuous
                else Matrices(document, weights, mark, workspace.exact).transitions()
            )
            text = _(
                "Until the errors are fixed there is no best policy, so this is the uniform one."
            )
            return sheet._replace(notes=[*sheet.notes, *[text] * bool(needs_best)])
        if checked.errors:
            return _only(_("Fix the errors to see the equation."))
        if mode != TRANSITIONS and len(document.states) > MOST_PRINTED_STATES:
            text = _(
                "The equation is written out for up to {n} states. Solve gives the values of any "
                "size."
            )
            return _only(text.format(n=MOST_PRINTED_STATES))
        work = partial(_solved, checked, policy, workspace.average, mode, mark, workspace.exact)
        waiting = self.want((workspace.outlook, mode), work) is None
        sheet = self.value or _only(self.failure or _("Solving…"))
        if document.observations and has_actions:
            sheet = sheet._replace(notes=[*sheet.notes, _("This policy sees the state.")])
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
    if checked.document.continuous:
        best, index = (
            policy_to_follow(compile_rates(checked).uniformised(), name),
            {key: i for i, key in enumerate(checked.document.states)},
        )
        return generator_sheet(checked.document, lambda key: best.of_state(index[key]), mark)
    atlas = Atlas.of(checked)
    policy = atlas.policy(name, average)
    matrices = Matrices(
        checked.document, lambda key: policy.of_state(atlas.index[key]), mark, exact
    )
    if mode == TRANSITIONS:
        return matrices.transitions()
    truth = true_values(atlas.model, policy, exact=exact)
    return matrices.equation(truth) if mode == EQUATION else matrices.inversion(truth)
