"""Joins a window to its talk: scenes are saved from its panels, and open them again."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject

from mdpstudio.diagram.geometry import Box
from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.scene import Panel, Scene
from mdpstudio.ui.camera import Camera
from mdpstudio.ui.panels.sheet_source import MODES
from mdpstudio.ui.talk.lectern import Lectern
from mdpstudio.ui.talk.projection import Projection
from mdpstudio.ui.talk.shelf import WindowShelf
from mdpstudio.ui.talk.slide import LEARNING
from mdpstudio.ui.talk.talk import Talk
from mdpstudio.ui.widgets import Switch
lazy from mdpstudio.editing import scenes
lazy from mdpstudio.ui.talk.presenter import Presenter
lazy from mdpstudio.ui.talk.scene_editor import SceneEditor
lazy from mdpstudio.ui.window import Window

_WORKING: tuple[Panel, ...] = "working", "expectation", "optimality"
_PLOTS: tuple[Panel, ...] = "convergence", "discount", "parameter", "states"


class _Views(NamedTuple):
    of: Callable[[Window], Switch]
    views: tuple[Panel, ...]


_SWITCHES = {
    "working": _Views(lambda window: window.working.mode, _WORKING),
    "matrix": _Views(lambda window: window.matrix.mode, MODES),
    "solve": _Views(lambda window: window.solver.plots, _PLOTS),
    "simulate": _Views(lambda window: window.simulator.views, ("mean-return", "markov")),
    "learn": _Views(lambda window: window.learner.plots, LEARNING),
}


class Classroom(QObject):
    talk: Talk

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self.projection, self._shelf = Projection(window.desk), WindowShelf(window)
        self.talk, self._lectern = Talk(self.projection, self._shelf), Lectern(self)
        self.presenter: Presenter | None = None
        self._is_opening = False  # The panels are then only following a scene.

    def watch_panels(self) -> None:
        """What is projected is the view that was chosen last."""
        window = self._window
        self.watch("working")
        self.watch("matrix")
        window.side.currentChanged.connect(self._follow_side_panel)
        for signal in (window.below.currentChanged, window.panes.induced_toggled):
            signal.connect(self._follow_lower_panel)
        window.director.started.connect(self._leave_axes)
        window.working.two_steps.toggled.connect(lambda on: self.projection.change(two_steps=on))
        window.matrix.action_chosen.connect(lambda name: self.projection.change(matrix_action=name))
        self.talk.moved.connect(self._open_scene)
        self.talk.failed.connect(window.banners.complain)
        for signal in (self.talk.moved, self._workspace.changed):
            signal.connect(self._follow_trial)

    def watch(self, name: str) -> None:
        """For a panel that has just been made."""
        if name in _SWITCHES:
            _SWITCHES[name].of(self._window).switched.connect(lambda: self._choose(name))

    def present(self) -> None:
        """From the first scene, unless one is open or a run has begun."""
        is_idle = self.talk.place is None and not self._window.playback.has_begun
        if self.presenter is None and is_idle and self._workspace.filed.scenes:
            self.talk.go(0)
        self.present_as_it_is()

    def present_from_start(self) -> None:
        self.talk.go(0)
        self.present_as_it_is()

    def present_as_it_is(self) -> None:
        if self.presenter is None:
            if self.projection.scene.panel == "working" and self.talk.place is None:
                self._workspace.select([])
            self._workspace.point_at([])
            self.talk.admit_audience(True)
            self.presenter = Presenter(self.talk, self._lectern, self._window)
            self.presenter.closed.connect(self._stop_presenting)
            self.presenter.stepped_aside.connect(self._edit_live)
            self.presenter.scene_wanted.connect(self._keep_projected)
        self._window.banners.withdraw("talk")
        self.presenter.come_forward()

    def advance(self, way: int) -> None:
        """The clicker works from the editor too."""
        if self.talk.scene is None and self.presenter is None:
            self._window.playback.step(way)
        elif way > 0:
            self.talk.next()
        else:
            self.talk.previous()

    def view(self) -> Scene:
        """The window's view as a scene, with the words of the one that is open."""
        canvas, scene = self._window.canvas, self.projection.captured()
        bounds = canvas.diagram.bounds()
        shows_all = not canvas.diagram.nodes or canvas.view.contains(canvas.diagram.node_bounds())
        is_whole = bounds is None or shows_all or not canvas.view.grown(-2).meets(bounds)
        edges = bounds and bounds.within(canvas.view)[:]
        return _tidied(replace(scene, camera=None if is_whole else edges))

    def add_scene(self) -> None:
        self._add(replace(self.view(), hidden=()))  # The editor does not show what is hidden.
        self.edit_scene()

    def update_scene(self) -> None:
        if self.talk.place is not None:
            self._workspace.commit(
                scenes.put_scene(self._workspace.document, self.talk.place, self.view())
            )
            self.talk.go(self.talk.place)

    def delete_scene(self) -> None:
        if self.talk.place is not None:
            self._lectern.wipe()  # Ink is kept by a scene's place.
            self._workspace.commit(scenes.delete_scene(self._workspace.document, self.talk.place))

    def move_scene(self, by: int) -> None:
        if (place := self.talk.place) is not None:
            self._lectern.wipe()
            self._workspace.commit(scenes.move_scene(self._workspace.document, place, place + by))

    def edit_scene(self) -> None:
        shown = [each for each in self._window.findChildren(SceneEditor) if each.isVisible()]
        editor = shown[0] if shown else SceneEditor(self._window, self.talk)
        editor.show()
        editor.activateWindow()

    def _add(self, view: Scene) -> None:
        place, count = self.talk.place, len(self._workspace.filed.scenes)
        place = count if place is None else place + 1
        if place < count:
            self._lectern.wipe()
        scene = replace(view, title="", text="", notes="", steps=0, strides=False, leads_to="")
        self._workspace.commit(scenes.add_scene(self._workspace.document, place, scene))
        self.talk.go(place)

    def _keep_projected(self) -> None:
        try:
            self._add(_tidied(self.projection.captured()))
        except InputError as error:
            self.talk.failed.emit(str(error))

    def _choose(self, name: str) -> None:
        if not self._is_opening:
            switch, views = _SWITCHES[name].of(self._window), _SWITCHES[name].views
            panel = views[switch.current] if switch.current < len(views) else views[0]
            along = self._window.desk.parameter_ticks.parameter if panel == "parameter" else ""
            self.projection.change(panel=panel, parameter=along)

    def _follow_side_panel(self) -> None:
        if self._window.side.currentWidget() is not self._window.inspector:
            self._follow_lower_panel()

    def _follow_lower_panel(self) -> None:
        """Going to the Table or the Problems, to mend something, leaves the slide as it is."""
        window = self._window
        if not self._is_opening and window.below.currentWidget() in (window.working, window.matrix):
            self._choose_lower_panel()

    def _choose_lower_panel(self) -> None:
        window = self._window
        if window.panes.shows_induced:
            self.projection.change(panel="induced")
        else:
            self._choose("matrix" if window.below.currentWidget() is window.matrix else "working")

    def _follow_trial(self) -> None:
        banners, workspace = self._window.banners, self._workspace
        if not (workspace.has_slid and self.talk.scene and self.presenter is None):
            banners.withdraw("trial")
        elif "trial" not in banners.shown:
            text = _("This number is only being tried in the scene, and will not be saved.")
            choices = (
                (_("Update the Scene"), self.update_scene),
                (_("Put Back"), workspace.put_back),
            )
            banners.say("trial", text, choices)

    def _leave_axes(self) -> None:
        """A plot against a number says nothing of a run."""
        if self.projection.scene.panel in _PLOTS[1:3] and not (self.talk.scene or self.presenter):
            self._choose_lower_panel()

    def _open_scene(self) -> None:
        window, self._is_opening = self._window, True
        self._lectern.turn_to((self._shelf.source, self.talk.place))
        if self.talk.scene:
            window.side.show_playback()
        self._is_opening = False
        window.menus.refresh()
        if self.talk.scene is None:
            self._choose_lower_panel()
        elif not self.presenter or self.presenter.is_aside:  # Or nobody sees the editor.
            self._open_panels(self.projection.scene)

    def _open_panels(self, scene: Scene) -> None:
        window, canvas, self._is_opening = self._window, self._window.canvas, True
        window.panes.show_induced(scene.panel == "induced")
        window.working.two_steps.setChecked(scene.two_steps)
        window.matrix.show_action(scene.matrix_action)
        window.below.setCurrentWidget(window.matrix if scene.panel in MODES else window.working)
        window.working.mode.choose(0)
        for switch_of, views in _SWITCHES.values():
            if scene.panel in views:
                switch_of(window).choose(views.index(scene.panel))
        self._is_opening = False
        if scene.camera:
            canvas.look(
                Camera.fitting(Box(*scene.camera), complex(canvas.width(), canvas.height()), 6, 0)
            )
        else:
            canvas.fit()
        if self.talk.scene and not self._workspace.has_policy(scene.policy):
            text = _('The policy "{name}" is gone, so this scene shows the best one.')
            window.banners.complain(text.format(name=scene.policy))

    def _edit_live(self) -> None:
        assert self.presenter
        text = _("The talk goes on. Edits change the drawing; the sliders leave the file as it is.")
        choices = [
            (_("Back to the talk"), self.present_as_it_is),
            (_("End the talk"), self.presenter.close),
        ]
        self._come_back()
        self._window.banners.say("talk", text, choices)
        self._window.banners.uncover()

    def _stop_presenting(self) -> None:
        self.presenter = None
        self._window.banners.withdraw("talk")
        self.talk.admit_audience(False)
        self._shelf.clear()
        self._come_back()

    def _come_back(self) -> None:
        if self.talk.scene or self.talk.trail or self.projection.scene.panel != "working":
            self._open_panels(self.projection.scene)
        self._window.raise_()
        self._window.activateWindow()
        self._window.canvas.setFocus()


def _tidied(scene: Scene) -> Scene:
    return replace(
        scene, camera=scene.camera and tuple(float(round(edge)) for edge in scene.camera)
    )
