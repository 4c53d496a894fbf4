"""Every card's chance of recall. A card's answers are replayed only when its curve can differ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.cards import Cards, CardsToday
from ..scheduler.history.log import EMPTY_LOG
from ..scheduler.model import Model
from ..scheduler.networks.calibrated.network import Calibrated
from ..scheduler.table import Bools, Floats, Ints, Table, find, pick
from ..scheduler.threads import in_parts
from .changes import Revision
from .log_follower import LogFollower

_CARDS_AT_ONCE = 5000


@dataclass(frozen=True, eq=False)
class Recalls(Table):
    """The cards that have a chance of recall, in order of id."""

    card: Ints
    note: Ints
    deck: Ints  # the home deck
    gap: Ints  # study days since the last answer
    chance: Floats

    def by_item(self, *, notes: bool) -> tuple[Ints, Floats]:
        """Ascending ids of cards or notes, and their chances. A note has its weakest card's."""
        if not notes:
            return self.card, self.chance
        order = np.lexsort((self.chance, self.note))
        ids, first = np.unique(self.note[order], return_index=True)
        return ids, self.chance[order[first]]


@dataclass(frozen=True, eq=False)
class _Curves(Table):
    card: Ints
    facts: Ints  # [card, fact]: all that is read from the card itself, and not from its log
    known: Bools  # whether its log tells anything
    day: Ints  # of its last answer
    curve: Floats  # [card, number]


class RecallCache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._network: Calibrated | None = None
        self._revision = Revision(EMPTY_LOG)
        none = np.zeros(0, np.int64)
        curve = np.zeros((0, Calibrated.curve_width), np.float32)
        self._curves = _Curves(none, np.zeros((0, 5), np.int32), none > 0, none, curve)

    def recalls(
        self, cards: Cards, follower: LogFollower, model: Model, progress: Progress = no_progress
    ) -> Recalls:
        """As `Model.recall` gives them."""
        self._update(cards, follower, model, progress)
        rows = np.flatnonzero(self._curves.known)
        gap = np.maximum(model.today() - self._curves.day[rows], 0)
        chance = np.empty(len(rows))
        for first in range(0, len(rows), _CARDS_AT_ONCE):
            part = slice(first, first + _CARDS_AT_ONCE)
            chance[part] = model.predictor.recall(self._curves.curve[rows[part]], gap[part])
        return Recalls(cards.id[rows], cards.note[rows], cards.deck[rows], gap, chance)

    def _update(
        self, cards: Cards, follower: LogFollower, model: Model, progress: Progress
    ) -> None:
        network = model.predictor
        today = model.today()
        kept = find(self._curves.card, cards.id)
        curves = _Curves(*(pick(column, kept) for column in vars(self._curves).values()))
        columns = cards.is_new, cards.in_review, cards.due * cards.in_review, cards.interval
        facts = np.column_stack([*columns, cards.answers]).astype(np.int32)

        stale = (kept < 0) | (facts != curves.facts).any(axis=1)
        rows = follower.revision.rows_since(self._revision)
        if rows is None or not (self._network and network.remembers_like(self._network)):
            stale[:] = True
        else:
            # An answer enters the trends, and so the curves of all cards that were answered later.
            stale |= np.isin(cards.id, rows.card)

        def replay(part: Ints) -> tuple[Ints, _Curves]:
            history = follower.samples.history_of(ids := cards.id[part])
            now = CardsToday.of(cards[part], history, today)
            curve = network.curve_of(network.remember(history, now.last_rows, model.trends))
            day = pick(history.answers.day, now.last_rows)
            return part, _Curves(ids, facts[part], now.last_rows >= 0, day, curve)

        with in_parts(replay, np.flatnonzero(stale), progress) as parts:
            for part, replayed in parts:
                curves.put(part, replayed)
        self._network = network
        self._curves = curves
        self._revision = follower.revision
