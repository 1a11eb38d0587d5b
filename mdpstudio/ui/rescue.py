"""Offers back the work of windows that did not close properly."""

from functools import partial

from mdpstudio.diagram.layout import laid_out
from mdpstudio.errors import FileError
from mdpstudio.i18n import _, ngettext
from mdpstudio.model.validation import check
from mdpstudio.ui import dialogs
from mdpstudio.ui.banner import Choice
from mdpstudio.ui.filing import Loaded
from mdpstudio.ui.recovery import RecoveryCopy, abandoned_copies
lazy from mdpstudio.ui.window import Window


class Rescue:
    """A copy stays on disk until it is restored or discarded: ignoring the offer loses nothing."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._copies: list[RecoveryCopy] = []

    def offer(self) -> None:
        self._copies += abandoned_copies()
        self._offer_next()

    def release(self) -> None:
        while self._copies:
            self._copies.pop().release()

    def _offer_next(self) -> None:
        if not self._copies:
            return
        copy = self._copies[0]
        origin = copy.origin()
        text = _('MDP Studio stopped with unsaved work on "{name}" ({contents}; {time}).').format(
            name=origin.name or _("Untitled"),
            contents=origin.contents,
            time=f"{copy.time():%Y-%m-%d %H:%M}",
        )
        if more := len(self._copies) - 1:
            rest = ngettext("{n} other drawing follows.", "{n} other drawings follow.", more)
            text += " " + rest.format(n=more)
        choices: list[Choice] = [
            (_("Restore"), partial(self._restore, copy)),
            (_("Later"), self.release),
            (_("Discard…"), partial(self._discard, copy)),
        ]
        self._window.banners.say("recovery", text, choices)

    def _restore(self, copy: RecoveryCopy) -> None:
        window = self._window
        self._copies.remove(copy)
        try:
            loaded = Loaded(check(laid_out(copy.document())), copy.origin(), unsaved=True)
        except FileError as error:
            window.banners.say("file", str(error), look="error")
        else:
            window.finish_typing()
            filing = (window.open_another() if window.filing.modified else window).filing
            filing.adopt(loaded)
            if filing.autosave.flush().result():  # Only now is there another copy.
                copy.remove()
        self._offer_next()

    def _discard(self, copy: RecoveryCopy) -> None:
        # It is the only copy, and this button is one slip away from Restore.
        text = _("Delete this unsaved work ({contents}) for good?").format(
            contents=copy.origin().contents
        )
        if dialogs.ask(self._window, text, _("Keep"), _("Delete")) is False:
            self._copies.remove(copy)
            copy.remove()
        self._offer_next()
