"""Saying that Qt cannot start, where Qt itself would abort. This module imports no Qt."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _

NO_DISPLAY = _(
    "The editor needs a display, and cannot reach one. These commands work without: examples, "
    "check, solve, convert, render. See mdpstudio --help."
)


def require_display() -> None:
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    if not named and sys.platform not in ("win32", "darwin"):
        raise StudioError(NO_DISPLAY)


@contextmanager
def importing_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        message = _(
            "Qt cannot be loaded: {reason}. `python scripts/dev.py run` installs what it needs."
        )
        raise StudioError(message.format(reason=error)) from None
