"""Edits that remake a part of the model keep the numbers that were not asked to change."""

from threading import Event

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox

from mdpstudio.editing import edits, parameters, policies
from mdpstudio.editing.table_edits import write_rows
from mdpstudio.model.document import Document, Ref
from mdpstudio.ui import filing, tidying
from tests.ui.test_arranging import select
from tests.ui.test_grids import begin, paint
from tests.ui.test_tables import click, enter, paste

ROWS = [
    ("A", "go", "B", "0.3", "1"),
    ("A", "go", "C", "", "2"),
    ("A", "stay", "A", "", ""),
    ("B", "go", "A", "", ""),
    ("C", "go", "B", "", ""),
    ("A", "stay", "", "", "5"),
    ("B", "go", "", "", "7"),
    ("C", "go", "", "", "9"),
]


@pytest.fixture
def model(user):
    document, _refs = write_rows(Document(), [(None, dict(enumerate(row))) for row in ROWS])
    document, name = policies.add_policy(document, "P", {})
    user.window.workspace.commit(policies.set_chance(document, name, Ref(0, 0), "0.9"))
    user.press("F")
    return user


def actions(user, name):
    states = user.document.states
    return [
        (
            a.name,
            a.reward,
            a.chance("P"),
            [(states[x.target].name, x.probability) for x in a.arrows],
        )
        for a in user.state(name).actions
    ]


def test_a_cut_state_comes_back_with_the_arrows_into_it_once(model):
    select(model, "B")
    model.press("Ctrl+X", "Ctrl+V", "Ctrl+V")
    assert actions(model, "A")[0] == ("go", "", "0.9", [("C", ""), ("B", "0.3")])
    assert actions(model, "C") == [("go", "9", "", [("B", "")])]
    assert actions(model, "B 2") == [("go", "7", "", [("A", "")])]


def test_a_blank_does_not_take_over_from_an_arrow_that_a_paste_leaves_out(model):
    select(model, "A", "C")
    model.press("Ctrl+C")
    model.window.workspace.commit(Document())
    model.press("Ctrl+V")
    assert actions(model, "A")[0][3] == [("C", "0.7")]
    assert "2 arrows were left out" in model.words()


def test_a_paste_says_where_its_numbers_now_mean_something_else(user):
    user.open("example:recycling-robot")
    user.press("Ctrl+A", "Ctrl+C")
    other, _key = edits.add_state(Document(objective="minimise"), 0j)
    user.window.workspace.commit(parameters.add_parameter(other, "α", "0.1"))
    user.press("Ctrl+V")
    assert "α = 0.1, not 0.8" in user.words()
    assert "rewards now count as costs" in user.words()


def test_an_action_renamed_in_the_table_keeps_its_reward_and_chance(model):
    view = enter(model, model.window.table)
    click(view, 0, 0)
    paste(model, "A\trun\tB\t0.3\t1\nA\trun\tC\t\t2\nA\twait\tA\t\t0")
    assert actions(model, "A") == [
        ("run", "", "0.9", [("B", "0.3"), ("C", "")]),
        ("wait", "5", "", [("A", "")]),
    ]


def test_an_action_renamed_with_all_its_arrows_keeps_its_chance(model):
    model.window.workspace.select([Ref(0, 0, 0), Ref(0, 0, 1)])
    model.tab(model.window.inspector)
    before = model.document
    model.fill("Reward", "5")
    model.press("Backspace", "Return")
    assert model.document is before
    model.fill("Action", "run\n")
    assert actions(model, "A")[0] == ("run", "", "0.9", [("B", "0.3"), ("C", "")])


def test_a_one_moved_along_a_matrix_row_keeps_the_reward(model):
    model.tab(panel := model.window.matrix)
    (box,) = model.visible(QComboBox, panel.controls)
    model.pick(box, next(i for i in range(box.count()) if "go" in box.itemText(i)))
    view = enter(model, panel)
    click(view, 1, view.square_columns.start)
    model.type("0\t\t1\n")
    assert actions(model, "B") == [("go", "7", "", [("C", "1")])]


def test_the_table_spells_names_as_the_canvas_does(model):
    view = enter(model, model.window.table)
    click(view, 0, 2)
    model.type("s_1\n")
    click(view, 1, 2)
    paste(model, "s_1")
    assert [state.name for state in model.document.states.values()] == ["A", "B", "C", "s₁"]


def test_a_half_typed_field_is_kept_when_the_selection_moves_under_it(model):
    model.tab(model.window.inspector)
    model.window.workspace.select([Ref(0, 0, 0)])
    model.fill("Action", "stay")
    model.window.workspace.select([Ref(2)])
    assert actions(model, "A")[1][3] == [("A", ""), ("B", "0.3")]


def test_typing_calls_off_a_slow_tidy(model, monkeypatch):
    release = Event()
    monkeypatch.setattr(tidying, "tidied", lambda *_a, **_k: release.wait(20) and Document())
    select(model, "A")
    model.press("Ctrl+L", "F2")
    release.set()
    assert not model.window.errands.busy
    model.type("Home\n")
    assert model.document.states[0].name == "Home"


def test_a_slow_file_asks_about_what_was_typed_meanwhile(student, monkeypatch):
    release, check = Event(), filing.check
    monkeypatch.setattr(filing, "check", lambda document: release.wait(20) and check(document))
    student.window.open("example:forest")
    select(student, "Class 1")
    student.press("F2")
    student.type("Home")
    with student.answering("Cancel"):
        release.set()
        student.wait_until(lambda: student.window.filing.modified)
    assert student.state("Home")


def test_a_note_refuses_what_could_not_be_saved(user):
    user.press("N")
    user.click(QPoint(300, 200))
    user.type("Kept")
    QGuiApplication.clipboard().setText("x" * 2001)
    user.press("Ctrl+V")
    assert "at most 2000" in user.words()
    user.press("Return")
    assert [note.text for note in user.document.notes.values()] == ["Kept"]


@pytest.mark.parametrize("way", ["wall", "shrink"])
def test_a_jump_that_loses_its_target_loses_its_reward(user, way):
    begin(user, 3, 3)
    paint(user, "Jump", (0, 0), (2, 2))
    assert user.document.grid[0].reward == "10"
    if way == "wall":
        paint(user, "Wall", (2, 2), (2, 2))
    else:
        user.fill("Rows", "2\n")
    assert (user.document.grid[0].jump, user.document.grid[0].reward) == (None, "")


def test_shrinking_a_grid_says_what_it_drops(user):
    begin(user, 3, 3)
    paint(user, "Wall", (2, 0), (2, 1))
    user.fill("Rows", "2\n")
    assert "2 painted cells were dropped" in user.words()


def test_a_renamed_parameter_is_renamed_in_the_brushes(user):
    begin(user, 2, 2)
    user.push("Add a parameter")
    paint(user, "Goal", (0, 0), (0, 0), reward="2*p")
    user.fill("Name of parameter 1", "g\n")
    paint(user, "Goal", (1, 1), (1, 1))
    assert [cell.reward for cell in user.document.grid.cells.values()] == ["2*g", "2*g"]


def test_the_view_follows_an_undone_tidy(model):
    far = edits.move_states(model.document, model.document.states, 9000 + 0j)
    model.window.workspace.commit(far)
    model.press("F", "Ctrl+Z")
    assert model.canvas.view.holds(model.state("A").position)
