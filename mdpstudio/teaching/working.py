"""The arithmetic of one backup, with the actual numbers."""

import math
from itertools import groupby

from mdpstudio.i18n import _
from mdpstudio.solvers.frame import Frame
from mdpstudio.solvers.run import Run
from mdpstudio.solvers.solution import Solution
from mdpstudio.solvers.sweep import Phase
from mdpstudio.teaching.atlas import Part
from mdpstudio.teaching.board import Board, infinities
from mdpstudio.teaching.spans import (
    Line,
    Role,
    Span,
    applied,
    equation,
    factor,
    formula,
    joined,
    note,
    remark,
)

_MOST_STRETCHES = 6
_MOST_SCHEDULES = 30


def working_at(run: Run, frame: Frame, chosen: int | None) -> list[Line]:
    """The working of the state being backed up or, between backups, of the chosen state."""
    state, truth = chosen if frame.state is None else frame.state, run.truth
    if truth.horizon is not None and frame.sweep is None:
        last = working_at(run, run.frame(run.length), chosen) if run.ending else []
        return [*last, *schedules(truth, chosen)]
    if state is None and frame.phase is Phase.SOLVE:
        solved = formula("v_π = R^π + γ P^π v_π")
        return [[*solved, remark(_("one linear solve gives every value at once"))]]
    if state is None or frame.sweep == 0:
        return []
    if frame.sweep is None or run.model.terminal[state] or frame.phase is Phase.SOLVE:
        return working(truth, frame, state)
    backup = run.frame(frame.sweep, int(run.order.searchsorted(state)) + 1)
    lines = working(truth, backup, state, run.damped)
    lines[-1].append(remark(_source(run, backup, state)))
    return lines


def working(truth: Solution, frame: Frame, state: int, damped: bool = False) -> list[Line]:
    """One line for each action's q, then one for v. A lone unnamed action needs only v."""
    board, model, v = Board(truth, frame, state), truth.model, frame.values[state]
    keeps_q = bool(frame.method and frame.method.keeps_q)
    by_sweep = frame.sweep is not None and not frame.round
    index = f"_{{{frame.sweep}}}" if by_sweep else board.star
    head = board.v_of(state, "" if frame.turn else index)
    result, rows = [board.digits(v, Role.RESULT)], board.rows(state)
    if model.terminal[state]:
        return [board.terminal_line(head, state)]

    def later(target: int) -> Line:
        if keeps_q and frame.previous_q is not None and not model.terminal[target]:
            return board.over_actions(target, board.number(frame.previous_q))
        return [board.digits(frame.read[target])]

    def backup(name: Line, row: int, role: Role) -> Line:
        q = [board.digits(frame.q[row], role)]
        if board.row_clashes(row):
            return [*equation(name, q), infinities(frame.q[row])]
        return equation(name, board.lookahead(row, later), q)

    if not model.actions[rows[0]] and not damped:
        return [*_gain(board, state), backup(head, rows[0], Role.RESULT)]
    roles = {True: Role.BEST if frame.followed is None else Role.PLAIN, False: Role.PLAIN}
    lines = [
        backup(board.q_of(row, index * keeps_q), row, roles[bool(frame.best_rows[row])])
        for row in rows
    ]
    if frame.phase is Phase.IMPROVE:
        return [*lines, _improved(board, state)]
    if board.state_clashes(state):
        return [*lines, [*equation(head, result), infinities(v)]]
    combined = board.over_actions(state, board.number(frame.q))
    if damped:
        old = factor(board.digits(frame.previous[state]))
        combined = [Span("( "), *combined, Span(" + "), old, Span(" ) / 2")]
    last = equation(head, combined, result)
    passed_over = any(frame.q[row] == v and not frame.best_rows[row] for row in board.rivals(state))
    if passed_over and frame.sweep is None and truth.discount == 1 and not frame.policy:
        idle = _("a tie that only goes round in circles is not best")
        last.append(remark(_("ranked by reward per step") if math.isinf(v) else idle))
    return [*_gain(board, state), *lines, last]


