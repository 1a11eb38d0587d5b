"""The main window. It only puts the parts together."""

from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QSplitter, QTabWidget, QWidget

from mdpstudio.errors import FileError
from mdpstudio.i18n import _
from mdpstudio.ui import dialogs
from mdpstudio.ui.banner import Banners
from mdpstudio.ui.canvas import Canvas
from mdpstudio.ui.filing import Filing
from mdpstudio.ui.key_sheet import key_sheet
from mdpstudio.ui.menus import Menus
from mdpstudio.ui.panels.inspector import Inspector
from mdpstudio.ui.panels.problems import ProblemsPanel
from mdpstudio.ui.panels.solve import SolvePanel
from mdpstudio.ui.panels.working import WorkingPanel
from mdpstudio.ui.places import settings
from mdpstudio.ui.player import Player
from mdpstudio.ui.presenter import Presenter
from mdpstudio.ui.rescue import Rescue
from mdpstudio.ui.status_bar import StatusBar
from mdpstudio.ui.styling import apply_theme
from mdpstudio.ui.theme import DARK, LIGHT, Theme
from mdpstudio.ui.welcome import Welcome
from mdpstudio.ui.widgets import BY_TAB, ShortLabel, action_button, column, page, row, styled
from mdpstudio.ui.workspace import Workspace


class Window(QMainWindow):
    open_windows: ClassVar[list["Window"]] = []

    workspace: Workspace
    player: Player
    canvas: Canvas
    filing: Filing
    inspector: Inspector
    side: QTabWidget
    below: QTabWidget

    def __init__(self) -> None:
        theme = _preferred_theme()
        super().__init__()
        self.workspace = workspace = Workspace(self)
        self.player = player = Player(workspace)
        self.canvas = canvas = Canvas(workspace, player, theme)
        self.welcome = Welcome(canvas, self.open)
        self.banners = Banners(canvas)
        self.filing = Filing(self, workspace, self.banners)
        self.rescue = Rescue(self)
        self.menus = Menus(self)
        self.inspector = Inspector(workspace)
        self.solver = SolvePanel(workspace, player, theme, self.menus.actions)
        self.working = WorkingPanel(workspace, player, theme)
        self.problems = ProblemsPanel(workspace)
        self.side = _tabs("side", {_("Solve"): self.solver, _("Edit"): self.inspector})
        self.below = _tabs("below", {_("Working"): self.working, _("Problems"): self.problems})
        self.status = StatusBar(canvas, lambda: self.show_panel(self.problems))
        self.presenter: Presenter | None = None
        self._title = ShortLabel("heading")
        self._arrange()

        for signal in (workspace.changed, workspace.selection_changed, player.changed):
            signal.connect(self.menus.refresh)
        self.filing.changed.connect(self._follow_file)
        self.solver.done.connect(self.finish_typing)
        self.inspector.done.connect(self.finish_typing)
        player.refused.connect(lambda: self.show_panel(self.problems))
        player.started.connect(lambda: self.below.setCurrentWidget(self.working))
        canvas.refused.connect(lambda text: self.banners.say("passing", text, look="error"))
        for signal in (workspace.changed, player.started):
            signal.connect(lambda: self.banners.withdraw("passing"))
        self.setAcceptDrops(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.open_windows.append(self)
        self.filing.new()
        canvas.setFocus()

    def open(self, source: str | Path) -> None:
        self.finish_typing()
        self.filing.open(source)

    def open_another(self) -> "Window":
        window = Window()
        # Not right on top, or this window's work would seem to have gone.
        window.setGeometry(self.geometry().adjusted(48, 48, -16, -16))
        window.show()
        return window

    def close_all(self) -> None:
        all(window.close() for window in self.open_windows[::-1])

    def finish_typing(self) -> None:
        """Commit whatever is half typed. Fields do so when they lose the focus."""
        self.canvas.finish_typing()
        self.canvas.setFocus()

    def show_panel(self, panel: QWidget) -> None:
        tabs = self.side if self.side.indexOf(panel) >= 0 else self.below
        tabs.setCurrentWidget(panel)
        tabs.show()
        self.menus.refresh()

    def show_keys(self) -> None:
        key_sheet(self, self.menus.actions.values()).show()

    def present(self) -> None:
        if self.presenter is None:
            self.workspace.select([])
            self.presenter = Presenter(self, self.workspace, self.player)
            self.presenter.closed.connect(self._stop_presenting)
            self.presenter.setGeometry(self.screen().geometry())
        self.presenter.showFullScreen()
        self.presenter.activateWindow()

    def export_view(self) -> None:
        from mdpstudio.ui.export import KINDS, export, picture_of

        self.filing.stop_opening()
        if self.player.playing:
            self.player.toggle()
        kinds = {extension: kind.title for extension, kind in KINDS.items()}
        if path := dialogs.path_to_write(self, _("Export View"), self.filing.suggestion(""), kinds):
            try:
                export(picture_of(self.canvas.diagram, self.player.readout, self.canvas.view), path)
            except FileError as error:
                dialogs.tell(self, str(error))

    def toggle_theme(self) -> None:
        settings().setValue("theme", (LIGHT if self.canvas.theme is DARK else DARK).name)
        theme = _preferred_theme()
        for window in self.open_windows:
            for part in (window.canvas, window.solver, window.working):
                part.set_theme(theme)
            window.menus.refresh()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish_typing()
        if self not in self.open_windows:
            return
        if not self.filing.may_discard():
            event.ignore()
            return
        if self.presenter:
            self.presenter.close()
        self.player.reset()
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

    def _arrange(self) -> None:
        actions = self.menus.actions

        def flat(names: str) -> list[QWidget]:
            return [action_button(actions[name], "flat") for name in names.split()]

        rule = styled(QFrame(), "rule")
        rule.setFixedSize(1, 20)
        self._title.setFixedWidth(170)
        self._title.setSizePolicy(rule.sizePolicy())
        present = action_button(actions["present"], "primary", _("Present  F5"))
        tools = flat("tool-select tool-state tool-arrow")
        bar = page(
            row(self._title, *tools, rule, *flat("undo redo fit"), None, present),
            (16, 5, 14, 6),
            "bar",
        )
        self.side.setMinimumWidth(310)
        self.below.setMinimumHeight(90)
        self.canvas.setMinimumSize(320, 160)
        room = self.screen().availableGeometry()
        self.resize(min(room.width(), 1640), min(room.height() - 30, 960))
        left = _split(
            Qt.Orientation.Vertical, self.canvas, self.below, 150 if self.height() < 800 else 190
        )
        layout = column(bar, _split(Qt.Orientation.Horizontal, left, self.side, 330), spacing=0)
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
        self._title.setText("• " * modified + (self.workspace.document.title or name))
        count = len(self.workspace.checked.problems) if self.workspace.document.states else 0
        self.below.setTabText(1, _("Problems ({n})").format(n=count) if count else _("Problems"))

    def _stop_presenting(self) -> None:
        self.presenter = None
        self.activateWindow()
        self.canvas.setFocus()


def _preferred_theme() -> Theme:
    """The user's choice, or else the system's. It is applied to the widgets on the way."""
    system = (
        "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    )
    theme = DARK if settings().value("theme", system) == DARK.name else LIGHT
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    apply_theme(application, theme)
    return theme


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
