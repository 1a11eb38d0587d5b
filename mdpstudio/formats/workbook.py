"""Excel workbooks. A sheet named "settings" holds what a table cannot, such as the discount."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import date, time, timedelta
from typing import Any

lazy from openpyxl import Workbook, load_workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from openpyxl.utils import column_index_from_string

from mdpstudio.errors import FileError, InputError, StudioError
from mdpstudio.formats.archives import checked_archive, zipped_names
from mdpstudio.formats.cargo import Cargo
from mdpstudio.formats.contents import (
    Ambiguous,
    Contents,
    Source,
    Written,
    at_line,
    broken,
    chosen,
    listed,
    unrecognised,
)
from mdpstudio.formats.decimals import decimal, exactly
from mdpstudio.formats.tables.cells import Numeral, Row, Rows, inert
from mdpstudio.formats.tables.reading import read_table
from mdpstudio.formats.tables.settings import with_settings
from mdpstudio.formats.tables.writing import arrow_rows, matrix_notices, matrix_rows
from mdpstudio.i18n import _
from mdpstudio.model.limits import allowance
from mdpstudio.solvers.cancelling import Cancelled

_SETTINGS = "settings"
_MOST_ROWS = 1_048_576
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})""")
_OLD_EXCEL = bytes.fromhex("d0cf11e0")


def recognises(source: Source) -> bool:
    return source.data.startswith(_OLD_EXCEL) or not {"xl/workbook.xml", "content.xml"}.isdisjoint(
        zipped_names(source)
    )


def read(source: Source) -> Contents:
    if "xl/workbook.xml" not in zipped_names(source):
        raise FileError(
            _(
                "It is an older, locked or OpenDocument workbook. Save it as .xlsx, with no "
                "password."
            )
        )
    try:
        # The library unpacks some parts whole, so their sizes must be true.
        if part := checked_archive(source, allowance(len(source.data))).testzip():
            raise broken(part)
        with (
            warnings.catch_warnings(action="ignore"),
            closing(_opened(source, values=False)) as book,
        ):
            return _read(book, source)
    except StudioError, Cancelled:
        raise
    except Exception as error:  # The library passes on whatever its parts raise.
        raise broken(error) from None


def require_room(rows: int) -> None:
    """For so many under a header."""
    if rows >= _MOST_ROWS:
        raise FileError(_("A sheet holds at most {n:,} rows. Save it as CSV.").format(n=_MOST_ROWS))


def write(cargo: Cargo) -> Written:
    require_room(len(cargo.table.target))
    return Written(_encoded("arrows", arrow_rows(cargo), cargo))


def write_matrix(cargo: Cargo) -> Written:
    return Written(_encoded("matrix", matrix_rows(cargo.model), cargo), matrix_notices(cargo.model))


def _opened(source: Source, values: bool) -> Any:
    return load_workbook(
        io.BytesIO(source.data), read_only=True, data_only=values, keep_links=False
    )


