"""The model and the solution that Python programs hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from mdpstudio.editing.parameters import set_value
from mdpstudio.errors import InputError
from mdpstudio.formats.cargo import Cargo
from mdpstudio.i18n import _
from mdpstudio.model.columns import Columns
from mdpstudio.model.document import DEFAULT_DISCOUNT, Document
from mdpstudio.model.model import Model
from mdpstudio.model.names import clean_text
from mdpstudio.model.parameters import parameter_name
from mdpstudio.model.problems import Problem
from mdpstudio.model.validation import discount_of, read_discount
from mdpstudio.solvers.solution import Solution
from mdpstudio.ui.display import importing_qt

Discount = float | str | Fraction

_MOST_DISPLAYED = 3000  # Arrows.


class Process:
    """A chain, reward process or decision process. It may have errors, and can still be saved."""

    def __init__(self, source: Document | Columns | Cargo, notices: Sequence[str] = ()) -> None:
        self._cargo = source if isinstance(source, Cargo) else Cargo(source)
        self._notices = tuple(notices)
        self._assumption = ""  # That of a discount, which holds until one is given.
        self._imported: tuple[Path, ...] = ()
        self.source = ""  # The file or the example that it came from.

    def __repr__(self) -> str:
        return f"<Process with {len(self.states)} states>"

    def _repr_svg_(self) -> str | None:
        return _displayed(self, None, None)

    @property
    def notices(self) -> tuple[str, ...]:
        """What was assumed or left out in reading it."""
        return (*self._notices, self._assumption) if self._assumption else self._notices

    @cached_property
    def states(self) -> tuple[str, ...]:
        if columns := self._cargo.columns:
            return tuple(columns.states)
        return tuple(state.name for state in self.document.states.values())

    @property
    def discount(self) -> float:
        """γ or, in continuous time, the rate β."""
        if (columns := self._cargo.columns) and not columns.continuous:
            return float(read_discount(columns.discount or DEFAULT_DISCOUNT))
        return float(discount_of(self.document))

    @property
    def policies(self) -> tuple[str, ...]:
        """The names of the policies that are saved with it."""
        return self._own.policies

    @property
    def parameters(self) -> dict[str, float]:
        """The value of each named number that has one."""
        values, names = self._own.scope.values, [p.name for p in self._own.parameters]
        return {name: float(values[name]) for name in names if name in values}

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self._cargo.problems

    @property
    def document(self) -> Document:
        return self._cargo.document

    def with_discount(self, discount: Discount | None, rate: Discount | None = None) -> Process:
        """`rate` is β, for a model in continuous time."""
        if self._cargo.continuous and discount is not None:
            raise InputError(
                _("It is in continuous time. Give a discount rate in place of a discount.")
            )
        if not self._cargo.continuous and rate is not None:
            raise InputError(_("It moves in steps. Give a discount in place of a discount rate."))
        if discount is None and rate is None:
            return self
        if self._own.regulator:
            raise InputError(_("A regulator has no discount."))
        text = clean_text(str(rate if discount is None else discount))
        discount_of(self._own, text)
        changed = self._with(self._cargo.with_discount(text))
        changed._assumption = ""
        return changed

    def with_parameters(self, values: Mapping[str, Discount] | None) -> Process:
        if not values:
            return self
        document = self._own
        for name, value in values.items():
            if not clean_text(str(value)):  # The editor reads a blank as 0, but here it is a slip.
                raise InputError(_('Give the parameter "{name}" a value.').format(name=name))
            document = set_value(document, parameter_name(name), str(value))
        for name in map(parameter_name, values):
            if name in document.scope.faults:
                message = _('The parameter "{name}": {reason}')
                raise InputError(message.format(name=name, reason=document.scope.faults[name]))
        return self._with(Cargo(self._cargo.checked.updated(document)))

    @property
    def _own(self) -> Document:
        """What only a drawing can have, without drawing a model that is not one."""
        return Document(continuous=self._cargo.continuous) if self._cargo.columns else self.document

    @property
    def _is_extended(self) -> bool:
        return bool(self._cargo.continuous or self._cargo.observations or self._own.is_formula)

    @cached_property
    def _model(self) -> Model:
        """As the methods for a visible state see it."""
        model, text = self._noted, _("The observations are ignored: the state is taken to be seen.")
        return replace(model, notices=(*model.notices, text)) if model.sensor else model

    @cached_property
    def _noted(self) -> Model:
        model = self._cargo.model
        return replace(model, notices=(*self.notices, *model.notices))

    def _with(self, cargo: Cargo) -> Process:
        changed = Process(cargo, self._notices)
        changed._assumption, changed._imported = self._assumption, self._imported
        changed.source = self.source
        return changed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solved(Solution):
    """A Solution that a notebook can draw."""

    _process: Process
    _sweeps: int | None

    def _repr_svg_(self) -> str | None:
        return _displayed(self._process, self, self._sweeps)


def _displayed(model: Process, solution: Solution | None, sweeps: int | None) -> str | None:
    """None leaves a large model to its plain text."""
    columns = model._cargo.columns
    states = () if columns else model.document.states.values()
    if (len(columns.source) if columns else sum(s.arrow_count for s in states)) > _MOST_DISPLAYED:
        return None
    with importing_qt():
        from mdpstudio.ui.headless import svg_of

    # How a file was read is no part of its figure.
    notices = [text for text in (solution.notices if solution else ()) if text not in model.notices]
    return svg_of(
        model._cargo.checked, solution and replace(solution, notices=tuple(notices)), sweeps
    )


def as_model(given: object) -> Process:
    if hasattr(given, "moves"):
        raise TypeError("a model made by from_rule() can only be given to solve()")
    if not isinstance(given, Process):
        raise TypeError("expected a model: call load() or from_arrays() first")
    return given
