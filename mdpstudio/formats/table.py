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
    alike = {_loosely(name): name for name in keys}
    rewarded = set()
    for line, state, action, target, probability, reward in entries:
        if not target:
            if action or probability or state in rewarded:
                raise _at(line, _("The next state is missing."))
            rewarded.add(state)
            assembly.states[keys[state]] = State(state, reward=reward)
            continue
        if target not in keys:
            twin = alike.setdefault(_loosely(target), target)
            if twin != target:
                message = _('"{name}" starts no row and looks like "{twin}". Spell them alike.')
                raise _at(line, message.format(name=target, twin=twin))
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
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = [_SPELLINGS.get(re.sub(r"[\W_]", "", cell).casefold()) for cell in cells]
            if len(set(columns) - {None}) >= 2:
                return _Header(number, delimiter, [clean_text(cell) for cell in cells], columns)
    return None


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
    try:
        for row in reader:
            line = header.line + reader.line_num
            cells = [clean_text(cell) for cell in row] + [""] * (width + 1 - len(row))
            if not any(cells) or cells[:width] == header.cells:
                continue
            if any(cells[width:]) or any(cells[i] for i in unheaded):
                raise InputError(
                    _("It has more cells than the header. Quote any that hold commas.")
                )
            state, action, target, probability, reward = [cells[place] for place in places]
            if not any((action, target, probability, reward)) and len(row) < 3:
                raise InputError(_("This is not a row of the table. Remove it."))
            names = state_name(state), action_name(action), action_name(target)
            yield _Entry(line, *names, probability, reward)
    except (csv.Error, InputError) as error:
        raise _at(header.line + reader.line_num, str(error)) from None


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
    return name.casefold().replace(" ", "")


def _at(line: int, reason: str) -> FileError:
    return FileError(_("Line {line}: {reason}").format(line=line, reason=reason))
