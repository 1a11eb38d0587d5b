"""What readers are given and return, and what writers return."""

import io
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mdpstudio.errors import FileError
from mdpstudio.formats import disk
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
lazy from mdpstudio.model.columns import Columns
lazy from mdpstudio.model.model import Bools

_LISTED = 8


class Source:
    """A file that is being read."""

    def __init__(self, path: Path, pick: str = "", data: bytes | None = None) -> None:
        self.path, self.data = path, disk.read_bytes(path) if data is None else data
        self.pick = pick  # Which of several sheets, reward models or readings the user wants.
        self.has_picked = False
        self.has_semicolons = False  # As spreadsheets save where the decimal mark is a comma.
        self.files = [path]  # All that the model has been read from.

    @cached_property
    def head(self) -> str:
        """The first lines, to recognise it by. Every line ends in \\n."""
        text = self.data[:65536].decode("utf-8-sig", "replace")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @property
    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            message = _('Line {line} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).')
            raise FileError(
                message.format(line=self.data.count(b"\n", 0, error.start) + 1)
            ) from None

    def lines(self) -> io.TextIOWrapper:
        """One at a time, which for a large file takes far less memory. Each ends in \\n."""
        if not self.data.isascii():
            _checked = self.text
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8-sig")

    def beside(self, path: Path) -> Source:
        """Another file of the same model."""
        self.files.append(path)
        return Source(path)


class Contents(NamedTuple):
    model: Document | Columns
    notices: Sequence[str] = ()  # What the reader assumed, or left out.
    others: Sequence[str] = ()  # What else could have been picked.


class Written(NamedTuple):
    data: bytes
    notices: Sequence[str] = ()  # What had to be changed on the way.
    beside: Mapping[str, bytes] = {}  # More files, by their extensions.


class Ambiguous(FileError):
    """The file can be read in several ways, of which the user must pick one."""

    def __init__(self, message: str, picks: Sequence[str]) -> None:
        super().__init__(message)
        self.picks = picks


def at_line(line: int, reason: object) -> FileError:
    return FileError(_("Line {line}: {reason}").format(line=line, reason=reason))


def broken(reason: object) -> FileError:
    return FileError(_("It is damaged: {reason}.").format(reason=reason))


def unrecognised() -> FileError:
    return FileError(
        _(
            "It is neither an MDP Studio model (other programs use .mdp too), nor in another format"
            " that can be read, nor a table with the columns state, action, next_state,"
            " probability, reward. A column of observed states needs the heading state."
        )
    )


def listed(names: Sequence[str]) -> str:
    text = ", ".join(names[:_LISTED])
    more = len(names) - _LISTED
    return _("{names} and {n} more").format(names=text, n=more) if more > 0 else text


def terminal_notices(columns: Columns, states: Bools | None = None) -> list[str]:
    names = columns.named(columns.terminal if states is None else states)
    message = _("Terminal, since no arrow leaves them: {names}.")
    return [message.format(names=listed(names))] * bool(names)


def chosen(source: Source, names: Sequence[str]) -> int:
    """The place of the one that was picked, or else 0."""
    source.has_picked = True
    loose = [name.casefold() for name in names]
    if source.pick and source.pick.casefold() not in loose:
        message = _('There is no "{name}" to pick. Choose from: {names}.')
        raise FileError(message.format(name=source.pick, names=listed(names)))
    if source.pick in names:
        return names.index(source.pick)
    return loose.index(source.pick.casefold()) if source.pick else 0


def decided(source: Source, options: Sequence[str], doubt: str) -> str:
    """Raises Ambiguous until one is picked. The answers to several doubts are joined by +."""
    for option in options:
        if f"+{option}+".casefold() in f"+{source.pick}+".casefold():
            source.has_picked = True
            return option
    earlier = f"{source.pick}+" * source.has_picked if source.pick else ""
    raise Ambiguous(doubt, [earlier + option for option in options])
