"""Whether memory stays flat through an hour's animation at the fastest speed."""

import gc
import os
import sys
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from benchmarks.frames import rest, until
from mdpstudio.model.scene import Tab
from mdpstudio.ui.playback import SPEEDS
from mdpstudio.ui.window import Window

BEATS = round(3600 / SPEEDS[-1].seconds)
RUNS: dict[str, tuple[str, Tab]] = {
    "Value iteration": ("grid-4x3", "solve"),
    "Episodes": ("student-mrp", "simulate"),
    "Learning": ("student-mdp", "learn"),
    "Distribution": ("weather", "analyse"),
    "Uniformisation": ("machine-repair", "solve"),
    "A path in time": ("machine-repair", "simulate"),
}
_MINUTES = 5, 20, 40, 60
_PAINTED = 100  # One beat in so many, or the measurement would itself take an hour.


def time_endurance(beats: int = BEATS) -> dict[str, dict[str, float]]:
    """A row for each run, with the megabytes in use after so many minutes' beats. Linux only."""
    return {name: _endure(*run, beats) for name, run in RUNS.items()}


def _endure(example: str, tab: Tab, beats: int) -> dict[str, float]:
    window, sizes = Window(), {}
    window.resize(1366, 768)
    window.show()
    window.open("example:" + example)
    until(lambda: window.workspace.document.states)
    window.desk.turn_to(tab)
    window.side.show_playback()
    window.playback.speed = SPEEDS[-1]
    for since, minute in pairwise((0, *_MINUTES)):
        for _paint in range(beats * (minute - since) // 60 // _PAINTED):
            _play(window, _PAINTED)
        gc.collect()
        sizes[f"{minute} min"] = _megabytes()
    window.close()
    rest(10)
    return sizes


def _play(window: Window, beats: int) -> None:
    """A run that ends is played again."""
    playback = window.playback
    window.setUpdatesEnabled(False)
    for _beat in range(beats):
        if playback.playing:
            playback._next_beat()
        else:
            playback.play()
        playback.arrive()  # Or its own timer would add beats.
        until(lambda: not playback.busy)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    window.setUpdatesEnabled(True)
    playback.arrive()
    rest(1)


def _megabytes() -> float:
    if sys.platform != "linux":
        return float("nan")
    pages = int(Path("/proc/self/statm").read_text("ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
