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
from ..scheduler.table import Ints, find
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
        nothing = Snapshot(EMPTY_LOG, EMPTY_LOG.id, EMPTY_LOG.id, 0)
        self.samples = LoggedSamples(LogCopy.of(EMPTY_LOG), nothing, Settings(), [])
        self._day = 0  # on which the log was last read whole

    @property
    def snapshot(self) -> Snapshot:
        """It holds a second copy of the log."""
        return replace(self.samples.context, log=self.log.after())

    def follow(
        self,
        col: Collection,
        settings: Settings,
        *,
        thorough: bool = True,
        only_answered: bool = False,
        progress: Progress = no_progress,
    ) -> Difference:
        """Unless thorough, it misses an older row that another program rewrote in place.
        `only_answered` promises that nothing but answers has changed the collection."""
        samples = self.samples
        excluded = with_subdecks(col, settings.excluded_decks)
        afresh = (
            day_of(now_ms(), samples.rollover_hour) != self._day
            or settings_of_samples(settings) != settings_of_samples(samples.settings)
            or excluded != samples.excluded
        )
        log, difference = self._read_log(col, progress, thorough=thorough or afresh)
        context = replace(samples.context, taken_at=now_ms())
        if afresh or log.settled is not self.log.settled:
            context = read_context(col, progress)
            afresh = True
        else:
            parts = [log.recent.after(samples.context.horizon).until(context.horizon)]  # came true
            if (first := difference.first_id) is not None:
                parts += [self.log.recent.after(first - 1), log.recent.after(first - 1)]
            rows = Log.joined(parts)
            holds = not thorough and (only_answered or self._still_holds(col, context))
            if not (holds and (checked := self._with_cards(col, context, np.unique(rows.card)))):
                checked = read_context(col, progress)
                afresh = self._reads_otherwise(checked)
            context = replace(checked, taken_at=context.taken_at)
            afresh = afresh or not samples.take_in(log, context, rows)

        if afresh:
            samples.release()
            if len(log.recent) > 2 * RECENT_ROWS:
                log = LogCopy.of(log.after())
            self.samples = LoggedSamples(log, context, settings, excluded, progress)
            self._day = day_of(context.taken_at, context.rollover_hour)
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

    def _read_log(
        self, col: Collection, progress: Progress, *, thorough: bool
    ) -> tuple[LogCopy, Difference]:
        """Looks further back for as long as the collection has another number of rows."""
        settled = self.log.settled
        known = self.log.recent
        latest = [] if thorough else known.until(now_ms()).id[:-_LATEST_ROWS][-1:].tolist()
        for after in (*latest, settled.last_id):
            recent = read_log(col, known, after=after, progress=progress)
            if is_whole := len(settled.log) + len(recent) == count_log_rows(col):
                break
        old = settled.log
        if thorough or not is_whole:
            old = read_log(col, old, until=settled.last_id, progress=progress)
        if old is settled.log and len(recent) - len(known) < 2 * RECENT_ROWS:
            return LogCopy(settled, recent), Difference.of(known, recent)
        whole = Log.joined([old, recent]) if len(old) else recent
        return LogCopy.of(whole), Difference.of(self.log.after(), whole)

    def _still_holds(self, col: Collection, context: Snapshot) -> bool:
        """Newer cards do not matter, so adding one costs nothing. A deleted one can come back."""
        known = context.cards[-1:], self.log.settled.cards[-1:], self.log.recent.card
        until = int(np.concatenate(known).max(initial=0))
        return rollover_hour(col) == context.rollover_hour and has_same_decks(col, context, until)

    def _with_cards(self, col: Collection, context: Snapshot, cards: Ints) -> Snapshot | None:
        """With those of the cards that are new. None if any other may have changed its deck."""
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

    def _reads_otherwise(self, context: Snapshot) -> bool:
        """Whether the rows already read would now be of another deck or day."""
        before = self.samples.context
        cards = self.log.cards()
        same_decks = np.array_equal(before.deck_of(cards), context.deck_of(cards))
        return not same_decks or before.rollover_hour != context.rollover_hour
