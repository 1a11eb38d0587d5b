"""Sampled episodes beside the value that they estimate: the result of `simulate`."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.episodes import MOST_EPISODES, Episodes
from mdpstudio.solvers.limits import require_whole
from mdpstudio.solvers.running_mean import RunningMean, running_mean
from mdpstudio.solvers.sampling import Sampler


class Trajectory(NamedTuple):
    states: list[str]
    actions: list[str]
    rewards: list[float]  # One for each step, then a terminal state's own.
    total: float  # The return.
    cut: bool


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    sampled: Episodes
    policy: str
    seed: int
    limit: int
    value: float | None  # What the mean return estimates; None if that is not known.
    notices: tuple[str, ...]

    def __repr__(self) -> str:
        return f"Simulation(episodes={len(self.sampled)}, mean_return={self.mean_return})"

    @property
    def discount(self) -> float:
        return float(self.sampled.model.discount)

    @property
    def returns(self) -> Floats:
        return self.sampled.returns

    @property
    def mean_return(self) -> float:
        return float(self._running.mean[-1])

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% confidence interval of the mean."""
        margin = float(self._running.margin[-1])
        return self.mean_return - margin, self.mean_return + margin

    @property
    def cut(self) -> int:
        return int(self.sampled.cut.sum())

    @cached_property
    def episodes(self) -> list[Trajectory]:
        return list(map(self.episode, self.sampled.numbers))

    def episode(self, number: int) -> Trajectory:
        model, episode = self.sampled.model, self.sampled[number]
        return Trajectory(
            [model.states[state] for state in episode.states(model)],
            [model.actions[row] for row in model.row_of[list(episode.arrows)].tolist()],
            episode.rewards(model),
            self.sampled.total(number),
            self.sampled.is_cut(number),
        )

    @cached_property
    def _running(self) -> RunningMean:
        return running_mean(self.returns)


def simulate_policy(policy: Policy, start: Floats, count: int, seed: int, limit: int) -> Simulation:
    require_whole(count, _("The number of episodes"), 1, MOST_EPISODES)
    sampler = Sampler(policy, start, seed, limit)
    sampled = sampler.episodes(range(count))
    notices = *policy.model.notices, *sampler.remarks(int(sampled.cut.sum()))
    return Simulation(sampled, policy.name, seed, limit, sampler.value, notices)
