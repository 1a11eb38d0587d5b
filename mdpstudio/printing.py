"""Results for the terminal, as tables or as JSON."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from mdpstudio.i18n import _, ngettext
from mdpstudio.model.numerals import MINUS, bound_text, rounded, short_text
lazy from mdpstudio.model.model import Model
lazy from mdpstudio.solvers.analysis import Analysis
lazy from mdpstudio.solvers.bellman import Numbers
lazy from mdpstudio.solvers.continuous import TimedSolution
lazy from mdpstudio.solvers.learning.results import Learning
lazy from mdpstudio.solvers.paths import Paths
lazy from mdpstudio.solvers.simulation import Simulation
lazy from mdpstudio.solvers.solution import Solution
lazy from mdpstudio.teaching.flow import class_name

_MOST_EPISODES = 20
_MOST_STEPS = 12
_MOST_COLUMNS = 8


def values_json(solution: Solution | TimedSolution) -> dict[str, Any]:
    model, gain = solution.model, solution.gain
    if gain is None:
        return {"values": _by_state(model, solution.values)}
    return {"gain": _by_state(model, gain), "bias": _by_state(model, solution.values)}


def solution_json(solution: Solution) -> dict[str, Any]:
    keys = ["q", "policy", "best_actions", "discount", "method", "iterations", "error_bound"]
    if solution.gain is not None:
        keys.remove("discount")
    if solution.horizon is not None:
        keys += ["horizon", "policy_by_step"] if solution.optimal else ["horizon"]
    bound = {"error_bound": Fraction(0)} if solution.exact and not solution.error_bound else {}
    return values_json(solution) | fields_of(solution, *keys, "notices") | bound


def analysis_json(analysis: Analysis, steps: int | None) -> dict[str, Any]:
    expected = "expected_time" if analysis.is_timed else "expected_steps"
    result = fields_of(analysis, "classes", "ergodic", "reason", expected, "policy")
    if steps is not None:
        result["distribution"] = _by_state(analysis.model, analysis.distribution(steps))
    return result | fields_of(analysis, "every_policy", "notices")


def simulation_json(simulation: Simulation) -> dict[str, Any]:
    episodes = [
        {"states": states, "actions": actions, "rewards": rewards, "return": total, "cut": cut}
        for states, actions, rewards, total, cut in simulation.episodes
    ]
    keys = "mean_return", "interval", "value", "cut", "discount", "policy", "seed", "limit"
    return {"episodes": episodes} | fields_of(simulation, *keys, "notices")


def learning_json(learning: Learning) -> dict[str, Any]:
    result: dict[str, Any] = {"values": _by_state(learning.model, learning.values)}
    result |= {} if learning.q is None else fields_of(learning, "q", "policy")
    result["true_values"] = _by_state(learning.model, learning.true_values)
    result["error"] = learning.error
    result |= {} if learning.regret is None else {"regret": float(learning.regret[-1])}
    return result | fields_of(
        learning, "visits", "method", "discount", "episodes", "steps", "cut", "notices"
    )


def print_learning(learning: Learning) -> None:
    lesson, model, policy = learning.lesson, learning.model, learning.policy
    names, columns = list(model.states), [learning.values, learning.true_values, lesson.visits]
    headings = [_("State"), _("Estimate"), _("True"), _("Visits")]
    if learning.regret is not None:
        arms = model.rows(lesson.state)
        names, policy = [model.actions[arm] for arm in arms], None
        columns = [each[arms] for each in (lesson.q, lesson.course.truth.q, lesson.mind.visits)]
        headings = [_("Arm"), *headings[1:3], _("Pulls")]
    rows = [
        [
            name,
            *["" if math.isnan(x) else plain_number(x) for x in (v, true)],
            f"{visits:.0f}",
            *([policy.get(name, "") * bool(visits)] if policy else []),
        ]
        for name, v, true, visits in zip(names, *[each.tolist() for each in columns], strict=True)
    ]
    print_table(headings + [_("Greedy action")] * bool(policy), rows, numeric=range(1, 4))
    summary = _(
        "{method}; discount {discount}. Episodes: {episodes}; steps: {steps}; RMS error: {error}."
    ).format(
        method=lesson.course.plan.title,
        discount=short_text(model.discount),
        episodes=learning.episodes,
        steps=learning.steps,
        error="-" if math.isnan(learning.error) else rounded(learning.error, 4),
    )
    print("\n" + in_ascii(summary))
    if learning.regret is not None:
        print(_("Total regret {regret}").format(regret=plain_number(float(learning.regret[-1]))))
    print_notices(learning.notices)


@contextmanager
def progress_bar(name: str) -> Iterator[Callable[[int, int], object] | None]:
    """On a terminal only. A total of 0 is unknown."""
    if not sys.stderr.isatty():
        yield None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(name), total=None, visible=False)
        yield lambda done, total: bar.update(
            task, completed=done, total=total or None, visible=True
        )


def print_values(solution: Solution | TimedSolution, by_step: Mapping[str, list[str]]) -> None:
    model = solution.model
    columns = {_("Cost") if model.minimise else _("Value"): solution.values}
    if solution.gain is not None:
        columns = {_("Gain"): solution.gain, _("Bias"): solution.values}
    headings = [_("State"), *columns]
    numbers = [x.tolist() for x in columns.values()]
    rows = [
        [name, *map(plain_number, row)] for name, *row in zip(model.states, *numbers, strict=True)
    ]
    if model.has_actions:
        headings.append(_("Best action") if solution.optimal else _("Greedy action"))
        for row in rows:
            now = ", ".join(solution.best_actions.get(row[0], []))
            row.append(_schedule(by_step[row[0]]) if len(set(by_step.get(row[0], ()))) > 1 else now)
    print_table(headings, rows, numeric=range(1, len(columns) + 1))


def print_solution(solution: Solution) -> None:
    print_values(solution, (solution.optimal and solution.policy_by_step) or {})
    setting = _("Discount {discount}").format(discount=short_text(solution.model.discount))
    if solution.horizon is not None:
        setting += _(", horizon {n}").format(n=solution.horizon)
    print_summary(solution, setting)


def print_summary(solution: Solution | TimedSolution, setting: str) -> None:
    summary = ngettext(
        "{setting}; {method}, {n} iteration; error at most {bound}.",
        "{setting}; {method}, {n} iterations; error at most {bound}.",
        solution.iterations,
    ).format(
        setting=setting if solution.gain is None else _("Average reward"),
        method=solution.method,
        n=solution.iterations,
        bound=bound_text(solution.error_bound),
    )
    print("\n" + in_ascii(summary))
    print_notices(solution.notices)


def print_analysis(analysis: Analysis, steps: int | None) -> None:
    model, structure, numbers = analysis.model, analysis.structure, analysis.numbers
    label = structure.label.tolist()
    kinds = [_("recurrent") if closed else _("transient") for closed in structure.closed]
    columns = {
        _("State"): list(model.states),
        _("Class"): [class_name(c) for c in label],
        _("Kind"): [kinds[c] for c in label],
        _("Period"): [str(structure.period[c] or "-") for c in label],
    }
    if analysis.is_timed:
        del columns[_("Period")]
    found = {_("Stationary"): numbers.stationary} if numbers else {}
    closed = structure.closed.nonzero()[0].tolist()
    if numbers and not structure.closed.all():
        found[_("Time") if analysis.is_timed else _("Steps")] = numbers.steps
        if numbers.absorption is not None and 1 < len(closed) <= _MOST_COLUMNS:
            titles = [_("Ends in {name}").format(name=class_name(c)) for c in closed]
            found |= dict(zip(titles, numbers.absorption.T, strict=True))
    if steps is not None:
        found[_("After {n}").format(n=steps)] = analysis.distribution(steps)
    columns |= {title: list(map(plain_number, x.tolist())) for title, x in found.items()}
    print_table(list(columns), list(zip(*columns.values(), strict=True)), range(3, len(columns)))
    print()
    if model.has_choices:
        print(_("Policy: {name}.").format(name=analysis.policy))
    print(analysis.reason)
    if every := analysis.every_policy:
        print(every.reason)
        choices = [f"{state}: {action}" for state, action in (every.witness or {}).items()]
        if choices:
            print(_("Witness: {choices}").format(choices=some_of(choices, "; ")))
    print_notices(analysis.notices)
    if len(closed) > _MOST_COLUMNS and not structure.closed.all():
        print_notices([_("--json gives the chance of ending in each closed class.")])


def print_simulation(simulation: Simulation) -> None:
    count, rows = len(simulation.returns), []
    for number in range(min(count, _MOST_EPISODES)):
        states, actions, _rewards, total, cut = simulation.episode(number)
        steps = [f"({a}) {s}" if a else s for a, s in zip(actions, states[1:], strict=True)]
        path = some_of([states[0], *steps], " > ") + _(" (cut)") * cut
        rows.append([str(number + 1), str(len(actions)), plain_number(total), path])
    print_table([_("Episode"), _("Steps"), _("Return"), _("States")], rows, numeric=range(3))
    if count > len(rows):
        print(_("... and {n} more; --json lists them all.").format(n=count - len(rows)))
    print_mean_return(simulation)
    if simulation.value is not None:
        print(_("The true value of the start is {v}.").format(v=plain_number(simulation.value)))
    model = simulation.sampled.model
    setting = _("Discount {discount}; seed {seed}; at most {limit} steps")
    setting = setting.format(
        discount=short_text(model.discount), seed=simulation.seed, limit=simulation.limit
    )
    if model.has_choices:
        setting += _("; policy {name}").format(name=simulation.policy)
    print(setting + ".")
    print_notices(simulation.notices)


def print_mean_return(sample: Simulation | Paths) -> None:
    low, high = map(plain_number, sample.interval)
    summary = _("Mean return {mean}; 95% interval {low} to {high}.")
    print("\n" + summary.format(mean=plain_number(sample.mean_return), low=low, high=high))


def print_table(
    headings: list[str], rows: Sequence[Sequence[str]], numeric: range = range(0)
) -> None:
    # rich.table is slow on long tables and wraps names; only its cell widths are needed.
    lines = [headings, *rows]
    columns = []
    for place, cells in enumerate(zip(*lines, strict=True)):
        sizes = list(map(len if "".join(cells).isascii() else cell_len, cells))
        width, pad = max(sizes), str.rjust if place in numeric else str.ljust
        columns.append(
            [pad(cell, width + len(cell) - n) for cell, n in zip(cells, sizes, strict=True)]
        )
    print("\n".join(map(str.rstrip, map("  ".join, zip(*columns, strict=True)))))


def print_notices(notices: Sequence[str]) -> None:
    sys.stdout.flush()
    for notice in notices:
        print(_("Notice: {text}").format(text=notice), file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    def strict(value: Any) -> Any:
        if isinstance(value, float):
            if math.isfinite(value):
                return value
            return None if math.isnan(value) else str(value)
        if isinstance(value, dict):
            return {key: strict(item) for key, item in value.items()}
        if isinstance(value, tuple):
            return strict(value._asdict() if hasattr(value, "_asdict") else list(value))
        if isinstance(value, list) and value and not isinstance(value[0], str):
            return list(map(strict, value))
        return plain_number(value) if isinstance(value, Fraction) else value

    print(json.dumps(strict(result), allow_nan=False))


def fields_of(result: object, *keys: str) -> dict[str, Any]:
    return {key: getattr(result, key) for key in keys}


def plain_number(value: float | Fraction) -> str:
    if not isinstance(value, Fraction):
        return in_ascii(rounded(value, 6))
    # By way of Decimal, since str() refuses integers of more than 4,300 digits.
    return "/".join(f"{Decimal(part):f}" for part in value.as_integer_ratio()).removesuffix("/1")


def in_ascii(text: str) -> str:
    return text.replace(MINUS, "-").replace("∞", "inf")


def some_of(items: list[str], between: str) -> str:
    return between.join(items[:_MOST_STEPS] + ["..."] * (len(items) > _MOST_STEPS))


def _by_state(model: Model, numbers: Numbers) -> dict[str, Any]:
    return dict(zip(model.states, numbers.tolist(), strict=True))


def _schedule(actions: list[str]) -> str:
    time, parts = 0, []
    for action, steps in groupby(actions):
        parts.append(_("{action} from t = {t}").format(action=action, t=time))
        time += len(list(steps))
    return some_of(parts, "; ")
