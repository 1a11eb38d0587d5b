"""A small input cannot take much time or memory, and what is not finite is refused by place."""

import io
import json
import random
import re
import struct
import tracemalloc
import zipfile
from pathlib import Path
from types import SimpleNamespace

import networkx
import numpy as np
import pytest
from scipy import sparse

import mdpstudio
from mdpstudio import StudioError
from mdpstudio.formats import cargo, declared, disk
from mdpstudio.formats.checkers import fields
from mdpstudio.model import limits
from mdpstudio.model.expressions import evaluate
from tests.formats.fuzz_samples import npy, npz, samples, unzipped, workbook, zipped
from tests.formats.fuzzing import written

BILLION = 10**9
HEAD = "state,action,next_state,probability,reward\n"
SHEET = "xl/worksheets/sheet1.xml"
SAMPLES = samples()


def mdp(**own):
    return json.dumps({"format": "mdpstudio", "version": 4, "states": [], **own})


def xlsx(xml, old="</sheetData>", table="state,next_state,probability\nA,A,1"):
    parts = unzipped(workbook(table))
    return zipped(parts | {SHEET: parts[SHEET].replace(old.encode(), xml.encode())})


def rows(xml):
    return xlsx(xml + "</sheetData>")


def graphml(nodes, keys=""):
    return f"<graphml>{keys}<graph>{nodes}</graph></graphml>"


def coo(side):
    return npz(format="coo", shape=[side, side], row=[0], col=[0], data=[1.0])


def bzipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("P.npy", npy(np.eye(2)))
    return file.getvalue()


def declaring(size, data, member):
    """The archive, with another size for this member in its directory."""
    at = data.rindex(member.encode()) - 22
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def fractions(row, count=40):
    rng = random.Random(0)
    return "".join(row.format(f"1/{rng.getrandbits(1000)}") for _each in range(count))


def loaded(folder, name, data):
    return mdpstudio.load(written({name: data.encode() if isinstance(data, str) else data}, folder))


def complaint(folder, name, data):
    """Why it is not solved, whether that is found on reading or on checking."""
    with pytest.raises(StudioError) as caught:
        mdpstudio.solve(loaded(folder, name, data))
    return str(caught.value)


_KEYS = "".join(f'<key id="k{i}"><default>1</default></key>' for i in range(101))
_SQUARE = [[0] * 13] * 13
EXCESSIVE = {
    "states.pomdp": (f"states: {BILLION} actions: 1 T: * identity", "20,000,000 states"),
    "seen.pomdp": (f"states: 2 actions: 1 observations: {BILLION}", "Line 1.*1,000 observations"),
    "states.txt": (f"numStates {BILLION}\n", "Line 1.*20,000,000 states"),
    "states.drn": (f"@type: MDP\n@nr_states\n{BILLION}\n@model\n", "Line 3.*declares"),
    "states.tra": (f"{BILLION} 1\n0 0 1\n", "Line 1.*declares"),
    "arrows.tra": (f"1 {BILLION}\n0 0 1\n", "Line 1.*50,000,000 arrows"),
    "storm.tra": (f"dtmc\n0 {BILLION} 1\n", "Line 2.*higher than"),
    "grid.mdp": (mdp(grid={"rows": BILLION, "columns": 1}), "<= 200.*grid.rows"),
    "regulator.mdp": (mdp(regulator=dict.fromkeys("ABQR", _SQUARE)), "<= 12.*regulator.A"),
    "seen.mdp": (mdp(observations=list(map(str, range(1001)))), "<= 1000.*observations"),
    "policies.mdp": (mdp(policies=list(map(str, range(1001)))), "1,000 policies"),
    "deep.mdp": ('{"format": ' + "[" * 200_000, "nested too deeply"),
    "deep.graphml": (graphml('<node id="a">' + "<x>" * 200), "Line 1.*100 deep"),
    "defaults.graphml": (graphml('<node id="a"/>', _KEYS), "100 of its keys"),
    "billion.npz": (coo(BILLION), "too large"),
    "unused.npz": (coo(10**6), "Check the counts"),
    "actions.npz": (npz(P=np.zeros((10**6, 1, 1), bool)), "Check the counts"),
    "discounts.npz": (npz(P=np.eye(2), gamma=np.zeros(10**6, "i1")), "single value"),
    "bomb.npz": (declaring(2**31, npz(P=np.eye(2)), "P.npy"), "more than 1024 MB"),
    "bzip.npz": (bzipped(), "unusual method"),
    "bomb.xlsx": (declaring(10**8, rows(""), SHEET), "more than 9 MB"),
    "liar.xlsx": (declaring(9, rows(""), "xl/styles.xml"), "damaged: xl/styles.xml"),
    "row.xlsx": (rows(f'<row r="{BILLION}"><c><v>1</v></c></row>'), "1,048,576 rows"),
    "ragged.csv": ("state\n" + "A,B," * 2500 + "\n" + "A,B\n" * 5000, "Line 2.*far longer"),
}


