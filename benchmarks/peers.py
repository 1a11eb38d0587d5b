"""`solve` beside Storm, QuantEcon and, if installed, mdpsolver, each at its quickest right setting.

Times are of the processor, for the solve call alone. Run with one thread for BLAS.
"""

import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

import mdpstudio
from benchmarks.families import FAMILIES, Problem

TOLERANCE = 1e-6
_LADDER = [m * 10.0**-power for power in range(2, 14) for m in (3, 1)]
_ROUNDS, _HOPELESS = 7, 12  # A setting that takes so many times ours, and a second, is dropped.

# Given a tolerance, it prepares a run. That is what is timed, and it returns the way to its values.
Attempt = Callable[[float], Callable[[], Callable[[], object]]]


class Entry(NamedTuple):
    peer: str
    setting: str
    attempt: Attempt
    tolerance: float = TOLERANCE


def ours(problem: Problem) -> Entry:
    built = problem.ours()

    def attempt(tolerance: float) -> Callable[[], Callable[[], object]]:
        fresh = mdpstudio.Process(built._cargo)
        fresh._model = replace(built._model)  # With nothing that an earlier solve has worked out.
        return lambda: mdpstudio.solve(fresh, tolerance=tolerance).values.copy

    return Entry("ours", mdpstudio.solve(built).method, attempt)


def quantecon(problem: Problem) -> Iterator[Entry]:
    from quantecon.markov import DiscreteDP

    is_dense = problem.P.nnz > 0.2 * math.prod(problem.P.shape)
    P = problem.P.toarray() if is_dense else problem.P
    ddp = DiscreteDP(problem.r, P, problem.gamma, problem.owner, problem.action)
    DiscreteDP(problem.r, P, 0.01, problem.owner, problem.action).solve("mpi")  # It compiles.
    for k in (7, 4, 14, 30, 100):
        yield Entry(
            "QuantEcon",
            f"MPI, k = {k}",
            lambda e, k=k: lambda: ddp.solve("mpi", epsilon=e, k=k, max_iter=10**6).v.copy,
        )
    yield Entry(
        "QuantEcon", "policy iteration", lambda _e: lambda: ddp.solve("pi", max_iter=10**4).v.copy
    )


def storm(problem: Problem, folder: Path) -> Iterator[Entry]:
    import stormpy
    from stormpy.environments import MinMaxMethod

    (rows, n), gamma, lift = problem.P.shape, problem.gamma, -min(problem.r.min(), 0)
    leaking = hstack([gamma * problem.P, csr_array(np.full((rows, 1), 1 - gamma))])
    sink = csr_array(([1.0], [n], [0, 1]), (1, n + 1))
    # For its best methods rewards are not negative, and 1 − γ of every row goes to a sink.
    forms = {
        'F "end"': Problem(
            csr_array(vstack([leaking, sink])),
            np.append(problem.r + lift, 0),
            np.append(problem.owner, n),
            1,
        ),
        f"Cdiscount={gamma}": problem,
    }
    for goal, form in forms.items():
        (folder / "model.drn").write_text(_drn(form))
        model = stormpy.build_model_from_drn(str(folder / "model.drn"))
        question = stormpy.parse_properties(f"Rmax=? [{goal}]")[0]
        shift = lift / (1 - gamma) * (form is not problem)
        for method in (
            ("TOPOLOGICAL", "VALUE_ITERATION", "POLICY_ITERATION")
            if shift or form is not problem
            else ("VALUE_ITERATION",)
        ):

            def attempt(e: float, parts: tuple = (model, question, method, shift)) -> Callable:
                own, asked, name, less = parts
                environment = stormpy.Environment()
                solver = environment.solver().min_max()
                solver.method, solver.precision = getattr(MinMaxMethod, name), stormpy.Rational(e)
                solver.relative_termination_criterion = False

                def run() -> Callable[[], object]:
                    found = stormpy.model_checking(own, asked, environment=environment)
                    return lambda: np.array(list(found.get_value_vector()))[:n] - less

                return run

            yield Entry(
                "Storm",
                "Cdiscount" if form is problem else method.lower().replace("_", " "),
                attempt,
            )


def mdpsolver(problem: Problem) -> Iterator[Entry]:
    if not find_spec("mdpsolver"):
        return
    import mdpsolver as library

    def nested(flat: list) -> list[list]:
        ends = [*problem.first_row.tolist(), len(flat)]
        return [flat[a:b] for a, b in pairwise(ends)]

    p, columns = (
        nested([x.tolist() for x in np.split(each, problem.P.indptr[1:-1])])
        for each in (problem.P.data, problem.P.indices)
    )
    rewards = nested(problem.r.tolist())
    for algorithm, update, k in (
        ("mpi", "standard", 100),
        ("mpi", "standard", 10),
        ("mpi", "gs", 100),
        ("vi", "gs", 100),
    ):

        def attempt(e: float, setting: tuple = (algorithm, update, k)) -> Callable:
            model = library.model()  # It would otherwise start from its last answer.
            model.mdp(problem.gamma, rewards, tranMatProbs=p, tranMatColumns=columns)
            options = {"update": setting[1], "parIterLim": setting[2], "parallel": False}
            return lambda: (model.solve(setting[0], e, **options), model.getValueVector)[1]

        yield Entry("mdpsolver", f"{algorithm}, {update}, {k}", attempt)


