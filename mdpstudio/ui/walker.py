"""Plays episodes: sampled ones in turn, or the one that the user has typed or clicked."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.document import Ref
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.episodes import DEFAULT_LIMIT, MOST_EPISODES, Episode, start_distribution
from mdpstudio.solvers.simulation import Simulation, rediscounted, simulate_policy
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.returns import likelihood, written_path, written_return
from mdpstudio.teaching.spans import Line, Role, Span, remark
from mdpstudio.teaching.typed_episode import Typed, extended_text, read_episode
from mdpstudio.teaching.walk import Walk
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.workspace import Workspace

BATCH = 1000  # The episodes that "Run" adds.
_FIRST_SAMPLE = 64
_LISTED = 6
_MOST_TERMS, _MOST_TERMS_LISTED = 20, 6


class Sample(NamedTuple):
    atlas: Atlas
    simulation: Simulation
    origin: object  # All that the episodes depend on, apart from the policy.


class Walker(Playback):
    chief_lines = 4

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.seed, self.limit = 0, DEFAULT_LIMIT
        self.text = ""  # The episode being typed. While there is one, the token walks it.
        self.typed = Typed(None)
        self.kept: list[str] = []
        self.sample: Sample | None = None
        self.number: int | None = None  # Of the sampled episode that the token is on.
        self._taken: int | None = None  # The steps that it has made; None for all.
        self._finished = 0
        self._size = _FIRST_SAMPLE
        self._last: Sample | None = None
        self._reading = Reading(workspace.document)
        self._derived: Derived[Sample] = Derived(workspace)
        self._derived.arrived.connect(self._refresh)

    @property
    def coming(self) -> Reading:
        return self._reading

    @property
    def atlas(self) -> Atlas | None:
        return self.sample and self.sample.atlas

    @property
    def has_begun(self) -> bool:
        return self.number is not None or bool(self.text or self.kept)

    @property
    def busy(self) -> bool:
        return self._derived.busy

    @property
    def failure(self) -> str:
        return self._derived.failure

    @property
    def finished(self) -> int:
        """How many episodes count: those that the token has walked, or skipped, to their end."""
        return min(self._finished, len(self.sample.simulation.sampled)) if self.sample else 0

    @property
    def status(self) -> str:
        if isinstance(self._reading, Walk):
            return self._reading.title
        waiting = _("Sampling… (Reset cancels)") if self.busy else ""
        return self.obstacle or waiting or _("Ready")

    def lines(self, hints: bool) -> list[Line]:
        if self.sample is None or not self.has_begun:
            hint = _("Press Play or Step, or type an episode, and its return is written out here.")
            return [[Span(hint, Role.REMARK)]] * hints
        model, sampled = self.sample.atlas.model, self.sample.simulation.sampled
        listed = [read_episode(model, text) for text in self.kept[::-1]]
        lines = []
        if isinstance(walk := self._reading, Walk):
            lines += self._written(walk.episode, _MOST_TERMS, self._remark(walk))
        for episode, fault in listed if hints else ():
            lines += self._written(episode, _MOST_TERMS, fault) if episode else []
        last = self.finished if self.text or self.number is None else self.number
        for number in range(last - 1, max(last - _LISTED, 0) - 1, -1) if hints else ():
            title = _("episode {n}, cut") if sampled.cut[number] else _("episode {n}")
            lines += self._written(sampled[number], _MOST_TERMS_LISTED, title.format(n=number + 1))
        return lines

    def play(self) -> None:
        if self._begin(play=True):
            if self.text and self._at_end:
                self._taken = 0
            self._next_beat()

    def step(self, steps: int = 1) -> None:
        if (steps > 0 or self.has_begun) and self._begin(play=False):
            self._move(steps)

    def sweep(self, sweeps: int = 1) -> None:
        if (sweeps > 0 or self.has_begun) and self._begin(play=False):
            self._stride(sweeps)

    def solve(self) -> None:
        if self._begin(play=False):
            self.view(min(self._finished + BATCH, MOST_EPISODES) - 1)

    def view(self, number: int) -> None:
        self.text, self.number, self._taken = "", number, None
        self._refresh()

    def reset(self) -> None:
        self.text, self.kept, self.number, self._taken = "", [], None, None
        self._finished, self._size, self.playing = 0, _FIRST_SAMPLE, False
        self._refresh()

    def configure(self, seed: int, limit: int) -> None:
        self.seed, self.limit = seed, limit
        self._refresh()

    def type(self, text: str) -> None:
        self.text, self._taken, self.playing = text.strip(), None, False
        self._refresh()

    def keep(self) -> None:
        """List the typed episode, and make way for another."""
        if self.typed.episode and not self.typed.fault:
            self.kept.append(self.text)
            self.type("")

    def pick(self, ref: Ref) -> None:
        """Add a state or an arrow that has been clicked to the typed episode."""
        if self._begin(play=False) and self.sample:
            self.type(extended_text(self.sample.atlas, self.text, ref))

    def use(self, in_use: bool) -> None:
        super().use(in_use)
        self._refresh()

    def recompute(self) -> None:
        self._refresh()

    @property
    def _episode(self) -> Episode | None:
        if self.text or self.sample is None:
            return self.typed.episode
        return None if self.number is None else self.sample.simulation.sampled[self.number]

    @property
    def _at_end(self) -> bool:
        episode = self._episode
        return self._taken is None or (episode is not None and self._taken >= len(episode.arrows))

    def _next_beat(self) -> None:
        if self.speed.strides:
            self._stride(1)
        else:
            self._move(1)
        self.playing &= not (self.text and self._at_end)
        self.changed.emit()

    def _move(self, steps: int) -> None:
        episode = self._episode
        length = len(episode.arrows) if episode else 0
        taken = steps + (length if self._taken is None else min(self._taken, length))
        if self.text or (self.number is not None and 0 <= taken <= length):
            self._taken = max(0, min(taken, length))
        elif steps > 0:
            self.number, self._taken = 0 if self.number is None else self.number + 1, 0
        elif self.number:
            self.number, self._taken = self.number - 1, None
        self._refresh(travels=steps > 0 and 0 < taken <= length)

    def _stride(self, episodes: int) -> None:
        under_way = self.number is not None and not self.text and not self._at_end
        if self.text and episodes > 0 and not self._at_end:
            self.type(self.text)
            return
        number = (
            (-1 if self.number is None else self.number) + episodes - (under_way and episodes > 0)
        )
        if episodes < 0 and self.number is not None and self._finished <= self.number + 1:
            self._finished = max(number + 1, 1)
        self.view(max(number, 0))

    def _refresh(self, travels: bool = False) -> None:
        workspace = self.workspace
        self.number = self.number and min(self.number, MOST_EPISODES - 1)
        while self._size <= max(self.number or 0, self._finished - 1):
            self._size = min(
                -(-(self.number or self._size) // BATCH) * BATCH + BATCH, MOST_EPISODES
            )
        self.sample = None
        if self.in_use and not workspace.checked.errors:
            origin = workspace.checked.dynamics, self._size, self.seed, self.limit
            work = partial(
                _sampled, workspace.checked, workspace.policy, workspace.average, origin, self._last
            )
            self.sample = self._derived.want((workspace.outlook, origin), work)
            self._last = self.sample or self._last
        elif self._derived.busy or workspace.checked.errors:
            self._derived.drop()
        model = self.sample.atlas.model if self.sample and self.text else None
        self.typed = read_episode(model, self.text) if model else Typed(None)
        self.playing &= not (self.failure or workspace.checked.errors)
        self._reading = self._walk() or Reading(workspace.document, workspace.policy)
        self._begin_beat(travels and self.sample is not None)
        self.changed.emit()

    def _walk(self) -> Walk | None:
        episode = self._episode
        if self.sample is None or episode is None:
            return None
        so_far = Episode(episode.start, episode.arrows[: self._taken])
        steps = len(so_far.arrows)
        title = ngettext("Your episode, {k} step", "Your episode, {k} steps", steps)
        if not self.text and self.number is not None:
            title = _("Episode {n}, step {k}")
            if self._at_end:
                title = ngettext("Episode {n}: {k} step", "Episode {n}: {k} steps", steps)
                title += _(", cut") * bool(self.sample.simulation.sampled.cut[self.number])
            if self._finished <= self.number + 1:
                self._finished = self.number + self._at_end
        return Walk(
            self.workspace.document,
            self.workspace.policy,
            atlas=self.sample.atlas,
            followed=self.sample.simulation.followed,
            episode=so_far,
            is_broken=bool(self.text and self.typed.fault and self._at_end),
            title=title.format(n=(self.number or 0) + 1, k=steps),
        )

    def _remark(self, walk: Walk) -> str:
        model = walk.atlas.model
        ended = model.terminal[walk.atlas.index[walk.here]]
        if self.text and self._at_end:
            return self.typed.fault or likelihood(walk.followed, walk.episode)
        if self.text or not self._at_end:
            return _("so far")
        return (_("episode {n}") if ended else _("episode {n}, cut")).format(
            n=(self.number or 0) + 1
        )

    def _written(self, episode: Episode, most: int, words: str) -> list[Line]:
        assert self.sample
        model = self.sample.atlas.model
        path = [*written_path(model, episode, most), *[remark(words)] * bool(words)]
        pays = model.reward.any()
        return (
            [path, written_return(model, episode, self.workspace.exact, most)] if pays else [path]
        )


def _sampled(
    checked: Checked,
    name: str,
    average: bool,
    origin: tuple[object, int, int, int],
    last: Sample | None,
) -> Sample:
    atlas = Atlas.of(checked)
    policy = atlas.policy(name, average)
    before = last.simulation.followed if last and last.origin == origin else None
    if last and before and np.array_equal(before.chances(), policy.chances()):
        simulation = rediscounted(last.simulation, policy)
    else:
        simulation = simulate_policy(policy, start_distribution(atlas.model), *origin[1:])
    _ready = simulation.sampled.estimate  # Here, off the UI thread.
    return Sample(atlas, simulation, origin)
