"""A copy of Anki's review log, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from ..table import Bools, Ints, Table, find, pick
from .days import now_ms

# The kinds of row, as Anki numbers them.
LEARNING, REVIEW, RELEARNING, FILTERED, MANUAL, RESCHEDULED = range(6)
LOWEST_ID = -(2**63) + 1
HIGHEST_ID = 2**63 - 1
_CLOCK_SLACK_MS = 300_000  # Anki refuses to sync with a clock that is further off


@dataclass(frozen=True, eq=False)
class Log(Table):
    """Rows in order of id."""

    id: Ints  # the time of the answer in ms
    card: Ints
    button: Ints  # 1 to 4; 0 on a row that is no answer
    interval: Ints  # days, or seconds if negative
    last_interval: Ints
    factor: Ints
    milliseconds: Ints
    kind: Ints

    @classmethod
    def from_rows(cls, rows: Ints | Sequence[Sequence[int]]) -> Log:
        return cls(*np.asarray(rows, dtype=np.int64).reshape(-1, len(fields(cls))).T)

    def to_rows(self) -> Ints:
        return np.column_stack(list(vars(self).values()))

    def after(self, row_id: int) -> Log:
        return self[int(self.id.searchsorted(row_id, "right")) :]

    def until(self, row_id: int) -> Log:
        return self[: int(self.id.searchsorted(row_id, "right"))]

    def common_length(self, other: Log) -> int:
        """The number of rows before the first that differs."""
        shared = min(len(self), len(other))
        differs = np.zeros(shared, bool)
        for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True):
            differs |= ours[:shared] != theirs[:shared]
        return int(differs.argmax()) if differs.any() else shared

    def diverging_rows(self, other: Log) -> Log:
        """Those of both logs, from the first that differs. They are not in order."""
        common = self.common_length(other)
        return Log.joined([self[common:], other[common:]])

    @property
    def is_answer(self) -> Bools:
        is_preview = (self.kind == FILTERED) & (self.factor == 0)
        answer: Bools = (self.button >= 1) & (self.button <= 4) & ~is_preview
        return answer

    @property
    def is_move(self) -> Bools:
        """Set Due Date, Reset, or Anki's own rescheduling."""
        move: Bools = (self.button == 0) & ((self.kind == MANUAL) | (self.kind == RESCHEDULED))
        return move

    @property
    def is_reset(self) -> Bools:
        """Set Due Date is also a manual row, but it keeps a factor."""
        reset: Bools = (self.kind == MANUAL) & (self.factor == 0) & (self.interval == 0)
        return reset


EMPTY_LOG = Log.from_rows([])


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The log, with what is needed to read it. It never changes, so any thread may hold it."""

    log: Log
    cards: Ints  # ascending ids
    decks: Ints  # the home deck of each of `cards`
    rollover_hour: int
    taken_at: int = field(default_factory=now_ms)

    @property
    def past(self) -> Log:
        """The log without the rows that a wrong clock has dated in the future."""
        return self.log.until(self.horizon)

    @property
    def horizon(self) -> int:
        """The latest id that is not in the future."""
        return self.taken_at + _CLOCK_SLACK_MS

    def deck_of(self, cards: Ints) -> Ints:
        """0 for a deleted card."""
        return pick(self.decks, find(self.cards, cards))

    def without_decks(self, decks: Sequence[int]) -> Snapshot:
        if not decks:
            return self
        return replace(self, log=self.log[~np.isin(self.deck_of(self.log.card), decks)])
