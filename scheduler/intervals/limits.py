"""The limits on intervals, which hold whatever a network says."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..grades import AGAIN, EASY, GOOD, HARD
from ..history.card_state import CardState
from ..table import Floats, Ints, Table

GOOD_CAP_DAYS, GOOD_CAP_GROWTH = 10, 4
EASY_CAP_DAYS, EASY_CAP_GROWTH = 30, 6


@dataclass(frozen=True, eq=False)
class Limits(Table):
    """Limits in days, one row per card."""

    good_floor: Ints
    good_cap: Ints
    easy_cap: Ints
    maximum: Ints

    @classmethod
    def around(cls, cards: CardState, maximum: Ints) -> Limits:
        base, is_due = np.maximum(cards.interval, cards.gap), cards.gap >= cards.interval
        return cls(
            # Good never shortens a review card, and lengthens one that is due.
            good_floor=np.where(cards.in_review, cards.interval + is_due, 1),
            good_cap=np.maximum(GOOD_CAP_DAYS, GOOD_CAP_GROWTH * base),
            easy_cap=np.maximum(EASY_CAP_DAYS, EASY_CAP_GROWTH * base),
            maximum=maximum,
        )

    def range(self) -> tuple[Ints, Ints]:
        """The shortest and the longest interval of each button, [card, button]."""
        one = np.ones_like(self.good_floor)
        shortest = np.array([one, one, self.good_floor, self.good_floor])
        longest = np.array([self.good_cap, self.good_cap, self.good_cap, self.easy_cap])
        return np.minimum(shortest, self.maximum).T, np.minimum(longest, self.maximum).T

    def apply(self, wanted: Floats) -> Ints:
        """Whole days within the limits and in button order. Good is the one that stands."""
        shortest, longest = self.range()
        days: Ints = np.minimum(np.maximum(np.rint(wanted), shortest), longest).astype(np.int64)
        days[:, HARD] = np.minimum(days[:, HARD], days[:, GOOD])
        days[:, AGAIN] = np.minimum(days[:, AGAIN], days[:, HARD])
        days[:, EASY] = np.maximum(days[:, EASY], days[:, GOOD])
        return days

    def binding(self, wanted: Floats) -> Ints:
        """Which limit changed each interval, as a position in `LIMIT_NAMES`."""
        rounded, days = np.maximum(np.rint(wanted), 1), self.apply(wanted)
        shortest, longest = self.range()
        causes = [
            days == rounded,
            (days < rounded) & (days == self.maximum[:, None]),
            (days < rounded) & (days == longest),
            (days > rounded) & (days == shortest),
        ]
        return np.select(causes, list(range(len(causes))), len(causes))


LIMIT_NAMES = ("none", "maximum interval", "growth cap", "growth floor", "button order")
