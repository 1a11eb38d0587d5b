"""Compiling with numba, which is imported only when a job has proved large."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from pickle import UnpicklingError
from threading import RLock
from typing import Any
lazy from logging import getLogger

lazy from numba import njit
lazy from numba.core import event

from mdpstudio.i18n import _

# A model with so many arrows is solved by compiled loops. Loading those takes most of a second,
# which a program that solves only once must win back at once.
compiled_arrows = ContextVar("compiled_arrows", default=20_000)
ARROWS_FOR_ONE_SOLVE = 400_000

OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
_compiling = RLock()
_under_way: list[object] = []


def is_compiling() -> bool:
    """Or loading what has been compiled before, which is quicker."""
    return bool(_under_way)


class Compiled:
    """A function that is compiled at its first call, or loaded from numba's cache.

    It must allocate nothing: counting references to arrays would take much of its time.
    """

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function, self._options, self.is_ready = function, options, False
        self._jitted: Any = None

    def __call__(self, *arguments: Any) -> Any:
        if not self.is_ready:
            with _compiling:
                _under_way.append(self)
                try:
                    self._jitted = self._jitted or self._loaded(arguments)
                finally:
                    _under_way.pop()
                self.is_ready = True
        return self._jitted(*arguments)

    def prepare(self) -> None:
        """Make known to numba the functions that this one calls."""

    def _loaded(self, arguments: tuple[Any, ...]) -> Any:
        self.prepare()
        try:
            return self._compiled(arguments, is_kept=True)
        # There is no folder for the cache, or its disk is full, or a file of it is cut short.
        except RuntimeError, OSError, EOFError, UnpicklingError:
            return self._compiled(arguments, is_kept=False)

    def _compiled(self, arguments: tuple[Any, ...], is_kept: bool) -> Any:
        jitted = njit(cache=is_kept, **{"nogil": True, **OPTIONS, **self._options})(self._function)
        if hasattr(jitted, "compile"):  # Not if the user has turned numba off.
            with _announced():
                jitted.compile(tuple(map(jitted.typeof_pyval, arguments)))
        return jitted


@cache
def _say_preparing() -> None:
    """On stderr, unless the program has set up logging."""
    text = _("Preparing for large jobs. This is done once, after installing.")
    getLogger("mdpstudio").warning(text)


def _announced() -> Any:
    """Loading from the cache is no such event."""

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _event: object) -> None:
            _say_preparing()

        def on_end(self, _event: object) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())


def compiled(function: Callable[..., Any]) -> Compiled:
    """Its sums may be taken in any order, which no bound on their rounding depends on."""
    return Compiled(function, fastmath={"reassoc", "contract", "nsz"})
