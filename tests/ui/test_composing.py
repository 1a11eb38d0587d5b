"""On every kind of model, everything either works or says why it does not apply."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QMenu

import mdpstudio
from mdpstudio.cli import main
from mdpstudio.ui import dialogs
from mdpstudio.ui.commands import COMMANDS
from mdpstudio.ui.exports import exporter
from mdpstudio.ui.exports.jobs import Pace
from mdpstudio.ui.talk.slide import PANELS
from mdpstudio.ui.window import Window
from tests.ui.freshness import assert_fresh

KINDS = {
    "chain": "weather",
    "mdp": "racing-car",
    "grid": "grid-4x3",
    "pomdp": "tiger",
    "continuous": "machine-repair",
    "rule": "endless-queue",
    "regulator": "double-integrator",
}
NO_STEPS = {
    "continuous": "this one is in continuous time",
    "rule": "a rule's are endless",
    "regulator": "a regulator's are continuous",
}
# Some commands that do not apply, with words from their reasons.
REASONS = {
    "chain": {"new-policy": "with actions", "fully-observed": "no observations"},
    "mdp": {"tool-paint": "grid world", "align-row": "two states", "undo": "nothing to undo"},
    "grid": {"tidy": "painted", "tool-arrow": "painted"},
    "pomdp": {"practice": "Fully Observed", "worksheets": "state that is seen"},
    "continuous": {"learn": NO_STEPS["continuous"], "exact": NO_STEPS["continuous"]},
    "rule": {"learn": NO_STEPS["rule"], "table": "formulas"},
    "regulator": {"worksheets": NO_STEPS["regulator"], "paste": "formulas"},
}
EXPORTS = {
    "export": ".svg",
    "export-slide": ".pdf",
    "export-run": ".html",
    "export-scenes": ".html",
    "export-table": ".csv",
    "export-model": ".csv",
    "worksheets": ".pdf",
}
ELSEWHERE = """new new-grid new-regulator new-rule new-window examples open save save-as close quit
dark rename-policy present present-first present-view commands find keys"""


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


def settle(user):
    window = user.window
    user.wait_until(lambda: window.classroom.projection.settled and not window.errands.busy)
    for other in [*user.visible(QDialog), *Window.open_windows[1:]]:
        if isinstance(other, Window):
            other.filing.may_discard = lambda: True
        other.close()
    assert_fresh(window)


def unexplained(window):
    QApplication.processEvents()
    actions = window.menus.actions.items()
    return [name for name, a in actions if a.text() and a.isEnabled() == bool(a.statusTip())]


def test_every_command_of_an_empty_or_faulty_drawing_is_explained(user, tmp_path):
    assert not unexplained(user.window)
    user.open_story(tmp_path, "A go End 0.5 4")
    assert not unexplained(user.window)
    assert user.window.menus.actions["export-run"].toolTip() == "Fix 1 error first"


def test_tabs_commands_slides_and_exports(user, kind, tmp_path, monkeypatch):
    window, actions = user.window, user.window.menus.actions
    user.open("example:" + KINDS[kind])
    original = window.workspace.filed
    assert not unexplained(window)
    for name, reason in REASONS[kind].items():
        assert reason in actions[name].toolTip()
    window.setUpdatesEnabled(False)  # Random use paints; this is about what there is to paint.

    for tabs in (window.below, window.side):
        for place in reversed(range(tabs.count())):
            assert tabs.isTabEnabled(place) != bool(tabs.tabToolTip(place))
            if tabs.isTabEnabled(place):
                tabs.setCurrentIndex(place)
                actions["step"].trigger()
                settle(user)
                assert not getattr(window.playback, "failure", "")
                ignores = kind == "pomdp" and tabs.tabText(place) in ("Learn", "Analyse")
                assert ("observations are ignored" in user.words(window.side)) == ignores
                assert not unexplained(window)

    for panel in PANELS:
        window.classroom.projection.change(panel=panel)
        settle(user)
        slide = window.classroom.projection.slide
        assert panel == "none" or slide.exhibit or slide.lines
        assert not (isinstance(slide.exhibit, str) and "Solving" in slide.exhibit)
    window.classroom.projection.change(panel="working")

    while window.workspace.filed.scenes:
        window.classroom.talk.go(0)
        actions["delete-scene"].trigger()
    actions["add-scene"].trigger()
    settle(user)
    monkeypatch.setattr(exporter, "ask_pace", lambda _window: Pace(steps=1, concludes=False))
    monkeypatch.setattr(exporter, "ask_variants", lambda _window: (None, 0))
    for name, ending in EXPORTS.items():
        if name == "worksheets" and kind not in ("chain", "mdp", "grid"):
            assert actions[name].statusTip()
            continue
        path = tmp_path / (name + ending)
        monkeypatch.setattr(dialogs, "path_and_kind", lambda *_, path=path: (path, 0))
        actions[name].trigger()
        user.wait_until(lambda: not window.exporter.busy)
        has_no_rows = name == "export-model" and kind in ("rule", "regulator")
        assert path.exists() != has_no_rows, user.words(window.canvas)
        assert path.exists() or f"Cannot save {path}" in user.words()

    user.activate(window)
    user.present()
    user.press("PgDown", "Tab", "Home")
    assert user.slide()
    user.press("F5")
    assert window.presenter is None

    monkeypatch.setattr(dialogs, "path_and_kind", lambda *_: (tmp_path / "plot.svg", 0))
    for command in COMMANDS:
        if command.name not in (*EXPORTS, *ELSEWHERE.split()):
            actions[command.name].trigger()
            settle(user)
            assert not unexplained(window)
            if actions["undo"].isEnabled() and window.workspace.checked.errors:
                actions["undo"].trigger()
    while actions["undo"].isEnabled():
        actions["undo"].trigger()
    assert window.workspace.filed == original


@pytest.mark.parametrize(
    ("command", "refusing"),
    [
        ("check", ""),
        ("solve", ""),
        ("analyse", "rule regulator"),
        ("simulate --episodes 2 --limit 5", "rule regulator"),
        ("learn --episodes 2 --limit 5", "continuous rule regulator"),
        ("convert out.mdp", ""),
        ("render out.svg --values", ""),
    ],
)
def test_the_command_line(qapp, kind, command, refusing, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (name, *rest), source = command.split(), "example:" + KINDS[kind]
    status, (out, err) = main([name, source, *rest]), capsys.readouterr()
    if kind in refusing.split():
        assert status != 0
        assert NO_STEPS[kind] in err
    else:
        assert status == 0, err
        assert out or (tmp_path / rest[0]).stat().st_size
    if kind == "pomdp" and name in ("analyse", "simulate", "learn"):
        assert "observations are ignored" in err
    if name == "convert":
        assert mdpstudio.load("out.mdp").document == mdpstudio.load(source).document


def test_q_during_a_talk_is_the_learners_while_it_learns(student):
    student.tab(student.window.learner)
    student.push("Step")
    student.present()
    assert student.window.classroom.projection.slide.reading.shows_q
    student.press("Q")
    assert not student.window.classroom.projection.slide.reading.shows_q


@pytest.mark.parametrize(
    ("name", "reason"), [("tiger", "Fully Observed"), ("queue-admission", "continuous time")]
)
def test_beside_a_study_a_policy_can_be_renamed_but_not_compared(user, name, reason):
    def rename():
        user.activate(QApplication.activeModalWidget())
        user.type("Mine\n")

    user.open("example:" + name)
    user.menu("Policy", "New Policy")
    QTimer.singleShot(0, rename)
    user.window.menus.actions["rename-policy"].trigger()
    assert "Mine" in user.document.policies
    for menu in user.window.findChildren(QMenu):
        if menu.title() == "&Compare With":
            assert not menu.menuAction().isEnabled()
            assert reason in menu.menuAction().statusTip()
