"""The strip of scenes under the canvas. Drag one to reorder it."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QMenu, QTabBar, QWidget

from mdpstudio.diagram.lettering import shortened
from mdpstudio.i18n import _
from mdpstudio.model.scene import Scene
from mdpstudio.ui.talk.talk import Talk
from mdpstudio.ui.widgets import NEVER, action_button, literal, row, set_look, tooltip
lazy from mdpstudio.editing import scenes

_MENU = ("edit-scene", "update-scene", "add-scene", "scene-earlier", "scene-later", "delete-scene")


def scene_title(place: int, scene: Scene) -> str:
    return f"{place + 1}  {scene.title or _('Untitled')}"


class _Tabs(QTabBar):
    chosen = Signal(int)
    opened = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.drag, self._has_moved, self.is_held = object(), False, False
        self.tabMoved.connect(lambda: setattr(self, "_has_moved", True))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.drag, self._has_moved, self.is_held = object(), False, True
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.is_held = False
        place = self.tabAt(event.position().toPoint())
        is_click = event.button() == Qt.MouseButton.LeftButton and not self._has_moved
        self.chosen.emit(place if is_click else -1)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._has_moved = True
        if self.tabAt(event.position().toPoint()) >= 0:
            self.opened.emit()


class Strip(QWidget):
    def __init__(self, talk: Talk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._talk, self._workspace, self._actions = talk, talk.projection.desk.workspace, actions
        self.setObjectName("strip")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.tabs = tabs = _Tabs()
        tabs.setObjectName("scenes")
        tabs.setAccessibleName(_("Scenes"))
        tabs.setFocusPolicy(NEVER)
        tabs.setMovable(True)
        tabs.setExpanding(False)
        tabs.setDrawBase(False)
        tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        names = ("edit-scene", "update-scene", "leave-scene", "add-scene")
        self._buttons = [action_button(actions[name], "small") for name in names]
        layout = row(tabs, *self._buttons, spacing=2)
        layout.setStretch(0, 1)
        layout.setContentsMargins(8, 3, 8, 3)
        self.setLayout(layout)
        self.hide()
        tabs.chosen.connect(self._choose)
        tabs.opened.connect(actions["edit-scene"].trigger)
        tabs.tabMoved.connect(self._move)
        tabs.customContextMenuRequested.connect(self._offer_menu)
        for signal in (self._workspace.changed, talk.moved):
            signal.connect(self._follow)
        self._shown: object = None

    def _choose(self, place: int) -> None:
        if place >= 0:
            self._talk.go(place)
        self._shown = None
        self._follow()

    def _move(self, place: int, to: int) -> None:
        document = scenes.move_scene(self._workspace.document, place, to)
        self._workspace.commit(document, gesture=self.tabs.drag)

    def _offer_menu(self, point: QPoint) -> None:
        place, self.tabs.is_held = self.tabs.tabAt(point), False
        if place not in (-1, self._talk.place):
            self._talk.go(place)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self._actions[name] for name in _MENU])
        menu.popup(self.tabs.mapToGlobal(point))

    def _follow(self) -> None:
        listed, place, tabs = self._workspace.filed.scenes, self._talk.place, self.tabs
        if self._shown == (listed, place):
            return
        self._shown = listed, place
        self.setVisible(bool(listed))
        while tabs.count() < len(listed):
            tabs.addTab("")
        while tabs.count() > len(listed):
            tabs.removeTab(tabs.count() - 1)
        for index, scene in enumerate(listed):
            title = scene_title(index, scene)
            tabs.setTabText(index, literal(shortened(title, 260) + " →" * bool(scene.leads_to)))
            tabs.setTabToolTip(index, tooltip(title))
        set_look(tabs, "idle" if place is None else "")
        if place is not None and not tabs.is_held:
            tabs.setCurrentIndex(place)
        for each in self._buttons[:-1]:
            each.setVisible(place is not None)
