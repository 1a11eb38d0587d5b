"""The speaker's buttons: in the console, or at the top edge of a single screen."""

from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from mdpstudio.i18n import _
from mdpstudio.ui.panels.sliders import ParameterSliders, discount_row
from mdpstudio.ui.talk.keys import MOVES
from mdpstudio.ui.talk.slide import PANELS
from mdpstudio.ui.talk.strip import scene_title
from mdpstudio.ui.widgets import NEVER, Chooser, Sentence, button, column, row
lazy from mdpstudio.ui.talk.presenter import Presenter

_SIGNS = {"larger": "A+", "smaller": "A−"}


class Controls(QFrame):
    def __init__(self, presenter: Presenter) -> None:
        super().__init__()
        self.setObjectName("card")
        self._presenter, talk, desk = presenter, presenter.talk, presenter.desk
        self.buttons: dict[str, QPushButton] = {}
        self.scenes, self.views = Chooser(_("Scene")), Chooser(_("View"))
        self.views.addItems(list(PANELS.values()))
        self.complaint = Sentence("error")
        self.discount = discount_row(desk.workspace, desk.ticks, self.complaint.say)
        self.parameters = ParameterSliders(
            desk.workspace, desk.parameter_ticks, self.complaint.say, across=3
        )
        first = row(*self._buttons("previous next play"), self.scenes, self.views, self.discount)
        for place in (3, 4, 5):
            first.setStretch(place, 1)
        ink = self._buttons("pen highlighter eraser spotlight wipe")
        layout = column(
            first,
            self.parameters,
            row(
                *self._buttons("values actions result"),
                None,
                *ink,
                None,
                *self._buttons("smaller larger blank"),
                spacing=2,
            ),
            row(self.complaint, None, *self._buttons("swap keep edit leave"), spacing=2),
            spacing=4,
        )
        layout.setContentsMargins(10, 8, 10, 6)
        self.setLayout(layout)
        self.parameters.follow()
        for each in (self.scenes, self.views, self.discount.slider):
            each.setFocusPolicy(NEVER)
        self.scenes.activated.connect(lambda index: talk.go(index - 1 if index else None))
        self.views.activated.connect(lambda i: presenter.projection.change(panel=list(PANELS)[i]))
        for done in (self.discount.field.done, self.parameters.done):
            done.connect(self._give_back_keys)
        for signal in (presenter.projection.changed, presenter.lectern.changed, talk.moved):
            signal.connect(self._follow)
        talk.failed.connect(self.complaint.say)
        talk.moved.connect(self._clear_complaint)
        self._follow()

    def _buttons(self, names: str) -> list[QPushButton]:
        for name in names.split():
            move, look = MOVES[name], "" if name in ("previous", "next", "play") else "flat"
            each = button(_SIGNS.get(name, move.title), partial(self._make, name), look)
            each.setFocusPolicy(NEVER)
            each.setCheckable(move.checked is not None)
            each.setToolTip(f"{move.title} ({move.keys[0]})")
            self.buttons[name] = each
        return [self.buttons[name] for name in names.split()]

    def _make(self, name: str) -> None:
        self._give_back_keys()
        self._presenter.make(name)
        self._follow()

    def _give_back_keys(self) -> None:
        self.window().setFocus()

    def _clear_complaint(self) -> None:
        self.complaint.say("")

    def _follow(self) -> None:
        presenter, scenes = self._presenter, self._presenter.workspace.filed.scenes
        for name, each in self.buttons.items():
            if checked := MOVES[name].checked:
                each.setChecked(checked(presenter))
        place = presenter.talk.place
        titles = [_("No scene"), *map(scene_title, range(len(scenes)), scenes, strict=True)]
        self.scenes.offer(titles, 0 if place is None else place + 1)
        self.scenes.setVisible(bool(scenes))
        self.views.setCurrentIndex(list(PANELS).index(presenter.projection.scene.panel))
