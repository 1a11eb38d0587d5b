"""A second drawing beside the canvas: another method, another policy, or the induced process."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from mdpstudio.diagram.ahead import drawn_ahead
from mdpstudio.diagram.hits import nearest_node
from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.names import OPTIMAL
from mdpstudio.model.validation import Checked, check
from mdpstudio.solvers.methods import BACKWARD
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.comparison import policy_title
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.readout import Readout
from mdpstudio.ui.canvas import Canvas
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.playback import Source
from mdpstudio.ui.player import Player
from mdpstudio.ui.stage import Stage
from mdpstudio.ui.widgets import ShortLabel, button, page, row, styled
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.teaching import narration
lazy from mdpstudio.teaching.induced import induced_document


class _Beside(Source):
    """The player's second track or, on the induced process, the values of its first."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self._player, self.induced, self._blank = player, False, Reading(Document())
        self._values: tuple[object, Reading] = None, self._blank

    @property
    def coming(self) -> Reading:
        if not self.induced:
            return self._player.reading(1, True) if self._player.rival else self._blank
        readout = self._player.readout if self._player.in_use else None
        if readout is not self._values[0]:
            self._values = (
                readout,
                values_alone(readout, self._player.workspace.policy) or self._blank,
            )
        return self._values[1]

    @property
    def shown(self) -> Reading:
        arrived = self.induced or not self._player.rival or self.progress >= 1
        return self.coming if arrived else self._player.reading(1, False)

    @property
    def progress(self) -> float:
        return self._player.progress


class InducedSource(Derived[Checked]):
    def checked(self) -> Checked | None:
        own, policy, average = (
            self._workspace.checked,
            self._workspace.policy,
            self._workspace.average,
        )
        if own.errors:
            self.drop()
            return None
        return self.want(
            (own, policy, average), lambda: drawn_ahead(check(induced(own, policy, average)))
        )


class _View(Stage):
    clicked = Signal(object)

    def follow_document(self) -> None:
        super().follow_document()
        if self._keeps_fit:
            self.fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            node = nearest_node(self.diagram, self.camera.to_drawing(event.position()), 1)
            self.clicked.emit([Ref(node.key)] if node else [])


class Panes(QWidget):
    """The canvas, and its companion when there is one."""

    changed = Signal()
    open_wanted = Signal()
    induced_toggled = Signal()

    def __init__(self, canvas: Canvas, player: Player) -> None:
        super().__init__()
        self._canvas, self._player, self._workspace = canvas, player, canvas.workspace
        self._own, self._source = Workspace(self), _Beside(player)
        self._induced = InducedSource(self._workspace)
        self._shown: Checked | None = None
        self._outlook: object = None  # That of the induced process on show.
        self.view = _View(self._own, self._source, canvas.theme)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.titles = ShortLabel("heading"), ShortLabel("heading")
        self._open = button(_("Open as a new model"), self.open_wanted.emit, "small")
        close = button("✕", self.close_companion, "small")
        close.setAccessibleName(_("Close the second view"))
        rule = styled(QFrame(), "rule")
        rule.setFixedWidth(1)
        heads = [
            page(line, (12, 4, 6, 0), "head")
            for line in (row(self.titles[0]), row(self.titles[1], self._open, close))
        ]
        close.setFixedWidth(28)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for place, (head, stage) in zip(
            (0, 2), zip(heads, (canvas, self.view), strict=True), strict=True
        ):
            grid.addWidget(head, 0, place)
            grid.addWidget(stage, 1, place)
        grid.addWidget(rule, 0, 1, 2, 1)
        grid.setRowStretch(1, 1)
        self._grid, self._parts = grid, [*heads, rule, self.view]
        self._arrange(False)
        self.view.clicked.connect(self._workspace.select)
        self._induced.arrived.connect(self._follow)
        self._workspace.changed.connect(self._follow)
        self._workspace.replaced.connect(lambda: self.show_induced(False))
        self._workspace.secrecy_changed.connect(self._follow)
        player.changed.connect(self._follow)
        player.advanced.connect(self._source.advanced)

    @property
    def shows_induced(self) -> bool:
        return self._source.induced

    def show_induced(self, shown: bool) -> None:
        was_shown, self._source.induced = self._source.induced, shown
        if shown and self._player.rival:
            self._player.set_rival(None)
        self._follow()
        if shown != was_shown:
            self.induced_toggled.emit()

    def close_companion(self) -> None:
        self.show_induced(False)
        self._player.set_rival(None)

    def _follow(self) -> None:
        workspace, player, source = self._workspace, self._player, self._source
        source.induced &= player.rival is None
        self._outlook = self._outlook if source.induced else None
        # Beside another tab's numbers, a second run would pass for their like.
        is_open = source.induced or (player.rival is not None and player.in_use)
        if not is_open and self.view.isHidden():
            return
        checked = workspace.checked if player.rival else None
        if source.induced and not (workspace.checked.errors or workspace.secrecy):
            checked = self._induced.checked()
            if checked:
                self._outlook = workspace.outlook
            elif self._induced.busy and self._outlook == workspace.outlook:
                checked = self._shown  # Something has only been moved.
        else:
            self._induced.drop()
        if checked is not self._shown:
            self._shown = checked
            if checked and self._own.document.states:
                self._own.mirror(checked)
            else:
                self._own.replace(checked or check(Document()))
        self._arrange(is_open)
        self._open.setFixedWidth(self._open.sizeHint().width())
        self._open.setVisible(source.induced)
        titles = pane_titles(player, source.induced, self._induced.failure)
        for title, text in zip(self.titles, titles, strict=False):
            title.setText(text)
        source.changed.emit()
        self.changed.emit()

    def _arrange(self, is_open: bool) -> None:
        if is_open == self.view.isHidden() or not self.isVisible():
            self._canvas.keep_in_view()
            for part in self._parts:
                part.setVisible(is_open)
            self._grid.setColumnStretch(0, 1)
            self._grid.setColumnStretch(2, int(is_open))


def induced(checked: Checked, name: str, average: bool) -> Document:
    """The reward process that a policy makes of a valid drawing."""
    atlas, document = Atlas.of(checked), checked.document
    policy = atlas.policy(name, average)
    title = _("{model} under: {policy}").format(
        model=document.title or _("The model"), policy=policy_title(name, average)
    )
    return induced_document(document, lambda key: policy.of_state(atlas.index[key]), title)


def values_alone(reading: Reading | None, policy: str) -> Reading | None:
    """Only the true values of this very policy are the induced process's too."""
    if not isinstance(reading, Readout) or reading.frame.sweep is not None:
        return None
    if reading.solution.horizon or reading.solution.followed.name != policy:
        return None
    return replace(reading, policy=OPTIMAL, shows_q=False, shows_actions=False, ranks=None)


def pane_titles(player: Player, induced: bool, failure: str = "") -> list[str]:
    workspace = player.workspace
    if induced and player.setting.method is BACKWARD and workspace.policy == OPTIMAL:
        return [BACKWARD.title, _("Under the best policy with no horizon")]
    if induced:
        own = player.obstacle or workspace.secrecy or failure or _("Its reward process")
        return [policy_title(workspace.policy, workspace.average), own]
    if isinstance(player.rival, str) and not player.mid_run:
        return [policy_title(each.policy, each.average) for each in player.settings]
    names = [
        policy_title(each.policy)
        if isinstance(player.rival, str) and each.policy != OPTIMAL
        else each.method.title
        for each in player.settings
    ]
    moments = [narration.headline(track.readout, track.run) for track in player.tracks]
    return [" · ".join([name, *moments[i : i + 1]]) for i, name in enumerate(names)]
