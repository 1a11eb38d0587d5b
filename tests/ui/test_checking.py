"""Problems on the canvas and in their panel."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from mdpstudio.model.document import Ref
from mdpstudio.ui.panels.problems import ProblemLine
from tests.ui.user import LEFT


@pytest.fixture
def pub(user):
    """The student MDP, with Pub 0.1 short."""
    user.open("example:student-mdp")
    user.press("End")
    user.double_click(user.label("Class 3", "0.2"))
    user.type("0.1\n")
    return user


def chances(user):
    return [row[3] for row in user.rows() if row[1] == "Pub"]


def test_an_error_withdraws_the_values_and_undo_brings_them_back(pub):
    assert pub.values() is None
    assert pub.window.solver.table.count == 0
    pub.push("Play")
    assert pub.values() is None
    assert "sum to 0.9" in pub.words(pub.window.problems)
    pub.press("Ctrl+Z")
    assert pub.values()["Class 1"] == "6"


def test_the_mark_on_the_canvas_offers_the_fixes(pub):
    pub.click(pub.label("Class 3", "Pub sums to 0.9"))
    pub.choose("Give the rest to Class 1 (0.2)")
    assert chances(pub) == ["0.2", "0.4", "0.4"]


def test_the_panel_jumps_to_a_problem_and_fixes_it(pub):
    pub.canvas.look(pub.canvas.camera.panned(5000))
    pub.tab(pub.window.problems)
    (line,) = pub.visible(ProblemLine)
    QTest.mouseClick(line, LEFT)
    assert pub.window.workspace.selection == {Ref(pub.key_of("Class 3"), 1)}
    assert pub.canvas.rect().contains(pub.label("Class 3", "Pub sums to 0.9"))
    pub.push("Scale the row")
    assert chances(pub) == ["1/9", "4/9", "4/9"]
    assert "No problems" in pub.words()


def test_a_dead_end_is_marked_terminal_with_one_click(user):
    user.add_states(End=(300, 200))
    user.tab(user.window.problems)
    user.push("Mark as terminal")
    assert user.state("End").terminal


def test_an_unreachable_state_is_only_a_notice(user):
    user.open("example:student-mdp")
    user.double_click(QPoint(60, 60))
    user.type("Island\t3\nt")
    user.press("End")
    assert user.label("Island", "unreachable")
    assert user.values()["Island"] == "3"


def test_a_fix_is_not_applied_to_numbers_that_the_same_click_has_changed(pub):
    pub.tab(pub.window.problems)
    pub.double_click(pub.label("Class 3", "0.1"))
    pub.type("0.2")
    pub.push("Scale the row")
    assert chances(pub) == ["0.2", "0.4", "0.4"]


def test_fixes_follow_an_edit_that_leaves_the_problem_reading_the_same(pub):
    pub.tab(pub.window.problems)
    pub.drag(pub.at(pub.figure("Class 3").strokes.dots[0].centre), pub.centre("Sleep"))
    pub.type("0\n")
    pub.push("Give the rest to Sleep (0.1)")
    pub.press("Ctrl+Z", "Ctrl+Z")
    pub.push("Give the rest to Class 3 (0.5)")
    assert chances(pub) == ["0.1", "0.4", "0.5"]


def test_marks_stay_in_sight_at_the_edge_of_the_canvas(pub):
    pub.double_click(QPoint(120, 70))
    pub.type("Corner\tabc\n")
    pub.wait_until(lambda: not pub.canvas.diagram.unsettled)
    labels = [*pub.figure("Class 3").labels, *pub.figure("Corner").labels]
    boxes = [pub.canvas.camera.rect(label.box) for label in labels if label.caption.problem]
    assert [pub.canvas.rect().contains(box.toRect()) for box in boxes] == [True] * 4