def reference(problem: Problem) -> np.ndarray:
    """Proven here to be within a twentieth of the tolerance, by its residual in long doubles."""
    v = mdpstudio.solve(problem.ours(), tolerance=TOLERANCE / 30).values
    P, long = problem.P.astype(np.longdouble), v.astype(np.longdouble)
    q = problem.r + np.longdouble(problem.gamma) * (P @ long) / P.sum(axis=1)
    bound = np.abs(np.maximum.reduceat(q, problem.first_row) - long).max() / (1 - problem.gamma)
    assert bound <= TOLERANCE / 20, bound
    return v


def timed(
    entry: Entry, truth: np.ndarray, ready: Callable[[], None] = lambda: None
) -> tuple[float, float]:
    """Milliseconds, and the true error."""
    run = entry.attempt(entry.tolerance)
    ready()
    began = time.process_time()
    values = run()
    return 1000 * (time.process_time() - began), float(np.abs(np.array(values()) - truth).max())


def tuned(entry: Entry, truth: np.ndarray, patience: float) -> tuple[float, Entry] | None:
    """At the loosest tolerance that is right, by bisection."""
    found, loose, tight = None, -1, len(_LADDER)
    while tight - loose > 1:
        middle = (loose + tight) // 2
        trying = entry._replace(tolerance=_LADDER[middle])
        result = _tried(trying, truth, patience)
        if not result and trying.tolerance >= 100 * TOLERANCE:
            break
        if result and result[1] > TOLERANCE:
            loose = middle
        else:
            found, tight = (result[0], trying) if result else found, middle
    return found


def _tried(entry: Entry, truth: np.ndarray, patience: float) -> tuple[float, float] | None:
    """In a process of its own, which ends when its run has had too much of the processor."""
    context = multiprocessing.get_context("fork")
    ours_end, theirs = context.Pipe(False)
    limit = partial(signal.setitimer, signal.ITIMER_PROF, 1.5 * patience / 1000 + 0.1)

    def run() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Some peers print their progress.
        theirs.send(timed(entry, truth, limit))

    child = context.Process(target=run)
    child.start()
    child.join()
    assert child.exitcode in (0, -signal.SIGPROF), f"{entry.peer} failed"
    return ours_end.recv() if ours_end.poll() else None


def race(problem: Problem, folder: Path) -> list[tuple[Entry, float]]:
    """Ours, and each peer's best that is not hopeless, in turns."""
    truth, own = reference(problem), ours(problem)
    best: dict[str, tuple[float, Entry]] = {}
    patience = _HOPELESS * timed(own, truth)[0] + 1000
    peers = [
        list(each) for each in (storm(problem, folder), quantecon(problem), mdpsolver(problem))
    ]
    # The likeliest winners go first, so that the hopeless are given up soon.
    for entry in [each[0] for each in peers if each] + [
        entry for each in peers for entry in each[1:]
    ]:
        if found := tuned(entry, truth, patience):
            best[entry.peer, entry.setting] = found
            patience = min(patience, 2 * found[0] + 20)
    # A first run is slow for all, so any that came near is timed properly.
    entries = [own, *[entry for ms, entry in best.values() if ms <= patience]]
    rounds = [[timed(entry, truth) for entry in entries] for _round in range(_ROUNDS)]
    assert max(error for each in rounds for _ms, error in each) <= TOLERANCE
    return [(entry, min(each[i][0] for each in rounds)) for i, entry in enumerate(entries)]


def print_races(folder: Path, seed: int, names: list[str]) -> None:
    print("\n| Family | Arrows | Our method | ms | Best peer | ms | Ratio |")
    print("|---|--:|---|--:|---|--:|--:|")
    ratios = []
    for name in [name for name in FAMILIES if not names or any(x in name for x in names)]:
        problem = FAMILIES[name](seed)
        (own, ms), *others = race(problem, folder)
        peer, theirs = min(others, key=lambda pair: pair[1], default=(None, _HOPELESS * ms + 1000))
        rival = f"{peer.peer}, {peer.setting}" if peer else "none finished in"
        ratios.append(theirs / ms)
        cells = f"{problem.P.nnz:,} | {own.setting} | {ms:.1f} | {rival} | {theirs:.1f}"
        print(f"| {name} | {cells} | {ratios[-1]:.1f} |", flush=True)
    print(f"\nGeometric mean: {math.exp(np.mean(np.log(ratios))):.1f}")


def _drn(problem: Problem) -> str:
    (rows, n), P = problem.P.shape, problem.P
    lines = ["@type: MDP\n@parameters\n\n@reward_models\nr"]
    lines += [f"@nr_states\n{n}\n@nr_choices\n{rows}\n@model"]
    arrows = [f"\t\t{t} : {p!r}" for t, p in zip(P.indices.tolist(), P.data.tolist(), strict=True)]
    for row, (state, action, r) in enumerate(
        zip(*(x.tolist() for x in (problem.owner, problem.action, problem.r)), strict=True)
    ):
        lines += [f"state {state} [0]{' init' * (not state)}{' end' * (state == n - 1)}"] * (
            not action
        )
        lines += [f"\taction {action} [{r!r}]", *arrows[P.indptr[row] : P.indptr[row + 1]]]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print_races(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
