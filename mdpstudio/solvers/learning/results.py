"""What learning returns: one run's estimates, or the curves of many seeds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from mdpstudio.errors import InputError, StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.model import Floats, Model
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import as_floats
from mdpstudio.solvers.episodes import MOST_EPISODES
from mdpstudio.solvers.learning.course import (
    Course,
    Goal,
    Lesson,
    Progress,
    Truth,
    has_lone_pulls,
    is_bandit,
)
from mdpstudio.solvers.learning.plans import Plan
from mdpstudio.solvers.limits import require_whole
from mdpstudio.solvers.solution import Solution, state_index

MOST_SEEDS = 10_000


@dataclass(frozen=True, eq=False, repr=False)
class Learning:
    lesson: Lesson

    def __repr__(self) -> str:
        return f"Learning(values={self.values}, episodes={self.episodes}, error={self.error:.3g})"

    @property
    def model(self) -> Model:
        return self.lesson.course.model

    @property
    def method(self) -> str:
        return self.lesson.course.plan.method

    @property
    def discount(self) -> float:
        return float(self.model.discount)

    @property
    def episodes(self) -> int:
        return self.lesson.episodes

    @property
    def steps(self) -> int:
        return self.lesson.steps

    @property
    def cut(self) -> int:
        return self.lesson.cut

    @property
    def values(self) -> Floats:
        """The estimates, in the order of model.states."""
        return self.lesson.values

    @property
    def true_values(self) -> Floats:
        return self.lesson.course.truth.v

    @property
    def visits(self) -> dict[str, int]:
        return dict(zip(self.model.states, self.lesson.visits.tolist(), strict=True))

    @property
    def returns(self) -> Floats:
        return self.lesson.returns

    @property
    def errors(self) -> Floats:
        """After each episode, the root mean square distance from the true values."""
        return self.lesson.errors

    @property
    def error(self) -> float:
        return self.lesson.error

    @property
    def regret(self) -> Floats | None:
        return self.lesson.regret if self.lesson.course.plan.learner.is_bandit else None

    @property
    def q(self) -> dict[str, dict[str, float]] | None:
        """None for a method that evaluates a policy."""
        if not self.lesson.course.plan.learner.controls:
            return None
        model, q = self.model, self.lesson.q.tolist()
        acting = [s for s in range(len(model.states)) if model.actions[model.first_row[s]]]
        return {
            model.states[s]: {model.actions[row]: q[row] for row in model.rows(s)} for s in acting
        }

    @property
    def policy(self) -> dict[str, str] | None:
        """Greedy in q. Of tied actions, the first."""
        q, best = self.q, min if self.model.minimise else max
        if q is None:
            return None
        return {state: best(own, key=own.__getitem__) for state, own in q.items()}

    @property
    def notices(self) -> tuple[str, ...]:
        return (*self.model.notices, *remarks(self.lesson))

    def value(self, state: str | int) -> float:
        return float(self.values[state_index(self.model, state)])


class Curves(NamedTuple):
    """Over the seeds, after each episode: means, and half the width of their 95% intervals."""

    title: str
    discount: Fraction
    seeds: int
    mean: dict[str, Floats]
    margin: dict[str, Floats]


def usual_method(model: Model) -> str:
    if is_bandit(model) and has_lone_pulls(model):
        return "epsilon-greedy"
    return "q-learning" if model.has_choices else "td"


def course_for(
    policy: Policy, start: Floats, plan: Plan, solve: Callable[[str], Solution]
) -> Course:
    """`solve` gives a policy's true values, by its name."""
    model = policy.model
    truth = Truth(np.full(len(model.states), np.nan), np.full(len(model.r), np.nan))
    if not plan.learner.is_bandit:
        with suppress(StudioError):  # It can be learnt all the same.
            found = solve(OPTIMAL if plan.learner.controls else policy.name)
            truth = Truth(as_floats(found.values), as_floats(found.row_values))
    return Course(policy, start, plan, truth)


