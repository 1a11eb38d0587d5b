"""The Help window: the gestures, and every command that has a key."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QFormLayout, QLayout, QWidget

from mdpstudio.i18n import _
from mdpstudio.ui.menus import title_and_key
from mdpstudio.ui.widgets import column, label, row

_GESTURES = (
    (_("Double-click empty canvas"), _("Add a state")),
    (_("Drag from a state's rim"), _("Add an arrow")),
    (_("Drag out and back"), _("Add a loop")),
    (_("Drag from an action dot's rim"), _("Add an outcome")),
    (_("Shift+drag"), _("The same, from anywhere on it")),
    (_("Drag anything else"), _("Move or bend it")),
    (_("Drag an arrow's head"), _("Lead it to another state")),
    (_("Ctrl while dragging"), _("Do not snap into line")),
    (_("Double-click anything"), _("Edit it")),
    (_("Drag on empty canvas"), _("Select several things")),
    (_("Click a red mark"), _("Choose a fix")),
    (_("Policy tool: click an action"), _("Choose it; with Shift, share; twice, type π")),
    (_("Arrow keys"), _("Nudge the selection; during a run, step")),
    (_("Ctrl+scroll, or pinch"), _("Zoom")),
    (_("Scroll, or middle-drag"), _("Pan")),
)
_TABLES = (
    (_("Ctrl+F; Alt+Down"), _("Filter; sort, or the next action's matrix")),
    (_("Space; Shift+Space"), _("Tick the cell; select whole rows")),
)
_PRESENTING = (
    (_("PageDown, PageUp"), _("Next step, previous step")),
    (_(". or B"), _("Blank the screen")),
    (_("Click a state"), _("Show its arithmetic")),
    (_("Esc"), _("Leave")),
)


def key_sheet(parent: QWidget, actions: Iterable[QAction]) -> QDialog:
    keys = [(key, title) for title, key in map(title_and_key, actions) if title and key]
    half = (len(keys) + 1) // 2
    layout = row(
        column(
            _table(_("Drawing"), _GESTURES),
            _table(_("Table and Matrix"), _TABLES),
            _table(_("Presenting"), _PRESENTING),
            None,
            spacing=10,
        ),
        column(_table(_("Keys"), keys[:half]), None),
        column(_table("", keys[half:]), None),
        spacing=24,
    )
    layout.setContentsMargins(24, 20, 24, 20)
    sheet = QDialog(parent)
    sheet.setWindowTitle(_("Gestures and keys"))
    sheet.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    sheet.setLayout(layout)
    return sheet


def _table(heading: str, lines: Iterable[tuple[str, str]]) -> QLayout:
    form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
    form.addRow(label(heading, "heading"))
    for how, what in lines:
        form.addRow(label(how, "quiet"), label(what))
    return form
