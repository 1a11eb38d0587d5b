"""Where the best policy changes along the discount, or along one parameter."""

from fractions import Fraction
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from mdpstudio.editing.selection import selected_states
from mdpstudio.i18n import _
from mdpstudio.model.compiling import compile_model, not_finite_steps
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import exact_text, rounded
from mdpstudio.model.validation import Checked, read_discount
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Axis, Chart, Tick, against
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing.parameters import set_value, slider_range
lazy from mdpstudio.solvers.discount_axis import discount_axis
lazy from mdpstudio.solvers.parameter_axis import parameter_axis

MOST_STATES = 110
_MOST_NAMED = 4
_MOST_PLOTTED_CROSSINGS = 300


class Ticks(QObject):
    """Found when the editing pauses, and kept while only their own slider moves."""

    changed = Signal()

    def __init__(self, workspace: Workspace, parameter: str | None = None) -> None:
        super().__init__(workspace)
        self.parameter, self._workspace = parameter, workspace  # None for the discount.
        self._derived: Derived[Axis] = Derived(workspace)
        self._inputs: object = None
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._find)
        self._derived.arrived.connect(self.changed)
        workspace.changed.connect(self._follow)
        workspace.closed.connect(self._pause.stop)

    @property
    def name(self) -> str:
        return "γ" if self.parameter is None else self.parameter

    @property
    def axis(self) -> Axis | None:
        return self._derived.value

    @property
    def now(self) -> float:
        """The slider's value, for a model without errors."""
        document = self._workspace.document
        if self.parameter is None:
            return float(read_discount(document.discount, document.scope))
        return float(document.scope.values[self.parameter])

    @property
    def obstacle(self) -> str:
        document = self._workspace.document
        if reason := not_finite_steps(document):
            return reason
        if len(self._workspace.document.states) > MOST_STATES:
            return _("Changes along {x} are traced up to {n} states").format(
                x=self.name, n=MOST_STATES
            )
        too_long = self.axis and self.axis.curves is None
        return _("Too much arithmetic to follow along {x}").format(x=self.name) if too_long else ""

    @property
    def summary(self) -> str:
        if not self._workspace.document.has_actions:
            return ""
        if self.axis is None or self.obstacle:
            return self.obstacle
        places = [rounded(tick.place, 4) for tick in self.axis.ticks]
        text = (
            _("The best policy changes at {places}")
            if places
            else _("One policy is best at every {x}")
        )
        text = _("Ticks: the best policy changes {n} times") if len(places) > 2 else text
        return text.format(places=", ".join(places), n=len(places), x=self.name)

    @property
    def busy(self) -> bool:
        return self._pause.isActive() or self._derived.busy

    def hurry(self) -> None:
        """Do not wait for the editing to pause."""
        self._follow()
        if self._pause.isActive():
            self._pause.stop()
            self._find()

    def chart(self) -> Chart | str:
        workspace, axis = self._workspace, self.axis
        if workspace.checked.errors:
            return _("Fix the errors to see the plot.") * bool(workspace.document.states)
        if axis is None or axis.curves is None:
            return self.obstacle or _("Working along {x}…").format(x=self.name)
        states = [axis.atlas.index[key] for key in selected_states(workspace.selection)]
        chart = against(axis, states, self.now, self.parameter is None)
        return chart._replace(
            caption=_("{curves}, against {x}:").format(curves=chart.caption, x=self.name)
        )

    def turn_to(self, parameter: str) -> None:
        self.parameter = parameter
        self._follow()

    def describe(self, tick: Tick) -> str:
        assert self.axis
        model, text = self.axis.atlas.model, _("in {state}, {after} takes over from {before}")
        changes = [
            text.format(
                state=model.states[model.owner[a]], before=model.actions[a], after=model.actions[b]
            )
            for a, b in tick.changes[:_MOST_NAMED]
        ] + ["…"] * (len(tick.changes) > _MOST_NAMED)
        return f"{self.name} = {rounded(tick.place, 6)}: {'; '.join(changes)}"

    def _follow(self) -> None:
        checked, document = self._workspace.checked, self._workspace.document
        inputs = checked.dynamics
        if self.parameter is not None:
            others = [
                replace(p, value=str(slider_range(p))) if p.name == self.parameter else p
                for p in document.parameters
            ]
            inputs = checked.shape, document.discount, self.parameter, others
        if (inputs, not checked.errors) != self._inputs:
            self._inputs = inputs, not checked.errors
            self._derived.drop()
            self._pause.start()
            self.changed.emit()

    def _find(self) -> None:
        checked = self._workspace.checked
        if not checked.errors and not self.obstacle and self.parameter != "":
            work = (
                partial(_along_parameter, checked, self.parameter)
                if self.parameter
                else partial(_along_discount, checked)
            )
            self._derived.want(self._inputs, work, quick=False)


def _along_discount(checked: Checked) -> Axis:
    atlas = Atlas.of(checked)
    if (found := discount_axis(atlas.model)) is None:
        return Axis(atlas)
    ticks = tuple(map(Tick._make, found.crossings))
    places = [tick.place for tick in ticks[:_MOST_PLOTTED_CROSSINGS]]
    x = np.unique([*np.linspace(0, 0.99, 100), 0.995, 0.999, *places])
    return Axis(atlas, 0, 1, ticks, (x, *found.curves(x)))


def _along_parameter(checked: Checked, name: str) -> Axis:
    def model_at(x: Fraction) -> Model | None:
        there = checked.updated(set_value(checked.document, name, exact_text(x)))
        return None if there.errors else compile_model(there)

    atlas = Atlas.of(checked)
    ends = next((slider_range(p) for p in checked.document.parameters if p.name == name), None)
    if ends is None or (found := parameter_axis(model_at, *ends)) is None:
        return Axis(atlas)
    ticks = tuple(map(Tick._make, found.crossings))
    return Axis(atlas, float(ends[0]), float(ends[1]), ticks, (found.x, found.v, found.q))
