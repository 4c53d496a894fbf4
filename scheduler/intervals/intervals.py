"""Cards' four intervals, before their due days are chosen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..history.cards import LONGEST_INTERVAL, Cards
from ..table import Floats, Ints, Table
from .due_day import Buttons


@dataclass(frozen=True, eq=False)
class Intervals(Table):
    """[card, button]"""

    network_days: Floats
    wanted: Floats  # by the policy
    days: Ints  # within the limits, before the due day is chosen
    shortest: Ints  # the limits, which the choice of day must keep too
    longest: Ints
    uncut: Ints  # where an exam cut the interval, what it would have been; otherwise 0
    apart: Floats  # [card]; as in `Limits`

    @classmethod
    def exactly(cls, days: Ints, shortest: Ints | int = 1) -> Intervals:
        """Those of another scheduler, for the choice of day."""
        ones = np.ones_like(days)
        return cls(
            1.0 * days,
            1.0 * days,
            days,
            ones * shortest,
            ones * LONGEST_INTERVAL,
            0 * days,
            np.zeros(len(days)),
        )

    def buttons(self, day: Ints, cards: Cards) -> list[Buttons]:
        """What the choice of day needs of each card, answered on that day."""
        columns = (
            day,
            self.days,
            self.shortest,
            self.longest,
            self.uncut,
            cards.maximum,
            self.apart,
            seed_of(cards, day),
        )
        return list(map(Buttons, *(column.tolist() for column in columns)))


def seed_of(cards: Cards, day: Ints) -> Ints:
    """Stands in for chance, so that asking again gives the same."""
    seed: Ints = cards.id % 1_000_003 + day
    return seed
