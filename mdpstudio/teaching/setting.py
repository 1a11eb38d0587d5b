"""What the user has asked the solver to show, and the run that answers it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from mdpstudio.model.document import Document, StateId
from mdpstudio.model.expressions import evaluate, is_number
from mdpstudio.model.names import OPTIMAL, UNIFORM
from mdpstudio.model.numerals import exact_text
from mdpstudio.model.scene import Scene
from mdpstudio.solvers.methods import EVALUATING, METHODS, VALUE_ITERATION, Criterion, Method
from mdpstudio.solvers.run import MOST_SWEEPS, Run
from mdpstudio.solvers.sweep import Options
from mdpstudio.teaching.atlas import Atlas
lazy from mdpstudio.solvers.solving import given_policy, solve_directly

_SWEEP_BUDGET = 2e8  # Arrows times sweeps.


class Setting(NamedTuple):
    method: Method = VALUE_ITERATION
    policy: str = OPTIMAL
    options: Options = Options()
    starts: Mapping[StateId, Fraction] = frozendict()

    @staticmethod
    def of(scene: Scene, document: Document) -> Setting:
        starts = {name: evaluate(text) for name, text in scene.starting_values if is_number(text)}
        options = Options(scene.horizon, scene.evaluations, starts.pop("", Fraction(0)))
        states = document.states.items() if starts else ()
        own = {key: starts[state.name] for key, state in states if state.name in starts}
        return Setting(METHODS.get(scene.method, VALUE_ITERATION), scene.policy, options, own)

    def written_in(self, scene: Scene, document: Document) -> Scene:
        options, states = self.options, document.states
        starts = {states[key].name: v for key, v in self.starts.items() if key in states}
        starts |= {"": options.start} if options.start else {}
        return replace(
            scene,
            method=self.method.name,
            horizon=options.horizon,
            evaluations=options.evaluations,
            starting_values=tuple((name, exact_text(v)) for name, v in starts.items()),
        )

    def with_method(self, method: Method) -> Setting:
        """Value iteration seeks the best policy, and evaluation needs a given one."""
        policy = OPTIMAL if method in EVALUATING else self.policy
        if method in EVALUATING.values() and policy == OPTIMAL:
            policy = UNIFORM
        return self._replace(method=method, policy=policy)

    def with_policy(self, policy: str) -> Setting:
        seeking = {evaluating: method for method, evaluating in EVALUATING.items()}
        other = seeking if policy == OPTIMAL else EVALUATING
        return self._replace(method=other.get(self.method, self.method), policy=policy)

    @property
    def first_policy(self) -> str:
        """The one on show before anything is solved."""
        return UNIFORM if self.method.improves and self.policy == OPTIMAL else self.policy

    @property
    def average(self) -> bool:
        return self.method.criterion is Criterion.AVERAGE

    def run(self, atlas: Atlas, exact: bool) -> Run:
        model, method = atlas.model, self.method
        starts = {atlas.index[key]: v for key, v in self.starts.items() if key in atlas.index}
        options, given = self.options._replace(starts=starts), given_policy(model, self.policy)
        if method.criterion is Criterion.HORIZON:
            truth = solve_directly(model, given, method.criterion, options, exact)
        else:
            truth = atlas.solution(OPTIMAL if method.improves else self.policy, exact, self.average)
        affordable = max(int(_SWEEP_BUDGET / len(model.target)), 100)
        most = min(MOST_SWEEPS, affordable)
        return Run(truth, method, most_sweeps=most, options=options, first_policy=given)
