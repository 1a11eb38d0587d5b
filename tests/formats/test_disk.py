"""Saving never harms what was on the disk, and opening says what is wrong."""

import errno
import os
import shutil
import stat

import pytest

import mdpstudio
from mdpstudio import FileError
from mdpstudio.formats import disk
from mdpstudio.formats.registry import open_file
from tests.stories import SAMPLES, TEXTBOOK, model

posix_only = pytest.mark.skipif(os.name != "posix", reason="It needs POSIX links and modes.")
MODEL = model("A go End 1 4")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.mdp"
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize("step", ["os.fsync", "pathlib.Path.replace"])
def test_a_failed_save_leaves_the_old_file_and_no_litter(old, step, monkeypatch):
    def fail(*_arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(step, fail)
    with pytest.raises(FileError, match=r"old\.mdp\. No space left"):
        mdpstudio.save(MODEL, old)
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


@posix_only
def test_saving_through_a_link_keeps_the_link(old):
    link = old.with_name("link.mdp")
    link.symlink_to(old.name)
    mdpstudio.save(MODEL, link)
    assert link.is_symlink()
    assert mdpstudio.load(old).document == MODEL.document


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_saving_keeps_the_permissions(old, mode):
    old.chmod(mode)
    mdpstudio.save(MODEL, old)
    assert stat.S_IMODE(old.stat().st_mode) == mode


def test_a_read_only_file_is_not_replaced(old):
    old.chmod(0o444)
    if os.access(old, os.W_OK):
        pytest.skip("This user may write to any file.")
    with pytest.raises(FileError, match="Cannot save"):
        mdpstudio.save(MODEL, old)
    assert old.read_bytes() == b"old"


@pytest.mark.parametrize("name", ["folder.mdp", "absent/model.mdp", "model.docx", "model"])
def test_an_unusable_destination_is_refused_and_nothing_is_written(tmp_path, name):
    folder = tmp_path / "folder.mdp"
    folder.mkdir()
    with pytest.raises(FileError, match="Cannot save"):
        mdpstudio.save(MODEL, tmp_path / name)
    assert list(tmp_path.rglob("*")) == [folder]


def test_a_file_that_is_too_large_is_refused(old, monkeypatch):
    monkeypatch.setattr(disk, "LARGEST_FILE", 2)
    with pytest.raises(FileError, match="larger than"):
        mdpstudio.load(old)


def test_files_are_told_apart_by_content_and_an_import_is_no_place_to_save(old):
    shutil.copyfile(TEXTBOOK / "forest.csv", old)
    assert open_file(old).path is None
    shutil.copyfile(SAMPLES / "version-1.mdp", old)
    assert open_file(old).path == old
