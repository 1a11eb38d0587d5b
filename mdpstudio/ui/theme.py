"""The colours of each theme."""

from dataclasses import dataclass, replace
from functools import cache

from PySide6.QtGui import QColor

from mdpstudio.teaching.readout import TINTS


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    paper: str = "#ffffff"
    panel: str = "#f6f7f9"
    rule: str = "#dfe3e9"
    ink: str = "#1c2330"
    quiet: str = "#5b667c"
    arrow: str = "#647089"
    unset: str = "#7d879a"
    faint: str = "#b4bbc8"
    accent: str = "#2563eb"
    accent_wash: str = "#dfe9fe"
    on_accent: str = "#ffffff"
    best: str = "#0f766e"
    active: str = "#c2410c"
    active_wash: str = "#ffe6c7"
    halo: str = "#f59e0b"
    loop: str = "#7e22ce"
    error: str = "#b91c1c"
    error_wash: str = "#fdeaea"
    terminal: str = "#f1f3f6"
    # Blue against orange stays apart for every common kind of colour blindness.
    high: str = "#93bbee"
    low: str = "#f4b183"
    weight: float = 1  # Of the lines.


LIGHT = Theme("light")
PROJECTOR = replace(LIGHT, name="projector", quiet="#39445a", arrow="#3f4a60", weight=1.2)
DARK = Theme(
    "dark",
    paper="#14181f",
    panel="#1c222c",
    rule="#333c4b",
    ink="#e8ecf3",
    quiet="#a3aec2",
    arrow="#8d99b0",
    unset="#7f8a9e",
    faint="#525d70",
    accent="#6ea0ff",
    accent_wash="#24365a",
    on_accent="#0d1420",
    best="#34d3bd",
    active="#fb923c",
    active_wash="#55351b",
    loop="#c58bff",
    error="#ff8585",
    error_wash="#432023",
    terminal="#242b37",
    high="#27569a",
    low="#8f4a1b",
)


@cache
def tint(theme: Theme, level: int) -> str:
    share = abs(level) / TINTS
    paper, full = QColor(theme.paper), QColor(theme.high if level > 0 else theme.low)
    channels = [
        (paper.red(), full.red()),
        (paper.green(), full.green()),
        (paper.blue(), full.blue()),
    ]
    return "#" + "".join(f"{round(a + share * (b - a)):02x}" for a, b in channels)
