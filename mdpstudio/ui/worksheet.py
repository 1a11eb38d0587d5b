"""Printable worksheets, each with a separate key."""

import html
from collections.abc import Generator, Sequence
from itertools import count
from pathlib import Path
from random import Random

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from mdpstudio.diagram.layout import laid_out
from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.disk import write_together
from mdpstudio.handouts.sheet_figure import Window
from mdpstudio.handouts.sheets import Sheet, Table, Task, no_sheets, sheet_for
from mdpstudio.handouts.variants import variants_of
from mdpstudio.i18n import _
from mdpstudio.model.validation import Checked, check
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.spans import Line, Span
from mdpstudio.ui.fonts import css_families, sans
from mdpstudio.ui.paging import TYPE_SIZE, Block, Paper
from mdpstudio.ui.panels.typesetting import rich_text
from mdpstudio.ui.picture import diagram_for, picture_of
from mdpstudio.ui.theme import LIGHT

MOST_VARIANTS = 200
_TALLEST_FIGURE, _LARGEST_ZOOM = 360, 0.7
_COLUMNS = 8  # Of a table, before it goes on below.
_RULER = 16
_PIECES = 5  # Of work, for each sheet with its key.
_BLANK = "_" * 22


def worksheet_paths(path: Path, variants: int | None) -> list[Path]:
    """Each sheet, followed by its key."""
    if path.suffix.lower() != ".pdf":
        raise FileError(_("Cannot write {path}. Its name must end in .pdf.").format(path=path))
    if variants is not None and not 1 <= variants <= MOST_VARIANTS:
        message = _("The number of variants must be from 1 to {most}, not {n}.")
        raise InputError(message.format(most=MOST_VARIANTS, n=variants))
    numbers = [f"-{n:0{len(str(variants))}}" for n in range(1, variants + 1)] if variants else [""]
    return [path.with_stem(path.stem + number + end) for number in numbers for end in ("", "-key")]


def write_worksheets(
    checked: Checked, path: Path, variants: int | None, seed: int
) -> Generator[tuple[int, int]]:
    """Yields (done, total). Nothing is written until the last piece, so closing it cancels."""
    if checked.document.is_extended:
        raise no_sheets()
    paths, paper, files = worksheet_paths(path, variants), Paper(), list[bytes]()
    if not path.parent.is_dir():
        message = _("Cannot save {path}. There is no folder {folder}.")
        raise FileError(message.format(path=path, folder=path.parent))
    Atlas.of(checked)  # Raises ModelError if the model has errors.
    total, done = _PIECES * (variants or 1) + 1, count(1)
    documents = variants_of(checked.document, variants, seed) if variants else [checked.document]
    for number, document in enumerate(documents, 1):
        yield next(done), total
        own = check(document) if variants else checked
        yield next(done), total
        sheet = sheet_for(own, Random(f"questions {seed} {number}"))
        figure = _figure(paper, sheet)
        yield next(done), total
        label = _("Variant {n}, seed {seed}") if variants else _("Seed {seed}")
        label = label.format(n=number, seed=seed)
        for is_key in (False, True):
            files.append(_pdf(paper, sheet, figure, label, is_key))
            yield next(done), total
    write_together(dict(zip(paths, files, strict=True)))
    yield total, total


def _figure(paper: Paper, sheet: Sheet) -> Block:
    reading, window = Reading(laid_out(sheet.figure.document)), sheet.figure.window
    picture = picture_of(diagram_for(reading), reading)
    picture = picture._replace(area=window.area) if window else picture
    area, top = picture.area, _RULER * bool(window)
    zoom = min((paper.width - 4 * top) / area.width, _TALLEST_FIGURE / area.height, _LARGEST_ZOOM)
    width, height = zoom * area.width, zoom * area.height
    rect = QRectF((paper.width - width) / 2, top, width, height)

    def paint(painter: QPainter) -> None:
        picture.draw(painter, rect)
        if window:
            _number_cells(painter, rect, window)

    return Block(top + height, paint, 14)


