"""Work survives a killed process."""

import subprocess
import sys
from pathlib import Path

import pytest

import mdpstudio
from mdpstudio.ui.window import Window


@pytest.fixture
def start(user, home):
    """Starts an editor that draws one state, and returns once that is autosaved."""
    processes = []

    def start(name, *file):
        script = Path(__file__).with_name("doomed.py")
        processes.append(subprocess.Popen([sys.executable, script, name, *file]))
        user.wait_until(lambda: any(name.encode() in p.read_bytes() for p in copies(home)))
        return processes[-1]

    yield start
    for process in processes:
        kill(process)


def copies(home):
    return list(home.glob("recovery/*.mdp"))


def kill(process):
    process.kill()
    process.wait()


def test_edits_to_a_file_come_back_after_a_kill_and_save_to_that_file(user, start, home, tmp_path):
    path = tmp_path / "lecture.mdp"
    mdpstudio.save(mdpstudio.load("example:forest"), path)
    kill(start("Burnt", path))
    user.window.rescue.offer()
    assert '"lecture"' in user.words()
    user.push("Restore")
    assert user.window.isWindowModified()
    assert len(copies(home)) == 1
    user.press("Ctrl+S")
    assert mdpstudio.load(path).states == ("Young", "Middle", "Old", "Burnt")
    user.wait_until(lambda: not copies(home))


def test_two_editors_keep_their_own_copies_and_a_live_one_is_not_offered(user, start):
    first, second = start("First"), start("Second")
    user.window.rescue.offer()
    assert "unsaved work" not in user.words()
    kill(first)
    kill(second)
    user.window.rescue.offer()
    assert "1 state: Second" in user.words()
    user.push("Restore")
    assert "1 state: First" in user.words()
    user.push("Restore")  # This window now has unsaved work, so that opens another.
    names = {window.workspace.document.states[0].name for window in Window.open_windows}
    assert names == {"First", "Second"}


def test_an_offer_stands_until_it_is_discarded(user, start, home):
    kill(start("Draft"))
    user.window.rescue.offer()
    user.push("Later")
    user.window.rescue.offer()
    for answer in ("Keep", "Delete"):
        with user.answering(answer):
            user.push("Discard…")
    assert not copies(home)
    assert not user.document.states


def test_a_broken_recovery_folder_is_reported(user, home):
    (home / "recovery").write_text("in the way", encoding="utf-8")
    user.add_states(A=(300, 300))
    user.wait_until(lambda: "Autosave is not working" in user.words())
