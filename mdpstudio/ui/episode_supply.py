"""Samples the episodes that are played and listed, off the UI thread."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from mdpstudio.model.validation import Checked
from mdpstudio.solvers.episodes import Episodes, start_distribution
from mdpstudio.solvers.tally import PAGE, Tally
from mdpstudio.teaching.atlas import Atlas
from mdpstudio.ui.derived import Derived
from mdpstudio.ui.workspace import Workspace
lazy from mdpstudio.solvers.sampling import Sampler


class Order(NamedTuple):
    seed: int
    limit: int
    size: int


class Sample(NamedTuple):
    atlas: Atlas
    tally: Tally
    origin: object  # All that the episodes depend on, apart from the policy.


class EpisodeSupply(QObject):
    """Each answer is None until it has been worked out. A signal then says to ask again."""

    arrived = Signal()
    rows_arrived = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._last: Sample | None = None
        self._now, self._ahead = Derived[Sample](workspace), Derived[Sample](workspace)
        self._walked, self._browsed = Derived[Episodes](workspace), Derived[Episodes](workspace)
        for derived in (self._now, self._ahead, self._walked):
            derived.arrived.connect(partial(self._announce, derived))
        self._browsed.arrived.connect(self.rows_arrived)

    @property
    def busy(self) -> bool:
        return self._now.busy or self._walked.busy

    @property
    def failure(self) -> str:
        return self._now.failure

    def sample(self, order: Order) -> Sample | None:
        key, work = self._job(order)
        if self._ahead.is_for(key):
            self._now, self._ahead = self._ahead, self._now
        sample = self._now.want(key, work)
        self._last = sample or self._last
        return sample

    def expect(self, order: Order | None) -> None:
        """Begin on the next order, so that playing need not wait for it."""
        if order:
            self._ahead.want(*self._job(order), quick=False)
        else:
            self._ahead.drop()

    def walked(self, tally: Tally, number: int) -> Episodes | None:
        """The episodes around the token's."""
        return _around(self._walked, tally, number)

    def browsed(self, tally: Tally, number: int) -> Episodes | None:
        """Those around the list's top row, which may be far from the token."""
        return _around(self._browsed, tally, number)

    def drop(self) -> None:
        for derived in (self._now, self._ahead, self._walked, self._browsed):
            derived.drop()

    def _job(self, order: Order) -> tuple[object, Callable[[], Sample]]:
        workspace = self._workspace
        asked = workspace.checked, workspace.policy, workspace.average, order, self._last
        return (workspace.outlook, order), partial(_sampled, *asked)

    def _announce(self, derived: object) -> None:
        if derived is not self._ahead:
            self.arrived.emit()


def _around(page: Derived[Episodes], tally: Tally, number: int) -> Episodes | None:
    if tally.keeps(number):
        page.drop()
        return tally.recent
    return page.want((tally.sampler, number // PAGE), partial(tally.around, number))


def _sampled(
    checked: Checked, name: str, average: bool, order: Order, last: Sample | None
) -> Sample:
    atlas, origin = Atlas.of(checked), (checked.dynamics, order.seed, order.limit)
    policy = atlas.policy(name, average)
    sampler = Sampler(policy, start_distribution(atlas.model), order.seed, order.limit)
    like = last.tally if last and last.origin == origin else None
    if like and not np.array_equal(like.sampler.followed.chances(), policy.chances()):
        like = None
    elif like and like.model is atlas.model and like.sampler.followed.name == policy.name:
        sampler = like.sampler  # Its value is known.
    return Sample(atlas, Tally(sampler, order.size, like), origin)
