"""Figures, and starting without a display."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QFontMetricsF, QImage

import mdpstudio
from mdpstudio.diagram.lettering import TEXT_SIZE, text_width
from mdpstudio.ui.fonts import sans

ODD = '<b>&"x'
linux = pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")


def without_display(*arguments, **extra):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {k: v for k, v in os.environ.items() if k not in hidden} | extra
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)


def texts(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_an_svg_has_real_text_and_values_only_when_asked(qapp, tmp_path):
    model, path = mdpstudio.load("example:student-mdp"), tmp_path / "figure.svg"
    mdpstudio.render(model, path)
    assert {"Class 1", "Pub", "R = +10", "0.2"} <= set(texts(path))
    assert "8" not in texts(path)
    mdpstudio.render(model, path, discount=1)
    assert {"6", "8", "10"} <= set(texts(path))


def test_names_stay_text(user, tmp_path):
    model = mdpstudio.from_arrays([[[1]]], [1], states=[ODD], actions=["<i>"])
    mdpstudio.render(model, tmp_path / "figure.svg")
    assert {ODD, "<i>"} <= set(texts(tmp_path / "figure.svg"))
    mdpstudio.save(model, tmp_path / "odd.mdp")
    user.open(tmp_path / "odd.mdp")
    user.press("Right")
    assert f"q({ODD}, <i>)" in user.window.working.text.toPlainText()


def test_the_width_table_leaves_room_for_the_real_font(qapp):
    metrics = QFontMetricsF(sans(TEXT_SIZE, 600))
    for text in ("Facebook", "Overheated", "R = −10.5", "WWW", "illicit", "1/3", "stake 19", "80%"):
        assert metrics.horizontalAdvance(text) == pytest.approx(
            text_width(text) - 1, rel=0.06, abs=3
        )


@linux
def test_render_needs_no_display_and_can_be_called_again(qapp, tmp_path):
    script = (
        "import sys, mdpstudio; model = mdpstudio.load('example:forest')\n"
        "for path in sys.argv[1:]: mdpstudio.render(model, path, values=True)"
    )
    png, pdf, again = (tmp_path / name for name in ("a.png", "a.pdf", "b.png"))
    assert without_display("-c", script, png, pdf, again).returncode == 0
    assert pdf.read_bytes().startswith(b"%PDF")
    assert b"Inter" in pdf.read_bytes()
    assert QImage(png).width() > 1000
    assert QImage(png) == QImage(again)


@linux
@pytest.mark.parametrize("extra", [{}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_without_a_display_the_editor_names_the_commands_that_work(extra):
    result = without_display("-m", "mdpstudio", "example:forest", **extra)
    assert result.returncode == 2
    assert "check, solve, convert, render" in result.stderr
    assert "Traceback" not in result.stderr
