"""A workspace with its playbacks: all that a window shows, without the window."""

from functools import cached_property

from msgspec.structs import replace

from mdpstudio.editing.selection import selectable
from mdpstudio.model.compiling import not_finite_steps
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.expressions import is_number
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.scene import PRESENTATION, Scene, Tab
from mdpstudio.ui.analyst import Analyst
from mdpstudio.ui.explorer import Explorer
from mdpstudio.ui.panels.ticks import Ticks
from mdpstudio.ui.playback import Director, Playback
from mdpstudio.ui.player import Player
from mdpstudio.ui.trainee import Trainee
from mdpstudio.ui.walker import Walker
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.editing.trials import DISCOUNT, numbers_of

STUDIED: tuple[Tab, ...] = "solve", "simulate", "analyse"


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.player, self.walker = Player(workspace), Walker(workspace)
        self.trainee, self.analyst = Trainee(workspace), Analyst(workspace)
        self.playbacks: dict[Tab, Playback] = {
            "solve": self.player,
            "simulate": self.walker,
            "learn": self.trainee,
            "analyse": self.analyst,
        }
        self.explorers: dict[Tab, Explorer] = {tab: Explorer(workspace, tab) for tab in STUDIED}
        self.director = Director(*self.playbacks.values(), *self.explorers.values())
        self.tab: Tab = "solve"
        director = self.director
        director.changed.connect(lambda: workspace.hide_chances(director.coming.hides_chances))
        for signal in (workspace.meaning_changed, workspace.replaced):
            signal.connect(lambda: self.turn_to(self.tab))

    def playback_for(self, tab: Tab) -> Playback | None:
        """None if the tab has nothing for this kind of model."""
        if tab in self.explorers and self.explorers[tab].kinds:
            return self.explorers[tab]
        return None if not_finite_steps(self.workspace.document) else self.playbacks[tab]

    def turn_to(self, tab: Tab) -> None:
        self.tab = tab if self.playback_for(tab) else "solve"
        self.director.turn_to(self.playback_for(self.tab) or self.player)

    @cached_property
    def ticks(self) -> Ticks:
        return Ticks(self.workspace)

    @cached_property
    def parameter_ticks(self) -> Ticks:
        return Ticks(self.workspace, "")

    @property
    def _sliding(self) -> set[str]:
        """The parameters that a scene can set. The others are formulas, and follow them."""
        return {each.name for each in self.workspace.filed.parameters if is_number(each.value)}

    def captured(self, words: Scene) -> Scene:
        """The present view, with the words and the layout of a scene."""
        workspace, document = self.workspace, self.workspace.document
        kept = {name: getattr(words, name) for name in PRESENTATION}
        scene = replace(
            self.player.setting.written_in(Scene(**kept), document),
            selected=_named(document, workspace.selection),
            only_action=workspace.solo,
            discount=document.discount,
            parameters=tuple(
                (name, text) for name, text in numbers_of(document).items() if name in self._sliding
            ),
            policy=workspace.policy,
            exact=workspace.exact,
            fully_observed=workspace.fully_observed and bool(document.observations),
        )
        return self.director.current.captured(scene)

    def show(self, scene: Scene) -> None:
        workspace = self.workspace
        # Or each change below would set off a solve.
        for playback in (*self.playbacks.values(), *self.explorers.values()):
            playback.reset()
            playback.set_up(scene)
        workspace.try_out(
            {DISCOUNT: scene.discount} | {p: x for p, x in scene.parameters if p in self._sliding}
        )
        workspace.exact, workspace.fully_observed, policy = (
            scene.exact,
            scene.fully_observed,
            scene.policy,
        )
        criterion = self.player.setting.method.criterion
        workspace.choose_policy(policy if workspace.has_policy(policy) else OPTIMAL, criterion)
        states = workspace.document.states.values() if scene.only_action else ()
        is_known = any(a.name == scene.only_action for state in states for a in state.actions)
        workspace.show_alone(scene.only_action if is_known and not workspace.document.grid else "")
        workspace.select(_found(workspace.document, scene.selected))
        self.turn_to(scene.tab)
        self.director.current.go_to_start(scene)


def _named(document: Document, selection: frozenset[Ref]) -> tuple[str, str] | None:
    refs = [ref for ref in selection if not ref.is_note]
    if len({ref.state for ref in refs}) != 1:
        return None
    ref = min(refs)
    return document.states[ref.state].name, "" if ref.is_state else document.action(ref).name


def _found(document: Document, names: tuple[str, str] | None) -> list[Ref]:
    for key, state in document.states.items() if names else ():
        if names and state.name == names[0]:
            own = [
                i for i, action in enumerate(state.actions) if names[1] and action.name == names[1]
            ]
            return [selectable(document, Ref(key, *own[:1]))]
    return []
