"""The command line: parsing arguments and printing, nothing else."""

import argparse
import json
import math
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mdpstudio.errors import InputError, ModelError, StudioError
from mdpstudio.i18n import _, ngettext
from mdpstudio.ui.display import importing_qt, require_display

if TYPE_CHECKING:
    from mdpstudio.solvers.solution import Solution

DONE, MODEL_HAS_ERRORS, UNUSABLE, INTERRUPTED = 0, 1, 2, 130

_SOLVE_OPTIONS = ("discount", "tolerance", "method", "policy", "sweeps")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")  # A name need not fit the terminal's encoding.
    is_command = arguments[:1] and arguments[0] in (*_COMMANDS, "-h", "--help")
    options = (_parser() if is_command else _editor_parser()).parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except StudioError as error:
        print(error, file=sys.stderr)
        return MODEL_HAS_ERRORS if isinstance(error, ModelError) else UNUSABLE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except Exception as error:
        print(
            _("MDP Studio met a fault of its own: {error!r}").format(error=error), file=sys.stderr
        )
        return UNUSABLE
    return status


def _editor_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mdpstudio", epilog=_("The commands are: {names}.").format(names=", ".join(_COMMANDS))
    )
    parser.add_argument("file", metavar="FILE", nargs="?")
    parser.add_argument("--present", action="store_true", help=_("start in full screen"))
    parser.set_defaults(run=_edit)
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mdpstudio",
        usage="%(prog)s [FILE] [--present]\n       %(prog)s COMMAND ...",
        description=_("With no command, opens the editor. FILE may be example:student-mdp."),
    )
    commands = parser.add_subparsers(title=_("commands"), metavar="COMMAND", prog="mdpstudio")
    sub = {}
    for name, (run, text) in _COMMANDS.items():
        sub[name] = commands.add_parser(name, help=text, description=text)
        sub[name].set_defaults(run=run)
        if name != "examples":
            sub[name].add_argument("file", metavar="FILE")
    sub["examples"].add_argument("name", metavar="NAME", nargs="?")
    sub["examples"].add_argument("out", metavar="OUT", nargs="?")
    sub["convert"].add_argument("out", metavar="OUT")
    sub["convert"].add_argument("--to", metavar="FORMAT", help=_("default: by OUT's extension"))
    sub["render"].add_argument("out", metavar="OUT", help=".svg, .pdf, .png")
    sub["render"].add_argument("--values", action="store_true", help=_("show the solution"))
    for name in ("solve", "convert", "render"):
        sub[name].add_argument("--discount", metavar="G", help=_("from 0 to 1"))
    for name in ("solve", "render"):
        add = sub[name].add_argument
        add("--tolerance", metavar="E", type=float, help=_("the largest error; default 1e-6"))
        add(
            "--method",
            metavar="M",
            help="policy-iteration, value-iteration, value-iteration-in-place",
        )
        add("--policy", metavar="uniform", help=_("evaluate the uniform random policy"))
        add("--sweeps", metavar="K", type=int, help=_("the values after K sweeps from zero"))
    for name in ("check", "solve"):
        sub[name].add_argument("--json", action="store_true", help=_("print one JSON object"))
    return parser


def _edit(options: argparse.Namespace) -> int:
    require_display()
    with importing_qt():
        from mdpstudio.ui.application import run_editor

    # Python would see Ctrl+C only at the next event. Autosave has the work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    run_editor(options.file, options.present)
    return DONE


def _examples(options: argparse.Namespace) -> int:
    from mdpstudio.formats.examples import EXAMPLES, PREFIX

    if options.name is None:
        _print_table([_("Name"), _("Model")], list(EXAMPLES.items()))
        return DONE
    if options.out is None:
        raise InputError(_("Say where to copy it: mdpstudio examples NAME OUT.mdp"))
    if os.path.lexists(options.out):
        raise InputError(_("{path} exists already. Choose another name.").format(path=options.out))
    from mdpstudio import api

    api.save(api.load(PREFIX + options.name.removeprefix(PREFIX)), options.out)
    return DONE


