"""Work off the UI thread for a command, with a way to call it off."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.ui.banner import Banners
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace

T = TypeVar("T")


class Errands(Worker):
    """One at a time. An edit meanwhile calls it off."""

    def __init__(self, workspace: Workspace, banners: Banners) -> None:
        super().__init__(workspace)
        self._banners = banners
        for signal in (workspace.changed, workspace.meaning_changed, workspace.closed):
            signal.connect(self.cancel)

    def run(self, work: Callable[[], T], done: Callable[[T], object], doing: str) -> None:
        def finish(future: Future[T]) -> None:
            self._banners.withdraw("errand")
            try:
                done(future.result())
            except StudioError as error:
                self._banners.complain(str(error))

        self.start(work, finish, patience=0.08)
        if self.busy:
            self._banners.say("errand", doing, [(_("Cancel"), self.cancel)])

    def cancel(self) -> None:
        super().cancel()
        self._banners.withdraw("errand")
