"""Columns from a Gymnasium environment that lists its outcomes, as the toy-text ones do."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

from mdpstudio.errors import InputError
from mdpstudio.formats.contents import Contents, listed
from mdpstudio.i18n import _
from mdpstudio.model.columns import Columns, floats_of, text_of
from mdpstudio.model.model import Bools
from mdpstudio.model.names import free_name, state_name
from mdpstudio.model.reshaping import END

_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}
_HARMLESS_WRAPPERS = "TimeLimit", "OrderEnforcing", "PassiveEnvChecker"
_SPACING = 420  # Between neighbouring cells: room for four actions with their labels.


def require_gymnasium() -> Any:
    try:
        return import_module("gymnasium")
    except ImportError:
        raise InputError(_('This needs Gymnasium. Install it: "pip install gymnasium".')) from None


def from_environment(env: Any) -> Contents:
    if isinstance(env, str):
        with _made(env) as made:
            return from_environment(made)
    inner: Any = (
        SimpleNamespace(P=env) if isinstance(env, Mapping) else getattr(env, "unwrapped", env)
    )
    if not hasattr(inner, "P"):
        message = _(
            "{name} does not list its outcomes in a table P, so it has no model to read. "
            "FrozenLake, CliffWalking and Taxi have one."
        )
        raise InputError(message.format(name=type(inner).__name__))
    columns, done = _outcomes(inner)
    count = len(columns.states)
    columns = replace(columns, start=_start(inner, count), positions=_positions(inner, count))
    columns, notices = _ended(columns, done)
    title = getattr(getattr(env, "spec", None), "id", "")
    return Contents(replace(columns, title=title), [*notices, *_losses(env, inner)])


def _made(name: str) -> Any:
    gymnasium = require_gymnasium()
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError, ValueError) as error:
        message = _('Gymnasium cannot make "{name}": {reason}')
        raise InputError(message.format(name=name, reason=error)) from None


def _items(table: Any) -> Iterable[tuple[Any, Any]]:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def _outcomes(env: Any) -> tuple[Columns, Bools]:
    place, rows, actions = "P", [], dict[Any, int]()
    try:
        table = dict(_items(env.P))
        if all(isinstance(state, int | np.integer) for state in table):
            table = dict(sorted(table.items()))  # The start distribution is in this order.
        index = {state: i for i, state in enumerate(table)}
        for state, choices in table.items():
            place = f"P[{state}]"
            for action, outcomes in _items(choices):
                place = f"P[{state}][{action}]"
                pair = index[state], actions.setdefault(action, len(actions))
                found = [
                    (*pair, index[target], float(p), float(reward), bool(done))
                    for p, target, reward, done in outcomes
                ]
                rows += [row for row in found if row[3]] or found
        source, action, target, p, reward, done = map(np.array, zip(*rows, strict=True))
    except KeyError as error:
        message = _("{place} leads to the state {state}, which is not in P.")
        raise InputError(message.format(place=place, state=error.args[0])) from None
    except TypeError, ValueError, OverflowError:
        message = _(
            "{place} cannot be read. P[state][action] must be a list of (probability, next state, "
            "reward, terminated)."
        )
        raise InputError(message.format(place=place)) from None
    known = next((_ACTIONS[c.__name__] for c in type(env).__mro__ if c.__name__ in _ACTIONS), ())
    named = list(actions) == list(range(len(known)))
    columns = Columns(
        states=_names(table),
        actions=known if named else _names(actions),
        source=source,
        action=action,
        target=target,
        probability=p,
        reward=reward,
    )
    return columns, done


def _names(keys: Iterable[Any]) -> list[str]:
    names = [state_name(str(key)) for key in keys]
    if len(set(names)) < len(names):
        raise InputError(_("Two keys of P are written alike. Number the states and actions."))
    return names


def _start(env: Any, count: int) -> dict[int, str]:
    given = getattr(env, "initial_state_distrib", getattr(env, "isd", None))
    try:
        start = np.zeros(count) if given is None else np.asarray(given, float).reshape(count)
    except TypeError, ValueError:
        message = _("initial_state_distrib must be {n} probabilities.")
        raise InputError(message.format(n=count)) from None
    return {state: text_of(start, state) for state in np.flatnonzero(start).tolist()}


def _positions(env: Any, count: int) -> dict[int, complex]:
    shape = getattr(env, "shape", (getattr(env, "nrow", 0), getattr(env, "ncol", 0)))
    if not isinstance(shape, tuple | list) or len(shape) != 2 or shape[0] * shape[1] != count:
        return {}
    return {i: complex(i % shape[1], i // shape[1]) * _SPACING for i in range(count)}


def _ended(columns: Columns, done: Bools) -> tuple[Columns, list[str]]:
    """Ending belongs to an outcome there, and to a state here."""
    n, source, target = len(columns.states), columns.source, columns.target

    def any_at(states: Any) -> Bools:
        return np.bincount(states, minlength=n) > 0

    moves, notices = source != target, []
    idle = ~any_at(source[moves | (floats_of(columns.reward) != 0)])  # type: ignore[arg-type]
    terminal = columns.terminal | (idle & any_at(target[done]))
    # No episode steps out of these. Without a start, any state may be where one begins.
    final = any_at(target[moves & done]) & ~any_at(target[moves & ~done]) & bool(columns.start)
    final[list(columns.start)] = False
    if unused := columns.named(final & ~terminal):
        message = _("Terminal, since every step into them ends the episode: {names}.")
        notices.append(message.format(names=listed(unused)))
    terminal |= final
    kept = ~terminal[source]
    if (stopping := kept & done & ~terminal[target]).any():
        name = free_name(END, set(columns.states))
        message = _('The terminal state "{name}" is added, for the steps that end an episode.')
        notices.append(message.format(name=name))
        columns = replace(
            columns, states=[*columns.states, name], target=np.where(stopping, n, target)
        )
    return columns.only(np.flatnonzero(kept)), notices


def _losses(env: Any, inner: Any) -> list[str]:
    notices, wrappers = [], []
    limit = getattr(getattr(env, "spec", None), "max_episode_steps", None)
    while env is not inner and hasattr(env, "env"):
        wrappers += [type(env).__name__] * (type(env).__name__ not in _HARMLESS_WRAPPERS)
        limit, env = limit or getattr(env, "_max_episode_steps", None), env.env
    if limit:
        message = _("The limit of {n} steps is left out: the values are those of uncut episodes.")
        notices.append(message.format(n=limit))
    if wrappers:
        message = _("What these wrappers change is left out: {names}.")
        notices.append(message.format(names=listed(wrappers)))
    if getattr(inner, "fickle_passenger", False):
        notices.append(_("The fickle passenger is left out, since P does not describe that."))
    return notices
