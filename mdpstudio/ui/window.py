"""The main window. It only puts the parts together."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import ClassVar, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from mdpstudio.editing.steps import Tool
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.model.scene import Tab
from mdpstudio.ui import dialogs
from mdpstudio.ui.banner import Banners
from mdpstudio.ui.brush_tool import BrushTool
from mdpstudio.ui.canvas import Canvas
from mdpstudio.ui.companion import Panes
from mdpstudio.ui.desk import Desk
from mdpstudio.ui.errands import Errands
from mdpstudio.ui.excuses import BY_FORMULAS, Excuses
from mdpstudio.ui.explorer import Explorer
from mdpstudio.ui.filing import Filing
from mdpstudio.ui.menus import Menus
from mdpstudio.ui.panels.arrow_table import TablePanel
from mdpstudio.ui.panels.fields import ShortInput
from mdpstudio.ui.panels.inspector import Inspector
from mdpstudio.ui.panels.matrix import MatrixPanel
from mdpstudio.ui.panels.problems import ProblemsPanel
from mdpstudio.ui.panels.solve import SolvePanel
from mdpstudio.ui.panels.working import WorkingPanel
from mdpstudio.ui.places import settings, stored
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.player import Player
from mdpstudio.ui.policy_commands import PolicyTool
from mdpstudio.ui.rescue import Rescue
from mdpstudio.ui.side_tabs import SideTabs
from mdpstudio.ui.status_bar import StatusBar
from mdpstudio.ui.styling import apply_theme, themed
from mdpstudio.ui.talk.classroom import Classroom
from mdpstudio.ui.talk.strip import Strip
from mdpstudio.ui.theme import DARK, LIGHT, Theme
from mdpstudio.ui.toolbar import Toolbar
from mdpstudio.ui.trainee import Trainee
from mdpstudio.ui.welcome import Welcome
from mdpstudio.ui.widgets import BY_TAB, column, page, row, styled
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui.exports.exporter import Exporter
lazy from mdpstudio.ui.gallery import Gallery
lazy from mdpstudio.ui.key_sheet import key_sheet
lazy from mdpstudio.ui.manual import Manual
lazy from mdpstudio.ui.panels.analyse import AnalysePanel
lazy from mdpstudio.ui.panels.contest import Contest
lazy from mdpstudio.ui.panels.learn import LearnPanel
lazy from mdpstudio.ui.panels.simulate import SimulatePanel
lazy from mdpstudio.ui.panels.study import StudyPanel
lazy from mdpstudio.ui.talk.presenter import Presenter
lazy from mdpstudio.ui.tidying import Tidier

_READABLE_ARROWS = 48


class Window(QMainWindow):
    open_windows: ClassVar[list[Window]] = []

    workspace: Workspace
    player: Player
    canvas: Canvas
    filing: Filing
    inspector: Inspector
    panes: Panes
    menus: Menus
    desk: Desk
    classroom: Classroom
    matrix: MatrixPanel
    trainee: Trainee
    banners: Banners
    errands: Errands
    solver: SolvePanel
    working: WorkingPanel
    side: SideTabs
    below: QTabWidget

    def __init__(self) -> None:
        with themed(theme := _preferred_theme()):
            super().__init__()
            self._build(theme)
        self._connect()
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.open_windows.append(self)
        self.filing.new()
        self.canvas.setFocus()

    def _build(self, theme: Theme) -> None:
        self.workspace = workspace = Workspace(self)
        self.desk = desk = Desk(workspace)
        self.player, self.walker, self.analyst = desk.player, desk.walker, desk.analyst
        self.director, self.trainee = desk.director, desk.trainee
        player, director = self.player, self.director
        self.classroom = Classroom(self)
        self.canvas = canvas = Canvas(workspace, director, theme)
        self.panes = Panes(canvas, player)
        self.welcome = Welcome(canvas, self.open, self.show_gallery)
        self.banners = Banners(canvas)
        self.filing = Filing(self, workspace, self.banners)
        self.rescue = Rescue(self)
        self.menus = menus = Menus(self)
        self.ticks, self.strip = desk.ticks, Strip(self.classroom.talk, menus.actions)
        self.inspector = Inspector(workspace)
        self.solver = SolvePanel(
            player, self.ticks, desk.parameter_ticks, theme, menus.actions, menus.policy_menu
        )
        self.working = WorkingPanel(director, player, theme)
        self.table = TablePanel(workspace, theme)
        self.matrix = MatrixPanel(workspace, theme)
        self.problems = ProblemsPanel(workspace)
        self._themed: list[Callable[[Theme], None]] = [
            part.set_theme
            for part in (canvas, self.panes.view, self.working, self.table, self.matrix)
        ]
        self.side = SideTabs(
            desk, self.inspector, self._usual_panel, self._study_panel, self._take_in
        )
        self.below = _tabs(
            "below",
            {
                _("Working"): self.working,
                _("Table"): self.table,
                _("Matrix"): self.matrix,
                _("Problems"): self.problems,
            },
        )
        self.status = StatusBar(canvas, lambda: self.show_panel(self.problems))
        self.toolbar = Toolbar(canvas, menus.actions)
        self.errands = Errands(workspace, self.banners)
        self._arrange()
        self.side.usual("solve")

    def _connect(self) -> None:
        workspace, director, canvas, menus = self.workspace, self.director, self.canvas, self.menus
        self.classroom.watch_panels()
        Excuses(self)
        for signal in (workspace.changed, workspace.selection_changed, director.changed):
            signal.connect(menus.refresh)
        self.panes.changed.connect(menus.refresh)
        self.panes.open_wanted.connect(menus.actions["open-induced"].trigger)
        self.filing.changed.connect(self._follow_file)
        self.filing.noticed.connect(canvas.fit)
        self.filing.leaving.connect(self.finish_typing)
        self.inspector.done.connect(self.finish_typing)
        self.side.currentChanged.connect(self._follow_tabs)
        self.below.currentChanged.connect(self._follow_tabs)
        for panel in (self.working, self.table, self.matrix):
            panel.room_wanted.connect(self._make_room)
        for signal in (self.walker.left_own, self.working.equation_chosen):
            signal.connect(self._stop_clicking_episode)
        director.refused.connect(lambda: self.show_panel(self.problems))
        director.started.connect(self._leave_problems)
        self._policy_tool = PolicyTool(self)
        canvas.picked.connect(self._pick)
        canvas.picked_twice.connect(self._policy_tool.double_click)
        for part in (canvas, self.table, self.matrix):
            part.refused.connect(self.banners.complain)
        for panel in (self.table, self.matrix):
            panel.done.connect(canvas.setFocus)
            panel.grown.connect(canvas.fit)
        for signal in (workspace.changed, director.started):
            signal.connect(lambda: self.banners.withdraw("passing"))
        self._brush_tool = BrushTool(workspace)
        canvas.stroked.connect(self._brush_tool.stroke)
        workspace.brush_chosen.connect(
            lambda begins: menus.actions["tool-paint"].trigger() if begins else None
        )
        workspace.solo_changed.connect(self._follow_solo)
        self.solver.parameters.done.connect(self.finish_typing)
        workspace.replaced.connect(lambda: setattr(canvas, "tool", Tool.SELECT))
        workspace.replaced.connect(self._show_the_data)
        workspace.replaced.connect(self._follow_kind)

    @property
    def playback(self) -> Playback:
        return self.director.current

    @property
    def presenter(self) -> Presenter | None:
        return self.classroom.presenter

    @property
    def simulator(self) -> SimulatePanel:
        return cast("SimulatePanel", self.side.usual("simulate"))

    @property
    def learner(self) -> LearnPanel:
        return cast("LearnPanel", self.side.usual("learn"))

    @property
    def analyser(self) -> AnalysePanel:
        return cast("AnalysePanel", self.side.usual("analyse"))

    @cached_property
    def exporter(self) -> Exporter:
        return Exporter(self)

    @cached_property
    def tidier(self) -> Tidier:
        return Tidier(self)

    @cached_property
    def manual(self) -> Manual:
        manual = Manual(self, self.canvas.theme)
        self._themed.append(manual.view.set_theme)
        return manual

    def open(self, source: str | Path) -> None:
        self.finish_typing()
        self.filing.open(source)

    def _show_the_data(self) -> None:
        """Of an import whose drawing is too dense to read at once."""
        states = self.workspace.document.states.values()
        if self.filing.imported and sum(state.arrow_count for state in states) > _READABLE_ARROWS:
            self.below.setCurrentWidget(self.table)

    def open_another(self) -> Window:
        window = Window()
        # Not right on top, or this window's work would seem to have gone.
        window.setGeometry(self.geometry().adjusted(48, 48, -16, -16))
        window.show()
        return window

    def close_all(self) -> None:
        all(window.close() for window in self.open_windows[::-1])

    def finish_typing(self) -> None:
        """Commit whatever is half typed. Fields do so when they lose the focus."""
        for part in (self.canvas, self.table, self.matrix):
            part.finish_typing()
        if not self.below.currentWidget().isAncestorOf(self.focusWidget() or self):
            self.canvas.setFocus()

    def show_panel(self, panel: QWidget) -> None:
        place = self.side.place_of(panel)
        tabs = self.side if place >= 0 else self.below
        tabs.setCurrentIndex(place if place >= 0 else tabs.indexOf(panel))
        tabs.show()
        self.menus.refresh()

    def show_keys(self) -> None:
        key_sheet(self, self.menus.actions.values()).show()

    def show_gallery(self) -> None:
        shown = [each for each in self.findChildren(Gallery) if each.isVisible()]
        gallery = shown[0] if shown else Gallery(self, self.open, self.canvas.theme)
        gallery.show()
        gallery.activateWindow()

    def compare_learners(self) -> None:
        self.show_panel(self.learner)
        Contest(self).show()

    def toggle_theme(self) -> None:
        settings().setValue("theme", (LIGHT if self.canvas.theme is DARK else DARK).name)
        apply_theme(theme := _preferred_theme())
        for window in self.open_windows:
            for set_theme in window._themed:
                set_theme(theme)
            window.menus.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish_typing()
        if self not in self.open_windows:
            return
        if self.presenter:
            self.presenter.close()
        if not (self._may_stop_exporting() and self.filing.may_discard()):
            event.ignore()
            return
        self.workspace.closed.emit()
        self.filing.close()
        self.rescue.release()
        self.open_windows.remove(self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        first, *others = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would let the source delete it.
        event.accept()
        self.open(Path(first))
        for name in others[:8]:
            self.open_another().open(Path(name))

    def _may_stop_exporting(self) -> bool:
        if "exporter" not in vars(self) or not self.exporter.busy:
            return True
        text = _("An export is not finished.")
        choices = _("Keep Open"), _("Close Without It")
        return dialogs.ask(self, text, *choices, has_cancel=False) is False

    def _arrange(self) -> None:
        self.side.setMinimumWidth(310)
        self.below.setMinimumHeight(90)
        self.canvas.setMinimumSize(320, 160)
        room = self.screen().availableGeometry()
        self.resize(min(room.width(), 1640), min(room.height() - 30, 960))
        corner = page(
            row(self.working.controls, self.table.controls, self.matrix.controls), (0, 3, 0, 0)
        )
        self.below.setCornerWidget(corner)
        self.table.controls.hide()
        self.matrix.controls.hide()
        above = column(self.panes, self.strip, spacing=0)
        above.setStretch(0, 1)
        self._left = left = _split(
            Qt.Orientation.Vertical,
            page(above, (0, 0, 0, 0)),
            self.below,
            150 if self.height() < 800 else 190,
        )
        layout = column(
            self.toolbar, _split(Qt.Orientation.Horizontal, left, self.side, 330), spacing=0
        )
        layout.setStretch(1, 1)
        centre = page(layout, (0, 0, 0, 0))
        # A click on anything that is not a field gives the keyboard back to the canvas.
        centre.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        centre.setFocusProxy(self.canvas)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)

    def _follow_file(self) -> None:
        name, modified = self.filing.name, self.filing.modified
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – MDP Studio")
        self.setWindowModified(modified)
        self.toolbar.title.setText("• " * modified + (self.workspace.document.title or name))
        count = len(self.workspace.checked.problems) if self.workspace.document.has_model else 0
        title = _("Problems ({n})").format(n=count) if count else _("Problems")
        if self.below.tabText(place := self.below.indexOf(self.problems)) != title:
            self.below.setTabText(place, title)  # Even the same text would repaint the whole panel.

    def _follow_tabs(self) -> None:
        if not self.side.shows_usual("simulate"):
            self._stop_clicking_episode()
        for panel in (self.working, self.table, self.matrix):
            panel.controls.setVisible(self.below.currentWidget() is panel)
        if self.below.currentWidget() is self.matrix:
            self.setTabOrder(self.below.tabBar(), self.matrix.view)
        self.menus.refresh()

    def _follow_kind(self) -> None:
        place, is_formula = self.below.indexOf(self.table), self.workspace.document.is_formula
        self.below.setTabEnabled(place, not is_formula)
        self.below.setTabToolTip(place, BY_FORMULAS * is_formula)

    def _usual_panel(self, tab: Tab) -> QWidget:
        theme, actions = self.canvas.theme, self.menus.actions
        panel: SolvePanel | SimulatePanel | LearnPanel | AnalysePanel = self.solver
        if tab == "simulate":
            panel = SimulatePanel(self.walker, self.ticks, theme, actions)
            panel.done.connect(self.finish_typing)
        elif tab == "learn":
            panel = LearnPanel(self.trainee, self.ticks, theme, actions)
        elif tab == "analyse":
            panel = AnalysePanel(self.analyst, theme, actions)
        for field in panel.findChildren(ShortInput):
            field.done.connect(self.finish_typing)
        self._themed.append(panel.set_theme)
        return panel

    def _take_in(self, tab: Tab) -> None:
        self.classroom.watch(tab)
        # New widgets come last in the order of the Tab key, which is the status bar's place.
        last: QWidget | None = self.previousInFocusChain()
        while last and last is not self and last.focusPolicy() == Qt.FocusPolicy.NoFocus:
            last = last.previousInFocusChain()
        self.setTabOrder(last or self, self.status.verdict)

    def _study_panel(self, explorer: Explorer) -> QWidget:
        ticks = self.ticks, self.desk.parameter_ticks
        panel = StudyPanel(explorer, ticks, self.canvas.theme, self.menus.actions)
        self._themed.append(panel.set_theme)
        panel.done.connect(self.finish_typing)
        return panel

    def _follow_solo(self) -> None:
        self.banners.withdraw("solo")
        if self.workspace.solo:
            text = _('Only the action "{name}" is drawn.').format(name=self.workspace.solo)
            self.banners.say("solo", text, [(_("Show all"), lambda: self.workspace.show_alone(""))])
            self.banners.uncover()

    def _stop_clicking_episode(self) -> None:
        if self.canvas.tool is Tool.EPISODE:
            self.canvas.tool = Tool.SELECT
            self.menus.refresh()

    def _make_room(self, height: int) -> None:
        above, below = self._left.sizes()
        wanted = min(height + self.below.tabBar().height(), (above + below) * 9 // 20)
        if wanted > below:
            self.canvas.keep_in_view()
            self._left.setSizes([above + below - wanted, wanted])

    def _leave_problems(self) -> None:
        if self.below.currentWidget() is self.problems:
            self.below.setCurrentWidget(self.working)

    def _pick(self, ref: Ref | None, adding: bool) -> None:
        if self.canvas.tool is Tool.POLICY:
            self._policy_tool.click(ref, adding)
        elif ref and not ref.is_note:
            self.walker.pick(ref)


def _preferred_theme() -> Theme:
    """The user's choice, or else the system's."""
    system = (
        "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    )
    return DARK if (stored("theme") or system) == DARK.name else LIGHT


def _tabs(name: str, panels: dict[str, QWidget]) -> QTabWidget:
    tabs = styled(QTabWidget(), name, BY_TAB)
    tabs.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    for title, panel in panels.items():
        tabs.addTab(panel, title)
    return tabs


def _split(orientation: Qt.Orientation, main: QWidget, panel: QWidget, size: int) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.addWidget(panel)
    splitter.setStretchFactor(0, 1)
    splitter.setStretchFactor(1, 0)
    splitter.setSizes([1, size])
    return splitter
