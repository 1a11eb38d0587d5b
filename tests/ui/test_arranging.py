"""The palette, the clipboard, snapping, lining up, notes, names, finding and tidying."""

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

import mdpstudio
from mdpstudio.diagram.hits import head_of
from mdpstudio.editing.steps import Tool
from mdpstudio.model.document import Ref
from mdpstudio.solvers.cancelling import stop_signal
from mdpstudio.ui import tidying
from tests.stories import TEXTBOOK
from tests.ui.user import SHIFT, User


def drag_in(user, tool, point):
    button = user.window.toolbar.tools[tool]
    user.drag(
        button.rect().center(), button.mapFromGlobal(user.canvas.mapToGlobal(point)), on=button
    )


def places(user):
    return {state.name: state.position for state in user.document.states.values()}


def select(user, *names):
    for index, name in enumerate(names):
        user.click(user.centre(name), *[SHIFT] * bool(index))


def test_states_and_notes_are_dragged_in_from_the_bar(user):
    drag_in(user, Tool.STATE, QPoint(200, 200))
    user.type("s_1\n")
    drag_in(user, Tool.TERMINAL, QPoint(500, 204))
    user.type("\\Omega_{t+1}\n")
    assert [(s.name, s.terminal) for s in user.document.states.values()] == [
        ("s₁", False),
        ("Ωₜ₊₁", True),
    ]
    assert (user.centre("Ωₜ₊₁"), user.canvas.tool) == (QPoint(500, 200), Tool.SELECT)
    drag_in(user, Tool.NOTE, QPoint(300, 380))
    user.type("<b>Two")
    user.press("Shift+Return")
    user.type("lines\n")
    (note,) = user.document.notes.values()
    user.drag(QPoint(300, 380), QPoint(340, 400))
    assert [(n.text, n.position - note.position) for n in user.document.notes.values()] == [
        ("<b>Two\nlines", 40 + 20j)
    ]
    user.press("Del")
    assert (len(user.document.notes), len(user.document.states)) == (0, 2)


def test_an_arrows_head_is_dragged_to_another_state(student):
    head = student.at(head_of(student.link("Class 2", 1)))
    student.drag(head, student.at(student.canvas.view.centre), QPoint(20, 20))
    assert not student.window.filing.modified
    student.drag(head, student.centre("Facebook"))
    assert ("Class 2", "Sleep", "Facebook") in [row[:3] for row in student.rows()]


def test_a_new_arrows_editor_hides_neither_of_its_states(user):
    user.add_states(A=(250, 200), B=(550, 200))
    user.drag(user.rim("A"), user.centre("B"))
    assert not user.canvas.diagram.nodes_in(user.canvas.camera.area(user.canvas.editor.geometry()))


def test_a_drag_snaps_into_line_and_onto_its_spacing(user):
    user.add_states(A=(150, 150), B=(350, 150), C=(500, 350))
    user.drag(user.centre("C"), QPoint(546, 155), release=False)
    assert user.canvas._step.sketch.guides
    QTest.mouseRelease(user.canvas, Qt.MouseButton.LeftButton, pos=QPoint(546, 155))
    assert user.centre("C") == QPoint(550, 150)
    user.drag(user.centre("C"), QPoint(600, 155), modifier=Qt.KeyboardModifier.ControlModifier)
    assert user.centre("C") == QPoint(600, 155)


def test_align_and_distribute(user):
    user.add_states(A=(100, 100), B=(250, 170), C=(700, 300))
    user.press("Ctrl+A")
    user.menu("Arrange", "Align in a Row")
    user.menu("Arrange", "Distribute Across")
    assert [user.centre(name) for name in "ABC"] == [QPoint(x, 170) for x in (100, 400, 700)]


def test_aligning_across_a_row_hides_no_state(user):
    user.add_states(A=(200, 200), B=(450, 200))
    user.press("Ctrl+A")
    user.menu("Arrange", "Align in a Column")
    a, b = places(user).values()
    assert a.real == b.real
    assert abs(a - b) > 2 * user.figure("A").node.radius


def test_ctrl_d_duplicates_where_the_platform_also_deletes_with_it(student, monkeypatch):
    bindings, delete = QKeySequence.keyBindings, QKeySequence.StandardKey.Delete
    on_x11 = [QKeySequence("Del"), QKeySequence("Ctrl+D")]
    monkeypatch.setattr(
        QKeySequence, "keyBindings", lambda k: on_x11 if k == delete else bindings(k)
    )
    other = User(student.qtbot, student.window.open_another())
    other.add_states(A=(200, 200))
    other.press("Ctrl+A", "Ctrl+D")
    assert list(places(other)) == ["A", "A 2"]


