"""The figures of a drawing, each built when first needed and kept until an edit touches it."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from mdpstudio.diagram import captions, routing
from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.index import BoxIndex, keys_of
from mdpstudio.diagram.labelling import Obstacles, place_labels
from mdpstudio.diagram.notes import note_shape
from mdpstudio.diagram.shapes import Figure, Node, Strokes
from mdpstudio.model.document import Action, Arrow, Document, Ref, State, StateId
from mdpstudio.model.grid import CELL
from mdpstudio.model.problems import Problem
lazy from mdpstudio.diagram import plane

# Up to here, settling redoes every figure, so the picture depends on the document alone. Beyond
# it only the neighbours are redone, and where a label goes can depend on which came first.
SMALL_ARROWS = 48
_MOST_NEIGHBOURS = 40
RULER = 48  # Beside a grid, for the numbers of its rows and columns.
_LABEL_ROOM = 130
_FAR = 6000
_MEASURED = 300  # Beyond this many arrows, building every figure only to fit the view is too slow.


class Diagram:
    def __init__(self) -> None:
        self.document = Document()
        self.nodes: dict[StateId, Node] = {}
        self.targets: dict[StateId, frozenset[StateId]] = {}
        self.arrow_counts: dict[StateId, int] = {}
        self.arrow_count = 0
        self.view: Box | None = None  # The marks of problems keep inside it.
        self.note_width = 0
        self.hides_chances = False
        self.solo = ""  # If given, only the actions of this name are drawn.
        self.rerouted = False  # Whether the last edit moved any state or curve.
        self.node_areas: list[Box] = []  # Where it changed a state itself, or a note.
        self.unsettled: set[StateId] = set()
        # Dragged through a thicket, figures go without labels, which would only be in the way.
        self.drafts: set[StateId] = set()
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

    def blank(self) -> Diagram:
        """An empty one that would draw in the same way."""
        other = Diagram()
        other.view, other.note_width, other.solo = self.view, self.note_width, self.solo
        other.hides_chances = self.hides_chances
        return other

    def show(
        self, document: Document, problems: tuple[Problem, ...] = (), dragging: bool = False
    ) -> list[Box] | None:
        """Follow an edit. Returns the areas that now look different, or None for everywhere.

        Only what the edit touches is redone, and labels may keep their old spots. `settle` finishes
        the job.
        """
        before, self.document = self.document, document
        changed = document.states.differences(before.states)
        if document.regulator:
            return None
        if document.grid or before.grid:
            return self._show_tiles(before, changed, problems)
        existed = self.nodes.keys() & changed
        touched = self._remark(problems).union(changed)
        old_nodes = list(map(self.nodes.get, touched))
        redone = touched | self._reroute(before, changed)
        if (document.objective, document.continuous) != (before.objective, before.continuous):
            redone |= self.nodes.keys()
        elif document.scope is not before.scope:  # Blank probabilities may stand for other numbers.
            redone |= self._figures.keys()
        earlier = {key: self._figures.pop(key) for key in redone if key in self._figures}
        few = len(redone) <= _MOST_NEIGHBOURS
        # What was on show is needed again at once. The rest waits until it is asked for.
        rebuilt = sorted(earlier.keys() & self.nodes.keys()) if few else []
        waiting = redone.difference(rebuilt)
        areas = [self._reach[key] for key in waiting - (set(changed) - existed) if few]
        self.unsettled -= waiting
        drafted, self.drafts = self.drafts, self.drafts - redone
        for key in waiting:
            if key in self.nodes:
                self._reach[key] = self._guess_reach(key)
                areas.append(self._reach[key])
            else:
                del self._reach[key]
        if dragging and sum(self.arrow_counts[key] for key in rebuilt) > _MOST_NEIGHBOURS:
            self.drafts.update(rebuilt)
        for key in rebuilt:
            careful = self.is_small and not dragging
            figure = self._build(key, None if careful else earlier[key])
            whole = key in self.drafts or key in drafted
            areas += [figure.box, earlier[key].box] if whole else figure.differences(earlier[key])
        if self.is_small and redone and before.states:
            self.unsettled.update(self.nodes)
        if not few:
            return None
        nodes, notes = [*old_nodes, *map(self.nodes.get, touched)], self._note_areas(before)
        self.node_areas = [node.extent for node in nodes if node] + notes
        return areas + notes

    def _show_tiles(
        self, before: Document, changed: list[StateId], problems: tuple[Problem, ...]
    ) -> list[Box] | None:
        """A grid's states are bare squares, with no strokes and no labels."""
        document, grid, old = self.document, self.document.grid, before.grid
        if not (grid and old) or (grid.rows, grid.columns) != (old.rows, old.columns):
            if before.states or old:
                self.__dict__.update(self.blank().__dict__)
                self.show(document, problems)
                return None
            old = None
        assert grid
        for key in changed:
            self.arrow_count -= self.arrow_counts.pop(key, 0)
            if state := document.states.get(key):
                self.arrow_counts[key] = state.arrow_count
                self.arrow_count += state.arrow_count
                if key not in self.nodes:
                    self.nodes[key], self.targets[key] = Node.tile(key, state), frozenset()
                    self._reach[key] = self._node_boxes[key] = self.nodes[key].box
            else:
                del self.nodes[key], self.targets[key], self._reach[key], self._node_boxes[key]
        self.rerouted = True
        touched = self._remark(problems).union(
            changed, grid.cells.differences(old.cells) if old else ()
        )
        has_jumps = old and any(
            each[key].jump is not None for key in touched for each in (grid, old)
        )
        if (
            not old
            or has_jumps
            or len(touched) > 200
            or replace(grid, cells=old.cells, start=old.start) != old
        ):
            return None
        half = CELL * (0.6 + 0.6j)
        return [Box.at(grid.centre(key), half) for key in touched] + self._note_areas(before)

    def _note_areas(self, before: Document) -> list[Box]:
        keys = self.document.notes.differences(before.notes)
        notes = [each.notes.get(key) for key in keys for each in (before, self.document)]
        return [note_shape(note).box.grown(4) for note in notes if note]

    def show_alone(self, action: str) -> None:
        self.solo = action
        self._strokes.clear()
        self.make_room(self.note_width)

    def make_room(self, note_width: int) -> None:
        """For a note under every action's label. The labels are all placed afresh."""
        self.note_width = note_width
        for key in self._figures:
            self._reach[key] = self._guess_reach(key)
        self._figures.clear()
        self.unsettled.clear()

    def settle(self) -> list[Box]:
        """Redo a small drawing, or one figure of a large one, with care. Returns what changed."""
        keys = list(self.nodes) if self.is_small else [min(self.unsettled)]
        if self.is_small:
            self._routes.clear()
            self._strokes.clear()
        drafts = [self._reach[key] for key in self.drafts.intersection(keys)]
        self.drafts.difference_update(keys)
        earlier = {key: self._figures.pop(key, None) for key in sorted(keys)}
        pairs = [(self._build(key), old) for key, old in earlier.items()]
        return drafts + [
            box for new, old in pairs for box in (new.differences(old) if old else [new.box])
        ]

    def keys_in(self, area: Box, stride: int = 1) -> list[StateId]:
        """The states of which something may be drawn in this area.

        Of those with arrows that pass many others, only one in `stride`.
        """
        meets = self._reach.meets(area)
        if stride > 1:
            far = self._reach.exceeds(_FAR)
            far[::stride] = False
            meets &= ~far
        return keys_of(meets)

    def count_in(self, area: Box) -> int:
        return int(np.count_nonzero(self._reach.meets(area)))

    def count_far_reaching(self) -> int:
        return int(np.count_nonzero(self._reach.exceeds(_FAR)))

    def reach(self, key: StateId) -> Box:
        return self._reach[key]

    def nodes_in(self, area: Box) -> list[Node]:
        return [self.nodes[key] for key in self._node_boxes.meeting(area)]

    def figures(self, keys: Iterable[StateId]) -> list[Figure]:
        return [self.figure(key) for key in sorted(keys)]

    def figure(self, key: StateId) -> Figure:
        if self.document.grid:
            return Figure.of(self.nodes[key], Strokes((), ()), ())
        return self._figures.get(key) or self._build(key)

    def unbuilt(self, area: Box) -> list[StateId]:
        keys = [] if self.document.grid else self.keys_in(area)
        return [key for key in keys if key not in self._figures]

    def node_bounds(self) -> Box:
        return self._node_boxes.bounds()

    def bounds(self) -> Box | None:
        boxes = [note_shape(note).box for note in self.document.notes.values()]
        if grid := self.document.grid:
            corners = [-RULER * (1 + 0.6j), grid.centre(grid.rows * grid.columns - 1)]
            boxes.append(Box.around(corners).grown(CELL / 2 + 4))
        elif self.document.regulator:
            boxes.append(plane.BOUNDS)
        elif self.arrow_count <= _MEASURED and len(self.nodes) <= _MEASURED:
            boxes += [figure.box for figure in self.figures(self.nodes)]
        else:
            boxes.append(self.node_bounds().grown(_LABEL_ROOM))
        return Box.union(boxes) if boxes else None

    def _reroute(self, before: Document, changed: list[StateId]) -> set[StateId]:
        """Forget the curves that an edit affects. A retyped number affects none."""
        old, new = before.states, self.document.states
        moved = [key for key in changed if _skeleton(old.get(key)) != _skeleton(new.get(key))]
        stale = set(moved).union(*[self._replace(key, new.get(key)) for key in moved])
        if len(moved) <= _MOST_NEIGHBOURS:
            stale |= self._crossed(moved)
        for key in stale:
            self._routes.pop(key, None)
            self._strokes.pop(key, None)
        self.rerouted = bool(moved)
        return stale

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
            if self.solo:
                shown = tuple(link for link in strokes.links if self._is_shown(link.ref))
                dots = tuple(dot for dot in strokes.dots if self._is_shown(dot.ref))
                strokes = Strokes(shown, dots, strokes.start)
            self._strokes[key] = strokes
        return self._strokes[key]

    def _is_shown(self, ref: Ref) -> bool:
        return not self.solo or ref.is_state or self.document.action(ref).name == self.solo

    def _build(self, key: StateId, earlier: Figure | None = None) -> Figure:
        node, state, own = self.nodes[key], self.document.states[key], self._stroked(key)
        costs, marks = self.document.objective == "minimise", self.marks.get(key, ())
        wanted = (
            []
            if key in self.drafts
            else captions.captions(
                key,
                state,
                costs,
                marks,
                self.note_width,
                self.document.scope,
                self.document.continuous,
            )
        )
        wanted = [caption for caption in wanted if self._is_shown(caption.ref)]
        wanted = list(map(captions.without_chances, wanted)) if self.hides_chances else wanted
        if earlier:
            labels = place_labels(node, own, wanted, None, earlier.labels, self.is_small)
            self.unsettled.add(key)
        else:
            labels = place_labels(node, own, wanted, self._obstacles(key), (), self.is_small)
            self.unsettled.discard(key)
        self._figures[key] = figure = Figure.of(node, own, labels)
        self._reach[key] = figure.box
        return figure

    def _obstacles(self, key: StateId) -> Obstacles:
        own = self._stroked(key)
        area = Box.union([self.nodes[key].box, *[link.box for link in own.links]]).grown(
            _LABEL_ROOM
        )
        others = [k for k in (self.nodes if self.is_small else self.keys_in(area)) if k != key]
        if (
            len(others) > 2 * _MOST_NEIGHBOURS
        ):  # In such a thicket no label can keep clear of everything.
            others = []
        return Obstacles(
            area,
            own,
            self.nodes_in(area)[: 2 * _MOST_NEIGHBOURS],
            [self._stroked(k) for k in others],
            [self._figures[k] for k in others if k in self._figures],
            self.view,
        )


def _skeleton(state: State | None) -> object:
    """All that the curves depend on."""
    return state and (
        (state.name, state.position, state.terminal, state.start is None, state.colour),
        [
            (a.name, a.dot, a.bend, [(arrow.target, arrow.bend) for arrow in a.arrows])
            for a in state.actions
        ],
    )
