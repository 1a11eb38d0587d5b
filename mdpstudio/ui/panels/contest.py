"""The window in which learning methods, or their settings, are compared over many seeds."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QSpinBox

from mdpstudio.errors import StudioError
from mdpstudio.formats.disk import write_atomically
from mdpstudio.formats.registry import spare_sources
from mdpstudio.handouts.tables import table_bytes
from mdpstudio.i18n import _
from mdpstudio.model.validation import Checked
from mdpstudio.solvers.episodes import MOST_EPISODES
from mdpstudio.solvers.jit import is_compiling
from mdpstudio.solvers.learning import kernel as k
from mdpstudio.solvers.learning.plans import LEARNERS, Plan
from mdpstudio.solvers.learning.results import MOST_SEEDS, Curves, compared
from mdpstudio.teaching.charts import Chart
from mdpstudio.teaching.learning_charts import MEASURES, comparison_chart, curves_listing
from mdpstudio.ui import dialogs
from mdpstudio.ui.exports.figures import PAGE_KINDS, chart_page, export_page
from mdpstudio.ui.panels.controls import SeenNotice
from mdpstudio.ui.panels.learn import SETTINGS
from mdpstudio.ui.panels.plot import Plot
from mdpstudio.ui.trainee import course_of
from mdpstudio.ui.widgets import Sentence, Switch, button, chooser, column, label, row
from mdpstudio.ui.worker import Worker
lazy from mdpstudio.ui.window import Window

_ROWS = 4
_RIVALS = {
    "q-learning": ["sarsa"],
    "td": ["mc"],
    "epsilon-greedy": ["optimistic", "ucb", "thompson"],
}


class _Entrant:
    def __init__(self, number: int, plan: Plan | None, base: Callable[[], Plan]) -> None:
        self._base = base
        self.method = chooser(
            _("Method {n}").format(n=number),
            [_("None"), *[each.title for each in LEARNERS.values()]],
        )
        self.method.setCurrentIndex(list(LEARNERS).index(plan.method) + 1 if plan else 0)
        self.fields = {
            name: QLineEdit(getattr(plan, name, ""))
            for name in ("alpha", "epsilon", "own", "initial")
        }
        for name, field in self.fields.items():
            field.setFixedWidth(88)
            field.setAccessibleName(
                f"{SETTINGS[name][0] if name in SETTINGS else 'λ, n, c'} {number}"
            )
        self.method.activated.connect(self._follow)
        self._follow()

    @property
    def plan(self) -> Plan | None:
        if not self.method.currentIndex():
            return None
        learner = list(LEARNERS.values())[self.method.currentIndex() - 1]
        texts = {name: field.text().strip() for name, field in self.fields.items()}
        if (own := texts.pop("own")) and learner.setting:
            texts[learner.setting] = own
        return self._base()._replace(method=learner.name, **texts)  # type: ignore[arg-type]

    def _follow(self) -> None:
        plan = self.plan
        blank = plan and self._base()._replace(method=plan.method, alpha="", epsilon="")
        usual = blank and {
            "alpha": blank.alpha_text,
            "epsilon": blank.epsilon_text * (blank.learner.choice == k.EPSILON_GREEDY),
            "own": getattr(blank, blank.learner.setting, ""),
            "initial": _("high") if blank.method == "optimistic" else "0",
        }
        for name, field in self.fields.items():
            field.setPlaceholderText(usual[name] if usual else "")
            field.setEnabled(bool(field.placeholderText()))


class Contest(QDialog):
    """What it does not ask for, such as the limit and the first seed, is as in the Learn panel."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._workspace, base = window, window.workspace, window.trainee.plan
        self.curves: list[Curves] = []
        self._done = [0, 0]
        self.setWindowTitle(_("Compare learning methods"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        usual = (
            "epsilon-greedy"
            if base.learner.is_bandit
            else "q-learning"
            if base.learner.controls
            else "td"
        )
        others = [name for name in (usual, *_RIVALS[usual]) if name != base.method]
        plans = [
            base,
            *[base._replace(method=name) for name in others[: 3 if base.learner.is_bandit else 1]],
        ]
        self.entrants = [
            _Entrant(n + 1, plans[n] if n < len(plans) else None, lambda: window.trainee.plan)
            for n in range(_ROWS)
        ]
        grid = QGridLayout()
        for place, title in enumerate([_("Method"), "α", "ε", "λ, n, c", SETTINGS["initial"][0]]):
            grid.addWidget(label(title, "quiet"), 0, place)
        for line, each in enumerate(self.entrants, 1):
            for place, field in enumerate([each.method, *each.fields.values()]):
                grid.addWidget(field, line, place)
        grid.setColumnStretch(0, 1)
        self.seeds, self.episodes = (
            QSpinBox(minimum=1, maximum=MOST_SEEDS),
            QSpinBox(minimum=1, maximum=MOST_EPISODES),
        )
        self.seeds.setValue(100)
        self.episodes.setValue(500)
        self._run, self._export = (
            button(_("Run"), self.run_or_stop, "primary"),
            button(_("Export…"), self._save),
        )
        self._export.setAutoDefault(False)
        self.status, self._complaint = label(look="quiet"), Sentence("error")
        self.plot = Plot(self._chart, window.canvas.theme)
        self.plot.setMinimumHeight(240)
        self.plot.setMaximumHeight(10_000)
        self.measures = Switch(list(MEASURES.values()), self.plot.draw)
        for measure in self.measures.buttons:
            measure.setAutoDefault(False)
        self.measures.put(2 if base.learner.is_bandit else int(base.learner.controls))
        counts = [
            label(_("Seeds"), "quiet"),
            self.seeds,
            label(_("Episodes"), "quiet"),
            self.episodes,
        ]
        for title, box in ((_("Seeds"), self.seeds), (_("Episodes"), self.episodes)):
            box.setAccessibleName(title)
        layout = column(
            seen := SeenNotice(self._workspace),
            grid,
            row(*counts, self._run, self.status, None, spacing=10),
            self._complaint,
            row(self.measures, self._export),
            self.plot,
            spacing=10,
        )
        layout.setStretchFactor(self.plot, 1)
        layout.setContentsMargins(16, 14, 16, 12)
        self.setLayout(layout)
        seen.refresh()
        self._run.setDefault(True)
        self.resize(760, min(640, window.height()))
        self._worker, self._watching = Worker(self), QTimer(self, interval=100)
        self._watching.timeout.connect(self._follow)
        self._workspace.meaning_changed.connect(self._drop)
        self._workspace.replaced.connect(self.close)
        self._workspace.closed.connect(self._drop)
        self.finished.connect(self._drop)
        self._follow()

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def _chart(self) -> Chart | str:
        if not self.curves:
            return _("Choose up to four methods, and press Run.")
        return comparison_chart(self.curves, list(MEASURES)[self.measures.current])

    def run_or_stop(self) -> None:
        was_busy = self.busy
        self._drop()
        plans = [plan for each in self.entrants if (plan := each.plan)]
        if plans and not was_busy:
            workspace, self._done = self._workspace, [0, len(plans) * self.seeds.value()]
            sizes = self.seeds.value(), self.episodes.value()
            work = partial(_run, workspace.checked, plans, workspace.policy, *sizes, self._done)
            self._worker.start(work, self._adopt, patience=0)
            self._watching.start()
            self._follow()

    def _drop(self) -> None:
        self._worker.cancel()
        self.curves = []
        self._complaint.say("")
        self._follow()

    def _adopt(self, future: Future[list[Curves]]) -> None:
        try:
            self.curves = future.result()
        except StudioError as error:
            self._complaint.say(str(error))
        self._follow()

    def _follow(self) -> None:
        text = _("Preparing for a long run…") if is_compiling() else _("Run {done} of {total}")
        self.status.setText(text.format(done=self._done[0], total=self._done[1]) * self.busy)
        self._run.setText(_("Stop") if self.busy else _("Run"))
        self._export.setEnabled(bool(self.curves))
        self.measures.buttons[2].setVisible(
            self.measures.current == 2 or any("regret" in each.mean for each in self.curves)
        )
        if not self.busy:
            self._watching.stop()
        self.plot.draw()

    def _save(self) -> None:
        kinds = {ending: kind.title for ending, kind in PAGE_KINDS.items()} | {
            ".csv": _("CSV table")
        }
        filing, chart, curves = self._window.filing, self._chart(), self.curves
        path = dialogs.path_to_write(
            self, _("Export the Curves"), filing.suggestion("-curves"), kinds
        )
        if path is None:
            return

        try:
            spare_sources([path], filing.imported)
            if path.suffix.lower() == ".csv":
                write_atomically(path, table_bytes(curves_listing(curves), (), ".csv"))
            else:
                export_page(chart_page(chart, self._workspace.document.title), path)
            self.status.setText(_("Saved {name}.").format(name=path.name))
        except StudioError as error:
            self._complaint.say(str(error))


def _run(
    checked: Checked, plans: list[Plan], policy: str, seeds: int, episodes: int, done: list[int]
) -> list[Curves]:
    def progress(count: int, _total: int) -> None:
        done[0] = count

    return compared([course_of(checked, plan, policy) for plan in plans], seeds, episodes, progress)
