"""The .mdp file: JSON with one line for each state, action and arrow."""

import json
import re
from collections.abc import Sequence
from functools import cache, partial
from typing import NoReturn

import msgspec
from msgspec.structs import replace

from mdpstudio.errors import FileError, InputError
from mdpstudio.formats.contents import broken
from mdpstudio.formats.mdp_extensions import extended, extension_records
from mdpstudio.formats.mdp_scenes import read_scenes
from mdpstudio.formats.mdp_schema import (
    FORMAT,
    VERSION,
    ActionRecord,
    ArrowRecord,
    ChoiceRecord,
    MdpFile,
    NoteRecord,
    ParameterRecord,
    Point,
    StateRecord,
    at_entry,
    typed,
)
from mdpstudio.i18n import _
from mdpstudio.model.document import Action, Arrow, Document, Note, State
from mdpstudio.model.grid import MOVES, Grid
from mdpstudio.model.limits import MOST_POLICIES
from mdpstudio.model.literals import may_vanish
from mdpstudio.model.names import action_name, clean_text, note_text, policy_name, state_name
from mdpstudio.model.parameters import Parameter, parameter_name
from mdpstudio.model.slots import Slots
lazy from mdpstudio.formats.mdp_grid import grid_records, read_grid
lazy from mdpstudio.model.grid_states import cell_name, grid_state


class _Header(msgspec.Struct):
    format: object = None
    version: object = None


class _Assembly:
    """Puts the flat records together into the nested shape of a Document."""

    def __init__(self) -> None:
        self.keys: dict[str, int] = {}
        self.states: list[State] = []
        self.arrows: list[dict[str, list[Arrow]]] = []
        self.actions: dict[tuple[int, str], Action] = {}  # Only those with more than a name.

    def add_state(self, state: State) -> int:
        self.keys[state.name] = key = len(self.states)
        self.states.append(state)
        self.arrows.append({})
        return key

    def add_arrow(self, state: int, action: str, arrow: Arrow) -> None:
        self.arrows[state].setdefault(action, []).append(arrow)

    def finished(self) -> Slots[State]:
        def action(key: int, name: str, arrows: list[Arrow]) -> Action:
            given = self.actions.get((key, name))
            return replace(given, arrows=tuple(arrows)) if given else Action(name, tuple(arrows))

        return Slots(
            replace(state, actions=tuple([action(key, *row) for row in self.arrows[key].items()]))
            for key, state in enumerate(self.states)
        )


def recognises(text: str) -> bool:
    """By its first field too, so that one with a remark above it is told where the fault is."""
    return text[:4096].lstrip().startswith("{") or f'"format": "{FORMAT}"' in text[:4096]


