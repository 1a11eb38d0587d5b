"""The manual's files: which pages there are, and where their links lead."""

import os
import re
from pathlib import Path

from mdpstudio.i18n import _
from mdpstudio.resources import MANUAL, RESOURCES

FRONT = MANUAL / "README.md"
TUTORIAL = MANUAL / "docs" / "tutorial.md"
_ROW_OF_CONTENTS = re.compile(r"^\| \[(.+?)\]\((.+?\.md)\) \|", re.MULTILINE)


def contents() -> dict[Path, str]:
    """The front page and those in its table of pages, with their titles."""
    listed = {MANUAL / name: title for title, name in _ROW_OF_CONTENTS.findall(markdown(FRONT))}
    return {FRONT: _("MDP Studio")} | {path: x for path, x in listed.items() if path.is_file()}


def markdown(path: Path) -> str:
    """A file that is no page, such as a licence, is shown as it stands."""
    try:
        text = path.read_text(encoding="utf-8")
    except OSError, UnicodeDecodeError:
        return _("This installation lacks {name}.").format(name=f"`{path.name}`")
    return text if path.suffix == ".md" else f"# {path.name}\n\n````\n{text}\n````"


def target(page: Path, link: str) -> Path | None:
    """The file that a link on this page names, unless it is outside the manual."""
    path = Path(os.path.normpath(page.parent / link)) if link else page
    if path.is_relative_to(MANUAL / "resources"):  # An installation has no folder of that name.
        return RESOURCES / path.relative_to(MANUAL / "resources")
    return path if path.is_relative_to(MANUAL) else None


def anchor(heading: str) -> str:
    """By GitHub's rule, so that one link works in both places."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
