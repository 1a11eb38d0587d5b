"""The learning loop, with each update rule once (Sutton and Barto, chapters 2, 5, 6, 8 and 12).

Python runs it for a few steps and numba compiles it for many, with the same result. It is one
file, constants included, because numba's cache watches one file.
"""

import math

import numpy as np
lazy from numpy.random import Generator

from mdpstudio.model.model import Floats
from mdpstudio.solvers.learning.state import Mind, Rule, World

# How a method makes its target. The first three learn v, the others q.
FIRST_VISIT, EVERY_VISIT, TD, MC_CONTROL, SARSA, EXPECTED_SARSA, Q_LEARNING, DOUBLE_Q, BANDIT = (
    range(9)
)
# How it chooses an action.
FOLLOW, EPSILON_GREEDY, UCB, THOMPSON = range(4)
# Why an action was chosen.
BY_POLICY, GREEDY, TIED, EXPLORED, LUCKY, STARTED, FORCED = range(7)
# The places of `Mind.clock`.
STEPS, EPISODES, STATE, LENGTH, ENDED, WHY, NEXT_ROW, NEXT_WHY, UPDATES, TRACED, KNOWN = range(11)
AWAITED = -2  # As clock[NEXT_ROW]: Sarsa's last update waits for the next action.
# The values of clock[ENDED].
GOING_ON, TERMINATED, CUT = range(3)
# The places of `Mind.gauge`: the return so far, the discount that it has reached, the last ε.
RETURN, WEIGHT, EPSILON = range(3)
# The columns of `Mind.log`. LATER is what was added to the reward, after discounting.
PLACE, TABLE, OLD, ALPHA, REWARD, LATER, TARGET, NEW, ARROW = range(9)
# The columns of the record of episodes.
GAINED, ERROR, TAKEN, WAS_CUT, REGRET = range(5)

LOGGED = 8  # Updates of one step.
BLOCK = 64  # States whose squared errors are summed together, and again once one has changed.


def advance(
    world: World,
    rule: Rule,
    mind: Mind,
    rng: Generator,
    record: Floats,
    last_step: int,
    last_episode: int,
    forced: int,
) -> None:
    """Up to a step or an episode. `forced` is a row to take in place of a choice, or -1."""
    clock = mind.clock
    if clock[STATE] < 0:
        begin_episode(world, rule, mind, rng)
    while clock[STEPS] < last_step and clock[EPISODES] < last_episode:
        if clock[ENDED] != GOING_ON:
            forget_episode(mind)
        state, row, why = clock[STATE], clock[NEXT_ROW], clock[NEXT_WHY]
        if forced >= 0:
            row, why = forced, FORCED
        elif row < 0:
            row, why = choose(world, rule, mind, rng, state)
        clock[UPDATES] = 0
        if clock[NEXT_ROW] == AWAITED:
            last = mind.episode[clock[LENGTH] - 1]
            update(world, rule, mind, 0, world.row_of[last], last, mind.value[0, row])
        arrow = drawn(world.edge, world.first_arrow[row], world.first_arrow[row + 1], rng.random())
        following = world.target[arrow]
        remember(world, mind, row, arrow)
        clock[WHY], clock[NEXT_ROW], clock[STATE] = why, -1, following
        if world.terminal[following] or rule.target == BANDIT:
            clock[ENDED] = TERMINATED
        elif clock[LENGTH] >= rule.limit:
            clock[ENDED] = CUT
        if forced >= 0 and rule.target == SARSA and clock[ENDED] == GOING_ON:
            clock[NEXT_ROW] = AWAITED
        else:
            learn(world, rule, mind, rng, row, arrow)
        if clock[ENDED] != GOING_ON:
            score(world, rule, mind, record, row)
            begin_episode(world, rule, mind, rng)


