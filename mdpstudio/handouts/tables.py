"""A table of values as CSV, as a workbook or as LaTeX."""

import csv
import io
import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from mdpstudio.formats.tables.cells import Numeral, inert
from mdpstudio.i18n import _
from mdpstudio.model.numerals import number_text
from mdpstudio.solvers.solution import Number
from mdpstudio.teaching.latex import escaped, preamble
from mdpstudio.teaching.listings import Listing
from mdpstudio.teaching.spans import PLACES
lazy from mdpstudio.formats.workbook import require_room, workbook_of

TABLE_KINDS = {".csv": _("CSV table"), ".xlsx": _("Excel table"), ".tex": _("LaTeX table")}
_ONE_PAGE = 40  # Rows.


def table_bytes(listing: Listing, caption: Sequence[str], ending: str) -> bytes:
    if ending == ".csv":
        return csv_table(listing).encode("utf-8-sig")  # Without the mark, Excel guesses wrong.
    if ending == ".xlsx":
        require_room(listing.length)
        about = {"about": [[line] for line in caption]} if caption else {}
        return workbook_of({"values": _sheet(listing), **about})
    return latex_table(listing, caption).encode()


def csv_table(listing: Listing) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(
        [cell if type(cell) is Numeral else inert(cell) for cell in row] for row in _sheet(listing)
    )
    return out.getvalue()


def _sheet(listing: Listing) -> list[list[str]]:
    """Fractions get a column of their own, beside decimals that can be calculated with."""
    columns: list[list[str]] = []
    for column in listing.columns:
        cells = list(map(column.cell, range(listing.length)))
        columns.append([column.title, *map(_sheet_cell, cells)])
        if any(isinstance(cell, Fraction) for cell in cells):
            title = _("{column}, exact").format(column=column.title)
            columns.append([_in_full(cell) for cell in (title, *cells)])
    return list(map(list, zip(*columns, strict=True)))


def latex_table(listing: Listing, caption: Sequence[str]) -> str:
    length, columns, _active = listing
    rows: list[list[str | Number]] = [[column.title for column in columns]]
    cells = [[column.cell(row) for column in columns] for row in range(length)]
    head, *body = ["  " + " & ".join(map(_latex_cell, row)) + r" \\" for row in (*rows, *cells)]
    kind = "tabular" if length <= _ONE_PAGE else "longtable"
    sides = "".join("r" if column.is_number else "l" for column in columns)
    words = [cell for row in (caption, *rows, *cells) for cell in row if isinstance(cell, str)]
    lines = [
        r"\documentclass{article}",
        preamble(" ".join(words)).strip(),
        *[r"\usepackage{longtable}"] * (kind == "longtable"),
        r"\pagestyle{empty}",
        r"\begin{document}",
        *[rf"\noindent {escaped(text)}\par\medskip" for text in caption],
        rf"\begin{{{kind}}}{{{sides}}}",
        *[
            r"  \hline",
            head,
            r"  \hline" + r" \endhead" * (kind == "longtable"),
            *body,
            r"  \hline",
        ],
        rf"\end{{{kind}}}",
        r"\end{document}",
    ]
    return "\n".join(filter(None, lines)) + "\n"


def _in_full(cell: str | Number) -> str:
    if not isinstance(cell, Fraction):
        return str(cell)
    # str() refuses integers of more than 4,300 digits.
    return f"{Decimal(cell.numerator):f}/{Decimal(cell.denominator):f}".removesuffix("/1")


def _sheet_cell(cell: str | Number) -> str:
    if isinstance(cell, str):
        return cell
    if math.isnan(cell):
        return ""
    # A spreadsheet takes -inf for a formula.
    return number_text(cell).lstrip("+") if math.isinf(cell) else Numeral(f"{float(cell) + 0:.12g}")


def _latex_cell(cell: str | Number) -> str:
    return escaped(cell if isinstance(cell, str) else number_text(cell, PLACES))