def learnt(course: Course, episodes: int, progress: Progress | None = None) -> Learning:
    require_whole(episodes, _("The number of episodes"), 1, MOST_EPISODES)

    def passing(lesson: Lesson) -> None:
        if progress:
            progress(lesson.episodes, episodes)

    lesson = course.beginning().until(Goal(episodes=episodes), passing)
    if lesson.episodes < episodes:
        raise InputError(_too_long(lesson))
    return Learning(lesson)


def compared(
    courses: Sequence[Course], seeds: int, episodes: int, progress: Progress | None = None
) -> list[Curves]:
    """Each course runs on the same seeds, from its plan's on."""
    require_whole(episodes, _("The number of episodes"), 1, MOST_EPISODES)
    require_whole(seeds, _("The number of seeds"), 1, MOST_SEEDS)
    found = []
    for place, course in enumerate(courses):
        names = ["return", "error"] + (["regret"] if course.plan.learner.is_bandit else [])
        mean, squares = np.zeros((2, len(names), episodes))
        for count in range(1, seeds + 1):
            first = course.beginning(int(evaluate(course.plan.seed)) + count - 1)
            lesson = first.until(Goal(episodes=episodes), is_long=seeds * episodes > 2000)
            if lesson.episodes < episodes:
                raise InputError(_too_long(lesson))
            x = np.array([lesson.returns, lesson.errors, lesson.regret][: len(names)])
            with np.errstate(all="ignore"):  # A run may diverge.
                step = x - mean  # Welford's sums, which a large mean does not drown.
                mean += step / count
                squares += step * (x - mean)
            if progress:
                progress(place * seeds + count, len(courses) * seeds)
        margin = stdtrit(seeds - 1, 0.975) * np.sqrt(squares / max(seeds - 1, 1) / seeds)
        found.append(
            Curves(
                _title(course),
                course.model.discount,
                seeds,
                *[dict(zip(names, each, strict=True)) for each in (mean, margin)],
            )
        )
    return found


def remarks(lesson: Lesson) -> list[str]:
    """Why the estimates may differ from the true values."""
    course, found = lesson.course, []
    rule, live = course.rule, ~course.model.terminal
    if lesson.has_diverged:
        found.append(_("The estimates have diverged, since traces add up. Lower α or λ."))
    if course.plan.learner.is_bandit and not has_lone_pulls(course.model):
        found.append(
            _(
                "A bandit counts one step's reward alone, but here a choice affects what follows."
                " Use Q-learning."
            )
        )
    if np.isinf(course.truth.v).any():
        found.append(
            _(
                "Some true values are infinite. No estimate reaches them, and the error leaves "
                "them out."
            )
        )
    if lesson.cut:
        text = ngettext(
            "{n} episode was cut at step {limit}. The estimate there stands in for the rest.",
            "{n} episodes were cut at step {limit}. The estimate there stands in for the rest.",
            lesson.cut,
        )
        found.append(text.format(n=lesson.cut, limit=rule.limit))
    if lesson.episodes >= 100 and (unseen := int((live & (lesson.visits == 0)).sum())):
        text = ngettext(
            "{n} state has never been visited, and keeps its starting value.",
            "{n} states have never been visited, and keep their starting values.",
            unseen,
        )
        found.append(text.format(n=unseen))
    is_on_policy = course.plan.learner.is_on_policy
    if is_on_policy and rule.epsilon and rule.decay == 1 and course.model.has_choices:
        found.append(
            _(
                "It learns the values of its own exploring policy, so with a constant ε it stays "
                "short of the best."
            )
        )
    return found


def _title(course: Course) -> str:
    """Methods that evaluate and methods that control are measured against different values."""
    if course.plan.learner.controls or not course.model.has_choices:
        return course.plan.title
    return _("{method}, policy {name}").format(method=course.plan.title, name=course.policy.name)


def _too_long(lesson: Lesson) -> str:
    return _("That is more than {n} steps in all. Ask for fewer or shorter episodes.").format(
        n=lesson.steps
    )
