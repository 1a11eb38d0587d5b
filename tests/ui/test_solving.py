"""The solver panel. The student MDP's sweeps at discount 1 are worked out by hand."""

from threading import Event

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

import mdpstudio
from mdpstudio.teaching import atlas as atlas_module
from mdpstudio.ui import workspace as workspace_module
from mdpstudio.ui.fonts import sans

SWEEPS = [["0", "0", "0", "0", "0"], ["0", "−1", "0", "10", "0"], ["−1", "−1", "8", "10", "0"],
          ["−1", "6", "8", "10", "0"], ["6", "6", "8", "10", "0"]]  # fmt: skip


def shown(user):
    return list(user.arrived().values())


def pick(user, box, key):
    box.setFocus()
    user.press(key)
    user.canvas.setFocus()


def test_no_answer_is_given_away_before_play_or_after_reset(student):
    student.fill("Discount γ", "0.5\n")
    assert student.values() is None
    student.push("Solve now")
    student.push("Reset")
    assert student.values() is None
    assert student.window.solver.plot.chart() == ""


def test_sweeps_go_forward_and_back(student):
    for expected in SWEEPS[1:]:
        student.press("Shift+Right")
        assert shown(student) == expected
    for expected in SWEEPS[3::-1]:
        student.press("Shift+Left")
        assert shown(student) == expected


def test_a_backup_shows_its_arithmetic_and_its_value_arrives_last(student):
    student.press("Shift+Right", "Shift+Right", "Right", "Right")
    assert student.values()["Class 1"] == "−1"
    assert student.arrived()["Class 1"] == "6"
    student.press("Right", "Right")
    working = student.window.working.text.toPlainText()
    assert "q(Class 3, Pub) = 1 + 1 · ( 0.2 · (−1) + 0.4 · 8 + 0.4 · 10 ) = 8" in working
    assert "v3(Class 3) = max { 10, 8 } = 10" in working
    series = student.window.solver.plot.chart().series
    assert [each.y.tolist() for each in series] == [[10, 8, 7], [8, 7, 7]]
    student.press("Left")
    assert "Sweep 3, backing up Class 2" in student.words()


def test_the_table_has_both_sweeps_and_all_tied_actions(student):
    student.press("Shift+Right", "Shift+Right")
    table = student.window.solver.table
    assert [table.text(0, column) for column in range(3)] + [table.columns[3].cell(0)] == [
        "Facebook",
        "0",
        "−1",
        "Facebook, Quit",
    ]


def test_space_plays_and_pauses_and_escape_keeps_the_run(student):
    student.press("Space")
    student.wait_until(lambda: "backing up Class 1" in student.words())
    student.press("Space", "Esc")
    assert not student.window.player.playing
    assert "Sweep 1" in student.words()


