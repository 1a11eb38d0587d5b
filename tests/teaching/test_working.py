"""The written arithmetic, against sums done by hand."""

import pytest

import mdpstudio
from mdpstudio.solvers.frame import Frame
from mdpstudio.teaching.working import working


def lines(tmp_path, rows, state, **options):
    path = tmp_path / "model.csv"
    table = "state,action,next_state,probability,reward\n" + rows.replace(";", "\n").replace(
        " ", ","
    )
    path.write_text(table.replace("_", ""), encoding="utf-8")
    solution = mdpstudio.solve(mdpstudio.load(path), **options)
    index = solution.model.states.index(state)
    found = working(solution, Frame.of(solution), index)
    return ["".join(span.text for span in line) for line in found]


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        (
            "A pull A 0.3 10;A pull A 0.7 0;A rest A 1 2",
            {"discount": 0.5},
            [
                "q(A, pull) = 0.3 · (10 + 0.5 · 6) + 0.7 · (0 + 0.5 · 6) = 6",
                "q(A, rest) = 2 + 0.5 · 6 = 5",
                "v∗(A) = max { 6, 5 } = 6",
            ],
        ),
        ("A _ E 1 -2;A _ _ _ 7", {}, ["v(A) = 7 + (−2) + 0.9 · 0 = 5"]),
        ("A _ B 1 -1;B _ _ _ 1.00012", {"discount": 1}, ["v(A) = −1 + 1 · 1.00012 = 0.00012"]),
        ("A _ A 1 1", {"discount": "0.7"}, ["v(A) ≈ 1 + 0.7 · 3.333 ≈ 3.333"]),
        (
            "A a E 1 -1;A b E 1 4",
            {"policy": "uniform"},
            [
                "q(A, a) = −1 + 0.9 · 0 = −1",
                "q(A, b) = 4 + 0.9 · 0 = 4",
                "vπ(A) = 1/2 · (−1) + 1/2 · 4 = 1.5",
            ],
        ),
        (
            "A _ U 1/2 3;A _ D 1/2 3;U _ U 1 1;D _ D 1 -1",
            {"discount": 1},
            ["v(A) = 3     +∞ and −∞ cancel here; this is what is left over"],
        ),
    ],
)
def test_the_working_reads_as_it_would_on_a_board(tmp_path, rows, options, expected):
    assert lines(tmp_path, rows, "A", **options) == expected


def test_a_tie_that_is_not_best_is_explained(tmp_path):
    last = lines(tmp_path, "A stay A 1 0;A leave E 1 1", "A", discount=1)[-1]
    assert last.startswith("v∗(A) = max { 1, 1 } = 1")
    assert "round in circles" in last
