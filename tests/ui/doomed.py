"""Run as a program: the real editor, in which a state is drawn. It then waits to be killed."""

import sys

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from mdpstudio.ui.application import run_editor, start_qt
from mdpstudio.ui.window import Window


def draw():
    canvas = Window.open_windows[0].canvas
    QTest.mouseDClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(40, 40))
    field = canvas.editor.inputs["name"]
    QTest.keyClicks(field, sys.argv[1])
    QTest.keyClick(field, Qt.Key.Key_Return)


start_qt()
QTimer.singleShot(0, draw)
run_editor(sys.argv[2] if sys.argv[2:] else None)
