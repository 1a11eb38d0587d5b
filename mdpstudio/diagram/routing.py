"""The paths of one state's arrows: apart from each other, and around other states."""

import cmath
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from mdpstudio.diagram.geometry import Curve, Points, cross, segment_distance, unit
from mdpstudio.diagram.shapes import DOT_RADIUS, Dot, Link, Node, Strokes
from mdpstudio.model.document import Action, Ref, State, StateId

LOOP_HEIGHT = 58
_LANE = 60
_CLEARANCE = 16
_DETOURS = (45, 90, 135, 180, 225)
_DOT_TURNS = [sign * turn for turn in (0.35, 0.7, 1.05, 1.5, 2.0, 2.6) for sign in (-1, 1)]
AROUND: Points = np.exp(2j * np.pi * np.arange(24) / 24)
_TIP_GAP = 2
_MOST_SEGMENTS = 60

Segment = tuple[complex, complex]
Neighbours = dict[StateId, tuple[Node, State]]


def plain_targets(state: State) -> list[StateId]:
    """Where the arrows go that pass through no dot."""
    return [a.target for action in state.actions if not action.has_dot for a in action.arrows]


def route(node: Node, state: State, near: Neighbours, nodes: Mapping[StateId, Node]) -> Strokes:
    """Everything but the loops. `near` holds the targets and the states that may be in the way."""
    key, here = node.key, node.centre
    plain = {other: plain_targets(neighbour) for other, (_node, neighbour) in near.items()}
    # A state's own loop needs room too.
    obstacles = {
        k: (n.centre, n.radius + LOOP_HEIGHT * (k in plain[k])) for k, (n, _s) in near.items()
    }
    links, dots = [], []
    joined = {(min(k, t), max(k, t)) for k in near if k != key for t in plain[k] if t != k}
    busy = [(nodes[a].centre, nodes[b].centre) for a, b in sorted(joined)[:_MOST_SEGMENTS]]
    counts, lanes = Counter(plain[key]), Counter[StateId]()
    for index, action in enumerate(state.actions):
        for number, arrow in enumerate(() if action.has_dot else action.arrows):
            if arrow.target == key:
                busy += [(here, here + 1.3 * arrow.bend)] if arrow.bend else []
                continue
            goal, lane = near[arrow.target][0], lanes[arrow.target]
            lanes[arrow.target] += 1
            opposed = key in plain[arrow.target]
            if opposed:  # Each keeps to its own right, so the two directions curve apart.
                offset = min(0.16 * abs(goal.centre - here), 40) + _LANE * lane
            else:
                offset = _LANE * (lane - (counts[arrow.target] - 1) / 2)
            bend = arrow.bend
            if bend is None:
                others = [disc for k, disc in obstacles.items() if k not in (key, goal.key)]
                one_way = opposed or counts[arrow.target] > 1
                bend = _clear_bend(here, goal.centre, offset, others, one_way)
            links.append(_link(Ref(key, index, number), node, goal, bend))
            busy += [(here, links[-1].middle), (links[-1].middle, goal.centre)]

    for index, action in enumerate(state.actions):
        if action.has_dot:
            at = _dot_place(node, action, near, busy) if action.dot is None else here + action.dot
            dots.append(Dot(Ref(key, index), at))
            busy.append((here, at))
            links += _branches(node, Ref(key, index), action, at, near)
    return Strokes(tuple(links), tuple(dots))


def with_loops(node: Node, state: State, routed: Strokes, taken: Points) -> Strokes:
    """Add the loops and the start arrow, on the sides that are furthest from `taken`."""
    loops = [
        (Ref(node.key, index, number), arrow.bend)
        for index, action in enumerate(state.actions)
        for number, arrow in enumerate(() if action.has_dot else action.arrows)
        if arrow.target == node.key
    ]
    links = list(routed.links)
    for ref, apex in sorted(loops, key=lambda loop: loop[1] is None):
        if apex is None:
            apex = _free_side(node, taken, -1j) * (node.radius + LOOP_HEIGHT)
        curve = loop_curve(node, apex)
        links.append(Link.of(ref, curve, node.centre, node.centre, curve.at(0.5)))
        taken = np.concatenate((taken, links[-1].points))
    start = None
    if state.start is not None:
        side = _free_side(node, taken, -1)
        tip = node.rim(side) + side * _TIP_GAP
        start = Curve.arc(tip + side * 44, tip, 0j)
    return Strokes(tuple(links), routed.dots, start)


def loop_curve(node: Node, apex: complex) -> Curve:
    side = unit(apex)
    start, end = node.rim(side * cmath.rect(1, -0.48)), node.rim(side * cmath.rect(1, 0.48))
    end += unit(end - node.centre) * _TIP_GAP
    base = (((start + end) / 2 - node.centre) / side).real
    height = max(abs(apex) - base, 40)
    reach, spread = base + height * 4 / 3, 22 + height * 0.72
    first, second = (node.centre + side * complex(reach, y) for y in (-spread, spread))
    return Curve(start, first, second, end)


