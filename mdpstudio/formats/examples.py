"""The models that ship with the program."""

from pathlib import Path

from mdpstudio.errors import FileError
from mdpstudio.i18n import _
from mdpstudio.resources import RESOURCES

PREFIX = "example:"
EXAMPLES = {
    "student-chain": _("Student chain"),
    "student-mrp": _("Student MRP"),
    "student-mdp": _("Student MDP"),
    "racing-car": _("Racing car"),
    "forest": _("Forest"),
}


def example_path(name: str) -> Path:
    name = name.removeprefix(PREFIX)
    if name not in EXAMPLES:
        message = _('There is no example "{name}". Choose from: {names}.')
        raise FileError(message.format(name=name, names=", ".join(EXAMPLES)))
    return RESOURCES / "examples" / f"{name}.mdp"