def learn(world: World, rule: Rule, mind: Mind, rng: Generator, row: int, arrow: int) -> None:
    if rule.target == TD:
        update_traces(world, rule, mind, rng, arrow)
    elif rule.target <= MC_CONTROL:
        if mind.clock[ENDED] != GOING_ON:
            update_to_returns(world, rule, mind, rng)
    else:
        table = 1 if rule.target == DOUBLE_Q and rng.random() < 0.5 else 0
        later = worth(world, rule, mind, rng, world.target[arrow], table)
        update(world, rule, mind, table, row, arrow, later)
    for _step in range(rule.planning):  # Dyna-Q replays what it has seen, as often as it saw it.
        row = mind.known[int(rng.random() * mind.clock[KNOWN])]
        arrow, left = world.first_arrow[row], rng.random() * mind.visits[row]
        while left >= mind.seen[arrow]:
            arrow, left = arrow + 1, left - mind.seen[arrow]
        update(
            world, rule, mind, 0, row, arrow, worth(world, rule, mind, rng, world.target[arrow], 0)
        )


def worth(world: World, rule: Rule, mind: Mind, rng: Generator, state: int, table: int) -> float:
    """What a method expects from the state that a step has reached, even if it is cut there."""
    if world.terminal[state]:
        return float(world.final[state])
    if rule.target == BANDIT:
        return 0.0
    q, first, last = mind.value[table], world.first_row[state], world.first_row[state + 1]
    if rule.target <= TD:
        return float(q[state])
    if rule.target == SARSA:
        row, why = choose(world, rule, mind, rng, state)
        mind.clock[NEXT_ROW], mind.clock[NEXT_WHY] = row, why
        return float(q[row])
    if rule.target == DOUBLE_Q:  # One table chooses, and the other judges.
        return float(mind.value[1 - table, best_row(q, q, first, last, rng)[0]])
    top, total = q[first], 0.0
    for row in range(first, last):
        top, total = max(top, q[row]), total + q[row]
    if rule.target == Q_LEARNING:
        return float(top)
    epsilon = mind.gauge[EPSILON]
    return float((1 - epsilon) * top + epsilon * total / (last - first))


