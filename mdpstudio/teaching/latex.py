"""Lines of working as LaTeX, for amsmath."""

import re
from collections.abc import Sequence

from mdpstudio.teaching.spans import Line, Role, Span

_SIGNS = {
    "−": "-",
    "·": r"\cdot ",
    "≈": r"\approx ",
    "×": r"\times ",
    "∞": r"\infty ",
    "…": r"\dots ",
    "∗": "*",
    "′": "'",
    "→": r"\to ",
    "γ": r"\gamma ",
    "π": r"\pi ",
    "ρ": r"\rho ",
    "Σ": r"\sum",
}
_MATHS = str.maketrans(_SIGNS | {"{": r"\{", "}": r"\}", "|": r"\mid "})
_WORDS = (Role.NAME, Role.BEST_NAME, Role.REMARK, Role.NOTE)


def latex(lines: Sequence[Line]) -> str:
    """One aligned display. Sentences on lines of their own are left out."""
    rows = [_row(line) for line in lines if line[0].role not in (Role.NOTE, Role.REMARK)]
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n" if rows else ""


def escaped(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    # The library leaves the bar alone, which the default font sets as a dash.
    return str(unicode_to_latex(text, unknown_char_warning=False)).replace("|", r"\textbar{}")


def _row(line: Line) -> str:
    parts = list(map(_span, line))
    sign = next((i for i, span in enumerate(line) if _has_sign(span)), None)
    if sign is None:
        parts.insert(0, "& ")
    else:
        parts[sign] = re.sub(r"(?==|\\approx)", "&", parts[sign], count=1)
    return "  " + " ".join("".join(parts).split())


def _has_sign(span: Span) -> bool:
    return span.role is Role.PLAIN and ("=" in span.text or "≈" in span.text)


def _span(span: Span) -> str:
    if span.role in _WORDS:
        return r"\quad" * span.text.startswith(" ") + rf"\text{{{escaped(span.text.strip())}}}"
    text = span.text.translate(_MATHS)
    text = re.sub(r"(\w)\u0303", r"\\tilde{\1}", text)
    text = re.sub(r"(arg)?(max|min)", lambda m: "\\arg" * bool(m[1]) + "\\" + m[2], text)
    text = re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text)
    text = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", text)
    if span.role in (Role.SUBSCRIPT, Role.SUPERSCRIPT):
        return ("_" if span.role is Role.SUBSCRIPT else "^") + f"{{{text.strip()}}}"
    return text
