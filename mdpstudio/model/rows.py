"""One state's rows in exact numbers, or the problems that stand in their way."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import Fault, digit_faults, exact_sum, read_distribution
from mdpstudio.model.document import Action, Ref, State, StateId
from mdpstudio.model.expressions import Scope, evaluate
from mdpstudio.model.names import row_name
from mdpstudio.model.problems import Kind, Problem

_ZERO = Fraction(0)
_NAME_IN_MARK = 18


class ExactRow(Struct, frozen=True, gc=False):
    """The arrows of one (state, action) that have a chance of being taken."""

    probabilities: tuple[Fraction, ...]
    rewards: tuple[Fraction, ...]  # Of the whole step: the state's + the action's + the arrow's.
    r: Fraction  # The expected reward.
    of_state: Fraction = _ZERO  # The state's part of each reward.

    @staticmethod
    def of(probabilities: tuple[Fraction, ...], rewards: tuple[Fraction, ...]) -> ExactRow:
        if rewards.count(rewards[0]) == len(rewards):
            return ExactRow(probabilities, rewards, rewards[0])
        terms = [p * reward for p, reward in zip(probabilities, rewards, strict=True) if reward]
        return ExactRow(probabilities, rewards, exact_sum(terms))


class Row(Struct, frozen=True, gc=False):
    action: str
    targets: tuple[StateId, ...]
    exact: ExactRow
    # The same numbers as floats, made once here so that compiling only concatenates.
    probabilities: tuple[float, ...]
    rewards: tuple[float, ...]
    r: float


class StateReport(Struct, frozen=True, gc=False):
    rows: tuple[Row, ...]  # One for each action, unless there is an error.
    successors: frozenset[StateId]
    problems: tuple[Problem, ...]
    policies: tuple[tuple[str, tuple[Fraction, ...]], ...] = ()  # Those with something typed here.


class _TooLong(InputError):
    """A row's numbers are each sound, but cannot be added up. Its argument is the Fault."""


def check_state(key: StateId, state: State, scope: Scope, continuous: bool = False) -> StateReport:
    problems = _reward_problems(state.reward, state, Ref(key), scope)
    # A terminal state pays its reward and stays, whatever arrows were drawn from it.
    actions = () if state.terminal else state.actions
    if state.terminal and not problems:
        return StateReport(
            (_row("", [key], ("",), state.reward, "", ("",), scope),), frozenset(), ()
        )
    if not actions and not state.terminal:
        message = _('"{state}" has no way out. Draw an arrow from it, or mark it as terminal.')
        problems += [
            Problem(Kind.DEAD_END, message.format(state=state.name), _("no way out"), Ref(key))
        ]

    rows: list[Row] = []
    successors: set[StateId] = set()
    for index, action in enumerate(actions):
        texts = tuple([arrow.probability for arrow in action.arrows])
        targets = [arrow.target for arrow in action.arrows]
        rewards = tuple([arrow.reward for arrow in action.arrows])
        row: Row | None = None
        faults = (rate_faults if continuous else _chance_faults)(texts, scope)
        try:
            row = (_rate_row if continuous else _row)(
                action.name, targets, texts, state.reward, action.reward, rewards, scope
            )
        except InputError as error:
            faults = [*faults, *error.args] if isinstance(error, _TooLong) else faults
            successors.update(targets)
        else:
            rows.append(row)
            successors.update(row.targets)
        if row is None or faults or not action.name:
            problems += _action_problems(state, action, Ref(key, index), faults, scope)
    policies = []
    for name in sorted({name for action in actions for name, _text in action.chances}):
        chances = read_distribution(state.chances(name), scope)
        policies.append((name, chances.probabilities or ()))
        problems += [
            _policy_problem(key, state, name, fault)
            for fault in chances.faults
            if fault.kind is not Kind.NOTHING_LEFT  # To leave an action out is no mistake.
        ]
    return StateReport(tuple(rows), frozenset(successors), tuple(problems), tuple(policies))


def _row(
    name: str,
    targets: list[StateId],
    probabilities: tuple[str, ...],
    state_reward: str,
    action_reward: str,
    rewards: tuple[str, ...],
    scope: Scope,
) -> Row:
    taken, exact, *floats = _numbers(probabilities, state_reward, action_reward, rewards, scope)
    kept = targets if len(taken) == len(targets) else [targets[i] for i in taken]
    return Row(name, tuple(kept), exact, floats[0], floats[1], float(exact.r))


