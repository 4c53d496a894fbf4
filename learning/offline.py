"""A collection file's samples and networks, for the command line and the Python interface."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..collection.cards import read_cards
from ..collection.deck_limits import read_decks
from ..collection.memaids_dates import is_dated_by_hand
from ..collection.presets import with_subdecks
from ..collection.private_copy import open_copy
from ..collection.saved_settings import load_settings
from ..collection.study_time import (
    answer_times,
    notes_answered_today,
    seconds_lately,
    seconds_studied_today,
    started_today,
)
from ..scheduler.history.cards import Cards
from ..scheduler.model import Model
from ..scheduler.networks.network import Network
from ..scheduler.networks.network_file import read_network
from ..scheduler.settings import Settings
from .log_follower import LogFollower
from .logged_samples import LoggedSamples
from .online_plan import AsOpened
from .planner import Planner
from .recall_cache import RecallCache
from .trainer import Trainer


@dataclass(frozen=True)
class OpenCollection:
    col: Collection  # a private copy
    follower: LogFollower
    given: Network | None

    @property
    def samples(self) -> LoggedSamples:
        return self.follower.samples

    def trainer(self) -> Trainer:
        """With the given network in place of the shipped one, as if it had been imported."""
        trainer = Trainer()
        if self.given:
            trainer.take_over(self.given, self.samples)
        return trainer

    def planner(self) -> Planner:
        """As in Anki: the networks have learned from the person, and know of today's answers."""
        (trainer := self.trainer()).train(self.samples)
        model = trainer.model(self.samples, trainer.model(self.samples).today() + 1)
        return Planner.read(self.col, model.switched_on(), self.follower, RecallCache())

    def as_opened(self, model: Model) -> tuple[Cards, AsOpened]:
        """The cards that MemAid schedules, and all else that a plan needs."""
        col = self.col
        today = model.today()
        cards = read_cards(col, model.settings, today)
        is_left = np.isin(cards.deck, with_subdecks(col, model.settings.excluded_decks))
        return cards[~is_left], AsOpened(
            today=today,
            decks=read_decks(col, model.switched_on().settings),
            scheduled=int(np.sum(~is_left)),
            left_to_anki=cards[is_left],
            dated_by_hand=cards.id[is_dated_by_hand(cards, self.follower.snapshot)],
            answered_notes=np.array(notes_answered_today(col), np.int64),
            started=started_today(col).card,
            times=answer_times(col, model.settings),
            seconds_studied=seconds_studied_today(col),
            seconds_lately=seconds_lately(col),
            latest_answer=self.samples.latest_id,
        )


@contextmanager
def open_collection(path: Path, config: object, network: Path | None) -> Iterator[OpenCollection]:
    """`config` overrides the settings saved in it, and `network` decides the kind of network."""
    given = read_network(network) if network else None
    with open_copy(path) as col:
        settings = load_settings(col, Settings()).overridden(config)
        follower = LogFollower()
        follower.follow(col, replace(settings, network=given.kind) if given else settings)
        yield OpenCollection(col, follower, given)
