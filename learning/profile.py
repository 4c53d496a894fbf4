"""One Anki profile's model, kept up with its collection and saved in its files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from anki.collection import Collection

from ..collection.presets import decks_by_preset
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.model import Model
from ..scheduler.networks.network import Network, settings_of_samples
from ..scheduler.settings import Settings
from ..scheduler.table import find
from .log_follower import LogFollower
from .profile_files import ProfileFiles
from .samples import Samples
from .store import IntervalRecord
from .trainer import ProgressFor, Trainer


class Profile:
    """One thread at a time may call its methods. Any may read `model` and `decks_by_preset`."""

    def __init__(self, files: ProfileFiles) -> None:
        self.model: Model | None = None
        self.decks_by_preset: Mapping[int, list[int]] = {}
        self._files = files
        log, self.records = files.load_samples()
        self.follower = LogFollower(log)
        self._trainer = Trainer(files.load_starts(), files.load_networks(), self._keep)

    def follow(
        self,
        col: Collection,
        settings: Settings,
        records: Sequence[IntervalRecord] = (),
        *,
        thorough: bool = True,
        progress: Progress = no_progress,
    ) -> Model:
        before = self.follower.snapshot.log
        self.records |= {record.review_id: record for record in records}
        self._files.add_records(records)
        if thorough or not self.model:
            self.decks_by_preset = decks_by_preset(col)
        self.follower.follow(col, settings, thorough=thorough, progress=progress)
        log = self.follower.snapshot.log
        if log is not before and len(removed := before.id[find(log.id, before.id) < 0]):
            self._trainer.unlearn(int(removed[0]))
        self._files.save_samples(log)
        self.model = self._trainer.model(self.follower.samples)
        return self.model

    def model_for_tomorrow(self) -> Model:
        """With today's answers in its trends."""
        assert self.model
        return self._trainer.model(self.follower.samples, self.model.today() + 1)

    def history(self) -> History:
        return self.follower.samples.history()

    def train(self, progress_for: ProgressFor = lambda _: no_progress) -> None:
        self._trainer.train(self.follower.samples, progress_for)

    def model_under(self, settings: Settings, progress: Progress) -> Model:
        """As it would be if these settings were saved. Nothing is kept."""
        samples, kind = self.follower.samples, settings.network
        model = replace(self._trainer.model(samples), settings=settings)
        network = model.networks[kind]
        if network.record.fingerprint == network.fingerprint(settings, samples.disowned):
            return model
        progress(0.0)
        if settings_of_samples(settings) == settings_of_samples(samples.settings):
            samples = Samples(samples.history(), settings, samples.rollover_hour)
        else:
            samples = self.follower.samples_under(settings)
        network = self._trainer.trained(kind, samples, progress)
        return replace(self._trainer.model(samples), networks={**model.networks, kind: network})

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
