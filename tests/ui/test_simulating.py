"""The Simulate panel."""

import csv

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import mdpstudio
from mdpstudio.solvers import sampling
from mdpstudio.solvers import tally as tally_module
from mdpstudio.ui import walker as walker_module
from mdpstudio.ui import workspace as workspace_module
from mdpstudio.ui.playback import SPEEDS
from tests.ui.user import LEFT, PLAIN


@pytest.fixture
def mrp(user):
    user.open("example:student-mrp")
    user.tab(user.window.simulator)
    return user


def token(user):
    return user.document.states[user.canvas.source.coming.here].name


def test_the_token_walks_the_episodes_of_the_seed(mrp):
    mrp.fill("Seed", "7\n")
    first, second = mdpstudio.simulate(mdpstudio.Process(mrp.document), episodes=2, seed=7).episodes
    walked = []
    for _ in first.states + second.states:
        mrp.press("Right")
        walked.append(token(mrp))
    assert walked == first.states + second.states
    mrp.press("Left")
    assert token(mrp) == second.states[-2]
    assert mrp.window.simulator.table.count == 1
    mrp.press("Shift+Right")
    QTest.mouseClick(mrp.window.simulator.table.viewport(), LEFT, PLAIN, QPoint(80, 30))
    assert f"Episode 1: {len(first.actions)} steps" in mrp.words()
    assert mrp.window.simulator.table.count == 2


def test_play_goes_on_until_it_is_paused(mrp):
    mrp.window.walker.speed = SPEEDS[-1]
    mrp.press("Space")
    mrp.wait_until(lambda: mrp.window.walker.finished > 3)
    mrp.tab(mrp.window.solver)
    assert not mrp.window.walker.playing


def test_a_typed_return_follows_the_slider(mrp):
    mrp.fill("Episode", "C1 C2 C3 Pass Sleep\n")
    slider = mrp.window.simulator.discount.slider
    mrp.drag(QPoint(round(slider.place_of(0.5)), 10), on=slider)
    mrp.wait_until(lambda: "G = −2 + 0.5 · (−2) + 0.52 · (−2) + 0.53 · 10 = −2.25" in mrp.working())


def test_a_clicked_episode_says_where_it_breaks_and_can_go_on(mrp):
    mrp.push("Click")
    before = mrp.document
    mrp.click(mrp.centre("Class 1"))
    mrp.double_click(mrp.centre("Facebook"))
    mrp.wait_until(lambda: "Its probability is 0.45." in mrp.working())
    mrp.click(mrp.centre("Pub"))
    assert 'step 3. No arrow leads from "Facebook" to "Pub"' in mrp.words()
    assert token(mrp) == "Facebook"
    mrp.click(mrp.label("Facebook", "0.1"))
    assert mrp.window.simulator.episode.text() == "Class 1, Facebook, Facebook, Class 1"
    assert mrp.document is before


def test_the_mean_closes_on_the_value_and_the_past_makes_no_difference(mrp):
    mrp.push("Run 1000 more")
    mrp.push("Run 1000 more")
    mean, value = mrp.window.simulator.plot.chart().series
    assert (mean.x[-1], value.y[0]) == (2000, pytest.approx(-5.012729))
    assert mean.y[-1] == pytest.approx(-5.012729, abs=0.5)
    assert mean.band[1][-1] - mean.band[0][-1] < (mean.band[1][20] - mean.band[0][20]) / 2
    mrp.push("Markov property")
    mrp.click(mrp.centre("Class 2"))
    _state, targets, bars = mrp.window.simulator.markov.sequels
    assert (targets, [bar.title for bar in bars]) == (
        ["Class 3", "Sleep"],
        ["Class 1", "Pub", "The model"],
    )
    for bar in bars:
        assert bar.shares == pytest.approx([0.8, 0.2], abs=0.08)


