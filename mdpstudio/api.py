"""The functions that Python programs call."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from mdpstudio.errors import InputError
from mdpstudio.formats.examples import PREFIX
from mdpstudio.formats.registry import open_file, prepared, spare_sources, write_files
from mdpstudio.i18n import _
from mdpstudio.model.names import UNIFORM
from mdpstudio.model.validation import check_discount
from mdpstudio.process import Discount, Process, Solved, as_model
from mdpstudio.solvers.solution import Solution, state_index
from mdpstudio.solvers.solving import policy_to_follow, solve_model
from mdpstudio.ui.display import importing_qt, require_display
lazy from mdpstudio.extensions import rates_of, solve_extended
lazy from mdpstudio.handouts.sheets import no_sheets
lazy from mdpstudio.model.rates import Rates
lazy from mdpstudio.solvers.analysis import Analysis
lazy from mdpstudio.solvers.continuous import TimedAnalysis
lazy from mdpstudio.solvers.episodes import DEFAULT_LIMIT, start_distribution
lazy from mdpstudio.solvers.exploration import Endless
lazy from mdpstudio.solvers.learning.plans import Plan
lazy from mdpstudio.solvers.learning.results import Learning, course_for, learnt, usual_method
lazy from mdpstudio.solvers.paths import Paths, sample_paths
lazy from mdpstudio.solvers.simulation import Simulation, simulate_policy

__all__ = [
    "Process",
    "Solution",
    "analyse",
    "learn",
    "load",
    "render",
    "save",
    "show",
    "simulate",
    "solve",
    "worksheet",
]


def load(path: str | PathLike[str], *, pick: str = "") -> Process:
    """Read a file in any format that is known, or an example such as "example:student-mdp".

    `pick` chooses among a file's sheets or reward models, or says how to read an ambiguous one.
    """
    opened = open_file(path, pick)
    model = Process(opened.cargo, opened.notices)
    is_example = isinstance(path, str) and path.startswith(PREFIX)
    model.source = str(path if is_example else Path(path).absolute())
    model._assumption, model._imported = opened.assumption, opened.imported
    return model


def save(model: Process, path: str | PathLike[str], *, to: str | None = None) -> tuple[str, ...]:
    """Write it in the format that the extension or `to` names. Returns what that cannot hold."""
    files, notices = prepared(as_model(model)._cargo, Path(path), to)
    write_files(files, model._imported)
    return tuple(notices)


def solve(
    model: Process | Endless,
    *,
    discount: Discount | None = None,
    set: Mapping[str, Discount] | None = None,
    tolerance: float | None = None,
    method: str | None = None,
    policy: str | None = None,
    sweeps: int | None = None,
    horizon: int | None = None,
    criterion: str | None = None,
    exact: bool = False,
    fully_observed: bool = False,
    discount_rate: Discount | None = None,
    time_limit: float | None = None,
) -> Any:
    """The optimal values, or a policy's, or those after some sweeps, as a Solution.

    With a hidden state or endless ones it gives bounds on the start's value, and for a regulator
    its gain and cost. Raises ModelError.
    """
    options = {"tolerance": tolerance, "method": method, "policy": policy, "sweeps": sweeps}
    options |= {"horizon": horizon, "criterion": criterion, "exact": exact or None}
    given: dict[str, Any] = {name: x for name, x in options.items() if x is not None}
    if hasattr(model, "moves"):
        given |= {} if discount is None else {"discount": discount}
    else:
        model = _changed(model, discount, set, discount_rate)
        if not model._is_extended or (fully_observed and model._cargo.observations):
            found = solve_model(model._model, **given)
            parts = {field.name: getattr(found, field.name) for field in fields(found)}
            return Solved(**parts, _process=model, _sweeps=sweeps)
    return solve_extended(model, given | ({} if time_limit is None else {"time_limit": time_limit}))


def analyse(
    model: Process,
    *,
    policy: str = UNIFORM,
    discount: Discount | None = None,
    set: Mapping[str, Discount] | None = None,
    exact: bool = False,
    discount_rate: Discount | None = None,
) -> Analysis:
    """Classes, ergodicity, stationary distributions and absorption. Raises ModelError."""
    model = _changed(model, discount, set, discount_rate)
    if rates := _rates(model):
        return TimedAnalysis(rates, policy_to_follow(rates.uniformised(), policy), exact)
    return Analysis(policy_to_follow(model._model, policy), exact)


def simulate(
    model: Process,
    *,
    episodes: int = 100,
    seed: int = 0,
    policy: str = UNIFORM,
    discount: Discount | None = None,
    set: Mapping[str, Discount] | None = None,
    start: str | None = None,
    limit: int | None = None,
    discount_rate: Discount | None = None,
) -> Simulation | Paths:
    """Sample episodes, each cut after `limit` steps or jumps. Raises ModelError."""
    model = _changed(model, discount, set, discount_rate)
    compiled = rates.uniformised() if (rates := _rates(model)) else model._model
    first = start_distribution(compiled, None if start is None else state_index(compiled, start))
    asked = (
        policy_to_follow(compiled, policy),
        first,
        episodes,
        seed,
        DEFAULT_LIMIT if limit is None else limit,
    )
    if rates:
        return sample_paths(rates, *asked)
    return simulate_policy(*asked)


def learn(
    model: Process,
    *,
    method: str | None = None,
    episodes: int = 1000,
    seed: int = 0,
    discount: Discount | None = None,
    set: Mapping[str, Discount] | None = None,
    alpha: float | str | None = None,
    epsilon: float | str | None = None,
    policy: str | None = None,
    start: str | None = None,
    limit: int | None = None,
    initial: float | None = None,
    exploring_starts: bool = False,
    trace_decay: float | None = None,
    planning: int | None = None,
    confidence: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Learning:
    """Estimate the values from sampled steps alone. Raises ModelError.

    `alpha` may be "1/n", and `epsilon` may fall with the episode k, as "1/k" or "0.5*0.99^k".
    """
    compiled = _changed(model, discount, set)._model
    numbers = {"alpha": alpha, "epsilon": epsilon, "limit": limit, "initial": initial, "seed": seed}
    own = {"trace_decay": trace_decay, "planning": planning, "confidence": confidence}
    texts: dict[str, Any] = {name: str(x) for name, x in (numbers | own).items() if x is not None}
    plan = Plan(
        method or ("td" if policy else usual_method(compiled)),
        exploring_starts=exploring_starts,
        **texts,
    )
    for name in [name for name in own if name in texts and name != plan.learner.setting]:
        message = _('The method {method} has no setting "{name}".')
        raise InputError(message.format(method=plan.method, name=name))
    if policy and plan.learner.controls:
        raise InputError(
            _("{method} seeks its own policy. Leave out the policy, or choose mc or td.").format(
                method=plan.method
            )
        )
    first = start_distribution(compiled, None if start is None else state_index(compiled, start))
    followed = policy_to_follow(compiled, policy or UNIFORM)
    return learnt(
        course_for(followed, first, plan, lambda name: solve_model(compiled, policy=name)),
        episodes,
        progress,
    )


def render(
    model: Process,
    path: str | PathLike[str],
    *,
    values: bool = False,
    run: bool = False,
    scenes: bool = False,
    table: bool = False,
    scale: float | None = None,
    steps: int | None = None,
    by: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> None:
    """Write a figure, a run, the scenes or a table of values. It takes the options of `solve`.

    A figure shows values if `values` or any such option is given. A .gif or .html is a run
    unless it is the scenes, and a .csv or .xlsx is a table.
    """
    with importing_qt():
        from mdpstudio.ui.headless import Order, fulfil, fulfil_study

    spare_sources([Path(path)], as_model(model)._imported)
    order = Order.of(Path(path), run, scenes, table, scale, steps, by, dict(options))
    model = _changed(
        model, options.get("discount"), options.pop("set", None), options.pop("discount_rate", None)
    )
    if model._is_extended and not (options.get("fully_observed") and model._cargo.observations):
        is_solved = values or bool(order.options.keys() - {"set"})
        fulfil_study(order, model._cargo.checked, model.source, is_solved, progress)
        return
    is_solved = values or bool(options) or order.what in ("run", "table")
    # How a table was read is no part of its figure.
    solution = solve(Process(model._cargo), **options) if is_solved and not scenes else None
    fulfil(order, model._cargo.checked, model.source, solution, progress)


def worksheet(
    model: Process,
    path: str | PathLike[str],
    *,
    variants: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> list[Path]:
    """Write a sheet of questions and its key, or several with other numbers. Returns the files."""
    if hasattr(model, "moves") or as_model(model)._is_extended:
        raise no_sheets()
    with importing_qt():
        from mdpstudio.ui.headless import see_through
        from mdpstudio.ui.worksheet import worksheet_paths, write_worksheets

    see_through(write_worksheets(model._cargo.checked, Path(path), variants, seed), progress)
    return worksheet_paths(Path(path), variants)


def show(model: Process) -> None:
    """Open a copy of a model in the editor. Returns when its window closes."""
    document = as_model(model).document
    require_display()
    with importing_qt():
        from mdpstudio.ui.application import run_editor

    run_editor(document)


def _changed(
    model: object,
    discount: Discount | None,
    values: Mapping[str, Discount] | None,
    rate: Discount | None = None,
) -> Process:
    changed = as_model(model).with_parameters(values).with_discount(discount, rate)
    if discount is not None and changed._own.rule:  # Then the fault is the option's.
        check_discount(changed._own)
    return changed


def _rates(model: Process) -> Rates | None:
    if not model._cargo.continuous or model._own.regulator:
        return None
    return rates_of(model)
