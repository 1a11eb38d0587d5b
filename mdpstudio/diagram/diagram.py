"""The figures of a drawing, each built when first needed and kept until an edit touches it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from mdpstudio.diagram import captions, routing
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.index import BoxIndex
from mdpstudio.diagram.labelling import Placer
from mdpstudio.diagram.shapes import Figure, Node, Strokes
from mdpstudio.model.document import Action, Arrow, Document, State, StateId
from mdpstudio.model.problems import Problem

# Up to here every edit redoes every figure, so the picture depends on the document alone. Beyond
# it only the neighbours are redone, and labels keep the places they were first given.
SMALL_ARROWS = 60
_MOST_NEIGHBOURS = 40
_LABEL_ROOM = 130


class Diagram:
    def __init__(self) -> None:
        self.document = Document()
        self.nodes: dict[StateId, Node] = {}
        self.targets: dict[StateId, frozenset[StateId]] = {}
        self.arrow_counts: dict[StateId, int] = {}
        self.arrow_count = 0
        self._sources: defaultdict[StateId, set[StateId]] = defaultdict(set)
        self._problems: tuple[Problem, ...] = ()
        self.marks: dict[StateId, list[Problem]] = {}
        self._node_boxes = BoxIndex()
        self._reach = BoxIndex()  # A figure's box; a generous guess until it is built.
        self._routes: dict[StateId, Strokes] = {}
        self._strokes: dict[StateId, Strokes] = {}
        self._figures: dict[StateId, Figure] = {}

    @property
    def is_small(self) -> bool:
        return max(self.arrow_count, len(self.nodes)) <= SMALL_ARROWS

    def show(self, document: Document, problems: tuple[Problem, ...] = ()) -> list[Box] | None:
        """Follow an edit. Returns the areas that now look different, or None for everywhere."""
        changed = document.states.differences(self.document.states)
        relabel = self._remark(problems)
        everything = document.objective != self.document.objective
        self.document = document
        if not (changed or relabel or everything):
            return []
        stale = set(changed)
        existed = [key for key in changed if key in self.nodes]
        for key in changed:
            stale |= self._replace(key, document.states.get(key))
        if everything or self.is_small:
            stale |= self.nodes.keys()
        elif len(changed) <= _MOST_NEIGHBOURS:
            stale |= self._crossed(changed)
        for key in stale:
            self._routes.pop(key, None)
            self._strokes.pop(key, None)

        redone = stale | relabel
        few = len(redone) <= _MOST_NEIGHBOURS and not self.is_small
        areas = [self._reach[key] for key in redone.difference(changed).union(existed) if few]
        built = [key for key in redone if self._figures.pop(key, None) and key in self.nodes]
        for key in redone:
            if key in self.nodes:
                self._reach[key] = self._guess_reach(key)
            else:
                del self._reach[key]
        # What was on show will be needed again at once, and its true box is smaller than a guess.
        self.figures(self.nodes if self.is_small else built if few else ())
        return areas + [self._reach[key] for key in redone if key in self.nodes] if few else None

    def keys_in(self, area: Box) -> list[StateId]:
        """The states of which something may be drawn in this area."""
        return self._reach.meeting(area)

    def reach(self, key: StateId) -> Box:
        return self._reach[key]

    def nodes_in(self, area: Box) -> list[Node]:
        return [self.nodes[key] for key in self._node_boxes.meeting(area)]

    def figures(self, keys: Iterable[StateId]) -> list[Figure]:
        return [self.figure(key) for key in sorted(keys)]

    def figure(self, key: StateId) -> Figure:
        if key not in self._figures:
            self._figures[key] = self._build(key)
            self._reach[key] = self._figures[key].box
        return self._figures[key]

    def unbuilt(self, area: Box) -> list[StateId]:
        return [key for key in self.keys_in(area) if key not in self._figures]

    def bounds(self) -> Box | None:
        if not self.nodes:
            return None
        if self.arrow_count <= 5 * SMALL_ARROWS and len(self.nodes) <= 5 * SMALL_ARROWS:
            return Box.union(figure.box for figure in self.figures(self.nodes))
        return self._node_boxes.bounds().grown(_LABEL_ROOM)

    def _remark(self, problems: tuple[Problem, ...]) -> set[StateId]:
        if problems == self._problems:
            return set()
        old, self.marks, self._problems = self.marks, {}, problems
        for problem in problems:
            if problem.where:
                self.marks.setdefault(problem.where.state, []).append(problem)
        return {key for key in old | self.marks if old.get(key) != self.marks.get(key)}

    def _replace(self, key: StateId, state: State | None) -> set[StateId]:
        """Returns the other states whose arrows depend on what changed."""
        old_node, old_targets = self.nodes.pop(key, None), self.targets.pop(key, frozenset())
        for target in old_targets:
            self._sources[target].discard(key)
        self.arrow_count -= self.arrow_counts.pop(key, 0)
        if state is None:
            del self._node_boxes[key]
            return self._sources[key] | old_targets
        self.nodes[key] = node = Node.of(key, state)
        self._node_boxes[key] = node.box
        self.targets[key] = targets = state.targets
        for target in targets:
            self._sources[target].add(key)
        self.arrow_counts[key] = state.arrow_count
        self.arrow_count += self.arrow_counts[key]
        if old_node is None or old_node[:4] != node[:4]:
            return self._sources[key] | old_targets | targets
        return set(old_targets ^ targets)

    def _crossed(self, changed: list[StateId]) -> set[StateId]:
        """The states with an arrow that runs under one of these."""
        return {
            other
            for node in filter(None, map(self.nodes.get, changed))
            for other in self.keys_in(node.box)
            if other in self._routes
            for link in self._routes[other].links
            if link.box.meets(node.box) and node.centre not in (link.origin, link.goal)
            if np.abs(link.points - node.centre).min() < node.radius
        }

    def _guess_reach(self, key: StateId) -> Box:
        node, state = self.nodes[key], self.document.states[key]
        hull = Box.around([node.centre, *[self.nodes[t].centre for t in self.targets[key]]])
        span = hull.width + hull.height
        placed = abs(state.label or 0)
        for action in state.actions:
            parts: tuple[Action | Arrow, ...] = (action, *action.arrows)
            for part in parts:
                if part.bend or part.label:
                    is_offset = abs(part.bend or 0) > 10  # A loop's bend is not in chords.
                    lift = abs(part.bend or 0) * (1 if is_offset else span + abs(action.dot or 0))
                    placed = max(placed, lift + abs(part.label or 0))
            placed = max(placed, abs(action.dot or 0))
        return hull.grown(node.radius + _LABEL_ROOM + max(placed, min(span / 6, 200)))

    def _routed(self, key: StateId) -> Strokes:
        if key not in self._routes:
            states, node = self.document.states, self.nodes[key]
            hull = Box.union([self.nodes[k].box for k in (key, *self.targets[key])])
            around = self._node_boxes.meeting(hull.grown(_LABEL_ROOM))
            keys = {key, *self.targets[key], *(around if len(around) <= _MOST_NEIGHBOURS else ())}
            if len(self._sources[key]) <= _MOST_NEIGHBOURS:
                keys |= self._sources[key]
            near = {k: (self.nodes[k], states[k]) for k in sorted(keys)}
            self._routes[key] = routing.route(node, states[key], near, self.nodes)
        return self._routes[key]

    def _stroked(self, key: StateId) -> Strokes:
        if key not in self._strokes:
            node, state, strokes = self.nodes[key], self.document.states[key], self._routed(key)
            if state.start is not None or key in routing.plain_targets(state):
                area = node.box.grown(_LABEL_ROOM)
                keys = [key, *sorted(self._sources[key])[:_MOST_NEIGHBOURS]]
                keys = list(self.nodes) if self.is_small else keys
                links = [link for k in keys for link in self._routed(k).links]
                taken = [link.points for link in links if link.box.meets(area)]
                others = [n for n in self.nodes_in(area) if n.key != key]
                taken += [n.centre + n.radius * routing.AROUND for n in others]
                strokes = routing.with_loops(node, state, strokes, np.concatenate([[], *taken]))
            self._strokes[key] = strokes
        return self._strokes[key]

    def _build(self, key: StateId) -> Figure:
        node, state, own = self.nodes[key], self.document.states[key], self._stroked(key)
        boxes = [node.box.grown(12), *[link.box for link in own.links]]
        area = Box.union(boxes).grown(_LABEL_ROOM / 2)
        keys = list(self.nodes) if self.is_small else self.keys_in(area)
        if len(keys) > SMALL_ARROWS:  # In such a thicket no label can keep clear of everything.
            keys = [key]
        placer = Placer(
            node,
            own,
            self.nodes_in(area.grown(_LABEL_ROOM))[: 2 * _MOST_NEIGHBOURS],
            [self._stroked(k) for k in keys],
            [label for k in keys if k in self._figures for label in self._figures[k].labels],
        )
        wanted = captions.captions(key, state, costs=self.document.objective == "minimise")
        # Those with the least freedom choose first.
        wanted.sort(key=lambda caption: (caption.pinned is None, not caption.framed))
        labels = [placer.place(caption) for caption in wanted]
        if own.start:
            caption = captions.start_caption(key, state.start or "")
            labels.append(placer.place_start(caption, own.start))
            boxes.append(Box.around(own.start).grown(12))
        labels += [placer.place(mark) for mark in captions.marks(self.marks.get(key, ()))]
        boxes += [label.box.grown(4) for label in labels]
        return Figure(node, own, tuple(labels), Box.union(boxes))
