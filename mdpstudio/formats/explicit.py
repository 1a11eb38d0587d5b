"""PRISM's and Storm's explicit files: a .tra, with labels, states and rewards beside it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from mdpstudio.errors import FileError
from mdpstudio.formats.checkers import side_files
from mdpstudio.formats.checkers.assembly import Parts, assembled
from mdpstudio.formats.checkers.family import (
    LABELS,
    PRISM_REWARDS,
    STATES,
    STORM_REWARDS,
    TRANSITIONS,
    Folder,
    ending_of,
)
from mdpstudio.formats.checkers.listing import opening
from mdpstudio.formats.checkers.transitions import TITLE, Transitions, read_transitions
from mdpstudio.formats.contents import Contents, Source, chosen, listed
from mdpstudio.i18n import _

_STORM = re.compile(
    r"\s*(dtmc|ctmc|mdp|ma)[ \t]*\n\s*[0-9]+[ \t]+[0-9]+[ \t]+[0-9.]", re.IGNORECASE
)
_TRANSITIONS_LINE = re.compile(r"[0-9][^,;]*|\w*(\s*#.*)?")
_SIDE_LINE = re.compile(r"[0-9][^,;]*|\(.*|")


def recognises(source: Source) -> bool:
    """PRISM's bare numbers could be any table, so then the file's name must say so."""
    top, ending = opening(source.head.split("\n")), ending_of(source.path)
    if ending == TRANSITIONS:
        return bool(source.head.strip() and _TRANSITIONS_LINE.fullmatch(top.first))
    if ending:
        return "DECLARATION" in top.comments or bool(_SIDE_LINE.fullmatch(top.first))
    return bool(_STORM.match(source.head)) or any(map(TITLE.match, top.comments))


def read(source: Source) -> Contents:
    folder, path, tag, notices = Folder(source.path), source.path, "", []
    if ending_of(path) in ("", TRANSITIONS):
        model = read_transitions(source)
    elif member := folder.member(path):
        path, tag = folder.models[member.stem], member.tag
        model = _named(source.beside(path), read_transitions)
        message = _("This file is a part of the model {name}, which is opened with it.")
        notices.append(message.format(name=path.name))
    else:
        raise FileError(
            _(
                "It is only a part of a PRISM or Storm model. Put it beside the model's .tra file,"
                " such as {name}, and open that."
            ).format(name=path.name[: -len(ending_of(path))] + TRANSITIONS)
        )
    family = folder.family(path)
    parts, plain = _with_rewards(source, model, family, tag), family.get("", {})
    if LABELS in plain:
        labels = _named(source.beside(plain[LABELS]), side_files.read_labels, parts.count)
        parts = replace(parts, labels={**parts.labels, **labels})
    if STATES in plain:
        values, legend = _named(source.beside(plain[STATES]), side_files.read_states, parts.count)
        parts = replace(parts, valuations=values, legend=legend)
    foreign = STORM_REWARDS if model.is_prism else PRISM_REWARDS
    if unread := [each[end].name for each in family.values() for end in foreign if end in each]:
        message = _(
            "{names} and {model} are of different programs, one PRISM and the other Storm. Export"
            " them together, or move the rewards away."
        )
        if not parts.reward_models or source.path.name in unread:
            raise FileError(message.format(names=listed(unread), model=path.name))
    return assembled(parts, [*notices, *model.notices])


def _with_rewards(
    source: Source, model: Transitions, family: Mapping[str, Mapping[str, Path]], opened: str
) -> Parts:
    """From the reward model that is picked, or else the one that was opened, or else the first."""
    of_states, of_arrows = endings = PRISM_REWARDS if model.is_prism else STORM_REWARDS
    groups = {
        tag: {ending: source.beside(paths[ending]) for ending in endings if ending in paths}
        for tag, paths in family.items()
        if not paths.keys().isdisjoint(endings)
    }
    if not groups:
        return model.parts
    names = [
        max(map(side_files.reward_name, files.values())) or tag or "default"
        for tag, files in groups.items()
    ]
    if len(set(names)) < len(names):
        names = [next(iter(files.values())).path.name for files in groups.values()]
    used = chosen(source, names)
    if not source.pick and opened in groups:
        used = list(groups).index(opened)
    parts, files = replace(model.parts, reward_models=names, used=used), [*groups.values()][used]
    if of_states in files:
        rewards = _named(files[of_states], side_files.read_state_rewards, model)
        parts = replace(parts, state_reward=rewards)
    if of_arrows in files:
        rewards = _named(files[of_arrows], side_files.read_transition_rewards, model)
        parts = replace(parts, reward=rewards)
    return parts


def _named[*Given, Result](
    file: Source, reader: Callable[[Source, *Given], Result], *given: *Given
) -> Result:
    """The registry names only the file that was opened."""
    try:
        return reader(file, *given)
    except FileError as error:
        message = _("The fault is in {name}. {reason}")
        raise FileError(message.format(name=file.path.name, reason=error)) from None
