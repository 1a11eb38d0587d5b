"""Slides one after another: as the pages of a PDF, an animated GIF, or a page for a browser."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, Protocol

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter, QPdfWriter
lazy from PIL import GifImagePlugin, Image, ImageChops

from mdpstudio.handouts.stepper import Stepper
from mdpstudio.i18n import _
from mdpstudio.teaching.reading import TINTS
from mdpstudio.ui.exports.pages import Page, contents, opened_buffer, pdf_writer
from mdpstudio.ui.palette import STATE_COLOURS
from mdpstudio.ui.talk.easel import HEIGHT, Easel
from mdpstudio.ui.talk.slide import Slide
from mdpstudio.ui.theme import PROJECTOR, blend, tint

_SIZE = QSizeF(HEIGHT * 16 / 9, HEIGHT)
_GIF_SCALE = 540 / HEIGHT
_BEAT, _LAST_BEAT = 1200, 4000  # Milliseconds.


def slide_page(slide: Slide, easel: Easel) -> Page:
    def paint(painter: QPainter, size: QSizeF) -> None:
        easel.paint(painter, slide, size)

    return Page(_SIZE, paint, slide.document.title)


class Deck(Protocol):
    def add(self, page: Page, words: str) -> None: ...

    def finish(self) -> bytes:
        """It must be called, even if the result is not wanted."""


class _Pdf:
    _writer: QPdfWriter
    _size: QSizeF

    def __init__(self) -> None:
        self._out, self._painter = opened_buffer(), QPainter()

    def add(self, page: Page, words: str) -> None:
        if self._painter.isActive():
            self._writer.newPage()
        else:
            self._writer, self._size = pdf_writer(self._out, page)
            self._painter.begin(self._writer)
        page.paint(self._painter, self._size)

    def finish(self) -> bytes:
        if self._painter.isActive():
            self._painter.end()
        return contents(self._out)


class _Gif:
    """Each frame is encoded as it comes, and holds only what has changed."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._last: Image.Image | None = None
        self._encode: Callable[..., list[bytes]] | None = None  # The last frame waits for its time.

    def add(self, page: Page, words: str) -> None:
        painted = page.image(_GIF_SCALE)
        size = painted.width(), painted.height()
        frame = Image.frombytes("RGB", size, painted.constBits(), "raw", "BGRX")
        changed = (
            ImageChops.difference(frame, self._last).getbbox() if self._last else (0, 0, *size)
        )
        box = changed or (0, 0, 1, 1)
        patch = frame.crop(box).quantize(palette=_palette(), dither=Image.Dither.NONE)
        if self._encode:
            self._parts += self._encode(duration=_BEAT)
        else:
            self._parts += GifImagePlugin.getheader(patch, info={"loop": 0, "optimize": False})[0]
        self._last, self._encode = (
            frame,
            partial(GifImagePlugin.getdata, patch, box[:2], disposal=1),
        )

    def finish(self) -> bytes:
        return b"".join(
            [*self._parts, *(self._encode(duration=_LAST_BEAT) if self._encode else ()), b";"]
        )


class _Html:
    def __init__(self) -> None:
        self._stepper = Stepper()

    def add(self, page: Page, words: str) -> None:
        svg = page.svg()
        # A browser has other fonts, in which the pieces of a line would run into one another.
        svg = svg[svg.index("<svg") :].replace(
            ' data-width="', ' lengthAdjust="spacingAndGlyphs" textLength="'
        )
        self._stepper.add(re.sub(r' (width|height)="[^"]*"', "", svg, count=2), words, page.title)

    def finish(self) -> bytes:
        return self._stepper.page().encode()


class DeckKind(NamedTuple):
    title: str
    begin: Callable[[], Deck]


DECKS = {
    ".pdf": DeckKind(_("PDF, one page a step"), _Pdf),
    ".html": DeckKind(_("Web page that steps offline"), _Html),
    ".gif": DeckKind(_("Animated GIF"), _Gif),
}
DECK_KINDS = {ending: kind.title for ending, kind in DECKS.items()}


@cache
def _palette() -> Image.Image:
    """The theme's colours and their edges. One palette for all frames keeps still parts still."""
    t = PROJECTOR
    inks = (t.ink, t.arrow, t.best, t.active, t.halo, t.error, *t.series[::3], t.faint)
    tints = [tint(t, level) for level in range(-TINTS, TINTS + 1)]
    colours = [
        t.paper,
        t.quiet,
        t.unset,
        t.accent_wash,
        t.active_wash,
        t.terminal,
        *tints,
        *t.series,
    ]
    colours += [blend(t.paper, ink, step / 12) for ink in inks for step in range(1, 13)]
    colours += [blend(ground, t.ink, step / 6) for ground in tints[::3] for step in range(1, 6)]
    colours += [
        blend(t.paper, own, share) for own in STATE_COLOURS.values() for share in (0.1, 0.2, 0.5, 1)
    ]
    # Pillow's search is coarse, and would take a colour this near to white for white.
    colours = [each for each in colours if each == t.paper or min(bytes.fromhex(each[1:])) < 244]
    image = Image.new("P", (1, 1))
    image.putpalette(bytes.fromhex("".join(each[1:] for each in dict.fromkeys(colours))))
    return image
