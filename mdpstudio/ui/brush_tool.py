"""A stroke of the brush on a grid world. Each is one step to undo."""

from mdpstudio.editing.brushes import brushed, cells_between
from mdpstudio.model.document import Document
from mdpstudio.ui.workspace import Workspace


class BrushTool:
    """Every cell is committed as it is painted, so that the values can follow."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._gesture = workspace, object()
        self._first = self._last = 0j
        self._before = self._after = Document()

    def stroke(self, point: complex, begins: bool) -> None:
        workspace, document = self._workspace, self._workspace.document
        if document.grid is None:
            return
        if begins or document is not self._after:  # Undo, in mid-stroke, begins another.
            self._gesture, self._before, self._first, self._last = object(), document, point, point
        brush = workspace.brush
        if brush.kind == "jump":  # Only its latest end counts.
            document, self._last = self._before, self._first
        assert document.grid
        keys = cells_between(document.grid, self._last, point)
        workspace.commit(brushed(document, brush, keys), frozenset(), self._gesture)
        self._last, self._after = point, workspace.document
