"""Large models to solve, as a row for each state and action."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import poisson

import mdpstudio


class Problem(NamedTuple):
    P: csr_array
    r: np.ndarray
    owner: np.ndarray  # The state of each row, ascending.
    gamma: float

    @property
    def first_row(self) -> np.ndarray:
        return np.searchsorted(self.owner, np.arange(self.P.shape[1]))

    @property
    def action(self) -> np.ndarray:
        return np.arange(len(self.r)) - self.first_row[self.owner]

    def ours(self) -> mdpstudio.Process:
        indices = {"s_indices": self.owner, "a_indices": self.action}
        return mdpstudio.from_arrays(self.P, self.r, self.gamma, **indices)

    def shuffled(self, seed: int) -> Problem:
        new = np.random.default_rng(seed).permutation(self.P.shape[1])
        rows = np.argsort(new[self.owner], kind="stable")
        P = csr_array((self.P.data, new[self.P.indices], self.P.indptr), self.P.shape)[rows]
        P.sort_indices()
        return Problem(P, self.r[rows], new[self.owner][rows], self.gamma)


def even(target: np.ndarray, p: np.ndarray, r: np.ndarray, gamma: float) -> Problem:
    """From arrays by state, action and outcome."""
    n, actions, outcomes = target.shape
    first = np.arange(n * actions + 1) * outcomes
    P = csr_array(
        (np.broadcast_to(p, target.shape).flatten(), target.flatten(), first), (n * actions, n)
    )
    P.sum_duplicates()
    P.eliminate_zeros()
    return Problem(
        P,
        np.broadcast_to(r, (n, actions)).flatten().astype(float),
        np.arange(n).repeat(actions),
        gamma,
    )


def slippery(is_free: np.ndarray, gamma: float, rewards: np.ndarray | None = None) -> Problem:
    """A move slips to each side with 0.1. Without rewards, it costs 1 until the last cell."""
    padded = np.pad(
        np.where(is_free, is_free.cumsum().reshape(is_free.shape) - 1, -1), 1, constant_values=-1
    )
    rows, columns = np.nonzero(is_free)
    own = np.arange(len(rows))
    ways = np.array(
        [padded[rows + 1 + i, columns + 1 + j] for i, j in ((-1, 0), (0, 1), (1, 0), (0, -1))]
    ).T
    target = np.where(ways < 0, own[:, None], ways)[
        :, [[a, (a + 1) % 4, (a + 3) % 4] for a in range(4)]
    ]
    if rewards is None:
        target[-1], rewards = own[-1], -(own < own[-1]).astype(float)
    return even(target, np.array([0.8, 0.1, 0.1]), rewards[:, None], gamma)


def grid(side: int, seed: int, gamma: float = 0.99) -> Problem:
    is_free = np.random.default_rng(seed).random((side, side)) > 0.15
    is_free[-4:, -4:] = True
    return slippery(is_free, gamma)


def meadow(side: int, seed: int) -> Problem:
    """No goal: every cell pays something."""
    return slippery(
        np.ones((side, side), bool), 0.99, np.random.default_rng(seed).random(side * side)
    )


def prize(side: int, seed: int) -> Problem:
    """One cell, somewhere, pays for as long as the agent can keep coming back to it."""
    rewards = np.full(side * side, -1.0)
    rewards[np.random.default_rng(seed).integers(side * side)] = 30
    return slippery(np.ones((side, side), bool), 0.99, rewards)


def tangle(side: int, seed: int) -> Problem:
    """A sure action and a risky one, to random neighbours: many short one-way cycles."""
    rng, n = np.random.default_rng(seed), side * side
    row, column = (
        np.clip(each[:, None, None] + rng.integers(-1, 2, (n, 2, 2)), 0, side - 1)
        for each in np.divmod(np.arange(n), side)
    )
    p = np.stack([np.ones(n), rng.random(n)], axis=1)
    return even(row * side + column, np.stack([p, 1 - p], 2), rng.normal(size=(n, 2)), 0.95)


def maze(side: int, seed: int) -> Problem:
    """A perfect one, with walls a cell thick."""
    rng, is_free, path = np.random.default_rng(seed), np.zeros((side | 1, side | 1), bool), [(0, 0)]
    is_free[0, 0] = True
    while path:
        i, j = path[-1]
        ways = [(i + a, j + b) for a, b in ((2, 0), (-2, 0), (0, 2), (0, -2))]
        if ways := [w for w in ways if min(w) >= 0 and max(w) < len(is_free) and not is_free[w]]:
            path.append(way := ways[rng.integers(len(ways))])
            is_free[way] = is_free[(i + way[0]) // 2, (j + way[1]) // 2] = True
        else:
            path.pop()
    return slippery(is_free, 0.999)


def garnet(n: int, seed: int, gamma: float = 0.95) -> Problem:
    rng = np.random.default_rng(seed)
    return even(
        rng.integers(n, size=(n, 4, 5)),
        rng.dirichlet(np.ones(5), (n, 4)),
        rng.random((n, 4)),
        gamma,
    )


def forest(n: int, _seed: int) -> Problem:
    older = np.minimum(np.arange(n) + 1, n - 1)
    target = np.stack([np.column_stack([older, 0 * older]), np.zeros((n, 2), int)], axis=1)
    r = np.column_stack([np.zeros(n), np.ones(n)])
    r[0], r[-1] = 0, (4, 2)
    return even(target, np.array([0.9, 0.1]), r, 0.96)


def rental(cars: int, _seed: int) -> Problem:
    """Jack's, from Sutton and Barto's example 4.2."""

    def lot(hired: float, returned: float) -> tuple[np.ndarray, np.ndarray]:
        def capped(mean: float, most: int) -> np.ndarray:
            return np.append(poisson.pmf(np.arange(most), mean), poisson.sf(most - 1, mean))

        P, income = np.zeros((cars + 1, cars + 1)), np.zeros(cars + 1)
        for held in range(cars + 1):
            for out, p in enumerate(capped(hired, held)):
                P[held, held - out :] += p * capped(returned, cars - held + out)
                income[held] += 10 * p * out
        return P, income

    (P1, r1), (P2, r2), rows = lot(3, 3), lot(4, 2), []
    for state, (a, b) in enumerate(np.ndindex(cars + 1, cars + 1)):
        for moved in range(-min(b, 5), min(a, 5) + 1):
            i, j = min(a - moved, cars), min(b + moved, cars)
            rows.append((np.outer(P1[i], P2[j]).ravel(), r1[i] + r2[j] - 2 * abs(moved), state))
    P, r, owner = map(np.array, zip(*rows, strict=True))
    return Problem(csr_array(P), r, owner, 0.9)


def layers(count: int, seed: int, width: int = 250) -> Problem:
    rng, n = np.random.default_rng(seed), count * width
    target = (np.arange(n) // width + 1)[:, None, None] * width + rng.integers(
        width, size=(n, 4, 3)
    )
    target[-width:] = np.arange(n - width, n)[:, None, None]
    r = rng.random((n, 4)) * (np.arange(n) < n - width)[:, None]
    return even(target, rng.dirichlet(np.ones(3), (n, 4)), r, 0.99)


def queue(n: int, seed: int) -> Problem:
    """Banded, slow to mix, and with a discount near 1: choose how fast to serve."""
    own, rates = (
        np.arange(n),
        np.array([0.25, 0.35, 0.5]) + np.random.default_rng(seed).random() / 50,
    )
    target = np.column_stack([np.minimum(own + 1, n - 1), np.maximum(own - 1, 0), own])
    p = np.column_stack([np.full(3, 0.35), rates, 0.65 - rates])
    return even(np.stack([target] * 3, axis=1), p, -own[:, None] / n - rates**2 / 10, 0.999)


FAMILIES: dict[str, Callable[[int], Problem]] = {
    "Grid 100×100": partial(grid, 100),
    "Grid 300×300": partial(grid, 300),
    "Grid 300×300, shuffled": lambda seed: grid(300, seed).shuffled(seed),
    "Maze 150×150": partial(maze, 150),
    "Maze 150×150, shuffled": lambda seed: maze(150, seed).shuffled(seed),
    "Garnet 10,000": partial(garnet, 10_000),
    "Garnet 100,000": partial(garnet, 100_000),
    "Forest 100,000": partial(forest, 100_000),
    "Jack's car rental": partial(rental, 20),
    "Acyclic 200×250": partial(layers, 200),
    "Acyclic, shuffled": lambda seed: layers(200, seed).shuffled(seed),
    "Meadow 150×150": partial(meadow, 150),
    "Prize 150×150": partial(prize, 150),
    "Tangle 200×200": partial(tangle, 200),
    "Tangle 100×100, γ 0.999": lambda seed: tangle(100, seed)._replace(gamma=0.999),
    "Meadow 100×100, γ 0.999": lambda seed: meadow(100, seed)._replace(gamma=0.999),
    "Queue 20,000": partial(queue, 20_000),
    "Garnet 30,000, γ 0.9999": partial(garnet, 30_000, gamma=0.9999),
}
