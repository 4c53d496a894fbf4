"""What is known about a card when its buttons are drawn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..grades import LOWEST_PASS
from ..table import Bools, Floats, Ints, Table, within

Day = Ints | int  # one for all the cards, or one for each


@dataclass(frozen=True, eq=False)
class CardState(Table):
    day: Ints
    deck: Ints
    first: Bools  # no earlier answer counts: the card is new, or its log starts here
    in_review: Bools  # not new, and not in learning or relearning steps
    interval: Ints  # what it has earned: 0 until it graduates, and in relearning what it forgot
    gap: Ints  # study days since its last answer
    reviews: Ints  # earlier answers that came after a gap
    lapses: Ints  # those of them that failed
    failures: Ints  # earlier failed answers, steps included
    timed: Ints  # earlier answers whose duration was logged
    log_seconds: Floats  # the sum of `log_duration` over them

    @staticmethod
    def unseen(count: int) -> CardState:
        zeros = CardState(*np.zeros((len(CardState.__annotations__), count), np.int64))
        first = np.ones(count, bool)
        return zeros.with_columns(first=first, in_review=~first, log_seconds=np.zeros(count))

    def after(self, grade: Ints, given: Ints, seconds: Floats | float = 0.0) -> CardState:
        """With one more answer counted, which gave so many days, or 0 for a step."""
        is_review = self.gap > 0
        failed = grade < LOWEST_PASS
        return CardState(
            day=self.day,
            deck=self.deck,
            first=np.zeros_like(self.first),
            in_review=given > 0,
            interval=np.where(given > 0, given, self.interval),
            gap=self.gap,
            reviews=self.reviews + is_review,
            lapses=self.lapses + (is_review & failed),
            failures=self.failures + failed,
            timed=self.timed + (seconds > 0),
            log_seconds=self.log_seconds + log_duration(seconds),
        )

    def on(self, day: Day) -> CardState:
        """Cards as their last answer left them, on a later day."""
        gap = np.maximum(day - self.day, 0)
        # A card with no log is taken to be no more than due.
        gap = np.where(self.first, self.in_review * np.minimum(gap, self.interval), gap)
        return self.with_columns(day=0 * gap + day, gap=gap)


def log_duration(seconds: Floats | float) -> Floats:
    """0 where none was logged. A minute or more means that the person was away."""
    logarithm: Floats = np.log(within(seconds, 0.5, 60)) * (seconds > 0)
    return logarithm
