"""An episode as people type it: `C1 FB FB C1 (Study) C2 Sleep`, and where it breaks."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.document import Ref
from mdpstudio.model.expressions import evaluate, is_number
from mdpstudio.model.model import Model
from mdpstudio.model.names import LONGEST_NAME, clean_text
from mdpstudio.model.numerals import exact_text
from mdpstudio.solvers.episodes import Episode
from mdpstudio.teaching.atlas import Atlas
lazy from mdpstudio.teaching.abbreviations import Names, either
lazy from mdpstudio.teaching.backups import exact_outcome

_BETWEEN = re.compile(r"[\s,;→，、；]|-+>")
_WORD_END = re.compile(r"$|[\s,;→，、；(（]|-+>")


class Typed(NamedTuple):
    episode: Episode | None  # As far as it is possible.
    fault: str = ""

    @property
    def steps(self) -> int:
        return len(self.episode.arrows) if self.episode else 0


class _Word(NamedTuple):
    text: str
    is_hint: bool = False  # It tells arrows apart: an action, a reward, or "action: reward".


def read_episode(model: Model, text: str) -> Typed:
    """States, with an action in brackets where it is needed; or states and actions in turn."""
    words = list(_words(model, clean_text(text)))
    typed = _followed(model, words)
    if typed.fault and model.has_actions and not any(word.is_hint for word in words):
        in_turn = _followed(model, [_Word(w.text, i % 2 == 1) for i, w in enumerate(words)])
        if 2 * in_turn.steps > typed.steps:
            return in_turn
    return typed


def extended_text(atlas: Atlas, text: str, clicked: Ref) -> str:
    """The text after a click on a state or an arrow. A step that broke is replaced."""
    model, state = atlas.model, atlas.index[clicked.state]
    episode = read_episode(model, text).episode
    parts = step_texts(model, episode) if episode else []
    arrows = [arrow for arrow in model.arrows_from(state) if atlas.arrow_ref(arrow) == clicked]
    if episode is None or not arrows or episode.states(model)[-1] != state:
        parts.append(model.states[state])
    return ", ".join([*parts, *[step_text(model, arrow) for arrow in arrows]])


def step_texts(model: Model, episode: Episode) -> list[str]:
    return [model.states[episode.start], *[step_text(model, arrow) for arrow in episode.arrows]]


def step_text(model: Model, arrow: int) -> str:
    """What to type for one more step: no more than is needed to tell it from the others."""
    row, name = int(model.row_of[arrow]), model.states[model.target[arrow]]
    rivals = _arrows_between(model, int(model.source[arrow]), int(model.target[arrow]))
    hints = [model.actions[row]] * any(model.row_of[each] != row for each in rivals)
    if any(model.row_of[a] == row and _reward(model, a) != _reward(model, arrow) for a in rivals):
        hints = [*filter(None, [model.actions[row]]), exact_text(_reward(model, arrow))]
    return f"({': '.join(hints)}) {name}" if hints else name


@lru_cache(maxsize=1)
def _names(model: Model) -> tuple[Names, Names]:
    return Names(model.states), Names(list(dict.fromkeys(model.actions)))


def _words(model: Model, text: str) -> Iterator[_Word]:
    """The longest name wins, so names may hold spaces, commas, arrows and brackets."""
    (states, actions), place = _names(model), 0
    while place < len(text):
        reach = place + 2 * LONGEST_NAME
        ends = [found.start() for found in _WORD_END.finditer(text, place + 1, reach)]
        end = next(
            (i for i in ends[::-1] if text[place:i] in states or text[place:i] in actions), 0
        )
        if not end and (between := _BETWEEN.match(text, place)):
            place = between.end()
        elif not end and text[place] in "(（":
            closes = [i for i in range(place, min(reach, len(text))) if text[i] in ")）"]
            named = [i for i in closes if _split(text[place + 1 : i], actions)[0] in actions]
            end = (named or closes or [len(text)])[0]
            yield _Word(text[place + 1 : end].strip(), is_hint=True)
            place = end + 1
        else:
            start, place = place, end or ends[0]
            yield _Word(text[start:place])


def _split(hint: str, actions: Names) -> tuple[str, str]:
    """The action and the reward, of which either may be empty."""
    action, _colon, reward = map(str.strip, hint.replace("：", ":").rpartition(":"))
    return (hint, "") if hint in actions or not is_number(reward) else (action, reward)


def _followed(model: Model, words: Sequence[_Word]) -> Typed:
    states, actions = _names(model)
    visited: list[int] = []
    arrows: list[int] = []
    hint = fault = ""
    try:
        for word in words:
            is_action = word.text in actions and word.text not in states
            if visited and not hint and (word.is_hint or is_action):
                hint = word.text
                continue
            state = states.meant(word.text, _('There is no state "{name}".'))
            if visited:
                arrows.append(_arrow(model, visited[-1], state, hint))
            visited, hint = [*visited[:1], state], ""
        if hint:
            raise InputError(_('"{name}" must be followed by a state.').format(name=hint))
    except InputError as error:
        text = _("It breaks at step {n}. {reason}") if visited else "{reason}"
        fault = text.format(n=len(arrows) + 1, reason=error)
    return Typed(Episode(visited[0], tuple(arrows)) if visited else None, fault)


def _arrow(model: Model, state: int, target: int, hint: str) -> int:
    names = {"state": model.states[state], "target": model.states[target]}
    if model.terminal[state]:
        raise InputError(_('"{state}" is terminal, so the episode ends there.').format(**names))
    arrows, rows = _arrows_between(model, state, target), model.rows(state)
    if not arrows:
        raise InputError(_('No arrow leads from "{state}" to "{target}".').format(**names))
    actions = Names(model.actions[rows.start : rows.stop])
    action, reward = _split(hint, actions)
    if action:
        row = rows[actions.meant(action, _('There is no action "{name}" there.'))]
        arrows = [arrow for arrow in arrows if model.row_of[arrow] == row]
    if reward:
        arrows = [arrow for arrow in arrows if _reward(model, arrow) == evaluate(reward)]
    if not arrows:
        text = _('({hint}) does not lead from "{state}" to "{target}".')
        raise InputError(text.format(hint=hint, **names))
    ways = list(dict.fromkeys(step_text(model, arrow) for arrow in arrows))
    if len(ways) > 1:
        text = _('Several arrows lead from "{state}" to "{target}". Write {ways}.')
        raise InputError(text.format(ways=either(ways), **names))
    return arrows[0]


def _arrows_between(model: Model, state: int, target: int) -> list[int]:
    return [arrow for arrow in model.arrows_from(state) if model.target[arrow] == target]


def _reward(model: Model, arrow: int) -> Fraction:
    """As it is drawn on the arrow and its action: without the state's own."""
    return exact_outcome(model, arrow).reward - model.exact_row(int(model.row_of[arrow])).of_state
