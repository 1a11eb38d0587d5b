"""The one object that the canvas and the panels observe: the drawing, and how it is looked at."""

from collections import deque
from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Signal

from mdpstudio.diagram.ahead import MANY_STATES
from mdpstudio.editing.brushes import BRUSHES, Brush
from mdpstudio.editing.history import History, Selection
from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref
from mdpstudio.model.names import OPTIMAL, UNIFORM
from mdpstudio.model.validation import Checked, check
from mdpstudio.solvers.methods import Criterion
from mdpstudio.ui.slow_edit import SlowEdit
lazy from mdpstudio.editing.observing import signals_following
lazy from mdpstudio.editing.scenes import scenes_following
lazy from mdpstudio.editing.trials import (
    Trial,
    differing,
    numbers_of,
    parameter_renames,
    renamed_in,
    tried,
    untried,
)

_SMALL_STATES = 60


class Workspace(QObject):
    # The outlook is another. Emitted first, so that results are withdrawn before anything shows
    # the new drawing.
    meaning_changed = Signal()
    changed = Signal()
    replaced = Signal()  # Another drawing altogether; `changed` follows.
    selection_changed = Signal()
    revealed = Signal(Ref)  # A request to bring something into view.
    policy_chosen = Signal()
    brush_chosen = Signal(bool)  # Whether painting should begin.
    solo_changed = Signal()
    secrecy_changed = Signal()
    pointed_changed = Signal()
    closed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(Document())
        self.document = self.filed  # As it is shown.
        self.checked = check(self.document)
        self.trial: Trial | None = None  # While there is one, sliders leave the file unchanged.
        self._before_sliding: tuple[Document, Trial] | None = None
        self._tried: tuple[Document, Trial] = self.filed, {}
        self.selection: Selection = frozenset()
        self.pointed: Selection = frozenset()  # What the pointer is on, in any view.
        self.policy, self.exact = OPTIMAL, False
        self.fully_observed = False  # Whether any observations are ignored.
        self.secrecy = ""  # While the probabilities are hidden, what to say in their place.
        self.solo = ""  # The name of the one action that is drawn, if only one is.
        self.brush, self.brushes = BRUSHES[0], {brush.kind: brush for brush in BRUSHES}
        self.criterion = Criterion.DISCOUNTED  # That of the Solve panel's method.
        self._earlier: list[str] = []  # The policies that were current before, the latest last.
        # Either side of the latest edits of many states, so that undo need not check them again.
        self._known: deque[Checked] = deque(maxlen=4)
        self.slow_edit = SlowEdit(self)

    @property
    def filed(self) -> Document:
        """The drawing as it is saved."""
        return self.history.document

    @property
    def checked_as_filed(self) -> Checked:
        return self.checked if self.document is self.filed else self.checked.updated(self.filed)

    @property
    def outlook(self) -> object:
        """Stands for all that a result depends on."""
        return self.checked.meaning, self.policy, self.exact, self.criterion, self.fully_observed

    @property
    def average(self) -> bool:
        """Whether the best policy means the best for average reward."""
        return self.criterion is Criterion.AVERAGE

    @property
    def named_policy(self) -> str:
        """The current policy, if it is one of the drawing's own."""
        return self.policy if self.policy in self.document.policies else ""

    @property
    def patience(self) -> float:
        """How long to wait for a result, in seconds, rather than flicker."""
        if len(self.document.states) > _SMALL_STATES:
            return 0
        return 0.025 if self.trial is None else 0.1  # A flicker is worse before an audience.

    def has_policy(self, name: str) -> bool:
        return name in (OPTIMAL, UNIFORM, *self.document.policies)

    def choose_policy(self, name: str, criterion: Criterion | None = None) -> None:
        self.policy, self.criterion = name, criterion or self.criterion
        self.meaning_changed.emit()
        self.policy_chosen.emit()

    def show_fractions(self, exact: bool) -> None:
        self.exact = exact
        self.meaning_changed.emit()

    def observe_fully(self, fully: bool) -> None:
        self.fully_observed = fully
        self.meaning_changed.emit()

    def choose_brush(self, brush: Brush, takes_up: bool) -> None:
        self.brush = self.brushes[brush.kind] = brush
        self.brush_chosen.emit(takes_up)

    def show_alone(self, action: str) -> None:
        if action != self.solo:
            self.solo = action
            self.solo_changed.emit()

    def hide_chances(self, hidden: bool) -> None:
        if hidden != bool(self.secrecy):
            text = _('The probabilities are hidden. Under Learn, untick "Hide probabilities".')
            self.secrecy = text * hidden
            self.secrecy_changed.emit()

    def point_at(self, refs: Iterable[Ref]) -> None:
        if (pointed := frozenset(filter(self.document.holds, refs))) != self.pointed:
            self.pointed = pointed
            self.pointed_changed.emit()

    def mirror(self, checked: Checked) -> None:
        """Follow another workspace's drawing."""
        self._take(checked, History(checked.document))
        self.changed.emit()

    def expect(self, checked: Checked) -> Document:
        """Its document, which can now be committed without checking every state again."""
        self._known.append(checked)
        return checked.document

    def commit_policy(self, document: Document, name: str, gesture: object = None) -> None:
        """Make an edit, and turn to a policy of the edited drawing."""
        self._file(document, gesture)
        self._follow(self.selection, name)

    def replace(self, checked: Checked, history: History | None = None) -> None:
        self._take(checked, history or History(checked.document))
        self.selection = self.pointed = frozenset()
        self.policy = OPTIMAL  # Another would pass for the new model's best.
        self.fully_observed = False
        self._earlier.clear()
        self.show_alone("")
        self.replaced.emit()
        self.changed.emit()
        self.selection_changed.emit()

    def commit(
        self, document: Document, selection: Selection | None = None, gesture: object = None
    ) -> None:
        """Make an edit. Successive edits with one `gesture` are a single step to undo."""
        self._file(document, gesture)
        self._follow(self.selection if selection is None else selection)

    def slide(self, document: Document, gesture: object = None) -> None:
        """A new value for the discount or a parameter."""
        if self.trial is None:
            self.commit(document, gesture=gesture)
        else:
            self._before_sliding = self.filed, self._unslid if self.has_slid else self.trial
            self.trial = differing(numbers_of(document), self.filed)
            self._follow(self.selection)

    @property
    def has_slid(self) -> bool:
        """Whether numbers have been changed on trial, since the trial began."""
        return self._before_sliding is not None and self._unslid != self.trial

    @property
    def can_undo(self) -> bool:
        return self.has_slid or self.history.can_undo

    @property
    def _unslid(self) -> Trial:
        return self._before_sliding[1] if self._before_sliding else {}

    def put_back(self) -> None:
        self.try_out(self._unslid)

    def try_out(self, numbers: Trial | None) -> None:
        self._before_sliding = None
        self.trial = None if numbers is None else differing(numbers, self.filed)
        self._follow(self.selection)

    def undo(self) -> None:
        slid_in = self._before_sliding and self._before_sliding[0]
        if self.has_slid and (slid_in is self.filed or not self.history.can_undo):
            self.put_back()
        else:
            self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def select(self, refs: Iterable[Ref]) -> None:
        self._follow(frozenset(refs))

    def reveal(self, ref: Ref) -> None:
        self.select([ref])
        self.revealed.emit(ref)

    def _travel(self, step: Callable[[Selection], Selection]) -> None:
        before, selection = self.filed, step(self.selection)
        if self.trial and (names := parameter_renames(before, self.filed)):
            self.trial = {
                names.get(k, k): renamed_in(text, names) for k, text in self.trial.items()
            }
        self._follow(selection)

    def _take(self, checked: Checked, history: History) -> None:
        self.history, self.checked, self.document = history, checked, checked.document
        self._known.clear()
        self._before_sliding = None
        self.trial, self._tried = None if self.trial is None else {}, (self.filed, {})

    def _file(self, document: Document, gesture: object) -> None:
        if self.trial:
            document, self.trial = untried(document, self.document, self.filed)
        self.history.commit(
            scenes_following(self.filed, signals_following(self.filed, document)),
            self.selection,
            gesture,
        )

    def _rename_in_brushes(self, before: Document) -> None:
        names = parameter_renames(before, self.document)
        for kind, brush in self.brushes.items() if names else ():
            self.brushes[kind] = brush._replace(
                reward=brush.reward and renamed_in(brush.reward, names)
            )
        self.brush = self.brushes[self.brush.kind]

    def _rechecked(self, before: Checked) -> Checked:
        document = self.document
        if len(document.states.differences(before.document.states)) <= MANY_STATES:
            return before.updated(document)
        known = next((k for k in self._known if k.document.states is document.states), before)
        if before not in self._known:
            self._known.append(before)
        return known if known.document is document else known.updated(document)

    def _follow(self, selection: Selection, policy: str | None = None) -> None:
        before, selected, outlook = self.checked, self.selection, self.outlook
        if self._tried[0] is not self.filed or self._tried[1] != (self.trial or {}):
            self._tried = self.filed, self.trial or {}
            self.document = tried(*self._tried)
        self.selection = frozenset(filter(self.document.holds, selection))
        edited = self.document is not before.document
        if edited:
            self.checked, self.pointed = self._rechecked(before), frozenset()
            self._rename_in_brushes(before.document)
            self.show_alone("" if self.document.grid else self.solo)
        if policy and policy != self.policy:
            self._earlier.append(self.policy)
            self.policy = policy
        if not self.has_policy(self.policy):  # Undo has renamed it, or taken it away.
            new = [name for name in self.document.policies if name not in before.document.policies]
            self.policy = next(filter(self.has_policy, [*new, *self._earlier[::-1], OPTIMAL]))
        if self.outlook != outlook:
            self.meaning_changed.emit()
        if edited:
            self.changed.emit()
        if self.selection != selected:
            self.selection_changed.emit()
