"""A model on its way to or from a file, as a Document or a Model, whichever is asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import structs

from mdpstudio.errors import ModelError
from mdpstudio.model.columns import MOST_EXACT, Columns
from mdpstudio.model.compiling import compile_model, compile_rates
from mdpstudio.model.document import Document
from mdpstudio.model.limits import MOST_DRAWN
from mdpstudio.model.model import Model
from mdpstudio.model.problems import Kind, Problem
from mdpstudio.model.validation import Checked, check, read_discount
lazy from mdpstudio.model.decompiling import to_document
lazy from mdpstudio.model.flat_compiling import compile_columns
lazy from mdpstudio.model.rates import Rates

Feature = Literal[
    "discount", "objective", "start", "title", "layout",
    "parameters", "policies", "grid", "notes", "scenes", "observations", "rates",
]  # fmt: skip
SETTINGS: tuple[Feature, ...] = "discount", "objective", "start"


class Cargo:
    """Each form is made once, when it is first needed."""

    def __init__(self, source: Document | Columns | Checked) -> None:
        self.columns = source if isinstance(source, Columns) else None
        if isinstance(source, Checked):
            self.checked, self.document = source, source.document
        elif isinstance(source, Document):
            self.document = source

    @cached_property
    def document(self) -> Document:
        assert self.columns
        return to_document(self.columns)

    @cached_property
    def checked(self) -> Checked:
        return check(self.document)

    @cached_property
    def is_flat(self) -> bool:
        """Whether it is solved without being drawn: it is large, or its numbers are floats."""
        columns = self.columns
        if columns is None or columns.continuous or columns.observations or columns.action_reward:
            return False
        if isinstance(columns.probability, np.ndarray):
            return True
        return len(columns.source) > MOST_EXACT and all(columns.probability)

    @cached_property
    def model(self) -> Model:
        """Raises ModelError."""
        if self.columns and self.is_flat:
            return compile_columns(self.columns)
        return compile_model(self.checked)

    @property
    def problems(self) -> tuple[Problem, ...]:
        """Of a model that is too large to draw, only the first error."""
        is_large = self.columns is not None and len(self.columns.source) > MOST_DRAWN
        try:
            if self.is_flat and (not self.model.notices or is_large):
                return tuple(Problem(Kind.ROUNDING, text) for text in self.model.notices)
        except ModelError as error:
            if is_large:
                return (Problem(Kind.RANGE, str(error)),)
        return self.checked.problems

    @cached_property
    def rates(self) -> Rates:
        """Of a model in continuous time. Raises ModelError."""
        return compile_rates(self.checked)

    @property
    def table(self) -> Model:
        """Its arrows as a writer lists them, which in continuous time is with their rates."""
        return self.rates.table if self.continuous else self.model

    @property
    def continuous(self) -> bool:
        return (self.columns or self.document).continuous

    @property
    def observations(self) -> Sequence[str]:
        return (self.columns or self.document).observations

    @property
    def title(self) -> str:
        return (self.columns or self.document).title

    @property
    def positions(self) -> dict[int, complex]:
        """Of the states that have one, by their place in the Model."""
        if self.columns:
            return dict(self.columns.positions)
        states = enumerate(self.document.states.values())
        return {place: s.position for place, s in states if s.position is not None}

    def with_discount(self, text: str) -> Cargo:
        if self.columns is None:
            return Cargo(self.checked.updated(structs.replace(self.document, discount=text)))
        changed = Cargo(replace(self.columns, discount=text))
        if "model" in vars(self) and not self.continuous:
            changed.model = replace(self.model, discount=read_discount(text))
        return changed
