"""The moments of a run in order: the start, every backup of every sweep, then the true values."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from mdpstudio.solvers.frame import Frame
from mdpstudio.solvers.run import Run


class Moment(NamedTuple):
    sweep: int | None  # None for the true values.
    backups: int | None = None  # None for the sweep as a whole.


START = Moment(0)
SOLVED = Moment(None)


def frame_at(run: Run, moment: Moment) -> Frame:
    """A run that is shown beside a longer one waits at its end."""
    if moment.sweep is None or (moment.sweep > run.length and run.ending):
        return Frame.of(run.truth)
    return (
        run.frame(run.length)
        if moment.sweep > run.length
        else run.frame(moment.sweep, moment.backups)
    )


def last_step(run: Run) -> int:
    """The step of the true values."""
    return run.steps[run.length] + 1


def step_of(run: Run, moment: Moment) -> int:
    if moment.sweep is None or moment.sweep > run.length:
        return last_step(run)
    end = run.steps[moment.sweep]
    return end if moment.backups is None else min(run.steps[moment.sweep - 1] + moment.backups, end)


def moment_at(run: Run, step: int) -> Moment:
    """Past the sweeps that are known so far, this holds at the last of them."""
    if step >= last_step(run) and run.ending is not None:
        return SOLVED
    step = min(step, last_step(run) - 1)
    if step <= 0:
        return START
    sweep = bisect_left(run.steps, step)
    at_once = run.steps[sweep] - run.steps[sweep - 1] != len(run.order)
    return Moment(sweep, None if at_once else step - run.steps[sweep - 1])


def after_steps(run: Run, moment: Moment, steps: int) -> Moment:
    return (
        moment if moment == SOLVED and steps > 0 else moment_at(run, step_of(run, moment) + steps)
    )


def after_sweeps(run: Run, moment: Moment, sweeps: int) -> Moment:
    """The end of a later or earlier sweep. A sweep that is under way counts as the first."""
    step, known = step_of(run, moment), run.steps[: run.length + 1]
    sweep = sweeps + (bisect_right(known, step) - 1 if sweeps > 0 else bisect_left(known, step))
    goal = known[max(sweep, 0)] if sweep < len(known) else last_step(run)
    return Moment(after_steps(run, moment, goal - step).sweep if goal != step else moment.sweep)
