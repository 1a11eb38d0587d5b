"""The discount's slider and field, with a tick wherever the best policy changes."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from mdpstudio.editing import forms
from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.numerals import exact_text, rounded
from mdpstudio.model.validation import Checked, read_discount
from mdpstudio.solvers.discount_axis import MOST_STATES, Crossing, DiscountAxis, discount_axis
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.panels.fields import WHOLE_MODEL, FieldInput
from mdpstudio.ui.widgets import Slider, label, row, tooltip
from mdpstudio.ui.workspace import Workspace

_NOTCHES = 100
_MOST_NAMED = 4


class Axis(NamedTuple):
    atlas: Atlas
    curves: DiscountAxis | None  # None if it is too much work.


class Ticks(QObject):
    """Found when the editing pauses, and kept while only the discount changes."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._derived: Derived[Axis] = Derived(workspace)
        self._dynamics: object = None
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._find)
        self._derived.arrived.connect(self.changed)
        workspace.changed.connect(self._follow)
        workspace.closed.connect(self._pause.stop)

    @property
    def axis(self) -> Axis | None:
        return self._derived.value

    @property
    def crossings(self) -> tuple[Crossing, ...]:
        return self.axis.curves.crossings if self.axis and self.axis.curves else ()

    @property
    def obstacle(self) -> str:
        if len(self._workspace.document.states) > MOST_STATES:
            return _("Not worked out along γ past {n} states").format(n=MOST_STATES)
        too_long = self.axis and self.axis.curves is None
        return _("Too much arithmetic to follow along γ") if too_long else ""

    @property
    def summary(self) -> str:
        if not self._workspace.document.has_actions:
            return ""
        if self.axis is None or self.obstacle:
            return self.obstacle
        places = [rounded(crossing.discount, 4) for crossing in self.crossings]
        if len(places) > 2:
            return _("Ticks: the best policy changes {n} times").format(n=len(places))
        text = (
            _("The best policy changes at {places}")
            if places
            else _("One policy is best at every γ")
        )
        return text.format(places=", ".join(places))

    def describe(self, crossing: Crossing) -> str:
        assert self.axis
        model, text = self.axis.atlas.model, _("in {state}, {after} takes over from {before}")
        changes = [
            text.format(
                state=model.states[model.owner[a]], before=model.actions[a], after=model.actions[b]
            )
            for a, b in crossing.changes[:_MOST_NAMED]
        ] + ["…"] * (len(crossing.changes) > _MOST_NAMED)
        return f"γ = {rounded(crossing.discount, 6)}: {'; '.join(changes)}"

    def _follow(self) -> None:
        checked = self._workspace.checked
        if (checked.dynamics, not checked.errors) != self._dynamics:
            self._dynamics = checked.dynamics, not checked.errors
            self._derived.drop()
            self._pause.start()
            self.changed.emit()

    def _find(self) -> None:
        checked = self._workspace.checked
        if not checked.errors and not self.obstacle:
            self._derived.want(checked.dynamics, partial(_axis, checked), quick=False)


def _axis(checked: Checked) -> Axis:
    atlas = Atlas.of(checked)
    return Axis(atlas, discount_axis(atlas.model))


class _TickedSlider(Slider):
    def __init__(self, ticks: Ticks) -> None:
        super().__init__(_("Discount"), _NOTCHES)
        self._ticks, self.ticked = ticks, True
        ticks.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            colour = self.palette().windowText()
            for x in {self._place(crossing) for crossing in self._crossings}:
                painter.fillRect(x - 1, self.height() // 2 - 7, 2, 14, colour)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        near = [c for c in self._crossings if abs(self._place(c) - event.pos().x()) <= 5]
        lines = [tooltip(self._ticks.describe(crossing)) for crossing in near[:8]]
        QToolTip.showText(event.globalPos(), "<br>".join(lines), self)
        return True

    @property
    def _crossings(self) -> tuple[Crossing, ...]:
        return self._ticks.crossings if self.ticked else ()

    def _place(self, crossing: Crossing) -> int:
        return round(self.place_of(crossing.discount))


class DiscountRow(QWidget):
    def __init__(self, workspace: Workspace, ticks: Ticks, complain: Callable[[str], None]) -> None:
        super().__init__()
        self._workspace, self._drag = workspace, object()
        self.field = FieldInput(workspace, forms.DISCOUNT, WHOLE_MODEL, complain)
        self.field.setFixedWidth(62)
        self.slider = _TickedSlider(ticks)
        self.setLayout(row(label(_("Discount γ"), "quiet"), self.slider, self.field, spacing=8))
        self.slider.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
        self.slider.valueChanged.connect(self._slide)
        workspace.changed.connect(self._follow)

    def _slide(self, notch: int) -> None:
        text = exact_text(Fraction(notch, _NOTCHES))
        self._workspace.commit(
            forms.set_discount(self._workspace.document, text), gesture=self._drag
        )

    def _follow(self) -> None:
        document = self._workspace.document
        with suppress(InputError):
            self.slider.show_value(
                round(read_discount(document.discount, document.scope) * _NOTCHES)
            )
