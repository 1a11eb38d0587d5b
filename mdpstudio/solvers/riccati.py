"""The linear-quadratic regulator: value iteration on xᵀPx, and the answer that it tends to."""

import math
import warnings
from collections.abc import Iterator
from decimal import Context, Decimal, localcontext
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.linalg import (
    expm,
    matrix_balance,
    solve_continuous_are,
    solve_continuous_lyapunov,
    solve_discrete_are,
    solve_discrete_lyapunov,
)

from mdpstudio.errors import ModelError
from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.model.regulator import System
from mdpstudio.solvers.cancelling import checkpoint

Decimals = NDArray[Any]

# In an ill-scaled regulator, the Riccati equation's terms cancel by more than a float's digits.
_DIGITS = 80
_MOST_NEWTON_STEPS = 150  # Far from the answer, a step only halves the error.
_SETTLED = 1e-20  # Far below what is shown, as ill-conditioning can understate a correction.


class Control(NamedTuple):
    gain: Floats  # u = -gain @ x.
    cost: Floats  # From x, the cost to go is x @ cost @ x.
    poles: NDArray[Any]  # The eigenvalues of the closed loop.


def control_of(system: System, P: Floats) -> Control:
    """Greedy for the cost to go xᵀPx."""
    K = _gain(system, P)
    return Control(K + 0, P + 0, np.linalg.eigvals(system.A - system.B @ K))


def best_control(system: System) -> Control:
    """Raises ModelError."""
    A, B, Q, R, continuous = system
    if not Q.any():  # Then A is stable, and there is no size to measure an error against.
        return control_of(system, Q)
    solve = solve_continuous_are if continuous else solve_discrete_are
    # Any stabilising gain will do to start from, so other weights serve where the true ones fail.
    evenly = np.diag(np.where(B.any(axis=0), np.abs(B).max(axis=0) ** 2, 1))
    nearby = [system._replace(R=R * factor) for factor in (1, 1e6, 1e-6)]
    for start in (*nearby, system._replace(Q=np.eye(len(A)), R=evenly)):
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # What scipy doubts is checked here.
                rough = control_of(start, solve(*start[:4]).astype(float))
                if control := _polished(system, rough):
                    return control
        except np.linalg.LinAlgError, ValueError, ArithmeticError:
            pass
    raise ModelError(
        _(
            "The best control cannot be computed accurately. Try units that bring the numbers in "
            "A, B, Q and R closer in size."
        )
    )


def _polished(system: System, rough: Control) -> Control | None:
    """Newton–Kleinman steps, if they settle on a stable loop.

    A correction needs only a few right digits, provided that the residual has them too.
    """
    with localcontext(Context(_DIGITS)):
        A, B, Q, R, P, K = map(_decimals, (*system[:4], rough.cost, rough.gain))
        is_settled = False
        for step in range(_MOST_NEWTON_STEPS):
            checkpoint()
            loop = A - B @ K
            poles = np.linalg.eigvals(loop.astype(float))
            if not (poles.real < 0 if system.continuous else np.abs(poles) < 1).all():
                return None
            if is_settled:
                return Control(K.astype(float) + 0, P.astype(float) + 0, poles)
            moved = loop.T @ P
            residual = (
                Q + K.T @ R @ K + (moved + moved.T if system.continuous else moved @ loop - P)
            )
            change = _lyapunov(loop.astype(float), residual.astype(float), system.continuous)
            P, before = P + _decimals(change), K
            P = (P + P.T) / 2
            K = _solved(*_gain_equation(A, B, R, P, system.continuous))
            # Each entry is judged by its own variables' costs, so that no unit hides another's.
            sizes = np.sqrt(np.abs(P.diagonal().astype(float)))
            sizes += 1e-15 * sizes.max()
            is_settled = bool(
                step  # The first gain may be another system's.
                and (np.abs(change) <= _SETTLED * np.outer(sizes, sizes)).all()
                and float(np.abs(K - before).max()) <= _SETTLED * (float(np.abs(K).max()) + 1e-30)
            )
    return None


def _lyapunov(loop: Floats, cost: Floats, continuous: bool) -> Floats:
    """What `cost` adds up to along the paths of a stable loop."""
    even, (units, _order) = matrix_balance(loop, permute=False, separate=True)
    scale = np.outer(units, units)
    if continuous:
        return np.asarray(solve_continuous_lyapunov(even.T, -cost * scale) / scale)
    return np.asarray(solve_discrete_lyapunov(even.T, cost * scale) / scale)


