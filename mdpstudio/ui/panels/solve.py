"""The Solve panel: method, policy, discount, the player's controls, the values and the plots."""

from collections.abc import Mapping

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from mdpstudio.diagram.lettering import shortened
from mdpstudio.i18n import _
from mdpstudio.model.names import OPTIMAL, policy_name
from mdpstudio.solvers.horizon import LONGEST_HORIZON
from mdpstudio.solvers.methods import BACKWARD, METHODS, MODIFIED, RELATIVE, Criterion
from mdpstudio.teaching import timeline
from mdpstudio.teaching.charts import Chart, by_state
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.ui import dialogs
from mdpstudio.ui.panels.controls import NumberInput, PolicyChooser, Transport, whole_number
from mdpstudio.ui.panels.plot import Plot
from mdpstudio.ui.panels.sliders import ParameterSliders, discount_row
from mdpstudio.ui.panels.solve_options import SolveOptions
from mdpstudio.ui.panels.table import ROW
from mdpstudio.ui.panels.ticks import Ticks
from mdpstudio.ui.panels.values_table import ValuesTable
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import (
    Scroller,
    Sentence,
    ShortLabel,
    Slider,
    Switch,
    action_tick,
    button,
    chooser,
    column,
    label,
    literal,
    page,
    row,
    tooltip,
)
lazy from mdpstudio.editing import policies
lazy from mdpstudio.teaching import narration

_METHODS = list(METHODS.values())
_BY_STATE = 3


