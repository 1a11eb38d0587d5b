"""Seeded chains and decision processes, with everything that makes a drawing crowded."""

import random

from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.slots import Slots

NAMES = ["S", "Class ", "Low battery ", "Waiting for repair ", "s"]
ACTIONS = ["go", "wait", "search", "recharge", "replace the part"]
REWARDS = ["", "", "1", "-2", "-10.5", "100"]
CHANCES = {1: ["1"], 2: ["0.25", "0.75"], 3: ["1/3", "1/2", "1/6"]}


def random_model(seed, states=None, arrows=None):
    """Odd seeds give decision processes. The states are scattered anyhow."""
    rng = random.Random(seed)
    n = states or rng.randint(2, 12)
    left = arrows or rng.randint(n, min(30, 4 * n))
    acting = n - (n > 3 and rng.random() < 0.5)
    rows = [[] for _ in range(n)]
    turn = 0
    while left:
        source, count = turn % acting, min(left, rng.choice([1, 1, 2, 3]))
        targets = [rng.randrange(n) for _ in range(count)]
        if turn < n - 1:
            targets[0] = turn + 1
        rows[source].append(targets)
        turn, left = turn + 1, left - count

    def action(name, targets):
        shared = rng.choice([None, rng.choice(REWARDS)])
        chances = CHANCES.get(len(targets), [f"1/{len(targets)}"] * len(targets))
        pairs = zip(targets, chances, strict=True)
        return Action(name, tuple(Arrow(t, p, shared or rng.choice(REWARDS)) for t, p in pairs))

    def actions(row):
        if seed % 2:
            names = rng.sample(ACTIONS, len(ACTIONS)) + [f"a{i}" for i in range(len(row))]
            return tuple(map(action, names, row, strict=False))
        return (action("", [t for targets in row for t in targets]),) if row else ()

    return Document(
        Slots(
            State(
                f"{rng.choice(NAMES)}{i}",
                complex(rng.uniform(2000, 2900), rng.uniform(-900, -400)),
                terminal=not row,
                start=None if i else "",
                actions=actions(row),
            )
            for i, row in enumerate(rows)
        )
    )
