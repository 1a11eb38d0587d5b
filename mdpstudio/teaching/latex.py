"""Working and users' text as LaTeX."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

lazy from pylatexenc.latexencode import unicode_to_latex

from mdpstudio.i18n import _
from mdpstudio.model.names import clean_text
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
    "″": "''",
    "→": r"\to ",
    "←": r"\leftarrow ",
    "Σ": r"\sum",
}
_MATHS = str.maketrans(_SIGNS | {"{": r"\{", "}": r"\}", "|": r"\mid "})
_WORDS = (Role.NAME, Role.BEST_NAME, Role.REMARK, Role.NOTE)

_SPELLED = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"{\textbackslash}",
    "^": r"{\textasciicircum}",
    "~": r"{\textasciitilde}",
    "<": r"{\textless}",
    ">": r"{\textgreater}",
    "|": r"{\textbar}",
    "'": r"{\textquotesingle}",
    "`": r"{\textasciigrave}",
    '"': r"\texttt{\char34}",  # Of the default fonts, only this one has it straight.
    "′": "$'$",
    "∅": r"$\emptyset$",
}
# The library's commands for these need no package. Many of its others do.
_MATHS_SIGN = re.compile("[Α-ΡΣ-ωϕϵϑ−∞≈≠≤≥≡∈∉∑∏√∂∇∀∃∩∪⊂⊆∧∨∗∘↔⇒⇐⇔ℓ⋅∼≪≫⟨⟩⊤⊥]")
# What pdflatex reads by itself, in the T1 encoding.
_NATIVE = re.compile("(?![¸ĦħĸĿŀŉŦŧſ])[ -~¡-žȘ-ț–—‘’‚“”„†‡•…‰‹›€℃№™←↑→↓]")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0331",
        "`'^~=u.\"rHvdcb",
        strict=True,
    )
)
_IN_MATHS = re.compile(r"\\ensuremath\{(.*)\}")
_FACES = ("rm", "sf")
_LIGATURE = re.compile(r"(?<=[-–])(?=-)|(?<=,)(?=,)|(?<=[!?‘])(?=‘)|(?<=’)(?=’)")


def latex(lines: Sequence[Line]) -> str:
    """One aligned display. Sentences on lines of their own are left out."""
    rows = [_row(line) for line in lines if line[0].role not in (Role.NOTE, Role.REMARK)]
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n" if rows else ""


def escaped(text: str) -> str:
    """One line that is set as it was typed, in a document that has its `preamble`."""
    letters = re.findall("(.)([\u0300-\u036f]*)", clean_text(text))
    spelled = _LIGATURE.sub(r"\\/", "".join(_spelled(*letter) for letter in letters))
    spelled = re.sub(r"(?<!\\)\$\$", " ", spelled)  # Signs side by side share one formula.
    return re.sub(r"^[\[*]", r"{\g<0>}", spelled)  # A \\ before it would take it for an option.


def comment(text: str) -> str:
    return f"% {clean_text(text)}"


def preamble(text: str) -> str:
    """The package lines for a document that holds this text, whether escaped or not."""
    foreign = sorted({c for c in escaped(text) if not _NATIVE.match(c)})
    fonts = {character: _chinese_font(character) for character in foreign}
    pdftex = [r"\usepackage[T1]{fontenc}", r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}"]
    xetex = []
    if any(fonts.values()):
        # Not as an environment, whose end would have to be inside that of a standalone page.
        pdftex += [r"\usepackage{CJKutf8}", r"\AtBeginDocument{\CJK{UTF8}{gbsn}}"]
        xetex = [r"\else", r"  \usepackage[AutoFallBack]{xeCJK}"]
        xetex += [r"  \setCJKmainfont{FandolSong-Regular.otf}[BoldFont=FandolSong-Bold.otf]"]
        xetex += [r"  \setCJKsansfont{FandolHei-Regular.otf}[BoldFont=FandolHei-Bold.otf]"]
    if "bsmi" in fonts.values():
        xetex += [rf"  \setCJKfallbackfamilyfont{{\CJK{f}default}}{{bsmi00lp.ttf}}" for f in _FACES]
    for character, font in fonts.items():
        if font != "gbsn":
            high, low = divmod(ord(character), 256)
            shown = rf"{{\CJKfamily{{{font}}}\Unicode{{{high}}}{{{low}}}}}" if font else "?"
            pdftex += [rf"\DeclareUnicodeCharacter{{{ord(character):04X}}}{{{shown}}}% {character}"]
    lines = [r"\usepackage{iftex}", r"\ifPDFTeX", *["  " + line for line in pdftex], *xetex, r"\fi"]
    if missing := [character for character, font in fonts.items() if not font]:
        warning = _("These need a font that is not loaded here: {characters}")
        lines.insert(0, comment(warning.format(characters=" ".join(missing))))
    return "\n".join(lines) + "\n"


def _chinese_font(character: str) -> str | None:
    """pdflatex has one for simplified characters and one for traditional."""
    if unicodedata.east_asian_width(character) not in "WF":
        return None
    fonts = {"gb2312": "gbsn", "big5": "bsmi"}
    return next((font for code, font in fonts.items() if character.encode(code, "ignore")), None)


@cache
def _spelled(character: str, accents: str) -> str:
    """What has no command stays as typed, for the preamble to see to."""
    text = _bare(character)
    for accent in filter(None, map(_ACCENTS.get, accents)):
        text = rf"\{accent}{{{text}}}"
    return text


def _bare(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if unicodedata.category(character) in ("Cf", "Mn", "Me"):  # Joiners, and emoji's selectors.
        return ""
    if _NATIVE.match(character) or _chinese_font(character):
        return character
    if _MATHS_SIGN.match(character):
        return _IN_MATHS.sub(r"$\1$", _command(character))
    kind, parts = unicodedata.decomposition(character), unicodedata.normalize("NFKD", character)
    if kind.startswith(("<sub>", "<super>")) and re.fullmatch(r"[A-Za-z0-9+−=()]", parts):
        return f"${{}}{'_' if '<sub>' in kind else '^'}{parts.replace('−', '-')}$"
    is_known = parts[0].isascii() or _MATHS_SIGN.match(parts[0])
    if parts != character and is_known and all(accent in _ACCENTS for accent in parts[1:]):
        return _spelled(parts[0], parts[1:])
    # Beside Chinese, pdflatex stops at a character this high, whatever is declared for it.
    return "?" if character > "\uffff" else character


@cache
def _command(sign: str) -> str:
    return str(unicode_to_latex(sign))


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
    text = unicodedata.normalize("NFD", span.text).translate(_MATHS)
    text = _MATHS_SIGN.sub(lambda sign: _IN_MATHS.sub(r"\1 ", _command(sign[0])), text)
    text = re.sub(r"(\w)\u0303", r"\\tilde{\1}", text)
    text = re.sub(r"(arg)?(max|min)", lambda m: "\\arg" * bool(m[1]) + "\\" + m[2], text)
    text = re.sub(r"(\d+)/(\d+)", r"\\tfrac{\1}{\2}", text)
    text = re.sub(r"(?<=\d)e(-?\d+)", r" \\times 10^{\1}", text)
    if span.role in (Role.SUBSCRIPT, Role.SUPERSCRIPT):
        return ("_" if span.role is Role.SUBSCRIPT else "^") + f"{{{text.strip()}}}"
    return text
