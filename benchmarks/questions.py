"""Everything that can be asked of a model but its plain solution, through each interface."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mdpstudio
from benchmarks.frames import forget, until
from benchmarks.timing import least, python
from mdpstudio.solvers import methods
from mdpstudio.solvers.true_values import MOST_EXACT_STATES
from mdpstudio.teaching.setting import Setting
from mdpstudio.ui.playback import Playback
from mdpstudio.ui.window import Window

QUESTIONS: dict[str, tuple[str, dict[str, object]]] = {
    "analyse": ("analyse", {"policy": "uniform"}),
    "simulate": ("simulate", {"policy": "uniform", "episodes": 1000}),
    "policy": ("solve", {"policy": "uniform"}),
    "average": ("solve", {"criterion": "average"}),
    "horizon": ("solve", {"horizon": 100}),
    "modified PI": ("solve", {"method": "modified-policy-iteration"}),
    "Q iteration": ("solve", {"method": "q-value-iteration"}),
    "exact": ("solve", {"exact": True}),
}


def time_questions(
    window: Window, model: mdpstudio.Process, path: Path
) -> dict[str, dict[str, float]]:
    times: dict[str, dict[str, float]] = {"Python": {}, "command": {}, "window": {}}
    for title, (command, options) in QUESTIONS.items():
        flags = [
            f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()
        ]
        ways: dict[str, Callable[[], object]] = {
            "Python": partial(_in_python, model, command, options),
            "command": partial(python, "-m", "mdpstudio", command, path, *flags),
            "window": partial(_in_window, window, command, options),
        }
        too_large = "exact" in options and len(model.states) > MOST_EXACT_STATES
        for way, act in ways.items():
            times[way][title] = math.nan if too_large else least(act, 2)
    window.show_panel(window.solver)
    window.workspace.show_fractions(False)
    window.player.choose(Setting())
    return times


def _in_python(model: mdpstudio.Process, command: str, options: dict[str, object]) -> object:
    result = getattr(mdpstudio, command)(model, **options)
    return result.every_policy if command == "analyse" else result


def _in_window(window: Window, command: str, options: dict[str, object]) -> None:
    method = methods.METHODS.get(str(options.get("method")), methods.VALUE_ITERATION)
    if "criterion" in options or "horizon" in options:
        method = methods.RELATIVE if "criterion" in options else methods.BACKWARD
    setting = Setting(method).with_policy(str(options.get("policy", "optimal")))
    window.show_panel(window.solver)
    forget(window)
    window.workspace.show_fractions("exact" in options)
    window.player.choose(setting._replace(options=setting.options._replace(horizon=100)))
    panels = {"solve": window.solver, "analyse": window.analyser, "simulate": window.simulator}
    window.show_panel(panels[command])
    playback: Playback = window.playback
    playback.solve()
    until(lambda: not playback.busy)
    window.repaint()
    playback.reset()
