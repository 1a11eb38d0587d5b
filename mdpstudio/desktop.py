"""The user's menu entry, icon and file type, by the freedesktop.org specifications."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from mdpstudio.errors import FileError, StudioError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.i18n import _
from mdpstudio.resources import ICON, RESOURCES

_ENTRY = "applications/mdpstudio.desktop"
_ICON = "icons/hicolor/scalable/apps/mdpstudio.svg"
_FILE_TYPE = "mime/packages/mdpstudio.xml"
_INDEXERS = {"mime": "update-mime-database", "applications": "update-desktop-database"}
_STRING_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def add() -> list[Path]:
    """Returns the files written."""
    folder = _data_folder()
    files = {
        folder / _ICON: ICON.read_bytes(),
        folder / _FILE_TYPE: (RESOURCES / "desktop" / "mdpstudio.xml").read_bytes(),
        folder / _ENTRY: os.fsencode(_entry()),
    }
    for path, data in files.items():
        with suppress(OSError):  # Writing will say what is wrong.
            path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    return list(files)


def remove() -> list[Path]:
    """Returns the files that were there."""
    folder = _data_folder()
    paths = [
        folder / name for name in (_ICON, _FILE_TYPE, _ENTRY) if os.path.lexists(folder / name)
    ]
    for path in paths:
        try:
            path.unlink()
        except OSError as error:
            text = _("Cannot remove {path}. {reason}.")
            raise FileError(text.format(path=path, reason=error.strerror)) from None
    return paths


def refresh() -> list[str]:
    """Bring the desktop's indexes up to date. Returns a notice for each that could not be."""
    folder = _data_folder()
    with suppress(OSError):
        os.utime(folder / "icons" / "hicolor")  # An icon cache older than its folder is ignored.
    notices = []
    for name, program in _INDEXERS.items():
        try:
            subprocess.run([program, folder / name], check=True, capture_output=True)
        except OSError, subprocess.CalledProcessError:
            text = _("{program} is missing or failed, so file managers may not see the change.")
            notices.append(text.format(program=program))
    return notices


def _data_folder() -> Path:
    if sys.platform in ("win32", "darwin"):
        raise StudioError(_("This command is for Linux desktops. It does not apply here."))
    return user_data_path()


def _entry() -> str:
    # With -P, a numpy.py that lies beside the user's model is not imported.
    command = [sys.executable, "-P", "-m", "mdpstudio", "--no-terminal"]
    if re.search("[%=]", sys.executable):
        # A program's path may hold no =, and GLib looks for it before turning %% into %.
        command = ["sh", "-c", 'exec "$0" "$@"', *command]
    values = {"TryExec": sys.executable, "Exec": " ".join([*map(_quoted, command), "%f"])}
    lines = [f"{key}={value.translate(_STRING_ESCAPES)}\n" for key, value in values.items()]
    return (RESOURCES / "desktop" / "mdpstudio.desktop").read_text("utf-8") + "".join(lines)


def _quoted(argument: str) -> str:
    if re.fullmatch(r"[\w./-]+", argument):  # xdg-open does not always understand quotes.
        return argument
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", argument).replace("%", "%%") + '"'
