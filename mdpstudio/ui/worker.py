"""Work off the UI thread, of which only the newest result is wanted."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Event, Thread
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mdpstudio.solvers.cancelling import checkpoint, stop_signal

T = TypeVar("T")


class _Job(NamedTuple):
    future: Future[Any]
    stop: Event
    done: Callable[[Future[Any]], None]


class Worker(QObject):
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: _Job | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(
        self, work: Callable[[], T], done: Callable[[Future[T]], None], patience: float
    ) -> None:
        """`done` runs on the UI thread: at once if the work takes under `patience` seconds.

        That short wait is what keeps a small model from flickering through "Solving…".
        """
        self.cancel()
        self._job = job = _Job(Future(), Event(), done)
        thread = Thread(target=self._run, args=(work, job), daemon=True)
        if not patience:  # Let the repaint go first: the two would share one interpreter.
            # Qt holds a bound method's object only weakly, so the lambda is what keeps the thread.
            QTimer.singleShot(1, self, lambda: thread.start())
            return
        thread.start()
        if wait([job.future], patience).done:
            self._deliver()

    def cancel(self) -> None:
        if self._job:
            self._job.stop.set()
        self._job = None

    def _run(self, work: Callable[[], Any], job: _Job) -> None:
        stop_signal.set(job.stop)
        try:
            checkpoint()
            job.future.set_result(work())
        except Exception as error:
            job.future.set_exception(error)
        if not job.stop.is_set():
            with suppress(RuntimeError):  # The window has closed meanwhile.
                self._finished.emit()

    def _deliver(self) -> None:
        job = self._job
        if job and job.future.done():
            self._job = None
            job.done(job.future)
