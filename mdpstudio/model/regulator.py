"""A linear-quadratic regulator's matrices as numbers, if they make a problem that has an answer."""

from typing import Any, NamedTuple

import numpy as np
lazy from scipy.linalg import null_space, orth

from mdpstudio.errors import InputError, ModelError
from mdpstudio.i18n import _
from mdpstudio.model.expressions import Scope, evaluate
from mdpstudio.model.formulas import Matrix, Regulator
from mdpstudio.model.limits import LARGEST_EXPONENT
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import rounded

_NOISE = 1e-10


class System(NamedTuple):
    A: Floats
    B: Floats
    Q: Floats
    R: Floats
    continuous: bool


def typed_system(regulator: Regulator, continuous: bool, scope: Scope) -> System:
    """Raises ModelError."""
    A, B, Q, R = (_numbers(name, getattr(regulator, name), scope) for name in "ABQR")
    return checked_system(A, B, Q, R, continuous)


def checked_system(A: Any, B: Any, Q: Any, R: Any, continuous: bool) -> System:
    """Raises ModelError. A number is a 1×1 matrix, and a flat B is a column."""
    A, B, Q, R = map(_matrix, "ABQR", (A, B, Q, R), strict=True)
    n, m = len(A), B.shape[1]
    for name, found, wanted, reason in (
        ("A", A, (n, n), _("It must be square")),
        ("B", B, (n, m), _("It needs a row for each row of A")),
        ("Q", Q, (n, n), _("It must be as large as A")),
        ("R", R, (m, m), _("It needs a row and a column for each column of B")),
    ):
        if found.shape != wanted:
            message = _("{name} is {found}. {reason}: {wanted}.")
            sizes = {"found": "{}×{}".format(*found.shape), "wanted": "{}×{}".format(*wanted)}
            raise ModelError(message.format(name=name, reason=reason, **sizes))
    for name, found in (("Q", Q), ("R", R)):
        if np.abs(found - found.T).max() > _NOISE * np.abs(found).max():
            message = _("{name} must be symmetric: the same on both sides of its diagonal.")
            raise ModelError(message.format(name=name))
    if np.linalg.eigvalsh(Q)[0] < -_NOISE * np.abs(Q).max():
        raise ModelError(
            _("Q must be positive semidefinite. As it is, some state costs less than 0.")
        )
    if np.linalg.eigvalsh(R)[0] <= 1e-14 * np.abs(R).max():
        raise ModelError(_("R must be positive definite. As it is, some control is free, or pays."))
    if (mode := _missed_mode(A, B, continuous)) is not None:
        message = _(
            "No control can stabilise it: B has no effect on a motion that does not die away "
            "(eigenvalue {mode} of A)."
        )
        raise ModelError(message.format(mode=mode))
    if (mode := _missed_mode(A.T, Q, continuous)) is not None:
        message = _(
            "Q puts no cost on a motion that does not die away (eigenvalue {mode} of A), so the "
            "cheapest control would let it run. Give it some weight in Q."
        )
        raise ModelError(message.format(mode=mode))
    return System(A, B, (Q + Q.T) / 2, (R + R.T) / 2, continuous)


def _numbers(name: str, texts: Matrix, scope: Scope) -> list[list[float]]:
    found: list[list[float]] = []
    for i, row in enumerate(texts, 1):
        found.append([])
        for j, text in enumerate(row, 1):
            try:
                found[-1].append(float(evaluate(text or "0", scope)))
            except InputError as error:
                message = _("{name}, row {i}, column {j}: {reason}")
                raise ModelError(message.format(name=name, i=i, j=j, reason=error)) from None
    return found


def _matrix(name: str, given: Any) -> Floats:
    try:
        found = np.array(given, float, ndmin=1)
    except TypeError, ValueError:
        found = np.empty(0)
    if found.ndim > 2 or not found.size or not (np.abs(found) <= 10.0**LARGEST_EXPONENT).all():
        message = _("{name} must be a matrix of numbers, with all its rows as long.")
        raise ModelError(message.format(name=name))
    return found.reshape(len(found), -1)


def _missed_mode(A: Floats, B: Floats, continuous: bool) -> str | None:
    """An eigenvalue that is not stable, of the part of A that B cannot reach."""
    # The reachable subspace grows a step at a time. Unlike a rank test at each eigenvalue, this
    # does not depend on eigenvalues that are repeated, and so poorly known.
    scale = np.abs(A).max() or 1
    reached = orth(B / np.maximum(np.abs(B).max(axis=0), 1e-300), _NOISE)
    for _step in range(len(A)):
        reached = (
            orth(np.hstack((reached, A / scale @ reached)), _NOISE) if reached.size else reached
        )
    rest = null_space(reached.T) if reached.size else np.eye(len(A))
    for mode in np.linalg.eigvals(rest.T @ A @ rest).tolist() if rest.size else ():
        if mode.real >= -_NOISE * scale if continuous else abs(mode) >= 1 - _NOISE:
            return rounded(mode.real, 4) + f" ± {rounded(abs(mode.imag), 4)}i" * bool(mode.imag)
    return None
