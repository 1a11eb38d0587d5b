"""Tidy leaves a clear figure of the same model, about where it was."""

import subprocess
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace

import mdpstudio
from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.notes import note_shape
from mdpstudio.diagram.tidy import tidied
from mdpstudio.diagram.touching import Kind, touches
from mdpstudio.formats.examples import EXAMPLES
from mdpstudio.model.document import Action, Arrow, Document, Note, State
from mdpstudio.model.slots import Slots
from tests.diagram.random_models import random_model

T = np.linspace(0, 1, 400)


def drawn(document):
    diagram = Diagram()
    diagram.show(document)
    return diagram


def distance(box, points):
    left, top, right, bottom = box
    x, y = np.real(points), np.imag(points)
    return np.hypot(x - np.clip(x, left, right), y - np.clip(y, top, bottom)).min()


def share_area(a, b):
    return min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1])


def covers(node, box):
    x, y, half = node.centre.real, node.centre.imag, 0.88 * node.radius
    if node.square:
        return share_area(box, (x - half, y - half, x + half, y + half))
    return distance(box, node.centre) < node.radius


def overlaps(document):
    """By geometry of its own, so that a fault in the product's cannot hide one."""
    figures = drawn(document).figures(document.states)
    nodes = [figure.node for figure in figures]
    labels = [label for figure in figures for label in figure.labels]
    dots = [dot for figure in figures for dot in figure.strokes.dots]
    notes = [note_shape(note).box for note in document.notes.values()]
    boxes = [label.box for label in labels] + notes
    found = [("labels", a, b) for a, b in combinations(boxes, 2) if share_area(a, b)]
    found += [("state", box, node) for box in boxes for node in nodes if covers(node, box)]
    found += [("dot", box, dot) for box in boxes for dot in dots if distance(box, dot.centre) < 8]
    found += [
        ("states", a, b)
        for a, b in combinations(nodes, 2)
        if abs(a.centre - b.centre) < a.radius + b.radius
    ]
    for link in (link for figure in figures for link in figure.strokes.links):
        a, b, c, d = link.curve
        path = a * (1 - T) ** 3 + 3 * b * T * (1 - T) ** 2 + 3 * c * T**2 * (1 - T) + d * T**3
        found += [
            ("across", label.caption, link.ref)
            for label in labels
            if label.caption.ref != link.ref and distance(label.box, path) == 0
        ]
        found += [
            ("through", link.ref, node)
            for node in nodes
            if node.centre not in (link.origin, link.goal)
            and np.abs(path - node.centre).min() < node.radius
        ]
    return found


def meaning(document):
    return [
        (
            (key, s.name, s.reward, s.terminal, s.start, s.colour),
            [(a.name, a.reward, a.chances) for a in s.actions],
            [[(x.target, x.probability, x.reward) for x in a.arrows] for a in s.actions],
        )
        for key, s in document.states.items()
    ]


def places(document, keys=None):
    return np.array([document.states[key].position for key in keys or document.states])


def chain(targets, start=0):
    return Document(
        Slots(
            State(f"S{i}", 0j, start="" if i == start else None, actions=(Action("", arrows),))
            for i, arrows in enumerate(tuple(map(Arrow, row)) for row in targets)
        )
    )


@pytest.mark.parametrize(
    ("seed", "states", "arrows"),
    [(seed, None, None) for seed in range(16)] + [(seed, 12, 30) for seed in range(4)],
)
def test_a_random_model_comes_out_clear_and_means_the_same(seed, states, arrows):
    document = random_model(seed, states, arrows)
    tidy = tidied(document)
    assert overlaps(tidy) == []
    assert meaning(tidy) == meaning(document)
    assert abs(places(tidy).mean() - places(document).mean()) < 500


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_clear_as_shipped_and_tidied(name):
    document = mdpstudio.load("example:" + name).document
    if not document.grid:
        assert overlaps(document) == []
        assert overlaps(tidied(document)) == []


@pytest.mark.parametrize("name", ["student-mdp", "student-mrp", "racing-car", "forest"])
def test_a_textbook_model_fits_a_wide_screen(name):
    box = drawn(tidied(mdpstudio.load("example:" + name).document)).bounds()
    assert box.width < 1250
    assert box.height < 625


def test_wear_is_a_row_with_chance_above_it():
    states = tidied(mdpstudio.load("example:machine-replacement").document).states.values()
    assert len({state.position.imag for state in states}) == 1
    assert [a.dot.imag < 0 for s in states for a in s.actions if a.has_dot] == [True] * 3