class SolvePanel(Scroller):
    def __init__(
        self,
        player: Player,
        ticks: Ticks,
        parameter_ticks: Ticks,
        theme: Theme,
        actions: Mapping[str, QAction],
        menu: QMenu,
    ) -> None:
        super().__init__()
        self.playback, self._player, self._ticks = player, player, ticks
        self._workspace = workspace = player.workspace
        self.method = chooser(_("Method"), [method.title for method in _METHODS])
        self._complaint = complaint = Sentence("error")
        self.name = NumberInput(
            _("Policy name"), lambda: workspace.policy, self._rename, complaint.say
        )
        self.name.setMaximumWidth(2000)
        self.name.hide()
        more = button("⋯", lambda: menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        more.setAccessibleName(_("Policy menu"))
        more.setToolTip(_("Make, compare and open policies"))
        more.setFixedWidth(36)
        self.policy = PolicyChooser(workspace, self._policy_title, [self.name, more])
        self.discount = discount_row(workspace, ticks, complaint.say)
        self.parameters = ParameterSliders(workspace, parameter_ticks, complaint.say)
        self._crossings = ShortLabel("note")
        self._counts = {
            method: page(
                row(label(title, "quiet"), None, self._count(title, key, most)), (0, 0, 0, 0)
            )
            for method, title, key, most in (
                (BACKWARD, _("Horizon, in steps"), "horizon", LONGEST_HORIZON),
                (MODIFIED, _("Sweeps for each evaluation"), "evaluations", 1000),
            )
        }
        self._observed = action_tick(actions["fully-observed"])
        self.options = SolveOptions(player, actions)
        self.options.hide()
        fold = button(_("Options"), lambda: self.options.setVisible(fold.isChecked()), "tight")
        fold.setCheckable(True)
        stride = _("Sweep"), _("Sweep by sweep")
        self.transport = Transport(player, actions, stride, _("Solve now"), [fold])
        self.scrubber = Slider(_("Position in the run"), 1)
        self.status, self.accuracy = ShortLabel("heading"), ShortLabel("quiet")
        self.explanation = Sentence()
        self._average = button(_("Solve for average reward"), self._solve_for_average)
        self.table = ValuesTable(player, theme)
        self.plot = Plot(self._chart, theme)
        self.plots = Switch(
            [_("Convergence"), _("Against γ"), "", _("By state")], self._choose_plot
        )
        self.plots.setMinimumWidth(1)  # Its buttons give up padding before the panel overflows.

        layout = column(
            self.method,
            self.policy.line,
            column(self.discount, self._crossings, spacing=0),
            self.parameters,
            *self._counts.values(),
            self._observed,
            complaint,
            self.transport,
            self.options,
            column(self.status, self.scrubber, self.accuracy, spacing=2),
            self.explanation,
            self._average,
            self.table,
            column(self.plots, self.plot, spacing=0),
            spacing=7,
        )
        layout.setStretchFactor(self.table, 1)
        self.resized.connect(self._size_plot)
        self.set_page(page(layout, (14, 8, 14, 8)))

        self.method.activated.connect(
            lambda i: player.choose(player.setting.with_method(_METHODS[i]))
        )
        self.name.editingFinished.connect(self._stop_renaming)
        self.scrubber.valueChanged.connect(player.scrub)
        workspace.changed.connect(self._follow_document)
        workspace.selection_changed.connect(self._follow_axis)
        for each in (ticks, self.parameters.ticks):
            each.changed.connect(self._follow_axis)
        player.changed.connect(self._follow_player)
        self._follow_document()

    def set_theme(self, theme: Theme) -> None:
        self.table.set_theme(theme)
        self.plot.set_theme(theme)

    def rename_policy(self) -> None:
        """Raises InputError."""
        if not self.isVisible():  # A study's panel stands in for this one.
            if name := dialogs.ask_text(self.window(), _("Policy name"), self._workspace.policy):
                self._rename(name)
            return
        self.policy.hide()
        self.name.refresh()
        self.name.show()
        self.name.setFocus()
        self.name.selectAll()

    def _rename(self, text: str) -> None:
        workspace = self._workspace
        if old := workspace.named_policy:
            workspace.commit_policy(
                policies.rename_policy(workspace.document, old, text), policy_name(text)
            )

    def _stop_renaming(self) -> None:
        self.name.hide()
        self.policy.show()

    def _count(self, title: str, key: str, most: int) -> NumberInput:
        player = self._player

        def write(text: str) -> None:
            options = player.setting.options._replace(**{key: whole_number(text, 1, most)})  # type: ignore[arg-type]
            player.choose(player.setting._replace(options=options))

        return NumberInput(
            title, lambda: str(getattr(player.setting.options, key)), write, self._complaint.say
        )

    def _policy_title(self, name: str, _average: bool) -> str:
        if not self._player.setting.method.improves:
            return policy_title(name)
        if name == OPTIMAL:
            return _("Best policy, starting from uniform")
        return _("Start from: {policy}").format(policy=policy_title(name))

    def _solve_for_average(self) -> None:
        self._player.choose(self._player.setting.with_method(RELATIVE))
        self._player.solve()

    def _size_plot(self) -> None:
        rows = min(len(self._workspace.document.states), 3 if self.plots.current else 5)
        self.table.setMinimumHeight(ROW * (1 + rows) + 4)
        self.plot.take_share_of(self.height(), 0.85 if self.plots.current else 0.5)

    def _choose_plot(self) -> None:
        self._size_plot()
        self.plot.draw()
        # Once the page has been laid out again.
        QTimer.singleShot(30, self, lambda: self.ensureWidgetVisible(self.plot, 0, 8))

    def _chart(self) -> Chart | str:
        if self.plots.current == _BY_STATE:
            return by_state(self._player.readout) if self._player.readout else ""
        return self._plotted.chart() if self.plots.current else self._player.chart()

    @property
    def _plotted(self) -> Ticks:
        return self.parameters.ticks if self.plots.current == 2 else self._ticks

    def _follow_document(self) -> None:
        self._complaint.say("")
        self._observed.setVisible(bool(self._workspace.document.observations))
        self._size_plot()
        self._follow_axis()
        self._follow_player()

    def _follow_axis(self) -> None:
        plain = self._player.setting.method.criterion is Criterion.DISCOUNTED
        self.discount.slider.ticked = plain
        self.discount.slider.update()
        unused = _("Average reward uses no discount") * self._player.setting.average
        self._crossings.setText(self._ticks.summary if plain else unused)
        name = self.parameters.ticks.name
        for each in self.parameters.rows.values():
            each.slider.ticked = plain
        against = _("Against {x}").format(x=name)
        # The row of four has room for a letter, or for a word alone.
        self.plots.buttons[2].setText(literal(against if len(name) == 1 else shortened(name, 70)))
        self.plots.buttons[2].setToolTip(tooltip(against))
        self.plots.buttons[2].setVisible(bool(name))
        if self.plots.current == 2 and not name:
            self.plots.choose(0)
        if 0 < self.plots.current < _BY_STATE:
            self.plot.draw_soon(at_once=self._plotted.axis is None)

    def _follow_player(self) -> None:
        player, leader, readout = self._player, self._player.leader, self._player.readout
        methods = [setting.method for setting in player.settings]
        self.method.setCurrentIndex(_METHODS.index(methods[0]))
        self.policy.refresh()
        self._follow_axis()
        for method, line in self._counts.items():
            line.setVisible(method in methods)
            for field in line.findChildren(NumberInput) if method in methods else ():
                field.refresh_unless_typing()
        self.discount.setEnabled(not all(setting.average for setting in player.settings))
        self.status.setText(player.status)
        self.accuracy.setText(narration.accuracy(readout) if readout else "")
        self.explanation.say("\n".join(player.explanations[:3]))
        self._average.setVisible(bool(readout and readout.solution.loops and not player.mid_run))
        self.scrubber.setEnabled(leader is not None)
        if leader and player.moment:
            self.scrubber.show_value(
                timeline.step_of(leader, player.moment), timeline.last_step(leader)
            )
        else:
            self.scrubber.show_value(0)
        if self.plots.current in (0, _BY_STATE):
            self.plot.draw_soon(at_once=leader is None)
