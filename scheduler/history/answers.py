"""Each card's answers in order, with what was known at each of them."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ..grades import LOWEST_PASS
from ..table import Bools, Floats, Ints, Table, find, pick, ranges
from .card_state import CardState
from .days import DAY_MS

LONGEST_ANSWER = 600  # seconds; the rest is time away
_SHORTEST_DELAY = 0.1  # days; two answers can be seconds apart and still cross the rollover


def delay_of(milliseconds: Ints) -> Floats:
    delay: Floats = np.maximum(milliseconds / DAY_MS, _SHORTEST_DELAY)
    return delay


@dataclass(frozen=True, eq=False)
class Answers(CardState):
    """Grouped by card, oldest first."""

    id: Ints
    card: Ints
    button: Ints  # 0 to 3
    grade: Ints
    given: Ints  # the interval that followed; 0 for a step
    lacks_interval: Bools  # its row names none, so `given` goes by the card's next answer, or is 0
    seconds: Floats
    follows: Bools  # the row above is this card's previous answer, a day or more ago
    delay: Floats  # real days since that answer
    reset_since: Bools
    disowned_on: Ints  # the day on which its whole deck was reset, or 0

    @property
    def state(self) -> CardState:
        return CardState(**{field.name: getattr(self, field.name) for field in fields(CardState)})

    @property
    def passed(self) -> Bools:
        return self.grade >= LOWEST_PASS

    @property
    def is_test(self) -> Bools:
        """Whether the answer tests the forgetting curve drawn at the row above."""
        return self.follows & ~self.first

    @property
    def is_first_sight(self) -> Bools:
        """Of a new card, and not of one whose log starts late."""
        unseen: Bools = self.first & (self.interval == 0)
        return unseen

    @property
    def is_step(self) -> Bools:
        """Whether the card came back for it in a learning or relearning step."""
        return ~self.first & ~self.in_review

    @property
    def leads_to_step(self) -> Bools:
        """As far as the card's next answer tells."""
        return np.roll(self.is_step, -1)  # the first row is no step, so the last leads to none

    @property
    def seconds_studied(self) -> Floats:
        studied: Floats = self.seconds.clip(0, LONGEST_ANSWER)
        return studied

    def rows_of(self, cards: Ints) -> Ints:
        """`cards` are ascending ids."""
        start = self.card.searchsorted(cards)
        return ranges(start, self.card.searchsorted(cards, "right") - start)


@dataclass(frozen=True, eq=False)
class MovedCards(Table):
    """The cards whose latest log row is a move, in order of id."""

    id: Ints
    interval: Ints  # before the moves


NONE_MOVED = MovedCards(*np.zeros((2, 0), np.int64))


@dataclass(frozen=True, eq=False)
class History:
    answers: Answers
    starts: Ints  # the rows at which a memory starts
    moved: MovedCards = NONE_MOVED
    disowned: int = 0  # answers left out, because their deck was reset
    left_out: int = 0  # answers of other cards, where this is a part

    @classmethod
    def of(cls, answers: Answers) -> History:
        return cls(answers, np.flatnonzero(answers.first))

    @property
    def size(self) -> int:
        """The answers of the whole history, of which this may be a part."""
        return len(self.answers) + self.left_out

    @cached_property
    def latest_id(self) -> int:
        return int(self.answers.id.max(initial=0))

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts, append=len(self.answers))

    @cached_property
    def last_rows(self) -> Ints:
        """The latest answer of each card that has not been reset since, in order of card id."""
        card = self.answers.card
        is_last = card != np.concatenate([card[1:], card[-1:] + 1])
        return np.flatnonzero(is_last & ~self.answers.reset_since)

    def of_cards(self, cards: Ints) -> History:
        """Of these ascending ids only."""
        part = self.answers[self.answers.rows_of(cards)]
        return replace(
            self, answers=part, starts=np.flatnonzero(part.first), left_out=self.size - len(part)
        )

    def last_row_of(self, cards: Ints) -> Ints:
        """-1 for a card with no answer that counts."""
        return pick(self.last_rows, find(self.answers.card[self.last_rows], cards), -1)

    def start_of(self, rows: Ints) -> Ints:
        return self.starts[self.starts.searchsorted(rows, "right") - 1]

    def row_before(self, rows: Ints) -> Ints:
        """The same card's answer before each of these, or -1 where its memory starts."""
        return np.where(self.answers.first[rows], -1, rows - 1)
