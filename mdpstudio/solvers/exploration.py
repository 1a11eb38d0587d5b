"""Bounds on the start's value in a model that may be infinite, from the part that matters most.

Whatever lies beyond the explored states is worth between −M / (1 − γ) and M / (1 − γ), where M
bounds the rewards. Solving the explored part with each of those gives a lower and an upper bound.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse.csgraph import dijkstra

from mdpstudio.errors import InputError, ModelError
from mdpstudio.i18n import _
from mdpstudio.model.columns import Columns
from mdpstudio.model.document import Document
from mdpstudio.model.flat_compiling import compile_columns
from mdpstudio.model.model import Floats, Ints
from mdpstudio.model.names import LONGEST_NAME, clean_text
from mdpstudio.model.rule import beyond_bound, bound_of, moves_from
from mdpstudio.model.validation import discount_of
from mdpstudio.solvers.bellman import as_floats
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.solvers.graphs import graph_of
from mdpstudio.solvers.solution import Solution
from mdpstudio.solvers.true_values import true_values

MOST_ARROWS = 5_000_000

Moves = Callable[[Any], Iterable[tuple[Any, Hashable, Any, Any]]]


class Endless(NamedTuple):
    """`moves(s)` yields each action, next state, probability and reward; none, if s is terminal."""

    start: Hashable
    moves: Moves
    discount: Fraction
    reward_bound: float
    minimise: bool = False


def endless_of(document: Document) -> Endless:
    """Of a valid one that has a rule."""
    rule, scope = document.rule, document.scope
    assert rule
    moves, bound = partial(moves_from, rule, scope), float(bound_of(rule, scope))
    return Endless(0, moves, discount_of(document), bound, document.objective == "minimise")


class Explored(NamedTuple):
    """The start is state 0."""

    columns: Columns  # The frontier's states have no arrows.
    frontier: Ints
    lower: Floats
    upper: Floats
    wary: Solution  # With the worst that can lie beyond. Its policy earns at least its values.


class _Map:
    def __init__(self, model: Endless) -> None:
        self._model = model
        self.states: list[Hashable] = []
        self.names: dict[str, None] = {}
        self._index: dict[Hashable, int] = {}
        self.frontier: set[int] = set()
        self._actions: dict[str, int] = {}
        self.arrows: list[tuple[int, int, int, float, float]] = []
        self._number(model.start)

    def expand(self, state: int) -> list[tuple[int, float]]:
        """Returns each next state with its probability."""
        self.frontier.remove(state)
        first, bound = len(self.arrows), self._model.reward_bound
        for move in self._model.moves(self.states[state]) or ():
            try:
                action, following, p, reward = move
                p, reward, name = float(p), float(reward), "" if action is None else str(action)
                target = self._number(following) if p else 0
            except TypeError, ValueError:
                message = _(
                    "A move must be an action, a hashable next state, a probability and a reward."
                )
                raise self._fault(state, message) from None
            if p and not abs(reward) <= bound:
                raise self._fault(state, beyond_bound(reward, bound))
            if len(self.arrows) - first > MOST_ARROWS:
                raise self._fault(state, _("It has too many moves."))
            if p:
                number = self._actions.setdefault(clean_text(name), len(self._actions))
                self.arrows.append((state, number, target, p, reward))
        return [(target, p) for _s, _a, target, p, _r in self.arrows[first:]]

    def columns(self) -> Columns:
        table = np.array(self.arrows).reshape(-1, 5).T
        source, action, target = table[:3].astype(np.intp)
        return Columns(
            states=list(self.names),
            actions=list(self._actions) or [""],
            source=source,
            action=action,
            target=target,
            probability=table[3],
            reward=table[4],
            start={0: ""},
            discount=str(self._model.discount),
            minimise=self._model.minimise,
        )

    def _number(self, state: Hashable) -> int:
        if state not in self._index:
            self._index[state] = number = len(self.states)
            self.states.append(state)
            name = clean_text(str(state))[: LONGEST_NAME - 12]
            self.names[name if name and name not in self.names else f"{name} #{number}"] = None
            self.frontier.add(number)
        return self._index[state]

    def _fault(self, state: int, reason: str) -> ModelError:
        place = _('"{state}"').format(state=self.states[state])
        return ModelError(_("{place}: {reason}").format(place=place, reason=reason))


def explore(model: Endless, tolerance: float) -> Iterator[Explored]:
    """Each round explores a fifth more, where the hopeful policy is likeliest to get to soon."""
    if not model.discount < 1:
        raise InputError(_("Bounds on an endless model need a discount below 1."))
    gamma, known = float(model.discount), _Map(model)
    far = math.nextafter(model.reward_bound / float(1 - model.discount), math.inf)
    queue = [(0.0, 0)]
    while queue and len(known.arrows) < MOST_ARROWS:
        for _state in range(1 + len(known.states) // 5):
            checkpoint()
            while queue and queue[0][1] not in known.frontier:
                heappop(queue)
            if queue:
                distance, state = heappop(queue)
                for target, p in known.expand(state):
                    heappush(queue, (distance - math.log(max(gamma * p, 1e-300)), target))
        columns, frontier = known.columns(), np.array(sorted(known.frontier), np.intp)
        beyond = np.bincount(frontier, minlength=len(known.states)).astype(float) * far
        low, high = (
            true_values(compile_columns(replace(columns, state_reward=x)), None, tolerance / 10)
            for x in (-beyond, beyond)
        )
        lower = np.nextafter(as_floats(low.values) - low.error_bound, -np.inf)
        upper = np.nextafter(as_floats(high.values) + high.error_bound, np.inf)
        hopeful, wary = (low, high) if model.minimise else (high, low)
        yield Explored(columns, frontier, lower, upper, wary)
        if upper[0] - lower[0] <= tolerance or high.values[0] == low.values[0]:
            return
        queue = _nearest(hopeful, frontier, gamma)


def _nearest(hopeful: Solution, frontier: Ints, gamma: float) -> list[tuple[float, int]]:
    """The frontier, by −log of the discounted chance of the policy's likeliest way there."""
    model = hopeful.model
    taken, n = hopeful.followed.taken[model.row_of], len(model.states)
    ways = graph_of(n, model.source[taken], model.target[taken], model.probability[taken])
    ways.data = 1e-12 - np.log(np.clip(gamma * ways.data, 1e-300, 1))
    distances = dijkstra(ways, indices=[0], min_only=True)[frontier].tolist()
    queue = [pair for pair in zip(distances, frontier.tolist(), strict=True) if pair[0] < math.inf]
    heapify(queue)
    return queue