@pytest.mark.parametrize("name", EXCESSIVE)
def test_a_small_file_past_a_limit_is_refused_in_little_memory(tmp_path, name):
    data, message = EXCESSIVE[name]
    with pytest.raises(mdpstudio.FileError, match=message):
        loaded(tmp_path, name, data)
    if name != "row.xlsx":  # Tracing a million empty rows is slow.
        tracemalloc.start()  # Only now, when the reader has been imported.
        try:
            complaint(tmp_path, name, data)
            assert tracemalloc.get_traced_memory()[1] < 12e6
        finally:
            tracemalloc.stop()


def test_a_long_text_that_a_sheet_repeats_is_refused(tmp_path):
    merged = '</sheetData><mergeCells><mergeCell ref="D2:D900"/></mergeCells>'
    table = "state,next_state,probability,note\nA,A,1," + "x" * 30_000 + "\nA,A,0" * 600
    assert "far larger than its file" in complaint(tmp_path, "m.xlsx", xlsx(merged, table=table))


def test_a_formatted_cell_in_the_far_corner_is_no_part_of_a_matrix(tmp_path):
    far = '<row r="4"><c r="XFD4" s="0"/></row><row r="99999"><c r="A99999" s="0"/></row>'
    data = xlsx(far + "</sheetData>", table=",A,B\nA,0,1\nB,1,0")
    assert loaded(tmp_path, "m.xlsx", data).states == ("A", "B")


@pytest.mark.parametrize("side", [10**7, BILLION])
def test_a_sparse_matrix_of_nothing_but_its_shape_is_refused(side):
    P = sparse.coo_array(([1.0], ([0], [0])), shape=(side, side))
    for given in (P, [P, P]):
        with pytest.raises(mdpstudio.InputError, match=r"too large|Check the counts"):
            mdpstudio.from_arrays(given)


@pytest.mark.parametrize(("limit", "word"), [("MOST_STATES", "states"), ("MOST_ARROWS", "arrows")])
@pytest.mark.parametrize("name", ["arrows.csv", "arrows.xlsx", "graph.graphml", "storm.tra"])
def test_a_format_that_declares_no_counts_is_held_to_them(tmp_path, monkeypatch, name, limit, word):
    monkeypatch.setattr(declared, limit, 2)
    with pytest.raises(mdpstudio.FileError, match=f"at most 2 {word}"):
        mdpstudio.load(written(SAMPLES[name], tmp_path))


def test_a_model_too_large_to_draw_gives_its_first_error_undrawn(tmp_path, monkeypatch):
    monkeypatch.setattr(cargo, "MOST_DRAWN", 3)
    held = loaded(tmp_path, "m.npy", npy(np.full((2, 2), 0.4)))._cargo
    assert [p.message for p in held.problems] == ['"0": The probabilities sum to 0.8, not 1.']
    assert "document" not in vars(held)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("9**9**9", "out of range"),
        ("1e999999999", "out of range"),
        ("(1e-300)^4000", "out of range"),
        ("(" * 200 + "1" + ")" * 200, "at most 400 characters"),
    ],
)
def test_an_expression_past_a_limit_is_refused(text, message):
    with pytest.raises(mdpstudio.InputError, match=message):
        evaluate(text)


def test_brackets_may_be_as_deep_as_the_length_allows():
    assert evaluate("(" * 199 + "1" + ")" * 199) == evaluate("-" * 398 + "1") == 1


@pytest.mark.parametrize(
    "table",
    [
        HEAD + fractions("A,a,A,{},0\n"),
        HEAD + fractions("A,a,A,,{}\n"),
        "state,action,next_state,rate\n" + fractions("A,a,B,{}\n"),
    ],
    ids=["probabilities", "rewards", "rates"],
)
def test_a_row_whose_exact_sum_would_grow_without_end_is_an_error(tmp_path, table):
    assert '"a" from "A": Its fractions add up to one of' in complaint(tmp_path, "m.csv", table)


def test_a_wrong_sum_of_thousands_of_digits_is_shown_rounded(tmp_path):
    table = HEAD + "A,a,A,0.5,0\n" + fractions("A,a,A,{},0\n", 20)
    assert "sum to 0.5. Add 0.5" in complaint(tmp_path, "m.csv", table)


LONG = 100_000  # Its square would run into the time limit of a test.
STRETCHED = {
    "digits.txt": "numStates 1\nnumActions 1\ntransition 0 0 0 " + "1" * LONG + "x 1\n",
    "digits.tra": "1 1\n0 0 " + "1" * LONG + "x\n",
    "brackets.csv": "a" + "(" * LONG + ",b\n1,2\n",
    "dashes.csv": "state\n" + "-" * LONG + "\nA\n",
}


@pytest.mark.parametrize("name", STRETCHED)
def test_a_long_run_of_one_character_is_refused_in_a_short_message(tmp_path, name):
    assert len(complaint(tmp_path, name, STRETCHED[name]).replace(str(tmp_path), "")) < 300


