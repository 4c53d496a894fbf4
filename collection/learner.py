"""Keeps one profile's samples true to its log, and its networks trained on them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..scheduler.calibrated.network import Calibrated
from ..scheduler.days import DAY_MS, day_of, now_ms
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history import History
from ..scheduler.log import Log, Snapshot
from ..scheduler.network import Learned, Network, sample_settings
from ..scheduler.planner import Planner
from ..scheduler.settings import NETWORKS, Settings
from ..scheduler.table import find
from ..scheduler.trends import Trends
from .presets import decks_by_preset, with_subdecks
from .profile_files import ProfileFiles
from .review_log import read_log, read_snapshot
from .store import Choice


@dataclass(frozen=True)
class Knowledge:
    """All that scheduling needs. It never changes, so any thread may hold it."""

    networks: Mapping[str, Network]
    trends: Trends
    rollover_hour: int
    decks_by_preset: Mapping[int, list[int]]

    @property
    def calibrated(self) -> Calibrated:
        """Gives the chances of recall, also for someone who schedules with classic."""
        network = self.networks["calibrated"]
        assert isinstance(network, Calibrated)
        return network

    def today(self) -> int:
        return day_of(now_ms(), self.rollover_hour)

    def planner(self, settings: Settings) -> Planner:
        return Planner(self.networks[settings.network], settings, self.trends, self.today())


class Learner:
    """One thread at a time may call its methods. Any thread may read `knowledge`."""

    def __init__(self, files: ProfileFiles) -> None:
        self.knowledge: Knowledge | None = None
        self._files = files
        self.log, self.choices = files.load_samples()
        self._networks = {kind: files.load_network(kind) for kind in NETWORKS}
        self._starts = {kind: files.load_start(kind) for kind in NETWORKS}
        self._snapshot: Snapshot | None = None
        self._settings = Settings()
        self._excluded: list[int] = []
        self._history: History | None = None
        self._day = self._disowned = 0

    @property
    def snapshot(self) -> Snapshot:
        assert self._snapshot
        return self._snapshot

    @property
    def history(self) -> History:
        """The answers that count, as of the last call of `follow`."""
        if self._history is None:
            assert self._snapshot
            self._history = History.read(
                self._snapshot.without_decks(self._excluded), self._settings
            )
        return self._history

    def follow(
        self,
        col: Collection,
        settings: Settings,
        choices: list[Choice] | None = None,
        *,
        thorough: bool = True,
        progress: Progress = no_progress,
    ) -> Knowledge:
        """Catch up with the collection. Unless thorough, look at its last hours only."""
        before, known, excluded = self._snapshot, self.knowledge, self._excluded
        same_terms = known and settings == self._settings and known.today() == self._day
        if before and known and same_terms and not thorough:
            log = read_log(col, self.log, after=now_ms() - DAY_MS // 4, progress=progress)
            snapshot, presets = replace(before, log=log, taken_at=now_ms()), known.decks_by_preset
        else:
            snapshot = read_snapshot(col, self.log, progress)
            excluded, presets = with_subdecks(col, settings.excluded_decks), decks_by_preset(col)
        progress(0.0)

        self._forget_removed_answers(snapshot.log)
        self.choices |= {choice.review_id: choice for choice in choices or []}
        self._files.save_samples(snapshot.log, choices or [])
        unchanged = same_terms and before and _same(before, snapshot) and excluded == self._excluded
        if not unchanged:
            self._history = None
        self.log, self._snapshot = snapshot.log, snapshot
        self._settings, self._excluded = settings, excluded
        self._day = day_of(now_ms(), snapshot.rollover_hour)

        # Trends leave out today's answers, so an ordinary answer does not change them.
        reusable = unchanged or (same_terms and not thorough)
        if known and reusable:
            trends = known.trends
        else:
            trends, self._disowned = Trends(self.history.answers), self.history.disowned
        self.knowledge = Knowledge(dict(self._networks), trends, snapshot.rollover_hour, presets)
        return self.knowledge

    def train(self, progress_for: Callable[[bool], Progress]) -> None:
        """Train whatever is due. `progress_for` is told whether a run starts from the beginning."""
        settings = self._settings
        for kind in dict.fromkeys([settings.network, "calibrated"]):
            network = self._networks[kind]
            lesson = network.lesson(settings, self._disowned)
            if network.needs_training(len(self.log), lesson):
                progress = progress_for(network.learned.lesson != lesson)
                progress(0.0)
                trained = network.trained(
                    self.history, settings, start=self._starts[kind], progress=progress
                )
                self._adopt(
                    replace(trained, learned=replace(trained.learned, answers=len(self.log)))
                )

    def network_under(self, settings: Settings, progress: Progress) -> Network:
        """The network as it would be if these settings were saved. Nothing is kept."""
        network = self._networks[settings.network]
        if network.learned.lesson == network.lesson(settings, self._disowned):
            return network
        progress(0.0)
        history = self.history
        if sample_settings(settings) != sample_settings(self._settings):
            assert self._snapshot
            history = History.read(self._snapshot.without_decks(self._excluded), settings)
        return network.trained(
            history, settings, start=self._starts[network.kind], progress=progress
        )

    def start_from(self, kind: str, imported: Network | None) -> Path:
        """Reset a network, or import one. Returns where the replaced one is kept."""
        kept = self._files.replace_network(self._networks[kind], imported, self._settings)
        network = self._starts[kind] = self._files.load_start(kind)
        # An imported network is used as it is, until new answers call for an update.
        until = int(self.snapshot.past.id.max(initial=0))
        up_to_date = Learned(until, len(self.log), network.lesson(self._settings, self._disowned))
        self._adopt(replace(network, learned=up_to_date if imported else Learned()))
        return kept

    def _adopt(self, network: Network) -> None:
        self._networks[network.kind] = network
        if self.knowledge:
            self.knowledge = replace(self.knowledge, networks=dict(self._networks))
        self._files.save_network(network, self._settings)

    def _forget_removed_answers(self, log: Log) -> None:
        """A network that has learned from an answer since undone must learn afresh."""
        if log is self.log or not len(removed := self.log.id[find(log.id, self.log.id) < 0]):
            return
        for network in list(self._networks.values()):
            if removed[0] <= network.learned.until:
                self._adopt(replace(network, learned=Learned()))


def _same(a: Snapshot, b: Snapshot) -> bool:
    same_cards = np.array_equal(a.cards, b.cards) and np.array_equal(a.decks, b.decks)
    return a.log is b.log and a.rollover_hour == b.rollover_hour and same_cards
