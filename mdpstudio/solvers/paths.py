"""Many sample paths in continuous time, and their mean return."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from mdpstudio.errors import InputError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.model import Floats
from mdpstudio.model.policy import Policy
from mdpstudio.model.rates import Rates
from mdpstudio.solvers.continuous import jumps

MOST_JUMPS = 2_000_000


class Path(NamedTuple):
    states: list[str]
    times: list[float]  # At which each state was entered.
    total: float
    cut: bool


@dataclass(frozen=True, eq=False)
class Paths:
    episodes: list[Path]
    discount_rate: float
    policy: str
    seed: int
    limit: int

    @property
    def returns(self) -> Floats:
        return np.array([each.total for each in self.episodes])

    @property
    def mean_return(self) -> float:
        """NaN if some returns are +∞ and others −∞."""
        with np.errstate(invalid="ignore"):
            return float(self.returns.mean())

    @property
    def interval(self) -> tuple[float, float]:
        n, mean = len(self.episodes), self.mean_return
        if n < 2 or not np.isfinite(mean):
            return -np.inf, np.inf
        half = float(stdtrit(n - 1, 0.975) * self.returns.std(ddof=1) / n**0.5)
        return mean - half, mean + half

    @property
    def cut(self) -> int:
        return sum(each.cut for each in self.episodes)

    @property
    def notices(self) -> tuple[str, ...]:
        text = ngettext(
            "{n} episode was cut after {limit} jumps, so its return lacks the rest.",
            "{n} episodes were cut after {limit} jumps, so their returns lack the rest.",
            self.cut,
        )
        return (text.format(n=self.cut, limit=self.limit),) if self.cut else ()


def sample_paths(
    rates: Rates, followed: Policy, start: Floats, count: int, seed: int, limit: int
) -> Paths:
    if not (count >= 1 and limit >= 1 and count * limit <= MOST_JUMPS and seed >= 0):
        message = _(
            "Ask for at least one episode, a seed of 0 or more, and at most {n:,} jumps in all."
        )
        raise InputError(message.format(n=MOST_JUMPS))
    table, episodes = rates.table, []
    for number in range(count):
        stays = list(islice(jumps(rates, followed, start, (seed, number)), limit))
        states, times = [table.states[x.state] for x in stays], [x.began for x in stays]
        episodes.append(Path(states, times, stays[-1].gained, stays[-1].arrow >= 0))
    return Paths(episodes, float(rates.beta), followed.name, seed, limit)
