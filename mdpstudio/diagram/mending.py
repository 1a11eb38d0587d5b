"""Bending arrows and moving dots until nothing touches, judged on the real drawing."""

import cmath
import random
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from mdpstudio.diagram.diagram import Diagram
from mdpstudio.diagram.geometry import Box, unit
from mdpstudio.diagram.layout import Checkpoint
from mdpstudio.diagram.routing import LOOP_HEIGHT
from mdpstudio.diagram.touching import Kind, Touch, tangles, touches
from mdpstudio.model.document import Document, Ref, StateId

_SCREEN = 1000 + 500j
_EASY_SPAN = 180


class Draft(NamedTuple):
    cost: float
    touches: list[Touch]
    diagram: Diagram

    @staticmethod
    def of(document: Document) -> Draft:
        diagram = Diagram()
        diagram.show(document)
        found, figures = touches(diagram), diagram.figures(diagram.nodes)
        links = [link for figure in figures for link in figure.strokes.links]
        crossings, grazes = tangles(links)
        # Where the screen has room, longer arrows leave some for the values of actions too.
        spans = [abs(x.curve.end - x.curve.start) for x in links if x.origin != x.goal]
        cramp = sum(max(0, 1 - span / _EASY_SPAN) for span in spans) / max(len(spans), 1)
        box = Box.union(figure.box for figure in figures)
        shrinking = max(box.width / _SCREEN.real, box.height / _SCREEN.imag, 1)
        faults = sum(3 if touch.kind is Kind.LABEL_ARROW else 4 for touch in found)
        return Draft(faults + crossings + 0.3 * grazes + 4 * (shrinking + cramp), found, diagram)

    @property
    def document(self) -> Document:
        return self.diagram.document

    @property
    def rank(self) -> float:
        """Its cost as a final result, when touches will no longer be mended."""
        return self.cost + 20 * len(self.touches)


def mended(draft: Draft, keys: Collection[StateId], tries: int, checkpoint: Checkpoint) -> Draft:
    """Only what these states own is changed."""
    rng = random.Random(0)
    for _try in range(tries):
        checkpoint()
        culprits = [
            ref
            for touch in draft.touches
            for ref in touch[1:]
            if ref.state in keys and not ref.is_state
        ]
        if not culprits:
            break
        trial = Draft.of(_nudged(draft.diagram, rng.choice(culprits), rng))
        draft = min(draft, trial, key=lambda each: each.cost + 3 * len(each.touches))
    return draft


def _nudged(diagram: Diagram, ref: Ref, rng: random.Random) -> Document:
    document, figure = diagram.document, diagram.figure(ref.state)
    state, action, node = document.states[ref.state], document.action(ref), figure.node
    if action.has_dot and (not ref.is_arrow or rng.random() < 0.5):
        dot = next(d.centre for d in figure.strokes.dots if d.ref[:2] == ref[:2]) - node.centre
        step = cmath.rect(rng.uniform(30, 110), rng.uniform(0, cmath.tau))
        # Small steps alone cannot bring a dot back from behind another state.
        dot = dot + step if rng.random() < 0.65 else 2 * step
        action = replace(action, dot=_rounded(unit(dot) * max(abs(dot), node.radius + 70)))
    elif action.arrows:
        ref = ref._replace(arrow=max(ref.arrow, 0))
        link = next(link for link in figure.strokes.links if link.ref == ref)
        chord, side = link.goal - link.origin, rng.choice((-1, 1))
        if chord:
            bend = (link.middle - link.origin) / chord
            bend = 1j * round(bend.imag + side * rng.uniform(20, 90) / abs(chord), 3)
        else:
            height = LOOP_HEIGHT * rng.choice((1, 1, 2))
            turn = cmath.rect(node.radius + height, side * rng.uniform(0.2, 2))
            bend = _rounded(unit(link.middle - node.centre) * turn)
        arrows = list(action.arrows)
        arrows[ref.arrow] = replace(arrows[ref.arrow], bend=bend)
        action = replace(action, arrows=tuple(arrows))
    actions = (*state.actions[: ref.action], action, *state.actions[ref.action + 1 :])
    states = document.states.updated({ref.state: replace(state, actions=actions)})
    return replace(document, states=states)


def _rounded(point: complex) -> complex:
    return complex(round(point.real), round(point.imag))
