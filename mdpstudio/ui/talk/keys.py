"""The table of what can be done during a talk, from which its keys and buttons are made."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.numerals import exact_text
from mdpstudio.model.scene import Hidden
from mdpstudio.model.validation import discount_of
from mdpstudio.ui.talk.lectern import Hand
from mdpstudio.ui.talk.slide import LEARNING, PANELS
lazy from mdpstudio.ui.talk.presenter import Presenter


class Move(NamedTuple):
    title: str
    keys: tuple[str, ...]
    run: Callable[[Presenter], object]
    checked: Callable[[Presenter], bool] | None = None


_OF_STUDIES = "working", "none", "transitions", "observations", "table", "convergence"


def _hiding(title: str, key: str, kind: Hidden) -> Move:
    return Move(
        title,
        (key,),
        lambda p: p.projection.toggle(kind),
        lambda p: kind in p.projection.scene.hidden,
    )


def _taking(title: str, key: str, hand: Hand) -> Move:
    return Move(title, (key,), lambda p: p.lectern.take(hand), lambda p: p.lectern.hand is hand)


def _turn_view(presenter: Presenter, way: int) -> None:
    is_learning, now = presenter.desk.trainee.in_use, presenter.projection.scene.panel
    unwanted = [
        *LEARNING * (not is_learning),
        *["observations"] * (not presenter.workspace.document.observations),
    ]
    if not presenter.desk.director.current.needs_steps:
        unwanted += [each for each in PANELS if each not in _OF_STUDIES]
    panels = [each for each in PANELS if each not in unwanted or each == now]
    place = panels.index(now) + way
    presenter.projection.change(panel=panels[place % len(panels)])


def _nudge_discount(presenter: Presenter, way: int) -> None:
    workspace = presenter.workspace
    with suppress(InputError):
        document = workspace.document
        gamma = max(discount_of(document) + Fraction(way, 20), Fraction(0))
        gamma = gamma if document.continuous else min(gamma, Fraction(1))
        workspace.slide(replace(document, discount=exact_text(gamma)))


def _toggle_q(presenter: Presenter) -> None:
    desk = presenter.desk
    holder = desk.trainee if desk.trainee.in_use else desk.player
    holder.show_q(not holder.shows_q)


def _restart(presenter: Presenter) -> None:
    if presenter.talk.scene:
        presenter.talk.go(presenter.talk.place)
    else:
        presenter.playback.reset()


def _escape(presenter: Presenter) -> None:
    if presenter.lectern.hand is Hand.POINTER:
        presenter.close()
    else:
        presenter.lectern.take(Hand.POINTER)


# fmt: off
MOVES = {
    "next": Move(_("Next"), ("PgDown", "Right", "Down"), lambda p: p.go_on()),
    "previous": Move(_("Back"), ("PgUp", "Left", "Up"), lambda p: p.talk.previous()),
    "step": Move(_("Step the run"), ("Ctrl+Right",), lambda p: p.playback.step(1)),
    "unstep": Move("", ("Ctrl+Left",), lambda p: p.playback.step(-1)),
    "sweep": Move(_("Step a sweep"), ("Shift+Right",), lambda p: p.playback.sweep(1)),
    "unsweep": Move("", ("Shift+Left",), lambda p: p.playback.sweep(-1)),
    "play": Move(_("Play"), ("Space",), lambda p: p.playback.toggle(),
                 lambda p: p.playback.playing),
    "solve": Move(_("Go to the result"), ("End",), lambda p: p.playback.solve()),
    "restart": Move(_("Start the scene again"), ("Home",), _restart),
    "values": _hiding(_("Hide values"), "V", "values"),
    "actions": _hiding(_("Hide best actions"), "A", "actions"),
    "result": _hiding(_("Hide results"), "R", "result"),
    "view": Move(_("Next view"), ("Tab",), lambda p: _turn_view(p, 1)),
    "unview": Move("", ("Shift+Backtab", "Shift+Tab"), lambda p: _turn_view(p, -1)),
    "pen": _taking(_("Pen"), "P", Hand.PEN),
    "highlighter": _taking(_("Highlighter"), "H", Hand.HIGHLIGHTER),
    "eraser": _taking(_("Eraser"), "E", Hand.ERASER),
    "spotlight": _taking(_("Spotlight"), "L", Hand.SPOTLIGHT),
    "wipe": Move(_("Clear ink"), ("C",), lambda p: p.lectern.keep_only([])),
    "unstroke": Move("", ("Ctrl+Z",), lambda p: p.lectern.keep_only(p.lectern.strokes[:-1])),
    "larger": Move(_("Larger type"), ("+", "=", "Shift++"), lambda p: p.lectern.resize_type(1)),
    "smaller": Move(_("Smaller type"), ("-",), lambda p: p.lectern.resize_type(-1)),
    "usual": Move("", ("0",), lambda p: p.lectern.resize_type(0)),
    "fit": Move("", ("F",), lambda p: p.projection.change(camera=None)),
    "lower": Move(_("Lower the discount"), ("[",), lambda p: _nudge_discount(p, -1)),
    "raise": Move(_("Raise the discount"), ("]",), lambda p: _nudge_discount(p, 1)),
    "q": Move("", ("Q",), _toggle_q),
    "exact": Move("", ("X",), lambda p: p.workspace.show_fractions(not p.workspace.exact)),
    "blank": Move(_("Blank"), ("B", "."), lambda p: p.blank(), lambda p: p.lectern.is_blank),
    "keep": Move(_("Save as a scene"), ("N",), lambda p: p.scene_wanted.emit()),
    "edit": Move(_("Edit the model"), ("F2",), lambda p: p.step_aside()),
    "swap": Move(_("Swap screens"), ("S",), lambda p: p.swap_screens()),
    "escape": Move("", ("Esc",), _escape),
    "leave": Move(_("End the talk"), ("F5", "Shift+F5"), lambda p: p.close()),
}
# fmt: on
_BY_KEY = {key: name for name, move in MOVES.items() for key in move.keys}
_IGNORED = Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier


def move_for(event: QKeyEvent) -> str | None:
    """Many keyboards need Shift or AltGr for a sign, so signs go by the character."""
    if event.text() in ("+", "-", "=", "[", "]", ".", "0"):
        return _BY_KEY[event.text()]
    held = event.modifiers() & ~_IGNORED
    return _BY_KEY.get(QKeySequence(held.value | event.key()).toString())
