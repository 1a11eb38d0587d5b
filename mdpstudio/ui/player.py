"""Plays a run: holds the current moment, and keeps its frame true to the drawing."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.model.compiling import compile_model
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.methods import VALUE_ITERATION, Method
from mdpstudio.solvers.run import MOST_SWEEPS, Run
from mdpstudio.solvers.true_values import true_values
from mdpstudio.teaching import timeline
from mdpstudio.teaching.readout import Readout, solved_readout
from mdpstudio.teaching.timeline import SOLVED, START, Moment
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace


class Speed(NamedTuple):
    title: str
    seconds: float  # For each beat.
    sweeps: int = 0  # In each beat; 0 for a single backup.


SPEEDS = (
    Speed(_("Slow speed"), 2.4),
    Speed(_("Normal speed"), 1.1),
    Speed(_("Fast"), 0.3),
    Speed(_("Sweep by sweep"), 0.6, 1),
    Speed(_("Fastest"), 0.03, 1),
)
_TRAVEL = 0.65  # The part of a beat in which the values travel.
_SMALL_STATES = 60
_SWEEP_BUDGET = 2e8  # Arrows times sweeps.


class Player(QObject):
    changed = Signal()
    advanced = Signal()  # Only `progress`, and perhaps `shown`, have changed.
    started = Signal()  # The user has set a run going.
    refused = Signal()  # Asked to run a model that has errors.

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.method, self.uniform, self.speed = VALUE_ITERATION, False, SPEEDS[1]
        self.moment: Moment | None = None  # None until the user asks: no answer is given away.
        self.run: Run | None = None
        self.readout: Readout | None = None
        self.playing = False
        self.progress = 1.0  # Of the current backup's animation.
        self.failure = ""
        self._before: Readout | None = None
        self._waiting: list[Callable[[Run, Moment], Moment]] = []
        self._worker = Worker(self)
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        workspace.meaning_changed.connect(self._recompute)
        workspace.replaced.connect(self._start_afresh)

    @property
    def shown(self) -> Readout | None:
        """The values on the canvas: a backup's result appears when its inputs have arrived."""
        return self._before if self.progress < 1 else self.readout

    @property
    def mid_run(self) -> bool:
        return self.moment not in (None, SOLVED)

    @property
    def solving(self) -> bool:
        return self.run is None and self._worker.busy

    def toggle(self) -> None:
        if self.playing:
            self.playing = False
            self.changed.emit()
        else:
            self._go(self._beat if self.mid_run else self._first_beat, play=True)

    def step(self, steps: int = 1) -> None:
        if steps > 0 or self.moment is not None:
            self._go(partial(timeline.after_steps, steps=steps))

    def sweep(self, sweeps: int = 1) -> None:
        if sweeps > 0 or self.moment is not None:
            self._go(partial(timeline.after_sweeps, sweeps=sweeps))

    def scrub(self, step: int) -> None:
        self._go(lambda run, _moment: timeline.moment_at(run, step), animate=False)

    def solve(self) -> None:
        self._go(lambda _run, _moment: SOLVED)

    def reset(self) -> None:
        self.moment = None
        self._recompute()

    def choose(self, method: Method, uniform: bool) -> None:
        self.method, self.uniform = method, uniform
        self._recompute()

    def _start_afresh(self) -> None:
        self.uniform = False  # It would pass for the new model's best values.
        self.reset()

    def _first_beat(self, run: Run, _moment: Moment) -> Moment:
        return self._beat(run, START)

    def _beat(self, run: Run, moment: Moment) -> Moment:
        if self.speed.sweeps:
            return timeline.after_sweeps(run, moment, self.speed.sweeps)
        return timeline.after_steps(run, moment, 1)

    def _go(
        self, move: Callable[[Run, Moment], Moment], play: bool = False, animate: bool = True
    ) -> None:
        if self._workspace.checked.errors:
            self.refused.emit()
            return
        self.playing = play
        self.started.emit()
        if self.run and self.moment:
            self._show(move(self.run, self.moment), animate)
            return
        self.moment = self.moment or START
        self._waiting.append(move)
        if not self._worker.busy:
            self._prepare()

    def _recompute(self) -> None:
        self._worker.cancel()
        self.run, self.readout, self._before = None, None, None
        self.progress, self.failure = 1, ""
        if self.moment is None or self._workspace.checked.errors:
            self._waiting.clear()
            self.playing = False
            self.changed.emit()
        else:
            self._prepare()

    def _prepare(self) -> None:
        checked, sweep = self._workspace.checked, (self.moment or START).sweep or 0
        work = partial(_prepared, checked, self.method, self.uniform, sweep)
        self._worker.start(work, self._adopt, self._patience)
        if self.solving:
            self.changed.emit()

    @property
    def _patience(self) -> float:
        return 0.025 if len(self._workspace.document.states) <= _SMALL_STATES else 0

    def _adopt(self, future: Future[tuple[Run, Readout]]) -> None:
        if error := future.exception():
            self.reset()
            if not isinstance(error, StudioError):
                raise error
            self.failure = str(error)
            self.changed.emit()
            return
        run, self.readout = future.result()
        self.run, moment = run, self.moment or START
        if moment.backups:  # An edit may have removed states.
            moment = Moment(moment.sweep, min(moment.backups, len(run.order)) or None)
        self.moment = moment
        if run.ending is None:
            self._worker.start(run.extend, self._extended, patience=0)
        for move in self._waiting:
            moment = move(run, moment)
        self._waiting.clear()
        self._show(moment, animate=True)

    def _extended(self, future: Future[None]) -> None:
        future.result()
        if not self._waiting:
            self.changed.emit()

    def _show(self, moment: Moment, animate: bool) -> None:
        run, old = self.run, self.moment
        assert run and old and self.readout
        next_backup = (
            moment.backups and timeline.step_of(run, moment) == timeline.step_of(run, old) + 1
        )
        travels = bool(animate and next_backup)
        if travels:
            self._before = replace(self.readout, frame=timeline.frame_at(run, old))
        self.moment, self.progress = moment, 0 if travels else 1
        self.readout = replace(self.readout, frame=timeline.frame_at(run, moment))
        self.playing &= moment != SOLVED
        self._clock.start()
        self._timer.start()
        self.changed.emit()

    def _tick(self) -> None:
        beats = self._clock.elapsed() / 1000 / self.speed.seconds
        if self.progress < 1:
            self.progress = min(beats / _TRAVEL, 1)
            self.advanced.emit()
        elif not (self.playing and self.run and self.moment):
            self._timer.stop()
        elif beats >= 1:
            self._show(self._beat(self.run, self.moment), animate=True)


def _prepared(checked: Checked, method: Method, uniform: bool, sweep: int) -> tuple[Run, Readout]:
    model = compile_model(checked)
    truth = true_values(model, uniform)
    affordable = max(int(_SWEEP_BUDGET / len(model.target)), 100)
    run = Run(truth, method, most_sweeps=min(MOST_SWEEPS, affordable))
    run.extend(sweep, past_ending=True)
    run.extend(sweep + 8)
    return run, solved_readout(truth, list(checked.document.states))
