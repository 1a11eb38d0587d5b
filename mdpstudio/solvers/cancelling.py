"""A way to stop a long computation from another thread."""

from contextvars import ContextVar
from threading import Event


class Cancelled(Exception):
    """The result is no longer wanted."""


stop_signal: ContextVar[Event | None] = ContextVar("stop_signal", default=None)


def checkpoint() -> None:
    """Call this in every loop that can run for long."""
    signal = stop_signal.get()
    if signal is not None and signal.is_set():
        raise Cancelled