def test_select_all_offers_the_arrows_fields_too(student):
    student.press("Ctrl+A")
    student.tab(student.window.inspector)
    student.fill("Reward", "4\n")
    assert {row[4] for row in student.rows()} == {"4"}


def test_a_duplicate_keeps_its_arrows_and_takes_the_next_name(student):
    select(student, "Class 3")
    student.press("Ctrl+D")
    own = [row[1:] for row in student.rows() if row[0] == "Class 4"]
    assert [(action, target) for action, target, *_ in own] == [
        ("Study", "Sleep"),
        ("Pub", "Class 1"),
        ("Pub", "Class 2"),
        ("Pub", "Class 4"),
    ]
    assert student.canvas.view.holds(places(student)["Class 4"])
    assert not student.window.workspace.checked.errors


def test_copy_and_paste_between_windows_brings_the_parameters(user):
    user.open("example:recycling-robot")
    user.press("Ctrl+A", "Ctrl+C")
    other = User(user.qtbot, user.window.open_another())
    other.press("Ctrl+V")
    solved = [
        mdpstudio.solve(mdpstudio.Process(each.document), discount=0.5) for each in (user, other)
    ]
    assert solved[0].q == solved[1].q
    other.press("Ctrl+X")
    assert not other.document.states


def test_a_table_is_pasted_onto_the_canvas_and_other_text_is_refused(user):
    QGuiApplication.clipboard().setText("Dear all")
    user.press("Ctrl+V")
    assert "holds neither" in user.words()
    QGuiApplication.clipboard().setText("state\tnext_state\tprobability\nA\tB\t1\nB\tA\t1\n")
    user.press("Ctrl+V")
    user.wait_until(lambda: len(user.rows()) == 2)


def test_many_things_are_edited_at_once(student):
    select(student, "Class 1", "Class 2")
    student.tab(student.window.inspector)
    student.fill("States' reward", "3\n")
    (green,) = student.visible(QAbstractButton, None, lambda b: b.accessibleName() == "Green")
    QTest.mouseClick(green, Qt.MouseButton.LeftButton)
    assert [(s.reward, s.colour) for s in student.document.states.values()][1:4] == [
        ("3", "green"),
        ("3", "green"),
        ("", ""),
    ]
    student.click(student.label("Class 1", "Study"))
    student.click(student.label("Class 2", "Study"), SHIFT)
    student.fill("Action", "Work\n")
    assert [row[0] for row in student.rows() if row[1] == "Work"] == ["Class 1", "Class 2"]


def test_a_state_and_a_command_are_found_by_name(student):
    student.press("Ctrl+F")
    student.type("class\n")
    assert student.window.workspace.selection == {Ref(student.key_of("Class 1"))}
    student.activate(student.window)
    student.press("Ctrl+K")
    student.type("ITER pol")
    student.press("Down", "Return")
    assert student.window.solver.method.currentText() == "Modified policy iteration"


def test_tidy_glides_to_a_layout_that_is_one_step_to_undo(user):
    user.add_states(A=(200, 200), B=(260, 330), C=(330, 210))
    for source, target in ("AB", "BC", "CA"):
        user.connect(source, target)
    before = user.document
    user.press("Esc", "Ctrl+L")
    user.wait_until(lambda: user.document is not before)
    assert user.canvas.diagram.document is not user.document
    user.wait_until(lambda: user.canvas.diagram.document is user.document)
    a, b, c = places(user).values()
    assert min(abs(a - b), abs(b - c), abs(c - a)) > 180
    user.press("Ctrl+Z")
    assert user.document is before


def test_a_long_tidy_can_be_cancelled(student, monkeypatch):
    stopped = []
    monkeypatch.setattr(
        tidying, "tidied", lambda *_a, **_k: stopped.append(stop_signal.get().wait(20))
    )
    student.press("Ctrl+L")
    student.push("Cancel")
    student.wait_until(lambda: stopped)
    assert (stopped, student.window.filing.modified) == ([True], False)


def test_a_crowded_drawing_fades_around_a_state_and_shows_one_action(user):
    user.open(TEXTBOOK / "grid-4x3.csv")
    far = QRect(user.centre("r2c3") - QPoint(12, 12), QSize(24, 24))
    plain = user.canvas.grab(far).toImage()
    user.hover(user.canvas, user.centre("r0c0"))
    user.wait_until(lambda: user.canvas.focus == user.key_of("r0c0"))
    assert user.canvas.grab(far).toImage() != plain
    user.menu("View", "Show One Action", "left")
    assert {link.ref.action for link in user.figure("r0c0").strokes.links} == {2}
    user.push("Show all")
    assert len(user.figure("r0c0").strokes.dots) == 4
