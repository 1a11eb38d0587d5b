"""Some of a chain's states, cut out to be solved alone."""

from typing import Any, NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from mdpstudio.model.model import Ints
from mdpstudio.solvers.bellman import Numbers


class Part(NamedTuple):
    """The arrows that leave states 0 to n - 1. Targets from n up are absorbing exits."""

    n: int
    exits: int
    source: Ints
    target: Ints
    p: Numbers

    def moving(self) -> Part:
        """Without loops: float methods sum what leaves, as 1 - what stays could round to 0."""
        away = self.source != self.target
        return Part(self.n, self.exits, self.source[away], self.target[away], self.p[away])

    def matrix(self) -> Any:
        return csr_array((self.p, (self.source, self.target)), shape=(self.n, self.n + self.exits))

    def entering(self) -> Numbers:
        """The chance of each exit in one step from each state."""
        chances = np.zeros((self.n, self.exits), self.p.dtype)
        out = self.target >= self.n
        np.add.at(chances, (self.source[out], self.target[out] - self.n), self.p[out])
        return chances
