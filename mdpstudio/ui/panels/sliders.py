"""The discount's and the parameters' sliders, with a tick wherever the best policy changes."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import floor, log10

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QToolTip, QWidget

from mdpstudio.editing import forms
from mdpstudio.editing.forms import Field
from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.numerals import exact_text
from mdpstudio.teaching.charts import Tick
from mdpstudio.ui.panels.fields import WHOLE_MODEL, FieldInput
from mdpstudio.ui.panels.ticks import Ticks
from mdpstudio.ui.widgets import ShortLabel, Slider, row, tooltip
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing.parameters import set_value, slider_range
lazy from mdpstudio.editing.spelling import with_greek

Complain = Callable[[str], None]
Ends = tuple[Fraction, Fraction]


class _TickedSlider(Slider):
    def __init__(self, name: str, ticks: Ticks, parameter: str | None) -> None:
        super().__init__(name, 100)
        self._ticks, self._parameter, self.ticked = ticks, parameter, True
        ticks.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            colour = self.palette().windowText()
            for x in set(self._places.values()):
                painter.fillRect(x - 1, self.height() // 2 - 7, 2, 14, colour)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        near = [tick for tick, x in self._places.items() if abs(x - event.pos().x()) <= 5]
        lines = [tooltip(self._ticks.describe(tick)) for tick in near[:8]]
        QToolTip.showText(event.globalPos(), "<br>".join(lines), self)
        return True

    @property
    def _places(self) -> dict[Tick, int]:
        axis = self._ticks.axis
        if axis is None or not self.ticked or self._ticks.parameter != self._parameter:
            return {}
        width = axis.high - axis.low
        return {tick: round(self.place_of((tick.place - axis.low) / width)) for tick in axis.ticks}


class _Typed(FieldInput):
    def write(self, text: str) -> None:
        self._workspace.slide(self._field.write(self._workspace.document, WHOLE_MODEL, text)[0])


class SliderRow(QWidget):
    """A drag is one edit. The slider stops at round numbers, a hundred or so over its range."""

    touched = Signal()

    def __init__(
        self,
        workspace: Workspace,
        field: Field,
        ends: Ends,
        slider: _TickedSlider,
        complain: Complain,
    ) -> None:
        super().__init__()
        self._workspace, self._field, self._ends, self._drag = workspace, field, ends, object()
        top, bottom = ((ends[1] - ends[0]) / 100).as_integer_ratio()
        self._notch = Fraction(10) ** floor(log10(top) - log10(bottom) + 1e-9)
        self.field, self.slider = _Typed(workspace, field, WHOLE_MODEL, complain), slider
        self.field.textChanged.connect(self._fit_field)
        self._fit_field()
        self._name = name = ShortLabel("quiet")
        name.setText(field.title)
        name.setToolTip(tooltip(field.title))
        name.setFixedWidth(68)
        name.setSizePolicy(self.field.sizePolicy())
        self.setLayout(row(name, slider, self.field, spacing=6))
        slider.sliderPressed.connect(lambda: setattr(self, "_drag", object()))
        slider.sliderPressed.connect(self.touched)
        slider.valueChanged.connect(self._slide)
        self.field.done.connect(self.touched)
        workspace.changed.connect(self._follow)
        self._follow()

    def _fit_field(self) -> None:
        if not self.slider.isSliderDown():  # Or the groove would move under the pointer.
            needed = self.field.fontMetrics().horizontalAdvance(self.field.text()) + 24
            self.field.setFixedWidth(max(62, min(needed, 110)))

    def _slide(self, notch: int) -> None:
        low, high = self._ends
        text = exact_text(min(low + notch * self._notch, high))
        document, _ref = self._field.write(self._workspace.document, WHOLE_MODEL, text)
        self._workspace.slide(document, self._drag)

    def _follow(self) -> None:
        (low, high), document = self._ends, self._workspace.document
        if self._field is forms.DISCOUNT:
            self._name.setText(title := forms.title_of(self._field, document))
            self._name.setToolTip(title)
            self.field.setAccessibleName(title)
        with suppress(InputError):
            value = max(
                low, min(evaluate(self._field.read(document, WHOLE_MODEL), document.scope), high)
            )
            self.slider.show_value(
                round((value - low) / self._notch), -((low - high) // self._notch)
            )


def discount_row(workspace: Workspace, ticks: Ticks, complain: Complain) -> SliderRow:
    slider = _TickedSlider(_("Discount"), ticks, None)
    return SliderRow(workspace, forms.DISCOUNT, (Fraction(0), Fraction(1)), slider, complain)


class ParameterSliders(QWidget):
    """The one that was touched last has the ticks, and the plot."""

    done = Signal()

    def __init__(
        self, workspace: Workspace, ticks: Ticks, complain: Complain, across: int = 1
    ) -> None:
        super().__init__()
        self._workspace, self._complain, self.ticks = workspace, complain, ticks
        self._across = across
        self.rows: dict[str, SliderRow] = {}
        self._ranges: dict[str, Ends] = {}
        self._grid = QGridLayout(self)
        self._grid.setVerticalSpacing(3)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.hide()
        workspace.changed.connect(self.follow)

    def follow(self) -> None:
        parameters = self._workspace.document.parameters
        ranges = {each.name: ends for each in parameters if (ends := slider_range(each))}
        if list(ranges.items()) == list(self._ranges.items()):
            return
        for old in self.rows.values():
            old.hide()
            old.deleteLater()
        self._ranges, self.rows = (
            ranges,
            {name: self._row(name, ends) for name, ends in ranges.items()},
        )
        for place, each in enumerate(self.rows.values()):
            self._grid.addWidget(each, *divmod(place, self._across))
        self.setVisible(bool(ranges))
        if self.ticks.parameter not in ranges:
            self.ticks.turn_to(next(iter(ranges), ""))

    def _row(self, name: str, ends: Ends) -> SliderRow:
        def read(document: Document, _ref: object) -> str:
            return "".join(each.value for each in document.parameters if each.name == name)

        field = Field(
            "value", name, read, lambda d, ref, text: (set_value(d, name, with_greek(text)), ref)
        )
        new = SliderRow(
            self._workspace, field, ends, _TickedSlider(name, self.ticks, name), self._complain
        )
        new.touched.connect(lambda: self.ticks.turn_to(name))
        new.field.done.connect(self.done)
        return new
