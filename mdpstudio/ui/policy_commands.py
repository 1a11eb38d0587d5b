"""What the Policy menu and the Policy tool do."""

from mdpstudio.diagram.ahead import drawn_ahead
from mdpstudio.editing.steps import Step, Tool, Typing
from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.policy import Policy
from mdpstudio.model.validation import Checked, check
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.reading import typed_chances
from mdpstudio.teaching.readout import Readout
from mdpstudio.ui.companion import induced
from mdpstudio.ui.filing import Loaded
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing import policies
lazy from mdpstudio.ui.window import Window


def add(workspace: Workspace, stem: str, atlas: Atlas, policy: Policy) -> None:
    workspace.commit_policy(*_with(workspace.document, stem, atlas, policy))


def new_policy(window: Window) -> None:
    window.workspace.commit_policy(*_copy_of_current(window))
    window.canvas.tool = Tool.POLICY


def new_greedy_policy(window: Window) -> None:
    """One step of policy improvement, from the values on show or else from the true ones."""
    workspace, shown = window.workspace, window.player.readout
    checked, name, average = workspace.checked, workspace.policy, window.workspace.average

    def work() -> tuple[Checked, str]:
        atlas = Atlas.of(checked)
        readout = (
            shown
            if shown and shown.has_values
            else Readout.solved(atlas, atlas.solution(name, average=average))
        )
        document, new = _with(checked.document, _("Greedy"), atlas, readout.greedy_policy())
        return drawn_ahead(checked.updated(document)), new

    def adopt(made: tuple[Checked, str]) -> None:
        workspace.commit_policy(workspace.expect(made[0]), made[1])

    window.errands.run(work, adopt, _("Solving…"))


def delete_policy(window: Window) -> None:
    workspace = window.workspace
    workspace.commit_policy(policies.delete_policy(workspace.document, workspace.policy), OPTIMAL)


class PolicyTool:
    """The first click on a policy that cannot be edited makes a copy that can."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._last: tuple[Ref, Document, Document, object] | None = None

    def click(self, ref: Ref | None, adding: bool) -> None:
        workspace, self._last = self._window.workspace, None
        if ref is None or ref.is_note:
            workspace.select([])
            return
        state = workspace.document.states[ref.state]
        if ref.is_state or state.terminal or not workspace.document.action(ref).name:
            workspace.select([Ref(ref.state)])
            return
        named, gesture = workspace.named_policy, object()
        before, name = (workspace.document, named) if named else _copy_of_current(self._window)
        workspace.commit_policy(policies.choose_action(before, name, ref, adding), name, gesture)
        self._last = ref._replace(arrow=-1), before, workspace.document, gesture

    def double_click(self) -> None:
        """It was not meant to choose the action, so the chances typed so far come back."""
        workspace, last, self._last = self._window.workspace, self._last, None
        if last and last[2] is workspace.document:
            ref, before, _after, gesture = last
            workspace.commit(before, gesture=gesture)
            self._window.canvas.take(Step(typing=Typing(ref, first="chance")))


def open_induced(window: Window) -> None:
    checked, name = window.workspace.checked, window.workspace.policy
    average = window.workspace.average
    window.errands.run(
        lambda: Loaded(drawn_ahead(check(induced(checked, name, average))), unsaved=True),
        lambda loaded: window.open_another().filing.adopt(loaded),
        _("Making the reward process…"),
    )


def _copy_of_current(window: Window) -> tuple[Document, str]:
    """Of the best policy only if it is on show: no answer is given away."""
    document, name, readout = (
        window.workspace.document,
        window.workspace.policy,
        window.player.readout,
    )
    if name == OPTIMAL and readout and readout.frame.sweep is None:
        return _with(document, _("My policy"), readout.atlas, readout.solution.followed)
    rows = {key: typed_chances(document, key, name) or () for key in document.states}
    return policies.add_policy(document, _("My policy"), rows)


def _with(document: Document, stem: str, atlas: Atlas, policy: Policy) -> tuple[Document, str]:
    rows = {key: policy.of_state(state) for key, state in atlas.index.items()}
    return policies.add_policy(document, stem, rows)
