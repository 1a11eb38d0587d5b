"""Whatever a window shows belongs to its drawing as it is now."""

from functools import lru_cache

import numpy as np
import pytest

import mdpstudio
from mdpstudio.model.validation import check
from mdpstudio.teaching.studies.endless import Exploration
from mdpstudio.teaching.studies.hidden_values import PointBased
from mdpstudio.teaching.studies.regulator import Riccati
from mdpstudio.teaching.studies.timed_values import AverageRate, Uniformisation


class Fresh:
    """The public functions' answers for one drawing, which share nothing with the window's."""

    latest = None

    def __init__(self, document):
        self.document, self.model = document, mdpstudio.Process(document)
        self.checked = check(document)
        self.ask = lru_cache(lambda function, **options: function(self.model, **options))

    @classmethod
    def of(cls, document):
        if cls.latest is None or cls.latest.document is not document:
            cls.latest = cls(document)
        return cls.latest

    def solve(self, **options):
        return self.ask(mdpstudio.solve, fully_observed=True, **options)


def assert_fresh(window):
    workspace, fresh = window.workspace, Fresh.of(window.workspace.document)
    assert workspace.checked.document is workspace.document
    assert len(workspace.checked.errors) == len(fresh.checked.errors)
    if fresh.checked.errors:
        assert not window.canvas.source.coming.has_values
    assert window.classroom.projection.slide.document is workspace.document
    for setting, track in zip(window.player.settings, window.player.tracks, strict=False):
        truth, policy = track.run.truth, "optimal" if setting.method.improves else setting.policy
        options = {"criterion": "average" if setting.average else None, "horizon": truth.horizon}
        assert truth.model.states == fresh.model.states
        if truth.horizon is None or not (setting.starts or setting.options.start):
            expected = fresh.solve(policy=policy, **options).values
            assert truth.values.astype(float) == pytest.approx(expected, abs=1e-6)
    policy, average = workspace.policy, workspace.average
    if study := getattr(window.playback, "study", None):
        assert study.checked.meaning is workspace.checked.meaning
        assert study.policy == policy
        _assert_study_agrees(study, window.playback.moment, fresh)
    if (sample := window.walker.sample) and not average:
        seed, limit = window.walker.seed, window.walker.limit
        count = max(window.walker.finished, 3)
        again = fresh.ask(mdpstudio.simulate, policy=policy, episodes=count, seed=seed, limit=limit)
        assert sample.tally.around(0).returns[:3] == pytest.approx(again.returns[:3])
        assert sample.tally.curve(count).mean[-1] == pytest.approx(again.mean_return)
    if (lesson := window.trainee.lesson) and not window.trainee.plan.learner.is_bandit:
        assert lesson.course.model.states == fresh.model.states
        followed = "optimal" if window.trainee.plan.learner.controls else policy
        if not average:
            expected = fresh.solve(policy=followed).values
            assert lesson.course.truth.v == pytest.approx(expected, abs=1e-6)
    if (flow := window.analyst.flow) and not average:
        assert flow.analysis.reason == fresh.ask(mdpstudio.analyse, policy=policy).reason


def _assert_study_agrees(study, moment, fresh):
    if isinstance(study, Uniformisation | AverageRate) and moment.is_last:
        expected = fresh.ask(mdpstudio.solve, policy=study.policy, criterion=study.criterion)
        assert moment.numbers == pytest.approx(np.array(expected.values, float), abs=1e-6)
    elif isinstance(study, Riccati) and moment.is_last:
        cost, column = fresh.ask(mdpstudio.solve).cost, moment.listing.columns[1]
        assert [column.cell(row) for row in range(len(cost))] == pytest.approx(cost[:, 0])
    elif isinstance(study, PointBased | Exploration):
        # Any two proven intervals for the same value overlap.
        found, other = study.steps.known[moment.step], fresh.ask(mdpstudio.solve, time_limit=0.2)
        sign = study._hidden.sign if isinstance(study, PointBased) else 1
        lower, upper = sorted(sign * np.ravel(x)[0] for x in (found.lower, found.upper))
        assert lower - 1e-6 <= other.upper
        assert other.lower <= upper + 1e-6
