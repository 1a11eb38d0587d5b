"""Greek letters and subscripts from a plain keyboard."""

import re
import unicodedata

_SUBSCRIPTS = str.maketrans("0123456789+-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
_GREEK = re.compile(r"\\([A-Za-z]+)")
# After a whole word, as in state_1, a bare underscore is taken to be meant.
_LOWERED = re.compile(r"_\{([^{}]+)\}|(?<=\b[^\W\d_])_([0-9]+)\b")


def with_greek(text: str) -> str:
    """\\alpha becomes α, and \\Omega Ω. Anything else is left as it is."""

    def letter(found: re.Match[str]) -> str:
        case, name = "CAPITAL" if found[1][0].isupper() else "SMALL", found[1].upper()
        try:
            return unicodedata.lookup(f"GREEK {case} LETTER {name.replace('LAMBDA', 'LAMDA')}")
        except KeyError:
            return found[0]

    return _GREEK.sub(letter, text)


def spelt(text: str) -> str:
    """With Greek letters, and with s_1 or x_{t+1} lowered where Unicode can."""

    def lowered(found: re.Match[str]) -> str:
        low = (found[1] or found[2]).translate(_SUBSCRIPTS)
        return found[0] if any(character.isascii() for character in low) else low

    return _LOWERED.sub(lowered, with_greek(text))
