"""The gestures on the canvas."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QInputMethodEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from mdpstudio.model.document import Ref
from tests.ui.user import LEFT, PLAIN, SHIFT


@pytest.fixture
def pair(user):
    user.add_states(A=(200, 250), B=(600, 250))
    return user


def test_the_empty_canvas_says_how_to_begin_and_offers_the_examples(user):
    assert "Double-click anywhere" in user.words()
    user.push("Racing car")
    user.wait_until(lambda: user.document.states)
    assert user.state("Overheated").terminal
    assert "Double-click anywhere" not in user.words()


def test_making_and_naming_a_state_is_one_step_to_undo(user):
    user.add_states(Home=(300, 200))
    assert user.centre("Home") == QPoint(300, 200)
    user.press("Ctrl+Z")
    assert not user.document.states
    user.press("Ctrl+Shift+Z")
    assert user.centre("Home") == QPoint(300, 200)


def test_a_drag_is_one_step_to_undo(pair):
    pair.drag(QPoint(210, 250), QPoint(280, 220), QPoint(370, 140))
    assert pair.centre("A") == QPoint(360, 140)
    pair.press("Ctrl+Z")
    assert pair.centre("A") == QPoint(200, 250)


def test_escape_cancels_a_drag(pair):
    before = pair.document
    pair.drag(pair.centre("A"), QPoint(370, 140), release=False)
    assert pair.figure("A").node.centre == 370 + 140j
    pair.press("Esc")
    QTest.mouseRelease(pair.canvas, LEFT, PLAIN, QPoint(370, 140))
    assert pair.document is before
    assert pair.figure("A").node.centre == 200 + 250j


def test_typing_fires_no_shortcut_not_even_through_an_input_method(user):
    user.double_click(QPoint(300, 200))
    user.type("st of a v")
    composed = QInputMethodEvent()
    composed.setCommitString("状态")
    QApplication.sendEvent(QApplication.focusWidget(), composed)
    user.press("Left", "Backspace", "Return")
    state = user.state("st of a v态")
    assert (state.terminal, state.start, state.position) == (False, None, 300 + 200j)


def test_a_taken_name_is_refused_where_it_is_typed(pair):
    pair.double_click(pair.centre("B"))
    pair.type(" A\n")
    assert '"A" is taken' in pair.words(pair.canvas.editor)
    pair.type("C\n")
    assert [state.name for state in pair.document.states.values()] == ["A", "C"]


def test_a_click_elsewhere_accepts_the_typing_and_escape_drops_it(pair):
    pair.double_click(pair.centre("A"))
    pair.type("Kept")
    pair.click(QPoint(800, 60))
    pair.click(pair.centre("B"))
    pair.press("F2")
    pair.type("Dropped")
    pair.press("Esc")
    assert [state.name for state in pair.document.states.values()] == ["Kept", "B"]


def test_an_arrow_dropped_on_empty_canvas_makes_its_target(pair):
    pair.drag(pair.centre("B"), QPoint(850, 120), modifier=SHIFT)
    pair.type("go\t\t5\tGoal\n")
    assert pair.rows() == [("B", "go", "Goal", "", "5")]
    assert pair.centre("Goal") == QPoint(850, 120)
    pair.press("Ctrl+Z")
    assert len(pair.document.states) == 2


def test_a_loop_needs_the_pointer_to_leave_and_lies_where_it_went(pair):
    pair.drag(pair.rim("A"), pair.centre("A"))
    assert pair.rows() == []
    pair.drag(pair.rim("A", 1j), QPoint(200, 400), pair.centre("A"))
    pair.type("\n")
    assert pair.rows() == [("A", "", "A", "", "")]
    assert pair.link("A").middle == pytest.approx(200 + 358j, abs=2)


def test_a_number_typed_first_is_the_probability_unless_the_state_has_actions(pair):
    pair.connect("A", "B", "1/3\t2")
    pair.connect("B", "A", "go")
    pair.connect("B", "B", "2nd")
    assert pair.rows() == [
        ("A", "", "B", "1/3", "2"),
        ("B", "go", "A", "", ""),
        ("B", "2nd", "B", "", ""),
    ]


def test_outcomes_are_drawn_from_a_plain_arrows_dot_and_from_a_real_one(pair):
    pair.connect("A", "B", "go\t0.5\t3")
    pair.drag(pair.at(pair.link("A").curve.at(0.25)), QPoint(450, 60))
    pair.type("0.3\t\tC\n")
    (dot,) = pair.figure("A").strokes.dots
    pair.drag(pair.at(dot.centre), pair.centre("A"), modifier=SHIFT)
    pair.type("\n")
    assert pair.rows() == [
        ("A", "go", "B", "0.5", "3"),
        ("A", "go", "C", "0.3", "3"),
        ("A", "go", "A", "", "3"),
    ]
    lines = [line for label in pair.figure("A").labels for line, _style in label.caption.lines]
    assert sorted(lines) == ["0.2", "0.3", "0.5", "R = +3", "go"]


def test_arrows_labels_and_dots_follow_a_drag_and_can_be_put_back(pair):
    pair.connect("A", "B", "go")
    pair.drag(QPoint(400, 250), QPoint(400, 150))
    assert pair.link("A").middle == pytest.approx(400 + 150j, abs=1)
    pair.drag(pair.label("A", "go"), QPoint(420, 330))
    assert (pair.label("A", "go") - QPoint(420, 330)).manhattanLength() <= 2
    pair.right_click(QPoint(420, 330))
    pair.choose("Reset Bends and Labels")
    assert pair.link("A").middle == 400 + 250j

    pair.connect("A", "A", "go")
    pair.drag(pair.at(pair.figure("A").strokes.dots[0].centre), QPoint(380, 400))
    assert pair.figure("A").strokes.dots[0].centre == pytest.approx(380 + 400j, abs=1.5)


def test_a_rubber_band_selects_what_then_moves_and_is_deleted_together(pair):
    pair.add_states(C=(850, 100))
    pair.connect("C", "B")
    pair.drag(QPoint(100, 180), QPoint(680, 330))
    pair.drag(pair.centre("A"), QPoint(220, 280))
    assert [pair.centre(name) for name in "ABC"] == [
        QPoint(220, 280),
        QPoint(620, 280),
        QPoint(850, 100),
    ]
    pair.click(pair.centre("A"), SHIFT)
    pair.press("Del")
    assert [state.name for state in pair.document.states.values()] == ["A", "C"]
    assert pair.rows() == []


def test_keys_mark_and_nudge_the_selection(pair):
    pair.click(pair.centre("A"))
    pair.type("st")
    pair.press("Right", "Shift+Down")
    state = pair.state("A")
    assert (state.terminal, state.start, state.position) == (True, "", 202 + 270j)


def test_the_tools_draw_with_a_plain_click_and_drag(user):
    user.push("State")
    for name, point in (("A", QPoint(200, 200)), ("B", QPoint(500, 200))):
        user.click(point)
        user.type(name + "\n")
    user.push("Arrow")
    user.drag(user.centre("A"), user.centre("B"))
    user.type("\n")
    assert user.rows() == [("A", "", "B", "", "")]


def test_the_context_menu_adds_and_marks_a_state(user):
    user.right_click(QPoint(300, 200))
    user.choose("Add a State Here")
    user.type("End\n")
    user.right_click(QPoint(300, 200))
    user.choose("Terminal")
    assert user.state("End").terminal


def test_zooming_keeps_the_point_under_the_pointer_and_fit_brings_all_back(pair):
    def scroll(by, modifier):
        at, none, phase = QPointF(600, 250), Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, at, QPoint(), QPoint(0, by), none, modifier, phase, False)
        QApplication.sendEvent(pair.canvas, event)

    scroll(600, Qt.KeyboardModifier.ControlModifier)
    assert pair.centre("B") == QPoint(600, 250)
    assert pair.centre("A").x() < 0
    scroll(-120, PLAIN)
    assert pair.centre("B") == QPoint(600, 190)
    pair.press("F")
    assert all(pair.canvas.rect().contains(pair.centre(name)) for name in "AB")


def test_the_canvas_holds_still_while_someone_draws(pair):
    before = pair.canvas.camera, pair.canvas.geometry()
    pair.add_states(**{"W" * 150: (5, 5)})
    pair.connect("A", "B", "x" * 150 + "\t7")
    pair.tab(pair.window.inspector)
    pair.press("Space")
    QApplication.processEvents()
    assert (pair.canvas.camera, pair.canvas.geometry()) == before


def test_the_inspector_edits_the_selection_and_the_model(pair):
    pair.connect("A", "B", "go")
    pair.tab(pair.window.inspector)
    pair.fill("Probability", "50%\t4\t1\n")
    assert pair.rows() == [("A", "go", "B", "50%", "4")]
    assert pair.document.action(Ref(0, 0)).reward == "1"
    pair.click(pair.centre("B"))
    assert "paid on leaving" in pair.words()
    pair.fill("Reward", "9")
    pair.click(pair.centre("A"))  # What was typed belongs to B.
    assert (pair.state("A").reward, pair.state("B").reward) == ("", "9")
    pair.click(QPoint(800, 60))
    pair.fill("Discount γ", "1.5\n")
    assert "between 0 and 1" in pair.words()
    assert pair.document.discount == "0.9"


@pytest.mark.parametrize("example", ["student-mdp", "forest"])
def test_the_patched_picture_is_the_one_that_a_fresh_paint_gives(user, example):
    user.open("example:" + example)
    first = user.document.states[0].name
    for act in (
        lambda: user.drag(user.centre(first), user.centre(first) + QPoint(40, 25)),
        lambda: user.press("T"),
        lambda: user.press("Ctrl+Z", "PgDown", "PgDown", "PgDown", "PgDown", "PgDown", "PgUp"),
        lambda: user.canvas.look(user.canvas.camera.panned(31 - 17j)),
    ):
        user.canvas.grab()
        act()
        user.wait_until(lambda: not user.canvas.diagram.unsettled)
        patched = pixels(user.canvas)
        user.canvas.set_theme(user.canvas.theme)
        assert (abs(patched - pixels(user.canvas)) > 60).sum() < 20


def pixels(widget):
    image = widget.grab().toImage()
    return np.frombuffer(image.constBits(), np.uint8).astype(int)


def test_typing_over_a_reward_replaces_it_wherever_it_is_kept(pair):
    pair.connect("A", "B", "0.5\t-2")
    pair.connect("A", "A")
    pair.double_click(pair.label("A", "R = −2"))
    pair.type("7\n")
    assert pair.rows() == [("A", "", "B", "0.5", "7"), ("A", "", "A", "", "7")]
    assert pair.state("A").reward == ""


def test_a_dot_dropped_on_a_state_adds_an_outcome(pair):
    pair.connect("A", "B", "go")
    pair.connect("A", "A", "go")
    (dot,) = pair.figure("A").strokes.dots
    pair.drag(pair.at(dot.centre), QPoint(450, 420), pair.centre("B"))
    pair.type("0.2\n")
    assert pair.rows()[2] == ("A", "go", "B", "0.2", "")
    assert pair.state("A").actions[0].dot is None


def test_retyping_a_probability_keeps_the_arrows_own_reward(pair):
    pair.connect("A", "A", "\t\t-3")
    pair.connect("A", "B", "0.5\t10")
    pair.press("F2")
    pair.type("0.6\n")
    assert pair.rows() == [("A", "", "A", "", "-3"), ("A", "", "B", "0.6", "10")]


def test_a_reward_of_several_parts_shows_each(pair):
    pair.connect("A", "B", "0.5\t-2")
    pair.connect("A", "A")
    pair.double_click(pair.centre("A"))
    pair.type("\t1\n")
    pair.double_click(pair.label("A", "R = 1 + (−2)"))
    pair.type("5\n")
    assert pair.label("A", "R = 5 + (−2)")


def test_tab_moves_on_in_the_inspector_even_when_the_arrow_changes_action(pair):
    pair.connect("A", "B", "go")
    pair.connect("A", "A", "go\t0.5")
    pair.tab(pair.window.inspector)
    pair.fill("Action", "stay\t")
    pair.press("Backspace", "Return")
    assert pair.rows() == [("A", "go", "B", "", ""), ("A", "stay", "A", "", "")]


def test_scrolling_over_a_control_edits_nothing(pair):
    before, at = pair.document, QPointF(5, 5)
    pair.click(QPoint(800, 60))
    pair.tab(pair.window.inspector)
    for control in (*pair.visible(QComboBox), pair.window.solver.discount.slider):
        none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            control, QWheelEvent(at, at, QPoint(), QPoint(0, -120), none, PLAIN, phase, False)
        )
    assert pair.document is before
