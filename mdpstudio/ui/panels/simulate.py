"""The Simulate panel: episodes, their returns, and what they say about the model."""

import math
from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QLineEdit

from mdpstudio.i18n import _
from mdpstudio.model.numerals import rounded
from mdpstudio.solvers.episodes import LONGEST_LIMIT
from mdpstudio.ui.panels.controls import NumberInput, PolicyChooser, Transport, whole_number
from mdpstudio.ui.panels.markov import MarkovView
from mdpstudio.ui.panels.plot import Plot
from mdpstudio.ui.panels.sliders import discount_row
from mdpstudio.ui.panels.table import Table
from mdpstudio.ui.panels.ticks import Ticks
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.walker import BATCH, Walker
from mdpstudio.ui.widgets import (
    Scroller,
    Sentence,
    ShortLabel,
    Switch,
    action_button,
    column,
    label,
    page,
    row,
)


class SimulatePanel(Scroller):
    done = Signal()  # The keyboard can go back to the canvas.

    def __init__(
        self, walker: Walker, ticks: Ticks, theme: Theme, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self.playback, self._walker, workspace = walker, walker, walker.workspace
        complaint = Sentence("error")
        walker.started.connect(lambda: complaint.say(""))
        workspace.changed.connect(lambda: complaint.say(""))
        self.policy = PolicyChooser(workspace)
        self.discount = discount_row(workspace, ticks, complaint.say)
        stride = _("Episode"), _("Episode by episode")
        self.transport = Transport(walker, actions, stride, _("Run {n} more").format(n=BATCH))
        seed = NumberInput(
            _("Seed"),
            lambda: str(walker.seed),
            lambda text: walker.configure(whole_number(text, 0, 10**18), walker.limit),
            complaint.say,
        )
        limit = NumberInput(
            _("Step limit"),
            lambda: str(walker.limit),
            lambda text: walker.configure(walker.seed, whole_number(text, 1, LONGEST_LIMIT)),
            complaint.say,
        )
        self._numbers = seed, limit
        self.episode = QLineEdit(placeholderText=_("Type an episode's states"), maxLength=20_000)
        self.episode.setAccessibleName(_("Episode"))
        self.episode.setToolTip(
            _(
                "Names or their initials, with actions in brackets if you like: C1 (Study) C2 "
                "Sleep. Enter keeps it."
            )
        )
        self.status, self.summary = ShortLabel("heading"), ShortLabel("quiet")
        self.fault, self.remarks = Sentence("error"), Sentence("quiet")
        self.table = Table(_("Episodes"), theme)
        self.plot, self.markov = Plot(walker.chart, theme), MarkovView(walker, theme)
        self.views = Switch([_("Mean return"), _("Markov property")], self._choose_view)
        self.markov.hide()

        words = [label(text, "quiet") for text in (_("Seed"), _("Cut after"), _("steps"))]
        layout = column(
            self.policy.line,
            self.discount,
            self.transport,
            row(words[0], seed, None, words[1], limit, words[2]),
            complaint,
            row(self.episode, action_button(actions["tool-episode"], text=_("Click")), spacing=4),
            self.fault,
            column(self.status, self.summary, spacing=2),
            self.remarks,
            self.table,
            column(self.views, self.plot, self.markov, spacing=0),
            spacing=7,
        )
        layout.setStretchFactor(self.table, 1)
        self.resized.connect(self.plot.take_share_of)
        self.set_page(page(layout, (14, 8, 14, 8)))
        self.policy.refresh()
        self.episode.textEdited.connect(walker.type)
        self.episode.returnPressed.connect(walker.keep)
        self.episode.returnPressed.connect(self.episode.selectAll)
        self.table.clicked.connect(walker.view)
        walker.changed.connect(self._follow)
        walker.rows_arrived.connect(self.table.viewport().update)
        self._follow()

    def set_theme(self, theme: Theme) -> None:
        for part in (self.table, self.plot, self.markov):
            part.set_theme(theme)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.done.emit()

    def _choose_view(self) -> None:
        self.plot.setVisible(self.views.current == 0)
        self.markov.setVisible(self.views.current == 1)

    def _follow(self) -> None:
        walker = self._walker
        if not walker.in_use:
            return
        sample, count = walker.sample, walker.finished
        if self.episode.text().strip() != walker.text:
            self.episode.setText(walker.text)
        for field in self._numbers:
            field.refresh_unless_typing()
        is_stuck = walker.failure and walker.status == walker.failure
        self.status.setText(_("Change a setting, or press Reset") if is_stuck else walker.status)
        self.fault.say(walker.failure or walker.typed.fault)
        remarks = sample.tally.sampler.remarks(sample.tally.cut(count)) if sample else []
        self.remarks.say("\n".join(remarks))
        self.summary.setText("")
        self.table.fill(walker.listing_in_view(self.table.verticalScrollBar().value))
        if sample and count and sample.atlas.model.reward.any():
            mean, margin = (float(x[-1]) for x in sample.tally.curve(count)[1:])
            text = _("Mean of {n}: {mean} ± {margin}") if count > 1 else _("One return: {mean}")
            places = 1 - math.floor(math.log10(margin)) if 1e-6 < margin < 0.01 else 3
            self.summary.setText(
                text.format(n=count, mean=rounded(mean, places), margin=rounded(margin, places))
            )
        self.plot.draw_soon(at_once=not (sample and count))
