"""The answers printed in textbooks and lectures, and the traps listed beside them."""

import json
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import mdpstudio
from mdpstudio.cli import main
from mdpstudio.solvers.episodes import Episodes
from tests import oracle
from tests.stories import TEXTBOOK, textbook_story

PUBLISHED = json.loads((TEXTBOOK / "expected.json").read_text(encoding="utf-8"))
CASES = [case for case in PUBLISHED if "values" in case]
AVERAGE = [case for case in PUBLISHED if "gain" in case]
OPTIMAL = [case for case in CASES if list(case["options"]) == ["discount"]]


def title(case):
    return "-".join([case["file"], *map(str, case["options"].values())])


def expected(case):
    numbers = case.get("values") or case["gain"]
    return pytest.approx({s: float(v) for s, v in numbers.items()}, abs=1e-6, rel=0)


def by_name(model, solution):
    return dict(zip(model.states, solution.values.tolist(), strict=True))


def student(file="student-mdp.csv", **options):
    return mdpstudio.solve(mdpstudio.load(TEXTBOOK / file), **options)


@pytest.mark.parametrize("case", CASES, ids=title)
def test_a_table_gives_the_published_values_in_the_files_order(case):
    model = mdpstudio.load(TEXTBOOK / case["file"])
    assert by_name(model, mdpstudio.solve(model, **case["options"])) == expected(case)
    assert list(model.states) == list(case["values"])


@pytest.mark.parametrize("case", CASES, ids=title)
def test_a_converted_table_gives_the_published_values(case, tmp_path):
    options = dict(case["options"])
    table = mdpstudio.load(TEXTBOOK / case["file"]).with_discount(options.pop("discount"))
    mdpstudio.save(table, tmp_path / "copy.mdp")
    model = mdpstudio.load(tmp_path / "copy.mdp")
    assert by_name(model, mdpstudio.solve(model, **options)) == expected(case)


@pytest.mark.parametrize("case", OPTIMAL, ids=title)
def test_the_policy_earns_the_published_values(case):
    solution = mdpstudio.solve(mdpstudio.load(TEXTBOOK / case["file"]), **case["options"])
    story = textbook_story(case["file"], case["options"]["discount"])
    earned = oracle.evaluate(story, solution.policy)
    assert {s: float(oracle.limit(v)) for s, v in earned.items()} == expected(case)


@pytest.mark.parametrize("exact", [[], ["--exact"]], ids=["floats", "exact"])
@pytest.mark.parametrize("case", PUBLISHED, ids=title)
def test_the_command_prints_the_published_numbers(case, exact, capsys):
    options = [f"--{key}={value}" for key, value in case["options"].items()]
    assert main(["solve", str(TEXTBOOK / case["file"]), "--json", *options, *exact]) == 0
    printed = json.loads(capsys.readouterr().out)["gain" if "gain" in case else "values"]
    assert all(isinstance(x, str) == bool(exact or "inf" in str(x)) for x in printed.values())
    numbers = {s: float(x if "inf" in str(x) else Fraction(x)) for s, x in printed.items()}
    assert numbers == expected(case)


@pytest.mark.parametrize("method", [None, "relative-value-iteration"])
@pytest.mark.parametrize("case", AVERAGE, ids=title)
def test_the_published_gains_come_with_a_policy_that_earns_them(case, method):
    model = mdpstudio.load(TEXTBOOK / case["file"])
    solution = mdpstudio.solve(model, method=method, **case["options"])
    assert solution.method == (method or "policy-iteration")
    assert dict(zip(model.states, solution.gain, strict=True)) == expected(case)
    gain, bias = oracle.gain_and_bias(textbook_story(case["file"], 1), solution.policy)
    assert {s: float(g) for s, g in gain.items()} == expected(case)
    assert by_name(model, solution) == pytest.approx({s: float(h) for s, h in bias.items()})


@pytest.mark.parametrize(
    "method",
    [
        "value-iteration",
        "value-iteration-in-place",
        "q-value-iteration",
        "modified-policy-iteration",
    ],
)
@pytest.mark.parametrize("file", ["student-mdp.csv", "forest.csv", "gambler-with-zero-stake.csv"])
def test_value_iteration_ends_at_the_published_values_with_a_policy_that_earns_them(file, method):
    case = next(case for case in OPTIMAL if case["file"] == file)
    model = mdpstudio.load(TEXTBOOK / file)
    solution = mdpstudio.solve(model, method=method, **case["options"])
    assert solution.method == method
    assert by_name(model, solution) == expected(case)
    earned = oracle.evaluate(textbook_story(file, case["options"]["discount"]), solution.policy)
    assert {s: float(v) for s, v in earned.items()} == expected(case)


def test_the_oracle_gives_silvers_fractions():
    story = textbook_story("student-mdp.csv", 1)
    values = oracle.evaluate(story, story.uniform)
    for state, thirteenths in {"Facebook": -30, "C1": -17, "C2": 35, "C3": 96}.items():
        assert abs(values[state] - Fraction(thirteenths, 13)) < oracle.SLACK
    best = {"C1": {"Study"}, "Facebook": {"Quit"}, "C2": {"Study"}, "C3": {"Study"}}
    assert oracle.optimum(story).best_actions == best


def test_exact_answers_are_silvers_fractions():
    solution = student(discount=1, policy="uniform", exact=True)
    found = [str(solution.value(state)) for state in ("Facebook", "C1", "C2", "C3")]
    assert (found, solution.error_bound) == (["-30/13", "-17/13", "35/13", "96/13"], 0)
    assert student(discount=1, exact=True).q["C3"]["Pub"] == Fraction(47, 5)


@pytest.mark.parametrize(
    ("path", "published"),
    [
        ("C1 C2 C3 Pass Sleep", -2.25),
        ("C1 Facebook Facebook C1 C2 Sleep", -3.125),
        (
            "C1 Facebook Facebook C1 C2 C3 Pub C1 Facebook Facebook Facebook C1 C2 C3 Pub C2 Sleep",
            -3.196,
        ),
    ],
)
def test_silvers_episodes_have_his_returns(path, published):
    model = student(discount=0.5, file="student-mrp.csv").model
    states = [model.index[name] for name in path.split()]
    arrows = [((model.source == s) & (model.target == t)).argmax() for s, t in pairwise(states)]
    ends = np.array([0, len(arrows)]), np.array(arrows), np.array(states[-1:])
    returns = Episodes(model, np.array(states[:1]), *ends).returns
    assert returns == pytest.approx([published], abs=5e-4)


def test_the_pub_is_worth_9_point_4():
    assert student(discount=1).q["C3"] == pytest.approx({"Study": 10, "Pub": 9.4})


def test_the_student_is_solved_at_sweep_4():
    assert student(discount=1, method="value-iteration").iterations == 4


def test_the_students_policy_changes_at_discounts_0_point_2_and_0_point_4013():
    assert student(discount=0.1999).best_actions["C2"] == ["Sleep"]
    assert student(discount=0.2).best_actions["C2"] == ["Study", "Sleep"]
    assert student(discount=0.2001).best_actions["C2"] == ["Study"]
    assert student(discount=0.4012).best_actions["C1"] == ["Facebook"]
    assert student(discount=0.4014).best_actions["C1"] == ["Study"]
