"""What the empty canvas shows: how to begin, and the examples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt

from mdpstudio.formats.examples import EXAMPLES, PREFIX
from mdpstudio.i18n import _
from mdpstudio.ui.canvas import Canvas
from mdpstudio.ui.widgets import button, column, label, page, row


class Welcome:
    def __init__(self, canvas: Canvas, open_example: Callable[[str], object]) -> None:
        self._canvas = canvas
        lines = [
            label(_("Double-click anywhere to add a state"), "title"),
            label(_("Then drag from its rim to draw an arrow, and press Play to solve."), "quiet"),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.words = page(column(*lines, spacing=10))
        self.words.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        buttons = [
            button(title, partial(open_example, PREFIX + name)) for name, title in EXAMPLES.items()
        ]
        # At the foot, away from where a first double-click is likely to land.
        self.examples = page(row(label(_("Or open an example:"), "quiet"), *buttons), (0, 0, 0, 0))
        for part in (self.words, self.examples):
            part.setParent(canvas)
        canvas.workspace.changed.connect(self._arrange)
        canvas.resized.connect(self._arrange)

    def _arrange(self) -> None:
        canvas, empty = self._canvas, not self._canvas.workspace.document.states
        for part, height in ((self.words, 0.42), (self.examples, 0.92)):
            part.setVisible(empty)
            if empty:
                part.adjustSize()
                top = round(height * (canvas.height() - part.height()))
                part.move((canvas.width() - part.width()) // 2, top)
