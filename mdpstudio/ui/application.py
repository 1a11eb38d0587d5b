"""Starts Qt and the first window, and runs until the last window closes."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from threading import Thread
lazy import ctypes

from PySide6.QtCore import (
    QMessageLogContext,
    QStandardPaths,
    QTimer,
    QtMsgType,
    qInstallMessageHandler,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from mdpstudio.diagram.layout import laid_out
from mdpstudio.errors import FileError, StudioError
from mdpstudio.formats.contents import Ambiguous
from mdpstudio.formats.examples import PREFIX
from mdpstudio.formats.registry import NATIVE, OPENED_EXTENSIONS
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.validation import check
from mdpstudio.resources import ICON
from mdpstudio.ui import faults, fonts
from mdpstudio.ui.collecting import Collector
from mdpstudio.ui.display import NO_DISPLAY
from mdpstudio.ui.filing import Loaded, load
from mdpstudio.ui.language import translate_qt
from mdpstudio.ui.recovery import Origin
from mdpstudio.ui.window import Window

_QUICK_BYTES = 300_000  # A larger file is read behind a window that is already up.


def run_editor(
    source: str | Document | None, present: bool = False, pick: str = "", has_terminal: bool = True
) -> None:
    try:
        loaded = first_drawing(source, present or bool(pick), pick)
    except StudioError:
        if has_terminal:
            raise
        loaded, present = None, False  # The window tries again, and shows the reason.
    application = start_qt()
    with smooth_and_safe(application):
        window = Window()
        if loaded:
            window.filing.adopt(loaded)
        window.show()
        window.rescue.offer()
        if loaded is None and isinstance(source, str):
            window.open(source)
        if present:
            window.classroom.present()
        QTimer.singleShot(200, window, lambda: Thread(target=_warm_up, daemon=True).start())
        application.exec()


def start_qt() -> QApplication:
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        previous = qInstallMessageHandler(_on_startup_message)
        fonts.forget()
        _identify()
        application = QApplication(["mdpstudio"])
        qInstallMessageHandler(previous)
        translate_qt(application)
        application.setWindowIcon(QIcon(str(ICON)))
    return application


def _identify() -> None:
    """Or the task bar would show Python's name and icon."""
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("MDPStudio.Editor")
    # Qt registers the name with the desktop's portal, and warns if there is no such entry.
    elif QStandardPaths.locate(
        QStandardPaths.StandardLocation.ApplicationsLocation, "mdpstudio.desktop"
    ):
        QApplication.setDesktopFileName("mdpstudio")


@contextmanager
def smooth_and_safe(application: QApplication) -> Iterator[None]:
    """Interpreter settings for a program with worker threads, put back for a calling script."""
    with ExitStack() as undo:
        undo.callback(setattr, sys, "excepthook", sys.excepthook)
        sys.excepthook = faults.report
        # Every call into Qt can hand the interpreter to a worker for this long.
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(0.00002)
        # A collection that a worker set off would destroy Qt objects on the wrong thread.
        if gc.isenabled():
            undo.callback(gc.enable)
        gc.disable()
        collector = Collector(application)
        collector.start()
        undo.callback(collector.deleteLater)
        yield


def first_drawing(source: str | Document | None, at_once: bool, pick: str = "") -> Loaded | None:
    if isinstance(source, Document):
        return Loaded(check(laid_out(source)))
    if source is None:
        return None
    path = Path(source).absolute()
    if source.startswith(PREFIX):
        return load(source)
    if os.path.lexists(path):
        try:
            is_quick = at_once or not path.is_file() or path.stat().st_size < _QUICK_BYTES
            return load(path, pick) if is_quick else None
        except Ambiguous:
            if at_once:
                raise
            return None  # The window asks.
    is_foreign = path.suffix.lower() in set(OPENED_EXTENSIONS).difference(NATIVE.extensions)
    if is_foreign or not path.parent.is_dir():
        raise FileError(_("Cannot open {path}. There is no such file.").format(path=source))
    return Loaded(check(Document()), Origin(path.stem, str(path)))


def _on_startup_message(kind: QtMsgType, _context: QMessageLogContext, text: str) -> None:
    if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns.
        print(NO_DISPLAY, file=sys.stderr, flush=True)
        os._exit(2)
    print(text, file=sys.stderr)


def _warm_up() -> None:
    """What the first solve and the first drag would otherwise wait for."""
    for module in (
        "mdpstudio.solvers.solving",
        "mdpstudio.teaching.working",
        "mdpstudio.editing.gestures",
        "scipy.sparse.linalg",
        "scipy.sparse.csgraph",
        "scipy.special",
        "scipy.spatial",
    ):
        import_module(module)
