"""An episode written out: its states, and its return as r + γ · r + γ² · r + ..."""

from fractions import Fraction
from itertools import groupby

from mdpstudio.i18n import _
from mdpstudio.model.model import Model
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.episodes import Episode
from mdpstudio.solvers.solution import Number
from mdpstudio.solvers.value_iteration import NOISE
from mdpstudio.teaching.atlas import Part
from mdpstudio.teaching.backups import exact_outcome, parallel_arrows
from mdpstudio.teaching.spans import (
    Digits,
    Line,
    Role,
    Span,
    abridged,
    equation,
    factor,
    formula,
    given,
    remarked,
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


def written_episode(
    model: Model, episode: Episode, most: int, words: str, is_broken: bool, exact: bool
) -> list[Line]:
    """An impossible episode has no return, and one that has not ended has only a part of one."""
    path = remarked(written_path(model, episode, most), words)
    if is_broken or not model.reward.any():
        return [path]
    total = written_return(model, episode, exact, most)
    has_ended = model.terminal[episode.states(model)[-1]]
    return [path, total if has_ended else remarked(total, _("so far"))]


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
        scale = [] if model.discount == 1 else [*scale, Span(" · ")]
        written.append(
            standing_for([*scale, factor(given(reward))] if t else [given(reward)], part)
        )
    total = abridged(written, " + ", len(terms))
    result = [Digits()(return_of(model, episode, exact), Role.RESULT)]
    return equation(formula("G"), *([total, result] if len(terms) > 1 else [result]))


def written_path(model: Model, episode: Episode, most_steps: int) -> Line:
    """An arrow that is taken again and again is written once, with its count."""
    line = [Span(model.states[episode.start], Role.NAME)]
    for number, (arrow, repeats) in enumerate(groupby(episode.arrows)):
        if number == most_steps:
            return [
                *line,
                Span(" → … → "),
                Span(model.states[episode.states(model)[-1]], Role.NAME),
            ]
        row, times = int(model.row_of[arrow]), len(list(repeats))
        step = [Span(" → "), Span(model.states[model.target[arrow]], Role.NAME)]
        if times > 1:
            step.insert(0, Span(f" ×{times}"))
        if model.actions[row]:
            step = [Span(" ("), Span(model.actions[row], Role.NAME), Span(")"), *step]
        line += standing_for(step, Part(row, arrow))
    return line


def likelihood(policy: Policy, episode: Episode) -> str:
    """How likely the episode is from its first state, in words."""
    model, chance = policy.model, 1.0
    for arrow in episode.arrows:
        row = int(model.row_of[arrow])
        if not policy.taken[row]:
            text = _('The model allows it, but this policy never takes "{action}" in "{state}".')
            return text.format(action=model.actions[row], state=model.states[model.owner[row]])
        # Parallel arrows that pay the same are one and the same step.
        alike = [a for a in parallel_arrows(model, arrow) if model.reward[a] == model.reward[arrow]]
        chance *= model.probability[alike].sum() * policy.chances()[row]
    if not chance:
        return _("Its probability is below 1e−308.")
    p = Digits.showing([chance])(float(chance))
    text = _("Its probability is about {p}.") if p.is_rounded else _("Its probability is {p}.")
    return text.format(p=p.text)


def _terms(model: Model, episode: Episode, most: int) -> list[tuple[Fraction, Part | None]]:
    terms: list[tuple[Fraction, Part | None]] = []
    for arrow in episode.arrows[:most]:
        terms.append((exact_outcome(model, arrow).reward, Part(int(model.row_of[arrow]), arrow)))
    last = episode.states(model)[-1]
    if model.terminal[last] and model.r[row := int(model.first_row[last])]:
        terms.append((model.exact_row(row).r, Part(row)))
    return terms[:most]