def test_three_states_that_all_lead_to_all_get_nine_clear_labels():
    row = (Action("", tuple(Arrow(target, "1/3", "-10.5") for target in range(3))),)
    tidy = tidied(Document(Slots(State(n, 260 * i + 0j, actions=row) for i, n in enumerate("ABC"))))
    assert overlaps(tidy) == []
    for figure in drawn(tidy).figures(range(3)):
        centres = {label.caption.ref: label.box.centre for label in figure.labels}
        assert all(link.curve.distance(centres[link.ref]) < 1 for link in figure.strokes.links)


def test_a_walk_is_a_straight_line_with_its_start_to_the_left():
    points = places(tidied(chain([[1], [0, 2], [1, 3], [2, 4], [3]], start=4)))
    assert np.ptp(points.imag) == 0
    assert np.diff(points.real).max() < 0
    assert np.ptp(np.diff(points.real)) <= 2


@pytest.mark.parametrize("n", range(3, 8))
def test_a_cycle_is_a_regular_polygon_with_its_start_to_the_left(n):
    points = places(tidied(chain([[(i + 1) % n] for i in range(n)])))
    assert np.ptp(np.abs(points - points.mean())) < 3
    assert np.ptp(np.abs(points - np.roll(points, 1))) < 3
    assert points[0].real <= points.real.min() + 1


def test_what_was_placed_by_hand_is_given_up():
    def pair(by_hand):
        arrows = (Arrow(0, "", "", by_hand, by_hand), Arrow(1, "", "", by_hand, by_hand))
        go = Action("go", arrows, "", by_hand, by_hand, by_hand)
        return Document(Slots([State("A", 0j, "1", actions=(go,), label=by_hand), State("B", 9j)]))

    assert tidied(pair(3 + 4j)) == tidied(pair(None))


@pytest.mark.parametrize("keys", [None, [2], [0, 1, 2, 3]])
@pytest.mark.parametrize("seed", range(2))
def test_tidying_twice_changes_nothing_more(seed, keys):
    notes = Slots([Note("Look here", 2400 - 650j)])
    once = tidied(replace(random_model(seed, 7, 12), notes=notes), keys)
    assert tidied(once, keys) is once


@pytest.mark.parametrize("seed", range(3))
def test_a_selection_moves_alone_and_lands_on_no_other_state(seed):
    document, keys = tidied(random_model(seed, 8, 12)), [1, 2, 3]
    heap = {key: replace(document.states[key], position=places(document)[0]) for key in keys}
    document = replace(document, states=document.states.updated(heap))
    tidy = tidied(document, keys)
    assert tidy.states.differences(document.states) == keys
    assert meaning(tidy) == meaning(document)
    assert not {"states", "labels", "state"} & {kind for kind, *_parts in overlaps(tidy)}
    assert abs(places(tidy, keys).mean() - places(document)[0]) < 700


def test_only_the_notes_that_would_be_covered_move():
    document = tidied(random_model(3))
    notes = [Note("Under a state", place) for place in places(document).tolist()]
    tidy = tidied(replace(document, notes=Slots([Note("Far off", 0j), *notes])))
    assert overlaps(tidy) == []
    assert tidy.notes[0].position == 0


def test_nothing_to_lay_out_is_no_edit():
    empty, document = Document(), random_model(0)
    assert tidied(empty) is empty
    assert tidied(document, []) is document


@pytest.mark.parametrize("n", [1, 2, 5])
def test_states_without_arrows_or_places_are_set_apart(n):
    assert overlaps(tidied(Document(Slots(State(str(i)) for i in range(n))))) == []


def test_a_large_model_has_room_between_its_states():
    tidy = tidied(random_model(1, 200, 500))
    points = places(tidy)
    assert np.abs(points[:, None] - points)[np.triu_indices(200, 1)].min() > 150
    assert tidied(tidy) is tidy


@pytest.mark.parametrize(("states", "processes"), [(12, 0), (3000, 1)])
def test_cancelling_stops_the_work_and_kills_graphviz(monkeypatch, states, processes):
    started = []

    class Watched(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    def checkpoint():
        if len(started) == processes:
            raise InterruptedError

    monkeypatch.setattr(subprocess, "Popen", Watched)
    with pytest.raises(InterruptedError):
        tidied(random_model(0, states, 2 * states), checkpoint=checkpoint)
    assert [process.returncode not in (None, 0) for process in started] == [True] * processes


def test_touches_lists_each_kind():
    def go(target, label):
        return Action("go", (Arrow(target, bend=0j),), label=label)

    fork = Action("fork", (Arrow(0), Arrow(2)), dot=-10 + 0j)
    states = [
        State("A", 0j, actions=(go(2, 0j), go(2, 0j))),
        State("B", 300 + 0j, actions=(fork, fork)),
        State("C", 600 + 0j),
    ]
    assert {touch.kind for touch in touches(drawn(Document(Slots(states))))} == set(Kind)
    assert touches(drawn(mdpstudio.load("example:student-mdp").document)) == []