def _number_cells(painter: QPainter, rect: QRectF, window: Window) -> None:
    """The grid's own numbers are at its edges, which a part of it may not reach."""
    side, centred = rect.width() / len(window.columns), Qt.AlignmentFlag.AlignCenter
    painter.setFont(sans(10))
    painter.setPen(QColor(LIGHT.quiet))
    for place, row in enumerate(window.rows):
        beside = QRectF(rect.left() - 2 * _RULER, rect.top() + place * side, 2 * _RULER, side)
        painter.drawText(beside, centred, f"r{row}")
    for place, column in enumerate(window.columns):
        above = QRectF(rect.left() + place * side, rect.top() - _RULER, side, _RULER)
        painter.drawText(above, centred, f"c{column}")


def _pdf(paper: Paper, sheet: Sheet, figure: Block, label: str, is_key: bool) -> bytes:
    title = _("Key") if is_key else _("Worksheet")
    if sheet.title:
        title = _("Key: {title}") if is_key else _("Worksheet: {title}")
        title = title.format(title=sheet.title)
    head = _prose(title, "font-size:22px; font-weight:600") + _prose(label, f"color:{LIGHT.quiet}")
    blocks = [paper.text(head)]
    if not is_key:
        line = _("Name: {name}     Date: {date}").format(name=_BLANK * 2, date=_BLANK)
        blocks.append(paper.text(_prose(line), 22))
    blocks += [figure, paper.text(_prose(" ".join([*sheet.figure.legend, sheet.rules])), 8)]
    for number, task in enumerate(sheet.tasks, 1):
        first, *rest = _task(number, task, is_key)
        blocks += [paper.text(first, 22), *[paper.text(markup, 5) for markup in rest]]
    return paper.pdf(blocks, title, label)


def _task(number: int, task: Task, is_key: bool) -> list[str]:
    """The question is one piece. Only the long working of a table may go on overleaf."""
    markup = _prose(f"{number}.  {task.prompt}", "font-weight:600") + _maths(task.givens)
    if task.table:
        markup += _table(task.table, is_key)
        return [markup, *map(_maths, task.working if is_key else [])]
    if is_key:
        return [markup + "".join(_maths(lines, above=10) for lines in task.working)]
    room = min(22 + 17 * sum(map(len, task.working)), 130)
    return [markup + _maths([[*(task.unknown or []), Span(f" = {_BLANK}")]], above=room)]


def _table(table: Table, is_key: bool) -> str:
    def cells(title: Line, texts: Sequence[str], style: str) -> str:
        share = 92 // max(min(len(table.heads), _COLUMNS), 4)
        first = f'<td width="8%" align="center">{rich_text(title, LIGHT, TYPE_SIZE)}</td>'
        cell = f'<td width="{share}%" align="center" style="{style}">{{}}</td>'
        return f"<tr>{first}{''.join(cell.format(html.escape(text)) for text in texts)}</tr>"

    parts = -(-len(table.heads) // _COLUMNS)
    markup, step = "", -(-len(table.heads) // parts)
    for start in range(0, len(table.heads), step):
        own = slice(start, start + step)
        rows = [cells([], table.heads[own], "")]
        for title, answers in zip(table.titles, table.answers, strict=True):
            shown = answers[own] if is_key else ["\u00a0"] * len(answers[own])
            rows.append(cells(title, shown, "font-weight:bold"))
        style = f"border-collapse:collapse; border-color:{LIGHT.unset}; margin:8px 0 4px 20px"
        markup += f'<table border="1" cellpadding="6" style="{style}">{"".join(rows)}</table>'
    return markup


def _prose(text: str, style: str = "") -> str:
    plain = f"font-family:{css_families()}; font-size:13px; white-space:pre-wrap; margin:0 0 2px 0"
    return f'<p style="{plain}; {style}">{html.escape(text)}</p>'


def _maths(lines: Sequence[Line], above: int = 2) -> str:
    return "".join(
        f'<p style="white-space:pre-wrap; margin:{2 if place else above}px 0 0 20px">'
        f"{rich_text(line, LIGHT, TYPE_SIZE)}</p>"
        for place, line in enumerate(lines)
    )
