"""A Document with its problems, kept up to date by rechecking only the states that changed."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from mdpstudio.errors import InputError, ModelError
from mdpstudio.i18n import _
from mdpstudio.model.distributions import read_distribution
from mdpstudio.model.document import Document, Ref, State, StateId
from mdpstudio.model.expressions import NO_NAMES, Scope, evaluate, names_in
from mdpstudio.model.observations import observation_problems
from mdpstudio.model.problems import Kind, Problem
from mdpstudio.model.rows import StateReport, check_state
from mdpstudio.model.slots import Slots
lazy from mdpstudio.model.regulator import typed_system
lazy from mdpstudio.model.rule import moves_from

_FIRST_STATES = 5


class Token:
    """Stands for something by its identity alone, and can key a weak cache."""


@dataclass(frozen=True, eq=False)
class Checked:
    document: Document = field(default_factory=Document)
    reports: Slots[StateReport] = field(default_factory=Slots)
    faulty: frozenset[StateId] = frozenset()
    starts: frozenset[StateId] = frozenset()
    unreachable: frozenset[StateId] = frozenset()
    parametric: frozenset[StateId] = frozenset()  # Those that have a name in some number.
    # The same object for as long as results still apply: moving and bending keep it.
    meaning: Token = field(default_factory=Token)
    # Likewise, but it outlasts a new discount, and a parameter's new value.
    shape: Token = field(default_factory=Token)

    @property
    def dynamics(self) -> object:
        """Stands for all that matters but the discount."""
        return self.shape, self.document.scope

    def updated(self, document: Document) -> Checked:
        old, scope = self.document, document.scope
        redone: dict[StateId, StateReport | None] = {}
        faulty, starts, parametric = set(self.faulty), set(self.starts), set(self.parametric)
        same, is_retimed = _frame(old) == _frame(document), old.continuous != document.continuous
        is_cut, rescoped = False, old.scope is not scope or is_retimed
        edited = document.states.differences(old.states)
        edited = [*edited, *document.states] if is_retimed else edited
        for key in self.parametric.union(edited) if rescoped else edited:
            before, after = old.states.get(key), document.states.get(key)
            alike = before is not None and after is not None and _alike(before, after)
            if alike and before and after and before.actions is after.actions and not rescoped:
                continue
            for keys in (faulty, starts, parametric):
                keys.discard(key)
            previous = self.reports.get(key)
            if after is None:
                same, is_cut, redone[key] = False, True, None
                continue
            redone[key] = report = check_state(key, after, scope, document.continuous)
            if report.problems:
                faulty.add(key)
            if after.start is not None:
                starts.add(key)
            # Without parameters a name is an error, so only a faulty state can hold one.
            if (document.parameters or report.problems) and any(map(names_in, after.numbers)):
                parametric.add(key)
            same = same and alike
            is_cut |= previous is not None and not previous.successors <= report.successors
        reports = self.reports.updated(redone)
        if document.grid or not starts:  # Walling off a part of a grid is no mistake.
            unreachable = frozenset[StateId]()
        elif is_cut or starts != self.starts or old.grid:
            unreachable = _unreachable(reports, set(reports) - starts, starts)
        else:  # With no way lost, all that was reached still is.
            unseen = {*self.unreachable, *[key for key in redone if key not in self.reports]}
            unreachable = _unreachable(reports, unseen, redone.keys() - unseen)
        unchanged = same and not rescoped and old.discount == document.discount
        return Checked(
            document,
            reports,
            frozenset(faulty),
            frozenset(starts),
            unreachable,
            frozenset(parametric),
            self.meaning if unchanged else Token(),
            self.shape if same else Token(),
        )

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        """Errors first, then notices, each in the order of the states."""
        found = [*self._model_problems(), *self._start_problems()]
        for key in sorted(self.faulty):
            found += self.reports[key].problems
        found += observation_problems(self.document) if self.document.observations else []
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
        document, text = self.document, _('The parameter "{name}": {reason}')
        found = [
            Problem(
                Kind.PARAMETER, text.format(name=each.name, reason=document.scope.faults[each.name])
            )
            for each in document.parameters
            if each.name in document.scope.faults
        ]
        if not document.has_model:
            return [Problem(Kind.EMPTY, _("The model has no states.")), *found]
        if document.continuous and document.observations:
            message = _("Observations need discrete time. Change the time, or delete them.")
            found.append(Problem(Kind.TIME, message))
        try:
            _check_formula(document)
        except ModelError as error:
            found.append(Problem(Kind.FORMULA, str(error)))
        try:
            check_discount(document)
        except InputError as error:
            found.append(Problem(Kind.DISCOUNT, str(error)))
        return found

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
            for fault in read_distribution(tuple(texts.values()), self.document.scope).faults
        ]


def check(document: Document) -> Checked:
    return Checked().updated(document)


def discount_of(document: Document, text: str | None = None) -> Fraction:
    """γ or, in continuous time, β. Raises InputError."""
    text = document.discount if text is None else text
    if not document.continuous:
        return read_discount(text, document.scope)
    try:
        beta = evaluate(text, document.scope)
    except InputError as error:
        raise InputError(_("The discount rate: {reason}").format(reason=error)) from None
    if beta < 0:
        raise InputError(_("The discount rate cannot be negative."))
    return beta


def check_discount(document: Document) -> None:
    """Raises InputError."""
    if discount_of(document) == 1 and document.rule:
        raise InputError(_("Bounds on an endless model need a discount below 1."))


def read_discount(text: str, scope: Scope = NO_NAMES) -> Fraction:
    try:
        gamma = evaluate(text, scope)
    except InputError as error:
        raise InputError(_("The discount: {reason}").format(reason=error)) from None
    if not 0 <= gamma <= 1:
        raise InputError(_("The discount must be between 0 and 1, not {text}.").format(text=text))
    return gamma


def _frame(document: Document) -> object:
    """All but the states and the numbers that slide."""
    formulas = document.regulator, document.rule
    return (
        document.policies,
        document.objective,
        document.observations,
        document.continuous,
        formulas,
    )


def _check_formula(document: Document) -> None:
    if document.regulator:
        typed_system(document.regulator, document.continuous, document.scope)
    if document.rule and not document.rule.moves:
        raise ModelError(_("The rule has no moves."))
    if document.rule and len({bool(move.action) for move in document.rule.moves}) > 1:
        raise ModelError(
            _("The rule has moves with and without an action. Name them all, or none.")
        )
    for n in range(_FIRST_STATES if document.rule else 0):  # The others, once they are explored.
        assert document.rule
        list(moves_from(document.rule, document.scope, n))


def _alike(a: State, b: State) -> bool:
    """In all but placement and colour."""
    if (a.name, a.reward, a.terminal, a.start) != (b.name, b.reward, b.terminal, b.start):
        return False
    return a.signals == b.signals and (a.actions is b.actions or _typed(a) == _typed(b))


def _typed(state: State) -> object:
    return [
        (a.name, a.reward, a.chances, [(x.target, x.probability, x.reward) for x in a.arrows])
        for a in state.actions
    ]


def _unreachable(
    reports: Slots[StateReport], unseen: set[StateId], reached: set[StateId]
) -> frozenset[StateId]:
    frontier = list(reached)
    for key in frontier:
        for target in reports[key].successors:
            if target in unseen:
                unseen.remove(target)
                frontier.append(target)
    return frozenset(unseen)
