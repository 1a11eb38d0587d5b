"""Small widgets in the window's style, through which users' text always stays text."""

import html
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QScrollBar,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

# Controls that a click does not focus leave Space and the arrow keys with the canvas.
BY_TAB, NEVER = Qt.FocusPolicy.TabFocus, Qt.FocusPolicy.NoFocus
_HANDLE = 16  # A slider's, in pixels.


def styled[W: QWidget](widget: W, name: str = "", focus: Qt.FocusPolicy | None = None) -> W:
    """`name` picks a rule of the style sheet."""
    widget.setObjectName(name)
    if focus is not None:
        widget.setFocusPolicy(focus)
    return widget


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("look", look)
    if wrap:  # One long word must not widen a panel, and so resize the canvas.
        widget.setMinimumWidth(1)
    return widget


class ShortLabel(QLabel):
    """One line that ends in … rather than ask for more room."""

    def __init__(
        self, look: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
    ) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


def button(text: str, clicked: Callable[[], object], look: str = "") -> QPushButton:
    widget = styled(QPushButton(literal(text)), focus=BY_TAB)
    widget.setProperty("look", look)
    widget.clicked.connect(lambda: clicked())
    return widget


def action_button(action: QAction, look: str = "", text: str = "") -> QPushButton:
    widget = button(text or action.iconText(), action.trigger, look)
    widget.setCheckable(action.isCheckable())

    def follow() -> None:
        widget.setToolTip(action.toolTip())
        widget.setEnabled(action.isEnabled())
        widget.setChecked(action.isChecked())

    action.changed.connect(follow)
    widget.clicked.connect(follow)
    follow()
    return widget


def action_tick(action: QAction) -> QCheckBox:
    box = styled(QCheckBox(action.iconText()), focus=BY_TAB)
    box.setToolTip(action.toolTip())
    box.clicked.connect(action.trigger)
    action.changed.connect(lambda: box.setChecked(action.isChecked()))
    action.changed.connect(lambda: box.setEnabled(action.isEnabled()))
    action.changed.connect(lambda: box.setToolTip(action.toolTip()))
    return box


class Chooser(QComboBox):
    def __init__(self, name: str, look: str = "") -> None:
        super().__init__()
        self.setFocusPolicy(BY_TAB)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setProperty("look", look)
        self.setMaxVisibleItems(14)
        # A long title must not widen a panel, and so resize the canvas.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(90)

    def offer(self, titles: list[str], current: int) -> None:
        if titles != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(titles)
        self.setCurrentIndex(current)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a panel must not edit whatever passes under the pointer.


def chooser(name: str, titles: list[str]) -> Chooser:
    box = Chooser(name)
    box.addItems(titles)
    return box


class Switch(QWidget):
    """A few small buttons, of which one is down."""

    switched = Signal()

    def __init__(self, titles: list[str], chosen: Callable[[], object]) -> None:
        super().__init__()
        self.current, self._chosen = 0, chosen
        self.buttons = [
            button(title, partial(self.choose, i), "small") for i, title in enumerate(titles)
        ]
        for index, each in enumerate(self.buttons):
            each.setCheckable(True)
            each.setChecked(index == 0)
        self.setLayout(row(*self.buttons, None, spacing=2))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def choose(self, index: int) -> None:
        self.put(index)
        self._chosen()
        self.switched.emit()

    def put(self, index: int) -> None:
        """Without telling anyone."""
        self.current = index
        for place, each in enumerate(self.buttons):
            each.setChecked(place == index)


class Sentence(QLabel):
    """Wrapped text that takes no room while there is nothing to say."""

    def __init__(self, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("look", look)
        self.setMinimumWidth(1)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Slider(QSlider):
    """A press anywhere on the groove takes the handle there and starts a drag."""

    def __init__(self, name: str, maximum: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(maximum)
        self.setAccessibleName(name)
        self.setFocusPolicy(BY_TAB)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self._follow(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self._follow(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def show_value(self, value: int, maximum: int | None = None) -> None:
        self.blockSignals(True)
        self.setMaximum(self.maximum() if maximum is None else maximum)
        self.setValue(value)
        self.blockSignals(False)

    def place_of(self, share: float) -> float:
        return _HANDLE / 2 + share * (self.width() - _HANDLE)

    def _follow(self, position: QPointF) -> None:
        share = (position.x() - _HANDLE / 2) / max(self.width() - _HANDLE, 1)
        self.setValue(round(max(0, min(share, 1)) * self.maximum()))


def scroll_to(bar: QScrollBar, line: int) -> None:
    """No further than is needed, for a bar that counts lines."""
    bar.setValue(max(min(bar.value(), line), line + 1 - bar.pageStep()))


def add_item(menu: QMenu, text: str, triggered: Callable[[], object]) -> QAction:
    action = menu.addAction(literal(text))
    action.triggered.connect(lambda: triggered())
    return action


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut letter."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    """Tooltips guess whether they hold markup, so always give them markup."""
    return f"<span>{html.escape(text)}</span>"


def set_look(widget: QWidget, look: str) -> None:
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def row(*items: QWidget | QLayout | None, spacing: int = 6) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, spacing)
    return layout


def column(*items: QWidget | QLayout | None, spacing: int = 6) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, spacing)
    return layout


def page(
    layout: QLayout, margins: tuple[int, int, int, int] = (16, 12, 16, 12), name: str = "page"
) -> QWidget:
    widget = styled(QWidget(), name)
    layout.setContentsMargins(*margins)
    widget.setLayout(layout)
    return widget


class Scroller(QScrollArea):
    resized = Signal(int)  # To this height.

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(NEVER)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(self.height())
        super().resizeEvent(event)

    def set_page(self, widget: QWidget) -> None:
        # The old page may be the sender of the signal that led here, so it goes later.
        if old := self.takeWidget():
            old.setParent(self)
            old.hide()
            old.deleteLater()
        self.setWidget(widget)


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], spacing: int) -> None:
    """None stands for a stretch."""
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
