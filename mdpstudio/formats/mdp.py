"""The .mdp file: JSON with one line for each state, action and arrow."""

import json
from collections.abc import Sequence
from functools import cache

import msgspec

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.contents import Assembly, Contents
from mdpstudio.formats.mdp_schema import (
    FORMAT,
    VERSION,
    ActionRecord,
    ArrowRecord,
    ChoiceRecord,
    MdpFile,
    Number,
    Point,
    StateRecord,
)
from mdpstudio.i18n import _
from mdpstudio.model.document import Action, Arrow, Document, State
from mdpstudio.model.names import action_name, clean_text, policy_name, state_name


class _Header(msgspec.Struct):
    format: object = None
    version: object = None


def recognises(text: str) -> bool:
    return text[:4096].lstrip().startswith("{")


def read(text: str) -> Contents:
    file = _decoded(text)
    assembly = Assembly()
    policies: dict[str, None] = {}
    place = "", 0

    @cache
    def key_of(name: str) -> int:
        if clean_text(name) not in assembly.keys:
            raise InputError(_('There is no state "{name}".').format(name=name))
        return assembly.keys[clean_text(name)]

    try:
        for index, state in enumerate(file.states):
            place = "states", index
            if state_name(state.name) in assembly.keys:
                raise InputError(_('Two states are named "{name}".').format(name=state.name))
            assembly.add_state(_state(state))
        for index, arrow in enumerate(file.arrows):
            place = "arrows", index
            numbers = _text(arrow.probability), _text(arrow.reward)
            assembly.add_arrow(
                key_of(arrow.state),
                action_name(arrow.action),
                Arrow(key_of(arrow.next_state), *numbers, _point(arrow.bend), _point(arrow.label)),
            )
        for index, action in enumerate(file.actions):
            place = "actions", index
            key, name = key_of(action.state), action_name(action.name)
            if name not in assembly.arrows[key] or (key, name) in assembly.actions:
                message = _('The action "{name}" is listed twice, or has no arrows.')
                raise InputError(message.format(name=name))
            dot, bend, label = map(_point, (action.dot, action.bend, action.label))
            assembly.actions[key, name] = Action(name, (), _text(action.reward), dot, bend, label)
        for index, policy in enumerate(file.policies):
            place = "policies", index
            if policy_name(policy) in policies:
                raise InputError(_('Two policies are named "{name}".').format(name=policy))
            policies[policy_name(policy)] = None
        for index, choice in enumerate(file.choices):
            place = "choices", index
            if clean_text(choice.policy) not in policies:
                raise InputError(_('"{name}" is not among "policies".').format(name=choice.policy))
            _add_choice(assembly, key_of(choice.state), choice)
    except InputError as error:
        message = _('Entry {n} of "{list}": {reason}')
        raise FileError(message.format(n=place[1] + 1, list=place[0], reason=error)) from None
    discount, title = _text(file.discount), clean_text(file.title)
    return Contents(Document(assembly.finished(), discount, file.objective, title, tuple(policies)))


def write(document: Document) -> str:
    states, actions, arrows = [], [], []
    choices: dict[str, list[ChoiceRecord]] = {name: [] for name in document.policies}
    names = {key: state.name for key, state in document.states.items()}
    for state in document.states.values():
        start = False if state.start is None else state.start or True
        position, label = _pair(state.position), _pair(state.label)
        states.append(StateRecord(state.name, position, state.reward, state.terminal, start, label))
        for action in state.actions:
            points = [_pair(point) for point in (action.dot, action.bend, action.label)]
            if action.reward or any(points):
                actions.append(ActionRecord(state.name, action.name, action.reward, *points))
            for policy, text in action.chances:
                choices[policy].append(ChoiceRecord(policy, state.name, action.name, text))
            arrows += [
                ArrowRecord(
                    state=state.name,
                    action=action.name,
                    next_state=names[arrow.target],
                    probability=arrow.probability,
                    reward=arrow.reward,
                    bend=_pair(arrow.bend),
                    label=_pair(arrow.label),
                )
                for arrow in action.arrows
            ]
    fields = {
        "format": _line(FORMAT),
        "version": _line(VERSION if choices else 1),  # The oldest that can hold the drawing.
        "title": _line(document.title),
        "discount": _line(document.discount),
        "objective": _line(document.objective),
        "states": _lines(states),
        "actions": _lines(actions),
        "arrows": _lines(arrows),
    }
    if choices:
        fields["policies"] = _lines(document.policies)
        fields["choices"] = _lines([record for records in choices.values() for record in records])
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in fields.items()) + "\n}\n"


def _decoded(text: str) -> MdpFile:
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise FileError(_('It is JSON, but lacks "format": "mdpstudio".'))
        if isinstance(header.version, int) and header.version > VERSION:
            message = _("It was saved by a newer MDP Studio (format version {n}). Please upgrade.")
            raise FileError(message.format(n=header.version))
        return msgspec.json.decode(text, type=MdpFile)
    except msgspec.ValidationError as error:
        raise FileError(_("It is damaged: {reason}.").format(reason=error)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise FileError(_syntax_error(text, error)) from None


def _syntax_error(text: str, error: Exception) -> str:
    # msgspec counts bytes, but a person needs the line, which the slower json module gives.
    try:
        json.loads(text)
    except json.JSONDecodeError as located:
        message = _("It is damaged at line {line}, column {column}: {reason}.")
        return message.format(line=located.lineno, column=located.colno, reason=located.msg)
    except (RecursionError, ValueError):
        pass
    return _("It is damaged: {reason}.").format(reason=error)


def _add_choice(assembly: Assembly, key: int, record: ChoiceRecord) -> None:
    name, policy = action_name(record.action), clean_text(record.policy)
    if name not in assembly.arrows[key]:
        message = _('"{state}" has no action "{name}".')
        raise InputError(message.format(state=record.state, name=name))
    action = assembly.actions.get((key, name)) or Action(name, ())
    if action.chance(policy):
        raise InputError(_('The action "{name}" is listed twice.').format(name=name))
    assembly.actions[key, name] = action.with_chance(policy, _text(record.probability))


def _state(record: StateRecord) -> State:
    start = record.start
    return State(
        state_name(record.name),
        _point(record.position),
        _text(record.reward),
        record.terminal,
        None if start is False else "" if start is True else _text(start),
        label=_point(record.label),
    )


def _text(number: Number) -> str:
    return clean_text(str(number))


def _point(pair: Point | None) -> complex | None:
    return None if pair is None else complex(*pair)


def _pair(point: complex | None) -> Point | None:
    return None if point is None else (point.real, point.imag)


def _line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _lines(records: Sequence[object]) -> str:
    return "[\n    " + ",\n    ".join(map(_line, records)) + "\n  ]" if records else "[]"
