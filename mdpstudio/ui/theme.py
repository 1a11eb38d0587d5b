"""The colours of each theme."""

from dataclasses import dataclass, replace
from functools import cache

from mdpstudio.teaching.reading import TINTS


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
    series: tuple[str, ...] = ("#2563eb", "#c2410c", "#0f766e", "#7e22ce", "#a16207", "#be185d")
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
    series=("#6ea0ff", "#fb923c", "#34d3bd", "#c58bff", "#eac54f", "#f783ac"),
)


def tint(theme: Theme, level: int) -> str:
    return blend(theme.paper, theme.high if level > 0 else theme.low, abs(level) / TINTS)


@cache
def blend(ground: str, colour: str, share: float) -> str:
    a, b = (bytes.fromhex(each[1:]) for each in (ground, colour))
    return "#" + bytes(round(x + share * (y - x)) for x, y in zip(a, b, strict=True)).hex()