def test_the_scrubber_reaches_any_moment(student):
    student.press("Right")
    bar = student.window.solver.scrubber
    student.drag(QPoint(5, 10), QPoint(bar.width(), 10), on=bar)
    assert "Solved in 4 sweeps" in student.words()
    student.drag(QPoint(8 + (bar.width() - 16) * 8 // 17, 10), on=bar)
    assert shown(student) == SWEEPS[2]


def test_arrow_keys_step_rather_than_nudge_during_a_run(student):
    student.press("Right")
    student.click(student.centre("Sleep"))
    before = student.document
    student.press("Down", *["Right"] * 20, "Left")
    assert student.document is before


def test_the_slider_re_solves_and_its_drag_is_one_step_to_undo(student):
    student.push("Solve now")
    slider = student.window.solver.discount.slider
    student.drag(QPoint(slider.width() - 8, 10), QPoint(0, 10), on=slider)
    student.wait_until(student.values)
    assert shown(student) == ["0", "−1", "0", "10", "0"]
    student.press("Ctrl+Z")
    assert student.document.discount == "1"
    assert shown(student) == SWEEPS[4]


def test_an_edit_in_the_middle_of_a_run_recomputes_that_sweep(student):
    student.press("Shift+Right", "Shift+Right")
    student.double_click(student.label("Class 3", "Study") + QPoint(0, 12))  # On "R = +10".
    student.type("20\n")
    student.wait_until(student.values)
    assert "After sweep 2" in student.words()
    assert shown(student) == ["−1", "−1", "18", "20", "0"]


def test_a_half_typed_discount_counts_when_play_is_pressed(student):
    student.fill("Discount γ", "0")
    student.push("Solve now")
    assert shown(student) == ["0", "−1", "0", "10", "0"]


def test_in_place_sweeps_read_the_newest_values(student):
    pick(student, student.window.solver.method, "Down")
    student.press("Shift+Right")
    assert shown(student) == SWEEPS[1]
    student.press("Shift+Right")
    # Class 1 now reads Facebook's new −1, where a synchronous sweep reads 0.
    assert shown(student) == ["−1", "−2", "8", "10", "0"]


def test_the_uniform_policy_has_silvers_values(student):
    pick(student, student.window.solver.policy, "Down")
    student.press("End")
    assert shown(student) == ["−2.31", "−1.31", "2.69", "7.38", "0"]


def test_infinite_values_come_with_their_loop_and_a_sentence(user):
    user.open("example:racing-car")
    user.fill("Discount γ", "1\n")
    user.press("Shift+Right", "Shift+Right")
    assert shown(user) == ["3.5", "2.5", "0"]
    assert "never settle" in user.words()
    user.press("End")
    assert shown(user) == ["+∞", "+∞", "0"]
    assert "pays 1.5 a step" in user.words()
    # Cool: Slow, Fast. Warm: Slow, Fast. Overheated.
    assert user.window.player.shown.loop_rows.tolist() == [False, True, True, False, False]


def test_a_slow_result_for_an_older_drawing_is_dropped(student, monkeypatch):
    gate, solve, finished = Event(), atlas_module.true_values, []

    def slow_at_a_half(model, *rest, **options):
        if model.discount == 0.5:
            gate.wait(20)
            finished.append(True)
        return solve(model, *rest, **options)

    monkeypatch.setattr(atlas_module, "true_values", slow_at_a_half)
    student.push("Solve now")
    student.fill("Discount γ", "0.5\n")
    assert student.values() is None
    assert "Solving" in student.words()
    student.press("Ctrl+Z")
    gate.set()
    student.wait_until(lambda: finished)
    student.qtbot.wait(50)
    QApplication.processEvents()
    assert shown(student) == SWEEPS[4]


def test_the_uniform_policy_does_not_follow_to_the_next_model(student):
    pick(student, student.window.solver.policy, "Down")
    student.open("example:racing-car")
    student.press("End")
    assert shown(student) == ["15.5", "14.5", "0"]
    assert student.window.solver.policy.currentText() == "Best policy"


def test_a_chain_says_why_its_values_are_zero(user):
    user.open("example:student-chain")
    user.press("End")
    assert "Nothing pays a reward" in user.words()


@pytest.mark.parametrize("value", [-204.056, -70312.68, -142383.2, -6.438e-5, -1.2345e9])
def test_the_table_fits_a_wide_number_without_losing_its_sign_or_size(user, tmp_path, value):
    mdpstudio.save(mdpstudio.from_arrays([[[1]]], [value]), tmp_path / "wide.mdp")
    user.open(tmp_path / "wide.mdp")
    user.press("Shift+Right")
    table, metrics = user.window.solver.table, QFontMetrics(sans(13, 600))
    width, text = table.columns[2].width - 6, table.text(0, 2)
    assert metrics.horizontalAdvance(text) <= width
    assert float(text.replace("−", "-")) == pytest.approx(value, rel=0.03)


def test_an_edit_while_solving_in_the_background_still_ends_solved(student, monkeypatch):
    monkeypatch.setattr(workspace_module, "_SMALL_STATES", 0)
    student.window.menus.actions["solve"].trigger()
    assert student.window.player.busy
    student.drag(QPoint(0, 10), on=student.window.solver.discount.slider)
    student.wait_until(student.values)
    assert shown(student) == ["0", "−1", "0", "10", "0"]
