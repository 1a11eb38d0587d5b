"""Exports without a window or a display."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtGui import QGuiApplication

from mdpstudio.diagram.layout import laid_out
from mdpstudio.errors import InputError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.handouts.tables import TABLE_KINDS, table_bytes
from mdpstudio.i18n import _
from mdpstudio.model.compiling import require_valid
from mdpstudio.model.scene import Scene
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.solution import Solution
from mdpstudio.solvers.solving import method_to_watch
from mdpstudio.teaching import narration
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.listings import values_listing
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.readout import Readout
from mdpstudio.teaching.studies.stills import at_rest, moment_of, scene_for
from mdpstudio.ui import fonts
from mdpstudio.ui.exports.decks import DECK_KINDS
from mdpstudio.ui.exports.figures import FIGURE_KINDS, ending_of, export_figure, figure_page
from mdpstudio.ui.exports.jobs import Job, Pace, run_job, scenes_job, table_job
from mdpstudio.ui.picture import Picture, diagram_for, picture_of

Progress = Callable[[int, int], object]


class Order(NamedTuple):
    """What `render` has been asked for."""

    path: Path
    what: str
    scale: float | None
    pace: Pace
    options: Mapping[str, Any]

    @staticmethod
    def of(
        path: Path,
        run: bool,
        scenes: bool,
        table: bool,
        scale: float | None,
        steps: int | None,
        by: str | None,
        options: Mapping[str, Any],
    ) -> Order:
        ending = ending_of(path, FIGURE_KINDS | DECK_KINDS | TABLE_KINDS)
        asked = [name for name, on in (("run", run), ("scenes", scenes), ("table", table)) if on]
        is_paced = steps is not None or by is not None
        usual = (
            "run"
            if is_paced or ending in (".gif", ".html")
            else "table"
            if ending in (".csv", ".xlsx")
            else "figure"
        )
        what = (*asked, usual)[0]
        for is_wrong, message in (
            (len(asked) > 1, _("Choose one of run, scenes and table.")),
            (scale is not None and ending != ".png", _("Only a .png has a scale.")),
            (is_paced and what != "run", _("Only a run has steps.")),
            (by not in (None, "backup", "sweep"), _("A run goes by backup or by sweep.")),
            (
                what == "scenes" and any(x not in (None, {}) for x in options.values()),
                _("Each scene has its own method, policy, discount and parameters."),
            ),
        ):
            if is_wrong:
                raise InputError(message)
        sweeps = options.get("sweeps")
        pace = Pace(None if by is None else by == "sweep", steps, sweeps, concludes=sweeps is None)
        return Order(path, what, scale, pace, options)


def fulfil(
    order: Order,
    checked: Checked,
    source: str,
    solution: Solution | None,
    progress: Progress | None,
) -> None:
    path, what, scale, pace, options = order
    checked = checked if what == "table" else checked.updated(laid_out(checked.document))
    reading = _reading(checked, solution, pace.sweeps)
    if what == "scenes":
        see_through(scenes_job({source: checked}, source, path), progress)
    elif what == "run" and solution:
        method, policy = method_to_watch(options)
        scene = Scene(
            method=method.name,
            policy=policy,
            exact=solution.exact,
            horizon=solution.horizon or 0,
            fully_observed=True,
        )
        if "tolerance" in options and pace.sweeps is None and solution.method == method.name:
            pace = (
                pace
                if method.solves
                else pace._replace(sweeps=solution.iterations, concludes=False)
            )
        see_through(run_job(checked, scene, pace, path), progress)
    elif what == "table" and isinstance(reading, Readout):
        listing = values_listing([reading])
        assert listing
        write_atomically(
            path, table_bytes(listing, narration.caption(reading), ending_of(path, TABLE_KINDS))
        )
    else:
        with painting_offscreen():
            export_figure(_picture(checked, reading), path, scale)


def fulfil_study(
    order: Order, checked: Checked, source: str, is_solved: bool, progress: Progress | None
) -> None:
    """For a model with a hidden state, continuous time, a regulator or a rule."""
    path, what, scale, pace, options = order
    checked = checked.updated(laid_out(checked.document))
    scene = scene_for(checked.document, options)
    if what != "figure" or is_solved:
        require_valid(checked)
    if what == "scenes":
        see_through(scenes_job({source: checked}, source, path), progress)
    elif what == "run":
        see_through(
            run_job(checked, scene, pace._replace(steps=pace.steps or pace.sweeps), path), progress
        )
    elif what == "table":
        see_through(table_job(checked, scene, path), progress)
    else:
        reading = moment_of(checked, scene) if is_solved else at_rest(checked)
        with painting_offscreen():
            export_figure(_picture(checked, reading), path, scale)


def svg_of(checked: Checked, solution: Solution | None, sweeps: int | None) -> str:
    with painting_offscreen():
        return figure_page(_picture(checked, _reading(checked, solution, sweeps))).svg()


def _reading(checked: Checked, solution: Solution | None, sweeps: int | None) -> Reading:
    if solution is None:
        return at_rest(checked)
    return Readout.asked_for(Atlas.of(checked), solution, sweeps)


def _picture(checked: Checked, reading: Reading) -> Picture:
    return picture_of(
        diagram_for(replace(reading, document=checked.document), checked.errors), reading
    )


def see_through(job: Job, progress: Progress | None) -> None:
    with painting_offscreen(), closing(job):
        for step in job:
            if step is None:
                time.sleep(0.001)
                QGuiApplication.processEvents()
            elif progress:
                progress(*step)


@contextmanager
def painting_offscreen() -> Iterator[None]:
    if QGuiApplication.instance():
        yield
        return
    platform = [] if sys.platform in ("win32", "darwin") else ["-platform", "offscreen"]
    application = QGuiApplication(["mdpstudio", *platform])
    try:
        yield
    finally:
        # There can be only one, and a later `show` needs one that has a display.
        fonts.forget()
        application.shutdown()
