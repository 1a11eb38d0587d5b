"""A part of a drawing as a drawing of its own, and its way into another."""

import re
from collections.abc import Collection, Set
from itertools import count

from msgspec.structs import replace

from mdpstudio.editing.history import Selection
from mdpstudio.model.document import NOTE, Action, Document, Ref, State, StateId
from mdpstudio.model.expressions import names_in
from mdpstudio.model.names import LONGEST_NAME
from mdpstudio.model.parameters import MOST_PARAMETERS
from mdpstudio.model.slots import Slots

_ROOM = 150  # Between two centres, for the states not to crowd each other.


def fragment(document: Document, refs: Collection[Ref]) -> Document:
    """The states with all their arrows. A target that is not among them is a name with no place."""
    states = {ref.state: document.states[ref.state] for ref in refs if ref.is_state}
    outside = {target for state in states.values() for target in state.targets} - states.keys()
    names = {name for state in states.values() for text in state.numbers for name in names_in(text)}
    for _depth in document.parameters:
        names |= {n for p in document.parameters if p.name in names for n in names_in(p.value)}
    states |= {key: State(document.states[key].name) for key in outside}
    return Document(
        Slots[State]().updated(states),
        objective=document.objective,
        policies=document.policies,
        parameters=tuple(p for p in document.parameters if p.name in names),
        notes=Slots(document.notes[ref.state] for ref in sorted(refs) if ref.is_note),
    )


def pasted(document: Document, part: Document, at: complex | None) -> tuple[Document, Selection]:
    """Centred at a point or, with none, at the first free place to the right of where it was.

    An arrow that left the fragment goes to the state of that name here, or is dropped.
    """
    own = {key: state for key, state in part.states.items() if state.position is not None}
    points = [state.position or 0j for state in own.values()]
    points += [note.position for note in part.notes.values()]
    if not points:
        return document, frozenset()
    shift = _free_shift(document, points) if at is None else at - sum(points) / len(points)
    shift = complex(round(shift.real), round(shift.imag))
    known = {state.name: key for key, state in document.states.items()}
    keys = {key: known[s.name] for key, s in part.states.items() if s.name in known}
    keys |= dict(zip(own, count(document.states.next_key)))
    has_start, taken = any(s.start is not None for s in document.states.values()), set(known)

    def action(old: Action) -> Action:
        arrows = tuple(replace(a, target=keys[a.target]) for a in old.arrows if a.target in keys)
        chances = tuple(pair for pair in old.chances if pair[0] in document.policies)
        return replace(old, arrows=arrows, chances=chances)

    states: dict[StateId, State] = {}
    for key, old in own.items():
        taken.add(name := _free_name(old.name, taken))
        actions = tuple(each for each in map(action, old.actions) if each.arrows)
        position, start = (old.position or 0j) + shift, None if has_start else old.start
        states[keys[key]] = replace(old, name=name, position=position, start=start, actions=actions)
    moved = [replace(note, position=note.position + shift) for note in part.notes.values()]
    notes = dict(enumerate(moved, document.notes.next_key))
    names = {parameter.name for parameter in document.parameters}
    parameters = (*document.parameters, *[p for p in part.parameters if p.name not in names])
    return replace(
        document,
        states=document.states.updated(states),
        notes=document.notes.updated(notes),
        parameters=parameters[:MOST_PARAMETERS],
    ), frozenset([*map(Ref, states), *[Ref(key, NOTE) for key in notes]])


def _free_name(name: str, taken: Set[str]) -> str:
    """Class 3 is followed by Class 4, and Pub by Pub 2."""
    if name not in taken:
        return name
    numbered = re.fullmatch(r"(.*?)([0-9]{1,9})", name)
    stem, last = (numbered[1], int(numbered[2])) if numbered else (name + " ", 1)
    return next(
        new for n in count(last + 1) if (new := f"{stem[: LONGEST_NAME - 10]}{n}") not in taken
    )


def _free_shift(document: Document, points: list[complex]) -> complex:
    def cell(point: complex) -> complex:
        return complex(point.real // _ROOM, point.imag // _ROOM)

    there = [state.position or 0j for state in document.states.values()]
    crowd: dict[complex, list[complex]] = {}
    for point in there + [note.position for note in document.notes.values()]:
        crowd.setdefault(cell(point), []).append(point)
    around = [complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]

    def is_free(point: complex) -> bool:
        near = (other for step in around for other in crowd.get(cell(point) + step, ()))
        return all(abs(other - point) >= _ROOM for other in near)

    step = max(p.real for p in points) - min(p.real for p in points) + 1.5 * _ROOM
    return next(n * step for n in count() if all(is_free(point + n * step) for point in points))
