"""An episode written out: its states, and its return as r + γ · r + γ² · r + ..."""

from fractions import Fraction

from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.episodes import Episode
from mdpstudio.solvers.solution import Number
from mdpstudio.solvers.value_iteration import NOISE
from mdpstudio.teaching.atlas import Part
from mdpstudio.teaching.spans import (
    Digits,
    Line,
    Role,
    Span,
    equation,
    factor,
    formula,
    given,
    joined,
    standing_for,
)

_LONGEST_EXACT = 300  # Steps.


def return_of(model: Model, episode: Episode, exact: bool) -> Number:
    gamma, rewards = float(model.discount), episode.rewards(model)
    if exact and len(rewards) <= _LONGEST_EXACT:
        total = Fraction(0)
        for reward, _part in reversed(_terms(model, episode, len(rewards))):
            total = reward + model.discount * total
        return total
    terms = [gamma**t * reward for t, reward in enumerate(rewards)]
    return 0.0 if abs(sum(terms)) <= NOISE * sum(map(abs, terms)) else sum(terms)


def written_return(model: Model, episode: Episode, exact: bool, most_terms: int) -> Line:
    gamma, terms = given(model.discount), _terms(model, episode, most_terms + 1)
    power = (
        gamma._replace(text=f"({gamma.text})")
        if not gamma.text.replace(".", "").isdigit()
        else gamma
    )
    written = []
    for t, (reward, part) in enumerate(terms[:most_terms]):
        scale = [gamma] if t == 1 else [power, Span(str(t), Role.SUPERSCRIPT)]
        term = [*scale, Span(" · "), factor(given(reward))] if t else [given(reward)]
        written.append(standing_for(term, part))
    total = joined(written + [[Span("…")]] * (len(terms) > most_terms), " + ")
    result = [Digits()(return_of(model, episode, exact), Role.RESULT)]
    return equation(formula("G"), *[total] * (len(terms) > 1), result)


def written_path(model: Model, episode: Episode, most_steps: int) -> Line:
    states, arrows = episode.states(model), episode.arrows[:most_steps]
    line = [Span(model.states[episode.start], Role.NAME)]
    for arrow, state in zip(arrows, states[1:], strict=False):
        step = [Span(" → "), Span(model.states[state], Role.NAME)]
        line += standing_for(step, Part(int(model.row_of[arrow]), arrow))
    if len(episode.arrows) > most_steps:
        line += [Span(" → … → "), Span(model.states[states[-1]], Role.NAME)]
    return line


def likelihood(policy: Policy, episode: Episode) -> str:
    """How likely the episode is from its first state, in words."""
    model, chance = policy.model, 1.0
    for arrow in episode.arrows:
        row = int(model.row_of[arrow])
        if not policy.taken[row]:
            text = _('The model allows it, but this policy never takes "{action}" in "{state}".')
            return text.format(action=model.actions[row], state=model.states[model.owner[row]])
        chance *= model.probability[arrow] * policy.chances()[row]
    if not chance:
        return _("Its probability is below 1e−308.")
    p = Digits.showing([chance])(float(chance))
    text = _("Its probability is about {p}.") if p.is_rounded else _("Its probability is {p}.")
    return text.format(p=p.text)


def _terms(model: Model, episode: Episode, most: int) -> list[tuple[Fraction, Part | None]]:
    terms: list[tuple[Fraction, Part | None]] = []
    for arrow in episode.arrows[:most]:
        row = int(model.row_of[arrow])
        terms.append(
            (model.exact_row(row).rewards[arrow - model.first_arrow[row]], Part(row, arrow))
        )
    last = episode.states(model)[-1]
    if model.terminal[last] and model.r[row := int(model.first_row[last])]:
        terms.append((model.exact_row(row).r, Part(row)))
    return terms[:most]
