"""The functions that pass models to and from other Python libraries."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mdpstudio.errors import InputError
from mdpstudio.formats.arrays import TOOLBOX, readings
from mdpstudio.formats.cargo import SETTINGS, Cargo
from mdpstudio.formats.contents import Contents
from mdpstudio.formats.losses import losses, require_held
from mdpstudio.i18n import _
from mdpstudio.model.document import DEFAULT_DISCOUNT
from mdpstudio.process import Discount, Process, as_model
lazy from mdpstudio.formats.array_export import Arrays, arrays_of, discount_notices
lazy from mdpstudio.formats.environment_export import Environment, environment_of
lazy from mdpstudio.formats.environments import from_environment, require_gymnasium
lazy from mdpstudio.formats.graph_reading import from_graph
lazy from mdpstudio.formats.graphs import graph_of
lazy from mdpstudio.formats.networks import from_network, network_of


def from_arrays(
    P: Any,
    R: Any = None,
    discount: Discount = DEFAULT_DISCOUNT,
    *,
    states: Sequence[str] | None = None,
    actions: Sequence[str] | None = None,
    layout: str | None = None,
    s_indices: Any = None,
    a_indices: Any = None,
) -> Process:
    """P is (A, S, S), a list of sparse matrices, (S, A, S), or (S, S) for a chain.

    R is (S,), (S, A) or shaped like P, and -inf marks an action that a state lacks. With
    `s_indices` and `a_indices`, P is (L, S) and R is (L,). Where S = A, `layout` says whether P is
    as in "pymdptoolbox" or as in "quantecon". Raises ModelError for a wrong row.
    """
    indices = {"s_indices": s_indices, "a_indices": a_indices}
    columns, *others = readings(
        P, R, states=states, actions=actions, layout=layout, **indices
    ).values()
    doubt = _(
        "There are as many actions as states, so P may be (A, S, S) or (S, A, S). It is read as "
        '(A, S, S). Give layout="pymdptoolbox" to confirm that, or else layout="quantecon".'
    )
    model = _compiled(_adopted(Contents(columns, [doubt] * bool(others)), discount))
    if others:
        warnings.warn(doubt, stacklevel=2)
    return model


def from_quantecon(
    ddp: Any, *, states: Sequence[str] | None = None, actions: Sequence[str] | None = None
) -> Process:
    """From a DiscreteDP, with its discount."""
    if not all(hasattr(ddp, name) for name in ("Q", "R", "beta")):
        message = _("Expected a DiscreteDP of QuantEcon, with Q, R and beta, not {kind}.")
        raise InputError(message.format(kind=type(ddp).__name__))
    indices = {name: getattr(ddp, name, None) for name in ("s_indices", "a_indices")}
    return from_arrays(
        ddp.Q, ddp.R, ddp.beta, states=states, actions=actions, layout="quantecon", **indices
    )


def to_arrays(model: Process, layout: str = TOOLBOX, sparse: bool = False) -> Arrays:
    """For "pymdptoolbox", "quantecon" or "quantecon-pairs". Its `notices` say what was changed."""
    cargo = _cargo_of(model)
    arrays = arrays_of(cargo.model, layout, sparse)
    lost = losses(cargo, SETTINGS)
    return replace(arrays, notices=(*lost, *arrays.notices, *discount_notices(arrays)))


def from_gymnasium(env: Any, discount: Discount = DEFAULT_DISCOUNT) -> Process:
    """From an environment that has a table P, or its id, such as "FrozenLake-v1"."""
    return _compiled(_adopted(from_environment(env), discount))


def to_gymnasium(model: Process) -> Environment:
    """An environment with P, `states`, `actions`, `discount` and `notices` of what was changed."""
    cargo = _cargo_of(model)
    require_gymnasium()
    return environment_of(cargo.model, losses(cargo, SETTINGS))


def from_networkx(graph: Any, discount: Discount | None = None) -> Process:
    """Edges may have a probability or a weight, an action and a reward.

    Nodes may have a label, a reward, terminal, start, and pos or x and y. Wrong sums are not
    refused: they are among the model's `problems`.
    """
    model = _adopted(from_graph(from_network(graph)), discount)
    if (columns := model._cargo.columns) and not columns.discount and columns.has_rewards:
        message = _("The graph has no discount, so it is {gamma}.")
        model._assumption = message.format(gamma=DEFAULT_DISCOUNT)
    return model


def to_networkx(model: Process) -> Any:
    """A MultiDiGraph with an edge for each arrow. Its `notices` say what was left out."""
    cargo = _cargo_of(model)
    graph, notices = graph_of(cargo)
    network = network_of(graph)
    # Not among the graph's attributes, where networkx could not write it to a file.
    lost = losses(cargo, (*SETTINGS, "title", "layout"))
    network.notices = (*lost, *notices)
    return network


def _adopted(contents: Contents, discount: Discount | None) -> Process:
    return Process(contents.model, contents.notices).with_discount(discount)


def _compiled(model: Process) -> Process:
    """A script learns of a wrong row at the line that made it."""
    _checked = model._cargo.model
    return model


def _cargo_of(model: Process) -> Cargo:
    require_held(as_model(model)._cargo, ())
    return model._cargo