def arc_between(source: Node, goal: Node, bend: complex) -> tuple[Curve, complex]:
    """The visible part of an arc from centre to centre, and the middle of the whole."""
    whole = Curve.arc(source.centre, goal.centre, bend)
    t0 = whole.leaves(source.holds, 0, 0.9)
    t1 = whole.leaves(lambda point: goal.gap(point) < _TIP_GAP, 1, 0.1)
    return whole.part(*((t0, t1) if t0 < t1 else (0.4, 0.6))), whole.at(0.5)


def dot_node(at: complex) -> Node:
    return Node(-1, at, DOT_RADIUS - 2, False, ())


@lru_cache(maxsize=2048)
def _link(ref: Ref, source: Node, goal: Node, bend: complex) -> Link:
    curve, middle = arc_between(source, goal, bend)
    return Link.of(ref, curve, source.centre, goal.centre, middle)


def _branches(node: Node, ref: Ref, action: Action, at: complex, near: Neighbours) -> list[Link]:
    dot, heading = dot_node(at), unit(at - node.centre)
    targets = [arrow.target for arrow in action.arrows]
    onward = sum(near[t][0].centre - at for t in targets if t != node.key)
    # The way back keeps to the side that the other outcomes leave free.
    back = 1 if (onward / heading).imag >= 0 else -1
    returns = targets.count(node.key)
    stem = back * 0.12j if returns == 1 else 0j
    links = [_link(ref, node, dot, stem if action.bend is None else action.bend)]
    lanes = Counter[StateId]()
    for number, arrow in enumerate(action.arrows):
        goal, bend = near[arrow.target][0], arrow.bend
        lane = lanes[goal.key]
        lanes[goal.key] += 1
        if bend is None:
            chord = goal.centre - at
            if goal.key == node.key:
                offset = back * (42 if returns == 1 else 64 + 56 * (lane // 2)) * (-1) ** lane
            else:  # Leave the dot roughly as the stem arrived.
                offset = min(0.13 * abs(chord), 45) * (heading / unit(chord)).imag
                offset += 54 * (lane - (targets.count(goal.key) - 1) / 2)
            others = [(n.centre, n.radius) for k, (n, _s) in near.items() if k != goal.key]
            bend = _clear_bend(at, goal.centre, offset, others, targets.count(goal.key) > 1)
        links.append(_link(ref._replace(arrow=number), dot, goal, bend))
    return links


def _clear_bend(
    a: complex, b: complex, offset: float, discs: Sequence[tuple[complex, float]], one_way: bool
) -> complex:
    """The bend nearest to a sideways offset that touches none of the discs, if there is one."""
    chord = b - a
    length = abs(chord)
    if length < 1:
        return 0j
    # In the chord's own frame, an arc is close to a parabola.
    local = [((centre - a) / chord, radius + _CLEARANCE) for centre, radius in discs]
    inside = [(4 * z.real * (1 - z.real), z.imag * length, r) for z, r in local if 0 < z.real < 1]
    side = 1 if offset > 0 else -1
    tries = [offset]
    for detour in _DETOURS:
        tries += (
            [offset + side * detour]
            if one_way
            else [offset + side * detour, offset - side * detour]
        )
    for height in tries:
        if all(abs(height * shape - y) >= radius for shape, y, radius in inside):
            return 1j * height / length
    return 1j * offset / length


def _dot_place(node: Node, action: Action, near: Neighbours, busy: list[Segment]) -> complex:
    here = node.centre
    goals = {a.target: near[a.target] for a in action.arrows if a.target != node.key}
    centres = [goal.centre for goal, _state in goals.values()]
    toward = sum(centres) / len(centres) - here if centres else -1j
    reach = min(max(0.48 * abs(toward), node.radius + 70), 230)
    if abs(toward) < 1:
        toward = centres[0] - here
    answered = any(node.key in state.targets for _goal, state in goals.values())
    ideal = unit(toward) * reach * cmath.rect(1, 0.22 if answered else 0)
    discs = [(n.key, n.centre, n.radius) for n, _state in near.values()]

    best, lowest = here + ideal, float("inf")
    for turn in (0, *_DOT_TURNS):
        cost = abs(turn)
        if cost >= lowest:
            break
        at = here + ideal * cmath.rect(1, turn)
        cost += 10 * sum(abs(at - centre) < radius + 40 for _key, centre, radius in discs)
        # Each branch should be long enough to carry its probability.
        cost += (
            sum(
                max(0, goal.radius + 105 - abs(at - goal.centre)) for goal, _state in goals.values()
            )
            / 40
        )
        cost += sum(max(0, 3 - segment_distance(at, a, b) / 20) for a, b in busy)
        if cost < lowest and len(goals) <= 8:
            cost += 0.6 * sum(
                segment_distance(centre, at, goal.centre) < radius
                for key, centre, radius in discs
                for goal, _state in goals.values()
                if key != goal.key
            )
        if cost < lowest and len(goals) <= 8:
            cost += 0.5 * sum(cross(at, end, a, b) for end in (here, *centres) for a, b in busy)
        if cost < lowest:
            best, lowest = at, cost
    return best


def _free_side(node: Node, taken: Points, preferred: complex) -> complex:
    probes = node.centre + AROUND * (node.radius + 40)
    room = np.abs(probes[:, None] - taken).min(axis=1, initial=85)
    return complex(AROUND[(room + 5 * (AROUND / preferred).real).argmax()])
