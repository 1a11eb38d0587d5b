"""From a checked Document to a Model."""

from fractions import Fraction
from itertools import chain

import numpy as np

from mdpstudio.errors import ModelError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.model import Model, offsets
from mdpstudio.model.problems import Kind
from mdpstudio.model.validation import Checked, read_discount

_LISTED = 10


def compile_model(checked: Checked) -> Model:
    """Raises ModelError, which lists the errors, if there are any."""
    if checked.errors:
        raise ModelError("\n".join(_first_few([error.message for error in checked.errors])))
    document = checked.document
    keys = list(document.states)
    states = [document.states[key] for key in keys]
    rows = [row for key in keys for row in checked.reports[key].rows]
    index = np.zeros(document.states.next_key, np.intp)
    index[keys] = np.arange(len(keys))
    start = np.zeros(len(keys))
    texts = checked.start_texts
    chances = texts and read_distribution(tuple(texts.values()), document.scope).probabilities
    exact_start = dict(zip(index[list(texts)].tolist(), chances or (), strict=True))
    start[list(exact_start)] = list(exact_start.values())
    rounding = [problem.message for problem in checked.problems if problem.kind is Kind.ROUNDING]
    policies: dict[str, dict[int, tuple[Fraction, ...]]] = {name: {} for name in document.policies}
    for state, key in enumerate(keys if policies else ()):
        for name, chances in checked.reports[key].policies:
            policies[name][state] = chances
    return Model(
        states=tuple([state.name for state in states]),
        terminal=np.array([state.terminal for state in states]),
        start=start,
        first_row=offsets([len(checked.reports[key].rows) for key in keys]),
        actions=tuple([row.action for row in rows]),
        r=np.array([row.r for row in rows]),
        first_arrow=offsets([len(row.targets) for row in rows]),
        target=index[np.fromiter(chain.from_iterable([row.targets for row in rows]), np.intp)],
        probability=np.fromiter(chain.from_iterable([row.probabilities for row in rows]), float),
        reward=np.fromiter(chain.from_iterable([row.rewards for row in rows]), float),
        exact_row=lambda row: rows[row].exact,
        discount=read_discount(document.discount, document.scope),
        minimise=document.objective == "minimise",
        notices=tuple(_first_few(rounding)),
        policies=policies,
        exact_start=exact_start,
    )


def _first_few(messages: list[str]) -> list[str]:
    if len(messages) <= _LISTED:
        return messages
    return [*messages[:_LISTED], _("And {n} more like these.").format(n=len(messages) - _LISTED)]
