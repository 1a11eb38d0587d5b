"""Work off the UI thread, of which only the newest result is wanted."""

import math
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mdpstudio.solvers.cancelling import checkpoint, stop_signal

_PAUSE = 90  # Milliseconds.


class _Job(NamedTuple):
    future: Future[Any]
    stop: Event
    done: Callable[[Future[Any]], None]


class Worker(QObject):
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: _Job | None = None
        self._called_off, self._emitting = -math.inf, Lock()
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start[T](
        self, work: Callable[[], T], done: Callable[[Future[T]], None], patience: float
    ) -> None:
        """`done` runs on the UI thread: at once if the work takes under `patience` seconds.

        That short wait is what keeps a small model from flickering through "Solving…".
        """
        # While edits keep coming, work that would only be called off is not begun.
        pause = _PAUSE if monotonic() - self._called_off < 0.25 else 1
        self.cancel()
        self._job = job = _Job(Future(), Event(), done)
        thread = Thread(target=self._run, args=(work, job), daemon=True)
        if not patience:  # Let the repaint go first: the two would share one interpreter.
            # Qt holds a bound method's object only weakly, so the lambda is what keeps the thread.
            QTimer.singleShot(pause, self, lambda: None if job.stop.is_set() else thread.start())
            return
        thread.start()
        if wait([job.future], patience).done:
            self._deliver()

    def finish(self) -> None:
        """Wait for work that was started with some patience, and deliver it now."""
        if self._job:
            wait([self._job.future])
            self._deliver()

    def cancel(self) -> None:
        if self._job:
            self._called_off = monotonic()
        self._let_go()

    def _let_go(self) -> None:
        """After this its thread leaves the worker alone, so the worker can be destroyed."""
        if self._job:
            with self._emitting:
                self._job.stop.set()
        self._job = None

    def _run(self, work: Callable[[], Any], job: _Job) -> None:
        stop_signal.set(job.stop)
        try:
            checkpoint()
            job.future.set_result(work())
        except Exception as error:
            job.future.set_exception(error)
        with self._emitting, suppress(RuntimeError):  # The program has ended meanwhile.
            if not job.stop.is_set():
                self._finished.emit()

    def _deliver(self) -> None:
        job = self._job
        if job and job.future.done():
            self._let_go()
            job.done(job.future)