def update(
    world: World, rule: Rule, mind: Mind, table: int, place: int, arrow: int, later: float
) -> None:
    """estimate ← estimate + α (reward + γ later − estimate)"""
    mind.updates[table, place] += 1
    mind.squares[world.owner[world.row_of[arrow]] // BLOCK] = -1
    target = world.reward[arrow] + world.gamma * later
    nudge(
        rule,
        mind,
        table,
        place,
        target - mind.value[table, place],
        arrow,
        world.reward[arrow],
        later,
        target,
    )


def nudge(
    rule: Rule,
    mind: Mind,
    table: int,
    place: int,
    error: float,
    arrow: int,
    reward: float,
    later: float,
    target: float,
) -> None:
    alpha, old = (
        rule.alpha if rule.alpha > 0 else 1 / mind.updates[table, place],
        mind.value[table, place],
    )
    mind.value[table, place] = old + alpha * error
    line = mind.clock[UPDATES]
    mind.clock[UPDATES] += 1
    if line < LOGGED:
        log = mind.log[line]
        log[PLACE], log[TABLE], log[OLD], log[ALPHA] = place, table, old, alpha
        log[REWARD], log[LATER], log[TARGET] = reward, later, target
        log[NEW], log[ARROW] = mind.value[table, place], arrow


def update_traces(world: World, rule: Rule, mind: Mind, rng: Generator, arrow: int) -> None:
    """TD(λ) with accumulating traces. With λ = 0 only the state that was left has one."""
    state, later = (
        world.owner[world.row_of[arrow]],
        worth(world, rule, mind, rng, world.target[arrow], 0),
    )
    target = world.reward[arrow] + world.gamma * later
    delta, kept = target - mind.value[0, state], 1
    mind.updates[0, state] += 1
    # The state that was left goes first, and traces too faint to matter go.
    before = mind.traced[0]
    mind.traced[0] = state
    for i in range(mind.clock[TRACED]):
        other, before = before, mind.traced[i + 1]
        mind.trace[other] *= world.gamma * rule.trace_decay
        if mind.trace[other] < 1e-18:
            mind.trace[other] = 0
        elif other != state:
            mind.traced[kept], kept = other, kept + 1
    mind.trace[state] += 1
    mind.clock[TRACED] = kept
    for other in mind.traced[:kept]:
        mind.squares[other // BLOCK] = -1
        nudge(
            rule,
            mind,
            0,
            other,
            delta * mind.trace[other],
            arrow,
            world.reward[arrow],
            later,
            target,
        )


def update_to_returns(world: World, rule: Rule, mind: Mind, rng: Generator) -> None:
    """Monte Carlo, from the last step back. An estimate stands in for what a cut has left out."""
    length, by_row = mind.clock[LENGTH], rule.target == MC_CONTROL
    for t in range(length - 1, -1, -1):
        row = world.row_of[mind.episode[t]]
        mind.first_time[row if by_row else world.owner[row]] = t
    later = worth(world, rule, mind, rng, mind.clock[STATE], 0)
    for t in range(length - 1, -1, -1):
        arrow = mind.episode[t]
        place = world.row_of[arrow] if by_row else world.owner[world.row_of[arrow]]
        if rule.target == EVERY_VISIT or mind.first_time[place] == t:
            update(world, rule, mind, 0, place, arrow, later)
        later = world.reward[arrow] + world.gamma * later


def choose(world: World, rule: Rule, mind: Mind, rng: Generator, state: int) -> tuple[int, int]:
    first, last = world.first_row[state], world.first_row[state + 1]
    if rule.choice == FOLLOW or last - first == 1:
        return drawn(world.policy_edge, first, last, rng.random()), BY_POLICY
    q, other = mind.value[0], mind.value[1 if rule.target == DOUBLE_Q else 0]
    greedy, ties = best_row(q, other, first, last, rng)
    if rule.choice == EPSILON_GREEDY:
        if rng.random() >= mind.gauge[EPSILON]:
            return greedy, TIED if ties > 1 else GREEDY
        row = first + int(rng.random() * (last - first))
    else:
        hopes = mind.value[1]  # Kept, to be shown.
        for arm in range(first, last):
            hopes[arm] = hope(world, rule, mind, rng, arm)
        row = best_row(hopes, hopes, first, last, rng)[0]
    return row, LUCKY if q[row] + other[row] == q[greedy] + other[greedy] else EXPLORED


def hope(world: World, rule: Rule, mind: Mind, rng: Generator, arm: int) -> float:
    """An upper confidence bound, or a draw from the Beta posterior of the scaled reward."""
    pulls = mind.visits[arm]
    if rule.choice == UCB:
        if pulls == 0:
            return math.inf
        return float(
            mind.value[0, arm]
            + rule.confidence * math.sqrt(math.log(mind.clock[STEPS] + 1) / pulls)
        )
    wins, span = 0.0, world.high - world.low
    for arrow in range(world.first_arrow[arm], world.first_arrow[arm + 1]):
        paid = world.reward[arrow] + world.gamma * world.final[world.target[arrow]]
        wins += mind.seen[arrow] * (paid - world.low) / span
    return world.low + span * rng.beta(1 + wins, 1 + max(pulls - wins, 0.0))


def best_row(q: Floats, other: Floats, first: int, last: int, rng: Generator) -> tuple[int, int]:
    """By the sum of two tables, with ties broken at random. Also how many tie."""
    top, ties = -math.inf, 0
    for row in range(first, last):
        if q[row] + other[row] > top:
            top, ties = q[row] + other[row], 0
        ties += 1 if q[row] + other[row] == top else 0
    turn = int(rng.random() * ties) if ties > 1 else 0
    for row in range(first, last):
        if q[row] + other[row] == top:
            if turn == 0:
                return row, ties
            turn -= 1
    return first, ties


def drawn(edge: Floats, first: int, last: int, u: float) -> int:
    """The first place whose cumulative probability is above u."""
    last -= 1
    while first < last:
        middle = (first + last) // 2
        first, last = (first, middle) if edge[middle] > u else (middle + 1, last)
    return first


def remember(world: World, mind: Mind, row: int, arrow: int) -> None:
    clock, gauge = mind.clock, mind.gauge
    if mind.visits[row] == 0:
        mind.known[clock[KNOWN]] = row
        clock[KNOWN] += 1
    mind.visits[row] += 1
    mind.seen[arrow] += 1
    mind.episode[clock[LENGTH]] = arrow
    clock[LENGTH] += 1
    clock[STEPS] += 1
    gauge[RETURN] += gauge[WEIGHT] * (
        world.reward[arrow] + world.gamma * world.final[world.target[arrow]]
    )
    gauge[WEIGHT] *= world.gamma


def begin_episode(world: World, rule: Rule, mind: Mind, rng: Generator) -> None:
    """The last one stays on show until this one's first step."""
    clock, done = mind.clock, mind.clock[EPISODES]
    clock[NEXT_ROW] = -1
    if not rule.exploring_starts:
        clock[STATE] = drawn(world.start_edge, 0, len(world.start_edge), rng.random())
    elif rule.choice == FOLLOW:
        clock[STATE] = world.live_states[int(rng.random() * len(world.live_states))]
    else:
        row = world.live_rows[int(rng.random() * len(world.live_rows))]
        clock[STATE], clock[NEXT_ROW], clock[NEXT_WHY] = world.owner[row], row, STARTED
    mind.gauge[EPSILON] = epsilon_after(rule, done)


def epsilon_after(rule: Rule, episodes: int) -> float:
    return (
        rule.epsilon / (episodes + 1)
        if rule.decay == 0
        else rule.epsilon * math.pow(rule.decay, float(episodes))
    )


def forget_episode(mind: Mind) -> None:
    for state in mind.traced[: mind.clock[TRACED]]:
        mind.trace[state] = 0
    mind.clock[TRACED], mind.clock[LENGTH], mind.clock[ENDED] = 0, 0, GOING_ON
    mind.gauge[RETURN], mind.gauge[WEIGHT] = 0, 1


def score(world: World, rule: Rule, mind: Mind, record: Floats, row: int) -> None:
    line = record[mind.clock[EPISODES]]
    line[GAINED], line[TAKEN] = mind.gauge[RETURN], mind.clock[LENGTH]
    line[REGRET], line[ERROR] = world.regret[row], error_of(world, rule, mind)
    line[WAS_CUT] = mind.clock[ENDED] == CUT
    mind.clock[EPISODES] += 1


def error_of(world: World, rule: Rule, mind: Mind) -> float:
    """The root mean square over the states whose true value is finite, or over a bandit's arms."""
    squares = 0.0
    if rule.target == BANDIT:
        for arm in world.live_rows:
            miss = mind.value[0, arm] - (world.truth[world.owner[arm]] - world.regret[arm])
            squares += miss * miss
        return math.sqrt(squares / len(world.live_rows))
    for block in range(len(mind.squares)):
        if mind.squares[block] < 0:
            mind.squares[block] = 0
            for state in range(block * BLOCK, min((block + 1) * BLOCK, len(world.truth))):
                if not world.terminal[state] and np.isfinite(world.truth[state]):
                    miss = estimate(world, rule, mind, state) - world.truth[state]
                    mind.squares[block] += miss * miss
        squares += mind.squares[block]
    return math.sqrt(squares / world.scored) if world.scored else math.nan


def estimate(world: World, rule: Rule, mind: Mind, state: int) -> float:
    if rule.target <= TD:
        return float(mind.value[0, state])
    top, second = -math.inf, 1 if rule.target == DOUBLE_Q else 0
    for row in range(world.first_row[state], world.first_row[state + 1]):
        top = max(top, (mind.value[0, row] + mind.value[second, row]) / 2)
    return top
