"""A result that a view needs, kept true to what it was derived from."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QObject, Signal

from mdpstudio.errors import StudioError
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace


class Derived[T](QObject):
    """The value is None from the moment that it is out of date until the new one arrives."""

    arrived = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.value: T | None = None
        self.failure = ""
        self._workspace, self._worker = workspace, Worker(self)
        self._key: object = None
        self._waiting = False
        workspace.closed.connect(self._worker.cancel)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def want(self, key: object, work: Callable[[], T], quick: bool = True) -> T | None:
        """Starts the work unless `key`, which stands for all its inputs, is the same as before."""
        if key != self._key:
            self.drop()
            self._key, self._waiting = key, True
            self._worker.start(work, self._adopt, self._workspace.patience if quick else 0)
            self._waiting = False
        return self.value

    def is_for(self, key: object) -> bool:
        return key == self._key

    def drop(self) -> None:
        self._worker.cancel()
        self._key, self.value, self.failure = None, None, ""

    def _adopt(self, future: Future[T]) -> None:
        try:
            self.value = future.result()
        except StudioError as error:
            self.failure = str(error)
        if not self._waiting:  # Otherwise `want` is about to return it.
            self.arrived.emit()
