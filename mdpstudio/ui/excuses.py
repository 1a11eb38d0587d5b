"""Why a command cannot be used just now, said in its tips."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QMenu, QToolTip

from mdpstudio.i18n import _
from mdpstudio.model.compiling import not_finite_steps
from mdpstudio.ui.playback import why_empty, why_faulty
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui.window import Window

Cause = Callable[[Workspace], str] | str  # A function gives no words if it is not the cause.

BY_FORMULAS = _("This model is given by formulas, which are under Matrix.")


def _formulas(workspace: Workspace) -> str:
    return BY_FORMULAS * workspace.document.is_formula


def _painted(workspace: Workspace) -> str:
    text = _("A grid world is painted. To draw on it: Edit > Turn into a Drawing.")
    return text if workspace.document.grid else ""


def _not_in_steps(workspace: Workspace) -> str:
    return not_finite_steps(workspace.document)


def _unseen(workspace: Workspace) -> str:
    is_hidden = workspace.document.observations and not workspace.fully_observed
    return _("This needs a state that is seen: Solve > Fully Observed.") * bool(is_hidden)


def _no_actions(workspace: Workspace) -> str:
    return "" if workspace.document.has_actions else _("This needs a model with actions.")


def _no_scenes(workspace: Workspace) -> str:
    return "" if workspace.filed.scenes else _("Save a view as a scene first.")


_DRAWN = _formulas, _painted, why_empty
_PLAIN = why_empty, _not_in_steps, _unseen
_OPEN_A_SCENE = _("Open a scene first.")

# Each command's possible causes. The first that applies is given.
_CAUSES: dict[str, tuple[Cause, ...]] = {
    """export export-slide copy-image export-model export-run export-table present present-view
    export-plot
    add-scene play step sweep solve""": (why_empty, why_faulty),
    "undo": (_("There is nothing to undo."),),
    "redo": (_("There is nothing to redo."),),
    "paste table tool-note select-all find": (_formulas, why_empty),
    "copy": (_formulas, _("Select a state or a note first.")),
    "cut duplicate": (*_DRAWN, _("Select a state or a note first.")),
    "edit": (*_DRAWN, _("Select one thing first.")),
    "straighten delete": (*_DRAWN, _("Select something first.")),
    "terminal start": (*_DRAWN, _("Select a state first.")),
    "align-row align-column": (*_DRAWN, _("Select at least two states first.")),
    "space-row space-column": (*_DRAWN, _("Select at least three states first.")),
    "tidy tool-state tool-terminal tool-arrow": _DRAWN,
    "to-drawing tool-paint": (_("This needs a grid world."),),
    "tool-policy new-policy": (_formulas, _no_actions),
    "greedy-policy induced open-induced": (*_PLAIN, _no_actions, why_faulty),
    "rename-policy delete-policy": (
        _formulas,
        _no_actions,
        _("Choose a policy of your own first."),
    ),
    "tool-episode practice expectation optimality exact learn": _PLAIN,
    "compare-learners": (why_empty, _not_in_steps, why_faulty),
    "show-q": (*_PLAIN, _no_actions, _("This method always shows q.")),
    "worksheets": (
        why_empty,
        _not_in_steps,
        why_faulty,
        _("Worksheets need a state that is seen."),
    ),
    "fully-observed": (_("This model has no observations."),),
    "back reset": (why_empty, _("Nothing has been played yet.")),
    "export-scenes present-first": (_no_scenes,),
    "edit-scene update-scene delete-scene leave-scene": (_no_scenes, _OPEN_A_SCENE),
    "scene-earlier": (_no_scenes, _("Open a scene other than the first.")),
    "scene-later": (_no_scenes, _("Open a scene other than the last.")),
}


class Excuses(QTimer):
    def __init__(self, window: Window) -> None:
        super().__init__(window, singleShot=True, interval=0)
        self._workspace, actions = window.workspace, window.menus.actions
        self._commands = [
            (actions[name], actions[name].toolTip(), causes)
            for names, causes in _CAUSES.items()
            for name in names.split()
        ]
        for action, _tip, _causes in self._commands:
            action.enabledChanged.connect(lambda: self.start())
        for signal in (self._workspace.changed, self._workspace.meaning_changed):
            signal.connect(self.start)
        menus = window.findChildren(QMenu)
        for menu in menus:
            menu.installEventFilter(self)
        self._comparing = [m.menuAction() for m in menus if m.title() == _("&Compare With")]
        self.timeout.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A menu's own tips would also repeat the title of every command that can be used."""
        if isinstance(watched, QMenu) and isinstance(event, QHelpEvent):
            action = watched.actionAt(event.pos())
            QToolTip.showText(event.globalPos(), action.statusTip() if action else "", watched)
            return True
        return False

    def _follow(self) -> None:
        for action, tip, causes in self._commands:
            reason = "" if action.isEnabled() else self._first_of(causes)
            if reason != action.statusTip():
                action.setStatusTip(reason)
                action.setToolTip(reason or tip)
        for submenu in self._comparing:
            submenu.setStatusTip(self._first_of((*_PLAIN, _no_actions)))
            submenu.setEnabled(not submenu.statusTip())

    def _first_of(self, causes: tuple[Cause, ...]) -> str:
        said = (each if isinstance(each, str) else each(self._workspace) for each in causes)
        return next(filter(None, said), "")
