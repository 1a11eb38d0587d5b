"""An episode as people type it: `C1 FB FB C1 (Study) C2 Sleep`, and where it breaks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import starmap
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

_BETWEEN = re.compile(r"(?:[\s,;→]|-+>)*")
_WORD = re.compile(r"(?:(?!-+>)[^\s,;→(])+")
_ENDS = re.compile(r"(?=$|[\s,;→(]|-+>)")
_MOST_NAMED = 4
_MOST_SHORTENED = 40


class Typed(NamedTuple):
    episode: Episode | None  # As far as it is possible.
    fault: str = ""


class _Word(NamedTuple):
    text: str
    bracketed: bool = False


def read_episode(model: Model, text: str) -> Typed:
    """States, with an action in brackets where it is needed; or states and actions in turn."""
    words = list(_words(model, clean_text(text)))
    typed = _followed(model, words)
    if typed.fault and model.has_actions and not any(word.bracketed for word in words):
        in_turn = _followed(model, [_Word(w.text, i % 2 == 1) for i, w in enumerate(words)])
        if len(words) % 2 == 0 and not in_turn.fault:
            in_turn = in_turn._replace(
                fault=_("It ends with an action. Add the state it leads to.")
            )
        if 2 * _steps(in_turn) > _steps(typed):
            return in_turn
    return typed


def extended_text(atlas: Atlas, text: str, clicked: Ref) -> str:
    """The text after a click on a state or an arrow. A step that broke is replaced."""
    model, state = atlas.model, atlas.index[clicked.state]
    episode = read_episode(model, text).episode
    parts = [model.states[episode.start]] if episode else []
    parts += [step_text(model, arrow) for arrow in (episode.arrows if episode else ())]
    first, last = model.first_arrow[model.first_row[state : state + 2]].tolist()
    arrows = [arrow for arrow in range(first, last) if atlas.arrow_ref(arrow) == clicked]
    if episode is None or not arrows or episode.states(model)[-1] != state:
        parts.append(model.states[state])
    return ", ".join([*parts, *[step_text(model, arrow) for arrow in arrows]])


def step_text(model: Model, arrow: int) -> str:
    """What to type for one more step: no more than is needed to tell it from the others."""
    state, target = int(model.source[arrow]), int(model.target[arrow])
    row, name = int(model.row_of[arrow]), model.states[target]
    rivals = _arrows_between(model, state, target)
    hints = [model.actions[row]] * any(model.row_of[each] != row for each in rivals)
    if any(model.row_of[a] == row and _reward(model, a) != _reward(model, arrow) for a in rivals):
        hints.append(exact_text(_reward(model, arrow)))
    return f"({': '.join(hints)}) {name}" if hints else name


@lru_cache(maxsize=1)
def short_names(names: tuple[str, ...]) -> Sequence[str]:
    """For a narrow list. Each can be typed in an episode, and means its own state alone."""

    def shortened(index: int, name: str) -> str:
        words = re.findall(r"\d+|[^\W\d]+", name)
        initials = "".join(word if word.isdigit() else word[0] for word in words)
        for short in [initials] * (len(words) > 1) + [name[:3], name[:4]]:
            with suppress(InputError):
                if len(name) > 5 and short.isalnum() and _meant(short, names, "") == index:
                    return short
        return name

    return names if len(names) > _MOST_SHORTENED else list(starmap(shortened, enumerate(names)))


def _steps(typed: Typed) -> int:
    return len(typed.episode.arrows) if typed.episode else 0


def _words(model: Model, text: str) -> Iterator[_Word]:
    """The longest name wins, so names may hold spaces, commas and brackets."""
    names = {name.casefold() for name in {*model.states, *model.actions}}
    place = 0
    while (place := _BETWEEN.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        ends = [m.start() for m in _ENDS.finditer(text[: place + LONGEST_NAME + 2], place + 1)]
        end = next((end for end in ends[::-1] if text[place:end].casefold() in names), None)
        if end is None and text[place] == "(":
            closes = [m.start() for m in re.finditer(r"\)", text[place : place + 2 * LONGEST_NAME])]
            named = [c for c in closes if text[place + 1 : place + c].casefold() in names]
            end = place + (named or closes or [len(text) - place])[0]
            yield _Word(text[place + 1 : end].strip(), bracketed=True)
            end += 1
        else:
            end = end or _WORD.match(text, place).end()  # type: ignore[union-attr]
            yield _Word(text[place:end])
        place = end


def _followed(model: Model, words: Sequence[_Word]) -> Typed:
    episode, here, hint = None, -1, ""
    try:
        for word in words:
            if word.bracketed:
                hint = word.text
                continue
            state = _meant(word.text, model.states, _('There is no state "{name}".'))
            if episode is None:
                episode = Episode(state)
            else:
                episode = Episode(
                    episode.start, (*episode.arrows, _arrow(model, here, state, hint))
                )
            here, hint = state, ""
    except InputError as error:
        if episode is None:
            return Typed(None, str(error))
        text = _("It breaks at step {n}. {reason}")
        return Typed(episode, text.format(n=len(episode.arrows) + 1, reason=error))
    return Typed(episode)


def _meant(word: str, names: Sequence[str], missing: str) -> int:
    """The name itself; or in another case; or the only one that it abbreviates, as C1 or FB."""
    if word in names:
        return names.index(word)
    folded = word.casefold()

    def abbreviates(name: str) -> bool:
        letters = iter(name.casefold())
        digits = re.findall(r"\d+", folded)
        same_number = not digits or digits == re.findall(r"\d+", name)
        return (
            name[:1].casefold() == folded[:1] and same_number and all(c in letters for c in folded)
        )

    found = [i for i, name in enumerate(names) if name.casefold() == folded]
    found = found or [i for i, name in enumerate(names) if abbreviates(name)]
    if len(found) > 1:
        text = _('"{name}" could be {names}.')
        raise InputError(text.format(name=word, names=_either([names[i] for i in found])))
    if not found:
        raise InputError(missing.format(name=word))
    return found[0]


def _arrow(model: Model, state: int, target: int, hint: str) -> int:
    names = {"state": model.states[state], "target": model.states[target]}
    if model.terminal[state]:
        raise InputError(_('"{state}" is terminal, so the episode ends there.').format(**names))
    arrows, rows = _arrows_between(model, state, target), model.rows(state)
    if not arrows:
        raise InputError(_('No arrow leads from "{state}" to "{target}".').format(**names))
    actions = model.actions[rows.start : rows.stop]
    action, _colon, reward = hint.rpartition(":")
    if hint in actions or not is_number(reward.strip()):
        action, reward = hint, ""
    if action:
        row = rows[_meant(action.strip(), actions, _('There is no action "{name}" there.'))]
        arrows = [arrow for arrow in arrows if model.row_of[arrow] == row]
    if reward:
        arrows = [arrow for arrow in arrows if _reward(model, arrow) == evaluate(reward.strip())]
    if not arrows:
        text = _('({hint}) does not lead from "{state}" to "{target}".')
        raise InputError(text.format(hint=hint, **names))
    ways = list(dict.fromkeys(step_text(model, arrow) for arrow in arrows))
    if len(ways) > 1:
        text = _('Several arrows lead from "{state}" to "{target}". Write {ways}.')
        raise InputError(text.format(ways=_either(ways), **names))
    return arrows[0]


def _arrows_between(model: Model, state: int, target: int) -> list[int]:
    first, last = model.first_arrow[model.first_row[state : state + 2]].tolist()
    return [arrow for arrow in range(first, last) if model.target[arrow] == target]


def _reward(model: Model, arrow: int) -> Fraction:
    row = int(model.row_of[arrow])
    return model.exact_row(row).rewards[arrow - int(model.first_arrow[row])]


def _either(names: list[str]) -> str:
    quoted = [f'"{name}"' for name in names[:_MOST_NAMED]] + ["…"] * (len(names) > _MOST_NAMED)
    return _("{others} or {last}").format(others=", ".join(quoted[:-1]), last=quoted[-1])
