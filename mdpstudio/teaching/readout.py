"""One frame of a run, addressed by the parts of the drawing."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from mdpstudio.model.document import StateId
from mdpstudio.model.model import Bools, Floats, Ints, Model
from mdpstudio.model.numerals import number_text
from mdpstudio.model.policy import Policy
from mdpstudio.solvers.bellman import Bellman, Numbers, as_floats, signed
from mdpstudio.solvers.frame import Frame
from mdpstudio.solvers.methods import METHODS
from mdpstudio.solvers.solution import Number, Solution
from mdpstudio.solvers.sweep import Phase, tied_best
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.reading import TINTS, UNKNOWN, Emphasis, Mark, Reading, policy_marks

LONGEST_IN_STATE = 11  # Characters of a fraction.


@dataclass(frozen=True, eq=False, kw_only=True)
class Readout(Reading):
    atlas: Atlas
    solution: Solution
    frame: Frame
    ranks: Ints | None = None
    shows_actions: bool = True
    pays_at_end: bool = False  # A horizon ends on starting values that are not 0.

    @staticmethod
    def solved(atlas: Atlas, solution: Solution) -> Readout:
        return Readout(atlas.document, atlas=atlas, solution=solution, frame=Frame.of(solution))

    @staticmethod
    def asked_for(atlas: Atlas, solution: Solution, sweeps: int | None) -> Readout:
        """What `solve` gave, after so many sweeps if a number was asked for."""
        method = None if sweeps is None else METHODS[solution.method]
        frame = replace(Frame.of(solution), sweep=sweeps, method=method)
        policy = solution.followed.name
        shows_q = solution.method in METHODS and METHODS[solution.method].keeps_q
        return Readout(atlas.document, policy, shows_q, atlas=atlas, solution=solution, frame=frame)

    @property
    def has_values(self) -> bool:
        return not (self.frame.sweep == 0 and self.frame.method and self.frame.method.solves)

    @property
    def model(self) -> Model:
        return self.solution.model

    @property
    def active(self) -> StateId | None:
        return None if self.frame.state is None else self.atlas.keys[self.frame.state]

    @cached_property
    def tints(self) -> Ints:
        return self._levels(self.frame.values)

    @cached_property
    def _q_tints(self) -> Ints:
        return self._levels(self.frame.q)

    def _levels(self, x: Numbers) -> Ints:
        """On a scale that holds still through a run."""
        truth, sign = as_floats(self.solution.values), -1 if self.model.minimise else 1
        scale = _largest_finite(truth)
        if np.isinf(truth).any() or not scale:
            scale = max(scale, _largest_finite(as_floats(self.frame.values)))
        return tint_levels(sign * as_floats(x) / (scale or 1))

    @cached_property
    def thick_rows(self) -> Bools:
        """The best actions, or those of the policy that is being followed or improved."""
        return self.frame.policy.taken if self.frame.policy else self.frame.best_rows

    @cached_property
    def loop_rows(self) -> Bools:
        rows = np.zeros(len(self.model.r), bool)
        for loop in self.solution.loops if self.frame.sweep is None else ():
            rows[loop.rows] = True
        return rows

    def text(self, key: StateId) -> str:
        return (
            UNKNOWN if key in self.cover.values else short(self.frame.values[self.atlas.index[key]])
        )

    def rank(self, key: StateId) -> int | None:
        if self.ranks is None or key in self.cover.values:
            return None
        return int(self.ranks[self.atlas.index[key]])

    def tint(self, key: StateId) -> int:
        is_shown = self.has_values and key not in self.cover.values
        return int(self.tints[self.atlas.index[key]]) if is_shown else 0

    def tints_of(self, keys: list[StateId]) -> Ints:
        if self.cover.values or not self.has_values:
            return super().tints_of(keys)
        return self.atlas.pick(self.tints, keys)

    def q_tiles(self, key: StateId) -> list[tuple[str, int]]:
        notes = {row: self._q_note(row).removeprefix("q=") for row in self.atlas.rows(key)}
        return [
            (text, int(self._q_tints[row]) * (text not in UNKNOWN)) for row, text in notes.items()
        ]

    def marks(self, key: StateId) -> list[Mark]:
        rows, frame = self.atlas.rows(key) if self.shows_actions else range(0), self.frame
        if key in self.cover.actions:
            return [Mark(note=self._q_note(row)) for row in rows]
        if not rows or not self.model.actions[rows[0]]:
            marks = [Mark()] * len(rows)
        elif frame.policy:
            marks = policy_marks(frame.policy.of_state(self.atlas.index[key]))
        else:
            marks = [Mark(Emphasis.BEST if frame.best_rows[i] else Emphasis.NONE) for i in rows]
        return [
            Mark(
                Emphasis.LOOP if self.loop_rows[row] else emphasis,
                "  ".join(filter(None, [note, self._q_note(row)])),
            )
            for row, (emphasis, note) in zip(rows, marks, strict=True)
        ]

    @cached_property
    def reads(self) -> dict[StateId, Number]:
        """The successors of the state being backed up, with the values taken from them."""
        if self.frame.state is None:
            return {}
        first = self.model.first_arrow
        return {
            self.atlas.keys[target]: self.frame.read[target]
            for row in self.read_rows
            for target in self.model.target[first[row] : first[row + 1]].tolist()
        }

    @property
    def read_rows(self) -> list[int]:
        return (
            []
            if self.frame.state is None
            else rows_in_play(self.model, self.frame, self.frame.state)
        )

    def greedy_policy(self) -> Policy:
        """Greedy with respect to the values on show."""
        rows, frame = Bellman.of(self.model), self.frame
        best = frame.best_rows
        v = signed(self.model, as_floats(frame.values))
        if frame.phase is Phase.SOLVE or (frame.method and frame.method.keeps_q):
            best = tied_best(rows, signed(self.model, as_floats(frame.q)), v)
        elif frame.sweep is not None and np.isfinite(v).all():
            undiscounted = rows if frame.gain is None else replace(rows, discount=Fraction(1))
            best = tied_best(rows, undiscounted.q(v), v)
        elif frame.sweep is None and self.solution.optimal:
            # Of tied actions, not all mixtures earn the values.
            best = self.solution.followed.taken
        return Policy.choosing(self.model, rows.first_of(best))

    def differences(self, other: Reading) -> list[StateId] | None:
        if not isinstance(other, Readout) or other.model is not self.model:
            return None
        if other.shows_q != self.shows_q or 0 in (self.frame.sweep, other.frame.sweep):
            return None
        if bool(self.frame.policy) != bool(other.frame.policy) or self.ranks is not other.ranks:
            return None
        if self.frame.values.dtype != other.frame.values.dtype:
            return None
        rows = (self.thick_rows != other.thick_rows) | (self.loop_rows != other.loop_rows)
        rows |= self.shows_q and self.frame.q != other.frame.q
        changed = (self.frame.values != other.frame.values) | (self.tints != other.tints)
        changed[self.model.owner[rows]] = True
        if self.shows_q and 1 in (self.frame.sweep, other.frame.sweep):
            return None  # A q that was unknown may turn out to be 0.
        return [self.atlas.keys[state] for state in np.flatnonzero(changed).tolist()]

    def _q_note(self, row: int) -> str:
        frame = self.frame
        waiting = (
            frame.sweep == 1 and frame.state is not None and self.model.owner[row] > frame.state
        )
        unknown = (frame.sweep == 0 or waiting) and not (frame.method and frame.method.keeps_q)
        if not self.shows_q or unknown or not self.model.actions[row]:
            return ""
        is_covered = self.atlas.keys[self.model.owner[row]] in self.cover.values
        return f"q={UNKNOWN if is_covered else short(self.frame.q[row])}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Afterglow(Reading):
    """While a painted grid is solved afresh: the last colours, and no numbers."""

    last: Readout

    def tint(self, key: StateId) -> int:
        return self.last.tint(key) if key in self.last.atlas.index else 0

    def tints_of(self, keys: list[StateId]) -> Ints:
        return self.last.tints_of(keys)

    def differences(self, other: Reading) -> list[StateId] | None:
        is_like = isinstance(other, Afterglow) and other.last is self.last
        return [] if is_like else None


def rows_in_play(model: Model, frame: Frame, state: int) -> list[int]:
    """To evaluate a policy, a backup needs only the actions that it takes."""
    policy = frame.followed
    return [row for row in model.rows(state) if policy is None or policy.taken[row]]


def short(value: Number) -> str:
    return number_text(value, longest=LONGEST_IN_STATE)


def tint_levels(shares: Numbers) -> Ints:
    # The root lets the small values of the first sweeps show too.
    share = np.clip(as_floats(shares), -1, 1)
    levels: Ints = np.round(TINTS * np.sign(share) * np.abs(share) ** 0.7).astype(np.intp)
    return levels


def _largest_finite(values: Floats) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))
