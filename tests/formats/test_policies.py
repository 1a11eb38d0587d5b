"""Named policies in the .mdp file."""

import json
import random
from fractions import Fraction

import jsonschema
import pytest

import mdpstudio
from mdpstudio import FileError, ModelError, Process
from mdpstudio.formats.mdp_schema import json_schema
from tests.editing.random_edits import random_edit
from tests.stories import SAMPLES

# Files like this one are on people's disks. Never change it.
VERSION_2 = SAMPLES / "version-2.mdp"
TEXT = VERSION_2.read_text(encoding="utf-8")


def test_a_version_2_file_opens_whole(tmp_path):
    model = mdpstudio.load(VERSION_2)
    assert model.policies == ("Homebody", "Restless", "Undecided")
    # v = p (1 + v / 2) + (1 - p) 4, where p is the chance of staying.
    values = [mdpstudio.solve(model, policy=name, exact=True).value("A") for name in model.policies]
    assert values == [2, Fraction(26, 7), Fraction(10, 3)]
    mdpstudio.save(model, tmp_path / "copy.mdp")
    assert (tmp_path / "copy.mdp").read_text(encoding="utf-8") == TEXT
    jsonschema.validate(json.loads(TEXT), json.loads(json_schema()))


def test_a_drawing_without_policies_still_opens_in_the_first_release(tmp_path):
    mdpstudio.save(mdpstudio.load("example:forest"), tmp_path / "forest.mdp")
    saved = json.loads((tmp_path / "forest.mdp").read_bytes())
    assert (saved["version"], "policies" in saved, "choices" in saved) == (1, False, False)


@pytest.mark.parametrize("seed", range(4))
def test_policies_reopen_exactly_after_any_edits(seed, tmp_path):
    rng, document, path = (
        random.Random(seed),
        mdpstudio.load(VERSION_2).document,
        tmp_path / "a.mdp",
    )

    def chances(drawing):
        states = drawing.states.values()
        return drawing.policies, [[(a.name, a.chances) for a in s.actions] for s in states]

    for _ in range(60):
        document = random_edit(document, rng)
        mdpstudio.save(Process(document), path)
        assert chances(mdpstudio.load(path).document) == chances(document)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"policy": "Homebody"', '"policy": "Homebdy"', '1 of "choices".*"Homebdy" is not among'),
        ('"action": "stay"}', '"action": "sit"}', '"A" has no action "sit"'),
        ('"Undecided"', '"Restless"', 'Two policies are named "Restless"'),
        ('"Undecided"', '"uniform"', '"uniform" is taken'),
        (
            '"Restless", "state": "A", "action": "leave"',
            '"Homebody", "state": "A", "action": "stay"',
            "twice",
        ),
    ],
)
def test_a_mistyped_policy_is_refused_with_its_place(tmp_path, old, new, reason):
    (tmp_path / "a.mdp").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(FileError, match=reason):
        mdpstudio.load(tmp_path / "a.mdp")


def test_a_policy_row_that_misses_1_is_an_error(tmp_path):
    (tmp_path / "a.mdp").write_text(TEXT.replace("75%", "175%"), encoding="utf-8")
    with pytest.raises(ModelError, match=r'policy "Restless", "leave" from "A".*between 0 and 1'):
        mdpstudio.solve(mdpstudio.load(tmp_path / "a.mdp"))