def _read(book: Any, source: Source) -> Contents:
    """The first sheet that holds a model, unless one is picked."""
    names = [
        sheet.title
        for sheet in book.worksheets
        if sheet.title.casefold() != _SETTINGS and sheet.sheet_state == "visible"
    ]
    wanted, _slash, rest = source.pick.partition("/")  # A sheet's name has no slash.
    tried, pick = names, source.pick
    if wanted.casefold() in map(str.casefold, names) or rest:
        source.pick = wanted
        tried, pick = [names[chosen(source, names)]], rest
    filled = [each for each in names if _has_cells(book[each])] if len(names) > 1 else []
    for name in tried:
        inner = Source(source.path, pick, b"")
        others = [each for each in filled if each != name]
        try:
            contents = read_table(_rows(book[name], source), inner)
        except FileError as error:  # A model with a slip must not be passed over for another.
            own = error.picks if isinstance(error, Ambiguous) else ()
            picks = [*[f"{name}/" * (len(tried) < len(names)) + each for each in own], *others]
            message = _in_sheet(name, error)
            raise Ambiguous(message, picks) if picks else FileError(message) from None
        if contents:
            if pick and not inner.has_picked:
                chosen(source, names)
            source.has_picked = True
            text = _('The sheet "{name}" is read. Left out: {others}.')
            notices = [text.format(name=name, others=listed(others))] * bool(others)
            whole = Contents(
                contents.model, [*notices, *contents.notices], [*contents.others, *others]
            )
            return _with_settings(whole, book, source)
    raise FileError(_in_sheet(tried[0], unrecognised())) if len(tried) == 1 else unrecognised()


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the line at which they begin, the place and the last line of cells that span lines."""
    found: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as xml:  # A sheet that is only read does not list them.
        for column, first, last in _MERGE.findall(xml.read()):
            place = column_index_from_string(column.decode()) - 1
            found.setdefault(int(first), []).append((place, int(last)))
    return found


def _has_cells(sheet: Any) -> bool:
    return any(map(any, sheet.iter_rows(max_row=50, max_col=50, values_only=True)))


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    line = 0
    try:
        for line, cells in enumerate(sheet.iter_rows(), 1):
            if line > _MOST_ROWS:  # The library would make up every row of a gap.
                raise FileError(_("A sheet holds at most {n:,} rows.").format(n=_MOST_ROWS))
            yield line, cells
    except ValueError as error:  # Such as NaN in a cell that is marked as a number.
        raise at_line(line + 1, broken(error)) from None


def _rows(sheet: Any, source: Source) -> Iterator[Row]:
    """A formula counts as the value that was saved with it, and a merged cell in all its lines."""
    sheet.reset_dimensions()  # Some programs write them wrong.
    saved: Iterator[Any] | None = None
    width, merges, carried = 0, _merges(sheet), dict[int, tuple[str, int]]()
    room, was_empty = allowance(len(source.data)), False
    for line, cells in _numbered(sheet):
        if not cells and was_empty and not carried and saved is None:
            continue
        if saved is None and any(cell.data_type == "f" for cell in cells):
            twin = _opened(source, values=True)[sheet.title]
            twin.reset_dimensions()
            saved = twin.iter_rows(min_row=line)
        values = cells if saved is None else next(saved)
        try:
            texts = list(map(_text, cells, values, strict=False))
        except InputError as error:
            raise at_line(line, error) from None
        while texts and not texts[-1]:  # A cell that is only formatted is no part of the table.
            texts.pop()
        width = max(width, len(texts))
        if line in merges or carried:
            texts += [""] * (width - len(texts))
            carried |= {i: (texts[i], last) for i, last in merges.get(line, ()) if i < width}
            carried = {place: cell for place, cell in carried.items() if line <= cell[1]}
            for place, (text, _last) in carried.items():
                texts[place] = text
        if texts or not was_empty:  # One empty row says as much as many.
            yield line, texts + [""] * (width - len(texts))
        room -= max(len(cells), width * bool(texts)) + sum(map(len, texts))
        if room < 0:
            message = _("The sheet is far larger than its file can account for. Save it as CSV.")
            raise at_line(line, message)
        was_empty = not texts


def _text(cell: Any, saved: Any) -> str:
    value = saved.value
    if value is None and cell.data_type == "f" and saved.data_type != "str":
        message = _(
            "The formula in {cell} has no saved value. Open the workbook in a spreadsheet "
            "program, and save it."
        )
        raise InputError(message.format(cell=cell.coordinate))
    if isinstance(value, date | time | timedelta):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not abs(value) < 1e308:
        return str(value)  # It is no number, and is marked as such.
    if isinstance(value, int | float) and not isinstance(value, bool):
        is_padded = value == int(value) and re.fullmatch("00+", cell.number_format or "")
        return f"{int(value):0{len(cell.number_format)}}" if is_padded else decimal(value)
    return "" if value is None else inert(str(value)) if str(value)[:1] == "'" else str(value)


def _with_settings(contents: Contents, book: Any, source: Source) -> Contents:
    for sheet in [each for each in book.worksheets if each.title.casefold() == _SETTINGS]:
        try:
            contents = with_settings(contents, list(_rows(sheet, source)), is_sheet=True)
        except (FileError, InputError) as error:
            raise FileError(_in_sheet(sheet.title, error)) from None
    return contents


def _in_sheet(name: str, reason: object) -> str:
    return _('Sheet "{name}". {reason}').format(name=name, reason=reason)


def _encoded(title: str, rows: Rows, cargo: Cargo) -> bytes:
    model = cargo.table
    settings = [
        ["discount rate" if cargo.continuous else "discount", Numeral(decimal(model.discount))],
        *[["title", cargo.title]] * bool(cargo.title),
    ]
    settings += [["start", model.states[s], exactly(p)] for s, p in model.exact_start.items()]
    return workbook_of({title: rows, _SETTINGS: settings})


def workbook_of(sheets: Mapping[str, Rows]) -> bytes:
    book, out = Workbook(write_only=True), io.BytesIO()

    def cell(sheet: Any, text: str) -> object:
        if type(text) is Numeral or not text:
            return float(text) if text else None
        own = WriteOnlyCell(sheet, text)
        own.data_type, own.number_format = "s", "@"  # Text, even if it begins with =.
        return own

    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append([cell(sheet, text) for text in line])
    book.save(out)
    return out.getvalue()
