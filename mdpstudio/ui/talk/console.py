"""The speaker's screen: the slide, the next one, the notes, a clock and the controls."""

from PySide6.QtCore import QRect, QSize, QSizeF, Qt, QTime, QTimer
from PySide6.QtGui import QCloseEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from mdpstudio.i18n import _
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.talk.controls import Controls
from mdpstudio.ui.talk.easel import Easel
from mdpstudio.ui.talk.slide import Slide
from mdpstudio.ui.talk.slide_view import SlideView
from mdpstudio.ui.talk.understudy import Understudy
from mdpstudio.ui.widgets import NEVER, ShortLabel, column, label, row
lazy from mdpstudio.ui.talk.presenter import Presenter


class Mount(QWidget):
    """Holds a view in the projector's shape, so that ink lands on the same spot in both."""

    def __init__(self, view: QWidget) -> None:
        super().__init__()
        self._frame, self._shape = QFrame(self), QSize(4, 3)
        self._frame.setObjectName("rule")
        self._view = view
        view.setParent(self)
        self.setMinimumSize(160, 100)

    def reshape(self, shape: QSize) -> None:
        self._shape = shape
        box = QRect(self.rect())
        box.setSize(shape.scaled(self.size() - QSize(2, 2), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveTopLeft(self.rect().topLeft())
        box.translate((self.width() - box.width()) // 2, 1)
        self._view.setGeometry(box)
        self._frame.setGeometry(box.adjusted(-1, -1, 1, 1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.reshape(self._shape)


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.slide: Slide | None = None
        self._easel = Easel()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().window())
            if self.slide:
                self._easel.paint(painter, self.slide, QSizeF(self.size()))


class Console(QWidget):
    def __init__(self, presenter: Presenter) -> None:
        super().__init__()
        self._presenter, self._talk = presenter, presenter.talk
        self.setWindowTitle(_("MDP Studio: speaker's view"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view, self.preview = (
            SlideView(presenter.projection, presenter.lectern, 150),
            _Preview(),
        )
        self._mounts = Mount(self.view), Mount(self.preview)
        self.place, self.next = ShortLabel("heading"), ShortLabel("heading")
        self.notes = QPlainTextEdit(readOnly=True, placeholderText=_("No notes"))
        self.notes.setAccessibleName(_("Speaker notes"))
        self.notes.setFocusPolicy(NEVER)
        self.notes.document().setDefaultFont(sans(18))
        self.notes.document().setDocumentMargin(10)
        self._clock, self.controls = label(look="heading"), Controls(presenter)
        left, right = (
            column(row(self.place, self._clock), self._mounts[0]),
            column(self.next, self._mounts[1], self.notes),
        )
        for layout, shares in (
            (left, (0, 1)),
            (right, (0, 4, 5)),
            (top := row(left, right, spacing=14), (5, 3)),
        ):
            for place, share in enumerate(shares):
                layout.setStretch(place, share)
        whole = column(top, self.controls, spacing=10)
        whole.setStretch(0, 1)
        whole.setContentsMargins(14, 10, 14, 12)
        self.setLayout(whole)

        self._understudy = Understudy(presenter.workspace.checked)
        self._has_next = False
        # After the projector has been painted, which matters more.
        self._soon = QTimer(self, singleShot=True, interval=80)
        self._soon.timeout.connect(self._look_ahead)
        self._understudy.projection.changed.connect(self._show_next)
        presenter.projection.changed.connect(self._follow)
        ticking = QTimer(self, interval=1000)
        ticking.timeout.connect(self._tick)
        ticking.start()
        self._tick()
        self._follow()

    def reshape(self, shape: QSize) -> None:
        for mount in self._mounts:
            mount.reshape(shape)

    def retire(self) -> None:
        self._soon.stop()
        self._presenter.projection.changed.disconnect(self._follow)
        self._understudy.close()
        self.hide()
        self.deleteLater()

    def focusNextPrevChild(self, next: bool) -> bool:
        return False  # Tab changes the view.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._presenter.keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._presenter.close()

    def _tick(self) -> None:
        minutes, seconds = divmod(self._presenter.clock.elapsed() // 1000, 60)
        self._clock.setText(f"{minutes}:{seconds:02}  ·  {QTime.currentTime().toString('HH:mm')}")

    def _follow(self) -> None:
        talk, scene = self._talk, self._presenter.projection.scene
        where = _("Scene {n} of {count}") if talk.scene else _("On the projector")
        if talk.scene and scene.steps:
            where = _("Scene {n} of {count}, step {k} of {steps}")
        count = len(self._presenter.workspace.filed.scenes)
        self.place.setText(
            where.format(n=(talk.place or 0) + 1, count=count, k=talk.taken, steps=scene.steps)
        )
        if self.notes.toPlainText() != scene.notes:
            self.notes.setPlainText(scene.notes)
        self._soon.start()

    def _look_ahead(self) -> None:
        if self.isVisible():
            self._understudy.follow(self._talk)
            self._has_next = False
            self._understudy.when_settled(self._step_ahead)

    def _step_ahead(self) -> None:
        self._has_next = self._understudy.talk.next()
        self._understudy.projection.desk.director.current.arrive()
        self.next.setText(_("Next") if self._has_next else _("This is the end"))
        self._show_next()

    def _show_next(self) -> None:
        self.preview.slide = self._understudy.projection.slide if self._has_next else None
        self.preview.update()
