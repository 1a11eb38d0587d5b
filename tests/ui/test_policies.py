"""Making, comparing and unfolding policies on the student MDP, at discount 1."""

import mdpstudio
from mdpstudio.ui.window import Window
from tests.ui.user import SHIFT


def choose(user, **actions):
    user.press("P")
    for state, action in actions.items():
        user.click(user.label(state.replace("C", "Class "), action))


def test_clicks_make_a_policy_that_is_evaluated_saved_and_undone(student, tmp_path):
    choose(student, Facebook="Quit", C1="Study", C2="Sleep", C3="Study")
    student.press("End")
    assert list(student.values().values()) == ["−2", "−2", "0", "10", "0"]
    student.click(student.label("Class 2", "Study"), SHIFT)
    assert student.notes("Class 2") == ["π=1/2", "π=1/2"]
    student.policy_menu("Rename Policy")
    student.type("<b>Tired\n")
    with student.answering(tmp_path / "tired.mdp"):
        student.press("Ctrl+S")
    saved = mdpstudio.load(tmp_path / "tired.mdp")
    assert mdpstudio.solve(saved, policy="<b>Tired").values.tolist() == [2, 2, 4, 10, 0]
    student.press("Ctrl+Z")
    assert student.window.solver.policy.currentText() == "My policy"
    student.press(*["Ctrl+Z"] * 5)
    assert (student.document.policies, student.values()["Class 1"]) == ((), "6")


def test_a_chance_is_typed_and_a_wrong_row_is_fixed(student):
    student.press("P")
    student.double_click(student.label("Class 3", "Pub"))
    student.type("0.3\n")
    assert student.notes("Class 3") == ["π=0.7", "π=0.3"]
    student.double_click(student.label("Class 3", "Study"))
    student.type("0.3\n")
    assert "1 error" in student.window.status.verdict.text()
    student.tab(student.window.problems)
    assert 'The policy "My policy", "Class 3": The probabilities sum to 0.6' in student.words()
    student.push("Scale the row")
    assert student.notes("Class 3") == ["π=1/2", "π=1/2"]
    student.click(student.centre("Class 1"))
    student.tab(student.window.inspector)
    student.fill("π(Study | s)", "90%\n")
    assert student.notes("Class 1") == ["π=0.9", "π=0.1"]


def test_the_greedy_policy_improves_on_the_values_on_show(student):
    student.press("Shift+Right")
    student.policy_menu("New Greedy Policy")
    # After one sweep the values are 0, −1, 0, 10, and the first of tied actions is taken.
    assert student.thick() == {
        "Facebook": ["Facebook"],
        "Class 1": ["Facebook"],
        "Class 2": ["Study"],
        "Class 3": ["Study"],
    }
    student.policy_menu("Delete Policy")
    assert student.window.solver.policy.currentText() == "Best policy"


def test_two_policies_can_be_incomparable(student):
    choose(student, Facebook="Facebook", C1="Study", C2="Study", C3="Study")
    student.policy_menu("Compare With", "Uniform random policy")
    assert 'Incomparable: "My policy" is better in 3' in student.words()
    verdicts = [row[-1] for row in student.table(student.window.solver.table)]
    assert verdicts == ["worse", "better", "better", "better", "equal"]
    student.click(student.label("Facebook", "Quit"))
    assert "is better than" in student.words()


def test_the_induced_process_is_drawn_and_opens_as_a_new_model(student):
    student.pick(student.window.solver.policy, "Uniform random policy")
    student.policy_menu("Show Its Reward Process")
    student.press("End")
    view, key = student.window.panes.view, student.key_of("Class 3")
    drawn = view.diagram.document.states[key]
    assert drawn.reward == "5.5"
    assert [arrow.probability for arrow in drawn.actions[0].arrows] == ["0.5", "0.1", "0.2", "0.2"]
    assert view.source.shown.text(key) == "7.38"
    student.push("Open as a new model")
    student.wait_until(lambda: len(Window.open_windows) == 2)
    induced = mdpstudio.Process(Window.open_windows[1].workspace.document)
    assert list(map(str, 13 * mdpstudio.solve(induced, exact=True).values)) == [
        "-30",
        "-17",
        "35",
        "96",
        "0",
    ]
    assert student.document.has_actions
    assert Window.open_windows[1].filing.modified


def test_greedy_is_never_for_values_that_are_not_on_show(student):
    student.pick(student.window.solver.policy, "Uniform random policy")
    student.pick(student.window.solver.method, "Policy iteration")
    student.press("Right", "Left")
    student.policy_menu("New Greedy Policy")
    assert list(student.thick().values()) == [["Quit"], ["Study"], ["Study"], ["Study"]]
    student.press("Ctrl+Z")
    assert student.window.workspace.policy == "uniform"
