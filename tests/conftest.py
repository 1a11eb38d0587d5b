import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Settings and recovery copies never touch the real user's."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MDPSTUDIO_HOME", str(folder))
    return folder
