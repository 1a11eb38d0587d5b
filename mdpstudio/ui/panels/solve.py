"""The Solve panel: method, discount, the player's controls, the values and the plot."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction

from mdpstudio.editing import forms
from mdpstudio.errors import InputError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.numerals import exact_text
from mdpstudio.model.validation import read_discount
from mdpstudio.solvers.methods import METHODS
from mdpstudio.teaching import narration, timeline
from mdpstudio.ui.panels.convergence import ConvergencePlot
from mdpstudio.ui.panels.fields import WHOLE_MODEL, FieldInput
from mdpstudio.ui.panels.values_table import ValuesTable
from mdpstudio.ui.player import SPEEDS, Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import (
    Scroller,
    ShortLabel,
    Slider,
    action_button,
    chooser,
    column,
    label,
    page,
    row,
)
from mdpstudio.ui.workspace import Workspace

_METHODS = list(METHODS.values())
_NOTCHES = 100


def status_of(workspace: Workspace, player: Player) -> str:
    if player.readout:
        return narration.headline(player.readout, player.run)
    if not workspace.document.states:
        return _("Draw a model to solve it")
    if errors := len(workspace.checked.errors):
        text = ngettext("Fix {n} error to solve", "Fix {n} errors to solve", errors)
        return text.format(n=errors)
    return _("Solving… (Reset cancels)") if player.solving else player.failure or _("Ready")


class SolvePanel(Scroller):
    done = Signal()

    def __init__(
        self, workspace: Workspace, player: Player, theme: Theme, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._workspace, self._player = workspace, player
        self._drag = object()
        self.method = chooser(_("Method"), [method.title for method in _METHODS])
        self.policy = chooser(_("Policy"), [_("Best policy"), _("Uniform random policy")])
        self.speed = chooser(_("Speed"), [speed.title for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(player.speed))
        self._complaint = label(look="error", wrap=True)
        self._complaint.hide()
        self.discount = FieldInput(workspace, forms.DISCOUNT, WHOLE_MODEL, self._complain)
        self.discount.setFixedWidth(62)
        self.discount_slider = Slider(_("Discount"), _NOTCHES)
        self.scrubber = Slider(_("Position in the run"), 1)
        self.buttons = {
            name: action_button(actions[name], "primary" if name == "play" else "tight")
            for name in ("reset", "back", "play", "step", "sweep", "solve")
        }
        self.status, self.accuracy = ShortLabel("heading"), ShortLabel("quiet")
        self.explanation = label(wrap=True)
        self.table = ValuesTable(workspace, player, theme)
        self.plot = ConvergencePlot(player, theme)

        *transport, solve_now = self.buttons.values()
        layout = column(
            self.method,
            self.policy,
            row(label(_("Discount γ"), "quiet"), self.discount_slider, self.discount, spacing=8),
            self._complaint,
            row(*transport, spacing=4),
            row(self.speed, solve_now, spacing=4),
            column(self.status, self.scrubber, self.accuracy, spacing=2),
            self.explanation,
            self.table,
            self.plot,
            spacing=8,
        )
        layout.setStretchFactor(self.table, 1)
        self.set_page(page(layout, (14, 10, 14, 10)))

        self.method.activated.connect(self._choose)
        self.policy.activated.connect(self._choose)
        self.speed.activated.connect(lambda index: setattr(player, "speed", SPEEDS[index]))
        self.discount.done.connect(self.done)
        self.discount_slider.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
        self.discount_slider.valueChanged.connect(self._slide)
        self.scrubber.valueChanged.connect(player.scrub)
        workspace.changed.connect(self._follow_document)
        player.changed.connect(self._follow_player)
        self._follow_document()

    def set_theme(self, theme: Theme) -> None:
        self.table.set_theme(theme)
        self.plot.set_theme(theme)

    def _complain(self, text: str) -> None:
        self._complaint.setText(text)
        self._complaint.setVisible(bool(text))

    def _choose(self) -> None:
        self._player.choose(_METHODS[self.method.currentIndex()], self.policy.currentIndex() == 1)

    def _slide(self, notch: int) -> None:
        document = forms.set_discount(
            self._workspace.document, exact_text(Fraction(notch, _NOTCHES))
        )
        self._workspace.commit(document, gesture=self._drag)

    def _follow_document(self) -> None:
        self._complain("")
        self.policy.setEnabled(self._workspace.document.has_actions or self._player.uniform)
        with suppress(InputError):
            gamma = read_discount(self._workspace.document.discount)
            self.discount_slider.show_value(round(gamma * _NOTCHES))
        self._follow_player()

    def _follow_player(self) -> None:
        player, run, readout = self._player, self._player.run, self._player.readout
        self.policy.setCurrentIndex(int(player.uniform))
        for index, method in enumerate(_METHODS):
            title = method.evaluation_title if player.uniform else method.title
            if self.method.itemText(index) != title:
                self.method.setItemText(index, title)
        self.buttons["play"].setText(_("Pause") if player.playing else _("Play"))
        self.status.setText(status_of(self._workspace, player))
        self.accuracy.setText(narration.accuracy(readout) if readout else "")
        sentences = narration.explanations(readout, run) if readout and run else []
        self.explanation.setText("\n".join(sentences[:3]))
        self.explanation.setVisible(bool(sentences))
        self.scrubber.setEnabled(run is not None)
        if run and player.moment:
            self.scrubber.show_value(timeline.step_of(run, player.moment), timeline.last_step(run))
        else:
            self.scrubber.show_value(0)
