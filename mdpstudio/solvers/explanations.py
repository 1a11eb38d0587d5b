"""One sentence for each result that would otherwise puzzle."""

from collections.abc import Sequence

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import bound_text, rounded
from mdpstudio.solvers.solution import Loop

_NAMED = 4


def some_names(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")


def endless_loops(model: Model, loops: tuple[Loop, ...]) -> list[str]:
    """Why values are +∞, and why −∞, each by the first loop of that sign."""
    sentences = []
    for sign in (1, -1):
        for loop in [loop for loop in loops if np.sign(loop.gain) == sign][:1]:
            if model.minimise:
                text = _(
                    "The loop through {states} costs {gain} a step on average and never ends, so "
                    "at discount 1 the total is {total}."
                )
            else:
                text = _(
                    "The loop through {states} pays {gain} a step on average and never ends, so "
                    "at discount 1 the total is {total}."
                )
            names = [model.states[s] for s in np.unique(model.owner[loop.rows])[: _NAMED + 1]]
            states = some_names(names)
            gain, total = rounded(loop.gain, 4), rounded(sign * np.inf)
            sentences.append(text.format(states=states, gain=gain, total=total))
    if sentences and model.has_choices:
        sentences[-1] += " " + _("Average reward can still compare the policies.")
    return sentences


def tolerance_missed(bound: float, tolerance: float) -> list[str]:
    if bound <= tolerance:
        return []
    text = _("Double precision cannot prove an error of {tolerance} here; the bound is {bound}.")
    return [text.format(tolerance=rounded(tolerance), bound=bound_text(bound))]


def too_costly() -> str:
    return _("The exact fractions of this model grow too long to compute. Leave them off.")


def unreliable(average: bool) -> str:
    reason = _(
        "This model cannot be solved reliably {how}: double precision proves too little, and it "
        "is too large for exact fractions. Use a discount such as 0.9999."
    )
    return reason.format(how=_("for average reward") if average else _("at this discount"))
