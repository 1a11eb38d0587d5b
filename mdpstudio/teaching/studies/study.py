"""A Study makes any one of its moments on request. The player and the panel know no more of it."""

import math
import time
import weakref
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from threading import Event, Lock, Thread
from typing import ClassVar, NamedTuple

from mdpstudio.errors import StudioError
from mdpstudio.i18n import _
from mdpstudio.model.document import StateId
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.cancelling import checkpoint, stop_signal
from mdpstudio.solvers.limits import typed_number, typed_whole
from mdpstudio.teaching.studies.shown import History, Shown

YES, NO = "yes", "no"
STINT = 0.15  # Seconds of work between two looks at a result that is still improving.
_GLANCE = 0.02  # And between two looks at whether it is still wanted.


class Setting(NamedTuple):
    name: str
    title: str
    usual: str  # YES or NO for a tick.
    least: float = 0
    most: float = math.inf
    is_whole: bool = False

    def number(self, text: str) -> float:
        """Raises InputError."""
        read = typed_whole if self.is_whole else typed_number
        return float(read(text, self.title, self.least, self.most))


SEED = Setting("seed", _("Seed"), "0", 0, 10**15, True)


class Look(NamedTuple):
    """What a moment depends on, beyond the study and its step."""

    selected: StateId | None = None
    history: History = ()
    opened: frozenset[History] = frozenset()


class Study:
    name: ClassVar[str]
    title: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]] = ()
    ending: ClassVar[str] = _("Solve now")
    slider: ClassVar[str] = ""  # What the step stands for, if it is a quantity.
    waits: ClassVar[bool] = False  # Until it is set going, the drawing stays plain.
    rests_at_end: ClassVar[bool] = False  # Until then, it shows its answer.
    has_policy: ClassVar[bool] = False
    has_discount: ClassVar[bool] = True

    def __init__(self, checked: Checked, policy: str, texts: Mapping[str, str]) -> None:
        """It may take long, and may raise StudioError."""
        self.checked, self.document, self.policy = checked, checked.document, policy
        self._texts = {each.name: texts.get(each.name, each.usual) for each in self.settings}

    @property
    def reach(self) -> int:
        """The furthest step that is known."""
        raise NotImplementedError

    def at(self, step: int, look: Look) -> Shown:
        """A step beyond the last gives the last."""
        raise NotImplementedError

    def towards_end(self, look: Look) -> Shown:
        """It is asked again until it gives the last."""
        return self.at(self.reach, look)

    def number(self, setting: Setting) -> float:
        return setting.number(self._texts[setting.name])

    def is_on(self, setting: Setting) -> bool:
        return self._texts[setting.name] == YES


class Steps[T]:
    """A generator's items, kept.

    Each is made in a thread of its own. So a request can be called off at once, and the generator
    stays fit for the next.
    """

    def __init__(self, items: Iterator[T]) -> None:
        self._items, self._lock, self._stop = items, Lock(), Event()
        self._coming: Future[tuple[T, float]] | None = None
        self.known: list[T] = []
        self.is_whole, self.failure, self.seconds = False, "", 0.0
        weakref.finalize(self, self._stop.set)
        self.up_to(0)

    def up_to(self, step: int, seconds: float = math.inf) -> int:
        """Returns the step that it has reached. Raises StudioError if there is none at all."""
        deadline = time.monotonic() + seconds
        while len(self.known) <= step and not self.is_whole and time.monotonic() < deadline:
            checkpoint()
            with self._lock:
                self._coming = coming = self._coming or _begun(self._items, self._stop)
                if wait([coming], _GLANCE).done:
                    self._take(coming)
        return min(step, len(self.known) - 1)

    def _take(self, coming: Future[tuple[T, float]]) -> None:
        self._coming = None
        try:
            item, seconds = coming.result()
            self.known.append(item)
            self.seconds += seconds
        except StopIteration:
            self.is_whole = True
        except StudioError as error:
            self.is_whole, self.failure = True, self.failure or str(error)
            if not self.known:
                raise

    def is_last(self, step: int) -> bool:
        return self.is_whole and step == len(self.known) - 1


def _begun[T](items: Iterator[T], stop: Event) -> Future[tuple[T, float]]:
    """The next item, with the seconds that it took."""
    future: Future[tuple[T, float]] = Future()

    def work() -> None:
        stop_signal.set(stop)
        began = time.monotonic()
        try:
            future.set_result((next(items), time.monotonic() - began))
        except Exception as error:
            future.set_exception(error)

    Thread(target=work, daemon=True).start()
    return future
