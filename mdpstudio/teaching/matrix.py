"""A model as matrices: P and R, the equation v = R + γPv, and its solution by inversion."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from mdpstudio.i18n import _
from mdpstudio.model.document import Document, Ref, StateId
from mdpstudio.model.numerals import MINUS, number_text, rounded, short_text
from mdpstudio.solvers.bellman import Bellman, Numbers
from mdpstudio.solvers.solution import Number, Solution
from mdpstudio.teaching.spans import PLACES
lazy from mdpstudio.solvers.exact_chain import Budget, ExactChain
lazy from mdpstudio.solvers.explanations import endless_loops, some_names
lazy from mdpstudio.teaching.induced import InducedRow, Weights, induced_row

MOST_PRINTED_STATES = 30  # In an equation.
_SUMS_LAST = 12  # With more states, sums and rewards come first, where they can be seen.


class Role(Enum):
    P = auto()
    R = auto()
    SUM = auto()
    SIGNAL = auto()


class Cell(NamedTuple):
    text: str
    refs: tuple[Ref, ...] = ()
    is_quiet: bool = False
    is_wrong: bool = False
    value: Fraction | None = None  # The text may be rounded.
    typed: str = ""  # If the value is just what was typed on one arrow.


class Block(NamedTuple):
    """A matrix or a vector, with a row for each state; or, without cells, a sign between two."""

    title: str  # A formula.
    cell: Callable[[int, int], Cell] | None = None
    is_square: bool = False
    is_bracketed: bool = True
    role: Role | None = None
    columns: Sequence[str] = ()  # Their names, if it has several and is not square.


class Sheet(NamedTuple):
    names: Sequence[str]
    blocks: Sequence[Block]
    notes: Sequence[str] = ()
    keys: Sequence[StateId] = ()

    def columns_of(self, block: Block) -> Sequence[str]:
        """Their names. A vector's one column has none."""
        return self.names if block.is_square else block.columns


