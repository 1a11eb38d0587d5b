"""An edit of every state, made off the UI thread. Unlike an errand, it is never called off."""

from collections.abc import Callable
from concurrent.futures import Future

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication

from mdpstudio.diagram.ahead import MANY_STATES, drawn_ahead
from mdpstudio.model.document import Document
from mdpstudio.model.validation import Checked
from mdpstudio.ui.worker import Worker
lazy from mdpstudio.ui.workspace import Workspace

_CLICKS = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)


class SlowEdit(Worker):
    """A key or a click meanwhile waits for it, so that edits keep their order."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def make(self, change: Callable[[Document], Document]) -> None:
        self.finish()
        workspace, application = self._workspace, QGuiApplication.instance()
        before = workspace.checked
        if application is None or len(before.document.states) <= MANY_STATES:
            workspace.commit(change(before.document))
            return

        def adopt(future: Future[Checked]) -> None:
            application.removeEventFilter(self)
            QGuiApplication.restoreOverrideCursor()
            if workspace.document is before.document:
                workspace.commit(workspace.expect(future.result()))
            else:
                workspace.commit(change(workspace.document))

        application.installEventFilter(self)
        QGuiApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
        self.start(lambda: drawn_ahead(before.updated(change(before.document))), adopt, 0.001)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The Enter that began the edit is still on its way through the field's parents.
        is_key = event.type() == QEvent.Type.KeyPress and watched is QGuiApplication.focusObject()
        if is_key or event.type() in _CLICKS:
            self.finish()
        return False
