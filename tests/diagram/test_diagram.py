"""Figures are clear, and stay true through edits."""

import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import mdpstudio
from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.layout import laid_out
from mdpstudio.formats.examples import EXAMPLES
from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.slots import Slots
from mdpstudio.model.validation import check
from tests.editing.random_edits import random_edit

TEXTBOOK = Path(__file__).parent.parent / "textbook"


def figures(document):
    diagram = Diagram()
    diagram.show(document, check(document).problems)
    return diagram.figures(diagram.nodes)


def assert_clear(drawn):
    labels = [label for figure in drawn for label in figure.labels]
    for a, b in combinations(labels, 2):
        assert not a.box.meets(b.box), (a, b)
    for label in labels:
        left, top, right, bottom = label.box
        for node, strokes, _labels, _box in drawn:
            nearest = complex(
                np.clip(node.centre.real, left, right), np.clip(node.centre.imag, top, bottom)
            )
            assert node.gap(nearest) > 0, (label, node)
            for link in strokes.links:
                assert link.ref == label.caption.ref or not any(
                    map(label.box.holds, link.points)
                ), label
    for figure in drawn:
        for link in figure.strokes.links:
            assert all(other.node.gap(p) > -1 for other in drawn for p in link.points), link.ref


@pytest.mark.parametrize("name", EXAMPLES)
def test_in_each_example_nothing_touches(name):
    model = mdpstudio.load("example:" + name)
    assert model.problems == ()
    assert_clear(figures(model.document))


@pytest.mark.parametrize(
    "name", ["student-mdp", "student-mrp", "racing-car", "forest", "random-walk"]
)
def test_in_a_small_table_laid_out_nothing_touches(name):
    assert_clear(figures(laid_out(mdpstudio.load(TEXTBOOK / f"{name}.csv").document)))


def test_three_states_in_a_row_get_nine_clear_labels_each_on_its_arrow():
    row = (Action("", tuple(Arrow(target, "1/3", "-10.5") for target in range(3))),)
    drawn = figures(
        Document(Slots(State(n, 260 * i + 0j, actions=row) for i, n in enumerate("ABC")))
    )
    assert_clear(drawn)
    for figure in drawn:
        places = {label.caption.ref: label.box.centre for label in figure.labels}
        assert [link.curve.distance(places[link.ref]) < 1 for link in figure.strokes.links] == [
            True
        ] * 3


def test_parallel_and_opposite_arrows_curve_apart():
    there = tuple(Action(name, (Arrow(1),)) for name in "abc")
    states = [
        State("A", 0j, actions=there),
        State("B", 400 + 0j, actions=(Action("d", (Arrow(0),)),)),
    ]
    middles = [link.middle for f in figures(Document(Slots(states))) for link in f.strokes.links]
    assert min(abs(a - b) for a, b in combinations(middles, 2)) > 50


def test_layout_keeps_placed_states_and_leaves_room_between_the_others():
    star = (Action("", tuple(Arrow(i) for i in range(1, 300))),)
    states = [
        State("hub", 5 + 5j, actions=star),
        *[State(str(i), actions=(Action("", (Arrow(1),)),)) for i in range(299)],
    ]
    places = np.array(
        [state.position for state in laid_out(Document(Slots(states))).states.values()]
    )
    assert places[0] == 5 + 5j
    assert np.abs(places[:, None] - places)[np.triu_indices(300, 1)].min() > 110


def looks(drawn):
    return [(f.node, [link.curve for link in f.strokes.links], f.labels) for f in drawn]


def content(drawn):
    return [
        (f.node, {link.ref for link in f.strokes.links}, {label.caption for label in f.labels})
        for f in drawn
    ]


@pytest.mark.parametrize("source", ["example:student-mdp", TEXTBOOK / "grid-4x4.csv"])
@pytest.mark.parametrize("seed", range(3))
def test_following_edits_shows_what_a_fresh_diagram_shows(source, seed):
    rng, diagram = random.Random(seed), Diagram()
    document = laid_out(mdpstudio.load(source).document)
    for _ in range(30):
        document = random_edit(document, rng)
        diagram.show(document, check(document).problems)
        fresh = figures(document)
        assert content(diagram.figures(diagram.nodes)) == content(fresh)
        for figure in diagram.figures(diagram.nodes):
            for link in figure.strokes.links:
                if link.ref.is_arrow:
                    assert link.goal == document.states[document.arrow(link.ref).target].position
        while diagram.unsettled:
            diagram.settle()
        if diagram.is_small:
            assert looks(diagram.figures(diagram.nodes)) == looks(fresh)
