"""A Slide: all that the audience sees at one moment."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

lazy from pylatexenc.latex2text import LatexNodes2Text

from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.scene import Panel, Scene
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.equations import Twig
from mdpstudio.teaching.listings import Listing
from mdpstudio.teaching.matrix import Sheet
from mdpstudio.teaching.reading import Reading
from mdpstudio.teaching.sequels import Sequels
from mdpstudio.teaching.spans import Line, Role, Span, formula
from mdpstudio.teaching.studies.shown import Trees

PANELS: dict[Panel, str] = {
    "working": _("Drawing and working"),
    "none": _("Drawing alone"),
    "expectation": _("Bellman expectation equation"),
    "optimality": _("Bellman optimality equation"),
    "transitions": _("Matrices P and R"),
    "equation": "v = R + γPv",
    "inversion": "v = (I − γP)⁻¹R",
    "observations": _("Matrix O"),
    "table": _("Table of values or episodes"),
    "convergence": _("Plot of convergence"),
    "discount": _("Plot against γ"),
    "parameter": _("Plot against a parameter"),
    "states": _("Plot of values by state"),
    "mean-return": _("Plot of the mean return"),
    "markov": _("Markov property"),
    "induced": _("The policy's reward process"),
    "learning-error": _("Plot of the learner's error"),
    "learning-return": _("Plot of the learner's return or regret"),
    "learning-visits": _("Plot of visits, or a bandit's arms"),
}
LEARNING: tuple[Panel, ...] = "learning-error", "learning-return", "learning-visits"
# As in Pandoc, so that "$5 or $6" stays as it is.
_MATHS = re.compile(r"\$(?=\S)([^$]+)(?<=\S)\$(?!\d)")


class Beside(NamedTuple):
    """A second drawing."""

    document: Document
    reading: Reading
    titles: Sequence[str]  # Of the first drawing, and of this one.


# Words say why there is none.
Exhibit = Twig | Sheet | Chart | Listing | Sequels | Beside | Trees | str


class Slide(NamedTuple):
    scene: Scene  # For its words, its panel and its camera.
    document: Document
    reading: Reading
    status: str = ""
    setting: str = ""
    exhibit: Exhibit | None = None
    lines: Sequence[Line] = ()
    whole_lines: Sequence[Line] = ()  # With nothing hidden. They decide the size of the type.
    atlas: Atlas | None = None  # The one that the lines refer to.
    solo: str = ""

    @property
    def title(self) -> str:
        """Plain text, with signs for the commands between dollar signs."""
        return _MATHS.sub(lambda found: _signs_for_commands(found[1]), self.scene.title)

    @property
    def points(self) -> list[Line]:
        return [written(text) for text in self.scene.text.splitlines() if text]

    @property
    def words(self) -> str:
        """For those who cannot see it."""
        lines = ["".join(span.text for span in line) for line in (*self.points, *self.lines)]
        return "\n".join(filter(None, [self.title, self.status, self.setting, *lines]))


def written(text: str) -> Line:
    """Prose, with mathematics between dollar signs."""
    line: Line = []
    for place, piece in enumerate(_MATHS.split(text)):
        line += formula(_signs_for_commands(piece)) if place % 2 else [Span(piece, Role.NOTE)]
    return line


@lru_cache(maxsize=256)
def _signs_for_commands(maths: str) -> str:
    if "\\" not in maths:
        return maths
    # The braces of subscripts must outlast the conversion, which drops the others.
    marked = re.sub(r"([_^])\{((?:[^{}]|\{[^{}]*\})*)\}", "\\1\ue000\\2\ue001", maths)
    marked = re.sub(r"\\(argmax|argmin|max|min|arg|log|exp)(?![a-z])", r"\1", marked).replace(
        "%", r"\%"
    )
    text = str(
        LatexNodes2Text(strict_latex_spaces="based-on-source").latex_to_text(
            marked.replace(r"\\%", r"\%")
        )
    )
    return text.translate(str.maketrans("\ue000\ue001∑𝔼ℙ", "{}ΣEP"))
