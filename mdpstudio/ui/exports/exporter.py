"""The window's export commands: where to, how, and how far it has got."""

import os
from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QGuiApplication

from mdpstudio.diagram.ahead import MANY_STATES
from mdpstudio.errors import FileError, InputError, StudioError
from mdpstudio.formats.cargo import Cargo
from mdpstudio.formats.contents import listed
from mdpstudio.formats.registry import NATIVE, WRITTEN, prepared, spare_sources, write_files
from mdpstudio.i18n import _
from mdpstudio.teaching import narration
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.sequels import Sequels
from mdpstudio.ui import dialogs
from mdpstudio.ui.panels.markov import MarkovView
from mdpstudio.ui.panels.plot import Plot
from mdpstudio.ui.picture import Picture, picture_of
from mdpstudio.ui.worker import Worker
lazy from mdpstudio.handouts.tables import TABLE_KINDS
lazy from mdpstudio.ui.exports.decks import DECK_KINDS, slide_page
lazy from mdpstudio.ui.exports.figures import (
    FIGURE_KINDS,
    PAGE_KINDS,
    chart_page,
    export_figure,
    export_page,
    figure_page,
)
lazy from mdpstudio.ui.exports.jobs import (
    Job,
    figure_job,
    run_job,
    scenes_job,
    slide_job,
    table_job,
)
lazy from mdpstudio.ui.exports.options import ask_pace, ask_scale, ask_variants
lazy from mdpstudio.ui.exports.pages import Page
lazy from mdpstudio.ui.talk.easel import Easel
lazy from mdpstudio.ui.window import Window
lazy from mdpstudio.ui.worksheet import worksheet_paths, write_worksheets


