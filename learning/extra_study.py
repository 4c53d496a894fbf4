"""Chooses the cards for some minutes of extra study: the weakest, or those that come due soon."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from anki.collection import Collection

from ..collection.cards import read_scheduled_cards
from ..collection.extra_deck import in_other_filtered_decks
from ..collection.memaids_dates import is_dated_by_hand
from ..collection.searches import Scope
from ..collection.study_time import answer_times, notes_answered_today
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answer_times import AnswerTimes
from ..scheduler.history.cards import Cards
from ..scheduler.history.log import Snapshot
from ..scheduler.model import Model
from ..scheduler.table import Bools, Floats, Ints, Table, find, pick
from .recall_cache import Recalls

COMING_DAYS = 7


@dataclass(frozen=True, eq=False)
class ExtraCards(Table):
    """In the order in which they are worth taking."""

    id: Ints
    chance: Floats  # of recall now
    seconds: Floats  # that it will take
    due_in: Ints  # days

    def within(self, minutes: float) -> ExtraCards:
        """The first that fit, and at least one."""
        count = self.seconds.cumsum().searchsorted(60 * minutes, "right")
        return self[: max(int(count), 1)]


@dataclass(frozen=True, eq=False)
class ExtraStudy:
    """Read once for a window. Each array has a row for each of `cards`."""

    cards: Cards
    today: int
    times: AnswerTimes
    has_chance: Bools  # without a log, the desired retention stands in for it
    chance: Floats
    last_answered: Ints  # a study day
    is_free: Bools
    is_dated_by_hand: Bools

    @classmethod
    def read(
        cls,
        col: Collection,
        model: Model,
        recalls: Recalls,
        snapshot: Snapshot,
        progress: Progress = no_progress,
    ) -> ExtraStudy:
        today = model.today()
        cards = read_scheduled_cards(col, model, progress)
        unmoved = cards.unmoved()
        rows = find(recalls.card, cards.id)
        known = rows >= 0
        last = np.where(known, today - pick(recalls.gap, rows), unmoved.due - unmoved.interval)
        is_free = ~(cards.is_new | cards.suspended | cards.buried) & (last < today)
        is_free &= ~np.isin(cards.note, notes_answered_today(col))
        is_free &= ~np.isin(cards.id, in_other_filtered_decks(col))
        return cls(
            cards=cards,
            today=today,
            times=answer_times(col, model.settings),
            has_chance=known,
            chance=np.where(known, pick(recalls.chance, rows), cards.retention),
            last_answered=last,
            is_free=is_free,
            is_dated_by_hand=is_dated_by_hand(cards, snapshot) & (unmoved.due >= today),
        )

    @property
    def coming_reviews(self) -> int:
        """How many are due in the coming days, today aside."""
        due_in = self.cards.due[self.cards.in_review & ~self.cards.suspended] - self.today
        return int(np.count_nonzero((due_in > 0) & (due_in <= COMING_DAYS)))

    def weakest(self, col: Collection, scope: Scope) -> ExtraCards:
        """Raises `InputError` for a search that Anki refuses."""
        return self._ranked(self.has_chance & scope.covers(col, self.cards), by=self.chance)

    def coming(self, col: Collection, scope: Scope) -> ExtraCards:
        """Those that lose least by an early review come first. Raises as `weakest` does."""
        cards = self.cards
        reviewed = cards.in_review & ~cards.suspended
        is_soon = (cards.due <= self.today + COMING_DAYS) | (cards.delay > 0)
        # Answered now, such a card would only be brought back again for its exam.
        awaits_exam = (cards.exams > 0) & ((cards.uncut > 0) | (cards.unmoved_due > cards.due))
        # That leaves out the siblings of today's reviews too, which would give them away.
        due_today = np.isin(cards.note, cards.note[reviewed & (cards.due <= self.today)])
        allowed = reviewed & is_soon & ~(due_today | awaits_exam | self.is_dated_by_hand)
        wanted_on = cards.due - cards.delay
        share_left = (wanted_on - self.today) / np.maximum(wanted_on - self.last_answered, 1)
        return self._ranked(allowed & scope.covers(col, cards), by=share_left)

    def _ranked(self, allowed: Bools, *, by: Floats) -> ExtraCards:
        """The lowest first, and of each note only its lowest."""
        rows = np.flatnonzero(allowed & self.is_free)
        rows = rows[by[rows].argsort(kind="stable")]
        _, first_of_note = np.unique(self.cards.note[rows], return_index=True)
        rows = rows[np.sort(first_of_note)]
        chance = self.chance[rows]
        due_in = self.cards.due[rows] - self.today
        return ExtraCards(self.cards.id[rows], chance, self.times.of_reviews(chance), due_in)
