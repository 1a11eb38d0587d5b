"""The command line: what each command does, and its exit status."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from contextvars import copy_context
from typing import Any

from mdpstudio import printing
from mdpstudio.errors import InputError, ModelError, StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.options import Commands, command_parser, editor_parser
from mdpstudio.printing import print_json, print_notices, print_table
from mdpstudio.solvers import jit
from mdpstudio.ui.display import importing_qt, require_display
from mdpstudio.ui.importing import quick_imports
lazy from mdpstudio import api, desktop, printing_extensions
lazy from mdpstudio.api import Process
lazy from mdpstudio.formats.examples import EXAMPLES, PREFIX
lazy from mdpstudio.solvers.simulation import Simulation

DONE, MODEL_HAS_ERRORS, UNUSABLE, INTERRUPTED = 0, 1, 2, 130

_KEYWORDS = (
    *("discount", "tolerance", "method", "policy", "sweeps", "horizon", "criterion", "exact"),
    *("episodes", "seed", "start", "limit", "alpha", "epsilon", "initial", "exploring_starts"),
    *("trace_decay", "planning", "confidence", "fully_observed", "discount_rate", "time_limit"),
)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    has_terminal = sys.stderr is not None
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # As on Windows, in a program that has no console.
            setattr(sys, stream, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # A name need not fit the terminal's encoding.
    is_command = arguments[:1] and arguments[0] in (*_COMMANDS, "-h", "--help")
    wants_help = not {"-h", "--help"}.isdisjoint(arguments)
    if is_command:
        parser = command_parser(_COMMANDS, wants_help)
    else:
        parser = editor_parser(_edit, _COMMANDS, has_terminal)
    options = parser.parse_args(arguments)
    context = copy_context()
    if is_command:
        context.run(jit.compiled_arrows.set, jit.ARROWS_FOR_ONE_SOLVE)
    try:
        status: int = context.run(options.run, options)
        sys.stdout.flush()
    except StudioError as error:
        print(error, file=sys.stderr)
        if picks := getattr(error, "picks", None):
            print(
                _("Add one of: {options}").format(
                    options=", ".join(f"--pick {each}" for each in picks)
                ),
                file=sys.stderr,
            )
        return MODEL_HAS_ERRORS if isinstance(error, ModelError) else UNUSABLE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except OSError as error:  # Such as a full disk under the output, or under a temporary file.
        print(_("Cannot go on. {reason}.").format(reason=error.strerror or error), file=sys.stderr)
        return UNUSABLE
    except Exception as error:
        print(
            _("MDP Studio met a fault of its own: {error!r}").format(error=error), file=sys.stderr
        )
        return UNUSABLE
    return status


def _edit(options: argparse.Namespace) -> int:
    require_display()
    with importing_qt(), quick_imports():
        from mdpstudio.ui.application import run_editor

    # Python would see Ctrl+C only at the next event. Autosave has the work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    run_editor(options.file, options.present, options.pick, has_terminal=not options.no_terminal)
    return DONE


def _desktop(options: argparse.Namespace) -> int:
    if options.remove:
        paths, text = desktop.remove(), _("Removed {path}.")
    else:
        paths, text = desktop.add(), _("Saved {path}.")
    for path in paths:
        print(text.format(path=path), file=sys.stderr)
    if paths:
        print_notices(desktop.refresh())
    else:
        print(_("There is nothing to remove."), file=sys.stderr)
    return DONE


def _examples(options: argparse.Namespace) -> int:
    if options.name is None:
        print_table([_("Name"), _("Model")], list(EXAMPLES.items()))
        return DONE
    if options.out is None:
        raise InputError(_("Say where to copy it: mdpstudio examples NAME OUT.mdp"))
    if os.path.lexists(options.out):
        raise InputError(_("{path} exists already. Choose another name.").format(path=options.out))
    api.save(api.load(PREFIX + options.name.removeprefix(PREFIX)), options.out)
    return DONE


def _check(options: argparse.Namespace) -> int:
    model = _loaded(options)
    problems: list[dict[str, str | None]] = []
    for problem in model.problems:
        where = problem.where
        state = model.document.states[where.state].name if where else None
        action = model.document.action(where).name if where and not where.is_state else None
        problems.append(_problem(problem.severity, state, action, problem.message))
    problems += [_problem("notice", None, None, notice) for notice in model.notices]
    errors = sum(problem.is_error for problem in model.problems)
    if options.json:
        print_json({"valid": not errors, "states": len(model.states), "problems": problems})
    else:
        words = {"error": _("Error"), "notice": _("Notice")}
        for entry in problems:
            print(f"{words[str(entry['severity'])]}: {entry['message']}")
        count = len(model.states)
        verdict = (
            ngettext("{n} error", "{n} errors", errors)
            if errors
            else _("valid")
            if model._cargo.continuous or not count
            else _("every row sums to 1")
        )
        print(
            ngettext("{n} state", "{n} states", count).format(n=count),
            verdict.format(n=errors),
            sep=", ",
        )
    return MODEL_HAS_ERRORS if errors else DONE


def _problem(
    severity: str, state: str | None, action: str | None, message: str
) -> dict[str, str | None]:
    return {"severity": severity, "state": state, "action": action, "message": message}


def _solve(options: argparse.Namespace) -> int:
    model = _loaded(options)
    solution = api.solve(model, **_given(options))
    if not isinstance(solution, api.Solution):
        printing_extensions.show(solution, options.json)
    elif options.json:
        print_json(printing.solution_json(solution))
    else:
        printing.print_solution(solution)
    return DONE


def _analyse(options: argparse.Namespace) -> int:
    analysis = api.analyse(_loaded(options), **_given(options))
    when, other = (options.time, options.steps)[:: 1 if analysis.is_timed else -1]
    if other is not None:
        raise InputError(_("Use --time in continuous time, and otherwise --steps."))
    if options.json:
        print_json(printing.analysis_json(analysis, when))
    else:
        printing.print_analysis(analysis, when)
    return DONE


def _simulate(options: argparse.Namespace) -> int:
    simulation = api.simulate(_loaded(options), **_given(options))
    if not isinstance(simulation, Simulation):
        printing_extensions.show(simulation, options.json)
    elif options.json:
        print_json(printing.simulation_json(simulation))
    else:
        printing.print_simulation(simulation)
    return DONE


def _learn(options: argparse.Namespace) -> int:
    with printing.progress_bar(options.method or "") as progress:
        learning = api.learn(_loaded(options), progress=progress, **_given(options))
    if options.json:
        print_json(printing.learning_json(learning))
    else:
        printing.print_learning(learning)
    return DONE


def _convert(options: argparse.Namespace) -> int:
    model = _loaded(options).with_discount(options.discount, options.discount_rate)
    lost = api.save(model, options.out, to=options.to)
    print_notices([*model.notices, *lost])
    print(_("Saved {path}.").format(path=options.out), file=sys.stderr)
    return DONE


def _render(options: argparse.Namespace) -> int:
    model = _loaded(options)
    own = {
        key: getattr(options, key) for key in ("values", "scenes", "table", "scale", "steps", "by")
    }
    with printing.progress_bar(options.out) as progress:
        api.render(
            model,
            options.out,
            run=options.is_run,
            progress=progress,
            set=_settings(options),
            **own,
            **_given(options),
        )
    print_notices(model.notices)
    return DONE


def _worksheet(options: argparse.Namespace) -> int:
    model = _loaded(options).with_discount(options.discount)
    with printing.progress_bar(options.out) as progress:
        paths = api.worksheet(
            model, options.out, variants=options.variants, seed=options.seed, progress=progress
        )
    print_notices(model.notices)
    print(*paths, sep="\n")
    return DONE


def _loaded(options: argparse.Namespace) -> Process:
    return api.load(options.file, pick=options.pick).with_parameters(_settings(options))


def _settings(options: argparse.Namespace) -> dict[str, str]:
    pairs = [text.partition("=") for text in options.set]
    if not all(value for _name, _sign, value in pairs):
        raise InputError(_("Write a parameter's value as --set p=0.3."))
    return {name: value for name, _sign, value in pairs}


def _given(options: argparse.Namespace) -> dict[str, Any]:
    """The options that were typed, as the keywords of the matching function."""
    return {key: value for key in _KEYWORDS if (value := getattr(options, key, None)) is not None}


_COMMANDS: Commands = {
    "examples": (_examples, _("list the examples, or copy one")),
    "check": (_check, _("list a model's problems")),
    "solve": (_solve, _("print the values and the best actions")),
    "analyse": (_analyse, _("print the classes and the long-run behaviour")),
    "simulate": (_simulate, _("sample episodes and their returns")),
    "learn": (_learn, _("estimate the values from sampled steps")),
    "convert": (_convert, _("save a model in another format")),
    "render": (_render, _("export a figure, a run, the scenes or a table")),
    "worksheet": (_worksheet, _("make a sheet of questions, and its key")),
    "desktop": (_desktop, _("on Linux, add the editor to the menu and let it open .mdp files")),
}
