"""The full-screen view."""

import pytest
from PySide6.QtWidgets import QApplication

from mdpstudio.diagram.lettering import TEXT_SIZE


@pytest.fixture
def talk(user):
    user.open("example:student-mdp")
    user.click(user.centre("Class 1"))
    user.press("F5")
    user.activate(user.window.presenter)
    return user


def test_a_clicker_steps_and_blanks_and_nothing_edits(talk):
    presenter, before = talk.window.presenter, talk.document
    talk.press("PgDown", "PgDown", "PgDown", "PgUp", "Del", "T", "Ctrl+Z")
    assert "Sweep 1, backing up Class 1" in talk.words(presenter)
    assert "q(Class 1, Study) = −2 + 1 · 0 = −2" in presenter.working.toPlainText()
    talk.press("B")
    assert presenter.grab().toImage().pixelColor(50, 50).name() == "#000000"
    talk.press("PgDown")  # The first key only brings the picture back.
    assert "backing up Class 1" in talk.words(presenter)
    assert presenter.grab().toImage().pixelColor(2, 2).name() == "#ffffff"
    assert talk.document is before


def test_escape_leaves_and_keeps_the_run(talk):
    talk.press("Shift+Right", "Esc")
    assert talk.window.presenter is None
    assert "After sweep 1" in talk.words()


def test_on_a_small_projector_the_model_fits_with_labels_of_24_pixels(talk):
    presenter = talk.window.presenter
    presenter.showNormal()
    presenter.resize(1024, 768)
    QApplication.processEvents()
    stage = presenter.stage
    assert presenter.size().toTuple() == (1024, 768)
    assert stage.camera.zoom * TEXT_SIZE >= 24
    assert stage.rect().contains(stage.camera.rect(stage.diagram.bounds()).toRect())