def _rate_row(
    name: str,
    targets: list[StateId],
    texts: tuple[str, ...],
    state_reward: str,
    action_reward: str,
    lump_sums: tuple[str, ...],
    scope: Scope,
) -> Row:
    """As `rates.Rates` describes it."""
    if rate_faults(texts, scope):
        raise InputError
    rates, lumps = (tuple(reward_of(text, scope) for text in each) for each in (texts, lump_sums))
    for fault in digit_faults(rates + lumps):
        raise _TooLong(fault)
    running = reward_of(state_reward, scope) + reward_of(action_reward, scope)
    r = running + exact_sum([rate * lump for rate, lump in zip(rates, lumps, strict=True)])
    floats = tuple(map(float, rates)), tuple(map(float, lumps))
    return Row(name, tuple(targets), ExactRow(rates, lumps, r, running), *floats, float(r))


def _chance_faults(texts: tuple[str, ...], scope: Scope) -> Sequence[Fault]:
    return read_distribution(texts, scope).faults


def rate_faults(texts: tuple[str, ...], scope: Scope) -> Sequence[Fault]:
    faults = []
    for entry, text in enumerate(texts):
        try:
            if not text or evaluate(text, scope) < 0:
                reason = _(
                    "An arrow needs a rate of 0 or more: how often it happens per unit of time."
                )
                faults.append(Fault(Kind.RATE, entry, reason, _("needs a rate")))
        except InputError as error:
            faults.append(Fault(Kind.EXPRESSION, entry, str(error), _("not a number")))
    return faults


@lru_cache(maxsize=4096)
def _numbers(
    texts: tuple[str, ...],
    state_reward: str,
    action_reward: str,
    arrow_rewards: tuple[str, ...],
    scope: Scope,
) -> tuple[list[int], ExactRow, tuple[float, ...], tuple[float, ...]]:
    """Cached apart from the targets, since the rows of a regular model repeat their numbers."""
    probabilities = read_distribution(texts, scope).probabilities
    if probabilities is None:
        raise InputError
    rewards = [reward_of(text, scope) for text in arrow_rewards]
    for fault in digit_faults(rewards):
        raise _TooLong(fault)
    if state_reward or action_reward:
        base = reward_of(state_reward, scope) + reward_of(action_reward, scope)
        rewards = [base + reward if reward else base for reward in rewards]
    taken = [i for i, p in enumerate(probabilities) if p]
    exact = ExactRow.of(tuple(probabilities[i] for i in taken), tuple(rewards[i] for i in taken))
    exact = replace(exact, of_state=reward_of(state_reward, scope)) if state_reward else exact
    return taken, exact, tuple(map(float, exact.probabilities)), tuple(map(float, exact.rewards))


def reward_of(text: str, scope: Scope) -> Fraction:
    return evaluate(text, scope) if text else _ZERO


def _action_problems(
    state: State, action: Action, ref: Ref, faults: Sequence[Fault], scope: Scope
) -> list[Problem]:
    problems = _reward_problems(action.reward, state, ref, scope)
    for index, arrow in enumerate(action.arrows):
        problems += _reward_problems(arrow.reward, state, Ref(ref.state, ref.action, index), scope)
    if not action.name and len(state.actions) > 1:
        message = _('"{state}" has arrows with and without an action. Name them all, or none.')
        where = ref._replace(arrow=0)
        problems += [
            Problem(Kind.MIXED, message.format(state=state.name), _("needs an action"), where)
        ]
    for fault in faults:
        name = action.name or state.name
        name = name if len(name) <= _NAME_IN_MARK else name[: _NAME_IN_MARK - 1] + "…"
        mark = fault.mark if fault.entry >= 0 else f"{name} {fault.mark}"
        message = f"{_place(state, ref)}: {fault.reason}"
        problems += [Problem(fault.kind, message, mark, ref._replace(arrow=fault.entry))]
    return problems


def _policy_problem(key: StateId, state: State, name: str, fault: Fault) -> Problem:
    ref = Ref(key, fault.entry)
    message = _('The policy "{policy}", {place}: {reason}')
    message = message.format(policy=name, place=_place(state, ref), reason=fault.reason)
    return Problem(fault.kind, message, f"π {fault.mark}", ref, of_policy=name)


def _reward_problems(text: str, state: State, ref: Ref, scope: Scope) -> list[Problem]:
    try:
        reward_of(text, scope)
    except InputError as error:
        text = (
            _("{place}, an arrow's reward: {reason}")
            if ref.is_arrow
            else _("{place}, reward: {reason}")
        )
        message = text.format(place=_place(state, ref), reason=error)
        return [Problem(Kind.EXPRESSION, message, _("unreadable reward"), ref)]
    return []


def _place(state: State, ref: Ref) -> str:
    return row_name(state.name, "" if ref.is_state else state.actions[ref.action].name)
