"""A desk as the audience sees it: one panel, some words, and what is hidden."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QTimer

from mdpstudio.i18n import _
from mdpstudio.model.document import StateId
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.scene import Hidden, Scene
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.teaching.equations import Twig
from mdpstudio.teaching.listings import Listing
from mdpstudio.teaching.matrix import Sheet
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.readout import Readout
from mdpstudio.teaching.studies.shown import Shown, Trees
from mdpstudio.teaching.veil import Secret, Veil, covered_listing
from mdpstudio.ui.desk import Desk
from mdpstudio.ui.playback import Source
from mdpstudio.ui.talk.slide import Slide
from mdpstudio.ui.talk.views import Views
lazy from mdpstudio.teaching import narration

Clicks = tuple[frozenset[Secret], ...]


class Projection(Source):
    """The slide is made when it is asked for, so an editor that projects nothing pays nothing."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.workspace)
        self.desk, self.scene = desk, Scene()
        self._views = Views(desk)
        self._made: tuple[Slide, Veil] | None = None
        self._before: tuple[Reading, Reading] | None = None  # As it is, and veiled.
        self._clicks: Clicks = ()
        self._clicked_at: object = None  # The moment to which the clicks belong.
        self._opens = False
        # One edit sends several signals, and between them the parts disagree.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.changed)
        workspace, director = desk.workspace, desk.director
        for signal in (workspace.changed, workspace.selection_changed, workspace.solo_changed):
            signal.connect(self._outdate)
        for signal in (director.changed, desk.player.changed, self._views.arrived):
            signal.connect(self._outdate)
        director.advanced.connect(self.advanced)

    @property
    def slide(self) -> Slide:
        return self._current()[0]

    @property
    def coming(self) -> Reading:
        return self.slide.reading

    @property
    def shown(self) -> Reading:
        director = self.desk.director
        if director.shown is director.coming or self._current()[1].reading is not director.coming:
            return self.coming
        if self._before is None or self._before[0] is not director.shown:
            self._before = director.shown, self._current()[1].over_reading(director.shown)
        return self._before[1]

    @property
    def progress(self) -> float:
        director = self.desk.director
        return director.progress if self._current()[1].reading is director.coming else 1

    @property
    def settled(self) -> bool:
        self._current()
        return self.desk.director.current.settled and not self._views.busy

    @property
    def has_secrets(self) -> bool:
        return bool(self._current()[1].secrets)

    @property
    def clicks(self) -> Clicks:
        self._current()
        return self._clicks

    def captured(self) -> Scene:
        return self.desk.captured(self.scene)

    def show(self, scene: Scene, clicks: Clicks = ()) -> None:
        self.scene = scene
        self.desk.show(scene)
        self._clicks, self._clicked_at, self._opens = clicks, self._moment, False
        self._outdate()

    def change(self, **fields: Any) -> None:
        scene, self.scene = self.scene, replace(self.scene, **fields)
        if scene.hidden != self.scene.hidden:
            self._clicks, self._opens = (), False
        if scene != self.scene:
            self._outdate()

    def toggle(self, kind: Hidden) -> None:
        self.change(hidden=tuple(sorted(set(self.scene.hidden) ^ {kind})))

    def reveal(self, key: StateId | None = None) -> bool:
        """The next thing in turn, or the next of one state. False if there is none."""
        veil = self._current()[1]
        click = veil.next_click if key is None else veil.click_on(key)
        if click:
            self._clicks += (click,)
            self._outdate()
        return bool(click)

    def reveal_all(self) -> None:
        """It holds for this moment, even if its results have yet to arrive."""
        self._clicks, self._clicked_at, self._opens = (), self._moment, True
        self._outdate()

    def conceal(self) -> bool:
        """Take back the last click. False if there is none."""
        if not self.clicks:
            return False
        self._clicks, self._opens = self._clicks[:-1], False
        self._outdate()
        return True

    @property
    def _moment(self) -> object:
        desk = self.desk
        places = (
            desk.player.moment,
            desk.walker.place[:2],
            desk.walker.text,
            desk.analyst.steps,
            desk.trainee.goal,
            [each.goal for each in desk.explorers.values()],
        )
        return desk.director.current, places, desk.workspace.selection

    def _outdate(self) -> None:
        self._made = self._before = None
        self._soon.start()

    def _current(self) -> tuple[Slide, Veil]:
        self._made = made = self._made or self._make()
        return made

    def _make(self) -> tuple[Slide, Veil]:
        scene, workspace, current = self.scene, self.desk.workspace, self.desk.director.current
        if self._clicked_at != self._moment:
            self._clicks, self._clicked_at, self._opens = (), self._moment, False
        view = self._views.view(scene)
        exhibit, hidden = view.exhibit, () if current.playing else scene.hidden
        parts = hidden, view.reading or current.coming, view.lines, view.subject, exhibit
        if self._opens:
            self._clicks = tuple(Veil(*parts).clicks)
        veil = Veil(*parts, frozenset().union(*self._clicks))
        reading = veil.over_reading(veil.reading)
        if isinstance(exhibit, Twig):
            exhibit = veil.over_twig(exhibit)
        elif isinstance(exhibit, Sheet):
            exhibit = veil.over_sheet(exhibit)
        elif isinstance(exhibit, Listing):
            exhibit = veil.over_returns(exhibit)
        elif isinstance(exhibit, Trees | Chart) and isinstance(reading, Shown) and veil.secrets:
            exhibit = _("This appears once the answers are revealed.")
        elif exhibit is None:
            exhibit = self._views.veiled(scene, reading, reading.cover)
            if isinstance(exhibit, Listing) and isinstance(reading, Shown) and veil.secrets:
                exhibit = covered_listing(exhibit)
        has_news = current.obstacle or (not view.reading and (current.busy or current.has_begun))
        status = (
            current.status if has_news or narration.caption(reading) else workspace.document.title
        )
        if isinstance(reading, Readout) and (view.reading or (scene.solved and scene.title)):
            status = narration.headline(reading)  # No sweeps were shown, so none are counted.
        if isinstance(reading, Shown) and reading.title_tells and veil.secrets:
            status = workspace.document.title
        is_gone = not workspace.has_policy(scene.policy) and workspace.policy == OPTIMAL
        terms = [narration.setting(reading), view.terms, policy_title(OPTIMAL) * is_gone]
        shown = exhibit, veil.over_lines(), view.lines, view.atlas, workspace.solo
        setting = " · ".join(dict.fromkeys(filter(None, terms)))
        return Slide(scene, workspace.document, reading, status, setting, *shown), veil
