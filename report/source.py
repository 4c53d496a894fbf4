"""What a report is made from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId

from ..collection.cards import read_cards
from ..collection.learner import Knowledge
from ..collection.presets import with_subdecks
from ..collection.store import Choice
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history import History
from ..scheduler.planner import Cards
from ..scheduler.settings import Settings
from ..scheduler.table import Bools


@dataclass(frozen=True)
class Source:
    """Holds no collection, so a report can be worked out while the person studies."""

    title: str
    knowledge: Knowledge
    settings: Settings
    history: History  # of the whole collection, which is what the network learns from
    in_scope: Bools  # for each answer
    cards: Cards  # those in scope
    choices: Mapping[int, Choice]
    cache: dict[str, object] = field(default_factory=dict)  # work that sections share

    @classmethod
    def read(
        cls,
        col: Collection,
        knowledge: Knowledge,
        settings: Settings,
        history: History,
        choices: Mapping[int, Choice],
        deck: int | None,
        progress: Progress = no_progress,
    ) -> Source:
        cards = read_cards(col, settings, knowledge.today(), progress)
        cards = cards[~np.isin(cards.deck, with_subdecks(col, settings.excluded_decks))]
        title, in_scope = "Whole collection", np.ones(len(history.answers), bool)
        if deck is not None:
            decks, title = with_subdecks(col, (deck,)), col.decks.name(DeckId(deck))
            cards, in_scope = (
                cards[np.isin(cards.deck, decks)],
                np.isin(history.answers.deck, decks),
            )
        return cls(title, knowledge, settings, history, in_scope, cards, dict(choices))

    @property
    def usual_retention(self) -> float:
        if not len(self.cards):
            return self.settings.desired_retention
        values, counts = np.unique(self.cards.retention, return_counts=True)
        return float(values[counts.argmax()])
