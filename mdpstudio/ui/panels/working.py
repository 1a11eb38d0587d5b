"""The Working panel: the arithmetic of the current backup, or of the selected state."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTextBrowser

from mdpstudio.editing.gestures import selected_states
from mdpstudio.i18n import _
from mdpstudio.teaching import narration
from mdpstudio.teaching.working import Line, Role, Span, working_at
from mdpstudio.ui.fonts import SANS, serif
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.workspace import Workspace


class WorkingPanel(QTextBrowser):
    """The type shrinks, down to a limit, so that the last line is not out of sight."""

    def __init__(self, workspace: Workspace, player: Player, theme: Theme) -> None:
        super().__init__(openLinks=False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._workspace, self._player, self._theme = workspace, player, theme
        self.type_size, self.smallest_type, self.gives_hints = 22, 15, True
        self._shown: object = None
        self._size = self.size()
        self._fitted: tuple[object, int] = None, 0
        self.setAccessibleName(_("Working"))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setViewportMargins(16, 2, 8, 0)
        player.changed.connect(self.follow)
        workspace.selection_changed.connect(self.follow)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.follow()

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.size() != self._size:  # Not when only a scroll bar has come or gone.
            self._size = self.size()
            self.follow()

    def follow(self) -> None:
        if not self.isVisible():
            return
        lines = self._lines()
        shown = lines, self._theme, self.size(), self.type_size
        if shown == self._shown:
            return
        self._shown = shown
        room, shape = self.viewport().height(), (len(lines), self.size(), self.type_size)
        size = max(min(self.type_size, int(room / (1.36 * max(len(lines), 1)))), self.smallest_type)
        if self._player.mid_run and shape == self._fitted[0]:
            size = self._fitted[1]  # The type holds still from one backup to the next.
        while True:
            self.document().setDefaultFont(serif(size))
            self.setHtml("".join(self._paragraph(line, size) for line in lines))
            if self.document().size().height() <= room or size <= self.smallest_type:
                break
            size = max(int(size * 0.88), self.smallest_type)
        self._fitted = shape, size

    def _lines(self) -> list[Line]:
        run, readout = self._player.run, self._player.readout
        if run is None or readout is None:
            hint = _("Press Play or Step, and the arithmetic of each backup appears here.")
            return [[Span(hint, Role.REMARK)]] * self.gives_hints
        chosen = [readout.index[key] for key in selected_states(self._workspace.selection)]
        lines = working_at(run, readout.frame, chosen[0] if len(chosen) == 1 else None)
        if not lines or not self.gives_hints:
            lines += [[Span(text, Role.NOTE)] for text in narration.explanations(readout, run)]
        if self.gives_hints and not any(line[0].role is Role.SYMBOL for line in lines):
            lines.append([Span(_("Select a state to see its arithmetic."), Role.REMARK)])
        return lines

    def _paragraph(self, line: Line, size: int) -> str:
        theme = self._theme
        prose = f"font-family:'{SANS}'; font-size:{max(round(size * 0.62), 13)}px"
        styles = {
            Role.PLAIN: "",
            Role.SYMBOL: "font-style:italic",
            Role.SUBSCRIPT: "vertical-align:sub",
            Role.PROBABILITY: f"color:{theme.active}",
            Role.BEST: f"color:{theme.best}; font-weight:bold",
            Role.RESULT: "font-weight:bold",
            Role.REMARK: f"color:{theme.quiet}; {prose}",
            Role.NOTE: f"font-family:'{SANS}'; font-size:{round(size * 0.8)}px",
        }
        spans = "".join(
            f'<span style="{styles[role]}">{html.escape(text)}</span>' for text, role in line
        )
        style = f"white-space:pre-wrap; color:{theme.ink}; margin:{size // 8}px 0 0 0"
        return f'<p style="{style}">{spans}</p>'
