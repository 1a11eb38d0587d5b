"""Prints the timings as Markdown tables, in milliseconds."""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import mdpstudio
from benchmarks.building import time_building
from benchmarks.frames import forget, time_frames, until
from benchmarks.models import FAMILIES
from benchmarks.questions import time_questions
from benchmarks.timing import least, python
from mdpstudio.ui.application import smooth_and_safe, start_qt
from mdpstudio.ui.window import Window


def print_table(title: str, rows: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(rows.values())))
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name, row in rows.items():
        cells = [f"{time:.1f}" if time < 100 else f"{time:,.0f}" for time in row.values()]
        cells = [cell.replace("nan", "–") for cell in cells]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def time_starts() -> dict[str, dict[str, float]]:
    example = "example:student-mdp"
    commands = {
        "bare window": ("-m", "benchmarks.first_paint"),
        "editor": ("-m", "benchmarks.first_paint", example),
        "import numpy": ("-c", "import numpy"),
        "solve": ("-m", "mdpstudio", "solve", example),
    }
    # Interleaved, so that a noisy moment does not fall on one of them alone.
    rounds = [{k: least(partial(python, *c), 1) for k, c in commands.items()} for _ in range(7)]
    return {"student MDP": {name: min(each[name] for each in rounds) for name in commands}}


def time_files(window: Window, model: mdpstudio.Process, path: Path) -> dict[str, float]:
    def open_in_window() -> None:
        before = window.workspace.history
        window.open(path)
        until(lambda: window.workspace.history is not before)
        window.repaint()

    def solve_in_window() -> None:
        window.player.solve()
        until(lambda: window.player.readout)
        window.repaint()
        window.player.reset()
        forget(window)

    return {
        "Python save": least(lambda: mdpstudio.save(model, path)),
        "Python load": least(lambda: mdpstudio.load(path).problems),
        "Python solve": least(lambda: mdpstudio.solve(model)),
        "command solve": least(lambda: python("-m", "mdpstudio", "solve", path, "--json")),
        "first paint": least(lambda: python("-m", "benchmarks.first_paint", path)),
        "window open": least(open_in_window),
        "window save": least(window.filing.save),
        "window solve": least(solve_in_window),
    }


def main() -> None:
    parser = argparse.ArgumentParser("benchmarks", description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10, 1000, 10000])
    sizes = parser.parse_args().sizes
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    files, frames = {}, {}
    questions: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MDPSTUDIO_HOME"] = folder
        # An installed program does not compile its source at every start.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder, "bytecode"))
        print_table("Start", time_starts())
        with smooth_and_safe(start_qt()):
            for size in sizes:
                for family, make in FAMILIES.items():
                    name, window = f"{family}, {size:,}", Window()
                    window.resize(1920, 1050)
                    window.show()
                    model, path = mdpstudio.Process(make(size)), Path(folder, "model.mdp")
                    files[name] = time_files(window, model, path)
                    if size != 1000:
                        for way, times in time_questions(window, model, path).items():
                            questions[f"{name}, {way}"] = times
                    frames[f"{name}, fitted"] = time_frames(window, close_up=False)
                    frames[f"{name}, close"] = time_frames(window, close_up=True)
                    window.filing.save()
                    window.close()
            building = time_building()
    print_table("Files and solving", files)
    print_table("Other questions", questions)
    print_table("Building", building)
    print_table("Event to repaint, 95th percentile", frames)


main()
