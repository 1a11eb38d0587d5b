"""Named numbers: in expressions, as problems, renamed, and set from outside."""

import json
import random
from fractions import Fraction

import pytest
from msgspec.structs import replace

import mdpstudio
from mdpstudio import InputError, Process
from mdpstudio.cli import main
from mdpstudio.editing import edits, policies
from mdpstudio.editing.fixes import fixes_for
from mdpstudio.editing.parameters import (
    add_parameter,
    delete_parameter,
    rename_parameter,
    set_range,
    set_value,
    slider_range,
)
from mdpstudio.model.document import Ref
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.problems import Kind
from mdpstudio.model.validation import check
from tests.editing import random_edits
from tests.worlds import typed

ROWS = "A go A p 1; A go End 1-p 1; A quit End 1 0"
COIN = typed(ROWS, p="1/2")  # A is worth 1 / (1 - p).


def everywhere(p):
    """One name in each kind of number, beside names and numbers that look like it."""
    document = typed(
        f"e go e {p} 2e-1*{p}; e go End 1-{p} ee+e2; e e End 1 {p}²", p, ee=f"2*{p}", e2="1e2"
    )
    document = policies.add_policy(add_parameter(document, p, "1/4"), "e", {})[0]
    document = policies.with_chance(document, "e", Ref(0, 0), p)
    document = edits.change(document, Ref(0), reward=f"-{p}", start=p)
    document = edits.change(document, Ref(1), start="")
    return edits.change(document, Ref(0, 1), reward=f"{p}%")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1-p", "3/4"),
        ("1 − p", "3/4"),
        ("2e-1*e", "-3/5"),
        ("p²", "1/16"),
        ("p⁻¹", "4"),
        ("e^2", "9"),
        ("-e^2", "-9"),
        ("1/p", "4"),
        ("2^e", "1/8"),
        ("α×β₁", "9/32"),
        ("ϵ", "1e-200"),
        ("long/0.99^99", "0.99"),
    ],
)
def test_names_stand_for_their_exact_values(text, value):
    named = {"β1": "α/2", "α": "1-p", "p": "25%", "e": "-3", "ε": "1e-200", "long": "0.99^100"}
    assert evaluate(text, typed(ROWS, **named).scope) == Fraction(value)


@pytest.mark.parametrize("text", ["2p", "p p", "p(2)", "P", "p.5", "p^p", "1/(2*p-1)"])
def test_what_is_not_arithmetic_on_known_names_is_refused(text):
    with pytest.raises(InputError):
        evaluate(text, COIN.scope)


def test_a_parameter_reaches_the_discount_the_start_and_a_policy():
    model, p = Process(everywhere("p")), Fraction(1, 4)
    go, other = p * p / 5 + (1 - p) * (2 * p + 100), p / 100 + p * p
    expected = (-p + p * go + (1 - p) * other) / (1 - p**3)
    solution = mdpstudio.solve(model, policy="e", exact=True)
    assert (solution.value("e"), solution.discount) == (expected, p)
    assert solution.model.start.tolist() == [0.25, 0.75]


def test_renaming_changes_every_use_and_nothing_else():
    assert rename_parameter(everywhere("e"), "e", "λ") == everywhere("λ")
    for name in ("ee", "2x", "", "a b", "p²"):
        with pytest.raises(InputError):
            rename_parameter(everywhere("e"), "e", name)


@pytest.mark.parametrize(
    ("named", "words"),
    [
        ({"a": "a+1"}, "a → a"),
        ({"a": "b", "b": "c", "c": "a"}, "a → b → c → a"),
        ({"a": "2*b"}, '"b" is not a number or a parameter'),
        ({"a": "1/b", "b": "0"}, "divides by zero"),
        ({"a": "b*b", "b": "c*c*c*c*c", "c": "0.99^500"}, "out of range"),
    ],
)
def test_a_parameter_without_a_value_is_a_listed_problem(named, words):
    first, *_others, use = check(typed("A go End 1 a", **named)).errors
    assert (first.kind, use.kind) == (Kind.PARAMETER, Kind.EXPRESSION)
    assert words in first.message


