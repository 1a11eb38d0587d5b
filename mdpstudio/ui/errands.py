"""Work off the UI thread for a command, with a way to call it off."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from mdpstudio.diagram.ahead import MANY_STATES
from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.ui.banner import Banners
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace


class Errands(Worker):
    """One at a time. An edit meanwhile calls it off, as does beginning to type one."""

    def __init__(self, workspace: Workspace, banners: Banners) -> None:
        super().__init__(workspace)
        self._workspace, self._banners = workspace, banners
        for signal in (workspace.changed, workspace.meaning_changed, workspace.closed):
            signal.connect(self.cancel)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    def run[T](self, work: Callable[[], T], done: Callable[[T], object], doing: str) -> None:
        def finish(future: Future[T]) -> None:
            self._banners.withdraw("errand")
            try:
                done(future.result())
            except StudioError as error:
                self._banners.complain(str(error))

        is_large = len(self._workspace.document.states) > MANY_STATES
        self.start(work, finish, patience=0 if is_large else 0.08)
        if self.busy:
            self._banners.say("errand", doing, [(_("Cancel"), self.cancel)])

    def cancel(self) -> None:
        super().cancel()
        self._banners.withdraw("errand")

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        is_field = isinstance(new, QLineEdit | QPlainTextEdit)
        if self.busy and is_field and old and new and old.window() is new.window():
            self.cancel()
