"""Plays a learning run: a step, an episode, or thousands of them."""

from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.document import Document
from mdpstudio.model.names import UNIFORM
from mdpstudio.model.scene import Scene
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.episodes import MOST_EPISODES, start_distribution
from mdpstudio.solvers.jit import is_compiling
from mdpstudio.solvers.learning.plans import LEARNERS, Plan
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.spans import Line, Role, Span, note
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.solvers.learning.course import Course, Goal, Lesson
lazy from mdpstudio.solvers.learning.results import course_for, remarks
lazy from mdpstudio.teaching.estimates import Estimates
lazy from mdpstudio.teaching.learning_charts import arms_chart, curve_chart, visits_chart
lazy from mdpstudio.teaching.updates import update_lines

BATCH = 1000  # The episodes that "Run" adds, unless the user asks for another number.
ERROR, RETURN, VISITS = range(3)
_KEPT_FLOATS = 8_000_000


class Looks(NamedTuple):
    shows_truth: bool = True
    shows_q: bool | None = None  # None: on a drawing, but not on a grid.
    hides_chances: bool = False


class Trainee(Playback):
    """The same seed gives the same run, so going back is replaying from an earlier lesson."""

    chief_lines = 4
    listed_lines = 4

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.looks, self.batch, self.failure = Looks(), BATCH, ""
        self.lesson: Lesson | None = None
        self.furthest = 0  # The most episodes that this run has reached.
        self._plan = Plan(method="")  # With no method, the one that suits the model.
        self._goal: Goal | None = None
        self._choices: dict[int, int] = {}  # By the step, the action that the user took.
        self._known: list[Lesson] = []
        self._passed: list[Lesson] = []  # The worker's latest, for the timer to show.
        self._atlas: Atlas | None = None
        self._reading = self._before = Reading(workspace.document)
        self._worker, self._watching = Worker(self), QTimer(self, interval=150)
        self._watching.timeout.connect(self._show_passed)
        for stop in (self._worker.cancel, self._watching.stop):
            workspace.closed.connect(stop)

    @property
    def plan(self) -> Plan:
        return self._plan._replace(
            method=self._plan.method or usual_method(self.workspace.document)
        )

    @property
    def shows_q(self) -> bool:
        wish = self.looks.shows_q
        return not self.workspace.document.grid if wish is None else wish

    @property
    def goal(self) -> int | None:
        """The step that it is at, or on its way to."""
        return self._goal and self._goal.steps

    @property
    def coming(self) -> Reading:
        return self._reading

    @property
    def shown(self) -> Reading:
        return self._before if self.progress < 1 else self._reading

    @property
    def atlas(self) -> Atlas | None:
        return self._atlas if self.lesson else None

    @property
    def has_begun(self) -> bool:
        return self._goal is not None

    @property
    def busy(self) -> bool:
        return self._worker.busy

    @property
    def status(self) -> str:
        if self.busy and is_compiling():
            return _("Preparing for a long run…")
        if isinstance(self._reading, Estimates):
            return self._reading.title
        waiting = _("Learning… (Reset cancels)") if self.busy else _("Ready")
        return self.obstacle or self.failure or waiting

    @property
    def remarks(self) -> list[str]:
        return remarks(self.lesson) if self.lesson else []

    def lines(self, hints: bool) -> list[Line]:
        if self.lesson:
            return update_lines(self.lesson)
        hint = _("Press Play or Step, and each update appears here with its numbers.")
        return [note(self.failure)] if self.failure else [[Span(hint, Role.REMARK)]] * hints

    def chart(self, view: int) -> Chart | str:
        lesson = self.lesson
        if lesson is None:
            return _("Run some episodes, and they are plotted here.")
        is_bandit = lesson.course.plan.learner.is_bandit
        if view == VISITS:
            return arms_chart(lesson, self.looks.shows_truth) if is_bandit else visits_chart(lesson)
        return curve_chart(
            lesson, "error" if view == ERROR else "regret" if is_bandit else "return"
        )

    def play(self) -> None:
        if self._begin(play=True):
            self._next_beat()

    def step(self, steps: int = 1) -> None:
        if (steps > 0 or self.has_begun) and self._begin(play=False):
            self._step(steps)

    def sweep(self, sweeps: int = 1) -> None:
        if (sweeps > 0 or self.has_begun) and self._begin(play=False):
            self._stride(sweeps)

    def solve(self) -> None:
        self.sweep(self.batch)

    def scrub(self, episodes: int) -> None:
        if self._begin(play=False):
            self._seek(Goal(episodes=episodes))

    def stop(self) -> None:
        """Stay where a long run has got to."""
        self._worker.cancel()
        self._show_passed()
        self._goal = Goal(self.lesson.steps) if self.lesson else None
        self._choices = self._choices if self.lesson else {}
        self._watching.stop()
        self.changed.emit()

    def take(self, action: int) -> None:
        """The next step, by this action of the current state."""
        if (lesson := self.lesson) and not self.busy and self._begin(play=False):
            self._choices = {t: a for t, a in self._choices.items() if t < lesson.steps} | {
                lesson.steps: action
            }
            self._known = [each for each in self._known if each.steps <= lesson.steps]
            self.furthest = lesson.episodes
            self._step(1)

    def begin(self) -> None:
        """Show the agent at its start, before any step."""
        if not self.has_begun and self._begin(play=False):
            self._seek(Goal(0))

    def reset(self) -> None:
        self._goal, self._choices, self.playing = None, {}, False
        self.recompute()

    def start_afresh(self) -> None:
        self._plan, self.looks = Plan(method=""), Looks()
        self.reset()

    def configure(self, **settings: Any) -> None:
        """Raises InputError. The run is made again, as far as it had got."""
        self.plan._replace(**settings).rule()
        self._plan = self._plan._replace(**settings)
        if "seed" in settings or not self.plan.learner.controls:
            self._choices = {}
        self.recompute()

    def dress(self, **looks: Any) -> None:
        self.looks = self.looks._replace(**looks)
        self._show(self.lesson, travels=False)

    def show_q(self, shows_q: bool) -> None:
        self.dress(shows_q=shows_q)

    def use(self, in_use: bool) -> None:
        if self.busy and not in_use:
            self.stop()
        super().use(in_use)

    def captured(self, scene: Scene) -> Scene:
        own = {**self.plan._asdict(), **self.looks._asdict()}
        usual = {**Plan(method="")._asdict(), **Looks()._asdict()}
        texts = {
            name: x if isinstance(x, str) else _YES_NO[x]
            for name, x in own.items()
            if x != usual[name]
        }
        steps = self.lesson.steps if self.lesson else None
        choices = tuple(pair for pair in self._choices.items() if pair[0] < (steps or 0))
        return replace(
            scene, tab="learn", learning=tuple(texts.items()), choices=choices, step=steps
        )

    def set_up(self, scene: Scene) -> None:
        texts = dict(scene.learning)
        flags = {
            name: texts[name] == _YES_NO[True]
            for name in (*Looks._fields, "exploring_starts")
            if name in texts
        }
        own: dict[str, Any] = {"method": ""} | texts | flags
        self._plan = Plan(**{name: own[name] for name in Plan._fields if name in own})
        self.looks = Looks(**{name: own[name] for name in Looks._fields if name in own})

    def go_to_start(self, scene: Scene) -> None:
        self._choices, self.playing, self.lesson = dict(scene.choices), False, None
        self._goal = None if scene.step is None else Goal(scene.step)
        self.recompute()

    def recompute(self) -> None:
        self._worker.cancel()
        lesson = self.lesson
        if self._goal and lesson and lesson.episodes and self._goal.steps == lesson.steps:
            self._goal = Goal(episodes=lesson.episodes)  # Another run's are of other lengths.
        self._known, self._passed, self.failure, self.furthest, self.lesson = [], [], "", 0, None
        self._show(None, travels=False)
        if self._goal and self.in_use and not self.workspace.checked.errors:
            self._seek(self._goal)

    @property
    def _may_choose(self) -> bool:
        learner = LEARNERS.get(self.plan.method)  # A scene may name any.
        return bool(learner and learner.controls)

    def _next_beat(self) -> None:
        (self._stride if self.speed.strides else self._step)(1)

    def _step(self, steps: int) -> None:
        pending = (
            self._goal
            if self.busy and self._goal and self._goal.episodes == MOST_EPISODES
            else None
        )
        now = pending.steps if pending else self.lesson.steps if self.lesson else 0
        self._seek(Goal(max(now + steps, 0)))

    def _stride(self, episodes: int) -> None:
        """An episode that is under way counts as the first."""
        lesson, goal = self.lesson, self._goal
        now = lesson.episodes + (episodes < 0 and not lesson.has_ended) if lesson else 0
        if self.busy and goal and goal.episodes < MOST_EPISODES:
            now = goal.episodes
        self._seek(Goal(episodes=max(0, min(now + episodes, MOST_EPISODES))))

    def _seek(self, goal: Goal) -> None:
        workspace, self._goal, self._passed = self.workspace, goal, []
        making = partial(course_of, workspace.checked, self.plan, workspace.policy)
        work = partial(
            _sought,
            workspace.checked,
            making,
            list(self._known),
            goal,
            dict(self._choices) if self._may_choose else {},
            self._passed,
        )
        self._worker.start(work, self._adopt, max(workspace.patience, 0.015 * bool(self._known)))
        if self.busy:
            self._watching.start()
            self.changed.emit()

    def _show_passed(self) -> None:
        if not self.busy:
            self._watching.stop()
        if self._passed and self._passed[-1] is not self.lesson:
            self._atlas = Atlas.of(self.workspace.checked)
            self._keep(self._passed[-1])
            self._show(self._passed[-1], travels=False)
        elif self.busy:
            self.changed.emit()

    def _adopt(self, future: Future[tuple[Atlas, Lesson, Lesson]]) -> None:
        self._passed = []
        try:
            self._atlas, first, lesson = future.result()
        except StudioError as error:
            self.failure, self.playing = str(error), False
            self._show(None, travels=False)
            return
        self._keep(first)
        self._keep(lesson)
        self._goal = Goal(lesson.steps)
        is_next = self.lesson is not None and lesson.steps == self.lesson.steps + 1
        self._show(lesson, travels=(is_next or lesson.steps == 1) and not self.speed.strides)

    def _keep(self, lesson: Lesson) -> None:
        self.furthest = max(self.furthest, lesson.episodes)
        if self._known and self._known[0].course is not lesson.course:
            self._known = []
        known = sorted(
            {each.steps: each for each in (lesson, *self._known)}.values(),
            key=lambda each: each.steps,
        )
        room = min(max(_KEPT_FLOATS // sum(array.size for array in lesson.mind), 4), 200)
        if len(known) > room:  # The one that is nearest to the one before is the least help.
            del known[
                min(range(1, len(known) - 1), key=lambda i: known[i + 1].steps - known[i - 1].steps)
            ]
        record = known[-1].record  # They are of one run, so the longest record serves them all.
        self._known = [
            x if x.record is record else Lesson(x.course, x.mind, x.dice, record) for x in known
        ]

    def _show(self, lesson: Lesson | None, travels: bool) -> None:
        last = self.lesson.episodes if self.lesson else 0
        workspace, looks, self.lesson = self.workspace, self.looks, lesson
        self._before = self._reading
        self._reading = Reading(workspace.document, hides_chances=looks.hides_chances)
        if lesson and self._atlas:
            learner = lesson.course.plan.learner
            self._reading = Estimates(
                workspace.document,
                workspace.policy,
                self.shows_q and learner.controls and lesson.course.model.has_actions,
                hides_chances=looks.hides_chances,
                atlas=self._atlas,
                followed=lesson.course.policy,
                episode=lesson.episode,
                title=_title(lesson),
                lesson=lesson,
                shows_truth=looks.shows_truth,
                has_leapt=abs(lesson.episodes - last) > 1,
            )
        self._begin_beat(travels and isinstance(self._before, Estimates))
        self.changed.emit()


_YES_NO = {True: "yes", False: "no"}


def usual_method(document: Document) -> str:
    acting = (
        [state for state in document.states.values() if not state.terminal]
        if len(document.states) < 1000
        else []
    )
    is_bandit = len(acting) == 1 and len(acting[0].actions) > 1
    if is_bandit:  # As course.has_lone_pulls, for a drawing that may have errors.
        arrows = [arrow for action in acting[0].actions for arrow in action.arrows]
        is_bandit = len({document.states[arrow.target].terminal for arrow in arrows}) == 1
    return "epsilon-greedy" if is_bandit else "q-learning" if document.has_actions else "td"


def course_of(checked: Checked, plan: Plan, policy: str) -> Course:
    atlas = Atlas.of(checked)
    followed = atlas.policy(UNIFORM if plan.learner.controls else policy)
    return course_for(followed, start_distribution(atlas.model), plan, atlas.solution)


def _sought(
    checked: Checked,
    making: Any,
    known: list[Lesson],
    goal: Goal,
    choices: dict[int, int],
    passed: list[Lesson],
) -> tuple[Atlas, Lesson, Lesson]:
    """Also the run's beginning."""

    def is_before(each: Lesson) -> bool:
        return each.steps <= goal.steps and each.episodes + (not each.has_ended) <= goal.episodes

    def passing(each: Lesson) -> None:
        passed[:] = [each]

    first = (
        known[0].course.beginning()
        if known and known[0].steps
        else known[0]
        if known
        else making().beginning()
    )
    lesson = next(filter(is_before, known[::-1]), first)
    for step, action in sorted(
        pair for pair in choices.items() if lesson.steps <= pair[0] < goal.steps
    ):
        lesson = lesson.until(goal._replace(steps=step), passing)
        if lesson.episodes < goal.episodes:
            lesson = lesson.taking(action)
    return Atlas.of(checked), first, lesson.until(goal, passing)


def _title(lesson: Lesson) -> str:
    steps = len(lesson.episode.arrows)
    if not lesson.steps:
        return _("Before the first step")
    if lesson.course.plan.learner.is_bandit:
        return ngettext("After {n} pull", "After {n} pulls", lesson.steps).format(n=lesson.steps)
    if not lesson.has_ended:
        return _("Episode {n}, step {k}").format(n=lesson.episodes + 1, k=steps)
    return ngettext("Episode {n}: {k} step", "Episode {n}: {k} steps", steps).format(
        n=lesson.episodes, k=steps
    )
