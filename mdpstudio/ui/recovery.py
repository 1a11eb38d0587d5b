"""Copies of unsaved work. Each window has its own, and holds a lock on it while it lives."""

import json
import uuid
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile

from mdpstudio.errors import FileError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.formats.registry import open_file, save_document
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.document import Document
from mdpstudio.ui.places import home


class Origin(msgspec.Struct, frozen=True):
    """Which file a drawing belongs to, and what that file held when it was last read or saved."""

    name: str = ""
    path: str | None = None
    fingerprint: str | None = None
    contents: str = ""  # Tells one recovery copy from another.
    imported: tuple[str, ...] = ()


class RecoveryCopy:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or home() / "recovery" / f"{uuid.uuid4().hex}.mdp"
        self._origin_path = self.path.with_suffix(".json")
        self._lock = QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # A lock is stale only when its process has died.

    def claim(self) -> bool:
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self._lock.isLocked() or self._lock.tryLock(0):
            return True
        # A lock may be damaged, or name another host. It cannot be removed while it is held.
        return self._lock.removeStaleLockFile() and self._lock.tryLock(0)

    def is_abandoned(self) -> bool:
        """Claims it too, unless there is no room on the disk for a lock."""
        is_free = self.claim() or self._lock.error() != QLockFile.LockError.LockFailedError
        return is_free and self.path.is_file()

    def release(self) -> None:
        self._lock.unlock()

    def write(self, document: Document, origin: Origin) -> None:
        if not self.claim():
            raise FileError(_("Cannot write to {path}.").format(path=self.path.parent))
        n = len(document.states)
        names = [state.name[:20] for state in islice(document.states.values(), 3)] + ["…"] * (n > 3)
        contents = ngettext("{n} state: {names}", "{n} states: {names}", n)
        origin = msgspec.structs.replace(
            origin, contents=contents.format(n=n, names=", ".join(names))
        )
        write_atomically(self._origin_path, json.dumps(msgspec.to_builtins(origin)).encode())
        save_document(document, self.path)

    def document(self) -> Document:
        return open_file(self.path).document

    def origin(self) -> Origin:
        try:
            return msgspec.convert(json.loads(self._origin_path.read_bytes()), Origin)
        except OSError, ValueError, msgspec.ValidationError:
            return Origin()

    def time(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def remove(self) -> None:
        for path in (self.path, self._origin_path):
            with suppress(OSError):
                path.unlink()
        self.release()


def abandoned_copies() -> list[RecoveryCopy]:
    """Those whose window has died. They come claimed, so that no other window offers them too."""
    copies = [RecoveryCopy(path) for path in (home() / "recovery").glob("*.mdp")]
    claimed = [copy for copy in copies if copy.is_abandoned()]
    return sorted(claimed, key=RecoveryCopy.time, reverse=True)
