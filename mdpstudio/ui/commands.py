"""The table of commands, from which the menus, shortcuts, buttons and key sheet are made."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QKeySequence

from mdpstudio.editing import edits, formulas
from mdpstudio.editing.arranging import align, distribute
from mdpstudio.editing.steps import Tool
from mdpstudio.i18n import _
from mdpstudio.ui import clipboard, policy_commands
from mdpstudio.ui import edit_commands as edit
from mdpstudio.ui.panels.working import EXPECTATION, OPTIMALITY, PRACTICE
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui.player import Player
lazy from mdpstudio.ui.trainee import Trainee
lazy from mdpstudio.ui.window import Window

_Std = QKeySequence.StandardKey
Test = Callable[["Window"], object]


class Command(NamedTuple):
    name: str
    title: str
    run: Callable[[Window], object]
    keys: tuple[str | QKeySequence.StandardKey, ...] = ()
    enabled: Test | None = None
    checked: Test | None = None
    short_title: str = ""
    on_canvas: bool = False  # Its keys mean something else in a field, a slider or a button.


def _any_states(window: Window) -> object:
    return window.workspace.document.has_model


def _any_drawn(window: Window) -> object:
    return window.workspace.document.states


def _can_draw(window: Window) -> object:
    return not window.workspace.document.is_formula


def _is_plain(window: Window) -> bool:
    """Whether the usual methods apply to it."""
    return window.desk.playback_for("solve") is window.player


def _in_steps(window: Window) -> object:
    return window.desk.playback_for("learn")


def _is_valid(window: Window) -> object:
    return not window.workspace.checked.errors


def _any_scenes(window: Window) -> object:
    return window.workspace.filed.scenes


def _in_scene(window: Window) -> object:
    return window.classroom.talk.scene is not None


def _started(window: Window) -> object:
    return window.playback.has_begun


def _play(window: Window) -> None:
    window.workspace.select([])  # The last thing drawn would glow all through the run.
    window.playback.toggle()


def _is_grid(window: Window) -> object:
    return window.workspace.document.grid


def _is_drawing(window: Window) -> object:
    return not window.workspace.document.grid and _can_draw(window)


def _can_copy(window: Window) -> object:
    return any(ref.is_state or ref.is_note for ref in window.workspace.selection)


def _can_cut(window: Window) -> object:
    return _can_copy(window) and len(edit.editable(window)) == len(window.workspace.selection)


def _at_least(count: int) -> Test:
    return lambda window: len(edit.states(window)) >= count


def _type_in(panel: str) -> Callable[[Window], None]:
    def run(window: Window) -> None:
        window.show_panel(getattr(window, panel))
        getattr(window, panel).take_focus()

    return run


def _q_holder(window: Window) -> Player | Trainee:
    return window.trainee if window.trainee.in_use else window.player


def _may_show_q(window: Window) -> bool:
    is_optional = window.trainee.in_use or not window.player.setting.method.keeps_q
    return bool(_has_actions(window) and is_optional and window.playback.needs_steps)


def _shows_q(window: Window) -> bool:
    return _q_holder(window).shows_q


def _has_actions(window: Window) -> object:
    return window.workspace.document.has_actions


def _can_act(window: Window) -> object:
    return _has_actions(window) and not window.workspace.checked.errors and _is_plain(window)


def _named_policy(window: Window) -> object:
    return window.workspace.named_policy


def _rename_policy(window: Window) -> None:
    window.show_panel(window.solver)
    window.solver.rename_policy()


def _click_episode(window: Window) -> None:
    window.show_panel(window.simulator)
    window.canvas.tool = Tool.SELECT if window.canvas.tool is Tool.EPISODE else Tool.EPISODE


def _equation(mode: int) -> Callable[[Window], None]:
    def run(window: Window) -> None:
        window.show_panel(window.working)
        window.working.mode.choose(mode)

    return run


def _tool(tool: Tool, title: str, key: str, enabled: Test | None = None) -> Command:
    return Command(
        f"tool-{tool.name.lower()}",
        _("{name} Tool").format(name=title),
        lambda w: setattr(w.canvas, "tool", tool),
        (key,),
        enabled,
        checked=lambda w: w.canvas.tool is tool,
        short_title=title,
        on_canvas=True,
    )


# fmt: off
COMMANDS = (
    Command("new", _("&New"), lambda w: w.filing.new(), (_Std.New,)),
    Command("new-grid", _("New &Grid World"), edit.new_grid),
    Command("new-regulator", _("New Regulator (&LQR)"), edit.beginning(formulas.new_regulator)),
    Command("new-rule", _("New En&dless Model"), edit.beginning(formulas.new_rule)),
    Command("examples", _("E&xamples…"), lambda w: w.show_gallery()),
    Command("new-window", _("New &Window"), lambda w: w.open_another(), ("Ctrl+Shift+N",)),
    Command("open", _("&Open…"), lambda w: w.filing.choose_and_open(), (_Std.Open,)),
    Command("save", _("&Save"), lambda w: w.filing.save(), (_Std.Save,)),
    Command("save-as", _("Save &As…"), lambda w: w.filing.save_as(), ("Ctrl+Shift+S",)),
    Command("export", _("Export the &Drawing…"), lambda w: w.exporter.figure(), ("Ctrl+E",),
            _any_states),
    Command("export-model", _("Export the &Model…"), lambda w: w.exporter.model(), (), _is_valid),
    Command("export-plot", _("Export the &Plot…"), lambda w: w.exporter.plot(), (), _is_valid),
    Command("export-slide", _("Export the S&lide…"), lambda w: w.exporter.slide(), (), _any_states),
    Command("export-run", _("Export the &Run…"), lambda w: w.exporter.run(), (), _is_valid),
    Command("export-scenes", _("Export the &Scenes…"), lambda w: w.exporter.scenes(), (),
            _any_scenes),
    Command("export-table", _("Export the &Table of Values…"), lambda w: w.exporter.table(), (),
            _is_valid),
    Command("copy-image", _("Copy as Ima&ge"), lambda w: w.exporter.copy(), ("Ctrl+Shift+I",),
            _any_states),
    Command("close", _("&Close"), lambda w: w.close(), (_Std.Close,)),
    Command("quit", _("&Quit"), lambda w: w.close_all(), ("Ctrl+Q",)),

    Command("undo", _("&Undo"), edit.travelling(Workspace.undo), (_Std.Undo,),
            lambda w: w.workspace.can_undo),
    Command("redo", _("&Redo"), edit.travelling(Workspace.redo),
            (_Std.Redo, "Ctrl+Shift+Z", "Ctrl+Y"), lambda w: w.workspace.history.can_redo),
    Command("cut", _("Cu&t"), clipboard.cut, (_Std.Cut,), _can_cut, on_canvas=True),
    Command("copy", _("&Copy"), clipboard.copy, (_Std.Copy,), _can_copy, on_canvas=True),
    Command("paste", _("&Paste"), clipboard.paste, (_Std.Paste,), _can_draw, on_canvas=True),
    Command("duplicate", _("Dupl&icate"), clipboard.duplicate, ("Ctrl+D",), _can_cut,
            on_canvas=True),
    Command("select-all", _("Select &All"), edit.select_all, (_Std.SelectAll,), _any_drawn),
    Command("find", _("&Find a State…"), edit.find_state, (_Std.Find,), _any_drawn),
    Command("edit", _("&Edit in Place"), edit.edit_in_place, ("F2", "Return", "Enter"),
            lambda w: len(w.workspace.selection) == len(edit.editable(w)) == 1, on_canvas=True),
    Command("terminal", _("Ter&minal"), edit.on_states(edits.toggle_terminal), ("T",), edit.states,
            edit.all_selected(lambda s: s.terminal), on_canvas=True),
    Command("start", _("&Start"), edit.on_states(edits.toggle_start), ("S",), edit.states,
            edit.all_selected(lambda s: s.start is not None), on_canvas=True),
    Command("straighten", _("Reset &Bends and Labels"), edit.straighten, (), edit.editable),
    Command("delete", _("&Delete"), edit.delete, (_Std.Delete, "Backspace"), edit.editable,
            on_canvas=True),
    Command("properties", _("Pr&operties"), lambda w: w.show_panel(w.inspector), ("Alt+Return",)),
    Command("parameters", _("Parameters"), edit.show_model_page),
    Command("to-drawing", _("Turn into a Dra&wing"), edit.turn_into_drawing, (), _is_grid),
    Command("table", _("Type in the Ta&ble"), _type_in("table"), ("Ctrl+T",), _can_draw),
    Command("matrix", _("Type in the Matri&x"), _type_in("matrix"), ("Ctrl+M",)),

    Command("tidy", _("&Tidy"), lambda w: w.tidier.tidy(), ("Ctrl+L",),
            lambda w: _any_states(w) and _is_drawing(w)),
    Command("align-row", _("Align in a &Row"), edit.lining_up(align, "row"), (), _at_least(2)),
    Command("align-column", _("Align in a &Column"), edit.lining_up(align, "column"), (),
            _at_least(2)),
    Command("space-row", _("Distribute &Across"), edit.lining_up(distribute, "row"), (),
            _at_least(3)),
    Command("space-column", _("Distribute &Down"), edit.lining_up(distribute, "column"), (),
            _at_least(3)),

    _tool(Tool.SELECT, _("Select"), "V"),
    _tool(Tool.STATE, _("State"), "O", _is_drawing),
    _tool(Tool.TERMINAL, _("Terminal"), "R", _is_drawing),
    _tool(Tool.ARROW, _("Arrow"), "A", _is_drawing),
    _tool(Tool.NOTE, _("Note"), "N", _can_draw),
    _tool(Tool.PAINT, _("Paint"), "B", _is_grid)._replace(run=edit.take_up_brush),
    _tool(Tool.POLICY, _("Policy"), "P", _has_actions),
    Command("tool-episode", _("Click an &Episode"), _click_episode, (),
            lambda w: _any_drawn(w) and _is_plain(w),
            lambda w: w.canvas.tool is Tool.EPISODE),
    Command("copy-latex", _("Copy Working as &LaTeX"), lambda w: w.working.copy(),
            ("Ctrl+Shift+C",)),

    Command("new-policy", _("&New Policy"), policy_commands.new_policy, (), _has_actions),
    Command("greedy-policy", _("New &Greedy Policy"), policy_commands.new_greedy_policy, (),
            _can_act),
    Command("rename-policy", _("&Rename Policy"), _rename_policy, (), _named_policy),
    Command("delete-policy", _("&Delete Policy"), policy_commands.delete_policy, (), _named_policy),
    Command("induced", _("&Show Its Reward Process"),
            lambda w: w.panes.show_induced(not w.panes.shows_induced), (),
            lambda w: _has_actions(w) and _is_plain(w), lambda w: w.panes.shows_induced),
    Command("open-induced", _("&Open Its Reward Process as a New Model"),
            policy_commands.open_induced, (), _can_act),

    Command("zoom-in", _("Zoom &In"), lambda w: w.canvas.zoom(1.25), (_Std.ZoomIn, "Ctrl+=")),
    Command("zoom-out", _("Zoom &Out"), lambda w: w.canvas.zoom(0.8), (_Std.ZoomOut,)),
    Command("fit", _("&Fit"), lambda w: w.canvas.fit(), ("F",), on_canvas=True),
    Command("side", _("&Side Panel"), lambda w: w.side.setHidden(not w.side.isHidden()), ("F9",),
            checked=lambda w: not w.side.isHidden()),
    Command("below", _("Lower &Panel"), lambda w: w.below.setHidden(not w.below.isHidden()),
            ("F8",), checked=lambda w: not w.below.isHidden()),
    Command("dark", _("&Dark Theme"), lambda w: w.toggle_theme(),
            checked=lambda w: w.canvas.theme.name == "dark"),

    Command("present", _("&Present"), lambda w: w.classroom.present(), ("F5", "Shift+F5"),
            _any_states),
    Command("present-first", _("Present from the &First Scene"),
            lambda w: w.classroom.present_from_start(), (), _any_scenes),
    Command("present-view", _("Present This &View"), lambda w: w.classroom.present_as_it_is(),
            ("Ctrl+F5",), _any_states),
    Command("practice", _("P&ractice"), _equation(PRACTICE), (),
            lambda w: _any_drawn(w) and _is_plain(w)),
    Command("worksheets", _("Make &Worksheets…"), lambda w: w.exporter.worksheets(), (),
            lambda w: _is_valid(w) and not w.workspace.document.is_extended),
    Command("add-scene", _("&Save the View as a Scene"), lambda w: w.classroom.add_scene(),
            ("Ctrl+Return", "Ctrl+Enter"), _any_states, short_title=_("+ Scene")),
    Command("edit-scene", _("&Edit the Scene…"), lambda w: w.classroom.edit_scene(), (), _in_scene,
            short_title=_("Edit…")),
    Command("update-scene", _("&Update the Scene to This View"),
            lambda w: w.classroom.update_scene(), (), _in_scene, short_title=_("Update")),
    Command("scene-earlier", _("Move the Scene E&arlier"), lambda w: w.classroom.move_scene(-1), (),
            lambda w: w.classroom.talk.place),
    Command("scene-later", _("Move the Scene La&ter"), lambda w: w.classroom.move_scene(1), (),
            lambda w: w.classroom.talk.place in range(len(w.workspace.filed.scenes) - 1)),
    Command("delete-scene", _("&Delete the Scene"), lambda w: w.classroom.delete_scene(), (),
            _in_scene),
    Command("leave-scene", _("&Leave the Scene"), lambda w: w.classroom.talk.go(None), (),
            _in_scene, short_title=_("Leave")),

    Command("play", _("&Play or Pause"), _play, ("Space",),
            _any_states, short_title=_("Play"), on_canvas=True),
    Command("step", _("&Step\tRight"), lambda w: w.playback.step(), (), _any_states,
            short_title=_("Step")),
    Command("sweep", _("Step a S&weep or Episode\tShift+Right"), lambda w: w.playback.sweep(), (),
            _any_states, short_title=_("Sweep")),
    Command("back", _("Step &Back\tLeft"), lambda w: w.playback.step(-1), (), _started,
            short_title=_("Back")),
    Command("solve", _("Go to the Resul&t"), lambda w: w.playback.solve(), ("End",), _any_states,
            short_title=_("Solve now"), on_canvas=True),
    Command("reset", _("&Reset"), lambda w: w.playback.reset(), ("Home",), _started,
            on_canvas=True),
    Command("exact", _("Exact &Fractions"),
            lambda w: w.workspace.show_fractions(not w.workspace.exact), ("X",),
            lambda w: w.playback.needs_steps, lambda w: w.workspace.exact,
            short_title=_("Exact fractions"), on_canvas=True),
    Command("show-q", _("Show &q on the Actions"), lambda w: _q_holder(w).show_q(not _shows_q(w)),
            ("Q",), _may_show_q, _shows_q, _("q on the actions"), on_canvas=True),
    Command("learn", _("Watch an Agent &Learn"), lambda w: w.show_panel(w.learner), (), _in_steps),
    Command("compare-learners", _("Compare Learning &Methods…"), lambda w: w.compare_learners(), (),
            lambda w: _is_valid(w) and _in_steps(w)),
    Command("fully-observed", _("F&ully Observed"),
            lambda w: w.workspace.observe_fully(not w.workspace.fully_observed), (),
            lambda w: w.workspace.document.observations, lambda w: w.workspace.fully_observed,
            _("Fully observed: solve the MDP beneath")),
    Command("expectation", _("Bellman E&xpectation Equation"), _equation(EXPECTATION), (),
            _is_plain),
    Command("optimality", _("Bellman &Optimality Equation"), _equation(OPTIMALITY), (), _is_plain),

    Command("commands", _("Find a &Command…"), lambda w: w.menus.find_command(),
            ("Ctrl+K", "Ctrl+Shift+P")),
    Command("keys", _("&Gestures and Keys"), lambda w: w.show_keys(), ("Ctrl+/",)),
    Command("manual", _("&Manual"), lambda w: w.manual.open(), ("F1",)),
    Command("tutorial", _("&Tutorial"), lambda w: w.manual.open_tutorial()),

    Command("next", "", lambda w: w.classroom.advance(1), ("PgDown",), _any_states),
    Command("previous", "", lambda w: w.classroom.advance(-1), ("PgUp",), _any_states),
    Command("escape", "", edit.escape, ("Esc",), on_canvas=True),
    *(
        Command(shift + key, "", edit.nudge_or_step(direction, bool(shift)), (shift + key,),
                on_canvas=True)
        for key, direction in (("Right", 1 + 0j), ("Left", -1 + 0j), ("Down", 1j), ("Up", -1j))
        for shift in ("", "Shift+")
    ),
)

# "-" is a separator; "recent", "exports", "solo", "compare" and "language" are submenus.
EXPORT_MENU = "export export-plot export-slide export-run export-scenes export-table - export-model"
POLICY_MENU = (
    "tool-policy new-policy greedy-policy rename-policy delete-policy - "
    "compare induced open-induced"
)
MENUS = {
    _("&File"): "new new-grid new-regulator new-rule "
                "new-window open recent examples - save save-as exports - close quit",
    _("&Edit"): "undo redo - cut copy paste duplicate delete - select-all find - "
                "edit terminal start properties parameters to-drawing - table matrix - "
                "copy-image copy-latex",
    _("&Arrange"): "tidy straighten - align-row align-column space-row space-column - "
                   "tool-select tool-state tool-terminal tool-arrow tool-note tool-paint",
    _("&View"): "zoom-in zoom-out fit - solo - side below dark language",
    _("&Solve"): "play step sweep back - solve reset - exact show-q fully-observed - "
                 "expectation optimality - "
                 "tool-episode learn compare-learners",
    _("&Policy"): POLICY_MENU,
    _("&Teach"): "present present-first present-view - add-scene edit-scene update-scene "
                 "scene-earlier scene-later delete-scene leave-scene - practice worksheets",
    _("&Help"): "manual tutorial keys - commands",
}
# fmt: on
