"""The table of learning methods, and the settings of one run as they are typed."""

import re
from typing import NamedTuple

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.expressions import evaluate, is_number
from mdpstudio.solvers.episodes import DEFAULT_LIMIT, LONGEST_LIMIT
from mdpstudio.solvers.learning import kernel as k
from mdpstudio.solvers.limits import typed_number, typed_whole
lazy from mdpstudio.solvers.learning.state import Rule

_MEAN = "1/n"
_RETURN, _NEXT_V, _BEST_Q = "R + γ G′", "R + γ V(S′)", "R + γ max_{a} Q(S′, a)"
_SIGNS = {"trace_decay": "λ", "planning": "n", "confidence": "c"}


class Learner(NamedTuple):
    name: str
    title: str
    target: int
    formula: str  # Its target, in symbols.
    choice: int = k.EPSILON_GREEDY
    alpha: str = "0.1"  # Its usual step size.
    setting: str = ""  # The field of a Plan that it alone has.
    is_on_policy: bool = False  # It seeks the best policy, but learns the values of its own.

    @property
    def controls(self) -> bool:
        """Whether it seeks the best policy, rather than evaluates one."""
        return self.choice != k.FOLLOW

    @property
    def is_monte_carlo(self) -> bool:
        return self.target in (k.FIRST_VISIT, k.EVERY_VISIT, k.MC_CONTROL)

    @property
    def is_bandit(self) -> bool:
        return self.target == k.BANDIT


LEARNERS = {
    each.name: each
    for each in (
        Learner(
            "mc", _("Monte Carlo evaluation, first visit"), k.FIRST_VISIT, _RETURN, k.FOLLOW, _MEAN
        ),
        Learner(
            "mc-every-visit",
            _("Monte Carlo evaluation, every visit"),
            k.EVERY_VISIT,
            _RETURN,
            k.FOLLOW,
            _MEAN,
        ),
        Learner("td", "TD(0)", k.TD, _NEXT_V, k.FOLLOW),
        Learner("td-lambda", "TD(λ)", k.TD, _NEXT_V, k.FOLLOW, setting="trace_decay"),
        Learner(
            "mc-control",
            _("Monte Carlo control"),
            k.MC_CONTROL,
            _RETURN,
            alpha=_MEAN,
            is_on_policy=True,
        ),
        Learner("sarsa", "Sarsa", k.SARSA, "R + γ Q(S′, A′)", is_on_policy=True),
        Learner(
            "expected-sarsa",
            _("Expected Sarsa"),
            k.EXPECTED_SARSA,
            "R + γ Σ_{a} π(a | S′) Q(S′, a)",
            is_on_policy=True,
        ),
        Learner("q-learning", _("Q-learning"), k.Q_LEARNING, _BEST_Q),
        Learner(
            "double-q-learning",
            _("Double Q-learning"),
            k.DOUBLE_Q,
            "R + γ Q_2(S′, argmax_{a} Q_1(S′, a))",
        ),
        Learner("dyna-q", "Dyna-Q", k.Q_LEARNING, _BEST_Q, setting="planning"),
        Learner("epsilon-greedy", _("Bandit: ε-greedy"), k.BANDIT, "R", alpha=_MEAN),
        Learner("optimistic", _("Bandit: optimistic start"), k.BANDIT, "R"),
        Learner("ucb", _("Bandit: UCB"), k.BANDIT, "R", k.UCB, _MEAN, "confidence"),
        Learner("thompson", _("Bandit: Thompson sampling"), k.BANDIT, "R", k.THOMPSON, _MEAN),
    )
}
OPTIMISTIC = LEARNERS["optimistic"]


class Plan(NamedTuple):
    """A blank stands for the method's usual number."""

    method: str = "q-learning"
    alpha: str = ""
    epsilon: str = ""
    trace_decay: str = "0.8"
    planning: str = "10"
    confidence: str = "1"
    initial: str = ""
    exploring_starts: bool = False
    limit: str = str(DEFAULT_LIMIT)
    seed: str = "0"

    @property
    def learner(self) -> Learner:
        if self.method not in LEARNERS:
            message = _('There is no method "{name}". Choose from: {names}.')
            raise InputError(message.format(name=self.method, names=", ".join(LEARNERS)))
        return LEARNERS[self.method]

    @property
    def alpha_text(self) -> str:
        return self.alpha or self.learner.alpha

    @property
    def epsilon_text(self) -> str:
        return self.epsilon or ("0" if self.learner is OPTIMISTIC else "0.1")

    @property
    def title(self) -> str:
        """With the numbers that matter to its method."""
        learner, parts = self.learner, [f"α = {self.alpha_text}"]
        if learner.choice == k.EPSILON_GREEDY:
            parts.append(f"ε = {self.epsilon_text}")
        if learner.setting:
            parts.append(f"{_SIGNS[learner.setting]} = {getattr(self, learner.setting)}")
        if self.initial:
            parts.append(_("starting from {value}").format(value=self.initial))
        if self.exploring_starts and not learner.is_bandit:
            parts.append(_("exploring starts"))
        return f"{learner.title}, {', '.join(parts)}"

    def rule(self) -> Rule:
        """Raises InputError for any setting that cannot be used."""
        learner, (epsilon, decay) = self.learner, _schedule(self.epsilon_text)
        own = {
            "trace_decay": typed_number(self.trace_decay, "λ", 0, 1),
            "planning": typed_whole(self.planning, _("The number of planning steps"), 0, 1000),
            "confidence": typed_number(self.confidence, "c", 0, 1e6),
        }
        typed_whole(self.seed, _("The seed"), 0, 10**18)
        typed_number(self.initial or "0", _("The starting value"), -1e15, 1e15)
        is_mean = self.alpha_text.replace(" ", "").casefold() == _MEAN
        if not is_mean and not (is_number(self.alpha_text) and 0 < evaluate(self.alpha_text) <= 1):
            raise InputError(_("α must be 1/n, or a number above 0 and at most 1."))
        used = {name: value if name == learner.setting else 0 for name, value in own.items()}
        return Rule(
            target=learner.target,
            choice=learner.choice,
            alpha=0.0 if is_mean else float(evaluate(self.alpha_text)),
            epsilon=epsilon,
            decay=decay,
            trace_decay=float(used["trace_decay"]),
            planning=int(used["planning"]),
            confidence=float(used["confidence"]),
            exploring_starts=bool(self.exploring_starts) and not learner.is_bandit,
            limit=typed_whole(self.limit, _("The limit on an episode's steps"), 1, LONGEST_LIMIT),
        )


def _schedule(text: str) -> tuple[float, float]:
    """ε in the first episode, and the factor for each one after it; 0 for ε / k."""
    text = text.replace(" ", "")
    falling = re.fullmatch(r"(?:(.+)[*·×])?(.+)\^k", text)
    if text.endswith("/k"):
        parts = text[:-2], "0"
    elif falling:
        parts = falling[1] or "1", falling[2]
    else:
        parts = text, "1"
    if not all(is_number(part) and 0 <= evaluate(part) <= 1 for part in parts) or (
        falling and not evaluate(parts[1])
    ):
        raise InputError(
            _(
                "Write ε as a number from 0 to 1, or as it falls with the episode k: 1/k, or "
                "0.5*0.99^k."
            )
        )
    first, factor = (float(evaluate(part)) for part in parts)
    return first * (factor if falling else 1), factor
