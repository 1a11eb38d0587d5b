"""A Model straight from numeric arrays, with no Python object for each arrow."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from mdpstudio.errors import InputError, ModelError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import ROUNDING, exact_sum
from mdpstudio.model.literals import LARGEST_EXPONENT
from mdpstudio.model.model import Floats, Ints, Model, offsets
from mdpstudio.model.names import state_name
from mdpstudio.model.rows import ExactRow

_FLOAT_NOISE = 1e-12


def model_from_arrays(
    transitions: Any,
    rewards: Any,
    discount: Fraction,
    state_names: Sequence[str] | None = None,
    action_names: Sequence[str] | None = None,
) -> Model:
    """Transitions are A matrices of S x S; rewards are (S,), (S, A) or shaped like those."""
    matrices = _matrices(transitions, "P")
    n_actions, n_states = len(matrices), matrices[0].shape[0]
    states = _names(state_names, n_states, "states")
    actions = _names(action_names, n_actions, "actions")

    entries = [_entries(matrix) for matrix in matrices]
    row = np.concatenate([s * n_actions + a for a, (s, _t, _p) in enumerate(entries)])
    order = np.argsort(row, kind="stable")
    row = row[order]
    target = np.concatenate([t for _s, t, _p in entries])[order]
    typed = np.concatenate([p for _s, _t, p in entries])[order]

    def place(i: int) -> str:
        state, action = divmod(int(i), n_actions)
        return _('"{action}" from "{state}"').format(action=actions[action], state=states[state])

    total = np.bincount(row, typed, minlength=n_states * n_actions)
    sizes = np.bincount(row, minlength=len(total))
    miss = np.abs(total - 1)
    for i in np.flatnonzero(~((typed >= 0) & (typed <= 1 + _FLOAT_NOISE)))[:1]:
        reason = _("The probability {p} is not between 0 and 1.").format(p=typed[i])
        raise ModelError(f"{place(row[i])}: {reason}")
    for i in np.flatnonzero(miss > np.where(sizes > 1, float(ROUNDING), 0) + _FLOAT_NOISE)[:1]:
        reason = _("The probabilities sum to {total}, not 1.").format(total=f"{total[i]:.12g}")
        raise ModelError(f"{place(i)}: {reason}")
    reward = _rewards(rewards, entries, n_states)[order]
    for i in np.flatnonzero(~(np.abs(reward) <= 10.0**LARGEST_EXPONENT))[:1]:
        reason = _("The reward {r} is not a usable number.").format(r=reward[i])
        raise ModelError(f"{place(row[i])}: {reason}")
    notices = [
        _("{place} and perhaps others miss 1 by rounding, and are scaled for computing.").format(
            place=place(i)
        )
        for i in np.flatnonzero(miss > _FLOAT_NOISE)[:1]
    ]

    first_arrow = offsets(sizes)

    def exact_row(i: int) -> ExactRow:
        span = slice(first_arrow[i], first_arrow[i + 1])
        # A float stands for the shortest decimal that gives it: 0.1 is 1/10.
        weights = [Fraction(repr(p)) for p in typed[span].tolist()]
        whole = exact_sum(weights)
        exact_rewards = tuple(Fraction(repr(x)) for x in reward[span].tolist())
        return ExactRow.of(tuple(p / whole for p in weights), exact_rewards)

    probability = typed / total[row]
    r = np.add.reduceat(probability * reward, first_arrow[:-1])
    size = np.add.reduceat(probability * np.abs(reward), first_arrow[:-1])
    for i in np.flatnonzero(np.abs(r) < _FLOAT_NOISE * size):
        r[i] = exact_row(int(i)).r  # Rewards that nearly cancel: the sign must be exact.
    return Model(
        states=states,
        terminal=np.zeros(n_states, bool),
        start=np.zeros(n_states),
        first_row=np.arange(n_states + 1) * n_actions,
        actions=actions * n_states,
        r=r,
        first_arrow=first_arrow,
        target=target,
        probability=probability,
        reward=reward,
        exact_row=exact_row,
        discount=discount,
        notices=tuple(notices),
    )


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def _floats(numbers: Any, name: str) -> Floats:
    try:
        return np.asarray(numbers.toarray() if _is_sparse(numbers) else numbers, float)
    except (TypeError, ValueError):
        raise InputError(_("{name} is not an array of numbers.").format(name=name)) from None


def _matrices(stack: Any, name: str) -> list[Any]:
    layers = stack if np.iterable(stack) and not _is_sparse(stack) else []
    matrices = [m.tocsr() if _is_sparse(m) else _floats(m, name) for m in layers]
    shapes = {matrix.shape for matrix in matrices}
    shape = shapes.pop() if len(shapes) == 1 else ()
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        message = _("{name} must have the shape (A, S, S): one square matrix for each action.")
        raise InputError(message.format(name=name))
    return matrices


def _entries(matrix: Any) -> tuple[Ints, Ints, Floats]:
    if _is_sparse(matrix):
        listed = matrix.tocoo()
        kept = listed.data != 0
        rows, columns = listed.row[kept].astype(np.intp), listed.col[kept].astype(np.intp)
        return rows, columns, listed.data[kept].astype(float)
    rows, columns = np.nonzero(matrix)
    return rows, columns, matrix[rows, columns]


def _rewards(rewards: Any, entries: list[tuple[Ints, Ints, Floats]], n_states: int) -> Floats:
    if np.iterable(rewards) and not _is_sparse(rewards) and any(map(_is_sparse, rewards)):
        layers = _matrices(rewards, "R")
        shape = (len(layers), *layers[0].shape)
    else:
        table = _floats(rewards, "R")
        if table.shape == (n_states,):
            return np.concatenate([table[s] for s, _t, _p in entries])
        if table.shape == (n_states, len(entries)):
            return np.concatenate([table[s, a] for a, (s, _t, _p) in enumerate(entries)])
        layers, shape = list(np.atleast_1d(table)), table.shape
    if shape != (len(entries), n_states, n_states):
        message = _("R has the shape {shape}. It must be ({s},), ({s}, {a}) or ({a}, {s}, {s}).")
        raise InputError(message.format(shape=shape, s=n_states, a=len(entries)))
    pairs = zip(layers, entries, strict=True)
    return np.concatenate([np.asarray(m[s, t], float).ravel() for m, (s, t, _p) in pairs if len(s)])


def _names(given: Sequence[str] | None, count: int, what: str) -> tuple[str, ...]:
    if given is None:
        return tuple(map(str, range(count)))
    names = tuple(state_name(str(name)) for name in given)
    if len(names) != count or len(set(names)) != count:
        raise InputError(_("{what} must be {n} different names.").format(what=what, n=count))
    return names
