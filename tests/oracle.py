"""True answers by brute force in exact fractions. It imports nothing from the product.

Every deterministic policy is evaluated by Gauss-Jordan elimination. Discount 1 is replaced by
1 - 1e-60, which is the definition of the limit: a gain g shows as g * 1e60, and a finite value is
off by about 1e-60 times the square of the time that the chain takes to settle.
"""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple

SLACK = Fraction(1, 10**25)  # Far above the oracle's own error, far below a double's.
_NEARLY_ONE = 1 - Fraction(1, 10**60)
_INFINITE = 10**30

Values = dict[str, Fraction]
Policy = dict[str, str] | dict[str, dict[str, Fraction]]


class Outcome(NamedTuple):
    target: str
    probability: Fraction
    reward: Fraction


@dataclass(frozen=True)
class Story:
    """A process as plain data. A state without actions is terminal."""

    actions: dict[str, dict[str, list[Outcome]]]
    discount: Fraction
    state_rewards: dict[str, Fraction] = field(default_factory=dict)
    action_rewards: dict[tuple[str, str], Fraction] = field(default_factory=dict)
    minimise: bool = False

    @property
    def acting(self) -> list[str]:
        return [state for state, actions in self.actions.items() if actions]

    @property
    def uniform(self) -> Policy:
        return {
            state: dict.fromkeys(self.actions[state], Fraction(1, len(self.actions[state])))
            for state in self.acting
        }


class Optimum(NamedTuple):
    values: Values
    best_actions: dict[str, set[str]]


def limit(value: Fraction) -> Fraction | float:
    """What a value from this module stands for: itself, or an infinity."""
    if abs(value) > _INFINITE:
        return math.inf if value > 0 else -math.inf
    return value


def distance(found: Fraction | float, true: Fraction) -> Fraction | float:
    """How far a result is from a value of this module's, beyond this module's own error."""
    goal = limit(true)
    if math.isinf(found) or math.isinf(goal):
        return 0 if found == goal else math.inf
    return max(abs(Fraction(found) - goal) - SLACK, 0)


def q_value(story: Story, state: str, action: str, values: Values) -> Fraction:
    return _backup(_below_one(story), state, action, values)


def evaluate(story: Story, policy: Policy) -> Values:
    """Solve v = r + gamma P v, where the row of P is zero for a terminal state."""
    story = _below_one(story)
    column = {state: i for i, state in enumerate(story.actions)}
    nothing = dict.fromkeys(column, Fraction(0))
    matrix = []
    for state in column:
        row = [Fraction(other == state) for other in column] + [Fraction(0)]
        if not story.actions[state]:
            row[-1] += story.state_rewards.get(state, 0)
        choice = policy.get(state, {})
        for action, chance in ({choice: 1} if isinstance(choice, str) else choice).items():
            row[-1] += chance * _backup(story, state, action, nothing)
            for target, probability, _reward in story.actions[state][action]:
                row[column[target]] -= chance * story.discount * probability
        matrix.append(row)
    # The matrix is diagonally dominant, so no pivot is zero.
    for i in column.values():
        matrix[i] = pivot = [entry / matrix[i][i] for entry in matrix[i]]
        for j, row in enumerate(matrix):
            if j != i and row[i]:
                matrix[j] = [a - row[i] * b if b else a for a, b in zip(row, pivot, strict=True)]
    return {state: matrix[i][-1] for state, i in column.items()}


def optimum(story: Story) -> Optimum:
    """A policy is optimal if it has the best value (at 1: gain, then bias) in every state."""
    choices = product(*[story.actions[state] for state in story.acting])
    policies = [dict(zip(story.acting, choice, strict=True)) for choice in choices]
    earned = [evaluate(story, policy) for policy in policies]
    best = min if story.minimise else max
    values = {state: best(each[state] for each in earned) for state in story.actions}
    optimal = [
        policy
        for policy, each in zip(policies, earned, strict=True)
        if all(abs(each[state] - values[state]) <= SLACK for state in values)
    ]
    return Optimum(values, {s: {policy[s] for policy in optimal} for s in story.acting})


def gain_and_bias(story: Story, policy: Policy | None = None) -> tuple[Values, Values]:
    """Of a policy, or the best. Two discounts give both terms of v = g / (1 - gamma) + h."""
    gap = 1 - _NEARLY_ONE
    near, far = (
        optimum(each).values if policy is None else evaluate(each, policy)
        for each in (replace(story, discount=1 - gap), replace(story, discount=1 - 2 * gap))
    )
    return {s: 2 * gap * (near[s] - far[s]) for s in near}, {s: 2 * far[s] - near[s] for s in near}


def earned_by_step(story: Story, plan: dict[str, list[str]], steps: int) -> Values:
    """What it pays to take each state's first action now, its second next, and so on."""
    values = sweeps(story, 0)[0]
    for time in reversed(range(steps)):
        values = values | {s: _backup(story, s, plan[s][time], values) for s in story.acting}
    return values


def sweeps(
    story: Story,
    count: int,
    in_place: bool = False,
    policy: dict[str, dict[str, Fraction]] | None = None,
    start: Values | None = None,
) -> tuple[Values, dict[str, Values]]:
    """The values and the q-values of the last of so many sweeps, by default from zero."""
    values = {
        state: Fraction(((start or {}) if actions else story.state_rewards).get(state, 0))
        for state, actions in story.actions.items()
    }
    q = {}
    for _sweep in range(count):
        read = values if in_place else dict(values)
        for state in story.acting:
            q[state] = {a: _backup(story, state, a, read) for a in story.actions[state]}
            if policy is None:
                values[state] = (min if story.minimise else max)(q[state].values())
            else:
                values[state] = sum(p * q[state][a] for a, p in policy[state].items())
    return values, q


def _below_one(story: Story) -> Story:
    return replace(story, discount=_NEARLY_ONE) if story.discount == 1 else story


def _backup(story: Story, state: str, action: str, values: Values) -> Fraction:
    paid = story.state_rewards.get(state, 0) + story.action_rewards.get((state, action), 0)
    return paid + sum(
        probability * (reward + story.discount * values[target])
        for target, probability, reward in story.actions[state][action]
    )
