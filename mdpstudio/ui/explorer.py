"""Plays the studies of one tab, for models that the usual methods do not serve."""

from concurrent.futures import Future
from functools import partial
lazy from collections.abc import Callable

from msgspec.structs import replace

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.model.scene import Scene, Tab
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.spans import Line, Role, Span, note
from mdpstudio.teaching.studies.catalogue import studies_for
from mdpstudio.teaching.studies.shown import History, Shown
from mdpstudio.teaching.studies.study import NO, YES, Look, Setting, Study
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace

STRIDE = 10


class Explorer(Playback):
    chief_lines = listed_lines = 4
    needs_steps = False

    def __init__(self, workspace: Workspace, tab: Tab) -> None:
        super().__init__(workspace)
        self.tab, self.failure = tab, ""
        self.moment: Shown | None = None
        self.study: Study | None = None
        self.texts: dict[str, str] = {}
        self.goal: int | None = 0  # None for the end.
        self._name, self._look, self._is_going = "", Look(), False
        self._idle, self._worker = Reading(workspace.document), Worker(self)
        workspace.closed.connect(self._worker.cancel)
        workspace.selection_changed.connect(self._follow_selection)

    @property
    def kinds(self) -> list[type[Study]]:
        return studies_for(self.workspace.document, self.tab, self.workspace.fully_observed)

    @property
    def kind(self) -> type[Study] | None:
        kinds = self.kinds
        return next(
            (each for each in kinds if each.name == self._name), kinds[0] if kinds else None
        )

    @property
    def coming(self) -> Reading:
        return self.moment or self._idle

    @property
    def has_begun(self) -> bool:
        return self._is_going

    @property
    def is_over(self) -> bool:
        return bool(self.failure or (self.moment and self.moment.is_last and self.has_begun))

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def status(self) -> str:
        if self.moment:
            return self.moment.title
        return self.obstacle or (
            _("Solving…") if self.busy else _("Not solved") if self.failure else _("Ready")
        )

    def lines(self, hints: bool) -> list[Line]:
        if self.moment and self.moment.lines:
            return list(self.moment.lines)
        hint = _("Press Play or Step, and the arithmetic appears here.")
        return [note(self.failure)] if self.failure else [[Span(hint, Role.REMARK)]] * hints

    def play(self) -> None:
        if self.is_over:
            self.reset()
        if self._begin(play=True):
            self._next_beat()

    def step(self, steps: int = 1) -> None:
        if (steps > 0 or self.has_begun) and self._begin(play=False):
            self._move(steps)

    def sweep(self, sweeps: int = 1) -> None:
        self.step(sweeps * STRIDE)

    def solve(self) -> None:
        self.scrub(None)

    def scrub(self, step: int | None) -> None:
        if self._begin(play=False):
            self._seek(step)

    def stop(self) -> None:
        """Stay where a search has got to."""
        self._worker.cancel()
        self.goal, self._is_going = self.moment.step if self.moment else 0, bool(self.moment)
        self.changed.emit()

    def take(self, offer: int) -> None:
        if (now := self.moment) and not self.busy and self._begin(play=False):
            self._look = self._look._replace(history=(*now.history[: now.step], now.offers[offer]))
            self._seek(now.step + 1)

    def go_to(self, history: History) -> None:
        if self._begin(play=False):
            self._look = self._look._replace(
                history=history,
                opened=self._look.opened - {history[:n] for n in range(len(history) + 1)},
            )
            self._name = self.kinds[0].name
            self.goal, self._is_going = len(history), True
            self.recompute()

    def turn(self, history: History) -> None:
        """Open or close a node of the trees."""
        self._look = self._look._replace(opened=self._look.opened ^ {history})
        self._request()

    def choose(self, kind: type[Study]) -> None:
        self._name = kind.name
        self.reset()

    def configure(self, setting: Setting, text: str) -> None:
        """Raises InputError. A blank stands for the usual."""
        if text and setting.usual not in (YES, NO):
            setting.number(text)
        self.texts[setting.name] = text or setting.usual
        self.recompute()

    def reset(self) -> None:
        self.goal, self._is_going, self.playing, self._look = 0, False, False, Look()
        self.recompute()

    def start_afresh(self) -> None:
        self._name, self.texts = "", {}
        self.reset()

    def captured(self, scene: Scene) -> Scene:
        step = self.goal if self.has_begun else None
        return replace(
            scene,
            tab=self.tab,
            study=self.kind.name if self.kind else "",
            settings=tuple(self.texts.items()),
            step=step,
            solved=self.goal is None,
            path=self._look.history,
            opened=tuple(sorted(self._look.opened)),
        )

    def set_up(self, scene: Scene) -> None:
        if scene.tab == self.tab:
            self._name, self.texts = scene.study, dict(scene.settings)

    def go_to_start(self, scene: Scene) -> None:
        self._look, self.playing = Look(None, scene.path, frozenset(scene.opened)), False
        self.goal = None if scene.solved else scene.step or 0
        self._is_going = scene.solved or scene.step is not None
        self.recompute()

    def recompute(self) -> None:
        self._worker.cancel()
        self.study, self.moment, self.failure = None, None, ""
        self._idle = Reading(self.workspace.document, self.workspace.policy)
        self._request()

    def _follow_selection(self) -> None:
        if self.moment and not self.busy:
            self._request()

    def _next_beat(self) -> None:
        self._move(1)

    def _move(self, steps: int) -> None:
        kind, moment = self.kind, self.moment
        now = moment.step if moment and (self.goal is None or not self.busy) else self.goal or 0
        if kind and not self.has_begun and (kind.rests_at_end or (kind.waits and kind.slider)):
            now = -1  # Its step 0 has not been seen.
        self._seek(max(now + steps, 0))

    def _seek(self, goal: int | None) -> None:
        self.goal, self._is_going = goal, True
        self._request()

    def _request(self) -> None:
        workspace, kind = self.workspace, self.kind if self.in_use else None
        if kind and not workspace.checked.errors and (self.has_begun or not kind.waits):
            making = partial(kind, workspace.checked, workspace.policy, dict(self.texts))
            goal = None if kind.rests_at_end and not self.has_begun else self.goal
            work = partial(
                _moment, self.study, making, goal, self._look._replace(selected=self.chosen)
            )
            is_rushing = self.goal is None and self.moment is not None and not self.moment.is_last
            self._worker.start(work, self._adopt, 0 if is_rushing else 3 * workspace.patience)
            if not self.busy:
                return
        self.playing &= self.busy
        self.changed.emit()

    def _adopt(self, future: Future[tuple[Study, Shown]]) -> None:
        try:
            self.study, self.moment = future.result()
        except StudioError as error:
            self.study, self.moment, self.failure, self.playing = None, None, str(error), False
            self.changed.emit()
            return
        self._look = self._look._replace(history=self.moment.history)
        self.playing &= not self.moment.is_last
        if self.goal is None and not self.moment.is_last:
            self._request()
            return
        self.goal = self.moment.step if self.has_begun and self.goal is not None else self.goal
        self._begin_beat(travels=False)
        self.changed.emit()


def _moment(
    study: Study | None, making: Callable[[], Study], goal: int | None, look: Look
) -> tuple[Study, Shown]:
    study = study or making()
    return study, study.towards_end(look) if goal is None else study.at(goal, look)
