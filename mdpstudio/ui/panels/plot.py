"""A small line plot with its legend."""

import html
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QWidget

from mdpstudio.diagram.lettering import shortened
from mdpstudio.i18n import _
from mdpstudio.model.model import Floats
from mdpstudio.model.numerals import rounded
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import column, label

_MOST_MARKED = 30
_LOWEST, _HIGHEST = 130, 260
_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "+": "+"}


class Scale(NamedTuple):
    low: float
    high: float
    ticks: list[tuple[float, str]]


class Series(NamedTuple):
    name: str
    x: Floats
    y: Floats
    dashed: bool = False
    marked: bool = True
    band: tuple[Floats, Floats] | None = None


class Chart(NamedTuple):
    series: Sequence[Series]
    x: Scale
    y: Scale
    caption: str = ""
    verticals: Sequence[tuple[float, bool]] = ()  # Each place, and whether it is the current one.


class Plot(QWidget):
    """A plot costs several frames' time, so it is redrawn at most ten times a second."""

    def __init__(self, chart: Callable[[], Chart | str], theme: Theme) -> None:
        super().__init__()
        self.chart, self._theme = chart, theme
        self._plot: Any = None
        self._curves: list[Any] = []
        self._legend = label(look="quiet", wrap=True)
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self._legend.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._column = column(self._legend, spacing=2)
        self.setLayout(self._column)
        self.setFixedHeight(_LOWEST)
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self.draw)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        if self._plot:
            self._plot.deleteLater()
            self._plot, self._curves = None, []
        self.draw()

    def take_share_of(self, panel_height: int, share: float = 0.5) -> None:
        self.setFixedHeight(max(_LOWEST, min(round((panel_height - 380) * share), _HIGHEST)))

    def draw_soon(self, at_once: bool = False) -> None:
        """At once is for taking away a chart that no longer holds."""
        if at_once:
            self.draw()
        elif not self._soon.isActive():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()

    def draw(self) -> None:
        """Where there is no chart, the words that `chart` gives stand in its place."""
        if not self.isVisible():
            return
        chart, theme = self.chart(), self._theme
        if self._plot:
            self._plot.setVisible(not isinstance(chart, str))
        if isinstance(chart, str):
            self._legend.setText(html.escape(chart))
            return
        self._plot = plot = self._plot or self._new_plot()
        entries, lines = [], []
        for series, colour, symbol in zip(chart.series, theme.series, _SYMBOLS, strict=False):
            if series.band:
                wash = QColor(colour)
                wash.setAlpha(50)
                lines.append(_band(series.x, *series.band, wash))
            dots = {"symbol": symbol, "symbolBrush": colour} if series.marked else {}
            style = Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine
            lines.append(_line(series.x, series.y, colour, 1.5, style, dots))
            name = html.escape(shortened(series.name, 240)).replace(" ", "&nbsp;")
            key = _SYMBOLS[symbol] if series.marked else "┅" if series.dashed else "━"
            entries.append(f'<span style="color:{colour}">{key}&nbsp;{name}</span>')
        ends = np.array([chart.y.low, chart.y.high], float)
        ends += np.ptp(ends) * np.array([-1, 1])
        places = {
            current: [x for x, own in chart.verticals if own is current]
            for current in (False, True)
        }
        for current, xs in places.items():
            if xs:
                colour = theme.ink if current else theme.faint
                upright = _line(
                    np.repeat(xs, 2),
                    np.tile(ends, len(xs)),
                    colour,
                    1,
                    Qt.PenStyle.DotLine if current else Qt.PenStyle.SolidLine,
                    {},
                )
                lines.insert(0, upright | {"connect": "pairs"})
                key = "⋮ " + _("now") if current else "│ " + _("policy changes")
                entries.append(key.replace(" ", "&nbsp;"))
        self._curves += [plot.plot() for _more in range(len(lines) - len(self._curves))]
        for curve, line in zip(self._curves, lines, strict=False):
            curve.setData(**line)
        for number, curve in enumerate(self._curves):
            curve.setVisible(number < len(lines))
        self._legend.setText(
            " &nbsp;".join([*[html.escape(chart.caption)] * bool(chart.caption), *entries])
        )
        plot.getAxis("bottom").setTicks([chart.x.ticks])
        plot.getAxis("left").setTicks([chart.y.ticks])
        plot.setRange(xRange=chart.x[:2], yRange=chart.y[:2], padding=0.08)

    def _new_plot(self) -> Any:
        import pyqtgraph

        theme = self._theme
        plot = pyqtgraph.PlotWidget(background=theme.paper, enableMenu=False)
        plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        plot.setAcceptDrops(False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.getPlotItem().setContentsMargins(2, 6, 6, 0)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(theme.rule)
            axis.setTextPen(theme.quiet)
            axis.setStyle(tickFont=sans(11), hideOverlappingLabels=False)
        plot.getAxis("left").setWidth(44)
        self._column.addWidget(plot, 1)
        return plot


def count_scale(last: int) -> Scale:
    scale = value_scale(np.array([1, max(last, 5)]))
    return scale._replace(ticks=scale.ticks if last > 5 else [(k, str(k)) for k in range(1, 6)])


def value_scale(values: Floats) -> Scale:
    """Over the finite values, with two to five round numbers."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)
    if high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    unit = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(m * unit for m in (1, 2, 5, 10, 20) if (high - low) / (m * unit) < 5)
    levels = [step * k for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
    places = max(2, 1 + math.ceil(math.log10(max(abs(low), abs(high)) / step)))
    return Scale(low, high, [(y, rounded(y, places)) for y in levels])


def _line(
    x: Floats, y: Floats, colour: str, width: float, style: Qt.PenStyle, dots: dict[str, Any]
) -> dict[str, Any]:
    import pyqtgraph

    plain = {
        "symbol": None,
        "symbolPen": None,
        "symbolSize": 6,
        "fillLevel": None,
        "connect": "finite",
    }
    pen = pyqtgraph.mkPen(colour, width=width, style=style)
    marks = dots if len(x) <= _MOST_MARKED else {}
    return {"x": x, "y": y, "pen": pen, "antialias": True} | plain | marks


def _band(x: Floats, low: Floats, high: Floats, colour: QColor) -> dict[str, Any]:
    around = np.concatenate((x, x[::-1])), np.concatenate((low, high[::-1]))
    outline = _line(*around, "#00000000", 1, Qt.PenStyle.NoPen, {})
    return outline | {"fillLevel": "enclosed", "fillBrush": colour}
