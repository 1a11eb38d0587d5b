"""The commands: what they print, where, and with which exit status."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mdpstudio.cli import main
from tests.stories import SAMPLES, TEXTBOOK

HEADER = "state,action,next_state,probability,reward\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(TEXTBOOK / "student-mdp.csv", "student.csv")
    shutil.copyfile(TEXTBOOK / "trap-no-way-out.csv", "trap.csv")
    Path("short.csv").write_text(HEADER + "A,go,End,0.9,1\n", encoding="utf-8")
    Path("picture.mdp").write_bytes(b"\x89PNG\r\n\x1a\n\0")

    def run(command):
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_solve_prints_one_object_with_the_promised_keys_in_the_files_order(run):
    status, out, err = run("solve student.csv --discount 1 --json")
    result = strict(out)
    assert (status, err) == (0, "")
    keys = "values q policy best_actions discount method iterations error_bound notices"
    assert set(result) >= set(keys.split())
    values = [("C1", 6), ("Facebook", 6), ("C2", 8), ("C3", 10), ("Sleep", 0)]
    assert list(result["values"].items()) == values
    assert result["q"]["C3"] == {"Study": 10, "Pub": 9.4}
    assert (result["policy"]["Facebook"], result["best_actions"]["Facebook"]) == ("Quit", ["Quit"])
    assert (result["discount"], result["method"]) == (1, "policy-iteration")


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ("--discount 1 --policy uniform", -17 / 13),
        ("--discount 1 --sweeps 3", 6),
        ("--discount 1 --sweeps 1", -1),
        ("--discount 1/2 --method policy-iteration", -0.5),
        ("--method value-iteration --tolerance 1e-9", -2 - 0.9 * 2 + 0.81 * 10),
    ],
)
def test_solves_options_reach_the_solver(run, options, value):
    _status, out, _err = run(f"solve student.csv --json {options}")
    assert strict(out)["values"]["C1"] == pytest.approx(value, abs=1e-9)


def test_infinities_are_strings_in_json(run):
    assert strict(run("solve trap.csv --discount 1 --json")[1])["values"]["A"] == "-inf"
    assert strict(run("solve trap.csv --discount 1 --sweeps 2 --json")[1])["error_bound"] == "inf"


def test_the_table_shows_values_actions_and_the_discount_used(run):
    status, out, err = run("solve student.csv")
    assert status == 0
    assert ["C2", "7", "Study"] in [line.split() for line in out.splitlines()]
    assert "Discount 0.9" in out
    assert "Terminal" in err


def test_check_passes_a_valid_model(run):
    status, out, _err = run("check student.csv --json")
    assert (status, strict(out)["valid"], strict(out)["states"]) == (0, True, 5)


def test_check_places_each_error_and_exits_with_1(run):
    status, out, _err = run("check short.csv --json")
    assert (status, strict(out)["valid"]) == (1, False)
    problem = strict(out)["problems"][0]
    assert "0.9" in problem.pop("message")
    assert problem == {"severity": "error", "state": "A", "action": "go"}
    status, out, _err = run("check short.csv")
    assert status == 1
    assert '"go" from "A"' in out


def test_convert_keeps_the_discount_given(run):
    assert run("convert student.csv student.mdp --discount 1")[0] == 0
    assert strict(run("solve student.mdp --json")[1])["values"]["C1"] == 6


def test_a_model_with_errors_converts_and_keeps_them(run):
    assert run("convert short.csv short.txt --to mdp")[0] == 0
    assert run("check short.txt")[0] == 1


@pytest.mark.parametrize(
    ("command", "expected", "words"),
    [
        ("solve short.csv --json", 1, '"go" from "A"'),
        ("solve absent.csv --json", 2, "absent.csv"),
        ("check .", 2, "Cannot open"),
        ("check picture.mdp", 2, "picture.mdp"),
        ("solve", 2, "FILE"),
        ("solve student.csv --discount 2", 2, "between 0 and 1"),
        ("solve student.csv --discount high", 2, "high"),
        ("solve student.csv --tolerance 0", 2, "tolerance"),
        ("solve student.csv --sweeps many", 2, "--sweeps"),
        ("solve student.csv --method magic", 2, "value-iteration"),
        ("solve student.csv --policy magic", 2, "uniform"),
        ("convert student.csv out.docx", 2, ".mdp"),
        ("convert student.csv absent/out.mdp", 2, "Cannot save"),
    ],
)
def test_a_failure_is_a_message_on_standard_error_with_its_status(run, command, expected, words):
    status, out, err = run(command)
    assert (status, out) == (expected, "")
    assert words in err
    assert "Traceback" not in err
    assert "fault of its own" not in err


def test_the_module_runs_and_prints_any_name_on_an_ascii_terminal():
    done = python("-m", "mdpstudio", "solve", SAMPLES / "version-1.mdp", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    assert ["Home", "4", "bus"] in [line.split() for line in done.stdout.splitlines()]


@pytest.mark.parametrize("discount", ["0.9", "1"])
def test_solving_a_small_model_imports_neither_qt_nor_scipy(discount):
    script = "import sys, mdpstudio.cli as c; c.main(); print(*sys.modules, file=sys.stderr)"
    done = python("-c", script, "solve", TEXTBOOK / "student-mdp.csv", "--discount", discount)
    modules = set(done.stderr.split())
    assert "numpy" in modules
    assert not modules & {"PySide6", "scipy"}
