"""An unexpected exception is logged and reported, and the drawing survives it."""

from contextlib import suppress
from functools import partial
from types import TracebackType
lazy import logging
lazy from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QTimer

from mdpstudio.i18n import _
from mdpstudio.ui.places import home
from mdpstudio.ui.window import Window


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    path = home() / "errors.log"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        log = RotatingFileHandler(path, maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        log.setFormatter(logging.Formatter("%(asctime)s"))
        log.handle(logging.makeLogRecord({"exc_info": (kind, error, trace)}))
        log.close()
    text = _(
        "Something went wrong inside MDP Studio ({error}). Your drawing is intact and can be "
        "saved. The details are in {path}."
    )
    text = text.format(error=f"{kind.__name__}: {error}"[:200], path=path)
    for window in Window.open_windows:
        window.filing.autosave.flush()
        # Later, since this may be the middle of a paint; once, since a banner causes another.
        QTimer.singleShot(0, window, partial(_announce, window, text))


def _announce(window: Window, text: str) -> None:
    if "fault" not in window.banners.shown:
        window.banners.say("fault", text, look="error")
        window.canvas.cancel_gesture()