def read(text: str) -> Document:
    file = _decoded(text)
    assembly = _Assembly()
    policies: dict[str, None] = {}
    place = "", 0

    @cache
    def key_of(name: str) -> int:
        if clean_text(name) not in assembly.keys:
            raise InputError(_('There is no state "{name}".').format(name=name))
        return assembly.keys[clean_text(name)]

    grid = _grid(file, assembly)
    parameters: dict[str, Parameter] = {}
    notes = []
    try:
        for index, each in enumerate(file.parameters):
            place, name = ("parameters", index), each.name
            if parameter_name(name) in parameters:
                raise InputError(_('Two parameters are named "{name}".').format(name=name))
            texts = map(typed, (each.value, each.low, each.high))
            parameters[parameter_name(name)] = Parameter(parameter_name(name), *texts)
        for index, note in enumerate(file.notes):
            place = "notes", index
            notes.append(Note(note_text(note.text), complex(*note.position)))
        for index, state in enumerate(file.states):
            place = "states", index
            if state_name(state.name) in assembly.keys:
                raise InputError(_('Two states are named "{name}".').format(name=state.name))
            assembly.add_state(_state(state))
        for index, arrow in enumerate(file.arrows):
            place = "arrows", index
            if (arrow.probability if file.time == "continuous" else arrow.rate) != "":
                raise InputError(
                    _(
                        'An arrow has a "rate" if "time" is "continuous", and otherwise a '
                        '"probability".'
                    )
                )
            numbers = typed(arrow.probability) + typed(arrow.rate), typed(arrow.reward)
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
            assembly.actions[key, name] = Action(name, (), typed(action.reward), dot, bend, label)
        for index, policy in enumerate(file.policies):
            place = "policies", index
            if policy_name(policy) in policies:
                raise InputError(_('Two policies are named "{name}".').format(name=policy))
            if index == MOST_POLICIES:
                raise InputError(_("A model can have at most {n:,} policies.").format(n=index))
            policies[policy_name(policy)] = None
        for index, choice in enumerate(file.choices):
            place = "choices", index
            if clean_text(choice.policy) not in policies:
                raise InputError(_('"{name}" is not among "policies".').format(name=choice.policy))
            _add_choice(assembly, key_of(choice.state), choice)
    except InputError as error:
        raise at_entry(*place, error) from None
    discount, title = typed(file.discount), clean_text(file.title)
    states = assembly.finished()
    if grid:
        keys = [key for key in range(grid.rows * grid.columns) if grid[key].is_state]
        made = {
            key: grid_state(grid, key, old) for key, old in zip(keys, states.values(), strict=True)
        }
        states = Slots[State]().updated(made)
    named = tuple(policies), tuple(parameters.values())
    scenes = read_scenes(file.scenes)
    document = Document(states, discount, file.objective, title, *named, Slots(notes), grid, scenes)
    return extended(document, file)


def write(document: Document) -> str:
    states, actions, arrows = [], [], []
    choices: dict[str, list[ChoiceRecord]] = {name: [] for name in document.policies}
    names = {key: state.name for key, state in document.states.items()}
    for state in document.states.values():
        start = False if state.start is None else state.start or True
        position, label = _pair(state.position), _pair(state.label)
        states.append(
            StateRecord(
                state.name, position, state.reward, state.terminal, start, label, state.colour
            )
        )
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
                    probability="" if document.continuous else arrow.probability,
                    rate=arrow.probability if document.continuous else "",
                    reward=arrow.reward,
                    bend=_pair(arrow.bend),
                    label=_pair(arrow.label),
                )
                for arrow in (() if document.grid else action.arrows)
            ]
    grid, cells = grid_records(document.grid) if document.grid else (None, [])
    parameters = [ParameterRecord(p.name, p.value, p.low, p.high) for p in document.parameters]
    notes = [
        NoteRecord(n.text, (n.position.real, n.position.imag)) for n in document.notes.values()
    ]
    is_new = choices or grid or parameters or notes or any(state.colour for state in states)
    chosen = [record for records in choices.values() for record in records]
    more = {
        name: _lines(each) if isinstance(each, list) else _line(each)
        for name, each in extension_records(document).items()
    }
    is_extended = (
        more
        or document.continuous
        or any(
            each.study or each.fully_observed or each.panel == "observations"
            for each in document.scenes
        )
    )
    timing = (
        {"time": "continuous", "discount_rate": document.discount}
        if document.continuous
        else {"discount": document.discount}
    )
    fields = {
        "format": _line(FORMAT),
        # The oldest that can hold the drawing.
        "version": _line(4 if is_extended else 3 if document.scenes else 2 if is_new else 1),
        "title": _line(document.title),
        **{name: _line(text) for name, text in timing.items()},
        "objective": _line(document.objective),
        **({"parameters": _lines(parameters)} if parameters else {}),
        **({"grid": _line(grid), "cells": _lines(cells)} if grid else {}),
        "states": _lines([] if grid else states),
        "actions": _lines(actions),
        "arrows": _lines(arrows),
        **({"policies": _lines(document.policies), "choices": _lines(chosen)} if choices else {}),
        **more,
        **({"notes": _lines(notes)} if notes else {}),
        **({"scenes": _lines(document.scenes)} if document.scenes else {}),
    }
    return "{\n" + ",\n".join(f'  "{name}": {text}' for name, text in fields.items()) + "\n}\n"


