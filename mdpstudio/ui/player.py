"""Plays a run, or two side by side: holds the moment, and keeps its frames true to the drawing."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np
from msgspec import structs
from PySide6.QtCore import QTimer

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.model.scene import Scene
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.jit import is_compiling
from mdpstudio.solvers.methods import EVALUATION, METHODS, Method
from mdpstudio.solvers.run import Run
from mdpstudio.teaching import timeline
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Chart, convergence
from mdpstudio.teaching.comparison import Comparison, compare
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.readout import Afterglow, Readout
from mdpstudio.teaching.setting import Setting
from mdpstudio.teaching.spans import Line, Role, Span, note
from mdpstudio.teaching.timeline import SOLVED, START, Moment
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.teaching import narration
lazy from mdpstudio.teaching.working import working_at

Move = Callable[[Run, Moment], Moment]


@dataclass
class Track:
    run: Run
    readout: Readout
    before: Readout  # On show until the current backup's inputs have arrived.


class Player(Playback):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.setting = Setting()
        self.rival: Method | str | None = None  # Another method or policy, shown beside this one.
        self.moment: Moment | None = None  # None until the user asks: no answer is given away.
        self.tracks: list[Track] = []
        self.comparison: Comparison | None = None
        self.failure = ""
        self._wants_q = False
        self._idle: list[Reading] = []
        self._waiting: list[Move] = []
        self._worker = Worker(self)
        self._prepares, self._watching = False, QTimer(self, interval=300)
        self._watching.timeout.connect(self._watch)
        workspace.closed.connect(self._worker.cancel)
        self.recompute()

    @property
    def run(self) -> Run | None:
        return self.tracks[0].run if self.tracks else None

    @property
    def readout(self) -> Readout | None:
        return self.tracks[0].readout if self.tracks else None

    @property
    def leader(self) -> Run | None:
        """The longer run, whose steps the other follows."""
        return max((track.run for track in self.tracks), key=lambda run: run.length, default=None)

    @property
    def settings(self) -> list[Setting]:
        own, rival = self.setting, self.rival
        if isinstance(rival, Method):
            return [own, own.with_method(rival)]
        return [own] if rival is None else [own, own.with_policy(rival)]

    @property
    def coming(self) -> Reading:
        return self.reading(0, arrived=True)

    @property
    def shown(self) -> Reading:
        return self.reading(0, arrived=self.progress >= 1)

    def reading(self, track: int, arrived: bool) -> Reading:
        if track >= len(self.tracks):
            return self._idle[min(track, len(self._idle) - 1)]
        return self.tracks[track].readout if arrived else self.tracks[track].before

    @property
    def shows_q(self) -> bool:
        return self._wants_q or self.setting.method.keeps_q

    @property
    def has_begun(self) -> bool:
        return self.moment is not None

    @property
    def mid_run(self) -> bool:
        return self.moment not in (None, SOLVED)

    @property
    def busy(self) -> bool:
        return not self.tracks and self._worker.busy

    @property
    def status(self) -> str:
        if self.readout:
            return narration.headline(self.readout, self.run)
        doing = (
            _("Preparing; slow only the first time…")
            if self._prepares
            else _("Solving… (Reset cancels)")
        )
        waiting = doing if self.busy else ""
        return self.obstacle or waiting or (_("Not solved") if self.failure else _("Ready"))

    @property
    def explanations(self) -> list[str]:
        if not (self.run and self.readout):
            return [self.failure] * bool(self.failure)
        verdict = [self.comparison.verdict] if self.comparison and self.moment == SOLVED else []
        return verdict + narration.explanations(self.readout, self.run)

    def lines(self, hints: bool) -> list[Line]:
        run, readout, key = self.run, self.readout, self.chosen
        if run is None or readout is None:
            hint = _("Press Play or Step, and the arithmetic of each backup appears here.")
            return [note(self.failure)] if self.failure else [[Span(hint, Role.REMARK)]] * hints
        lines = working_at(run, readout.frame, None if key is None else readout.atlas.index[key])
        if not lines or not hints:
            lines += map(note, self.explanations)
        if hints and not any(line[0].role is Role.SYMBOL for line in lines):
            lines.append([Span(_("Select a state to see its arithmetic."), Role.REMARK)])
        return lines

    def play(self) -> None:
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
        self.recompute()

    def choose(self, setting: Setting) -> None:
        self.setting = setting
        if setting.method.improves and isinstance(self.rival, str):
            self.rival = None  # Both would end at the best policy.
        self.workspace.choose_policy(setting.policy, setting.method.criterion)

    def set_rival(self, rival: Method | str | None) -> None:
        self.rival = rival
        if isinstance(rival, str):
            if self.setting.method.improves:
                self.setting = self.setting._replace(method=EVALUATION)
            self.moment = SOLVED
        self.recompute()

    def show_q(self, wanted: bool) -> None:
        self._wants_q = wanted
        self.recompute()

    def use(self, in_use: bool) -> None:
        """Its run is kept, to come back to."""
        self.in_use, self.playing, self._progress = in_use, False, 1
        self.changed.emit()

    @property
    def is_over(self) -> bool:
        return self.moment == SOLVED

    @property
    def settled(self) -> bool:
        return not self._worker.busy

    def captured(self, scene: Scene) -> Scene:
        moment, rival = self.moment, self.rival
        return structs.replace(
            self.setting.written_in(scene, self.workspace.document),
            tab="solve",
            second_method=rival.name if isinstance(rival, Method) else "",
            second_policy=rival if isinstance(rival, str) else "",
            show_q=self._wants_q,
            sweep=moment.sweep if moment else None,
            step=moment.backups if moment else None,
            solved=moment == SOLVED,
        )

    def set_up(self, scene: Scene) -> None:
        self.setting, self._wants_q = Setting.of(scene, self.workspace.document), scene.show_q
        policy = "" if self.setting.method.improves else scene.second_policy
        self.rival = METHODS.get(scene.second_method) or policy or None

    def go_to_start(self, scene: Scene) -> None:
        backups = (scene.sweep and scene.step) or None
        begun = None if scene.sweep is None else Moment(scene.sweep, backups)
        self.moment, self.playing, self._waiting = SOLVED if scene.solved else begun, False, []
        self.recompute()

    def chart(self) -> Chart | str:
        runs = [track.run for track in self.tracks]
        return convergence(runs, self.moment) if runs and self.moment else ""

    def start_afresh(self) -> None:
        options = self.setting.options._replace(start=Fraction(0))
        self.setting, self.rival = Setting(self.setting.method, options=options), None
        self.reset()

    def recompute(self) -> None:
        workspace = self.workspace
        self._worker.cancel()
        self.setting = self.setting.with_policy(workspace.policy)
        if isinstance(self.rival, str) and not workspace.has_policy(self.rival):
            self.rival = None
        last = self._idle[0].last if self._idle and isinstance(self._idle[0], Afterglow) else None
        last = self.readout or last
        self._idle = [
            Reading(workspace.document, each.first_policy, self._wants_q or each.method.keeps_q)
            for each in self.settings
        ]
        self.tracks, self.comparison, self.failure, self._progress = [], None, "", 1
        if self.moment is None or workspace.checked.errors:
            self._waiting.clear()
            self.playing = False
            self.changed.emit()
            return
        idle, grid, old = self._idle[0], workspace.document.grid, last and last.document.grid
        if last and grid and old and (grid.rows, grid.columns) == (old.rows, old.columns):
            self._idle[0] = Afterglow(idle.document, idle.policy, idle.shows_q, last=last)
        self._prepare()

    def _first_beat(self, run: Run, _moment: Moment) -> Moment:
        return self._beat(run, START)

    def _beat(self, run: Run, moment: Moment) -> Moment:
        move = timeline.after_sweeps if self.speed.strides else timeline.after_steps
        return move(run, moment, 1)

    def _next_beat(self) -> None:
        if self.leader and self.moment:
            self._show(self._beat(self.leader, self.moment), animate=True)

    def _go(self, move: Move, play: bool = False, animate: bool = True) -> None:
        if not self._begin(play):
            return
        if self.leader and self.moment:
            self._show(move(self.leader, self.moment), animate)
            return
        self.moment = self.moment or START
        self._waiting.append(move)
        if not self._worker.busy:
            self._prepare()

    def _prepare(self) -> None:
        workspace, sweep = self.workspace, (self.moment or START).sweep or 0
        work = partial(_prepared, workspace.checked, self.settings, workspace.exact, sweep)
        self._watching.start()
        self._worker.start(work, self._adopt, workspace.patience)
        if self.busy:
            self.changed.emit()

    def _watch(self) -> None:
        """The first large solve compiles its loops, and says so."""
        before, self._prepares = self._prepares, self.busy and (self._prepares or is_compiling())
        if not self.busy:
            self._watching.stop()
        elif self._prepares != before:
            self.changed.emit()

    def _adopt(self, future: Future[tuple[Atlas, list[Run]]]) -> None:
        if error := future.exception():
            self.reset()
            if not isinstance(error, StudioError):
                raise error
            self.failure = str(error)
            self.changed.emit()
            return
        atlas, runs = future.result()
        for run, idle in zip(runs, self._idle, strict=True):
            readout = replace(
                Readout.solved(atlas, run.truth), policy=idle.policy, shows_q=idle.shows_q
            )
            pays = run.truth.horizon is not None and bool(
                run.options.start or any(run.options.starts.values())
            )
            readout = replace(readout, pays_at_end=pays)
            self.tracks.append(Track(run, readout, readout))
        self.listed_lines = min(int(np.diff(atlas.model.first_row).max()) + 1, 5)
        if isinstance(self.rival, str):
            self.comparison = compare(runs[0].truth, runs[1].truth)
        leader, moment = self.leader or runs[0], self.moment or START
        if moment.backups:  # An edit may have removed states.
            moment = Moment(moment.sweep, min(moment.backups, len(leader.order)) or None)
        self.moment = moment = SOLVED if (moment.sweep or 0) > leader.length else moment
        if any(run.ending is None for run in runs):
            self._worker.start(partial(_extended, runs), self._follow_runs, patience=0)
        for move in self._waiting:
            moment = move(leader, moment)
        self._waiting.clear()
        self._show(moment, animate=True)

    def _follow_runs(self, future: Future[None]) -> None:
        future.result()
        if self.moment and self.progress >= 1:  # A shorter run may now be known to have ended.
            self._set_frames(self.moment)
        self.changed.emit()

    def _show(self, moment: Moment, animate: bool) -> None:
        leader, old = self.leader, self.moment
        assert leader and old
        is_next = timeline.step_of(leader, moment) == timeline.step_of(leader, old) + 1
        travels = bool(animate and moment.backups and is_next)
        for track in self.tracks if travels else ():
            track.before = replace(track.readout, frame=timeline.frame_at(track.run, old))
        self.moment = moment
        self._set_frames(moment)
        self.playing &= moment != SOLVED
        self._begin_beat(travels)
        self.changed.emit()

    def _set_frames(self, moment: Moment) -> None:
        signs = self.comparison.signs if self.comparison and moment == SOLVED else None
        for track, side in zip(self.tracks, (1, -1), strict=False):
            frame, ranks = (
                timeline.frame_at(track.run, moment),
                None if signs is None else side * signs,
            )
            track.readout = replace(track.readout, frame=frame, ranks=ranks)


def _prepared(
    checked: Checked, settings: list[Setting], exact: bool, sweep: int
) -> tuple[Atlas, list[Run]]:
    atlas = Atlas.of(checked)
    runs = [setting.run(atlas, exact) for setting in settings]
    for run in runs:
        run.extend(sweep, past_ending=len(runs) == 1 and not run.method.solves)
        run.extend(sweep + 8)
    return atlas, runs


def _extended(runs: list[Run]) -> None:
    """Together, so that neither is far behind when the other is shown."""
    until = 0
    while any(run.ending is None for run in runs):
        until += 16
        for run in runs:
            run.extend(until)
