"""The Table panel: one row for each arrow."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mdpstudio.ui.theme import Theme
from mdpstudio.ui.workspace import Workspace


class TablePanel(QWidget):
    room_wanted = Signal(int)
    refused = Signal(str)
    done = Signal()

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self.controls = QWidget()

    def set_theme(self, theme: Theme) -> None:
        self.update()

    def finish_typing(self) -> None:
        self.update()