def _without_underflow(text: str) -> str:
    """A bare 1e-400 would be read as 0. In quotes it is kept, and is a problem with a place."""

    def quoted(token: re.Match[str]) -> str:
        vanishes = token[1] and not float(token[0]) and token[1].strip("-0.")
        return f'"{token[0]}"' if vanishes else token[0]

    tokens = r'"(?:[^"\\]|\\.)*+"|(-?[0-9.]+)(?:[eE][+-]?[0-9]+)?'
    return re.sub(tokens, quoted, text) if may_vanish(text) else text


def _decoded(text: str) -> MdpFile:
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise FileError(_('It is JSON, but lacks "format": "mdpstudio".'))
        if isinstance(header.version, int) and header.version > VERSION:
            message = _("It was saved by a newer MDP Studio (format version {n}). Please upgrade.")
            raise FileError(message.format(n=header.version))
        return msgspec.json.decode(_without_underflow(text), type=MdpFile)
    except msgspec.ValidationError as error:
        raise broken(error) from None
    except msgspec.DecodeError as error:
        raise _syntax_error(text, error) from None
    except RecursionError:
        raise broken(_("its brackets are nested too deeply")) from None


def _syntax_error(text: str, error: Exception) -> FileError:
    # msgspec counts bytes, but a person needs the line, which the slower json module gives.
    try:
        json.loads(text, parse_constant=partial(_not_finite, text))
    except json.JSONDecodeError as located:
        message = _("It is damaged at line {line}, column {column}: {reason}.")
        return FileError(
            message.format(line=located.lineno, column=located.colno, reason=located.msg)
        )
    except RecursionError, ValueError:
        pass
    return broken(error)


def _not_finite(text: str, word: str) -> NoReturn:
    """Python writes NaN and Infinity into JSON, where they have no place."""
    found = next(x for x in re.finditer(rf'"(?:[^"\\]|\\.)*+"|{word}', text) if x[0] == word)
    raise json.JSONDecodeError(_("{word} is not a number").format(word=word), text, found.start())


def _grid(file: MdpFile, assembly: _Assembly) -> Grid | None:
    """Its states are named in the assembly, so that policies can refer to them."""
    if file.grid is None:
        if file.cells:
            raise FileError(_('It has "cells" but no "grid".'))
        return None
    if file.states or file.arrows or file.actions:
        raise FileError(_("A grid makes its own states and arrows, so it must list none."))
    try:
        grid = read_grid(file.grid, file.cells)
    except InputError as error:
        raise FileError(str(error)) from None
    for key in [key for key in range(grid.rows * grid.columns) if grid[key].is_state]:
        number = assembly.add_state(State(cell_name(grid, key)))
        assembly.arrows[number] = {name: [] for name in MOVES if not grid[key].is_terminal}
    return grid


def _add_choice(assembly: _Assembly, key: int, record: ChoiceRecord) -> None:
    name, policy = action_name(record.action), clean_text(record.policy)
    if name not in assembly.arrows[key]:
        message = _('"{state}" has no action "{name}".')
        raise InputError(message.format(state=record.state, name=name))
    action = assembly.actions.get((key, name)) or Action(name, ())
    if action.chance(policy):
        raise InputError(_('The action "{name}" is listed twice.').format(name=name))
    assembly.actions[key, name] = action.with_chance(policy, typed(record.probability))


def _state(record: StateRecord) -> State:
    start = record.start
    return State(
        state_name(record.name),
        _point(record.position),
        typed(record.reward),
        record.terminal,
        None if start is False else "" if start is True else typed(start),
        label=_point(record.label),
        colour=record.colour,
    )


def _point(pair: Point | None) -> complex | None:
    return None if pair is None else complex(*pair)


def _pair(point: complex | None) -> Point | None:
    return None if point is None else (point.real, point.imag)


def _line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()


def _lines(records: Sequence[object]) -> str:
    return "[\n    " + ",\n    ".join(map(_line, records)) + "\n  ]" if records else "[]"
