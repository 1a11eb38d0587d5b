import os
import subprocess
import sys
from pathlib import Path

import pytest

from mdpstudio.ui.theme import DARK

_PAINT_AND_LIST = """
import os, sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication
from mdpstudio.cli import main

class Watcher(QObject):
    painted = False

    def eventFilter(self, watched, event):
        self.painted |= event.type() == QEvent.Type.Paint
        return False

def paint_once(application):
    from mdpstudio.ui import application as program
    from mdpstudio.ui.window import Window

    program._warm_up = lambda: None  # Or a slow machine would race it.
    (window,), watcher = Window.open_windows, Watcher()
    window.canvas.installEventFilter(watcher)
    while not watcher.painted:
        application.processEvents()
    print(len(window.canvas.diagram.nodes), window.toolbar.font().family(), *sys.modules)
    sys.stdout.flush()
    os._exit(0)

QApplication.exec = paint_once
main(["example:student-mdp"])
"""
_LIBRARIES = {"scipy", "numba", "networkx", "rich", "lark", "pylatexenc", "numpy.random"}
_OWN = """
    diagram.graphviz diagram.tidy handouts ui.exports ui.gallery ui.talk.presenter ui.panels.learn
    ui.panels.simulate ui.panels.analyse ui.panels.study ui.panels.practice ui.panels.cell_view
    ui.manual solvers.true_values solvers.sampling solvers.learning.course editing.gestures
"""


def start(script, *arguments, **environment):
    return subprocess.run(
        [sys.executable, "-c", script, *arguments],
        env=os.environ | environment | {"QT_QPA_PLATFORM": "offscreen"},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    )


def test_the_first_paint_has_its_font_and_waits_for_nothing_that_it_does_not_show():
    done = start(_PAINT_AND_LIST)
    states, font, *modules = done.stdout.split()
    assert (states, font) == ("5", "Inter")
    assert not set(modules) & (_LIBRARIES | {f"mdpstudio.{name}" for name in _OWN.split()})


@pytest.mark.parametrize("place, name", [(1, "simulator"), (2, "learner"), (3, "analyser")])
def test_a_panel_that_is_opened_late_has_the_theme_and_the_model(student, place, name):
    window = student.window
    window.toggle_theme()
    window.side.setCurrentIndex(place)
    panel = window.side.currentWidget()
    assert panel is getattr(window, name)
    assert panel.table.theme is DARK
    assert not panel.policy.line.isHidden()
    assert panel.status.text()


_LAUNCHED = """
import sys
from PySide6.QtWidgets import QApplication, QLabel
from mdpstudio.cli import main

def look(application):
    from mdpstudio.ui.window import Window

    (window,) = Window.open_windows
    window.filing._worker.finish()
    words = [label.text() for label in window.banners.shown["file"].findChildren(QLabel)]
    has_icon = not window.windowIcon().pixmap(16).isNull()
    print(application.desktopFileName(), has_icon, *words, file=sys.__stdout__)

QApplication.exec = look
main(["desktop"])
if "--no-terminal" not in sys.argv:
    sys.stdout = sys.stderr = None  # As under pythonw.
sys.exit(main())
"""


@pytest.mark.parametrize("options", [[], ["--no-terminal"]])
def test_with_no_terminal_the_window_says_why_a_file_did_not_open(options, tmp_path):
    (path := tmp_path / "cut.mdp").write_text('{"format": "mdpstudio", "ver', encoding="utf-8")
    done = start(_LAUNCHED, path, *options, XDG_DATA_HOME=str(tmp_path))
    assert "It is damaged" in done.stdout
    assert done.stdout.startswith("mdpstudio True" if sys.platform == "linux" else " True")