class Exporter(QObject):
    """A job works on the drawing as it was, a page at a time, so the window stays usable."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._jobs: list[tuple[Job, str]] = []
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)
        self._models = Worker(self)
        window.workspace.closed.connect(self._models.cancel)
        window.workspace.closed.connect(self._drop_all)

    @property
    def busy(self) -> bool:
        return bool(self._jobs) or self._models.busy

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(figure_page(self._picture()).image())

    def model(self) -> None:
        """As it is saved, without any numbers that are on trial."""
        window = self._window
        formats = sorted(
            (each for each in WRITTEN.values() if each is not NATIVE),
            key=lambda each: each.name != "csv",
        )
        window.filing.stop_opening()
        kinds = [(each.title, each.extensions) for each in formats]
        found = dialogs.path_and_kind(
            window, _("Export the Model"), window.filing.suggestion(""), kinds
        )
        if found:
            cargo, (path, kind) = Cargo(window.workspace.checked_as_filed), found
            is_large = len(window.workspace.document.states) > MANY_STATES
            self._models.finish()
            work = partial(prepared, cargo, path, formats[kind].name)
            self._models.start(work, self._model_made, 0.001 if is_large else 0.08)
            if self._models.busy:
                text = _("Exporting {name}…").format(name=path.name)
                window.banners.say("model", text, [(_("Cancel"), self._models.cancel)])

    def _model_made(self, future: Future[tuple[dict[Path, bytes], list[str]]]) -> None:
        self._window.banners.withdraw("model")
        try:
            self._write_model(future.result())
        except StudioError as error:
            self._window.banners.complain(str(error))

    def _write_model(self, made: tuple[dict[Path, bytes], list[str]]) -> None:
        window, (files, notices) = self._window, made
        first, *beside = files
        if (
            window.filing.origin.path
            and first.resolve() == Path(window.filing.origin.path).resolve()
        ):
            raise FileError(
                _("Cannot save {path}. It is this drawing's own file. Choose another name.").format(
                    path=first
                )
            )
        if answer := self._may_replace(beside):
            self.model()
        if answer is not False:
            return
        write_files(files, window.filing.imported)
        text = _("Saved {name}.").format(name=", ".join(path.name for path in files))
        window.banners.withdraw("file")
        window.banners.say("passing", "\n".join([text, *notices]))

    def _may_replace(self, paths: Sequence[Path]) -> bool | None:
        """False to go on, True for another name. A file dialog asks about one name only."""
        taken = [path.name for path in paths if os.path.lexists(path)]
        question = _("{name} exists already.").format(name=listed(taken))
        return (
            dialogs.ask(self._window, question, _("Choose Another Name"), _("Replace"))
            if taken
            else False
        )

    def figure(self) -> None:
        if path := self._ask(_("Export the Drawing"), FIGURE_KINDS):
            scale = self._ask_scale(path, figure_page(self._picture()))
            if scale == 0:
                return
            picture = self._picture()
            if not picture.diagram.is_small:
                problems = self._window.canvas.marked_problems()
                self._begin(figure_job(picture, problems, path, scale), path)
            else:
                export_figure(picture, path, scale)
                self._confirm(path.name)

    def plot(self) -> None:
        window = self._window
        plots = [each for each in window.side.findChildren(Plot) if each.isVisible()]
        chart: Chart | Sequels | str = plots[0].chart() if plots else ""
        if any(each.isVisible() for each in window.side.findChildren(MarkovView)):
            chart = window.walker.sequels()
        if isinstance(chart, str):
            raise InputError(_("There is no plot in the side panel. Solve, and choose one there."))
        setting = narration.setting(window.playback.coming)
        page = chart_page(chart, window.workspace.document.title, setting)
        kinds = {ending: kind.title for ending, kind in PAGE_KINDS.items()}
        path = self._ask(_("Export the Plot"), kinds, "-plot")
        if path and (scale := self._ask_scale(path, page)) != 0:
            export_page(page, path, scale)
            self._confirm(path.name)

    def slide(self) -> None:
        window = self._window
        if path := self._ask(_("Export the Slide"), {k: v.title for k, v in PAGE_KINDS.items()}):
            scale = self._ask_scale(path, slide_page(window.classroom.projection.slide, Easel()))
            if scale != 0:
                self._begin(
                    slide_job(
                        window.workspace.checked,
                        window.classroom.view(),
                        window.classroom.projection.clicks,
                        path,
                        scale,
                    ),
                    path,
                )

    def run(self) -> None:
        window = self._window
        path = self._ask(_("Export the Run"), DECK_KINDS)
        if path and (pace := ask_pace(window)):
            self._begin(
                run_job(window.workspace.checked, window.classroom.view(), pace, path), path
            )

    def scenes(self) -> None:
        shelf = self._window.classroom.talk.shelf
        if path := self._ask(_("Export the Scenes"), DECK_KINDS):
            self._begin(scenes_job(shelf.drawings, shelf.source, path), path)

    def table(self) -> None:
        window = self._window
        if path := self._ask(_("Export the Table of Values"), TABLE_KINDS, "-values"):
            self._begin(table_job(window.workspace.checked, window.classroom.view(), path), path)

    def worksheets(self) -> None:
        window = self._window
        path = self._ask(_("Make Worksheets"), {".pdf": _("PDF worksheet")}, "-worksheet")
        if not (path and (choice := ask_variants(window))):
            return
        answer = self._may_replace(
            [each for each in worksheet_paths(path, choice[0]) if each != path]
        )
        if answer:
            self.worksheets()
        elif answer is False:
            self._begin(write_worksheets(window.workspace.checked_as_filed, path, *choice), path)

    def _picture(self) -> Picture:
        canvas = self._window.canvas
        return picture_of(canvas.diagram, self._window.director.coming, canvas.view)

    def _ask(self, title: str, kinds: dict[str, str], tail: str = "") -> Path | None:
        window = self._window
        window.filing.stop_opening()
        if window.playback.playing:
            window.playback.toggle()
        path = dialogs.path_to_write(window, title, window.filing.suggestion(tail), kinds)
        spare_sources([path] if path else [], window.filing.imported)
        return path

    def _ask_scale(self, path: Path, page: Page) -> float | None:
        """0 if the user has thought better of it."""
        return ask_scale(self._window, page) if path.suffix.lower() == ".png" else None

    def _begin(self, job: Job, path: Path) -> None:
        self._jobs.append((job, path.name))
        if len(self._jobs) == 1:
            self._announce()

    def _announce(self) -> None:
        if self._jobs:
            text = _("Exporting {name}…").format(name=self._jobs[0][1])
            self._window.banners.say("export", text, [(_("Cancel"), self._drop)])
            self._timer.start(0)

    def _confirm(self, name: str) -> None:
        banners = self._window.banners
        banners.say("saved", _("Saved {name}.").format(name=name))
        QTimer.singleShot(3000, banners.shown["saved"], lambda: banners.withdraw("saved"))

    def _work(self) -> None:
        (job, name), banners = self._jobs[0], self._window.banners
        try:
            progress = next(job)
        except StopIteration:
            self._drop()
            self._confirm(name)
        except StudioError as error:
            self._drop()
            banners.say("file", str(error), look="error")
        except Exception:
            self._drop()
            raise
        else:
            if progress:
                text = (
                    _("Exporting {name}: {done} of {total}")
                    if progress[1]
                    else _("Exporting {name}: page {done}")
                )
                banners.retell(
                    "export", text.format(name=name, done=progress[0], total=progress[1])
                )
            self._timer.start(1 if progress else 5)

    def _drop(self) -> None:
        self._timer.stop()
        self._jobs.pop(0)[0].close()
        self._window.banners.withdraw("export")
        self._announce()

    def _drop_all(self) -> None:
        while self._jobs:
            self._drop()
