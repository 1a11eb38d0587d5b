"""The Tidy command: a new layout, committed at once, to which the drawing then glides."""

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation

from mdpstudio.diagram.ahead import drawn_ahead
from mdpstudio.diagram.tidy import tidied
from mdpstudio.editing import edits
from mdpstudio.editing.selection import selected_states
from mdpstudio.i18n import _
from mdpstudio.model.document import Document
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.cancelling import checkpoint
from mdpstudio.ui.camera import Camera
lazy from mdpstudio.ui.window import Window

_MOST_GLIDING_ARROWS = 150


class Tidier(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._before = window, Document()
        self._cameras = Camera(), Camera()
        self.glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=450)
        self.glide.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.glide.valueChanged.connect(self._show)
        window.workspace.changed.connect(self.glide.stop)
        window.canvas.touched.connect(self._finish)

    def tidy(self) -> None:
        """The selection, if it holds several states; otherwise everything."""
        workspace = self._window.workspace
        before, keys = workspace.document, selected_states(workspace.selection)
        checked, whole = workspace.checked, not 1 < len(keys) < len(before.states)

        def work() -> Checked:
            after = checked.updated(tidied(before, None if whole else keys, checkpoint=checkpoint))
            return drawn_ahead(after) if whole else after

        self._window.errands.run(
            work, lambda after: self._adopt(before, workspace.expect(after), whole), _("Tidying…")
        )

    def _adopt(self, before: Document, after: Document, whole: bool) -> None:
        workspace, canvas = self._window.workspace, self._window.canvas
        first = canvas.camera
        workspace.commit(after)
        if whole:
            canvas.fit()
        else:
            canvas.bring_into_view(workspace.selection)
        if after != before and canvas.diagram.arrow_count <= _MOST_GLIDING_ARROWS:
            self._before, self._cameras = before, (first, canvas.camera)
            self.glide.start()
            self._show(0.0)

    def _show(self, share: float) -> None:
        canvas, after = self._window.canvas, self._window.workspace.document
        if self.glide.state() is not QVariantAnimation.State.Running:
            return
        places = {
            key: (1 - share) * (self._before.states[key].position or 0)
            + share * (state.position or 0)
            for key, state in after.states.items()
        }
        a, b = self._cameras
        canvas.look(
            Camera(a.zoom + share * (b.zoom - a.zoom), a.origin + share * (b.origin - a.origin))
        )
        canvas.display(edits.place_states(after, places) if share < 1 else after)

    def _finish(self) -> None:
        if self.glide.state() is QVariantAnimation.State.Running:
            self.glide.setCurrentTime(self.glide.duration())
