"""Where the program's files are: those that it ships with, and those that it keeps for the user."""

import os
from pathlib import Path

lazy from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it at the top level.
_PACKAGED = _PACKAGE / "_resources"
RESOURCES = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parent / "resources"
MANUAL = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parent  # It holds README.md and docs/.
ICON = RESOURCES / "icons" / "mdpstudio.svg"


def home() -> Path:
    """The folder of settings and recovery copies. It may not exist yet."""
    if folder := os.environ.get("MDPSTUDIO_HOME"):
        return Path(folder)
    return user_data_path("mdpstudio", appauthor=False)
