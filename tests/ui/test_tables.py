"""Building and editing a model in the Table and the Matrix."""

import random
from itertools import combinations

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from mdpstudio.editing.table_edits import rows_of
from mdpstudio.model.document import Ref
from mdpstudio.model.grid import Grid
from mdpstudio.model.validation import check
from mdpstudio.ui.camera import Camera
from tests.ui.user import LEFT, PLAIN


def enter(user, panel):
    user.tab(panel)
    panel.take_focus()
    QApplication.processEvents()
    return panel.view


def click(view, row, column):
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, view.cell_rect((row, column)).center())


def paste(user, text):
    QGuiApplication.clipboard().setText(text)
    user.press("Ctrl+V")


def listed(view):
    return [" ".join(filter(None, view.texts(row)[:5])) for row in range(len(view.order.lines))]


@pytest.fixture
def table(user):
    view = enter(user, user.window.table)
    paste(user, "A\tgo\tB\t1/4\t10\nA\tgo\tA\t\t9\nB\tstop\tEnd\t1\t-2")
    return view


def test_a_model_is_built_and_solved_by_keyboard_alone(user):
    user.window.show_panel(user.window.table)
    user.window.table.take_focus()
    user.type("Home\ttry\tGoal\t1/2\t-1\tHome\ttry\tHome\t\t-1\nHome\trest\tHome\n")
    assert listed(user.window.table.view) == [
        "Home try Goal 1/2 -1",
        "Goal",
        "Home try Home -1",
        "Home rest Home",
    ]
    user.press("Ctrl+Home", "Down", *["Right"] * 4)
    user.type("10\n")
    user.press("Up", "Right", "Space", "Up", "Right", "Space", "Esc", "End")
    assert user.state("Home").start == ""
    # v = −1 + 0.9 (10 + v) / 2, so v = 3.5 / 0.55.
    assert user.arrived()["Home"] == "6.36"


def test_a_paste_is_one_step_and_comes_back_unchanged(user):
    enter(user, user.window.table)
    paste(user, 'Next state\tstate\tProbability\r\n"a ""b"""\t=1+1\t0,25\r\nC\t=1+1\t3/4\r\n')
    rows = [("=1+1", "", 'a "b"', "0.25", ""), ("=1+1", "", "C", "3/4", "")]
    assert user.rows() == rows
    places = [state.position for state in user.document.states.values()]
    assert all(abs(a - b) > 150 for a, b in combinations(places, 2))
    user.press("Ctrl+A", "Ctrl+X")
    assert "\n'=1+1\t\tC\t'3/4\t" in QGuiApplication.clipboard().text()
    assert not user.document.states
    user.press("Ctrl+V")
    assert user.rows() == rows
    assert user.state("C").terminal
    user.press("Ctrl+Z")
    assert not user.document.states


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("X\t\tY\t1\nY\t\t\t1", "Row 2 of the block: The next state is missing"),
        ("X\t\tY\t1/2/2024", "looks like a date"),
        ('X\t"open', "quote"),
        ("\t".join("abcdefgh"), "do not fit"),
        ("X\tfly\t\t\t3", "has no arrows"),
    ],
)
def test_a_bad_paste_changes_nothing(user, table, text, said):
    before = user.document
    user.press("Ctrl+Down")
    paste(user, text)
    assert user.document is before
    assert said in user.words()


def test_a_sorted_row_holds_still_and_keeps_its_numbers_when_its_arrow_moves(user, table):
    click(table, -1, 4)
    assert listed(table) == ["B stop End 1 -2", "End", "A go A 9", "A go B 1/4 10"]
    click(table, 2, 4)
    user.type("-7\n")
    user.press("Home")
    user.type("B\t")
    assert listed(table)[2:] == ["A go A -7", "B go B 1/4 10"]
    assert table.current == (3, 1)
    user.press("Ctrl+F")
    user.type("STOP\n")
    assert listed(table) == ["B stop End 1 -2"]
    assert table.hasFocus()


def test_own_rewards_shares_problems_and_deleting(user, table):
    assert table.hints(1)[3] == "0.75"
    user.press("Ctrl+Down")
    user.type("A\tgo\t\t\t5\n")
    assert user.state("A").actions[0].reward == "5"
    click(table, 1, 3)
    user.type("0.5")
    user.window.finish_typing()
    assert "sum to 0.75" in table.problems_at(0)[3].message
    user.press("Shift+Up", "Delete")
    assert [row[3] for row in user.rows()] == ["", "", "1"]
    user.press("Up", "Shift+Down", "Shift+Down")
    paste(user, "1/2")
    assert [row[3] for row in user.rows()] == ["1/2"] * 3
    click(table, 0, 0)
    user.press("Shift+Space", "Delete")
    assert listed(table) == ["A go A 1/2 9", "B stop End 1/2 -2", "End", "A go 5"]


