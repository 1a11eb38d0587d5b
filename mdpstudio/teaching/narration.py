"""The words that go with a frame: where the run is, and what needs explaining."""

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.numerals import bound_text, short_text
from mdpstudio.solvers.run import Run
from mdpstudio.teaching.readout import Readout


def headline(readout: Readout, run: Run | None = None) -> str:
    frame = readout.frame
    if frame.sweep is None:
        if run is None:
            return _("The true values")
        if run.converged_at is None:
            return _("Solved")
        text = ngettext("Solved in {k} sweep", "Solved in {k} sweeps", run.converged_at)
        return text.format(k=run.converged_at)
    if frame.sweep == 0:
        return _("Before the first sweep")
    if frame.state is None:
        return _("After sweep {k}").format(k=frame.sweep)
    name = readout.model.states[frame.state]
    return _("Sweep {k}, backing up {state}").format(k=frame.sweep, state=name)


def setting(readout: Readout) -> str:
    """What the numbers depend on, for views that show no controls."""
    parts = [f"γ = {short_text(readout.model.discount)}"]
    if readout.frame.sweep:
        parts.insert(0, _("in place") if readout.frame.in_place else _("synchronous"))
    if readout.solution.chosen_rows is None:
        parts.append(_("uniform random policy"))
    return " · ".join(parts)


def accuracy(readout: Readout) -> str:
    bound = readout.frame.error_bound
    if bound == float("inf"):
        return _("No error bound holds")
    if readout.frame.sweep is None and bound:
        return _("The true values, proven to within {bound}").format(bound=bound_text(bound))
    if readout.frame.sweep is None:
        return _("The true values, exactly")
    if bound == 0:
        return _("Exact: the proven error is 0")
    return _("Proven error: at most {bound}").format(bound=bound_text(bound))


def explanations(readout: Readout, run: Run) -> list[str]:
    if not run.model.reward.any():
        return [
            _("Nothing pays a reward, so every value is 0. Double-click a state to give it one.")
        ]
    warning = [run.warning()] if run.warning() else []
    if readout.frame.sweep is not None:
        return [*warning, *run.model.notices]
    # Once the infinite values are on show, their loop is explanation enough.
    return [*run.truth.notices, *([] if run.truth.loops else warning)]
