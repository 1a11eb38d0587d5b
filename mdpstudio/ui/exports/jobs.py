"""Exports that take many small steps. Each yields its progress, and closing it cancels it."""

from collections.abc import Callable, Generator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.handouts.tables import TABLE_KINDS, table_bytes
from mdpstudio.i18n import _
from mdpstudio.model.problems import Problem
from mdpstudio.model.scene import Scene
from mdpstudio.model.validation import Checked
from mdpstudio.teaching import narration, timeline
from mdpstudio.teaching.listings import Listing
from mdpstudio.ui.explorer import Explorer
from mdpstudio.ui.exports.decks import DECK_KINDS, DECKS, slide_page
from mdpstudio.ui.exports.figures import FIGURE_KINDS, ending_of, export_page, figure_bytes
from mdpstudio.ui.picture import Picture
from mdpstudio.ui.talk.easel import Easel
from mdpstudio.ui.talk.projection import Clicks
from mdpstudio.ui.talk.understudy import Understudy

MOST_PAGES = 2000
_USUAL_STEPS = 150  # A longer run goes sweep by sweep, and then skips to its result.
_FLOWING_STEPS, _STUDIED_STEPS = 20, 45
_ASIDE = ThreadPoolExecutor(1)  # Always the same thread, which has its own fonts.

# What is done and all that there is to do, which is 0 if unknown. None while it waits for a solve.
Job = Generator[tuple[int, int] | None]


class Pace(NamedTuple):
    strides: bool | None = (
        None  # Whether a step is a sweep or an episode. None: if the run is long.
    )
    steps: int | None = None  # At most.
    sweeps: int | None = None  # The last sweep.
    concludes: bool = True  # Whether a run that is cut short skips to its result.


def run_job(checked: Checked, scene: Scene, pace: Pace, path: Path) -> Job:
    """The run of a scene, from its beginning wherever the scene stands."""
    ending_of(path, DECK_KINDS)
    if pace.steps is not None and not 0 <= pace.steps < MOST_PAGES:
        raise InputError(_("The number of steps must be from 0 to {n}.").format(n=MOST_PAGES - 1))
    start = replace(
        scene, solved=False, steps=0, leads_to="", hidden=(), sweep=0, step=0, episodes=0
    )
    with closing(Understudy(checked)) as stand_in:
        desk = stand_in.projection.desk
        stand_in.projection.show(replace(start, episode=scene.episode or int(not scene.path)))
        yield from _settling(stand_in)
        steps, strides = _planned(stand_in, pace)
        playback = desk.director.current
        ends = pace.concludes and desk.tab == "solve"

        def turns() -> Generator[int]:
            total = 1 + steps + ends
            yield total
            for _step in range(steps):
                if isinstance(playback, Explorer) and playback.is_over:
                    return
                (playback.sweep if strides else playback.step)(1)
                yield total
            if ends and not (isinstance(playback, Explorer) and playback.is_over):
                playback.solve()
                yield total

        yield from _written(stand_in, turns(), path)


def scenes_job(drawings: Mapping[str, Checked], source: str, path: Path) -> Job:
    """Every click of the talk, through the files that it leads to."""
    ending_of(path, DECK_KINDS)
    if not drawings[source].document.scenes:
        raise InputError(_("This file has no scenes."))
    with closing(Understudy(drawings[source], source, drawings)) as stand_in:
        talk, failures = stand_in.talk, list[str]()
        talk.failed.connect(failures.append)

        def turns() -> Generator[int]:
            talk.go(0)
            yield 0
            # A talk that comes round to a file again would never end.
            while talk.next() and stand_in.source not in [each.source for each in talk.trail]:
                yield 0
            if failures:
                raise FileError(failures[0])

        yield from _written(stand_in, turns(), path)


def slide_job(
    checked: Checked, scene: Scene, clicks: Clicks, path: Path, scale: float | None
) -> Job:
    with closing(Understudy(checked)) as stand_in:
        stand_in.projection.show(scene, clicks)
        yield from _settling(stand_in, may_fail=True)
        export_page(slide_page(stand_in.projection.slide, Easel()), path, scale)