def schedules(truth: Solution, chosen: int | None) -> list[Line]:
    """A finite horizon's best actions, by the time step. Those that change come first."""
    model, stages = truth.model, truth.stages
    if stages is None or not len(stages) or not (truth.optimal and model.has_choices):
        return []
    changing = set(model.owner[(stages != stages[0]).any(axis=0)].tolist())
    states = [s for s in range(len(model.states)) if len(model.rows(s)) > 1 and chosen in (s, None)]
    lines = []
    for state in sorted(states, key=lambda s: s not in changing)[:_MOST_SCHEDULES]:
        rows, time, stretches = model.rows(state), 0, []
        for best, steps in groupby(stages[:, rows.start : rows.stop].tolist()):
            first, time = time, time + len(list(steps))
            when = f"t = {first}" if time == first + 1 else f"t = {first} … {time - 1}"
            names = _names(truth, [row for row, is_best in zip(rows, best, strict=True) if is_best])
            stretches.append([*names, Span(f"  {when}", Role.REMARK)])
            if len(stretches) > _MOST_STRETCHES:
                stretches[-1] = [Span("…")]
                break
        head = applied("π_t", model.states[state])
        lines.append([*head, Span(" = "), *joined(stretches, ";   ")])
    if len(states) > _MOST_SCHEDULES:
        lines.append(note(_("Select any other state to see its policy.")))
    return lines


def _gain(board: Board, state: int) -> list[Line]:
    """Where the actions lead to different gains, that comes before the bias."""
    gains, frame = board.truth.row_gain, board.frame
    if gains is None or frame.sweep is not None:
        return []
    head = applied("ρ" + board.star, board.model.states[state])
    result = [board.digits(board.gain(state), Role.RESULT)]
    if board.rivals(state) == board.rows(state):
        return [[*equation(head, result), remark(_("the reward per step in the long run"))]]
    options = joined(
        [[board.digits(gains[r])._replace(parts=(Part(r),))] for r in board.rows(state)], ", "
    )
    line = equation(head, [Span(f"{board.extreme} {{ "), *options, Span(" }")], result)
    return [[*line, remark(_("only the actions that keep this gain compete"))]]


def _improved(board: Board, state: int) -> Line:
    rows = [row for row in board.model.rows(state) if board.frame.best_rows[row]]
    choice = board.over_actions(state, board.number(board.frame.q), "arg" + board.extreme)
    head = applied("π′", board.model.states[state])
    return [*head, Span(" = "), *choice, Span(" = "), *_names(board.truth, rows)]


def _names(truth: Solution, rows: list[int]) -> Line:
    names = [[Span(truth.model.actions[row], Role.BEST_NAME, (Part(row),))] for row in rows]
    return joined(names, ", ")


def _source(run: Run, frame: Frame, state: int) -> str:
    assert frame.sweep
    if frame.phase is Phase.IMPROVE:
        rows, before = run.model.rows(state), run.frame(frame.sweep - 1)
        old = [row for row in rows if before.best_rows[row]]
        new = next(row for row in rows if frame.best_rows[row])
        if old == [new]:
            return _("unchanged")
        text = _("was {action}")
        if len(old) == 1 and frame.q[old[0]] == frame.q[new]:
            text = _("was {action}, which ties but does worse in the long run")
        return text.format(action=run.model.actions[old[0]] if len(old) == 1 else _("random"))
    if run.truth.gain is not None:
        reference = run.model.states[run.model.terminal.argmax()]
        text = _("half a step, since the model can cycle") if run.damped else ""
        held = _("the gain that is taken off holds {state} still").format(state=reference)
        return "; ".join(filter(None, [held, text]))
    if run.method.reads_newest:
        return _("reads the newest values")
    if frame.sweep == 1:
        return _("reads the starting values")
    if frame.round:
        return _("reads the values before this sweep")
    return _("reads the values of sweep {k}").format(k=frame.sweep - 1)
