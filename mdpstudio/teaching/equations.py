"""The Bellman equations of one state or action: in symbols, in numbers, and as a backup diagram."""

from dataclasses import replace
from typing import NamedTuple

from mdpstudio.model.numerals import chance_text, short_text
from mdpstudio.solvers.frame import Frame
from mdpstudio.solvers.solution import Solution
from mdpstudio.teaching.atlas import Part
from mdpstudio.teaching.readout import rows_in_play, short
from mdpstudio.teaching.spans import Line, Role, equation, formula
lazy from mdpstudio.teaching.board import Board, infinities

_MOST_BRANCHES = 6


class Twig(NamedTuple):
    """A circle or a dot of a backup diagram, with the line that leads to it."""

    state: int
    row: int | None  # None for a state.
    name: str
    value: str
    weight: str = ""  # The probability on its line.
    part: Part | None = None
    children: tuple[Twig, ...] = ()
    takes_best: bool = False  # An arc joins the lines to its children.
    is_best: bool = False
    is_terminal: bool = False
    more: bool = False  # Some of its children are left out.


class Equations(NamedTuple):
    lines: list[Line]
    diagram: Twig


def bellman_equation(
    truth: Solution, expectation: bool, state: int, row: int | None, two_steps: bool
) -> Equations:
    """For v, or for q if a row is given. The expectation follows the solution's own policy."""
    frame = replace(Frame.of(truth), policy=truth.followed if expectation else None)
    board, model = Board(truth, frame, state), truth.model
    plain = not model.actions[model.first_row[state]]
    if model.terminal[state]:
        lines = [board.terminal_line(board.v_of(state, board.star), state)]
    else:
        lines = [_symbols(board, plain, row is not None, two_steps)]
        lines.append(_numbers(board, state, None if plain else row, plain or two_steps))
    depth = 2 if two_steps and not plain else 1
    if row is None or plain:
        return Equations(lines, _state_twig(board, state, depth))
    return Equations(lines, _action_twig(board, row, depth))


def _symbols(board: Board, plain: bool, of_action: bool, two_steps: bool) -> Line:
    v, q = board.v + board.star, board.q + board.star
    ahead = f"− ρ{board.star}(s) +" if board.average else "+ γ"
    if plain:
        return formula(f"{v}(s) = R(s) {ahead} Σ_{{s′}} P(s′ | s) {v}(s′)")

    def over_actions(s: str, a: str) -> str:
        return f"Σ_{{{a}}} π({a} | {s})" if board.frame.policy else f"{board.extreme}_{{{a}}}"

    lookahead = f"R(s, a) {ahead} Σ_{{s′}} P(s′ | s, a)"
    if of_action:
        later = f"{over_actions('s′', 'a′')} {q}(s′, a′)" if two_steps else f"{v}(s′)"
        return formula(f"{q}(s, a) = {lookahead} {later}")
    each = f"( {lookahead} {v}(s′) )" if two_steps else f"{q}(s, a)"
    return formula(f"{v}(s) = {over_actions('s', 'a')} {each}")


def _numbers(board: Board, state: int, row: int | None, two_steps: bool) -> Line:
    frame, model = board.frame, board.model
    v, q = board.number(frame.values), board.number(frame.q)

    def of_state(target: int) -> Line:
        bare = model.terminal[target] or board.state_clashes(target)
        return v(target) if bare else board.over_actions(target, q)

    def of_row(each: int) -> Line:
        return q(each) if board.row_clashes(each) else board.lookahead(each, v)

    if row is None:
        head, value = board.v_of(state, board.star), frame.values[state]
        rows = board.rows(state)
        clash = board.state_clashes(state) or (len(rows) == 1 and board.row_clashes(rows[0]))
        side = board.over_actions(state, of_row if two_steps else q)
    else:
        head, value, clash = board.q_of(row, board.star), frame.q[row], board.row_clashes(row)
        side = board.lookahead(row, of_state if two_steps else v)
    result = [board.digits(value, Role.RESULT)]
    return [*equation(head, result), infinities(value)] if clash else equation(head, side, result)


def _state_twig(board: Board, state: int, depth: int) -> Twig:
    model, frame = board.model, board.frame
    twig = Twig(state, None, model.states[state], short(frame.values[state]))
    if model.terminal[state] or not depth:
        return twig._replace(is_terminal=bool(model.terminal[state]))
    rows = board.rows(state)
    if not model.actions[rows[0]]:  # A chain's state leads straight to its successors.
        below = _action_twig(board, rows[0], 1)
        return twig._replace(children=below.children, more=below.more)
    shown = sorted(sorted(rows, key=lambda row: not frame.best_rows[row])[:_MOST_BRANCHES])
    return twig._replace(
        children=tuple(_action_twig(board, row, depth - 1) for row in shown),
        takes_best=frame.policy is None,
        more=len(rows_in_play(model, frame, state)) > len(shown),
    )


def _action_twig(board: Board, row: int, depth: int) -> Twig:
    model, frame = board.model, board.frame
    arrows = range(model.first_arrow[row], model.first_arrow[row + 1]) if depth else range(0)
    children = tuple(
        _state_twig(board, int(model.target[arrow]), depth - 1)._replace(
            weight=short_text(p), part=Part(row, arrow)
        )
        for arrow, p in zip(
            arrows[:_MOST_BRANCHES], model.exact_row(row).probabilities, strict=False
        )
    )
    return Twig(
        int(model.owner[row]),
        row,
        model.actions[row],
        short(frame.q[row]),
        weight=chance_text(frame.policy.of_row(row)) if frame.policy else "",
        part=Part(row),
        children=children,
        is_best=frame.policy is None and bool(frame.best_rows[row]),
        more=len(arrows) > len(children),
    )