def _check(options: argparse.Namespace) -> int:
    from mdpstudio import api

    model = api.load(options.file)
    problems: list[dict[str, str | None]] = []
    for problem in model.problems:
        where = problem.where
        state = model.document.states[where.state].name if where else None
        action = model.document.action(where).name if where and not where.is_state else None
        problems.append(_problem(problem.severity, state, action, problem.message))
    problems += [_problem("notice", None, None, notice) for notice in model.notices]
    errors = sum(problem.is_error for problem in model.problems)
    if options.json:
        _print_json({"valid": not errors, "states": len(model.states), "problems": problems})
    else:
        words = {"error": _("Error"), "notice": _("Notice")}
        for entry in problems:
            print(f"{words[str(entry['severity'])]}: {entry['message']}")
        count = len(model.states)
        verdict = (
            ngettext("{n} error", "{n} errors", errors) if errors else _("every row sums to 1")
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
    from mdpstudio import api

    solution = api.solve(api.load(options.file), **_solve_options(options))
    if not options.json:
        _print_solution(solution)
        return DONE
    values = dict(zip(solution.model.states, solution.values.tolist(), strict=True))
    keys = (
        "q",
        "policy",
        "best_actions",
        "discount",
        "method",
        "iterations",
        "error_bound",
        "notices",
    )
    _print_json({"values": values} | {key: getattr(solution, key) for key in keys})
    return DONE


def _convert(options: argparse.Namespace) -> int:
    from mdpstudio import api

    model = api.load(options.file).with_discount(options.discount)
    api.save(model, options.out, to=options.to)
    _print_notices(model.notices)
    message = _("Saved {path}, with discount {discount}.")
    print(message.format(path=options.out, discount=model.document.discount), file=sys.stderr)
    return DONE


def _render(options: argparse.Namespace) -> int:
    from mdpstudio import api

    model = api.load(options.file)
    api.render(model, options.out, values=options.values, **_solve_options(options))
    _print_notices(model.notices)
    return DONE


def _solve_options(options: argparse.Namespace) -> dict[str, Any]:
    return {key: value for key in _SOLVE_OPTIONS if (value := getattr(options, key)) is not None}


def _print_solution(solution: "Solution") -> None:
    from mdpstudio.model.numerals import MINUS, bound_text, rounded, short_text

    def plain(text: str) -> str:
        return text.replace(MINUS, "-").replace("∞", "inf")

    model = solution.model
    headings = [_("State"), _("Cost") if model.minimise else _("Value")]
    pairs = zip(model.states, solution.values.tolist(), strict=True)
    rows = [[name, plain(rounded(value, 6))] for name, value in pairs]
    if any(model.actions):
        headings.append(_("Greedy action") if solution.chosen_rows is None else _("Best action"))
        for row in rows:
            row.append(", ".join(solution.best_actions.get(row[0], [])))
    _print_table(headings, rows, numeric=1)
    summary = ngettext(
        "Discount {discount}; {method}, {n} iteration; error at most {bound}.",
        "Discount {discount}; {method}, {n} iterations; error at most {bound}.",
        solution.iterations,
    )
    discount, bound = short_text(model.discount), bound_text(solution.error_bound)
    n, method = solution.iterations, solution.method
    print("\n" + plain(summary.format(discount=discount, method=method, n=n, bound=bound)))
    _print_notices(solution.notices)


def _print_table(headings: list[str], rows: Sequence[Sequence[str]], numeric: int = -1) -> None:
    # rich.table is slow on long tables and wraps names; only its cell widths are needed.
    from rich.cells import cell_len

    lines = [headings, *rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [gaps[i] + cell if i == numeric else cell + gaps[i] for i, cell in enumerate(line)]
        print("  ".join(cells).rstrip())


def _print_notices(notices: Sequence[str]) -> None:
    sys.stdout.flush()
    for notice in notices:
        print(_("Notice: {text}").format(text=notice), file=sys.stderr)


def _print_json(result: dict[str, Any]) -> None:
    def strict(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: strict(item) for key, item in value.items()}
        return str(value) if isinstance(value, float) and math.isinf(value) else value

    print(json.dumps(strict(result), allow_nan=False))


_COMMANDS: dict[str, tuple[Callable[[argparse.Namespace], int], str]] = {
    "examples": (_examples, _("list the examples, or copy one")),
    "check": (_check, _("list a model's problems")),
    "solve": (_solve, _("print the values and the best actions")),
    "convert": (_convert, _("save a model in another format")),
    "render": (_render, _("draw a model as a figure")),
}
