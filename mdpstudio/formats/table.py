"""Tables with one row for each arrow: state, action, next_state, probability, reward."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.contents import Assembly, Contents
from mdpstudio.i18n import _
from mdpstudio.model.document import Arrow, Document, State
from mdpstudio.model.names import action_name, clean_text, state_name

_COLUMNS = ("state", "action", "next_state", "probability", "reward")
_REQUIRED = {"state", "next_state", "probability"}
_SPELLINGS = {name.replace("_", "") + s: name for name in _COLUMNS for s in ("", "s")}
_SPELLINGS |= {"probabilities": "probability", "prob": "probability"}
# Spreadsheets write these, and as sums they would have quite another value.
_NOT_ARITHMETIC = re.compile(r"\([\d.,% ]+\)|\d+([-/])\d+\1\d+|0\d[-/]\d+|\d+[-/]0\d")
_HEADER_LINES = 30
_LISTED = 8


class _Header(NamedTuple):
    line: int
    delimiter: str
    cells: list[str]
    columns: list[str | None]


class _Entry(NamedTuple):
    line: int
    state: str
    action: str
    next_state: str
    probability: str
    reward: str


def recognises(text: str) -> bool:
    return _find_header(text) is not None


def read(text: str) -> Contents:
    header = _find_header(text)
    assert header
    notices = _check_header(header)
    entries = list(_entries(text, header))
    if not entries:
        raise FileError(_("The table has a header but no rows."))
    _refuse_mixed_marks(entries)

    assembly, keys = Assembly(), dict[str, int]()
    for entry in entries:
        if entry.state not in keys:
            keys[entry.state] = assembly.add_state(State(entry.state))
    acting = {entry.state for entry in entries if entry.next_state}
    alike = {_loosely(name): name for name in keys if name in acting}
    for name in [name for name in keys if name in acting and alike[_loosely(name)] != name][:1]:
        message = _('"{name}" and "{twin}" are read as two different states.')
        notices.append(message.format(name=name, twin=alike[_loosely(name)]))
    rewarded = set()
    for line, state, action, target, probability, reward in entries:
        end = target or state
        if end not in acting and (twin := alike.setdefault(_loosely(end), end)) != end:
            message = _('"{name}" has no arrows and looks like "{twin}". Spell them alike.')
            raise _at(line, message.format(name=end, twin=twin))
        if not target:
            if action or probability:
                raise _at(line, _("The next state is missing."))
            if state in rewarded:
                raise _at(line, _('"{name}" is given its own reward twice.').format(name=state))
            rewarded.add(state)
            assembly.states[keys[state]] = State(state, reward=reward)
            continue
        if target not in keys:
            keys[target] = assembly.add_state(State(target))
        assembly.add_arrow(keys[state], action, Arrow(keys[target], probability, reward))

    ends = [name for name, key in keys.items() if not assembly.arrows[key]]
    for name in ends:
        assembly.states[keys[name]] = replace(assembly.states[keys[name]], terminal=True)
    if ends:
        listed = ", ".join(ends[:_LISTED])
        if len(ends) > _LISTED:
            listed = _("{names} and {n} more").format(names=listed, n=len(ends) - _LISTED)
        notices.append(_("Terminal, since no arrow leaves them: {names}.").format(names=listed))
    return Contents(Document(assembly.finished()), tuple(notices))


def _find_header(text: str) -> _Header | None:
    """The first line that names the columns. It also shows which delimiter the file uses."""
    lines = io.StringIO(text[:65536], newline=None).readlines()[:_HEADER_LINES]
    partial = None
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [_SPELLINGS.get(re.sub(r"[\W_]", "", cell).casefold()) for cell in cells]
            header = _Header(number, delimiter, [clean_text(cell) for cell in cells], columns)
            if set(columns) >= _REQUIRED:
                return header
            if len(set(columns) - {None}) >= 2:
                partial = partial or header
    return partial


def _check_header(header: _Header) -> list[str]:
    for name in _COLUMNS:
        if header.columns.count(name) > 1:
            raise _at(header.line, _('There are two "{name}" columns.').format(name=name))
    missing = [name for name in _COLUMNS if name not in header.columns]
    pairs = zip(header.cells, header.columns, strict=True)
    unknown = ", ".join(f'"{cell}"' for cell, column in pairs if cell and not column)
    if required := [name for name in missing if name in _REQUIRED]:
        raise _at(header.line, _('The column "{name}" is missing.').format(name=required[0]))
    if unknown and missing:
        # It may be the missing column under another name, and then skipping it changes the model.
        message = _('Unknown column {unknown}. Rename it "{name}", or remove it.')
        raise _at(header.line, message.format(unknown=unknown, name='" or "'.join(missing)))
    return [_("Columns left out: {names}.").format(names=unknown)] if unknown else []


def _entries(text: str, header: _Header) -> Iterator[_Entry]:
    lines = io.StringIO(text, newline=None)
    for _skipped in range(header.line):
        lines.readline()
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    width = len(header.columns)
    places = [header.columns.index(name) if name in header.columns else width for name in _COLUMNS]
    # An unheaded first column is a row index. Anywhere else, a cell without a heading has slipped.
    unheaded = [i for i, cell in enumerate(header.cells) if i and not cell]
    line = header.line
    try:
        for row in reader:
            line += 1
            if header.line + reader.line_num > line or (row and row[-1].endswith("\n")):
                raise InputError(_("A cell runs over several lines. Is a quote left open?"))
            cells = [clean_text(cell) for cell in row] + [""] * (width + 1 - len(row))
            if not any(cells) or cells[:width] == header.cells:
                continue
            if any(cells[width:]) or any(cells[i] for i in unheaded):
                raise InputError(
                    _("It has more cells than the header. Quote any that hold commas.")
                )
            state, action, target, probability, reward = [cells[place] for place in places]
            if len(row) <= max(places[0], places[2], places[3]):
                raise InputError(
                    _("It has fewer cells than the header. Complete it, or remove it.")
                )
            for text in (probability, reward):
                if _NOT_ARITHMETIC.fullmatch(text):
                    message = _(
                        '"{text}" looks like a date, or a negative number in brackets. '
                        "Write it like -2, 0.5 or 1/2, in a cell formatted as text."
                    )
                    raise InputError(message.format(text=text))
            names = state_name(state), action_name(action), action_name(target)
            yield _Entry(line, *names, probability, reward)
    except InputError as error:
        raise _at(line, str(error)) from None
    except csv.Error as error:
        raise _at(line + 1, _("{error}. Is a quote left open?").format(error=error)) from None


def _refuse_mixed_marks(entries: list[_Entry]) -> None:
    """Where 0,5 is a half, 1.000 is probably a thousand."""
    if any(
        re.fullmatch(r"\D?\d+,\d+", text) for entry in entries for text in entry[4:] if "," in text
    ):
        for entry in entries:
            if re.fullmatch(r"\D?[1-9]\d{0,2}\.\d{3}", entry.reward):
                message = _(
                    'The table has decimal commas, so "{text}" is unclear. Remove its point.'
                )
                raise _at(entry.line, message.format(text=entry.reward))


def _loosely(name: str) -> str:
    # A column of numbered states that has a gap comes out of pandas as 1.0, 2.0.
    return re.sub(r"^(\d+)\.0+$", r"\1", name.casefold().replace(" ", ""))


def _at(line: int, reason: str) -> FileError:
    return FileError(_("Line {line}: {reason}").format(line=line, reason=reason))
