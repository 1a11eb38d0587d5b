"""The Analyse panel, on chains that are solved by hand."""

from PySide6.QtGui import QColor

# From S: half to the cycle, a quarter to Rest, and a quarter stays.
TWO_ENDS = "S _ A 1/2 0; S _ Rest 1/4 0; S _ S 1/4 0; A _ B 1 0; B _ A 1 0"


def analyse(user):
    user.tab(user.window.analyser)
    user.wait_until(lambda: user.window.analyst.flow)


def test_classes_are_outlined_and_listed(user, tmp_path):
    user.open_story(tmp_path, TWO_ENDS)
    just_outside = user.at(user.state("B").position + 55 * (0.6 + 0.8j))
    analyse(user)
    assert user.canvas.grab().toImage().pixelColor(just_outside) != QColor("white")
    assert (
        'Not ergodic: "A" cannot reach "S". There are 3 classes, of which 2 are closed'
        in user.words()
    )
    assert "II = { A, B }     closed, so recurrent; period 2" in user.working()
    assert user.values() == {"S": "0", "A": "0.5", "B": "0.5", "Rest": "1"}
    user.push("Absorption")
    user.press("X")
    assert user.table(user.window.analyser.table)[0] == ["S", "4/3", "2/3", "1/3"]
    user.tab(user.window.solver)
    assert user.values() is None


def test_the_distribution_is_played_and_its_long_run_shown(user, tmp_path):
    user.open_story(tmp_path, TWO_ENDS)
    analyse(user)
    user.press("X", "Right", "Right", "Right")
    assert user.arrived() == {"S": "1/16", "A": "1/8", "B": "1/2", "Rest": "5/16"}
    assert "p2(Rest) = 1/4 · 0.25 + 1/4 · 1 = 5/16" in user.working()
    user.fill("Steps", "1\n")
    assert user.values() == {"S": "1/4", "A": "1/2", "B": "0", "Rest": "1/4"}
    user.push("Long run")
    assert user.values() == {"S": "0", "A": "1/3", "B": "1/3", "Rest": "1/3"}


def test_tiny_probabilities_keep_their_stationary_distribution(user, tmp_path):
    stay = "A _ A 0.99999999999999999 0; B _ B 0.99999999999999997 0"
    user.open_story(tmp_path, f"A _ B 1e-17 0; B _ A 3e-17 0; {stay}")
    analyse(user)
    assert "Ergodic" in user.words()
    assert user.values() == {"A": "0.75", "B": "0.25"}


def test_a_witness_shows_that_not_every_policy_is_ergodic(user, tmp_path):
    user.open_story(tmp_path, "A mix A 1/2 1; A mix B 1/2 1; A swap B 1 0; B back A 1 0", "0.9")
    analyse(user)
    assert "Ergodic" in user.words()
    user.push("Show that policy")
    assert user.thick() == {"A": ["swap"], "B": ["back"]}
    assert "Not ergodic: the period is 2" in user.words()
