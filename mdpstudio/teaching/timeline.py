"""The moments of a run in order: the start, every backup of every sweep, then the true values."""

from typing import NamedTuple

from mdpstudio.solvers.run import Frame, Run


class Moment(NamedTuple):
    sweep: int | None  # None for the true values.
    backups: int | None = None  # None for the sweep as a whole.


START = Moment(0)
SOLVED = Moment(None)


def frame_at(run: Run, moment: Moment) -> Frame:
    return Frame.of(run.truth) if moment.sweep is None else run.frame(moment.sweep, moment.backups)


def last_step(run: Run) -> int:
    """The step of the true values."""
    return run.length * len(run.order) + 1


def step_of(run: Run, moment: Moment) -> int:
    if moment.sweep is None:
        return last_step(run)
    n = len(run.order)
    return moment.sweep * n if moment.backups is None else (moment.sweep - 1) * n + moment.backups


def moment_at(run: Run, step: int) -> Moment:
    """Past the sweeps that are known so far, this holds at the last of them."""
    if step >= last_step(run) and run.ending is not None:
        return SOLVED
    step = min(step, last_step(run) - 1)
    if step <= 0:
        return START
    sweep, backup = divmod(step - 1, len(run.order))
    return Moment(sweep + 1, backup + 1)


def after_steps(run: Run, moment: Moment, steps: int) -> Moment:
    return (
        moment if moment == SOLVED and steps > 0 else moment_at(run, step_of(run, moment) + steps)
    )


def after_sweeps(run: Run, moment: Moment, sweeps: int) -> Moment:
    """The end of a later or earlier sweep. A sweep that is under way counts as the first."""
    n, step = max(len(run.order), 1), step_of(run, moment)
    sweep = step // n + sweeps if sweeps > 0 else -(-step // n) + sweeps
    reached = after_steps(run, moment, sweep * n - step)
    return Moment(reached.sweep)
