"""Cut, copy, paste and duplicate on the canvas. The clipboard holds a small .mdp file."""

from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QCursor, QGuiApplication

from mdpstudio.diagram.geometry import Box
from mdpstudio.diagram.layout import laid_out
from mdpstudio.editing import edits
from mdpstudio.errors import InputError
from mdpstudio.formats import mdp, native
from mdpstudio.formats.cargo import Cargo
from mdpstudio.formats.contents import Source
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.solvers.cancelling import checkpoint
lazy from mdpstudio.editing import grids
lazy from mdpstudio.editing.clipping import fragment, pasted
lazy from mdpstudio.formats import delimited
lazy from mdpstudio.ui.window import Window

_FRAGMENT = "application/x-mdpstudio-fragment"


def copy(window: Window, with_incoming: bool = False) -> None:
    text, data = mdp.write(_selected(window, with_incoming)), QMimeData()
    data.setText(text)
    data.setData(_FRAGMENT, text.encode())
    QGuiApplication.clipboard().setMimeData(data)


def cut(window: Window) -> None:
    """Arrows into the states go too, and come back with them."""
    workspace = window.workspace
    copy(window, with_incoming=True)
    whole = [ref for ref in workspace.selection if ref.is_state or ref.is_note]
    workspace.commit(edits.delete(workspace.document, whole), frozenset())


def duplicate(window: Window) -> None:
    _insert(window, _selected(window), None)


def paste(window: Window) -> None:
    """Also a whole .mdp file's text, or a table of arrows from a spreadsheet."""
    data, canvas = QGuiApplication.clipboard().mimeData(), window.canvas
    pointer = canvas.mapFromGlobal(QCursor.pos())
    point = canvas.camera.to_drawing(pointer)
    is_free = canvas.rect().contains(pointer) and not canvas.diagram.nodes_in(
        Box.at(point, 60 + 60j)
    )
    if data is not None and data.hasFormat(_FRAGMENT):
        part = mdp.read(bytes(data.data(_FRAGMENT).data()).decode())
        _insert(window, part, point if is_free else None)
        return
    text = data.text() if data is not None else ""
    source = Source(Path(), data=text.encode(errors="replace"))
    reader = next((each for each in (native, delimited) if each.recognises(source)), None)
    if reader is None:
        raise InputError(
            _("The clipboard holds neither states nor a table of arrows with its headings.")
        )

    def work() -> Document:
        part = Cargo(reader.read(source).model).document
        return laid_out(grids.as_drawing(part) if part.grid else part, checkpoint=checkpoint)

    window.errands.run(work, lambda part: _insert(window, part, None), _("Pasting…"))


def _selected(window: Window, with_incoming: bool = False) -> Document:
    document, selection = window.workspace.document, window.workspace.selection
    if document.grid and any(ref.is_state for ref in selection):
        document = grids.as_drawing(document)
    return fragment(document, selection, with_incoming)


def _insert(window: Window, part: Document, at: complex | None) -> None:
    workspace = window.workspace
    if workspace.document.grid and part.states:
        raise InputError(
            _("States cannot be put into a grid. Edit > Turn into a Drawing frees it.")
        )
    document, selection, notices = pasted(workspace.document, part, at)
    workspace.commit(document, selection)
    if notices:
        window.banners.say("passing", " ".join(notices))
    window.canvas.bring_into_view(workspace.selection)
