"""Which file a window's drawing belongs to: opening, saving, and not losing work."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from mdpstudio.diagram.ahead import MANY_STATES, drawn_ahead
from mdpstudio.diagram.layout import laid_out
from mdpstudio.editing.history import History
from mdpstudio.errors import FileError
from mdpstudio.formats import disk
from mdpstudio.formats.contents import Ambiguous
from mdpstudio.formats.examples import PREFIX
from mdpstudio.formats.registry import (
    NATIVE,
    OPENED_EXTENSIONS,
    fingerprint,
    open_file,
    save_document,
)
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.limits import MOST_DRAWN
from mdpstudio.model.validation import Checked, check
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.ui import dialogs
from mdpstudio.ui.autosave import Autosave
from mdpstudio.ui.banner import Banners, Choice
from mdpstudio.ui.recovery import Origin
from mdpstudio.ui.worker import Worker
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.ui import recent


class Loaded(NamedTuple):
    checked: Checked
    origin: Origin = Origin()
    notices: tuple[str, ...] = ()
    source: Path | None = None
    unsaved: bool = False
    example: str = ""
    others: Sequence[str] = ()  # What else could have been picked from the file.


class Parked(NamedTuple):
    """A drawing that a talk has left for now. Its recovery copy stays."""

    checked: Checked
    history: History
    origin: Origin
    saved: Document | None
    source: str
    autosave: Autosave


def load(source: str | Path, pick: str = "") -> Loaded:
    """Everything slow about opening a file. It touches no widget, so any thread can do it."""
    opened = open_file(source, pick)
    is_example = isinstance(source, str) and source.startswith(PREFIX)
    path = Path(str(source).removeprefix(PREFIX)) if is_example else Path(source).absolute()
    home, imported = str(opened.path) if opened.path else None, tuple(map(str, opened.imported))
    origin = Origin(path.stem, home, opened.fingerprint, imported=imported)
    if (columns := opened.cargo.columns) and len(columns.source) > MOST_DRAWN:
        message = _(
            "Cannot open {path} in the window, which holds up to {most:,} arrows. It has {n:,}. The"
            " commands solve, analyse and convert can read it."
        )
        raise FileError(message.format(path=path, most=MOST_DRAWN, n=len(columns.source)))
    checked = drawn_ahead(check(laid_out(opened.document, checkpoint=checkpoint)))
    notices = (*opened.notices, *filter(None, [opened.assumption]))
    file, example = (None, str(source)) if is_example else (path, "")
    return Loaded(checked, origin, notices, file, example=example, others=opened.others)


class Filing(QObject):
    changed = Signal()
    noticed = Signal()  # A message now covers part of the drawing that has been opened.
    leaving = Signal()  # Another drawing is about to take the place of this one.

    def __init__(self, window: QWidget, workspace: Workspace, banners: Banners) -> None:
        super().__init__(window)
        self._window, self._workspace, self._banners = window, workspace, banners
        self.origin = Origin()
        self._saved: Document | None = workspace.document
        self._worker, self._saver = Worker(self), Worker(self)
        self._source = ""
        self.autosave = Autosave(self)
        self.autosave.failed.connect(self._autosave_failed)
        workspace.changed.connect(self._follow)

    @property
    def modified(self) -> bool:
        """While a save is under way, nobody knows what the file will hold."""
        return self._saver.busy or self._workspace.filed != self._saved

    @property
    def name(self) -> str:
        if self.origin.path:
            return Path(self.origin.path).name
        return self._workspace.document.title or self.origin.name or _("Untitled")

    @property
    def source(self) -> str:
        """What it would be opened by; empty if it has never been in a file."""
        return self.origin.path or self._source

    @property
    def imported(self) -> list[Path]:
        """The files of another format that it came from. They are never written to."""
        return list(map(Path, self.origin.imported))

    def suggestion(self, extension: str) -> Path:
        near = self.origin.path or next(iter(self.imported), None)
        folder, name = (
            Path(near).parent if near else recent.folder(),
            self.origin.name or "untitled",
        )
        is_source = folder / (name + extension) in self.imported
        return folder / (name + "-imported" * is_source + extension)

    def new(self) -> None:
        if self.may_discard():
            self.adopt(Loaded(check(Document())))

    def choose_and_open(self) -> None:
        patterns = ["*" + extension for extension in (*OPENED_EXTENSIONS, ".MDP", ".POMDP")]
        if path := dialogs.path_to_open(self._window, self.suggestion("").parent, patterns):
            self.open(path)

    def open(self, source: str | Path, pick: str = "") -> None:
        self.catch_up()
        done = partial(self._opened, source, pick, self.origin)
        self._worker.start(partial(load, source, pick), done, patience=0.08)
        if self._worker.busy:
            text = _("Opening {name}…").format(name=Path(source).name)
            self._banners.say("file", text, [(_("Cancel"), self._worker.cancel)])

    def stop_opening(self) -> None:
        """Before any dialog: the drawing that it is about must not be swapped behind it."""
        if self._worker.busy:
            self._worker.cancel()
            self._banners.withdraw("file")

    def catch_up(self) -> None:
        """Wait for an edit or a save that is under way."""
        self._workspace.slow_edit.finish()
        self._saver.finish()

    def adopt(self, loaded: Loaded) -> None:
        self.catch_up()
        self.stop_opening()
        self.autosave.drop()
        self.origin, self._source = loaded.origin, loaded.example or str(loaded.source or "")
        self._saved = None if loaded.unsaved else loaded.checked.document
        self._workspace.replace(loaded.checked)
        self._banners.withdraw("file")
        self._banners.withdraw("passing")
        if loaded.notices or loaded.others:
            offers = self._offers(loaded.source or "", loaded.others)
            self._banners.say(
                "passing", "\n".join(loaded.notices), offers=(_("Read instead"), offers)
            )
            self.noticed.emit()
        if loaded.source:
            recent.remember(loaded.source)

    def exchange(self, following: Loaded | Parked) -> Parked:
        """Turn to another drawing without a question, and hand over this one whole."""
        self.catch_up()
        workspace, autosave = self._workspace, self.autosave
        checked = workspace.checked_as_filed
        parked = Parked(checked, workspace.history, self.origin, self._saved, self.source, autosave)
        autosave.failed.disconnect(self._autosave_failed)
        self.autosave = following.autosave if isinstance(following, Parked) else Autosave(self)
        self.autosave.setParent(self)
        self.autosave.failed.connect(self._autosave_failed)
        if isinstance(following, Loaded):
            self.adopt(following)
            return parked
        self.stop_opening()
        self.origin, self._saved, self._source = following.origin, following.saved, following.source
        workspace.replace(following.checked, following.history)
        return parked

    def save(self) -> None:
        """A large drawing is still being written when this returns."""
        self.catch_up()
        if self.origin.path is None:
            self.save_as()
            return
        path = Path(self.origin.path)
        if self._changed_on_disk(path):
            self.stop_opening()
            text = _(
                "Something else has changed {name} since it was opened or saved here. Overwriting"
                " it loses those changes."
            )
            answer = dialogs.ask(
                self._window, text.format(name=path.name), _("Save As…"), _("Overwrite")
            )
            if answer:
                self.save_as()
            if answer is not False:
                return
        self._write(path)

    def save_as(self) -> None:
        self.catch_up()
        self.stop_opening()
        extension = NATIVE.extensions[0]
        kinds = {extension: NATIVE.title}
        path = dialogs.path_to_write(self._window, _("Save As"), self.suggestion(extension), kinds)
        if path is not None:
            self._write(path)

    def may_discard(self) -> bool:
        self.catch_up()
        if not self.modified:
            return True
        self.stop_opening()
        text = _('Save the changes to "{name}"?').format(name=self.name)
        answer = dialogs.ask(self._window, text, _("Save"), _("Don't Save"))
        if answer:
            self.save()
            self.catch_up()
        return answer is False or not self.modified

    def close(self) -> None:
        self.catch_up()
        self._worker.cancel()
        self.autosave.close()

    def _offers(self, source: str | Path, picks: Sequence[str]) -> list[Choice]:
        return [(pick, partial(self.open, source, pick)) for pick in picks]

    def _opened(
        self, source: str | Path, pick: str, before: Origin, future: Future[Loaded]
    ) -> None:
        self._banners.withdraw("file")
        try:
            loaded = future.result()
        except FileError as error:
            offers = self._offers(source, error.picks if isinstance(error, Ambiguous) else ())
            self._banners.say("file", str(error), look="error", offers=(_("Pick"), offers))
            return
        # Asked only now: the file is known to be good, and edits made meanwhile count too.
        self.leaving.emit()
        self.catch_up()

        def is_stale() -> bool:
            """A save since the reading began may have rewritten that very file."""
            return bool(loaded.source) and self.origin != before

        if not is_stale() and not self.may_discard():
            return
        if loaded.source and is_stale():
            self.open(loaded.source, pick)
        else:
            self.adopt(loaded)

    def _changed_on_disk(self, path: Path) -> bool:
        try:
            return path.exists() and fingerprint(disk.read_bytes(path)) != self.origin.fingerprint
        except FileError, OSError:
            return True

    def _write(self, path: Path) -> None:
        document = self._workspace.filed
        work = partial(save_document, document, path, self.imported)
        self._saver.start(work, partial(self._written, document, path), patience=0.001)
        if len(document.states) <= MANY_STATES:
            self._saver.finish()
        self._follow()

    def _written(self, document: Document, path: Path, future: Future[str]) -> None:
        try:
            written = future.result()
        except FileError as error:
            self._follow()
            self.stop_opening()
            advice = _("The drawing is still here, and any older file is unchanged. Try Save As.")
            dialogs.tell(self._window, f"{error}\n\n{advice}")
            return
        self.origin, self._saved = (
            Origin(path.stem, str(path), written, imported=self.origin.imported),
            document,
        )
        recent.remember(path)
        self._follow()

    def _follow(self) -> None:
        if self.modified:
            self.autosave.keep(self._workspace.filed, self.origin)
        else:
            self.autosave.drop()
        self.changed.emit()

    def _autosave_failed(self, reason: str) -> None:
        text = _("Autosave is not working, so save your work yourself. {reason}")
        if reason:
            self._banners.say("autosave", text.format(reason=reason), look="error")
        else:
            self._banners.withdraw("autosave")
