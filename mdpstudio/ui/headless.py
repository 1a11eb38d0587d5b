"""Figures without a window or a display."""

import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.layout import laid_out
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.methods import IN_PLACE
from mdpstudio.solvers.solution import Solution
from mdpstudio.teaching.readout import solved_readout
from mdpstudio.ui import fonts
from mdpstudio.ui.export import export, picture_of


def render_figure(
    checked: Checked, solution: Solution | None, path: Path, sweeps: int | None
) -> None:
    diagram = Diagram()
    diagram.show(laid_out(checked.document), checked.errors)
    readout = None
    if solution:
        readout = solved_readout(solution, list(checked.document.states))
        frame = replace(readout.frame, sweep=sweeps, in_place=solution.method == IN_PLACE.name)
        readout = replace(readout, frame=frame)
    if QGuiApplication.instance():
        export(picture_of(diagram, readout), path)
        return
    platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
    application = QGuiApplication(["mdpstudio", *platform])
    try:
        export(picture_of(diagram, readout), path)
    finally:
        # There can be only one, and a later `show` needs one that has a display.
        fonts.forget()
        application.shutdown()
