"""Anki's daily limits of new cards and of reviews, for all decks at once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from anki.collection import Collection, OpChanges
from anki.decks import DeckId

from ..scheduler.table import Floats, Ints, find
from .sql import config_value

Limit = Literal["newLimit", "reviewLimit"]
HIGHEST_LIMIT = 9999


@dataclass(frozen=True, eq=False)
class DeckLimits:
    """A row for each deck but the filtered ones, in order of id."""

    id: Ints
    names: list[str]
    parent: Ints  # its row, or -1
    new_cards: Ints  # the deck's own limit wins over its preset's
    reviews: Ints
    started_today: Ints  # with its subdecks
    reviews_cap_new_cards: bool

    @classmethod
    def read(cls, col: Collection) -> DeckLimits:
        decks = sorted((deck for deck in col.decks.all() if not deck["dyn"]), key=lambda d: d["id"])
        presets = {preset["id"]: preset for preset in col.decks.all_config()}
        rows = {deck["name"]: row for row, deck in enumerate(decks)}
        today = col.sched.today

        def limits(group: str, key: Limit) -> Ints:
            usual = (presets.get(deck["conf"], presets[1])[group]["perDay"] for deck in decks)
            own = (deck.get(key) for deck in decks)
            return np.array([a if b is None else b for a, b in zip(usual, own, strict=True)])

        return cls(
            id=np.array([deck["id"] for deck in decks]),
            names=list(rows),
            parent=np.array([rows.get(name.rpartition("::")[0], -1) for name in rows]),
            new_cards=limits("new", "newLimit"),
            reviews=limits("rev", "reviewLimit"),
            started_today=np.array(
                [(it["newToday"][0] == today) * it["newToday"][1] for it in decks]
            ),
            reviews_cap_new_cards=not config_value(col, "newCardsIgnoreReviewLimit"),
        )

    def by_deck(self, homes: Ints, days: Ints, day_count: int) -> Floats:
        """[deck, day]: these cards, counted in their home decks and in all decks above."""
        row = find(self.id, homes)
        counted = (row >= 0) & (days >= 0) & (days < day_count)
        cells = np.bincount(
            row[counted] * day_count + days[counted], None, len(self.id) * day_count
        )
        counts = cells.reshape(-1, day_count).astype(float)
        for deck in self._deepest_first():
            if (parent := self.parent[deck]) >= 0:
                counts[parent] += counts[deck]
        return counts

    def new_cards_offered(self, homes: Ints, *, today: bool) -> int:
        """Of unseen cards in these decks, if each deck at the top is studied."""
        row = find(self.id, homes)
        offered = np.bincount(row[row >= 0], minlength=len(self.id))
        limit = np.maximum(self.new_cards - self.started_today * today, 0)
        for deck in self._deepest_first():
            offered[deck] = min(offered[deck], limit[deck])
            if (parent := self.parent[deck]) >= 0:
                offered[parent] += offered[deck]
        return int(offered[self.parent < 0].sum())

    def _deepest_first(self) -> list[int]:
        return sorted(range(len(self.names)), key=lambda deck: -len(self.names[deck]))


def raise_limits(col: Collection, key: Limit, limits: Mapping[int, int]) -> OpChanges:
    """As "This deck" in the deck options, which leaves other decks of the preset alone."""
    step = col.add_custom_undo_entry("MemAid Raise Limits")
    for deck_id, limit in limits.items():
        if deck := col.decks.get(DeckId(deck_id), default=False):
            col.decks.update_dict(deck | {key: limit})
            col.merge_undo_entries(step)  # Anki keeps only 30 steps
    return col.merge_undo_entries(step)
