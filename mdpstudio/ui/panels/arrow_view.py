"""The table as it is seen and pointed at. Only the rows in view are painted."""

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip

from mdpstudio.editing.table_edits import (
    ACTION,
    NEXT,
    PROBABILITY,
    REWARD,
    START,
    STATE,
    TITLES,
    titles_for,
)
from mdpstudio.editing.table_order import share_text
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.model.problems import Kind, Problem
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.panels.arrow_rows import ArrowRows
from mdpstudio.ui.panels.cell_view import CONTROL, SHIFT, Place
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import tooltip
from mdpstudio.ui.workspace import Workspace

ROW = 23
_GUTTER, _WIDEST = 58, 1100
_EDGES = (0, 0.19, 0.36, 0.55, 0.69, 0.81, 0.91, 1)
_Align = Qt.AlignmentFlag


class ArrowView(ArrowRows):
    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__(workspace, theme)
        self.setStyleSheet("ArrowView { background: transparent; border: none; }")
        self.listed.connect(self._set_range)
        workspace.pointed_changed.connect(self.viewport().update)

    def cell_rect(self, place: Place) -> QRect:
        row, column = place
        width = min(self.viewport().width(), _WIDEST) - _GUTTER - 4
        left, right = (_GUTTER + round(width * edge) for edge in _EDGES[column : column + 2])
        return QRect(left, (row - self.verticalScrollBar().value() + 1) * ROW, right - left, ROW)

    def place_at(self, point: QPoint) -> Place:
        column = sum(self.cell_rect((0, c)).left() <= point.x() for c in range(1, len(TITLES)))
        return point.y() // ROW - 1 + self.verticalScrollBar().value(), column

    def problems_at(self, row: int) -> dict[int, Problem]:
        """By column."""
        line, checked = self.line(row), self._workspace.checked
        if line is None or line.ref.state not in checked.reports:
            return {}
        ref, found = line.ref, dict[int, Problem]()
        for problem in reversed(checked.reports[ref.state].problems):
            where, kind = problem.where, problem.kind
            if problem.of_policy or where is None:
                continue
            if kind is Kind.DEAD_END:
                found[NEXT] = problem
            elif kind is Kind.MIXED:
                found |= {ACTION: problem} if where.action == ref.action else {}
            elif problem.mark == _("unreadable reward"):
                found |= {REWARD: problem} if where == ref else {}
            elif ref.is_arrow and where in (ref, ref._replace(arrow=-1)):
                found[PROBABILITY] = problem
        for problem in checked.problems if ref.state in checked.starts else ():
            found |= {START: problem} if problem.of_start else {}
        return found

    def hints(self, row: int) -> dict[int, str]:
        """What blank cells show in grey."""
        line = self.line(row)
        if self._draft and line is self._drafted:
            return {STATE: _("needed"), NEXT: _("needed for an arrow")}
        if line is None:
            return {STATE: _("Type here to add a row")}
        if line.ref.is_arrow:
            return {PROBABILITY: share_text(self.order.document, line.ref)}
        return {NEXT: _("(the state itself)") if line.ref.is_state else _("(the action itself)")}

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, order, first = self._theme, self.order, self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.setFont(sans(13))
            for row in range(first, min(first + self.viewport().height() // ROW, self.shape[0])):
                self._paint_row(painter, row)
            self._paint_cursor(painter)
            painter.fillRect(0, 0, self.width(), ROW, theme.panel)
            for column, title in enumerate(titles_for(self.order.document)):
                if column == REWARD and order.document.objective == "minimise":
                    title = _("Cost")
                if column == order.column:
                    title += " ↓" if order.descending else " ↑"
                painter.setPen(theme.accent if column == order.column else theme.quiet)
                _write(painter, self.cell_rect((first - 1, column)), column, title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_range()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        (row, column), held = self.place_at(point), event.modifiers()
        if point.y() < ROW:
            self.sort_by(column)
        elif held & CONTROL and (line := self.line(row)):
            picked = set(self._selected()[0]) ^ {line}
            self._put_cursor((row, column))
            self._picked = picked
            self._attempt(self._share_selection)
        else:
            super().mousePressEvent(event)
            if point.x() < _GUTTER:
                self.go((row, 0), (self.anchor[0] if held & SHIFT else row, len(TITLES)))
            if len(self._workspace.selection) == 1 and self.line(row):
                self._workspace.revealed.emit(min(self._workspace.selection))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = event.position().toPoint()
        line = self.line(self.place_at(point)[0]) if point.y() >= ROW else None
        self._workspace.point_at([line.ref] if line else [])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row, column = self.place_at(event.position().toPoint())
        if column > REWARD and event.position().y() >= ROW and self.line(row):
            self.go((row, column))
            self._attempt(self._toggle)
        else:
            super().mouseDoubleClickEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._workspace.point_at([])

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        row, column = self.place_at(event.pos())
        problem = self.problems_at(row).get(column)
        text = problem.message if problem else self.texts(row)[column]
        text = _("Click to sort (Alt+Down)") if event.pos().y() < ROW else text
        QToolTip.showText(event.globalPos(), text and tooltip(text), self)
        return True

    def _paint_row(self, painter: QPainter, row: int) -> None:
        theme, line, (rows, columns) = self._theme, self.line(row), self.block
        problems, hints, pointed = self.problems_at(row), self.hints(row), self._workspace.pointed
        band = self.cell_rect((row, len(TITLES) - 1))
        band.setLeft(0)
        if line and not pointed.isdisjoint([line.ref, Ref(*line.ref[:2])]):
            painter.fillRect(band, theme.terminal)
        is_active = self.hasFocus() or bool(self._workspace.selection)
        for column, text in enumerate(self.texts(row)):
            rect, problem = self.cell_rect((row, column)), problems.get(column)
            in_block = is_active and row in rows and column in columns
            is_error = problem is not None and problem.is_error
            if line in self._picked if self._picked else in_block:
                painter.fillRect(rect, theme.accent_wash)
            elif is_error:
                painter.fillRect(rect, theme.error_wash)
            if problem:  # A shape too, since colour is never the only cue.
                colour = theme.error if is_error else theme.halo
                painter.fillRect(rect.right() - 4, rect.top() + 1, 4, 9, colour)
            painter.setPen(theme.unset if not text else theme.error if is_error else theme.ink)
            _write(painter, rect, column, text or hints.get(column, ""))
        painter.setPen(theme.unset)
        number = QRect(0, band.top(), _GUTTER - 6, ROW)
        painter.drawText(
            number, _Align.AlignRight | _Align.AlignVCenter, str(row + 1 if line else "+")
        )
        painter.setPen(theme.rule)
        painter.drawLine(band.bottomLeft(), band.bottomRight())

    def _set_range(self) -> None:
        visible = max(self.viewport().height() // ROW - 1, 1)
        self.verticalScrollBar().setRange(0, max(self.shape[0] - visible, 0))
        self.verticalScrollBar().setPageStep(visible)


def _write(painter: QPainter, rect: QRect, column: int, text: str) -> None:
    rect = rect.adjusted(7, 0, -7, 0)
    side = _Align.AlignRight if column >= PROBABILITY else _Align.AlignLeft
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
    painter.drawText(rect, side | _Align.AlignVCenter, text)
