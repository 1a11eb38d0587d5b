"""Sampled episodes beside the value that they estimate: the result of `simulate`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.model import Floats
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.episodes import Episodes, sample
from mdpstudio.solvers.true_values import true_values

_NEGLIGIBLE = 1e-9


class Trajectory(NamedTuple):
    states: list[str]
    actions: list[str]
    rewards: list[float]  # One for each step, then a terminal state's own.
    total: float  # The return.
    cut: bool


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    sampled: Episodes
    followed: Policy
    start: Floats
    seed: int
    limit: int
    value: float | None  # What the mean return estimates; None if that is not known.

    def __repr__(self) -> str:
        return f"Simulation(episodes={len(self.sampled)}, mean_return={self.mean_return})"

    @property
    def policy(self) -> str:
        return self.followed.name

    @property
    def discount(self) -> float:
        return float(self.sampled.model.discount)

    @property
    def returns(self) -> Floats:
        return self.sampled.returns

    @property
    def mean_return(self) -> float:
        return float(self.sampled.estimate.mean[-1])

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the mean."""
        margin = float(self.sampled.estimate.margin[-1])
        return self.mean_return - margin, self.mean_return + margin

    @property
    def cut(self) -> int:
        return int(self.sampled.cut.sum())

    @cached_property
    def episodes(self) -> list[Trajectory]:
        return list(map(self.episode, range(len(self.sampled))))

    def episode(self, number: int) -> Trajectory:
        model, episode = self.sampled.model, self.sampled[number]
        return Trajectory(
            [model.states[state] for state in episode.states(model)],
            [model.actions[row] for row in model.row_of[list(episode.arrows)].tolist()],
            episode.rewards(model),
            float(self.returns[number]),
            bool(self.sampled.cut[number]),
        )

    @property
    def notices(self) -> tuple[str, ...]:
        return (*self.sampled.model.notices, *self.remarks(len(self.sampled)))

    def remarks(self, count: int) -> list[str]:
        """On the first so many episodes."""
        model, found = self.sampled.model, []
        if not model.start.any() and self.start[model.terminal.argmin()]:
            text = _('No state is marked as the start, so episodes begin in "{state}".')
            found.append(text.format(state=model.states[self.start.argmax()]))
        if cut := int(self.sampled.cut[:count].sum()):
            text = ngettext(
                "{n} episode was cut at {limit} steps.",
                "{n} episodes were cut at {limit} steps.",
                cut,
            )
            if float(model.discount) ** self.limit > _NEGLIGIBLE and model.reward.any():
                text += " " + _("The mean leaves out what comes later, so it may miss the value.")
            found.append(text.format(n=cut, limit=self.limit))
        return found


def simulate_policy(policy: Policy, start: Floats, count: int, seed: int, limit: int) -> Simulation:
    sampled = sample(policy, start, count, seed, limit)
    return Simulation(sampled, policy, start, seed, limit, _start_value(policy, start))


def rediscounted(simulation: Simulation, policy: Policy) -> Simulation:
    """The same episodes, for the same policy in a model that differs only in its discount."""
    sampled = replace(simulation.sampled, model=policy.model)
    value = _start_value(policy, simulation.start)
    return replace(simulation, sampled=sampled, followed=policy, value=value)


def _start_value(policy: Policy, start: Floats) -> float | None:
    try:
        values = true_values(policy.model, policy).values[start > 0]
    except StudioError:  # Sampling is what is left for a model that cannot be solved.
        return None
    return None if np.inf in values and -np.inf in values else float(values @ start[start > 0])
