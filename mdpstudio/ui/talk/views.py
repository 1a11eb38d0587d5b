"""What each panel puts on a slide."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from mdpstudio.i18n import _
from mdpstudio.model.document import StateId
from mdpstudio.model.scene import Panel, Scene
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Chart, by_state
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.teaching.flow import Flow
from mdpstudio.teaching.listings import Listing, classes_listing, formula_listing, values_listing
from mdpstudio.teaching.matrix import Role
from mdpstudio.teaching.reading import Cover, Reading
from mdpstudio.teaching.readout import Readout
from mdpstudio.teaching.spans import Line, note
from mdpstudio.teaching.studies.shown import Shown
from mdpstudio.ui.companion import InducedSource, pane_titles, values_alone
from mdpstudio.ui.desk import Desk
from mdpstudio.ui.explorer import Explorer
from mdpstudio.ui.panels.bellman_source import BellmanSource
from mdpstudio.ui.panels.sheet_source import MODES, SheetSource, action_names
from mdpstudio.ui.panels.ticks import Ticks
from mdpstudio.ui.talk.slide import LEARNING, Beside, Exhibit
lazy from mdpstudio.editing.parameters import slider_range
lazy from mdpstudio.teaching.estimates import Estimates


class View(NamedTuple):
    exhibit: Exhibit | None = None
    lines: Sequence[Line] = ()
    atlas: Atlas | None = None
    subject: StateId | None = None  # The state that the lines are about.
    reading: Reading | None = None  # If the playback's would not go with the exhibit.
    terms: str = ""  # What the exhibit depends on, beyond that.


class Views(QObject):
    arrived = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.workspace)
        self._desk, self._workspace = desk, desk.workspace
        self._bellman, self._sheets = BellmanSource(desk.workspace), SheetSource(desk.workspace)
        self._induced = InducedSource(desk.workspace)
        self._ticks: Ticks | None = None
        for source in (self._bellman, self._sheets, self._induced):
            source.arrived.connect(self.arrived)

    @property
    def busy(self) -> bool:
        sources = self._bellman, self._sheets, self._induced, self._ticks
        return any(source and source.busy for source in sources)

    def view(self, scene: Scene) -> View:
        """Tables and second drawings are left to `veiled`, since they are made from readings."""
        desk, panel, current = self._desk, scene.panel, self._desk.director.current
        if isinstance(current, Explorer) and panel not in (
            "none",
            "table",
            "transitions",
            "observations",
        ):
            return _of_study(current, panel)
        active = current.coming.active if isinstance(current.coming, Readout) else None
        if isinstance(current.coming, Estimates) and current.coming.lesson.steps:
            active = current.coming.trail[-1].state
        if panel == "working":
            subject = current.chosen if active is None and current is not desk.walker else active
            return View(None, current.lines(hints=False), current.atlas, subject)
        if panel in ("expectation", "optimality"):
            return self._equation(panel == "expectation", scene.two_steps)
        if panel in MODES and self._workspace.document.is_formula:
            return View(formula_listing(self._workspace.document))
        if panel in MODES:
            if panel == "observations" and not scene.matrix_action:
                scene = structs.replace(scene, matrix_action=self._observed_action())
            sheet = self._sheets.sheet(MODES.index(panel), scene.matrix_action)
            if panel == "transitions" and not self._workspace.document.has_rewards:
                sheet = sheet._replace(blocks=[b for b in sheet.blocks if b.role is not Role.R])
            notes = [note(" ".join(sheet.notes))] * bool(sheet.notes)
            workspace = self._workspace
            action = scene.matrix_action * (panel in ("transitions", "observations"))
            whose = (
                policy_title(workspace.policy, workspace.average) * workspace.document.has_actions
            )
            whose = whose and _("After any other action") if panel == "observations" else whose
            if action and action in action_names(workspace.document):
                whose = _("Action: {name}").format(name=action)
            plain = Reading(workspace.document, workspace.policy)
            return (
                View(sheet, notes, reading=plain, terms=whose)
                if sheet.names
                else View(" ".join(sheet.notes))
            )
        if panel == "table" and current is desk.walker:
            return View(desk.walker.listing or _("Nothing has been worked out yet."))
        return View(self._plotted(scene), subject=active)

    def veiled(self, scene: Scene, reading: Reading, cover: Cover) -> Exhibit | None:
        """The exhibit that is made from the reading on show, if the panel has one."""
        player, workspace = self._desk.player, self._workspace
        second = [track.readout.covered(cover) for track in player.tracks[1:] if player.in_use]
        if scene.panel == "table":
            return self.listing(reading, second) or _("Nothing has been worked out yet.")
        if scene.panel == "states":
            if cover.values or cover.actions:
                return _("This appears once the answers are revealed.")
            chart = by_state(reading) if isinstance(reading, Readout) else ""
            return chart or _("Nothing has been worked out yet.")
        if scene.panel == "induced":
            if cover.actions:  # Its arrows are those of the policy.
                return _("First, which actions does the policy take?")
            if workspace.secrecy:
                return workspace.secrecy
            checked = self._induced.checked()
            if checked is None:
                return player.obstacle or self._induced.failure or _("Solving…")
            values = values_alone(reading, workspace.policy) or Reading(checked.document)
            return Beside(checked.document, values, pane_titles(player, induced=True))
        if player.rival and player.in_use and scene.panel in ("working", "none"):
            other = second[0] if second else player.reading(1, arrived=True)
            return Beside(workspace.document, other, pane_titles(player, induced=False))
        return None

    def listing(self, reading: Reading, others: Sequence[Readout]) -> Listing | None:
        if isinstance(reading, Shown):
            return reading.listing
        if isinstance(reading, Estimates):
            return reading.listing()
        if isinstance(reading, Flow):
            return classes_listing(reading, absorption=False)
        return values_listing([reading, *others]) if isinstance(reading, Readout) else None

    def _observed_action(self) -> str:
        """The one just taken, or else the first that has rows of its own."""
        now, states = self._desk.director.current.coming, self._workspace.document.states
        taken = now.history[: now.step : 2][-1:] if isinstance(now, Shown) else ()
        own = (name for state in states.values() for name, _seen, _p in state.signals if name)
        return next(chain(taken, own), "")

    def _equation(self, expectation: bool, two_steps: bool) -> View:
        found = self._bellman.equation(expectation, two_steps)
        if found is None:
            why = self._desk.player.obstacle or self._workspace.secrecy or self._bellman.failure
            return View(why or _("Solving…"))
        lines, twig, atlas, _terms = found
        assert self._bellman.value
        truth, player = self._bellman.value[1], self._desk.player
        reading = replace(
            Readout.solved(atlas, truth), policy=truth.followed.name, shows_q=player.shows_q
        )
        return View(twig, lines, atlas, atlas.keys[twig.state], reading)

    def _plotted(self, scene: Scene) -> Exhibit | None:
        desk, panel = self._desk, scene.panel
        if panel == "convergence":
            return desk.player.chart() or _("Nothing has been worked out yet.")
        if panel in LEARNING:
            return desk.trainee.chart(LEARNING.index(panel))
        if panel == "mean-return":
            return desk.walker.chart()
        if panel == "markov":
            return desk.walker.sequels()
        if panel == "discount":
            return self._against(desk.ticks)
        if panel != "parameter":
            return None
        names = [p.name for p in self._workspace.document.parameters if slider_range(p)]
        if not names:
            return _("The model has no parameter with a slider.")
        desk.parameter_ticks.turn_to(scene.parameter if scene.parameter in names else names[0])
        return self._against(desk.parameter_ticks)

    def _against(self, ticks: Ticks) -> Chart | str:
        if ticks is not self._ticks:
            if self._ticks:
                self._ticks.changed.disconnect(self.arrived)
            ticks.changed.connect(self.arrived)
        self._ticks = ticks
        ticks.hurry()
        return ticks.chart()


def _of_study(explorer: Explorer, panel: Panel) -> View:
    """Its working has its trees or its plot beside the drawing. Any plot is its one plot."""
    moment = explorer.moment
    if panel not in ("working", "expectation", "optimality"):
        return View((moment and moment.chart) or _("Nothing has been worked out yet."))
    is_whole = moment is None or moment.plane or moment.explored
    exhibit = None if moment is None or is_whole else moment.trees or moment.chart or None
    return View(exhibit, explorer.lines(hints=False))