def test_endless_episodes_are_cut_at_the_limit(user):
    user.open("example:forest")
    user.tab(user.window.simulator)
    user.fill("Step limit", "5\n")
    user.press("Shift+Right", "Shift+Right")
    assert "Episode 2: 5 steps, cut" in user.words()
    assert "2 episodes were cut at 5 steps" in user.words()


def test_an_episode_is_presented(mrp):
    mrp.press("Right", "F5")
    presenter = mrp.window.presenter
    mrp.activate(presenter)
    mrp.press("PgDown")
    assert "Episode 1, step 1" in mrp.slide()
    assert "G = −2" in mrp.slide()


def test_kept_episodes_stay_listed_and_say_when_an_edit_breaks_them(mrp):
    mrp.fill("Episode", "C1 C2 Sleep\nC3 Pass Sleep\n")
    mrp.wait_until(lambda: "Class 1 → Class 2 → Sleep" in mrp.working())
    mrp.press("Esc", "Shift+Left")
    assert token(mrp) == "Class 3"
    mrp.double_click(mrp.centre("Class 1"))
    mrp.type("Lecture\n")
    mrp.wait_until(lambda: 'There is no state "C1"' in mrp.working())


def test_asking_for_too_many_steps_keeps_the_episodes_so_far(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_STEPS", 1000)
    user.open_story(tmp_path, "A _ B 1 1; B _ A 1 1", "0.5")
    user.tab(user.window.simulator)
    user.fill("Step limit", "10\n")
    user.press("Shift+Right", "Shift+Right", "End")
    assert "more than 1,000 steps" in user.words()
    assert user.window.simulator.table.count == 2


def test_keys_that_come_while_sampling_wait_their_turn(mrp, monkeypatch):
    monkeypatch.setattr(workspace_module, "_SMALL_STATES", 0)
    for key in (Qt.Key.Key_End, Qt.Key.Key_End, Qt.Key.Key_Right, Qt.Key.Key_Right):
        QTest.keyClick(mrp.canvas, key)
    mrp.wait_until(lambda: "Episode 2001, step 1" in mrp.words())


def test_deleting_an_arrow_that_is_never_taken_keeps_the_trail_true(user, tmp_path):
    user.open_story(tmp_path, "A _ A 0 0; A _ B 1 1")
    user.tab(user.window.simulator)
    user.press("Right", "Right")
    user.click(user.label("A", "0"))
    user.press("Del")
    assert user.canvas.source.coming.trail == [user.link("A").ref]


def run_thousands(user, thousands):
    for _ in range(thousands):
        user.press("End")
    user.wait_until(lambda: f"Mean of {thousands}000" in user.words())
    return mdpstudio.simulate(mdpstudio.Process(user.document), episodes=thousands * 1000)


@pytest.mark.parametrize("small", [0, 60], ids=["from a worker", "at once"])
def test_a_forgotten_episode_is_listed_and_walked_again(mrp, monkeypatch, small):
    monkeypatch.setattr(tally_module, "_MOST_KEPT", 0)
    monkeypatch.setattr(workspace_module, "_SMALL_STATES", small)
    whole, table = run_thousands(mrp, 5), mrp.window.simulator.table
    table.verticalScrollBar().setValue(998)
    mrp.wait_until(lambda: table.text(998, 2))
    listed = [float(table.text(row, 2).replace("−", "-")) for row in range(998, 1003)]
    assert listed == pytest.approx(whole.returns[998:1003], abs=0.01)
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, QPoint(80, 52))
    mrp.wait_until(lambda: f"Episode 1000: {len(whole.episode(999).actions)} step" in mrp.words())
    for state in whole.episode(1000).states:
        mrp.press("Right")
        mrp.wait_until(lambda: not mrp.window.walker.busy)
        assert token(mrp) == state
    mrp.wait_until(lambda: "episode 995" in mrp.working())
    assert f"Mean of 5000: −{-whole.mean_return:.3f}" in mrp.words()


