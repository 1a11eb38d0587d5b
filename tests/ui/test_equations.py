"""The Bellman equations and the matrices, and how they and the drawing light one another."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import mdpstudio
from mdpstudio.model.document import Ref
from tests.ui.user import LEFT, PLAIN


def blocks(user):
    sheet = user.window.matrix.view.sheet
    n = len(sheet.names)
    return {
        block.title: [
            " ".join(block.cell(i, j).text for j in range(n if block.is_square else 1))
            for i in range(n)
        ]
        for block in sheet.blocks
        if block.cell
    }


def lit(user):
    selections = user.window.working.text.extraSelections()
    return "".join(each.cursor.selectedText() for each in selections).replace("\u00a0", " ")


def test_terms_branches_and_arrows_light_one_another(student):
    student.push("Optimality")
    student.click(student.label("Class 3", "Pub"))
    assert "q∗(Class 3, Pub) = 1 + 1 · ( 0.2 · 6 + 0.4 · 8 + 0.4 · 10 ) = 9.4" in student.working()
    student.hover(student.canvas, student.label("Class 3", "0.2"))
    assert lit(student) == "0.2 · 6"

    text, workspace = student.window.working.text, student.window.workspace
    student.hover(
        text.viewport(), text.cursorRect(text.document().find("· 8")).center() - QPoint(5, 0)
    )
    assert workspace.pointed == {Ref(student.key_of("Class 3"), 1, 1)}

    diagram = student.window.working.diagram
    leaf = next(each.at for each in diagram.placed() if each.twig.name == "Class 1")
    student.hover(diagram, QPoint(round(leaf.real), round(leaf.imag)))
    assert lit(student) == "0.2 · 6"
    QTest.mouseClick(diagram, LEFT, PLAIN, QPoint(round(leaf.real), round(leaf.imag)))
    assert "v∗(Class 1) = max { 6, 5 } = 6" in student.working()


def test_two_steps_unfold_the_diagram_and_the_equation_is_copied(student):
    student.pick(student.window.solver.policy, "Uniform random policy")
    student.push("Expectation")
    student.push("Two steps")
    student.click(student.centre("Class 2"))
    names = [each.twig.name for each in student.window.working.diagram.placed()]
    assert names == ["Class 3", "Study", "Sleep", "Sleep", "Class 2"]
    student.push("Copy as LaTeX")
    copied = QGuiApplication.clipboard().text()
    assert r"v_{\pi}(\text{Class 2}) &\approx \tfrac{1}{2} \cdot ( -2 + 1 \cdot 7.385 )" in copied


def test_the_matrix_is_of_an_action_or_of_the_policy(student):
    student.pick(student.window.solver.policy, "Uniform random policy")
    student.tab(student.window.matrix)
    assert blocks(student)["P^π"][3:] == ["0 0.1 0.2 0.2 0.5", "0 0 0 0 1"]
    assert blocks(student)["R^π"] == ["−0.5", "−1.5", "−1", "5.5", "0"]
    student.pick(student.window.matrix.action, "Action: Pub")
    assert blocks(student)["P^a"][3] == "0 0.2 0.4 0.4 0"
    assert blocks(student)["Σ"] == ["–", "–", "–", "1", "1"]


def test_a_cell_lights_its_arrow_and_a_wrong_row_shows_its_sum(user):
    user.open("example:student-mrp")
    user.tab(user.window.matrix)
    view, arrow = user.window.matrix.view, Ref(user.key_of("Class 2"), 0, 0)
    spot = next(spot for spot in view.spots() if spot.cell.text == "0.8")
    plain = view.viewport().grab(spot.rect).toImage()
    user.hover(view.viewport(), spot.rect.center())
    assert user.window.workspace.pointed == {arrow}
    user.hover(user.canvas, QPoint(5, 5))
    user.hover(user.canvas, user.label("Class 2", "0.8"))
    assert view.viewport().grab(spot.rect).toImage() != plain
    user.double_click(user.label("Class 2", "0.8"))
    user.type("0.7\n")
    assert blocks(user)["Σ"][:4] == ["1", "1", "0.9", "1"]


def test_the_equation_and_its_inverse(user, tmp_path):
    # I − P/2 is [[3/4, −1/4], [−1/2, 1]], whose determinant is 5/8.
    user.open_story(tmp_path, "A _ A 1/2 1; A _ B 1/2 1; B _ A 1 -2", "0.5")
    user.tab(user.window.matrix)
    user.push("v = R + γPv")
    user.wait_until(lambda: blocks(user))
    assert blocks(user) == {"v": ["0.8", "−1.6"], "R": ["1", "−2"], "P": ["0.5 0.5", "1 0"]}
    user.push("v = (I − γP)⁻¹R")
    user.press("X")
    user.wait_until(lambda: blocks(user))
    assert blocks(user)["(I − γP)^{−1}"] == ["8/5 2/5", "4/5 6/5"]
    user.fill("Discount γ", "1\n")
    user.wait_until(lambda: "no inverse: the process never leaves {A, B}" in user.words())
    # The gain is 0, and the bias has mean 0 under the stationary distribution (2/3, 1/3).
    assert blocks(user) == {"I − P": ["1/2 −1/2", "−1 1"], "v": ["2/3", "−4/3"]}


@pytest.mark.parametrize("title", ["v = R + γPv", "v = (I − γP)⁻¹R"])
def test_a_large_equation_steps_aside(user, tmp_path, title):
    mdpstudio.save(mdpstudio.from_arrays([[[1 / 32] * 32] * 32], [1] * 32), tmp_path / "large.mdp")
    user.open(tmp_path / "large.mdp")
    user.tab(user.window.matrix)
    user.push(title)
    assert "up to 30 states" in user.words()


def test_the_matrix_follows_edits_to_a_row_that_stays_wrong(user, tmp_path):
    user.open_story(tmp_path, "A _ A 0.2 0; A _ B 0.3 0; A _ C 0.5 0")
    user.tab(user.window.matrix)
    for old, new in (("1/5", "x"), ("3/10", "0.1")):
        user.double_click(user.label("A", old))
        user.type(new + "\n")
    assert blocks(user)["P"][0] == "? 0.1 0.5"


def test_equations_say_when_they_are_not_what_solve_shows(student):
    student.pick(student.window.solver.method, "Finite horizon: backward induction")
    student.push("Optimality")
    assert "with no horizon" in student.working()
    student.tab(student.window.matrix)
    student.push("v = R + γPv")
    student.wait_until(lambda: "with no horizon" in student.words())