def test_selection_and_pointing_are_shared(user, table):
    workspace = user.window.workspace
    click(table, 1, 0)
    assert workspace.selection == {Ref(user.key_of("A"), 0, 1)}
    user.hover(table.viewport(), table.cell_rect((2, 1)).center())
    assert workspace.pointed == {Ref(user.key_of("B"), 0, 0)}
    user.canvas.fit()
    user.click(user.centre("B"))
    user.window.table.take_focus()
    user.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "B\tstop\tEnd\t1\t-2\t\t"


def test_a_clicked_row_brings_its_state_into_view(user, table):
    user.canvas.look(Camera(1, 5000 + 5000j))
    click(table, 2, 0)
    assert user.canvas.view.holds(user.state("B").position)


def test_the_rows_of_a_grid_can_be_copied_but_not_edited(user, table):
    user.window.workspace.replace(check(replace(user.document, grid=Grid(1, 3))))
    before = user.document
    assert "made from the grid" in user.words()
    user.press("X", "Ctrl+A", "Ctrl+X", "Ctrl+V")
    assert user.document is before
    assert "edited by painting" in user.words()
    assert "B\tstop\tEnd" in QGuiApplication.clipboard().text()


def test_a_name_is_completed_from_the_list(user, table):
    click(table, 0, 2)
    user.type("e")
    user.press("Down", "Return")
    assert user.rows()[0] == ("A", "go", "End", "1/4", "10")


@pytest.mark.parametrize("seed", range(4))
def test_the_rows_stay_those_of_the_model_through_any_keys(user, table, seed):
    rng = random.Random(seed)
    keys = "Up Down Left Right Home Shift+Down Shift+Space Delete Ctrl+Z Ctrl+Y Ctrl+C Ctrl+V Tab"
    for _step in range(150):
        if rng.random() < 0.4:
            user.type(rng.choice("ABC1") + rng.choice("\t\t\n"))
            user.window.finish_typing()
        else:
            user.press(rng.choice([*keys.split(), "Alt+Down"]))
        shown = [line.ref for line in table.order.lines]
        wanted = {ref for item in user.document.states.items() for ref in rows_of(*item)}
        assert len(set(shown)) == len(shown)
        assert wanted <= set(shown)
        assert all(user.document.holds(ref) and not ref.is_arrow for ref in set(shown) - wanted)


@pytest.mark.parametrize(
    ("text", "a", "b"),
    [("0,9\t0,1\n1\t0\n", "S1", "S2"), ("\tSun\tRain\nSun\t0.9\t0.1\nRain\t1\t\n", "Sun", "Rain")],
)
def test_a_pasted_matrix_makes_a_chain_that_can_be_typed_in(user, text, a, b):
    view = enter(user, user.window.matrix)
    QTest.mouseDClick(view.viewport(), LEFT, PLAIN, QPoint(90, 20))
    paste(user, text)
    assert user.rows() == [(a, "", a, "0.9", ""), (a, "", b, "0.1", ""), (b, "", a, "1", "")]
    user.type("0\t1\t3\t1/3\t2/3\n")
    assert user.rows() == [(a, "", b, "1", ""), (b, "", a, "1/3", ""), (b, "", b, "2/3", "")]
    assert user.state(a).reward == "3"
    click(view, 1, 1)
    assert user.window.workspace.selection == {Ref(user.key_of(b), 0, 1)}
    user.press("F2")
    assert view.editor.text() == "2/3"
    user.press("Esc", "Ctrl+A", "Ctrl+C")
    assert QGuiApplication.clipboard().text() == f"\t{a}\t{b}\n{a}\t0\t1\n{b}\t'1/3\t'2/3"


def test_a_decision_process_is_edited_one_action_at_a_time(user, tmp_path):
    user.open_story(tmp_path, "A go B 1/2 1; A go B 1/2 1; B go End 1 4", "0.5")
    view = enter(user, user.window.matrix)
    user.wait_until(lambda: view.sheet.names)
    user.type("1")
    assert "Choose an action" in user.words()
    user.press("Alt+Down", "Right", "F2")
    assert "Edit them in the Table" in user.words()
    before = user.document
    user.press("Ctrl+A", "Ctrl+C", "Ctrl+V")
    assert user.document is before
    click(view, 1, 4)
    user.type("6\n")
    assert user.rows()[2] == ("B", "go", "End", "1", "6")


def test_a_cell_takes_what_an_input_method_types(student):
    student.menu("Edit", "Type in the Table")
    event = QInputMethodEvent()
    event.setCommitString("晴")
    QApplication.sendEvent(QApplication.focusWidget(), event)
    assert QApplication.focusWidget().text() == "晴"
