"""One state's backup as exact data, which can be varied and worked out again.

q(a) = r(a) + γ · Σ p · v(s′) − ρ, and v is the best q, or their mean under a policy.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from mdpstudio.model.model import Model
from mdpstudio.model.numerals import MINUS
from mdpstudio.model.policy import Policy
from mdpstudio.teaching.spans import given

Values = Mapping[int, Fraction]
Combine = Callable[[Sequence[Fraction]], Fraction]


class Outcome(NamedTuple):
    target: int
    probability: Fraction
    reward: Fraction


class Option(NamedTuple):
    """One action. Its expected reward stands apart, so that a slip can weigh it differently."""

    row: int
    outcomes: tuple[Outcome, ...]
    reward: Fraction
    chance: Fraction | None = None  # The policy's.

    @staticmethod
    def of(model: Model, row: int, policy: Policy | None = None) -> Option:
        exact, targets = model.exact_row(row), model.target[model.arrows(row)].tolist()
        numbers = map(as_printed, exact.probabilities), map(as_printed, exact.rewards)
        outcomes = tuple(map(Outcome, targets, *numbers, strict=True))
        reward = sum([o.probability * o.reward for o in outcomes], Fraction(0))
        option = Option(row, outcomes, reward, as_printed(policy.of_row(row)) if policy else None)
        return option._replace(reward=outcomes[0].reward) if option.pays_alike else option

    @property
    def pays_alike(self) -> bool:
        return len({outcome.reward for outcome in self.outcomes}) == 1


class Backup(NamedTuple):
    state: int
    options: tuple[Option, ...]
    discount: Fraction
    values: Values
    combine: Combine | None  # None for the mean under the policy.
    gain: Fraction | None = None  # ρ, in relative value iteration.
    halfway_from: Fraction | None = None  # The old value, if only half a step is taken.

    @property
    def targets(self) -> list[int]:
        return sorted({each.target for option in self.options for each in option.outcomes})

    def q(self) -> list[Fraction]:
        return [
            option.reward
            + self.discount * sum(o.probability * self.values[o.target] for o in option.outcomes)
            - (self.gain or 0)
            for option in self.options
        ]

    def value(self) -> Fraction:
        q = self.q()
        if self.combine:
            v = self.combine(q)
        else:
            terms = [(option.chance or 0) * x for option, x in zip(self.options, q, strict=True)]
            v = total(terms)
        return v if self.halfway_from is None else (v + self.halfway_from) / 2

    def best_rows(self) -> frozenset[int]:
        q = self.q()
        best = self.combine(q) if self.combine else None
        return frozenset(o.row for o, x in zip(self.options, q, strict=True) if x == best)


def backup_of(
    model: Model, rows: Sequence[int], values: Values, policy: Policy | None = None
) -> Backup:
    """Over these actions of one state."""
    options = tuple(Option.of(model, row, policy) for row in rows)
    combine = None if policy else min if model.minimise else max
    return Backup(int(model.owner[rows[0]]), options, as_printed(model.discount), values, combine)


def exact_outcome(model: Model, arrow: int) -> Outcome:
    row = int(model.row_of[arrow])
    exact, place = model.exact_row(row), arrow - int(model.first_arrow[row])
    return Outcome(int(model.target[arrow]), exact.probabilities[place], exact.rewards[place])


def parallel_arrows(model: Model, arrow: int) -> list[int]:
    """Those of its action that reach its target, itself included."""
    own = model.arrows(int(model.row_of[arrow]))
    alike = model.target[own] == model.target[arrow]
    arrows: list[int] = (own.start + alike.nonzero()[0]).tolist()
    return arrows


def as_printed(number: Fraction) -> Fraction:
    """One of the model's own numbers, as a reader of the question knows it."""
    return read_back(given(number).text)


def read_back(text: str) -> Fraction:
    return Fraction(text.removeprefix("≈").replace(MINUS, "-"))


def total(terms: Sequence[Fraction]) -> Fraction:
    return sum(terms, Fraction(0))


def mean(terms: Sequence[Fraction]) -> Fraction:
    return total(terms) / len(terms)


def terminal_value(model: Model, state: int) -> Fraction:
    return as_printed(model.exact_row(int(model.first_row[state])).r)


def own_reward(model: Model, state: int) -> Fraction:
    """What the drawing writes on the state: in a reward process, what every arrow pays."""
    row = int(model.first_row[state])
    exact = model.exact_row(row)
    is_alike = not model.actions[row] and len(set(exact.rewards)) == 1
    return as_printed(exact.r if is_alike else exact.of_state)