def _gain_equation(
    A: NDArray[Any], B: NDArray[Any], R: NDArray[Any], P: NDArray[Any], continuous: bool
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The greedy K solves left @ K = right."""
    BP = B.T @ P
    return (R, BP) if continuous else (R + BP @ B, BP @ A)


def _gain(system: System, P: Floats) -> Floats:
    A, B, _Q, R, continuous = system
    left, right = _gain_equation(A, B, R, P, continuous)
    if np.linalg.cond(left) < 1e8:
        return np.linalg.solve(left, right).astype(float)
    with localcontext(Context(_DIGITS)):  # Inputs that act alike differ only in R, which is lost.
        A, B, R, P = map(_decimals, (A, B, R, P))
        return _solved(*_gain_equation(A, B, R, P, continuous)).astype(float)


def _decimals(numbers: Floats) -> Decimals:
    return np.array([[Decimal(x) for x in row] for row in numbers.tolist()], object)


def _solved(left: Decimals, right: Decimals) -> Decimals:
    """Gauss–Jordan elimination, as numpy solves only in floats."""
    n, rows = len(left), np.hstack((left, right))
    for i in range(n):
        largest = i + int(np.abs(rows[i:, i]).argmax())
        rows[[i, largest]] = rows[[largest, i]]
        pivot = rows[i, i:] / rows[i, i]
        rows[:, i:] -= np.outer(rows[:, i], pivot)
        rows[i, i:] = pivot
    return rows[:, n:]


def time_unit(best: Control) -> float:
    """A round time in which the slowest motion of the closed loop decays by about a tenth."""
    rough = 0.12 / float(np.abs(best.poles.real).min())
    unit = 10.0 ** math.floor(math.log10(rough))
    return max(unit * m for m in (1, 2, 5) if unit * m <= rough * (1 + 1e-9))


def costs_to_go(system: System, best: Control) -> Iterator[Floats]:
    """P with 0, 1, 2, … steps to go or, in continuous time, so many of `time_unit`."""
    for P in _over_time(system, time_unit(best)) if system.continuous else _over_steps(system):
        checkpoint()
        yield P


def _over_steps(system: System) -> Iterator[Floats]:
    A, B, Q, R, _continuous = system
    P = np.zeros_like(A)
    while True:
        yield P
        K = _gain(system, P)
        P = Q + K.T @ R @ K + (A - B @ K).T @ P @ (A - B @ K)  # Rounding keeps it definite.
        P = (P + P.T) / 2


def _over_time(system: System, unit: float) -> Iterator[Floats]:
    """Any stretch of time takes P to H + EᵀP(I + GP)⁻¹E, and so does twice that stretch.

    Doubling an instant keeps fast motions from drowning slow ones, as in one exponential they do.
    """
    n = len(system.A)
    A, B, Q, R, one, P = map(_decimals, (*system[:4], np.eye(n), np.zeros((n, n))))
    with localcontext(Context(_DIGITS)):
        rates = Decimal(unit) * np.block([[-A, B @ _solved(R, B.T)], [Q, A.T]])
        doublings = int(np.abs(rates).sum()).bit_length() + 12
    digits = Context(_DIGITS + doublings // 3)  # Each doubling may cost a bit.
    with localcontext(digits):
        instant = rates / 2**doublings
        flow = term = _decimals(np.eye(2 * n))
        for power in range(1, 9):
            term = term @ instant / power
            flow = flow + term
        E = _solved(flow[:n, :n], one)
        G, H = E @ flow[:n, n:], flow[n:, :n] @ E
        for _doubling in range(doublings):
            checkpoint()
            WE, WG = np.hsplit(_solved(one + G @ H, np.hstack((E, G))), 2)
            E, G, H = E @ WE, G + E @ WG @ E.T, H + E.T @ H @ WE
    while True:
        yield P.astype(float)
        with localcontext(digits):
            P = H + E.T @ P @ _solved(one + G @ P, E)
            P = (P + P.T) / 2


@np.errstate(over="ignore", invalid="ignore")
def closed_loop(system: System, gain: Floats, starts: Floats, best: Control) -> Floats:
    """The paths from these rows under u = −Kx, for as long as the best ones take to settle.

    The axes are time, start and variable. A path that runs away is NaN from there on.
    """
    step = system.A - system.B @ gain
    if system.continuous:
        step, count = expm(step * time_unit(best) / 6), 400
    else:
        count = min(math.ceil(-5 / math.log(max(float(np.abs(best.poles).max()), 0.3))), 400)
    points = [starts]
    for _time in range(count):
        points.append(points[-1] @ step.T)
        before, now = (np.abs(each).max(axis=1) for each in points[-2:])
        points[-1][~((before < 1e3) & np.isfinite(now))] = np.nan
    return np.array(points)
