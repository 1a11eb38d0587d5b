"""Grid worlds, painted in the window, against the textbooks' values."""

import json
import re

import pytest

import mdpstudio
from mdpstudio.editing import edits
from mdpstudio.model.document import Ref
from tests.stories import TEXTBOOK

CASES = json.loads((TEXTBOOK / "expected.json").read_text(encoding="utf-8"))


def begin(user, rows, columns, **fields):
    user.menu("File", "New Grid World")
    for name, text in {"Rows": rows, "Columns": columns, **fields}.items():
        user.fill(name.replace("_", " "), f"{text}\n")


def paint(user, brush, *cells, reward=None):
    user.push(brush)
    if reward is not None:
        user.fill("The brush's reward", f"{reward}\n")
    user.drag(*[user.tile(*cell) for cell in cells])


def assert_textbook(user, file):
    """Every case of that model: optimal, under the uniform policy, or after some sweeps."""
    cases = [case for case in CASES if case["file"] == file]
    for case in cases:
        solution = mdpstudio.solve(mdpstudio.Process(user.document), **case["options"])
        found = dict(zip(solution.model.states, solution.values, strict=True))
        assert found == pytest.approx(case["values"], abs=1e-6)
    assert cases


def test_russell_and_norvigs_world(user):
    begin(user, 3, 4, Slip=0.2, Step_reward=-0.04, Discount_γ=1)
    paint(user, "Wall", (1, 1))
    paint(user, "Goal", (0, 3))
    paint(user, "Pit", (1, 3))
    assert_textbook(user, "grid-4x3.csv")
    user.press("End", "Q")
    assert (user.values()["r0c0"], user.thick()["r2c0"]) == ("0.81", ["up"])
    # Up from the corner: −0.04 + 0.9 · 0.8116 + 0.1 · 0.8678.
    assert user.canvas.source.shown.q_tiles(0)[0][0] == "0.78"


def test_the_small_gridworld(user):
    begin(user, 4, 4, Step_reward=-1)
    paint(user, "Goal", (0, 0), reward=0)
    paint(user, "Goal", (3, 3))
    assert_textbook(user, "grid-4x4.csv")


def test_the_gridworld_with_two_jumps(user):
    begin(user, 5, 5, Bump_reward=-1)
    paint(user, "Jump", (0, 1), (2, 2), (4, 1))
    paint(user, "Jump", (0, 3), (2, 3), reward=5)
    assert_textbook(user, "grid-5x5.csv")


def test_the_cliff_is_one_stroke_and_one_step_to_undo(user):
    begin(user, 4, 12, Step_reward=-1)
    paint(user, "Start", (3, 0))
    paint(user, "Goal", (3, 11), reward=0)
    before = user.document
    paint(user, "Cliff", (3, 1), (3, 10))
    assert_textbook(user, "cliff.csv")
    user.press("Ctrl+Z")
    assert user.document is before


def test_wind_and_values_that_follow_the_brush(user):
    begin(user, 2, 3, Step_reward=-1, Discount_γ=1)
    paint(user, "Goal", (0, 2), reward=0)
    user.press("End")
    assert user.values()["r1c0"] == "−3"
    paint(user, "Wind", (1, 0), (1, 1))
    user.wait_until(user.values)
    assert user.values()["r1c0"] == "−2"


def test_a_grid_saves_as_a_grid_exports_and_turns_into_a_drawing(user, tmp_path):
    user.open("example:cliff-walking")
    user.click(user.tile(0, 0))
    before = user.document
    user.press("Del", "T", "Up", "Ctrl+D", "F2")
    assert user.document is before
    with user.answering(tmp_path / "cliff.mdp"):
        user.press("Ctrl+S")
    assert json.loads((tmp_path / "cliff.mdp").read_bytes())["arrows"] == []
    mdpstudio.render(mdpstudio.load(tmp_path / "cliff.mdp"), tmp_path / "cliff.svg", values=True)
    texts = re.findall(r">([^<]*)</text>", (tmp_path / "cliff.svg").read_text(encoding="utf-8"))
    assert (texts.count("cliff −100"), texts.count("−14")) == (10, 1)
    assert {"r0", "r3", "c0", "c11"} <= set(texts)
    user.menu("Edit", "Turn into a Drawing")
    assert_textbook(user, "cliff.csv")
    assert edits.rename_state(user.document, 0, "Corner").grid is None


def test_a_tiles_edge_is_its_action(user):
    user.open("example:grid-4x4")
    edge = (user.tile(1, 1) * 3 + user.tile(1, 2) * 2) / 5
    user.click(edge)
    assert user.window.workspace.selection == {Ref(5)}
    user.click(edge)
    user.push("Optimality")
    assert "q∗(r1c1, right) = −1 + 1 · (−3) = −4" in user.working()
    user.press("P")
    user.click((user.tile(1, 1) * 3 + user.tile(1, 2) * 2) / 5)  # The panel has grown.
    assert user.thick()["r1c1"] == ["right"]


def test_a_move_against_the_wind_cancels_it_even_at_the_edge():
    # As in the book: the move and the wind are added, and then kept on the grid.
    windy = mdpstudio.load("example:windy-grid").document
    key = windy.grid.key(6, 3)
    assert [action.arrows[0].target for action in windy.states[key].actions][2] == key
