"""The files of a talk, taken in turn by one window. No question about saving interrupts it."""

from mdpstudio.model.document import Document
from mdpstudio.model.validation import Checked, check
from mdpstudio.ui.filing import Loaded, Parked, load
lazy from mdpstudio.ui.window import Window


class WindowShelf:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._parked: dict[str, Parked] = {}
        self._lent: dict[str, Window] = {}  # Those that have been given a window of their own.

    @property
    def source(self) -> str:
        return self._window.filing.source

    @property
    def drawings(self) -> dict[str, Checked]:
        windows = [*self._holders.values(), self._window]
        parked = {source: each.checked for source, each in self._parked.items()}
        return parked | {each.filing.source: each.workspace.checked_as_filed for each in windows}

    @property
    def _holders(self) -> dict[str, Window]:
        pairs = self._lent.items()
        return {
            s: each for s, each in pairs if each in each.open_windows and each.filing.source == s
        }

    def turn_to(self, source: str) -> None:
        self._window.filing.catch_up()
        filing, here = self._window.filing, self.source
        if source == here:
            return
        self._window.finish_typing()
        following = self._parked.pop(source, None) or self._taken_back(source) or load(source)
        if (displaced := self._parked.get(here)) is not None:  # Two drawings that have no file.
            self._release(displaced)
        self._parked[here] = filing.exchange(following)
        if self._window.presenter is None:
            self.clear()

    def clear(self) -> None:
        """Each file that was edited on the way gets a window of its own."""
        while self._parked:
            self._release(self._parked.popitem()[1])

    def _release(self, parked: Parked) -> None:
        if parked.history.document != parked.saved:
            self._lent[parked.source] = other = self._window.open_another()
            parked = other.filing.exchange(parked)
        parked.autosave.close()
        parked.autosave.deleteLater()

    def _taken_back(self, source: str) -> Parked | None:
        other = self._holders.get(source)
        if other is None or other.presenter:
            return None
        other.finish_typing()
        parked = other.filing.exchange(Loaded(check(Document())))
        parked.autosave.setParent(self._window)
        other.close()
        return parked