@pytest.mark.parametrize("word", ["nan", "inf", "-inf", "1e999"])
@pytest.mark.parametrize(
    ("name", "old", "place"),
    [
        ("version-1.mdp", "3*3", '"walk" from "Home"'),
        ("version-4-regulator.mdp", "0.02", "B, row 1, column 1"),
        ("version-4-rule.mdp", "1.2", "The reward bound"),
        ("version-2-grid.mdp", "-1/2", '"r1c0"'),
        ("arrows.csv", "-1.5", '"try" from "Home"'),
        ("arrows.csv", "0.25", '"go" from "Shop"'),
        ("rates.csv", "0.5", '"run" from "Up"'),
        ("matrix.csv", "0.25", '"B"'),
        ("generator.csv", "1.5", "Line 2"),
        ("generator.csv", "-2", 'Line 2|"A"'),
        ("cassandra.mdp", "0.3", r'Line 3|"1" from "a"'),
        ("cassandra.pomdp", "0.8", r'Line 9|Line 10|after "look"'),
        ("cs747.txt", "-1.5", r'Line 5|"0" from "0"'),
        ("choices.drn", "0.75", "Line 16"),
        ("prism.tra", "0.5", "Line 2"),
        ("graph.graphml", "-2", '"B"'),
        ("walk.graphml", "0.5", "Line 6"),
    ],
)
def test_what_is_not_finite_is_refused_with_its_place(tmp_path, name, old, place, word):
    data = SAMPLES[name][name].replace(old.encode(), word.encode())
    with pytest.raises(StudioError, match=place):
        mdpstudio.solve(loaded(tmp_path, name, data))


@pytest.mark.parametrize(("word", "place"), [("NaN", "Line 2"), ("1e999", '"A": "inf"')])
def test_a_cell_that_is_not_finite_is_refused_with_its_place(tmp_path, word, place):
    assert place in complaint(tmp_path, "m.xlsx", xlsx(f"<v>{word}</v>", "<v>1</v>"))


@pytest.mark.parametrize("x", [np.nan, np.inf, 1e308])
@pytest.mark.parametrize("is_reward", [False, True])
def test_arrays_that_are_not_finite_are_refused_with_the_place(tmp_path, x, is_reward):
    P, R = np.full((3, 2, 2), 0.5), np.ones((2, 3))
    (R[1, 2:] if is_reward else P[2, 1])[:] = x if is_reward else (x, -x if x == np.inf else x)
    table = [[[(P[a, s, t], t, R[s, a], False) for t in (0, 1)] for a in range(3)] for s in (0, 1)]
    graph = networkx.MultiDiGraph()
    for a, s, t in np.ndindex(P.shape):
        graph.add_edge(s, t, action=a, probability=P[a, s, t], reward=R[s, a])
    for make in (
        lambda: mdpstudio.from_arrays(P, R),
        lambda: mdpstudio.from_arrays(list(map(sparse.csr_array, P)), R),
        lambda: mdpstudio.from_quantecon(SimpleNamespace(Q=P.swapaxes(0, 1), R=R, beta=0.5)),
        lambda: mdpstudio.from_gymnasium(dict(enumerate(table))),
        lambda: mdpstudio.from_networkx(graph),
        lambda: loaded(tmp_path, "m.npz", npz(P=P, R=R)),
    ):
        with pytest.raises(StudioError, match='"2" from "1"'):
            mdpstudio.solve(make())
    assert '"2" from "1"' in loaded(tmp_path, "m.npz", npz(P=P, R=R)).problems[0].message


def test_a_flag_that_is_not_a_number_is_not_taken_for_true(tmp_path):
    data = npz(P=np.eye(2), terminal=[np.nan, 0])
    assert '"terminal" must hold true or false' in complaint(tmp_path, "m.npz", data)


def test_a_chance_too_small_for_a_float_is_not_dropped_from_a_matrix(tmp_path):
    message = complaint(tmp_path, "m.csv", ",A,B\nA,1,1e-400\nB,0.5,0.5\n")
    assert '"A": "1e-400" is out of range' in message


@pytest.mark.parametrize("tiny", ["1e-400", "2.5E-0999", "0." + "0" * 330 + "1"])
@pytest.mark.parametrize("name", ["m.mdp", "m.drn", "m.tra", "m.graphml"])
def test_nor_is_it_dropped_from_any_other_file(tmp_path, monkeypatch, name, tiny):
    monkeypatch.setattr(fields, "_MOST_EXACT_BYTES", 0)
    (tmp_path / "m.csv").write_text(HEAD + "A,,A,0.875,1\nA,,B,0.125,1\nB,,B,1,1\n")
    mdpstudio.save(mdpstudio.load(tmp_path / "m.csv"), tmp_path / name)
    text = re.sub(r'"?0\.875"?', "1", (tmp_path / name).read_text())
    assert "out of range" in complaint(tmp_path, name, re.sub(r'"?0\.125"?', tiny, text))


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text("utf-8")
    table = page.partition("## Limits")[2]
    spelt = {"LARGEST_FILE": "1 GB", "LARGEST_EXPONENT": "1e100"}
    for name, value in vars(limits).items():
        assert not name.isupper() or spelt.get(name, f" {value:,}") in table, name
    assert disk.LARGEST_FILE == limits.LARGEST_FILE == 2**30
