"""Actions, menus and context menus, made from the table of commands."""

import re
from functools import partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from mdpstudio.editing.selection import selected_states
from mdpstudio.editing.steps import Tool
from mdpstudio.errors import StudioError
from mdpstudio.formats.examples import EXAMPLES, PREFIX
from mdpstudio.i18n import _
from mdpstudio.model.names import OPTIMAL, UNIFORM
from mdpstudio.model.problems import Problem
from mdpstudio.solvers.methods import METHODS
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.ui.commands import COMMANDS, EXPORT_MENU, MENUS, POLICY_MENU, Command
from mdpstudio.ui.language import fill_language_menu
from mdpstudio.ui.panels.problems import add_fixes
from mdpstudio.ui.widgets import add_item
lazy from mdpstudio.editing.fixes import fixes_for
lazy from mdpstudio.ui import recent
lazy from mdpstudio.ui.finder import Choice, Finder
lazy from mdpstudio.ui.window import Window

_MOST_ACTIONS = 40


class Menus(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.actions = {command.name: self._action(command) for command in COMMANDS}
        for title, names in MENUS.items():
            self._fill(window.menuBar().addMenu(title), names)
        self.policy_menu = QMenu(window)
        self._fill(self.policy_menu, POLICY_MENU)
        window.canvas.menu_wanted.connect(self._context_menu)
        window.canvas.problem_clicked.connect(self._fix_menu)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Under an open menu the canvas still counts as focused, and would take the menu's keys."""
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return False

    def refresh(self) -> None:
        for command in COMMANDS:
            if command.enabled:
                self.actions[command.name].setEnabled(bool(command.enabled(self._window)))
            if command.checked:
                self.actions[command.name].setChecked(bool(command.checked(self._window)))

    def find_command(self) -> None:
        """Those that can be used now, and the methods and examples too."""
        window, player = self._window, self._window.player
        usable = [
            action for action in self.actions.values() if action.text() and action.isEnabled()
        ]
        choices = [Choice(*title_and_key(action), action.trigger) for action in usable]
        choices += [  # By the name on its button too.
            Choice(action.iconText(), title_and_key(action)[1], action.trigger)
            for action in usable
            if action.iconText().casefold() not in title_and_key(action)[0].casefold()
        ]
        for method in METHODS.values() if window.desk.playback_for("solve") is player else ():
            choose = partial(player.choose, player.setting.with_method(method))
            choices.append(Choice(method.title, _("method"), choose))
        for name in self._action_names():
            title = _("Show One Action: {name}").format(name=name)
            choices.append(Choice(title, "", partial(window.workspace.show_alone, name)))
        choices += [
            Choice(title, _("example"), partial(window.open, PREFIX + name))
            for name, title in EXAMPLES.items()
        ]
        Finder(window, _("Find a command"), choices)

    def _action(self, command: Command) -> QAction:
        window = self._window
        action = QAction(command.title, window, checkable=command.checked is not None)
        keys: list[QKeySequence] = []
        for key in command.keys:
            bindings = [QKeySequence(key)] if isinstance(key, str) else _standard(key)
            # A key that is listed twice would be ambiguous, and do nothing.
            keys += [binding for binding in bindings if binding not in keys]
        action.setShortcuts(keys)
        title, key_text = title_and_key(action)
        action.setIconText(command.short_title or title)
        action.setToolTip(f"{title} ({key_text})" if key_text else title)
        if command.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        (window.canvas if command.on_canvas else window).addAction(action)
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, _checked: bool = False) -> None:
        self._window.finish_typing()
        self._window.workspace.slow_edit.finish()
        if command.enabled is None or command.enabled(self._window):
            try:
                command.run(self._window)
            except StudioError as error:
                self._window.banners.complain(str(error))
        self.refresh()

    def _fill(self, menu: QMenu, names: str) -> None:
        for name in names.split():
            if name == "-":
                menu.addSeparator()
            elif name == "recent":
                files = menu.addMenu(_("Open &Recent"))
                files.aboutToShow.connect(partial(self._list_recent, files))
            elif name == "exports":
                self._fill(menu.addMenu(_("&Export")), EXPORT_MENU)
            elif name == "language":
                fill_language_menu(menu.addMenu("语言(&L) / Language"), self._window)
            elif name == "compare":
                others = menu.addMenu(_("&Compare With"))
                others.aboutToShow.connect(partial(self._list_policies, others))
            elif name == "solo":
                actions = menu.addMenu(_("Show One &Action"))
                actions.aboutToShow.connect(partial(self._list_actions, actions))
            else:
                menu.addAction(self.actions[name])
        for each in (menu, *menu.findChildren(QMenu)):
            each.installEventFilter(self)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent.files():
            add_item(menu, f"{path.name}  ({path.parent})", partial(self._window.open, path))
        if menu.isEmpty():
            menu.addAction(_("None yet")).setEnabled(False)

    def _action_names(self) -> list[str]:
        document = self._window.workspace.document
        states = () if document.grid else document.states.values()
        names = dict.fromkeys(action.name for state in states for action in state.actions)
        return list(filter(None, names))[:_MOST_ACTIONS]

    def _list_actions(self, menu: QMenu) -> None:
        workspace = self._window.workspace
        menu.clear()
        for name in ["", *self._action_names()]:
            item = add_item(menu, name or _("All Actions"), partial(workspace.show_alone, name))
            item.setCheckable(True)
            item.setChecked(name == workspace.solo)

    def _list_policies(self, menu: QMenu) -> None:
        window, workspace = self._window, self._window.workspace

        def compare(name: str) -> None:
            window.show_panel(window.solver)
            window.player.set_rival(name)

        menu.clear()
        for name in (OPTIMAL, UNIFORM, *workspace.document.policies):
            item = add_item(menu, policy_title(name), partial(compare, name))
            item.setEnabled(name != workspace.policy and workspace.document.has_actions)

    def _context_menu(self, position: QPoint) -> None:
        canvas, workspace, menu = self._window.canvas, self._window.workspace, self._popup()
        keys = selected_states(workspace.selection)
        if workspace.document.is_formula:
            self._fill(menu, "matrix fit - properties")
        elif workspace.document.grid and not any(ref.is_note for ref in workspace.selection):
            self._fill(menu, "tool-paint properties - fit - to-drawing")
        elif keys:
            lining = "- tidy align-row align-column space-row space-column" * (len(keys) > 1)
            self._fill(
                menu, f"edit terminal start {lining} - cut copy duplicate - properties - delete"
            )
        elif workspace.selection:
            self._fill(menu, "edit straighten - properties - delete")
        else:
            for tool, title in (
                (Tool.STATE, _("Add a State Here")),
                (Tool.NOTE, _("Add a Note Here")),
            ):
                add_item(menu, title, partial(canvas.drop, tool, QPointF(position)))
            self._fill(menu, "- paste select-all tidy fit - properties")
        menu.popup(canvas.mapToGlobal(position))

    def _fix_menu(self, problem: Problem, position: QPoint) -> None:
        workspace = self._window.workspace
        if fixes := fixes_for(problem, workspace.document):
            menu = self._popup()
            add_fixes(menu, workspace, fixes)
            menu.popup(position)
        else:
            self._window.show_panel(self._window.problems)

    def _popup(self) -> QMenu:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu


def _standard(key: QKeySequence.StandardKey) -> list[QKeySequence]:
    """Less those that a command names: on X11, Delete is Ctrl+D too."""
    named = {each for command in COMMANDS for each in command.keys}
    keys = [each for each in QKeySequence.keyBindings(key) if each.toString() not in named]
    # Few keyboards have a key called Redo, so it is not the one that a menu should show.
    return [each for each in keys if each.toString() != "Redo"]


def title_and_key(action: QAction) -> tuple[str, str]:
    title, _tab, key = re.sub(r"\(&\w\)|&", "", action.text()).partition("\t")
    return title, key or action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
