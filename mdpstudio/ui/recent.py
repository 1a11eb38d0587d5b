"""The list of recently used files."""

from pathlib import Path

from mdpstudio.ui.places import settings

_KEPT = 10


def files() -> list[Path]:
    stored = settings().value("recent", [], list)
    return (
        [Path(name) for name in stored if isinstance(name, str)] if isinstance(stored, list) else []
    )


def remember(path: Path) -> None:
    paths = dict.fromkeys([path, *files()])
    settings().setValue("recent", [str(each) for each in paths][:_KEPT])


def folder() -> Path:
    return next((path.parent for path in files()), Path.cwd())
