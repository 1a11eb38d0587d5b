"""Run as a program: opens the editor, or a bare window, and exits at its first paint."""

import os
import sys

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget


class ExitOncePainted(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False


if __name__ == "__main__":
    application = QApplication([])
    watcher = ExitOncePainted()
    if sys.argv[1:]:
        from mdpstudio.cli import main
        from mdpstudio.ui.window import Window

        def watched_show(window: Window) -> None:
            window.canvas.installEventFilter(watcher)
            QWidget.show(window)

        Window.show = watched_show
        main(sys.argv[1:])
    else:
        bare = QWidget()
        bare.installEventFilter(watcher)
        bare.show()
        application.exec()
