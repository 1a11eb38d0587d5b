"""Random use of the real window raises nothing and never shows a stale result."""

import random

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

import mdpstudio
from tests.ui.user import LEFT, PLAIN, SHIFT

KEYS = """
Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Y Del T S F F2 Esc Return Return Tab Space Right Left Shift+Right
Shift+Left End End Home Up Ctrl+A V O A Ctrl+= F8 F9
"""
TEXTS = ["go", "go\t0.5\t1\n", "\n", "\n", "1\n", "0\n", "-2\n", "1/3", "<b>", "Study\n", "\t\t5\n"]


def somewhere(user, rng):
    diagram = user.canvas.diagram
    points = [user.canvas.view.centre + complex(rng.uniform(-400, 400), rng.uniform(-200, 200))]
    for figure in diagram.figures(rng.sample(list(diagram.nodes), min(len(diagram.nodes), 1))):
        points += [figure.node.centre, figure.node.rim(1j)]
        parts = [link.curve.at(rng.choice((0.25, 0.5))) for link in figure.strokes.links]
        parts += [dot.centre for dot in figure.strokes.dots] + [x.box.centre for x in figure.labels]
        points += rng.choices(parts, k=3) if parts else []
    return user.at(rng.choice(points))


def act(user, rng):
    window, roll = user.window, rng.random()
    if popup := QApplication.activePopupWidget():
        item = rng.choice(popup.actions())
        QTest.mouseClick(popup, LEFT, PLAIN, popup.actionGeometry(item).center())
        popup.close()
        user.activate(window)
    elif roll < 0.2:
        points = [somewhere(user, rng) for _ in range(rng.randint(1, 3))]
        user.drag(*points, modifier=rng.choice((PLAIN, PLAIN, SHIFT)), release=rng.random() < 0.9)
    elif roll < 0.32:
        rng.choice((user.click, user.double_click, user.double_click, user.right_click))(
            somewhere(user, rng)
        )
    elif roll < 0.36:
        QTest.mouseMove(user.canvas, somewhere(user, rng))
    elif roll < 0.42:
        user.tab(rng.choice((window.solver, window.inspector, window.working, window.problems)))
    elif roll < 0.52:
        panels = (window.side, window.problems)
        controls = [
            w
            for p in panels
            for kind in (QAbstractButton, QLineEdit)
            for w in user.visible(kind, p)
        ]
        for control in rng.sample(controls, min(len(controls), 1)):
            QTest.mouseClick(control, LEFT)
    elif roll < 0.54:
        user.drag(
            QPoint(rng.randint(0, 300), 5),
            on=rng.choice((window.solver.discount_slider, window.solver.scrubber)),
        )
    elif isinstance(QApplication.focusWidget(), QLineEdit) and roll < 0.9:
        user.type(rng.choice(TEXTS))
    else:
        user.press(rng.choice(KEYS.split()))


def use(user, seed, actions):
    rng = random.Random(seed)
    user.open("example:" + rng.choice(["student-mdp", "student-mrp", "racing-car", "forest"]))
    for _ in range(actions):
        act(user, rng)
        QApplication.processEvents()
        readout = user.window.player.readout
        if readout:
            fresh = mdpstudio.solve(mdpstudio.Process(user.document))
            assert readout.model.states == fresh.model.states
            assert readout.solution.values == pytest.approx(fresh.values)
    while popup := QApplication.activePopupWidget():
        popup.close()


@pytest.mark.parametrize("seed", range(3))
def test_random_use(user, seed):
    use(user, seed, 250)
