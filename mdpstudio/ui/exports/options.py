"""The questions that an export has, once it has a file."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from mdpstudio.i18n import _
from mdpstudio.ui.exports.jobs import MOST_PAGES, Pace
from mdpstudio.ui.exports.pages import Page
from mdpstudio.ui.widgets import button, chooser, column, label, row
lazy from mdpstudio.ui.worksheet import MOST_VARIANTS


def ask_scale(parent: QWidget, page: Page) -> float:
    """0 for Cancel."""
    scale, pixels = QDoubleSpinBox(minimum=0.01, maximum=100, singleStep=0.5, suffix=" ×"), label()

    def follow() -> None:
        size = page.pixels(scale.value())
        pixels.setText(
            _("{width} × {height} pixels").format(width=size.width(), height=size.height())
        )

    scale.valueChanged.connect(follow)
    scale.setValue(page.usual_scale)
    return scale.value() if asked(parent, [(_("Scale"), scale), (_("Size"), pixels)]) else 0


def ask_pace(parent: QWidget) -> Pace | None:
    sizes = [_("Single steps, unless the run is long"), _("Single steps"), _("Sweeps or episodes")]
    size, steps = chooser(_("Size of a step"), sizes), QSpinBox(maximum=MOST_PAGES - 2)
    size.setMinimumWidth(280)
    steps.setSpecialValueText(_("Automatic"))
    if not asked(parent, [(_("Size of a step"), size), (_("Steps, at most"), steps)]):
        return None
    return Pace((None, False, True)[size.currentIndex()], steps.value() or None)


def ask_variants(parent: QWidget) -> tuple[int | None, int] | None:
    """How many, and the seed."""
    count, seed = QSpinBox(maximum=MOST_VARIANTS), QSpinBox(maximum=999_999)
    count.setSpecialValueText(_("One sheet, with the model's own numbers"))
    if not asked(parent, [(_("Variants"), count), (_("Seed"), seed)]):
        return None
    return count.value() or None, seed.value()


def asked(parent: QWidget, fields: Sequence[tuple[str, QWidget]]) -> bool:
    """The fields can still be read when this returns."""
    dialog, form = QDialog(parent), QFormLayout(horizontalSpacing=14, verticalSpacing=8)
    dialog.setWindowTitle(_("Export"))
    for title, field in fields:
        field.setAccessibleName(title)
        form.addRow(label(title, "quiet"), field)
    accept = button(_("Export"), dialog.accept, "primary")
    layout = column(form, row(None, button(_("Cancel"), dialog.reject), accept), spacing=14)
    layout.setContentsMargins(18, 16, 18, 14)
    dialog.setLayout(layout)
    accept.setDefault(True)
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted
