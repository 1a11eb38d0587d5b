"""How much room text takes in the bundled font, so that layout is the same on every machine."""

import unicodedata
from functools import lru_cache

TEXT_SIZE = 18
LINE_HEIGHT = 22

# In ems, rounded up from Inter SemiBold.
_WIDTHS = {
    character: width
    for characters, width in (
        ("ijlI ", 0.28),
        (".,:;'|!·", 0.31),
        ("ftr()[]/\\", 0.40),
        ("1-*", 0.48),
        ("acekszvxy", 0.58),
        ("mwM%", 0.9),
        ("W@…∞", 1.01),
        ("ABCDGHKNOQUVXY", 0.74),
        ("0234567890+−=EFJLPRSTZ", 0.66),
    )
    for character in characters
}


@lru_cache(maxsize=65536)
def text_width(text: str) -> float:
    return TEXT_SIZE * sum(_WIDTHS.get(character) or _other(character) for character in text)


def shortened(text: str, width: float) -> str:
    if text_width(text) <= width:
        return text
    kept = text[: int(width / 5)]
    while kept and text_width(kept + "…") > width:
        kept = kept[:-1]
    return kept.rstrip() + "…"


def _other(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.76 if character.isupper() else 0.62
