"""The Problems panel: each problem, a way to it, and its fixes."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QMenu, QWidget

from mdpstudio.editing.selection import selectable
from mdpstudio.i18n import _
from mdpstudio.model.problems import Kind, Problem
from mdpstudio.ui.widgets import Scroller, add_item, button, column, label, page, row
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing.fixes import Fix, fixes_for

_MOST_LISTED = 25
_MOST_BUTTONS = 2


def add_fixes(menu: QMenu, workspace: Workspace, fixes: list[Fix]) -> None:
    for fix in fixes:
        add_item(menu, fix.title, _applier(workspace, fix))


class ProblemLine(QWidget):
    clicked = Signal()

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem = problem
        severity = label(_("Error"), "error") if problem.is_error else label(_("Notice"), "quiet")
        severity.setMinimumWidth(48)
        line = row(severity, label(problem.message, wrap=True))
        line.setStretch(1, 1)
        self.setLayout(line)
        self.setMinimumHeight(26)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()


class ProblemsPanel(Scroller):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._shown: object = None
        workspace.changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        checked = self._workspace.checked
        problems = [problem for problem in checked.problems if problem.kind is not Kind.EMPTY]
        # A fix holds numbers of its own, which can change while its problem reads the same.
        shown = problems and checked
        if shown == self._shown:
            return
        self._shown = shown
        lines: list[QWidget | QLayout] = [self._line(each) for each in problems[:_MOST_LISTED]]
        if len(problems) > _MOST_LISTED:
            more = _("And {n} more.").format(n=len(problems) - _MOST_LISTED)
            lines.append(label(more, "quiet"))
        self.set_page(page(column(*lines or [label(_("No problems."), "quiet")], None, spacing=4)))

    def _line(self, problem: Problem) -> QLayout:
        workspace, text = self._workspace, ProblemLine(problem)
        if where := problem.where:
            text.clicked.connect(lambda: workspace.reveal(selectable(workspace.document, where)))
        fixes = fixes_for(problem, workspace.document)
        buttons = [button(fix.title, _applier(workspace, fix)) for fix in fixes[:_MOST_BUTTONS]]
        if fixes[_MOST_BUTTONS:]:
            more = button(
                _("More…"), lambda: menu.popup(more.mapToGlobal(more.rect().bottomLeft()))
            )
            menu = QMenu(more)
            add_fixes(menu, workspace, fixes[_MOST_BUTTONS:])
            buttons.append(more)
        line = row(text, *buttons)
        line.setStretch(0, 1)
        return line


def _applier(workspace: Workspace, fix: Fix) -> Callable[[], None]:
    checked = workspace.checked

    def apply() -> None:
        # The same click may have committed some typing first, and the fix is then out of date.
        if workspace.checked is checked:
            workspace.commit(fix.apply(workspace.document))

    return apply
