"""Whether a chain is ergodic, and why, in words."""

import numpy as np

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.model import Model
from mdpstudio.solvers.bellman import Bellman
from mdpstudio.solvers.classes import Classes, classes_of
from mdpstudio.solvers.every_policy import Verdict
from mdpstudio.solvers.long_run import GTH_STATES, LongRun


def ergodicity(model: Model, classes: Classes) -> str:
    if classes.ergodic:
        return _("Ergodic: every state can reach every other, and the period is 1.")
    return _("Not ergodic: {reason}").format(reason=_fault(model, classes))


def every_policy(model: Model, verdict: Verdict) -> str:
    if verdict.witness is not None:
        classes = classes_of(Bellman.of(model).only(verdict.witness))
        text = _("Not every policy gives an ergodic chain. With one of them, {reason}")
        return text.format(reason=_fault(model, classes))
    if verdict.ergodic:
        return _("Every policy gives an ergodic chain: irreducible and aperiodic.")
    if verdict.irreducible:
        return _(
            "Every policy gives an irreducible chain. The model is too large to decide whether "
            "all are aperiodic."
        )
    return _("The model is too large to decide whether every policy gives an ergodic chain.")


def limits(numbers: LongRun | None, exact: bool) -> list[str]:
    if numbers is None:
        why = (
            _("the exact fractions grow too long")
            if exact
            else _("double precision cannot give them reliably for this chain")
        )
        text = _("Stationary distributions, absorption and steps are left out, because {reason}.")
        return [text.format(reason=why)]
    found = []
    if not numbers.by_elimination:
        text = _(
            "Past {n} states in a class, sparse methods stand in for GTH elimination. "
            "Probabilities are right to 1e-6, so a smaller one may show as 0."
        )
        found.append(text.format(n=GTH_STATES))
    if numbers.absorption is None:
        found.append(_("There are too many closed classes to list the chance of ending in each."))
    return found


def _fault(model: Model, classes: Classes) -> str:
    if len(classes.closed) == 1:
        text = _("the period is {d}: a state can recur only after a multiple of {d} steps.")
        return text.format(d=classes.period[0])
    closed = np.flatnonzero(classes.closed)
    inside = classes.label == closed[0]
    a, b = model.states[inside.argmax()], model.states[inside.argmin()]
    text = ngettext(
        '"{a}" cannot reach "{b}". There are {n} classes, of which {m} is closed.',
        '"{a}" cannot reach "{b}". There are {n} classes, of which {m} are closed.',
        len(closed),
    )
    return text.format(a=a, b=b, n=len(classes.closed), m=len(closed))
