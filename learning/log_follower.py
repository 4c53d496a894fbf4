"""Keeps a copy of a collection's log, and the samples in it, true to the collection."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from anki.collection import Collection

from ..collection.presets import with_subdecks
from ..collection.review_log import read_log, read_snapshot
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.days import DAY_MS, day_of, now_ms
from ..scheduler.history.log import EMPTY_LOG, Log, Snapshot
from ..scheduler.history.reading import NO_HISTORY, read_history
from ..scheduler.settings import Settings
from .samples import Samples

_RECENT_MS = DAY_MS // 4


class LogFollower:
    def __init__(self, known: Log = EMPTY_LOG) -> None:
        self.snapshot = Snapshot(known, EMPTY_LOG.id, EMPTY_LOG.id, 0)
        self.samples = Samples(NO_HISTORY, Settings(), 0)
        self._excluded: list[int] = []
        self._day = 0  # of the last thorough look

    def follow(
        self,
        col: Collection,
        settings: Settings,
        *,
        thorough: bool = True,
        progress: Progress = no_progress,
    ) -> None:
        """Unless thorough, it looks at the log's last hours only."""
        before, excluded = self.snapshot, self._excluded
        today = day_of(now_ms(), before.rollover_hour)
        same_terms = settings == self.samples.settings and today == self._day
        if same_terms and not thorough:
            log = read_log(col, before.log, after=now_ms() - _RECENT_MS, progress=progress)
            snapshot = replace(before, log=log, taken_at=now_ms())
        else:
            snapshot = read_snapshot(col, before.log, progress)
            excluded = with_subdecks(col, settings.excluded_decks)
        progress(0.0)

        same_terms &= excluded == self._excluded and _has_same_cards(before, snapshot)
        new = _appended_rows(before.past, snapshot.past) if same_terms else None
        self.snapshot, self._excluded = snapshot, excluded
        self._day = day_of(now_ms(), snapshot.rollover_hour)
        if new is None:
            self.samples = self.samples_under(settings)
        elif len(new):
            theirs = replace(snapshot, log=snapshot.log[np.isin(snapshot.log.card, new.card)])
            history = read_history(theirs.without_decks(excluded), settings)
            self.samples.add(history.answers[history.answers.id >= new.id[0]])
            self.samples.add_moves(history.moved)

    def samples_under(self, settings: Settings) -> Samples:
        history = read_history(self.snapshot.without_decks(self._excluded), settings)
        return Samples(history, settings, self.snapshot.rollover_hour)


def _has_same_cards(a: Snapshot, b: Snapshot) -> bool:
    same_cards = np.array_equal(a.cards, b.cards) and np.array_equal(a.decks, b.decks)
    return same_cards and a.rollover_hour == b.rollover_hour


def _appended_rows(before: Log, after: Log) -> Log | None:
    """None if the log has changed in any other way, or by a reset, which changes what counts."""
    new = after[len(before) :]
    return new if before.common_length(after) == len(before) and not new.is_reset.any() else None