def table_job(checked: Checked, scene: Scene, path: Path) -> Job:
    """The table that the scene shows or, if it has none, that of the true values."""
    ending_of(path, TABLE_KINDS)
    with closing(Understudy(checked)) as stand_in:
        scene = replace(scene, panel="table", hidden=())
        for each in (scene, replace(scene, tab="solve", solved=True)):
            stand_in.projection.show(each)
            yield from _settling(stand_in)
            slide = stand_in.projection.slide
            if isinstance(slide.exhibit, Listing):
                caption = narration.caption(slide.reading)
                yield from _written_aside(
                    partial(table_bytes, slide.exhibit, caption, path.suffix.lower()), path
                )
                return


def figure_job(
    picture: Picture, problems: tuple[Problem, ...], path: Path, scale: float | None
) -> Job:
    """On a diagram of its own, since the canvas's follows the edits that are made meanwhile."""
    ending = ending_of(path, FIGURE_KINDS)
    document, diagram = picture.diagram.document, picture.diagram.blank()

    def work() -> bytes:
        diagram.show(document, problems)
        return figure_bytes(picture._replace(diagram=diagram), ending, scale)

    return _written_aside(work, path)


def _written_aside(work: Callable[[], bytes], path: Path) -> Job:
    data = _ASIDE.submit(work)
    while not wait([data], 0.001).done:
        yield None
    write_atomically(path, data.result())


def _settling(stand_in: Understudy, may_fail: bool = False) -> Job:
    while not stand_in.projection.settled:
        yield None
    desk = stand_in.projection.desk
    if not may_fail and (
        failure := desk.player.failure
        or desk.trainee.failure
        or desk.walker.failure
        or desk.analyst.failure
        or "".join(each.failure for each in desk.explorers.values())
    ):
        raise InputError(failure)


def _planned(stand_in: Understudy, pace: Pace) -> tuple[int, bool]:
    """How many steps there are, and whether they are strides."""
    desk = stand_in.projection.desk
    current, run, most = desk.director.current, desk.player.leader, pace.steps
    if current is desk.walker and (desk.walker.text or not pace.strides):
        return min(desk.walker.length, _USUAL_STEPS if most is None else most), False
    if isinstance(current, Explorer):
        return _STUDIED_STEPS if most is None else most, bool(pace.strides)
    if current is not desk.player or run is None:
        return _FLOWING_STEPS if most is None else most, bool(pace.strides)
    if pace.sweeps is not None:
        run.extend(min(pace.sweeps, MOST_PAGES), past_ending=not run.method.solves)
    last = run.length if pace.sweeps is None else min(pace.sweeps, run.length)
    backups = timeline.step_of(run, timeline.Moment(last))
    strides = backups > _USUAL_STEPS and most is None if pace.strides is None else pace.strides
    steps = last if strides else backups
    if most is None and pace.concludes:
        most = _USUAL_STEPS if strides else MOST_PAGES - 2
    if most is None and max(steps, (pace.sweeps or 0) * strides) >= MOST_PAGES:
        raise InputError(_too_many())
    return steps if most is None else min(steps, most), strides


def _written(stand_in: Understudy, turns: Generator[int], path: Path) -> Job:
    deck, easel = DECKS[path.suffix.lower()].begin(), Easel()
    try:
        for done, total in enumerate(turns, 1):
            if done > MOST_PAGES + 1:
                raise InputError(_too_many())
            yield from _settling(stand_in, may_fail=True)
            slide = stand_in.projection.slide
            deck.add(slide_page(slide, easel), slide.words)
            yield done, total
    finally:
        data = deck.finish()
    write_atomically(path, data)


def _too_many() -> str:
    return _("That is more than {n} pages. Export fewer steps, or whole sweeps.").format(
        n=MOST_PAGES
    )
