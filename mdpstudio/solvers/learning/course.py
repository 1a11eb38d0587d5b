"""A learning run that can be visited at any step. Each visit is made afresh from an earlier one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.episodes import MOST_EPISODES, Episode
from mdpstudio.solvers.learning import compiling
from mdpstudio.solvers.learning import kernel as k
from mdpstudio.solvers.learning.plans import OPTIMISTIC, Plan
from mdpstudio.solvers.learning.state import Mind, World

MOST_STEPS = 1_000_000_000
_INTERPRETED_UPDATES = 40_000  # More than loading the compiled loop costs, less than compiling.
_CHUNK = 400_000  # Updates between two looks at whether to stop.

Progress = Callable[[int, int], object]  # Episodes done, and wanted.


class Goal(NamedTuple):
    """Whichever comes first."""

    steps: int = MOST_STEPS
    episodes: int = MOST_EPISODES


class Truth(NamedTuple):
    """In the model's own sign. NaN where it could not be found."""

    v: Floats
    q: Floats


class Course:
    def __init__(self, policy: Policy, start: Floats, plan: Plan, truth: Truth) -> None:
        self.policy, self.model, self.plan, self.rule = policy, policy.model, plan, plan.rule()
        self.sign = -1 if self.model.minimise else 1
        if obstacle := why_not(self.model, plan):
            raise InputError(obstacle)
        self.truth = _arms_truth(self.model) if plan.learner.is_bandit else truth
        self.world = world = _world(policy, start, self.sign, self.truth)
        # Optimism is as far above the best reward as the worst is below it.
        usual = 2 * world.high - world.low if plan.learner is OPTIMISTIC else 0
        self.initial = self.sign * float(evaluate(plan.initial)) if plan.initial else usual

    def beginning(self, seed: int | None = None) -> Lesson:
        model, world, plan = self.model, self.world, self.plan
        n, rows = len(model.states), len(model.r)
        clock = np.zeros(k.KNOWN + 1, np.int64)
        clock[k.STATE] = -1
        mind = Mind(
            clock=clock,
            gauge=np.array([0.0, 1.0, 0.0]),
            value=np.full((2, rows), float(self.initial)),
            updates=np.zeros((2, rows)),
            visits=np.zeros(rows),
            seen=np.zeros(len(model.target)),
            trace=np.zeros(n),
            traced=np.zeros(n + 2, np.intp),
            known=np.zeros(rows, np.intp),
            first_time=np.zeros(rows, np.intp),
            episode=np.zeros(self.rule.limit, np.intp),
            squares=np.full(n // k.BLOCK + 1, -1.0),
            log=np.zeros((k.LOGGED, k.ARROW + 1)),
        )
        rng = np.random.default_rng(int(evaluate(plan.seed)) if seed is None else seed)
        record = np.zeros((64, k.REGRET + 1))
        k.advance(world, self.rule, mind, rng, record, 0, 0, -1)
        return Lesson(self, mind, rng.bit_generator.state, record)


@dataclass(frozen=True, eq=False)
class Lesson:
    """All that has been learnt after some steps. Numbers are in the model's own sign."""

    course: Course
    mind: Mind
    dice: Mapping[str, Any]
    # Shared with later lessons of the same run, which only write beyond this one's episodes.
    record: Floats

    @property
    def steps(self) -> int:
        return int(self.mind.clock[k.STEPS])

    @property
    def episodes(self) -> int:
        return int(self.mind.clock[k.EPISODES])

    @property
    def state(self) -> int:
        """Where the next step starts."""
        return int(self.mind.clock[k.STATE])

    @property
    def has_ended(self) -> bool:
        return bool(self.mind.clock[k.ENDED] != k.GOING_ON)

    @property
    def episode(self) -> Episode:
        """The one that the last step was in."""
        arrows = self.mind.episode[: self.mind.clock[k.LENGTH]].tolist()
        return Episode(
            int(self.course.model.source[arrows[0]]) if arrows else self.state, tuple(arrows)
        )

    @cached_property
    def q(self) -> Floats:
        """For a method that controls."""
        course, tables = self.course, self.mind.value
        q = tables.mean(axis=0) if course.rule.target == k.DOUBLE_Q else tables[0]
        return np.where(
            course.model.terminal[course.model.owner], course.model.r, course.sign * q + 0
        )

    @cached_property
    def values(self) -> Floats:
        model, sign = self.course.model, self.course.sign
        v = self.mind.value[0, : len(model.states)]
        if self.course.plan.learner.controls:
            v = np.maximum.reduceat(sign * self.q, model.first_row[:-1])
        return np.where(model.terminal, model.r[model.first_row[:-1]], sign * v + 0)

    @cached_property
    def greedy(self) -> Bools:
        return np.asarray(self.q == self.values[self.course.model.owner])

    @cached_property
    def visits(self) -> Ints:
        """How often each state has been left."""
        return np.add.reduceat(self.mind.visits, self.course.model.first_row[:-1]).astype(np.intp)

    @property
    def returns(self) -> Floats:
        return self.course.sign * self.record[: self.episodes, k.GAINED] + 0

    @property
    def errors(self) -> Floats:
        return self.record[: self.episodes, k.ERROR]

    @cached_property
    def error(self) -> float:
        """Now, which may be in the middle of an episode."""
        if self.has_ended:
            return float(self.errors[-1])
        mind = self.mind._replace(squares=self.mind.squares.copy())
        with np.errstate(all="ignore"):
            return k.error_of(self.course.world, self.course.rule, mind)

    @property
    def regret(self) -> Floats:
        """Of a bandit: what the pulls so far were expected to lose against the best arm."""
        return np.cumsum(self.record[: self.episodes, k.REGRET])

    @property
    def has_diverged(self) -> bool:
        """Whether an estimate is beyond all that its episodes could have paid."""
        world, initial = self.course.world, abs(self.course.initial)
        horizon = min(self.steps, 1 / (1 - world.gamma) if world.gamma < 1 else self.steps)
        most = initial + max(abs(world.low), abs(world.high)) * (horizon + 1)
        return bool(self.course.rule.trace_decay) and not np.abs(self.mind.value[0]).max() <= most

    @property
    def cut(self) -> int:
        return int(self.record[: self.episodes, k.WAS_CUT].sum())

    def taking(self, action: int) -> Lesson:
        """One step by this action of the state, which begins a run of its own."""
        rows = self.course.model.rows(self.state)
        own = replace(self, record=self.record.copy())
        return own._moved(k.advance, Goal(self.steps + 1), rows[action % len(rows)])

    def until(
        self, goal: Goal, passing: Callable[[Lesson], object] | None = None, is_long: bool = False
    ) -> Lesson:
        """`passing` is given some of the lessons on the way."""
        lesson, rule = self, self.course.rule
        updates = 1 + rule.planning + 20 * bool(rule.trace_decay)
        while lesson.steps < goal.steps and lesson.episodes < goal.episodes:
            checkpoint()
            taken = lesson.steps - self.steps
            finished, rows = lesson.episodes - self.episodes, _scoring_cost(self.course.model)
            # The first episodes are the longest, so the pace is trusted only after some work.
            is_paced = taken * updates >= _INTERPRETED_UPDATES / 4
            pace = max(taken / max(finished, 1) / 4, 1) if is_paced else 1
            left = goal.steps - lesson.steps
            if goal.episodes < MOST_EPISODES or goal.steps == MOST_STEPS:
                left = min(left, int((goal.episodes - lesson.episodes) * pace))
            scored = min(goal.episodes - self.episodes, taken + left)
            work = (taken + left) * updates + scored * rows / 20
            is_long |= compiling.is_compiled() or work > _INTERPRETED_UPDATES
            steps = max((_CHUNK if is_long else 1000) // updates, 1)
            episodes = max((100 * _CHUNK if is_long else 20_000) // rows, 1)
            nearer = Goal(
                min(goal.steps, lesson.steps + steps),
                min(goal.episodes, lesson.episodes + episodes),
            )
            lesson = lesson._moved(compiling.advance if is_long else k.advance, nearer, -1)
            if passing:
                passing(lesson)
        return lesson

    def _moved(self, loop: Callable[..., None], goal: Goal, forced: int) -> Lesson:
        mind, record, rng = self.mind.copy(), self.record, np.random.default_rng(0)
        rng.bit_generator.state = self.dice
        needed = min(goal.episodes, self.episodes + goal.steps - self.steps)
        if needed > len(record):
            record = np.zeros((min(max(needed, 2 * len(record)), MOST_EPISODES), record.shape[1]))
            record[: self.episodes] = self.record[: self.episodes]
        with np.errstate(all="ignore"):  # A run may diverge, and a remark then says so.
            loop(self.course.world, self.course.rule, mind, rng, record, *map(int, (*goal, forced)))
        return Lesson(self.course, mind, rng.bit_generator.state, record)


def _scoring_cost(model: Model) -> int:
    return min(len(model.r), 4 * k.BLOCK) + len(model.states) // k.BLOCK


def has_lone_pulls(model: Model) -> bool:
    """Whether every step ends the episode, or none does, so that no choice bears on the next."""
    return len(set(model.terminal[model.target[~model.terminal[model.source]]].tolist())) == 1


def is_bandit(model: Model) -> bool:
    return int((~model.terminal).sum()) == 1 and model.has_choices


def why_not(model: Model, plan: Plan) -> str:
    if model.terminal.all():
        return _("Every state is terminal, so there is nothing to learn.")
    if plan.learner.is_bandit and not is_bandit(model):
        return _("A bandit has one state that is not terminal, with an action for each arm.")
    return ""


def _arms_truth(model: Model) -> Truth:
    """Each pull stands alone, so a step that loops back counts for its reward only."""
    final = np.where(model.terminal, model.r[model.first_row[:-1]], 0)
    ahead = np.add.reduceat(model.probability * final[model.target], model.first_arrow[:-1])
    q = model.r + float(model.discount) * ahead * ~model.terminal[model.owner]
    best = np.minimum if model.minimise else np.maximum
    return Truth(best.reduceat(q, model.first_row[:-1]), q)


def _world(policy: Policy, start: Floats, sign: int, truth: Truth) -> World:
    model, live = policy.model, ~policy.model.terminal
    if not (start * live).any():
        raise InputError(_("Every episode would start in a terminal state. Choose another start."))
    final = np.where(live, 0, sign * model.r[model.first_row[:-1]])
    paid = (sign * model.reward + float(model.discount) * final[model.target])[live[model.source]]
    low, high = float(paid.min()), float(paid.max())
    starts = start * live / (start * live).sum()
    with np.errstate(invalid="ignore"):
        regret = sign * (truth.v[model.owner] - truth.q)
    arrays = {
        "first_row": model.first_row,
        "owner": model.owner,
        "first_arrow": model.first_arrow,
        "row_of": model.row_of,
        "target": model.target,
        "edge": _edges(model.probability, model.first_arrow),
        "reward": sign * model.reward.astype(float),
        "terminal": model.terminal,
        "final": final.astype(float),
        "start_edge": _edges(starts, np.array([0, len(starts)])),
        "policy_edge": _edges(policy.chances(), model.first_row),
        "live_rows": np.flatnonzero(live[model.owner]),
        "live_states": np.flatnonzero(live),
        "truth": sign * truth.v,
        "regret": regret,
    }
    # Copies, since numba compiles again for an array that is read-only or has gaps.
    own = {name: np.array(array, order="C") for name, array in arrays.items()}
    scored, high = int(np.isfinite(truth.v[live]).sum()), high if high > low else low + 1
    return World(gamma=float(model.discount), low=low, high=high, scored=scored, **own)


def _edges(chances: Floats, first: Ints) -> Floats:
    """Cumulative within each run, and exactly 1 from its last possible entry on."""
    sizes, total = np.diff(first), np.cumsum(chances)
    edges = total - np.repeat(total[first[:-1]] - chances[first[:-1]], sizes)
    possible = np.cumsum(chances > 0)
    return np.where(possible == np.repeat(possible[first[1:] - 1], sizes), 1.0, edges)
