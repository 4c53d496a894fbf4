"""Every card's chance of recall. A card's answers are replayed only when its curve can differ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.cards import Cards
from ..scheduler.history.log import EMPTY_LOG
from ..scheduler.model import Model
from ..scheduler.networks.calibrated.network import Calibrated
from ..scheduler.planning.pasts import Pasts
from ..scheduler.table import Floats, Ints, Table, find, pick
from ..scheduler.threads import in_parts
from .changes import Revision
from .log_follower import LogFollower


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


class RecallCache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._network: Calibrated | None = None
        self._revision = Revision(EMPTY_LOG)
        self._cards = np.zeros(0, np.int64)
        self._facts = np.zeros((0, 5), np.int32)  # what is read from each card, and not its log
        self._pasts = Pasts.none()

    def recalls(
        self, cards: Cards, follower: LogFollower, model: Model, progress: Progress = no_progress
    ) -> Recalls:
        """As `Model.recall` gives them."""
        pasts = self.pasts(cards, follower, model, progress)
        rows = np.flatnonzero(pasts.known)
        gap = np.maximum((today := model.today()) - pasts.day[rows], 0)
        chance = pasts.recall_on(model.predictor, rows, today)
        return Recalls(cards.id[rows], cards.note[rows], cards.deck[rows], gap, chance)

    def pasts(
        self, cards: Cards, follower: LogFollower, model: Model, progress: Progress = no_progress
    ) -> Pasts:
        network = model.predictor
        today = model.today()
        kept = find(self._cards, cards.id)
        pasts = Pasts(*(pick(column, kept) for column in vars(self._pasts).values()))
        unmoved = cards.unmoved()
        columns = cards.is_new, cards.in_review, unmoved.due * cards.in_review, unmoved.interval
        facts = np.column_stack([*columns, cards.answers]).astype(np.int32)

        stale = (kept < 0) | (facts != pick(self._facts, kept)).any(axis=1)
        rows = follower.revision.rows_since(self._revision)
        if rows is None or not (self._network and network.remembers_like(self._network)):
            stale[:] = True
        else:
            # An answer enters the trends, and so the curves of all cards that were answered later.
            stale |= np.isin(cards.id, rows.card)

        def replay(part: Ints) -> tuple[Ints, Pasts]:
            history = follower.samples.history_of(cards.id[part])
            return part, Pasts.replayed(cards[part], history, model, today)

        with in_parts(replay, np.flatnonzero(stale), progress) as parts:
            for part, replayed in parts:
                pasts.put(part, replayed)
        self._network = network
        self._cards = cards.id.copy()
        self._facts = facts
        self._pasts = pasts
        self._revision = follower.revision
        return pasts
