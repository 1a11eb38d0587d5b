"""What the Edit and Arrange menus do."""

from collections.abc import Callable
from functools import partial

from mdpstudio.editing import arranging, edits
from mdpstudio.editing.selection import selected_states
from mdpstudio.editing.steps import Step, Tool, Typing
from mdpstudio.i18n import _
from mdpstudio.model.document import NOTE, Document, Ref, State
from mdpstudio.model.validation import check
from mdpstudio.ui.filing import Loaded
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing import grids
lazy from mdpstudio.ui.finder import Choice, Finder
lazy from mdpstudio.ui.window import Window

Run = Callable[["Window"], None]


def states(window: Window) -> list[int]:
    """Those of the selection that can be edited one by one, which a grid's cannot."""
    workspace = window.workspace
    return [] if workspace.document.grid else selected_states(workspace.selection)


def editable(window: Window) -> list[Ref]:
    workspace = window.workspace
    if workspace.document.grid:
        return [ref for ref in workspace.selection if ref.is_note]
    return list(workspace.selection)


def all_selected(holds: Callable[[State], bool]) -> Callable[[Window], bool]:
    def test(window: Window) -> bool:
        keys = states(window)
        return bool(keys) and all(holds(window.workspace.document.states[key]) for key in keys)

    return test


def on_states(edit: Callable[[Document, list[int]], Document]) -> Run:
    return lambda window: window.workspace.commit(edit(window.workspace.document, states(window)))


def lining_up(edit: Callable[..., Document], line: arranging.Line) -> Run:
    return on_states(partial(edit, line=line))


def travelling(step: Callable[[Workspace], None]) -> Run:
    """Undo or redo. If it moves every state out of view, the view goes after them."""

    def run(window: Window) -> None:
        workspace, canvas = window.workspace, window.canvas
        count, showed = len(workspace.document.states), canvas.diagram.nodes_in(canvas.view)
        step(workspace)
        is_same = len(workspace.document.states) == count
        if showed and is_same and not canvas.diagram.nodes_in(canvas.view):
            canvas.fit()

    return run


def select_all(window: Window) -> None:
    document = window.workspace.document
    refs = [*map(Ref, document.states), *[Ref(key, NOTE) for key in document.notes]]
    if not (document.grid or window.canvas.sketched):  # As with a marquee round it all.
        for key, state in document.states.items():
            for index, action in enumerate(state.actions):
                refs += [Ref(key, index, number) for number in range(len(action.arrows))]
    window.workspace.select(refs)


def edit_in_place(window: Window) -> None:
    (ref,) = window.workspace.selection
    canvas = window.canvas
    node = canvas.diagram.nodes[ref.state] if ref.is_state else None
    if node is None or canvas.sketched or not canvas.view.contains(node.box):
        canvas.reveal(ref)
    window.canvas.take(Step(typing=Typing(ref)))


def delete(window: Window) -> None:
    workspace = window.workspace
    workspace.commit(edits.delete(workspace.document, editable(window)), frozenset())


def straighten(window: Window) -> None:
    workspace = window.workspace
    workspace.commit(edits.straighten(workspace.document, editable(window)))


def escape(window: Window) -> None:
    if not window.canvas.cancel_gesture():
        window.canvas.tool = Tool.SELECT
        window.workspace.select([])


def nudge_or_step(direction: complex, far: bool) -> Run:
    def run(window: Window) -> None:
        workspace, playback = window.workspace, window.playback
        movable = [ref for ref in editable(window) if ref.is_state or ref.is_note]
        if movable and not playback.has_begun:
            moved = edits.move(workspace.document, movable, direction * (20 if far else 2))
            workspace.commit(moved, gesture=("nudge", workspace.selection))
        elif direction.real and workspace.document.has_model:
            (playback.sweep if far else playback.step)(int(direction.real))

    return run


def find_state(window: Window) -> None:
    workspace = window.workspace
    pairs = workspace.document.states.items()
    choices = [Choice(s.name, "", partial(workspace.reveal, Ref(key))) for key, s in pairs]
    Finder(window, _("Find a state"), choices)


def show_model_page(window: Window) -> None:
    window.workspace.select([])
    window.show_panel(window.inspector)


def new_grid(window: Window) -> None:
    if window.filing.may_discard():
        window.filing.adopt(Loaded(check(grids.new_grid(4, 6))))
        take_up_brush(window)


def beginning(make: Callable[[], Document]) -> Callable[[Window], None]:
    """A new model that is given by formulas."""

    def run(window: Window) -> None:
        if window.filing.may_discard():
            window.filing.adopt(Loaded(check(make())))
            window.show_panel(window.matrix)

    return run


def take_up_brush(window: Window) -> None:
    show_model_page(window)
    window.canvas.tool = Tool.PAINT


def turn_into_drawing(window: Window) -> None:
    window.workspace.commit(grids.as_drawing(window.workspace.document))
