"""A copy of Anki's review log, as plain arrays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from .table import Bools, Ints, Table, find, pick

# The kinds of row, as Anki numbers them.
LEARNING, REVIEW, RELEARNING, FILTERED, MANUAL = range(5)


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

    @property
    def is_answer(self) -> Bools:
        is_preview = (self.kind == FILTERED) & (self.factor == 0)
        answer: Bools = (self.button >= 1) & (self.button <= 4) & ~is_preview
        return answer

    @property
    def is_reset(self) -> Bools:
        """Set Due Date is also a manual row, but it keeps a factor."""
        reset: Bools = (self.kind == MANUAL) & (self.factor == 0) & (self.interval == 0)
        return reset


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The log, with what is needed to read it. It never changes, so any thread may hold it."""

    log: Log
    cards: Ints  # ascending ids
    decks: Ints  # the home deck of each of `cards`
    rollover_hour: int

    def deck_of(self, cards: Ints) -> Ints:
        """0 for a deleted card."""
        return pick(self.decks, find(self.cards, cards))

    def without_decks(self, decks: Sequence[int]) -> Snapshot:
        if not decks:
            return self
        return replace(self, log=self.log[~np.isin(self.deck_of(self.log.card), decks)])
