"""The whole log, held so that a change to its latest rows costs the same however long it is."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..table import Ints, find, ranges
from .days import now_ms
from .log import EMPTY_LOG, LOWEST_ID, Log

RECENT_ROWS = 5000


def _narrowed(log: Log) -> Log:
    def narrow(column: Ints) -> Ints:
        largest = max(int(column.max(initial=0)), -1 - int(column.min(initial=0)))
        return column.astype(np.min_scalar_type(-1 - largest))

    row_id, card, *others = vars(log).values()
    return Log(row_id.copy(), card.copy(), *map(narrow, others))


@dataclass(frozen=True, eq=False)
class SettledLog:
    """Rows that are not expected to change, with an index by card.

    Each column is as narrow as its values allow. Joining a `Log` to another widens it again.
    """

    log: Log

    @cached_property
    def last_id(self) -> int:
        return int(self.log.id[-1]) if len(self.log) else LOWEST_ID

    @cached_property
    def _index(self) -> tuple[Ints, Ints, Ints]:
        order = self.log.card.argsort().astype(np.int32)
        by_card = self.log.card[order]
        starts = np.flatnonzero(np.diff(by_card, prepend=by_card[:1] - 1))
        return by_card[starts], np.append(starts, len(order)), order

    @property
    def cards(self) -> Ints:
        """Ascending ids."""
        return self._index[0]

    def of_cards(self, cards: Ints) -> Log:
        known, starts, order = self._index
        found = find(known, cards)
        found = found[found >= 0]
        return self.log[np.sort(order[ranges(starts[found], starts[found + 1] - starts[found])])]


@dataclass(frozen=True, eq=False)
class LogCopy:
    """It never changes, so any thread may hold it."""

    settled: SettledLog
    recent: Log  # all later rows

    @classmethod
    def of(cls, log: Log) -> LogCopy:
        cut = max(len(log.until(now_ms())) - RECENT_ROWS, 0)
        return cls(SettledLog(_narrowed(log[:cut])), Log.joined([EMPTY_LOG, log[cut:]]))

    def __len__(self) -> int:
        return len(self.settled.log) + len(self.recent)

    def after(self, row_id: int = LOWEST_ID) -> Log:
        if row_id >= self.settled.last_id:
            return self.recent.after(row_id)
        return Log.joined([self.settled.log.after(row_id), self.recent])

    def cards(self) -> Ints:
        """The ascending ids of all that have a row."""
        cards = self.settled.cards
        recent = np.unique(self.recent.card)
        return np.sort(np.append(cards, recent[find(cards, recent) < 0]))

    def of_cards(self, cards: Ints) -> Log:
        """`cards` are ascending ids."""
        recent = self.recent[np.flatnonzero(find(cards, self.recent.card) >= 0)]
        return Log.joined([self.settled.of_cards(cards), recent])

    def resets(self) -> Log:
        return Log.joined([log[log.is_reset] for log in (self.settled.log, self.recent)])
