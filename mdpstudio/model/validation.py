"""A Document with its problems, kept up to date by rechecking only the states that changed."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from mdpstudio.errors import InputError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.document import Document, Ref, State, StateId
from mdpstudio.model.expressions import evaluate
from mdpstudio.model.problems import Kind, Problem
from mdpstudio.model.rows import StateReport, check_state


class Token:
    """Stands for something by its identity alone, and can key a weak cache."""


@dataclass(frozen=True, eq=False)
class Checked:
    document: Document = field(default_factory=Document)
    reports: dict[StateId, StateReport] = field(default_factory=dict)
    faulty: frozenset[StateId] = frozenset()
    starts: frozenset[StateId] = frozenset()
    unreachable: frozenset[StateId] = frozenset()
    # The same object for as long as results still apply: moving and bending keep it.
    meaning: Token = field(default_factory=Token)
    dynamics: Token = field(default_factory=Token)  # Likewise, but a new discount keeps it too.

    def updated(self, document: Document) -> "Checked":
        old = self.document
        reports, faulty, starts = dict(self.reports), set(self.faulty), set(self.starts)
        same = (old.policies, old.objective) == (document.policies, document.objective)
        rewired = False
        for key in document.states.differences(old.states):
            before, after = old.states.get(key), document.states.get(key)
            alike = before is not None and after is not None and _own(before) == _own(after)
            if before and after and alike and before.actions is after.actions:
                continue
            faulty.discard(key)
            starts.discard(key)
            previous = reports.pop(key, None)
            if after is None:
                same, rewired = False, True
                continue
            reports[key] = report = check_state(key, after)
            if report.problems:
                faulty.add(key)
            if after.start is not None:
                starts.add(key)
            same = same and alike and _typed(before) == _typed(after)
            rewired |= previous is None or previous.successors != report.successors
        unreachable = self.unreachable
        if rewired or starts != self.starts:
            unreachable = _unreachable(reports, starts)
        return Checked(
            document,
            reports,
            frozenset(faulty),
            frozenset(starts),
            unreachable,
            self.meaning if same and old.discount == document.discount else Token(),
            self.dynamics if same else Token(),
        )

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Errors first, then notices, each in the order of the states."""
        found = [*self._model_problems(), *self._start_problems()]
        for key in sorted(self.faulty):
            found += self.reports[key].problems
        message, mark = _('"{state}" cannot be reached from the start.'), _("unreachable")
        for key in sorted(self.unreachable):
            text = message.format(state=self.document.states[key].name)
            found.append(Problem(Kind.UNREACHABLE, text, mark, Ref(key)))
        return tuple(sorted(found, key=lambda problem: not problem.is_error))

    @cached_property
    def errors(self) -> tuple[Problem, ...]:
        return tuple(problem for problem in self.problems if problem.is_error)

    @property
    def start_texts(self) -> dict[StateId, str]:
        return {key: self.document.states[key].start or "" for key in sorted(self.starts)}

    def _model_problems(self) -> list[Problem]:
        if not self.document.states:
            return [Problem(Kind.EMPTY, _("The model has no states."))]
        try:
            read_discount(self.document.discount)
        except InputError as error:
            return [Problem(Kind.DISCOUNT, str(error))]
        return []

    def _start_problems(self) -> list[Problem]:
        texts = self.start_texts
        if not texts:
            return []
        keys = list(texts)
        return [
            Problem(
                fault.kind,
                _("The start distribution: {reason}").format(reason=fault.reason),
                _("start {fault}").format(fault=fault.mark),
                Ref(keys[max(fault.entry, 0)]),
                of_start=True,
            )
            for fault in read_distribution(tuple(texts.values())).faults
        ]


def check(document: Document) -> Checked:
    return Checked().updated(document)


def read_discount(text: str) -> Fraction:
    try:
        gamma = evaluate(text)
    except InputError as error:
        raise InputError(_("The discount: {reason}").format(reason=error)) from None
    if not 0 <= gamma <= 1:
        raise InputError(_("The discount must be between 0 and 1, not {text}.").format(text=text))
    return gamma


def _own(state: State) -> tuple[object, ...]:
    return state.name, state.reward, state.terminal, state.start


def _typed(state: State | None) -> object:
    """Its actions without their placement."""
    return state and [
        (a.name, a.reward, a.chances, [(x.target, x.probability, x.reward) for x in a.arrows])
        for a in state.actions
    ]


def _unreachable(reports: dict[StateId, StateReport], starts: set[StateId]) -> frozenset[StateId]:
    if not starts:
        return frozenset()
    unseen, frontier = reports.keys() - starts, list(starts)
    for key in frontier:
        for target in reports[key].successors:
            if target in unseen:
                unseen.remove(target)
                frontier.append(target)
    return frozenset(unseen)
