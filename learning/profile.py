"""One Anki profile's model, kept up with its collection and saved in its files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from anki.collection import Collection

from ..collection.review_log import rollover_hour
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.trends import Trends
from ..scheduler.model import Model
from ..scheduler.networks.network import Network
from ..scheduler.settings import Settings
from .changes import Change
from .log_follower import LogFollower
from .planner import Planner
from .profile_files import ProfileFiles
from .recall_cache import RecallCache
from .store import IntervalRecord
from .trainer import ProgressFor, Trainer


class Profile:
    """One thread at a time may call its methods, but any may call `model_now` and `has_trends`."""

    def __init__(self, files: ProfileFiles) -> None:
        self.model: Model | None = None  # until the log has been read
        self.recall_cache = RecallCache()
        self._files = files
        self._trainer = Trainer(files.load_starts(), files.load_networks(), self._keep)

    @cached_property
    def follower(self) -> LogFollower:
        return LogFollower(self._files.load_log())

    @property
    def records(self) -> dict[int, IntervalRecord]:
        return self._files.load_records()

    def model_now(self, col: Collection, settings: Settings) -> Model:
        """Until the log has been read, it has the trends that were saved last."""
        if model := self.model:
            return model if model.settings == settings else replace(model, settings=settings)
        return Model(dict(self._trainer.networks), self._saved_trends, settings, rollover_hour(col))

    @property
    def has_trends(self) -> bool:
        return self.model is not None or self._saved_trends.has_answers

    @cached_property
    def _saved_trends(self) -> Trends:
        return self._files.load_trends()

    def follow(
        self,
        col: Collection,
        settings: Settings,
        records: Sequence[IntervalRecord] = (),
        *,
        change: Change = Change.ANYTHING,
        progress: Progress = no_progress,
    ) -> Model:
        follower = self.follower
        before = self.follower.samples
        self._files.add_records(records)
        difference = follower.follow(col, settings, change, progress)
        if difference.first_removed is not None:
            self._trainer.unlearn(difference.first_removed)
        self.model = self._trainer.model(follower.samples)
        self._files.save_samples(follower.log, difference.first_id)
        if follower.samples is not before:
            self._files.save_trends(self.model_for_tomorrow().trends)
        return self.model

    def close(self, records: Sequence[IntervalRecord]) -> None:
        """It needs no collection."""
        if self.model:
            self._files.add_records(records)
            self._files.save_samples(self.follower.log, None)
            self._files.save_trends(self.model_for_tomorrow().trends)

    def rest(self) -> None:
        """Lets go of what only a job needs."""
        if self.model:
            self.follower.samples.release()

    def model_for_tomorrow(self) -> Model:
        """With today's answers in its trends, for all that looks beyond today."""
        assert self.model
        return self._trainer.model(self.follower.samples, self.model.today() + 1)

    def history(self) -> History:
        return self.follower.samples.history()

    def planner(self, col: Collection, model: Model, progress: Progress = no_progress) -> Planner:
        return Planner.read(col, model, self.follower, self.recall_cache, progress)

    def train(self, progress_for: ProgressFor = lambda _: no_progress) -> None:
        self._trainer.train(self.follower.samples, progress_for)

    def model_under(self, settings: Settings, progress: Progress) -> Model:
        """As it would be if these settings were saved. Nothing is kept."""
        samples = self.follower.samples
        kind = settings.network
        model = replace(self.model_for_tomorrow(), settings=settings)
        network = model.networks[kind]
        if network.record.fingerprint == network.fingerprint(settings, samples.disowned):
            return model
        progress(0.0)
        samples = self.follower.samples_under(settings)
        network = self._trainer.trained(kind, samples, progress)
        model = self._trainer.model(samples, model.today() + 1)
        return replace(model, networks={**model.networks, kind: network})

    def start_from(self, kind: str, imported: Network | None) -> Path:
        """Reset a network, or import one. Returns where the replaced one is kept."""
        samples = self.follower.samples
        kept = self._files.replace_network(self._trainer.networks[kind], imported, samples.settings)
        if imported:
            self._trainer.take_over(imported, samples)
        else:
            self._trainer.reset(kind)
        return kept

    def _keep(self, network: Network) -> None:
        self.model = self._trainer.model(self.follower.samples)
        self._files.save_network(network, self.model.settings)
