"""The command line's options, and their help."""

import argparse
from collections.abc import Callable, Mapping

from mdpstudio.i18n import _
lazy from mdpstudio.solvers.learning.plans import LEARNERS
lazy from mdpstudio.solvers.methods import METHODS

Run = Callable[[argparse.Namespace], int]
Commands = Mapping[str, tuple[Run, str]]  # By name, with a line of help.

_PICK = _("a sheet, a reward model, or how to read an ambiguous file")


def editor_parser(edit: Run, commands: Commands, has_terminal: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mdpstudio", epilog=_("The commands are: {names}.").format(names=", ".join(commands))
    )
    parser.add_argument("file", metavar="FILE", nargs="?")
    parser.add_argument("--pick", metavar="NAME", default="", help=_PICK)
    parser.add_argument("--present", action="store_true", help=_("start in full screen"))
    parser.add_argument(
        "--no-terminal",
        action="store_true",
        default=not has_terminal,
        help=_("if FILE cannot be opened, say so in the window"),
    )
    parser.set_defaults(run=edit)
    return parser


def command_parser(commands: Commands, wants_help: bool) -> argparse.ArgumentParser:
    methods, learners = _method_names() if wants_help else ("", "")
    parser = argparse.ArgumentParser(
        "mdpstudio",
        usage="%(prog)s [FILE] [--present]\n       %(prog)s COMMAND ...",
        description=_("With no command, opens the editor. FILE may be example:student-mdp."),
    )
    group = parser.add_subparsers(title=_("commands"), metavar="COMMAND", prog="mdpstudio")
    sub = {}
    for name, (run, text) in commands.items():
        sub[name] = group.add_parser(name, help=text, description=text)
        sub[name].set_defaults(run=run)
        if name not in ("examples", "desktop"):
            sub[name].add_argument("file", metavar="FILE")
            sub[name].add_argument("--pick", metavar="NAME", default="", help=_PICK)
    sub["examples"].add_argument("name", metavar="NAME", nargs="?")
    sub["examples"].add_argument("out", metavar="OUT", nargs="?")
    sub["desktop"].add_argument("--remove", action="store_true", help=_("take it out again"))
    sub["convert"].add_argument("out", metavar="OUT")
    sub["convert"].add_argument(
        "--to",
        metavar="FORMAT",
        help=_("such as cassandra or storm-explicit; default: by OUT's extension"),
    )
    sub["render"].add_argument(
        "out", metavar="OUT", help=".svg, .pdf, .png, .tex, .gif, .html, .csv, .xlsx"
    )
    add = sub["render"].add_argument
    add("--values", action="store_true", help=_("show the solution"))
    add("--run", action="store_true", dest="is_run", help=_("the run, one page a step"))
    add("--scenes", action="store_true", help=_("the scenes, one page a click"))
    add("--table", action="store_true", help=_("the table of values"))
    add("--scale", metavar="X", type=float, help=_("of a .png; default 2"))
    add("--steps", metavar="N", type=int, help=_("at most N steps of the run, then its result"))
    add("--by", metavar="backup|sweep", help=_("the size of a step; default: by the run's length"))
    add = sub["worksheet"].add_argument
    add("out", metavar="OUT.pdf")
    add("--variants", metavar="N", type=int, help=_("N sheets, each with other numbers"))
    add("--seed", metavar="S", type=int, default=0, help=_("default 0"))
    for name in ("solve", "analyse", "simulate", "learn", "convert", "render", "worksheet"):
        sub[name].add_argument("--discount", metavar="G", help=_("from 0 to 1"))
    for name in ("solve", "analyse", "simulate", "convert", "render"):
        sub[name].add_argument("--discount-rate", metavar="B", help=_("β, in continuous time"))
    for name in ("solve", "render"):
        add = sub[name].add_argument
        add(
            "--fully-observed", action="store_true", default=None, help=_("ignore the observations")
        )
        add("--time-limit", metavar="S", type=float, help=_("seconds to narrow bounds; default 10"))
    for name in (
        "check",
        "solve",
        "analyse",
        "simulate",
        "learn",
        "convert",
        "render",
        "worksheet",
    ):
        text = _("give a parameter this value; may be repeated")
        sub[name].add_argument("--set", metavar="p=0.3", action="append", default=[], help=text)
    for name in ("solve", "analyse", "simulate", "learn", "render"):
        default = "optimal" if name in ("solve", "render") else "uniform"
        text = _("optimal, uniform, or one saved in the file; default {name}").format(name=default)
        sub[name].add_argument("--policy", metavar="NAME", help=text)
    for name in ("solve", "render"):
        add = sub[name].add_argument
        add("--tolerance", metavar="E", type=float, help=_("the largest error; default 1e-6"))
        add("--method", metavar="M", help=methods)
        add("--sweeps", metavar="K", type=int, help=_("the values after K sweeps from zero"))
        add("--horizon", metavar="N", type=int, help=_("the values with N steps to go"))
        add("--criterion", metavar="average", help=_("gain and bias in place of values"))
    for name in ("solve", "analyse", "render"):
        sub[name].add_argument("--exact", action="store_true", default=None, help=_("in fractions"))
    add = sub["analyse"].add_argument
    add("--steps", metavar="N", type=int, help=_("add the distribution after N steps"))
    add("--time", metavar="T", type=float, help=_("the same at time T, in continuous time"))
    for name, count in (("simulate", 100), ("learn", 1000)):
        add = sub[name].add_argument
        add("--episodes", metavar="N", type=int, help=_("default {n}").format(n=count))
        add("--seed", metavar="S", type=int, help=_("default 0"))
        add("--start", metavar="STATE", help=_("in place of the marked start"))
        add("--limit", metavar="N", type=int, help=_("cut episodes after N steps; default 1000"))
    add("--method", metavar="M", help=learners)
    add("--alpha", metavar="A", help=_("the step size: a number, or 1/n"))
    add("--epsilon", metavar="E", help=_("the chance of exploring: a number, 1/k or 0.99^k"))
    add("--initial", metavar="V", help=_("the starting value of every estimate"))
    add(
        "--exploring-starts",
        action="store_true",
        default=None,
        help=_("start anywhere, with any action"),
    )
    add("--lambda", metavar="L", dest="trace_decay", help=_("of td-lambda; default 0.8"))
    add("--planning", metavar="N", help=_("of dyna-q; default 10"))
    add("--confidence", metavar="C", help=_("of ucb; default 1"))
    for name in ("check", "solve", "analyse", "simulate", "learn"):
        sub[name].add_argument("--json", action="store_true", help=_("print one JSON object"))
    return parser


def _method_names() -> tuple[str, str]:
    """Only the help needs them, and importing them would slow every command."""
    return ", ".join(METHODS), ", ".join(LEARNERS)