class Matrices:
    """Cells are worked out when they are asked for, so any size of model can be scrolled."""

    def __init__(self, document: Document, weights: Weights, mark: str, exact: bool) -> None:
        self._document, self._exact = document, exact
        self._keys: list[StateId] = list(document.states)
        self._names = [state.name for state in document.states.values()]
        self._p, self._r = "P" + mark, "R" + mark
        self._row_of = lru_cache(maxsize=256)(partial(induced_row, document, weights=weights))

    def transitions(self) -> Sheet:
        p = Block(self._p, partial(self._p_cell, absorbing=True), is_square=True, role=Role.P)
        rest = [
            Block("Σ", self._sum_cell, is_bracketed=False, role=Role.SUM),
            Block(self._r, self._r_cell, role=Role.R),
        ]
        blocks = [p, *rest] if len(self._keys) <= _SUMS_LAST else [*rest, p]
        return Sheet(self._names, blocks, (), self._keys)

    def equation(self, truth: Solution) -> Sheet:
        v, gamma = self._values(truth), short_text(truth.model.discount)
        p = Block(self._p, self._p_cell, is_square=True)
        blocks = [v, Block("="), Block(self._r, self._r_cell), Block(f"+ {gamma} ·"), p, v]
        notes = [*self._terminal_note(truth), *endless_loops(truth.model, truth.loops)]
        if math.inf in truth.values and -math.inf in truth.values:
            notes.insert(
                0,
                _(
                    "Where +∞ meets −∞ in a row, the reward per step decides; if they cancel, v "
                    "is what is left over."
                ),
            )
        return Sheet(self._names, blocks, notes, self._keys)

    def inversion(self, truth: Solution) -> Sheet:
        model, v, r = truth.model, self._values(truth), Block(self._r, self._r_cell)
        rows = Bellman.of(model, exact=True).following(truth.followed)
        chain, n = ExactChain(rows, Budget()), len(self._keys)
        if len(chain.anchors):

            def difference(i: int, j: int) -> Cell:
                entry = self._row(i).entries.get(self._keys[j])
                x = (i == j) - ((entry and entry.p) or Fraction(0))
                return Cell(self._given(x), entry.arrows if entry else (), not x)

            blocks = [Block(f"I − {self._p}", difference, is_square=True), Block("      "), v]
            members = [self._names[s] for s in range(n) if chain.closed_class[s] == 0]
            notes = [_singular(members), *endless_loops(truth.model, truth.loops)]
            return Sheet(self._names, blocks, notes, self._keys)
        units = [rows.filled(0, n) + [int(i == j) for i in range(n)] for j in range(n)]
        columns = [chain.total(unit) for unit in units]

        def inverse(i: int, j: int) -> Cell:
            return Cell(self._computed(columns[j][i]), is_quiet=not columns[j][i])

        blocks = [v, Block("="), Block(f"(I − γ{self._p})^{{{MINUS}1}}", inverse, True), r]
        text = _("An entry of the inverse counts the discounted visits to its column's state.")
        return Sheet(self._names, blocks, [text, *self._terminal_note(truth)], self._keys)

    def _row(self, index: int) -> InducedRow:
        return self._row_of(self._keys[index])

    def _is_terminal(self, index: int) -> bool:
        return self._document.states[self._keys[index]].terminal

    def _p_cell(self, i: int, j: int, absorbing: bool = False) -> Cell:
        if self._is_terminal(i):
            return Cell("1" if absorbing and i == j else "0", is_quiet=True)
        row = self._row(i)
        entry = row.entries.get(self._keys[j])
        if entry is None:
            return Cell("0" * bool(row.actions), is_quiet=True)
        text = "?" if entry.p is None else self._given(entry.p)
        is_plain = len(entry.arrows) == len(row.actions) == 1
        typed = self._document.arrow(entry.arrows[0]).probability if is_plain else ""
        is_wrong = entry.p is None or not 0 <= entry.p <= 1
        return Cell(text, entry.arrows, is_wrong=is_wrong, value=entry.p, typed=typed)

    def _sum_cell(self, i: int, _j: int) -> Cell:
        row, state = self._row(i), self._document.states[self._keys[i]]
        if state.terminal or (state.actions and not row.actions):
            return Cell("1" if state.terminal else "–", is_quiet=True)
        text = "?" if row.total is None else self._given(row.total)
        text = "≈1" if text == "1" and row.total != 1 else text
        return Cell(text, row.actions, is_quiet=row.total == 1, is_wrong=row.total != 1)

    def _r_cell(self, i: int, _j: int) -> Cell:
        row = self._row(i)
        if not row.actions and not self._is_terminal(i):
            return Cell("–", is_quiet=True)
        text = "?" if row.r is None else self._given(row.r)
        return Cell(text, row.actions or (Ref(self._keys[i]),), value=row.r)

    def _values(self, truth: Solution) -> Block:
        values: Numbers = truth.values
        star = "_π" if truth.model.has_actions else ""
        return Block(
            "v" + star, lambda i, _j: Cell(self._computed(values[i]), (Ref(self._keys[i]),))
        )

    def _given(self, x: Fraction) -> str:
        return number_text(x, PLACES) if self._exact else short_text(x)

    def _computed(self, x: Number) -> str:
        return number_text(x, PLACES) if self._exact else rounded(float(x), PLACES)

    def _terminal_note(self, truth: Solution) -> list[str]:
        text = _(
            "Here a terminal state does not loop to itself: its row is zero, so that it pays once."
        )
        return [text] * bool(truth.model.terminal.any())


def _singular(members: list[str]) -> str:
    text = _(
        "At γ = 1 there is no inverse: the process never leaves {{{states}}}, so those rows of "
        "I − P sum to 0 within their own columns. The values shown are the limit as γ → 1."
    )
    return text.format(states=some_names(members))
