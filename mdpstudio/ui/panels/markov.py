"""The Markov property: where one state leads, whichever state came before it."""

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from mdpstudio.i18n import _
from mdpstudio.teaching.sequels import Sequels
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.walker import Walker

_LINE = 21
_NAMES, _COUNTS = 92, 46
_Align = Qt.AlignmentFlag


class MarkovView(QWidget):
    """A bar of frequencies for each state before, and under them the model's own probabilities."""

    def __init__(self, walker: Walker, theme: Theme) -> None:
        super().__init__()
        self._walker, self._theme = walker, theme
        self.sequels: Sequels | str = ""
        self.setAccessibleName(_("Markov property"))
        self.setMinimumHeight(120)
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._count)
        walker.changed.connect(self._follow)
        walker.workspace.selection_changed.connect(self._count)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._count()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_sequels(painter, self.sequels, self.width(), self._theme)

    def _follow(self) -> None:
        if self._walker.sample is None:
            self._count()
        elif not self._soon.isActive():
            self._soon.start()

    def _count(self) -> None:
        if not self.isVisible():
            return
        self.sequels = self._walker.sequels()
        self.setMinimumHeight(max(120, height_of(self.sequels)))
        self.update()


def height_of(found: Sequels | str) -> int:
    return _LINE * (2 + len(() if isinstance(found, str) else found.bars))


def paint_sequels(painter: QPainter, found: Sequels | str, width: float, theme: Theme) -> None:
    painter.setFont(sans(12))

    def write(text: str, box: QRectF, colour: str, side: _Align = _Align.AlignLeft) -> None:
        painter.setPen(colour)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, side | _Align.AlignVCenter, text)

    top = QRectF(0, 0, width, _LINE)
    if isinstance(found, str):
        write(found, top, theme.quiet)
        return
    write(_("Next after {state}, by the state before").format(state=found.state), top, theme.ink)
    room = width - _NAMES - _COUNTS
    for line, bar in enumerate(found.bars, 2):
        y, x = line * _LINE, float(_NAMES)
        write(bar.title, QRectF(0, y, _NAMES - 4, _LINE), theme.quiet if bar.steps else theme.ink)
        count = QRectF(width - _COUNTS, y, _COUNTS, _LINE)
        write(_brief(bar.steps), count, theme.quiet, _Align.AlignRight)
        for share, colour in zip(bar.shares, theme.series, strict=False):
            box, x = QRectF(x, y + 2, share * room, _LINE - 4), x + share * room
            painter.fillRect(box.adjusted(0, 0, -min(1, box.width()), 0), QColor(colour))
            if box.width() > 28:
                write(f"{share:.2f}", box, theme.paper, _Align.AlignHCenter)
    wanted = [min(painter.fontMetrics().horizontalAdvance(n), 90) + 24 for n in found.targets]
    x, squeeze = 0.0, min(width / sum(wanted), 1)
    for name, own, colour in zip(found.targets, wanted, theme.series, strict=False):
        painter.fillRect(QRectF(x, 1.5 * _LINE - 4, 8, 8), QColor(colour))
        write(name, QRectF(x + 11, _LINE, own * squeeze - 13, _LINE), colour)
        x += own * squeeze


def _brief(count: int) -> str:
    """One that was cut short to fit would read as a smaller number."""
    if count < 100_000:
        return f"{count or ''}"
    return f"{count / 1e3:.0f}k" if count < 999_500 else f"{count / 1e6:.3g}M"
