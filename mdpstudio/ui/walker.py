"""Plays episodes: sampled ones in turn, or the one that the user has typed or clicked."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import Signal

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.document import Ref
from mdpstudio.model.scene import Scene
from mdpstudio.solvers.episodes import (
    DEFAULT_LIMIT,
    MOST_EPISODES,
    Episode,
    Episodes,
)
from mdpstudio.solvers.tally import KEPT, Tally
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Chart, mean_return
from mdpstudio.teaching.listings import Listing, episodes_listing
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.sequels import Sequels, sequels
from mdpstudio.teaching.spans import Line, Role, Span, remark
from mdpstudio.teaching.typed_episode import Typed, extended_text, read_episode, step_texts
from mdpstudio.teaching.walk import Walk
from mdpstudio.ui.episode_supply import EpisodeSupply, Order, Sample
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.teaching.returns import likelihood, written_episode

BATCH = KEPT // 2  # The episodes that "Run" adds. Those just before them are still kept.
_FIRST_SAMPLE = 64
_LISTED, _MOST_KEPT_IN_VIEW = 6, 5
_MOST_TERMS, _MOST_TERMS_LISTED = 20, 8


class Place(NamedTuple):
    """Where the token is. Episodes depend on the seed alone, so it outlasts any one sample."""

    number: int | None = None  # Of the sampled episode.
    taken: int | None = None  # The steps that it has made; None for all.
    finished: int = 0  # The episodes that have been walked, or skipped, to their end.
    size: int = _FIRST_SAMPLE  # How many are sampled: never far beyond those.


class Walker(Playback):
    left_own = Signal()  # It has turned from the user's episode to a sampled one.

    chief_lines = 4

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.seed, self.limit, self.place = 0, DEFAULT_LIMIT, Place()
        self.text = ""  # The episode being typed. While there is one, the token walks it.
        self.typed, self.failure = Typed(None), ""
        self.kept: list[str] = []
        self.sample: Sample | None = None
        self._near: Episodes | None = None  # The token's episode, and those listed under it.
        self._last_place: Place | None = None
        self._waiting: list[Callable[[], None]] = []  # Moves that need the sample.
        self._travels = False
        self._reading = Reading(workspace.document)
        self._supply = EpisodeSupply(workspace)
        self._supply.arrived.connect(self.recompute)
        self.rows_arrived = self._supply.rows_arrived

    @property
    def coming(self) -> Reading:
        return self._reading

    @property
    def atlas(self) -> Atlas | None:
        return self.sample.atlas if self.sample else None

    @property
    def has_begun(self) -> bool:
        return self.place.number is not None or bool(self.text or self.kept or self._waiting)

    @property
    def busy(self) -> bool:
        return self._supply.busy

    @property
    def finished(self) -> int:
        return self.place.finished if self.sample else 0

    @property
    def status(self) -> str:
        if isinstance(self._reading, Walk):
            return self._reading.title
        return (
            self.obstacle
            or self.failure
            or (_("Sampling… (Reset cancels)") if self.busy else _("Ready"))
        )

    def lines(self, hints: bool) -> list[Line]:
        if self.sample is None:
            hint = _("Press Play or Step, or type an episode, and its return is written out here.")
            return [[Span(hint, Role.REMARK)]] * hints
        model, lines = self.sample.atlas.model, []
        write = partial(written_episode, model, exact=self.workspace.exact)
        if isinstance(walk := self._reading, Walk):
            lines += write(walk.episode, _MOST_TERMS, self._remark(walk), walk.is_broken)
        for text in [text for text in self.kept[::-1] if hints and text != self.text]:
            episode, fault = read_episode(model, text)
            whole = episode and not fault and write(episode, _MOST_TERMS, "", False)
            lines += whole or [[Span(text, Role.NAME), remark(fault)]]
        if hints and self._near:
            for each in reversed(range(self._focus)[-_LISTED:]):
                lines += write(self._near[each], _MOST_TERMS_LISTED, self._name(each), False)
        return lines

    def play(self) -> None:
        self._go(self._replay, play=True)

    def step(self, steps: int = 1) -> None:
        if steps > 0 or self.has_begun:
            self._go(partial(self._move, steps))

    def sweep(self, sweeps: int = 1) -> None:
        if sweeps > 0 or self.has_begun:
            self._go(partial(self._stride, sweeps))

    def solve(self) -> None:
        self._go(lambda: self._turn_to(self.place.finished + BATCH - 1))

    def view(self, number: int) -> None:
        self._go(partial(self._turn_to, number))

    def pick(self, ref: Ref) -> None:
        """Add a state or an arrow that has been clicked to the typed episode."""

        def extend() -> None:
            if self.sample and self.workspace.document.holds(ref):
                self._retype(extended_text(self.sample.atlas, self.text, ref))

        self._go(extend)

    def reset(self) -> None:
        self.text, self.kept, self.place, self._waiting = "", [], Place(), []
        self.playing, self.failure = False, ""
        self.recompute()

    @property
    def is_over(self) -> bool:
        is_last = self.text or self.place.number == MOST_EPISODES - 1
        return bool(is_last and self._near and self._at_end)

    @property
    def length(self) -> int:
        """Of the whole episode that the token is on."""
        return len(self._episode.arrows) if self._episode else 0

    @property
    def listing(self) -> Listing | None:
        """Whole, so an early row may take a while."""
        return self._listing(Tally.around)

    def listing_in_view(self, top: Callable[[], int]) -> Listing | None:
        """For a table that scrolls: early rows are blank until `rows_arrived`."""

        def around(tally: Tally, number: int) -> Episodes | None:
            found = self._supply.browsed(tally, top())
            return found if found and number in found.numbers else None

        return self._listing(around)

    def chart(self) -> Chart | str:
        if self.sample and not self.sample.atlas.model.reward.any():
            return _("Nothing pays a reward, so every return is 0.")
        if self.sample and self.finished:
            return mean_return(self.sample.tally, self.finished)
        if self.busy:
            return _("Sampling…")
        return _("Sample some episodes, and their mean return is plotted here.")

    def sequels(self) -> Sequels | str:
        if not (self.sample and self.finished):
            return _("Sampling…") if self.busy else _("Run some episodes, then select a state.")
        state = None if self.chosen is None else self.sample.atlas.index[self.chosen]
        found = sequels(self.sample.tally, self.finished, state)
        return found or _("No step leaves a terminal state. Select another.")

    def captured(self, scene: Scene) -> Scene:
        episode, path = self.typed.episode, [self.text] * bool(self.text)
        if self.sample and episode and not self.typed.fault:
            path = step_texts(self.sample.atlas.model, episode)
        return replace(
            scene,
            tab="simulate",
            seed=self.seed,
            limit=self.limit,
            path=tuple(path),
            episode=None if self.place.number is None else self.place.number + 1,
            episodes=self.place.finished * (self.place.finished > (self.place.number or 0) + 1),
            step=self.place.taken,
        )

    def set_up(self, scene: Scene) -> None:
        self.seed, self.limit, self.kept, self.failure = scene.seed, scene.limit, [], ""

    def go_to_start(self, scene: Scene) -> None:
        self.place, self.playing, self._waiting = Place(), False, []
        if scene.episode:
            finished = max(scene.episodes, scene.episode - (not scene.path))
            self._turn_to(max(scene.episode, finished) - 1)
            self.place = self.place._replace(number=scene.episode - 1, finished=finished)
        self.text, self.place = ", ".join(scene.path), self.place._replace(taken=scene.step)
        self.recompute()

    def configure(self, seed: int, limit: int) -> None:
        self.seed, self.limit, self.failure = seed, limit, ""
        self.recompute()

    def type(self, text: str) -> None:
        self.playing = False
        self._retype(text)
        self.recompute()

    def keep(self) -> None:
        """Keep the typed episode in the working, when another is typed."""
        if self.text and not self.typed.fault and self.text not in self.kept:
            self.kept.append(self.text)
            self.recompute()

    def recompute(self) -> None:
        self._fetch()
        while self._near and self._waiting:
            self._waiting.pop(0)()
            self._fetch()
        if not self.busy:
            self._waiting.clear()
        self.playing &= self.busy or bool(self.sample and not self.is_over)
        self.listed_lines = 2 * min(len(self.kept), _MOST_KEPT_IN_VIEW)
        self._reading = self._walk() or Reading(self.workspace.document, self.workspace.policy)
        self._begin_beat(self._travels and self.sample is not None)
        self._travels = False
        self.changed.emit()

    def _go(self, move: Callable[[], None], play: bool = False) -> None:
        if self._begin(play):
            self.failure = ""
            self._waiting.append(move)
            self.recompute()

    def _next_beat(self) -> None:
        self._waiting.append(self._beat)
        self.recompute()

    def _fetch(self) -> None:
        self.sample, self._near, self.typed = None, None, Typed(None)
        if not (self.in_use and self.has_begun) or self.workspace.checked.errors:
            self._supply.drop()
            return
        # Going back, the token must not leave the episodes that the tally has figures for.
        if self.place.size > max(KEPT, self.place.finished + KEPT - BATCH // 2):
            self.place = self.place._replace(size=self.place.finished + 1)
        size = self.place.size
        self.sample = self._supply.sample(Order(self.seed, self.limit, size))
        if self._supply.failure:
            self._fall_back()
            return
        if self.sample:
            self._near = self._supply.walked(self.sample.tally, self._focus)
            self.typed = (
                read_episode(self.sample.atlas.model, self.text) if self.text else self.typed
            )
            number, finished = self.place.number, self.place.finished
            if not self.text and number is not None and finished <= number + 1:
                self.place = self.place._replace(finished=number + self._at_end)
            self._last_place = self.place
        runs_out = self.playing and 4 * (size - self.finished) < _grown(size) - size
        self._supply.expect(Order(self.seed, self.limit, _grown(size)) if runs_out else None)

    def _fall_back(self) -> None:
        """Where more episodes are too many: sample less far ahead, or else stay with the last."""
        place, last = self.place, self._last_place
        needed, has_grown = (
            max(place.finished, (place.number or 0) + 1),
            last and last.size < place.size,
        )
        if has_grown and needed < place.size:
            self.place = place._replace(size=(needed + place.size) // 2)
        else:
            self.failure, self.playing, self._waiting = self._supply.failure, False, []
            self.place = last if last and has_grown else place
        if has_grown:
            self._fetch()

    def _listing(self, around: Callable[[Tally, int], Episodes | None]) -> Listing | None:
        number, count = self.place.number, self.finished
        if not (self.sample and count):
            return None
        active = number if not self.text and number is not None and number < count else None
        tally, exact = self.sample.tally, self.workspace.exact
        return episodes_listing(tally.model, partial(around, tally), count, exact, active)

    @property
    def _focus(self) -> int:
        """Working lists the episodes before this one."""
        number = self.place.number
        return self.place.finished if self.text or number is None else number

    @property
    def _episode(self) -> Episode | None:
        if self.text or self._near is None or self.place.number is None:
            return self.typed.episode
        return self._near[self.place.number]

    @property
    def _at_end(self) -> bool:
        episode, taken = self._episode, self.place.taken
        return taken is None or episode is None or taken >= len(episode.arrows)

    def _retype(self, text: str) -> None:
        self.text, self.place = text.strip(), self.place._replace(taken=None)

    def _turn_to(self, number: int, taken: int | None = None) -> None:
        number, size = max(0, min(number, MOST_EPISODES - 1)), self.place.size
        if number >= size:
            size = max(number + 1, _grown(size))
        self.text, self.place = "", Place(number, taken, max(self.place.finished, number), size)
        self.left_own.emit()

    def _replay(self) -> None:
        if self.text and self._at_end:
            self.place = self.place._replace(taken=0)
        self._beat()

    def _beat(self) -> None:
        (self._stride if self.speed.strides else self._move)(1)

    def _move(self, steps: int) -> None:
        episode, (number, taken, *_rest) = self._episode, self.place
        length = len(episode.arrows) if episode else 0
        taken = steps + (length if taken is None else min(taken, length))
        if self.text or (number is not None and 0 <= taken <= length):
            self.place = self.place._replace(taken=max(0, min(taken, length)))
            self._travels = steps > 0 and taken <= length
        elif steps > 0:
            self._turn_to(0 if number is None else number + 1, taken=0)
        elif number:
            self._stride(-1)

    def _stride(self, episodes: int) -> None:
        number, finished = self.place.number, self.place.finished
        if self.text and (episodes < 0 or not self._at_end):
            self.place = self.place._replace(taken=0 if episodes < 0 else None)
        elif episodes > 0:
            self._turn_to(0 if number is None else number + self._at_end)
        elif number is not None:
            self._turn_to(number - 1)
            if finished <= number + 1:
                self.place = self.place._replace(finished=number)

    def _walk(self) -> Walk | None:
        episode = self._episode
        if self.sample is None or episode is None:
            return None
        so_far = Episode(episode.start, episode.arrows[: self.place.taken])
        steps, number = len(so_far.arrows), self.place.number
        title = ngettext("Your episode, {k} step", "Your episode, {k} steps", steps)
        if not self.text and number is not None:
            title = _("Episode {n}, step {k}")
            if self._at_end:
                title = ngettext("Episode {n}: {k} step", "Episode {n}: {k} steps", steps)
                title += _(", cut") * self._is_cut(number)
        return Walk(
            self.workspace.document,
            self.workspace.policy,
            atlas=self.sample.atlas,
            followed=self.sample.tally.sampler.followed,
            episode=so_far,
            is_broken=bool(self.typed.fault) and self._at_end,
            title=title.format(n=(number or 0) + 1, k=steps),
        )

    def _remark(self, walk: Walk) -> str:
        if not self._at_end:
            return ""
        if not self.text:
            return self._name(self.place.number or 0)
        return self.typed.fault or (
            likelihood(walk.followed, walk.episode) if self.typed.steps else ""
        )

    def _name(self, number: int) -> str:
        text = _("episode {n}, cut") if self._is_cut(number) else _("episode {n}")
        return text.format(n=number + 1)

    def _is_cut(self, number: int) -> bool:
        return self._near is not None and self._near.is_cut(number)


def _grown(size: int) -> int:
    return min(size + min(size, BATCH), MOST_EPISODES)