def test_going_back_past_the_kept_episodes_counts_them_again(mrp, monkeypatch):
    for name, size in {
        "KEPT": 80,
        "_MOST_KEPT": 80,
        "PAGE": 40,
        "BATCH": 40,
        "_OVERLAP": 8,
    }.items():
        for module in (walker_module, tally_module):
            monkeypatch.setattr(module, name, size, raising=False)
    returns = mdpstudio.simulate(mdpstudio.Process(mrp.document), episodes=160).returns
    mrp.press(*["End"] * 4, *["Shift+Left"] * 120)
    mrp.wait_until(lambda: "Episode 40:" in mrp.words())
    assert f"Mean of 40: −{-returns[:40].mean():.3f}" in mrp.words()


def test_the_exported_table_has_every_episode(mrp, tmp_path, monkeypatch):
    monkeypatch.setattr(tally_module, "_MOST_KEPT", 0)
    whole = run_thousands(mrp, 4)
    with mrp.answering(tmp_path / "all.csv"):
        mrp.menu("File", "Export", "Export the Table of Values…")
    mrp.wait_until(lambda: not mrp.window.exporter.busy)
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["Return"]) for row in rows] == pytest.approx(whole.returns)


def test_play_stops_at_the_last_episode(mrp, monkeypatch):
    monkeypatch.setattr(walker_module, "MOST_EPISODES", 3)
    mrp.window.walker.speed = SPEEDS[-1]
    mrp.press("Space")
    mrp.wait_until(lambda: not mrp.window.walker.playing)
    assert "Mean of 3" in mrp.words()


def test_playing_never_blanks_the_drawing_to_sample_more(mrp, monkeypatch):
    monkeypatch.setattr(workspace_module, "_SMALL_STATES", 0)
    walker, blanks = mrp.window.walker, []
    walker.speed = SPEEDS[-1]
    mrp.press("Space")
    mrp.wait_until(lambda: walker.finished)
    walker.changed.connect(lambda: blanks.append(walker.sample is None))
    mrp.wait_until(lambda: walker.finished > 66)
    assert blanks and not any(blanks)


def test_every_episode_under_the_limit_on_steps_can_be_reached(user, tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_STEPS", 10_700)
    user.open_story(tmp_path, "A _ B 1 1; B _ A 1 1", "0.5")
    user.tab(user.window.simulator)
    user.fill("Step limit", "10\n")
    user.press("End", *["Shift+Right"] * 70)
    user.wait_until(lambda: "Mean of 1070" in user.words())
    assert "steps in all" not in user.words()
    user.press("Shift+Right")
    user.wait_until(lambda: "more than 10,700 steps" in user.words())
    user.fill("Step limit", "11\n")
    user.wait_until(lambda: "press Reset" in user.words())
    assert user.words().count("steps in all") == 1


def test_a_repeated_step_is_counted_beside_its_own_action(user):
    user.open("example:student-mdp")
    user.tab(user.window.simulator)
    user.fill("Episode", "Facebook Facebook Facebook C1\n")
    user.wait_until(lambda: "Facebook (Facebook) ×2 → Facebook (Quit) → Class 1" in user.working())


def test_the_markov_bars_are_exported_with_their_large_counts(user, tmp_path):
    user.open_story(tmp_path, "A _ A 1 1", "0.5")
    user.tab(user.window.simulator)
    user.press("End", "End")
    user.wait_until(lambda: "Mean of 2000" in user.words())
    user.push("Markov property")
    with user.answering(tmp_path / "bars.svg"):
        user.menu("File", "Export", "Export the Plot…")
    drawn = (tmp_path / "bars.svg").read_text("utf-8")
    assert ">2000<" in drawn and ">2M<" in drawn  # 2000 × 999 steps came after A.


def test_the_markov_view_says_that_nothing_follows_a_terminal_state(mrp):
    mrp.press("End")
    mrp.push("Markov property")
    mrp.click(mrp.centre("Sleep"))
    mrp.wait_until(lambda: "terminal state" in mrp.window.simulator.markov.sequels)
