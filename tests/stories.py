"""Small models for tests: typed as rows, read from the textbook's tables, or drawn at random."""

import csv
import random
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from mdpstudio import Process
from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.slots import Slots
from tests.oracle import Outcome, Story

TEXTBOOK = Path(__file__).parent / "textbook"
SAMPLES = Path(__file__).parent / "samples"

_DISCOUNTS = ("0", "0.5", "0.9", "0.999999", "0.999999999999", "1", "1", "1", "1", "1")
_REWARD_KINDS = (
    "0 0 0 1",  # Free loops beside a prize.
    "0 0 -1",
    "0 0 1 -1",  # Loops whose rewards cancel, and gambles between the two infinities.
    "1 -1",
    "0 0.1 0.2 -0.3 0.3 -0.1",  # They cancel as fractions, but not as floats.
    "0 0 0 0 0 0 2 -3",
    "-7 -2 -1 0 1 3 10",
    "0 1000000 -1000000 0.001",
)
_SPLITS = ("1", "1", "1", "1", "1/2 1/2", "1/2 1/2", "1/3 2/3", "0.7 0.2 0.1", "0.999 0.001", "1 0")


def story(rows: str, discount: str = "1", minimise: bool = False, **rewards: str) -> Story:
    """Rows are `state action next_state probability reward`, split by semicolons.

    An action of `_` has no name. Keywords give the states' own rewards.
    """
    actions = _actions(row.split() for row in rows.split(";"))
    own = {state: Fraction(reward) for state, reward in rewards.items()}
    return Story(actions, Fraction(discount), own, minimise=minimise)


def textbook_story(file: str, discount: float) -> Story:
    with (TEXTBOOK / file).open(encoding="utf-8", newline="") as lines:
        rows = [
            (r["state"], r.get("action", ""), r["next_state"], r["probability"], r["reward"])
            for r in csv.DictReader(lines)
        ]
    return Story(_actions(rows), Fraction(str(discount)))


def random_story(seed: int, most_states: int = 4) -> Story:
    """Few numbers and few states, so that ties and exact cancellations are common."""
    rng = random.Random(seed)
    acting = [f"S{i}" for i in range(rng.randint(1, most_states))]
    names = acting + [f"T{i}" for i in range(rng.choice((0, 1, 1, 2)))]
    rng.shuffle(names)
    rewards = [Fraction(text) for text in rng.choice(_REWARD_KINDS).split()]

    def outcomes(state: str) -> list[Outcome]:
        return [
            Outcome(rng.choice([state, *names]), Fraction(p), rng.choice(rewards))
            for p in rng.choice(_SPLITS).split()
        ]

    actions = {
        state: {a: outcomes(state) for a in "abc"[: rng.choice((1, 2, 2, 3)) * (state in acting)]}
        for state in names
    }
    return Story(
        actions,
        Fraction(rng.choice(_DISCOUNTS)),
        {s: rng.choice(rewards) for s in names if rng.random() < (0.15 if s in acting else 0.5)},
        {(s, a): rng.choice(rewards) for s in acting for a in actions[s] if rng.random() < 0.15},
        minimise=rng.random() < 0.25,
    )


def random_policy(story: Story, seed: int) -> dict[str, dict[str, Fraction]]:
    """Some states are sure of their action, and others mix unevenly."""
    rng, policy = random.Random(-seed), {}
    for state in story.acting:
        weights = {action: rng.choice((0, 0, 1, 2, 7)) for action in story.actions[state]}
        weights[rng.choice(list(weights))] += 1
        policy[state] = {a: Fraction(w, sum(weights.values())) for a, w in weights.items()}
    return policy


def process(story: Story, **policies: dict[str, dict[str, Fraction]]) -> Process:
    """Keywords give the policies that are saved with it."""
    keys = {name: key for key, name in enumerate(story.actions)}

    def action(state: str, name: str) -> Action:
        arrows = [Arrow(keys[t], str(p), str(r)) for t, p, r in story.actions[state][name]]
        reward = str(story.action_rewards.get((state, name), ""))
        chances = [(title, str(each[state][name])) for title, each in sorted(policies.items())]
        return Action(name, tuple(arrows), reward, chances=tuple(chances))

    states = [
        State(
            state,
            reward=str(story.state_rewards.get(state, "")),
            terminal=not actions,
            actions=tuple(action(state, name) for name in actions),
        )
        for state, actions in story.actions.items()
    ]
    objective = "minimise" if story.minimise else "maximise"
    return Process(Document(Slots(states), str(story.discount), objective, policies=(*policies,)))


def model(rows: str, discount: str = "1", minimise: bool = False, **rewards: str) -> Process:
    return process(story(rows, discount, minimise, **rewards))


def _actions(rows: Iterable[Sequence[str]]) -> dict[str, dict[str, list[Outcome]]]:
    rows = list(rows)
    actions: dict[str, dict[str, list[Outcome]]] = {row[0]: {} for row in rows}
    for state, action, target, probability, *reward in rows:
        outcome = Outcome(target, Fraction(probability), Fraction(reward[0] if reward else 0))
        actions[state].setdefault("" if action == "_" else action, []).append(outcome)
        actions.setdefault(target, {})
    return actions