@pytest.mark.parametrize(
    "document",
    [
        typed(ROWS),
        typed("A go End 1 0", "p"),
        typed("A go End 1 0", a="2*p"),
        delete_parameter(everywhere("p"), "p"),
    ],
)
def test_one_click_adds_a_missing_parameter(document):
    (fix,) = fixes_for(check(document).errors[0], document)
    assert fix.title == 'Add the parameter "p"'
    assert not check(fix.apply(document)).errors


def test_one_click_adds_every_missing_parameter():
    document = typed("A go B 1 x; B go End 1 y+z")
    fix = fixes_for(check(document).errors[0], document)[-1]
    assert (fix.title, check(fix.apply(document)).errors) == ("Add all 3", ())


def test_the_slider_holds_the_value_and_a_formula_has_none():
    def ends(document):
        return slider_range(document.parameters[0])

    assert ends(set_value(COIN, "p", "-3")) == (-6, 1)
    assert ends(set_range(COIN, "p", "1/4", "2")) == (0.25, 2)
    assert ends(set_value(COIN, "p", "2*q")) is None
    with pytest.raises(InputError):
        set_range(COIN, "p", "1", "1")


@pytest.mark.parametrize("seed", range(8))
def test_rechecking_after_edits_equals_checking_afresh(seed, monkeypatch):
    texts = ["", "p", "1-p", "q", "p*q", "1/p", "0", "1", "1/2", "2"]
    monkeypatch.setattr(random_edits, "TEXTS", texts)
    rng, history = random.Random(seed), [everywhere("p")]
    checked = check(history[0])
    for _step in range(120):
        document, (name, other) = history[-1], rng.sample("pq", 2)
        if rng.random() < 0.6:
            document = random_edits.random_edit(document, rng)
        elif rng.random() < 0.2:
            document = rng.choice([*history, *[replace(document, parameters=())] * len(history)])
        elif name in (names := [each.name for each in document.parameters]):
            document = set_value(document, name, rng.choice(texts))
            document = document if other in names else rename_parameter(document, name, other)
        else:
            document = add_parameter(document, name)
        history.append(document)
        before, checked, fresh = checked, checked.updated(document), check(document)
        assert (checked.problems, checked.reports) == (fresh.problems, fresh.reports)
        assert checked.meaning is not before.meaning or fresh.reports == before.reports


def test_functions_take_values_without_changing_the_model():
    model = Process(typed("A _ A p 1; A _ End 1-p 1", p="1/2"))
    assert mdpstudio.solve(model, set={"p": Fraction(2, 3)}, exact=True).value("A") == 3
    assert mdpstudio.solve(model, set={"p": 0.5}, discount="p").value("A") == pytest.approx(4 / 3)
    assert model.parameters == {"p": 0.5}
    for function in (mdpstudio.solve, mdpstudio.analyse, mdpstudio.simulate):
        function(model, set={"p": 0.1})
        with pytest.raises(mdpstudio.ModelError, match="between 0 and 1"):
            function(model, set={"p": 2})
        for bad in ({"q": 1}, {"p": ""}, {"p": " "}, {"p": None}, {"p": float("nan")}):
            with pytest.raises(InputError):
                function(model, set=bad)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mdpstudio.save(Process(edits.change(COIN, Ref(0), start="")), "coin.mdp")
    return lambda command: (main(command.split()), *capsys.readouterr())


@pytest.mark.parametrize(
    "command", ["check", "solve", "analyse", "simulate", "convert out.mdp", "render out.svg"]
)
def test_every_command_takes_set_and_refuses_bad_forms(run, command):
    name, _space, out = command.partition(" ")
    start = f"{name} coin.mdp {out} --set"
    for bad in ("p", "p=", "=1", "q=1", "p=x", "p=p", "p=1/0", "p==1"):
        status, printed, error = run(f"{start} {bad}")
        assert (status, printed) == (2, "")
        assert error
        assert "fault of its own" not in error
    if not out:
        assert run(f"{start} p=0.9")[1] != run(f"{start} p=2")[1]
        assert [run(f"{start} p={p}")[0] for p in (0.9, 2)] == [0, 1]


def test_a_value_that_is_set_is_solved_for_and_converted(run):
    assert json.loads(run("solve coin.mdp --set p=0.75 --json")[1])["values"]["A"] == 4
    assert run("convert coin.mdp out.mdp --set p=0.75")[0] == 0
    assert mdpstudio.solve(mdpstudio.load("out.mdp")).value("A") == 4
