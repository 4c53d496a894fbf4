"""What a report is made from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId

from ..collection.cards import read_scheduled_cards
from ..collection.presets import with_subdecks
from ..learning.store import IntervalRecord
from ..scheduler.errors import Progress, no_progress
from ..scheduler.evaluation.holdout import Holdout
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards
from ..scheduler.model import Model
from ..scheduler.table import Bools


@dataclass(frozen=True)
class Source:
    """Holds no collection, so a report can be worked out while the person studies."""

    title: str
    model: Model
    history: History  # of the whole collection, which is what the network learns from
    in_scope: Bools  # for each answer
    cards: Cards  # those in scope
    records: Mapping[int, IntervalRecord]
    _holdout: list[Holdout] = field(default_factory=list)  # once a section has worked it out

    @classmethod
    def read(
        cls,
        col: Collection,
        model: Model,
        history: History,
        *,
        records: Mapping[int, IntervalRecord],
        deck: int | None,
        progress: Progress = no_progress,
    ) -> Source:
        cards = read_scheduled_cards(col, model, progress)
        title, in_scope = "Whole collection", np.ones(len(history.answers), bool)
        if deck is not None:
            decks, title = with_subdecks(col, (deck,)), col.decks.name(DeckId(deck))
            cards, in_scope = (
                cards[np.isin(cards.deck, decks)],
                np.isin(history.answers.deck, decks),
            )
        return cls(title, model, history, in_scope, cards, dict(records))

    def holdout(self, progress: Progress) -> Holdout:
        if not self._holdout:
            model = self.model
            self._holdout.append(
                Holdout.of(
                    self.history,
                    model.settings,
                    trends=model.trends,
                    in_scope=self.in_scope,
                    progress=progress,
                )
            )
        return self._holdout[0]

    @property
    def usual_retention(self) -> float:
        if not len(self.cards):
            return self.model.settings.desired_retention
        values, counts = np.unique(self.cards.retention, return_counts=True)
        return float(values[counts.argmax()])
