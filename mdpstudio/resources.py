"""Where the examples, fonts and schema are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it at the top level.
_PACKAGED = _PACKAGE / "_resources"
RESOURCES = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parent / "resources"
