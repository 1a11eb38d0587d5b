"""The table of values: each state's value, the one before, and its best actions."""

from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.solvers.bellman import Numbers
from mdpstudio.solvers.solution import Number
from mdpstudio.solvers.sweep import Phase
from mdpstudio.teaching.readout import Readout
from mdpstudio.ui.panels.table import Column, Table, name_column
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class ValuesTable(Table):
    def __init__(self, player: Player, theme: Theme) -> None:
        super().__init__(_("Values"), theme)
        self._player = player
        self.clicked.connect(self._reveal)
        player.changed.connect(self._follow)

    def _follow(self) -> None:
        readouts = [track.readout for track in self._player.tracks]
        if not readouts:
            self.fill(0)
            return
        model = readouts[0].model
        columns = _side_by_side(*readouts) if readouts[1:] else _alone(readouts[0])
        names = name_column(_("State"), model.states, 90 if len(columns) > 2 else 130)
        self.fill(len(model.states), [names, *columns], readouts[0].frame.state)

    def _reveal(self, state: int) -> None:
        if readout := self._player.readout:
            self._player.workspace.reveal(Ref(readout.atlas.keys[state]))


def _alone(readout: Readout) -> list[Column]:
    frame, model = readout.frame, readout.model
    k, columns, title = frame.sweep, [], _("Value")
    if frame.gain is not None:
        columns.append(_numbers(readout, _("Gain ρ"), frame.gain, 62))
        title = _("Bias ṽ") if k is None else f"ṽ{k}".translate(_SUBSCRIPTS)
    elif k and frame.phase is Phase.BACK_UP:
        before, title = (f"v{i}".translate(_SUBSCRIPTS) for i in (k - 1, k))
        before, title = (_("Before"), _("Value")) if frame.round else (before, title)
        columns.append(Column(before, frame.previous.__getitem__, 62, "quiet", is_number=True))
    columns.append(_numbers(readout, title, frame.values, 66 if columns else 92))
    if not model.has_actions:
        return columns

    def best(state: int) -> str:
        rows = [row for row in model.rows(state) if frame.best_rows[row]]
        waiting = _is_waiting(readout, state) and not (frame.method and frame.method.improves)
        return "" if waiting else ", ".join(model.actions[row] for row in rows)

    title = _("Best") if len(columns) > 1 else _("Best action")
    if frame.method and frame.method.improves:
        return [*columns, Column(_("Policy"), best, 60, "accent")]
    return [*columns, Column(_("Greedy") if frame.policy else title, best, 60, "best")]


def _side_by_side(left: Readout, right: Readout) -> list[Column]:
    columns = [
        _numbers(readout, title, readout.frame.values, 66)
        for readout, title in ((left, _("Left")), (right, _("Right")))
    ]
    if left.frame.gain is not None and right.frame.gain is not None:
        columns = [
            _numbers(readout, title, gain, 66)
            for readout, gain, title in (
                (left, left.frame.gain, _("Left ρ")),
                (right, right.frame.gain, _("Right ρ")),
            )
        ]
    if (ranks := left.ranks) is None:
        return columns
    words = (_("equal"), _("better"), _("worse"))
    return [*columns, Column(_("Left is"), lambda state: words[ranks[state]], 60)]


def _numbers(readout: Readout, title: str, values: Numbers, width: int) -> Column:
    def cell(state: int) -> str | Number:
        fills_in = readout.frame.phase is Phase.BACK_UP and _is_waiting(readout, state)
        number: Number = values[state]
        return "" if fills_in or not readout.has_values else number

    return Column(title, cell, width, is_number=True, weight=600)


def _is_waiting(readout: Readout, state: int) -> bool:
    """Whether its turn in this sweep is still to come."""
    turn = readout.frame.state
    return turn is not None and state > turn and not readout.model.terminal[state]
