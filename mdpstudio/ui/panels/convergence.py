"""The convergence plot: the largest change and the proven error, sweep by sweep."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from mdpstudio.i18n import _
from mdpstudio.model.numerals import rounded
from mdpstudio.ui.fonts import sans
from mdpstudio.ui.player import Player
from mdpstudio.ui.theme import Theme
from mdpstudio.ui.widgets import column, label

_MOST_POINTS = 300
_MOST_MARKED = 30
_LINEAR_SWEEPS = 12  # A longer run spans many powers of ten, and gets a logarithmic axis.


class ConvergencePlot(QWidget):
    def __init__(self, player: Player, theme: Theme) -> None:
        super().__init__()
        self._player, self._theme = player, theme
        self._plot: Any = None
        self._shown: object = None
        self._legend = label()
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self._column = column(self._legend, spacing=2)
        self.setLayout(self._column)
        self.setFixedHeight(140)
        # A plot costs several frames' time, so a fast run redraws it ten times a second.
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._draw)
        player.changed.connect(self._follow)

    def set_theme(self, theme: Theme) -> None:
        self._theme, self._shown = theme, None
        if self._plot:
            self._plot.deleteLater()
            self._plot = None
        self._follow()

    def plotted(self) -> tuple[list[float], list[float]]:
        """The changes and the errors so far: what is still to come is not given away."""
        run, moment = self._player.run, self._player.moment
        if run is None or moment is None:
            return [], []
        done = run.length if moment.sweep is None else moment.sweep
        done -= moment.backups not in (None, len(run.order))
        return run.changes[:done], run.error_bounds[1 : done + 1]

    def _follow(self) -> None:
        if self._player.run is None:
            self._draw()
        elif not self._soon.isActive():
            self._soon.start()

    def _draw(self) -> None:
        run, series = self._player.run, self.plotted()
        shown = run and (run, len(series[0]), run.ending)
        if shown == self._shown:
            return
        self._shown = shown
        self._legend.setVisible(run is not None)
        if self._plot:
            self._plot.setVisible(run is not None)
        if run is None:
            return
        self._plot = plot = self._plot or self._new_plot()
        n = len(series[0])
        logarithmic = run.length > _LINEAR_SWEEPS and not run.truth.loops
        picked = np.unique(np.linspace(0, n - 1, min(n, _MOST_POINTS)).astype(int))
        heights = [0.0]
        for curve, numbers, symbol in zip(plot.listDataItems(), series, "os", strict=True):
            y = np.array(numbers)[picked]
            usable = np.isfinite(y) & ((y > 0) | (not logarithmic))
            y = np.log10(y[usable]) if logarithmic else y[usable]
            curve.setData(picked[usable] + 1, y, symbol=symbol if n <= _MOST_MARKED else None)
            heights += y.tolist()
        low, high = (
            (np.floor(min(heights)), np.ceil(max(heights))) if logarithmic else (0, max(heights))
        )
        high = high if high > low else low + 1
        levels = np.linspace(low, high, 3).round() if logarithmic else np.linspace(low, high, 3)
        plot.getAxis("left").setTicks(
            [[(y, rounded(10**y if logarithmic else y, 1)) for y in levels]]
        )
        last = max(n, 5)
        plot.getAxis("bottom").setTicks(
            [[(k, str(k)) for k in {*np.linspace(1, last, 5).astype(int)}]]
        )
        plot.setRange(xRange=(1, last), yRange=(low, high), padding=0.1)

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
        for colour, style in (
            (theme.accent, Qt.PenStyle.SolidLine),
            (theme.active, Qt.PenStyle.DashLine),
        ):
            pen = pyqtgraph.mkPen(colour, width=1.5, style=style)
            plot.plot(pen=pen, symbolBrush=colour, symbolPen=None, symbolSize=6, antialias=True)
        self._column.addWidget(plot)
        self._legend.setText(
            f'<span style="color:{theme.accent}">● {_("Largest change")}</span> &nbsp; '
            f'<span style="color:{theme.active}">■ {_("Error")}</span> &nbsp; '
            f'<span style="color:{theme.quiet}">{_("per sweep")}</span>'
        )
        return plot
