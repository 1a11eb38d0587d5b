import os
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from tempfile import TemporaryDirectory

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# The language is settled when mdpstudio is first imported, which is before any fixture runs.
_EMPTY_HOME = TemporaryDirectory()
os.environ.update(LANGUAGE="en", MDPSTUDIO_HOME=_EMPTY_HOME.name)


def pytest_unconfigure():
    _EMPTY_HOME.cleanup()


@pytest.fixture(scope="session", autouse=True)
def lazy_imports_made():
    """Or one that was first used while a test had patched its source would keep the patch."""
    for found in walk_packages(import_module("mdpstudio").__path__, "mdpstudio."):
        if found.name != "mdpstudio.__main__":
            module = import_module(found.name)
            for name in list(vars(module)):
                getattr(module, name)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Settings and recovery copies never touch the real user's."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MDPSTUDIO_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def qapp_args():
    """Two screens, of which a test sees the second only once it has plugged it in."""
    layout = os.path.relpath(Path(__file__).with_name("screens.json"))
    return ["tests", "-platform", f"offscreen:configfile={layout}"]
