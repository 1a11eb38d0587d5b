"""From a checked Document to a Model."""

from fractions import Fraction
from functools import cache
from itertools import chain

import numpy as np

from mdpstudio.errors import InputError, ModelError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.document import Document
from mdpstudio.model.model import Model, offsets
from mdpstudio.model.observations import Sensor, Signals
from mdpstudio.model.problems import Kind
from mdpstudio.model.validation import Checked, discount_of
lazy from mdpstudio.model.rates import Rates

_LISTED = 10


def compile_model(checked: Checked) -> Model:
    """Raises ModelError, which lists the errors, if there are any; or else InputError, if it
    has no finite set of states that it moves among in steps."""
    require_valid(checked)
    if obstacle := not_finite_steps(checked.document):
        raise InputError(obstacle)
    return _table(checked)


def compile_rates(checked: Checked) -> Rates:
    require_valid(checked)
    return Rates(_table(checked))


def require_valid(checked: Checked) -> None:
    if checked.errors:
        raise ModelError("\n".join(_first_few([error.message for error in checked.errors])))


def not_finite_steps(document: Document) -> str:
    if document.regulator:
        return _("This needs a finite set of states, and a regulator's are continuous.")
    if document.rule:
        return _("This needs a finite set of states, and a rule's are endless.")
    return (
        _("This needs a model that moves in steps, and this one is in continuous time.")
        * document.continuous
    )


def _table(checked: Checked) -> Model:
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

    @cache
    def signals(state: int) -> Signals:
        return Signals(document, states[state])

    def seen(action: str, state: int) -> tuple[Fraction, ...]:
        return signals(state).distribution(action).probabilities or ()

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
        discount=discount_of(document),
        minimise=document.objective == "minimise",
        notices=tuple(_first_few(rounding)),
        policies=policies,
        exact_start=exact_start,
        sensor=Sensor(document.observations, seen) if document.observations else None,
    )


def _first_few(messages: list[str]) -> list[str]:
    if len(messages) <= _LISTED:
        return messages
    return [*messages[:_LISTED], _("And {n} more like these.").format(n=len(messages) - _LISTED)]
