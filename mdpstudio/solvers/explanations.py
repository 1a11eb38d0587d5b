"""One sentence for each result that would otherwise puzzle."""

import numpy as np

from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.numerals import bound_text, rounded
from mdpstudio.solvers.solution import Loop

_NAMED = 4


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
            states = ", ".join(names[:_NAMED]) + (", …" if len(names) > _NAMED else "")
            gain, total = rounded(loop.gain, 4), rounded(sign * np.inf)
            sentences.append(text.format(states=states, gain=gain, total=total))
    return sentences


def tolerance_missed(bound: float, tolerance: float) -> list[str]:
    if bound <= tolerance:
        return []
    text = _("Double precision cannot prove an error of {tolerance} here; the bound is {bound}.")
    return [text.format(tolerance=rounded(tolerance), bound=bound_text(bound))]
