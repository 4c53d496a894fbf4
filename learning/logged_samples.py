"""Samples that are read from a copy of the log when they are needed.

A history takes four times its log's memory, so only the trends and recent answers are kept.
"""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import Answers, History, MovedCards
from ..scheduler.history.days import day_of, days_of
from ..scheduler.history.log import Log, Snapshot
from ..scheduler.history.log_copy import LogCopy
from ..scheduler.history.manual_rows import deck_reset_days
from ..scheduler.history.reading import NO_HISTORY, read_history
from ..scheduler.history.trends import Trends
from ..scheduler.settings import Settings
from ..scheduler.table import Ints, find
from .samples import Samples

_ROWS_AT_ONCE = 30_000  # they fit the processor's cache, and need little working memory


class LoggedSamples(Samples):
    """`context` is a snapshot without its log, and `excluded` are decks."""

    def __init__(
        self,
        log: LogCopy,
        context: Snapshot,
        settings: Settings,
        excluded: Sequence[int],
        progress: Progress = no_progress,
    ) -> None:
        self.settings = settings
        self.rollover_hour = context.rollover_hour
        self.log = log
        self.context = context
        self.excluded = excluded
        self._reset_days = self._deck_reset_days(log)
        history = self._read_whole(progress)
        self._held: History | None = history
        self._whole: weakref.ref[History] | None = weakref.ref(history)

        is_recent = history.answers.id > log.settled.last_id
        settled = np.flatnonzero(~is_recent)
        self._settled_count = len(settled)
        self.disowned = history.disowned
        self._settled_until = int(history.answers.id[settled].max(initial=0))
        self._settled_trends = self._trends = Trends().extended(history.answers, settled)
        self._trends_true_until = -math.inf
        self._set_recent(history.answers[is_recent])

    def take_in(self, log: LogCopy, context: Snapshot, rows: Log) -> bool:
        """`rows` are those that came or went, all recent. False if they disown answers or give
        them back, which changes the trends of long ago: the samples must then be read afresh."""
        if not len(rows):
            self.log = log
            self.context = context
            return True
        cards = np.unique(rows.card)
        if rows.is_reset.any() and not np.array_equal(
            self._deck_reset_days(log, context), self._reset_days
        ):
            return False
        theirs = self._read(cards, log, context)
        if len(self._reset_days):
            before = self._read(cards)
            was, now = (
                it.answers.id[it.answers.id <= log.settled.last_id] for it in (before, theirs)
            )
            if before.disowned != theirs.disowned or not np.array_equal(was, now):
                return False
        self.log = log
        self.context = context
        self._held = None
        self._whole = None
        others = self._recent[np.flatnonzero(find(cards, self._recent.card) < 0)]
        new = theirs.answers[theirs.answers.id > log.settled.last_id]
        self._set_recent(Answers.joined([others, new]))
        first_day = day_of(int(rows.id.min()), self.rollover_hour)
        self._trends_true_until = min(self._trends_true_until, first_day)
        return True

    def release(self) -> None:
        """The whole history then lasts only for as long as someone else holds it."""
        self._held = None

    def trends_on(self, day: int) -> Trends:
        if day > self._trends_true_until:
            self._trends = self._settled_trends.extended(self._recent)
            self._trends_true_until = math.inf
        return self._trends

    def history(self) -> History:
        self._held = (self._whole and self._whole()) or self._read_whole(no_progress)
        self._whole = weakref.ref(self._held)
        return self._held

    def history_of(self, cards: Ints) -> History:
        part = self._read(cards)
        return replace(part, disowned=self.disowned, left_out=self.count - len(part.answers))

    def latest_cards(self, answers: int) -> Ints:
        return self._recent.card[self._recent.id.argsort()[-answers:]]

    def cards_since(self, epoch_ms: int) -> Ints:
        """The ascending ids of those with a later log row."""
        return np.unique(self.log.after(epoch_ms).card)

    def _drawn_cards(self, share: float, random: np.random.Generator) -> Ints:
        cards = self.log.settled.cards if len(self.log.settled.log) else self.log.cards()
        return random.choice(cards, math.ceil(share * len(cards)))

    def _set_recent(self, answers: Answers) -> None:
        self._recent = answers
        self.count = self._settled_count + len(answers)
        self.latest_id = int(answers.id.max(initial=self._settled_until))

    def _read(
        self, cards: Ints, log: LogCopy | None = None, context: Snapshot | None = None
    ) -> History:
        part = replace(
            context or self.context, log=(self.log if log is None else log).of_cards(cards)
        )
        return read_history(part.without_decks(self.excluded), self.settings, self._reset_days)

    def _read_whole(self, progress: Progress) -> History:
        batches = len(self.log) // _ROWS_AT_ONCE + 1
        # Pages that are never written take no memory.
        answers = NO_HISTORY.answers.blank(len(self.log))
        count = 0
        moved = []
        disowned = 0
        for cards in np.array_split(self.log.cards(), batches):
            progress(0.0)
            part = self._read(cards)
            answers.put(slice(count, count := count + len(part.answers)), part.answers)
            moved.append(part.moved)
            disowned += part.disowned
        answers = answers[:count]
        return History(answers, np.flatnonzero(answers.first), MovedCards.joined(moved), disowned)

    def _deck_reset_days(self, log: LogCopy, context: Snapshot | None = None) -> Ints:
        resets = (
            replace(context or self.context, log=log.resets()).without_decks(self.excluded).past
        )
        return deck_reset_days(days_of(resets.id, self.rollover_hour))
