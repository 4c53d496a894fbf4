"""Keeps a copy of a collection's log, and the samples in it, true to the collection."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from anki.collection import Collection

from ..collection.presets import with_subdecks
from ..collection.review_log import (
    count_log_rows,
    has_same_decks,
    read_context,
    read_decks,
    read_log,
    rollover_hour,
)
from ..collection.sql import PAGE
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.days import day_of, now_ms
from ..scheduler.history.log import EMPTY_LOG, Log, Snapshot
from ..scheduler.history.log_copy import RECENT_ROWS, LogCopy
from ..scheduler.networks.network import settings_of_samples
from ..scheduler.settings import Settings
from ..scheduler.table import find
from .changes import Change, Revision
from .logged_samples import LoggedSamples

_LATEST_ROWS = 32  # Anki can undo 30 steps


class Difference(NamedTuple):
    first_id: int | None  # of a row that came, went or changed
    first_removed: int | None

    @classmethod
    def of(cls, before: Log, after: Log) -> Difference:
        common = len(before) if after is before else before.common_length(after)
        was = before.id[common:]
        now = after.id[common:]
        first_id = min(was[:1].tolist() + now[:1].tolist(), default=None)
        return cls(first_id, min(was[find(now, was) < 0][:1].tolist(), default=None))


class LogFollower:
    def __init__(self, known: Log = EMPTY_LOG) -> None:
        self.log = LogCopy.of(known)
        nothing = Snapshot(EMPTY_LOG, EMPTY_LOG.id, EMPTY_LOG.id, rollover_hour=0, taken_at=0)
        self.samples = LoggedSamples(LogCopy.of(EMPTY_LOG), nothing, Settings(), [])
        self.revision = Revision(EMPTY_LOG)  # any thread may read

    @property
    def snapshot(self) -> Snapshot:
        """It holds a second copy of the log."""
        return replace(self.samples.context, log=self.log.after())

    def follow(
        self,
        col: Collection,
        settings: Settings,
        change: Change = Change.ANYTHING,
        progress: Progress = no_progress,
    ) -> Difference:
        """Compares as much as `change` calls for. The samples take in what differs if they can,
        and are otherwise read afresh."""
        now = now_ms()
        excluded = with_subdecks(col, settings.excluded_decks)
        can_take_in = self._has_same_rules(settings, excluded, now)
        log, difference = self._read_log(col, change if can_take_in else Change.ANYTHING, progress)
        can_take_in = can_take_in and log.settled is self.log.settled
        context = self._quick_context(col, log, change) if can_take_in else None
        if context is None:
            context = read_context(col, progress)
            can_take_in = can_take_in and not self._reads_otherwise(context)
        context = replace(context, taken_at=now)

        recent = log.recent.until(context.horizon)
        rows = recent.diverging_rows(self.revision.recent)
        if not (can_take_in and self.samples.take_in(log, context, rows)):
            self.samples.release()
            if len(log.recent) > 2 * RECENT_ROWS:
                log = LogCopy.of(log.after())
            self.samples = LoggedSamples(log, context, settings, excluded, progress)
            self.revision = Revision(log.recent.until(context.horizon))
        elif len(rows) or change is not Change.NOTHING:  # a card can change and leave no row
            self.revision = replace(self.revision, recent=recent)
        self.log = log
        self.samples.settings = settings
        return difference

    def samples_under(self, settings: Settings) -> LoggedSamples:
        """For use at once: they do not follow the log."""
        now = self.samples
        if settings_of_samples(settings) != settings_of_samples(now.settings):
            return LoggedSamples(self.log, now.context, settings, now.excluded)
        samples = copy(now)
        samples.settings = settings
        return samples

    def _has_same_rules(self, settings: Settings, excluded: list[int], now: int) -> bool:
        """Whether the samples were read today, and the same answers count in the same way."""
        samples = self.samples
        hour = samples.rollover_hour
        return (
            day_of(now, hour) == day_of(samples.context.taken_at, hour)
            and settings_of_samples(settings) == settings_of_samples(samples.settings)
            and excluded == samples.excluded
        )

    def _read_log(
        self, col: Collection, change: Change, progress: Progress
    ) -> tuple[LogCopy, Difference]:
        """Looks further back for as long as the collection has another number of rows."""
        settled = self.log.settled
        known = self.log.recent
        compares_all = change is Change.ANYTHING
        latest = [] if compares_all else known.until(now_ms()).id[:-_LATEST_ROWS][-1:].tolist()
        for after in (*latest, settled.last_id):
            recent = read_log(col, known, after=after, progress=progress)
            if is_whole := len(settled.log) + len(recent) == count_log_rows(col):
                break
        old = settled.log
        if compares_all or not is_whole:
            old = read_log(col, old, until=settled.last_id, progress=progress)
        if old is settled.log and len(recent) - len(known) < 2 * RECENT_ROWS:
            return LogCopy(settled, recent), Difference.of(known, recent)
        whole = Log.joined([old, recent]) if len(old) else recent
        return LogCopy.of(whole), Difference.of(self.log.after(), whole)

    def _quick_context(self, col: Collection, log: LogCopy, change: Change) -> Snapshot | None:
        """The samples' own, with any new cards. None if all cards' decks have to be read."""
        context = self.samples.context
        if change is Change.ANYTHING:
            return None
        if change is Change.OPERATION and not self._still_holds(col, context):
            return None
        cards = np.unique(log.recent.diverging_rows(self.log.recent).card)
        if len(cards) > PAGE:
            return None
        decks = read_decks(col, cards) if len(cards) else cards
        if not (differs := decks != context.deck_of(cards)).any():
            return context
        new = cards[differs]
        decks = decks[differs]
        if len(self.log.of_cards(new)) or (find(context.cards, new) >= 0).any():
            return None
        place = context.cards.searchsorted(new)
        return replace(
            context,
            cards=np.insert(context.cards, place, new),
            decks=np.insert(context.decks, place, decks),
        )

    def _still_holds(self, col: Collection, context: Snapshot) -> bool:
        """Newer cards do not matter, so adding one costs nothing. A deleted one can come back."""
        known = context.cards[-1:], self.log.settled.cards[-1:], self.log.recent.card
        until = int(np.concatenate(known).max(initial=0))
        return rollover_hour(col) == context.rollover_hour and has_same_decks(col, context, until)

    def _reads_otherwise(self, context: Snapshot) -> bool:
        """Whether the rows already read would now be of another deck or day."""
        before = self.samples.context
        cards = self.log.cards()
        same_decks = np.array_equal(before.deck_of(cards), context.deck_of(cards))
        return not same_decks or before.rollover_hour != context.rollover_hour
