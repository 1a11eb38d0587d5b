"""Blocks of cells as the tab-separated text that spreadsheets copy and paste."""

import csv
import io
import re
from collections.abc import Iterable
from functools import lru_cache

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.names import clean_text

Texts = list[list[str]]

_DECIMAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
# 1,000 is left as it is, for validation to ask which is meant.
_DECIMAL_COMMA = re.compile(r"[-−]?(0,\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?")
_DATE_OR_DEBIT = re.compile(r"\([\d.,% ]+\)|\d+([-/])\d+\1\d+|0\d[-/]\d+|\d+[-/]0\d")


def block_text(rows: Iterable[Iterable[str]]) -> str:
    """An apostrophe goes before whatever a spreadsheet would take for a formula or a date."""
    out = io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(map(_guarded, r) for r in rows)
    return "" if out.getvalue() == '""\n' else out.getvalue().removesuffix("\n")


def read_block(text: str) -> Texts:
    """At least one cell, in rows of equal length."""
    lines = io.StringIO(text.rstrip("\r\n"), newline=None)
    try:
        rows = [list(map(_bare, row)) for row in csv.reader(lines, delimiter="\t", strict=True)]
    except csv.Error:
        raise InputError(_("The copied text cannot be read. Is a quote left open?")) from None
    width = max([1, *map(len, rows)])
    return [row + [""] * (width - len(row)) for row in rows or [[]]]


@lru_cache(maxsize=4096)
def pasted_number(text: str) -> str:
    if _DATE_OR_DEBIT.fullmatch(text):
        message = _(
            '"{text}" looks like a date, or a negative number in brackets. '
            "Write it like -2, 0.5 or 1/2, in a cell formatted as text."
        )
        raise InputError(message.format(text=text))
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text


def _guarded(text: str) -> str:
    return text if not text or text[0].isalpha() or _DECIMAL.fullmatch(text) else "'" + text


@lru_cache(maxsize=4096)
def _bare(text: str) -> str:
    text = clean_text(text)
    return text[1:] if _guarded(text[1:]) == text else text
