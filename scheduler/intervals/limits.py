"""The limits that keep four intervals believable, whatever a network says.

They move with the desired retention and the grade factors, so that none blocks a setting.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..grades import AGAIN, EASY, GOOD, HARD
from ..history.card_state import CardState
from ..history.cards import USUAL_PACE, Cards
from ..table import Bools, Floats, Ints, Table, within

MOST_GROWTH = 6.0
LONGEST_FIRST = 10.0  # days, for Good at graduation
LAPSE_SHARE, LAPSE_MOST = 0.5, 0.8  # of the forgotten interval: as a rule, and at the very most
HARD_RANGE, EASY_RANGE = (0.5, 0.88), (1.12, 2.0)  # times Good
# Until this share of an interval has passed, the passing buttons draw together. Otherwise daily
# cramming would multiply the interval with each Easy, and cut it with each Hard.
_FULLY_APART = 0.05
_OVERDUE_SOFTENING = 8  # days; without it, a short holiday would hardly count for a young card


def time_survived(state: CardState) -> Floats:
    """The days since the last answer, where time past the interval counts ever less."""
    due = state.interval + _OVERDUE_SOFTENING
    overdue = due * np.log1p(np.maximum(state.gap - state.interval, 0) / due)
    survived: Floats = np.minimum(state.gap, state.interval) + overdue
    return survived


@dataclass(frozen=True, eq=False)
class Limits(Table):
    """In days, one row per card."""

    held: Floats  # a review card's interval, less any tightening of the settings since it was set
    base: Floats  # what a pass builds on: that, or the time survived if it is longer
    share: Floats  # of a review card's interval that has passed
    spacing: Floats  # the power of the usual ratios between buttons that applies, 0 to 1
    good_floor: Floats
    good_cap: Floats
    lapse_cap: Floats  # for a failing button
    lapse_most: Floats  # whatever its factor
    easy_cap: Floats
    step: Ints  # the longest learning step that a passing button must not fall short of
    maximum: Ints

    @classmethod
    def around(cls, state: CardState, cards: Cards, pace: Ints) -> Limits:
        """`pace` is that of today's settings, and `cards.pace` that of the last answer's."""
        in_review = state.in_review
        scale = pace / USUAL_PACE
        relearning = ~in_review & (state.interval > 0)
        survived = time_survived(state)
        tightening = np.minimum(pace / cards.pace, 1)
        held = in_review * state.interval * tightening
        base = np.maximum(held, survived)
        share = np.where(in_review, np.minimum(state.gap / np.maximum(held, 1), 1), 1)

        # A pass keeps what the card has, and on time it adds at least a day.
        lengthens = (state.gap >= state.interval) & (tightening == 1)
        floor = np.where(in_review, held + lengthens, survived * np.minimum(scale, 1))
        cap = scale * np.maximum(MOST_GROWTH * base, LONGEST_FIRST)
        cap = held + share * (cap - held)

        # After a lapse a card gets less than it forgot, unless it has since survived that long.
        forgotten = np.where(state.interval > 0, state.interval, LONGEST_FIRST)
        lapse_cap = scale * LAPSE_SHARE * forgotten
        lapse_most = np.floor(LAPSE_MOST * forgotten)
        cap = np.where(relearning, np.minimum(lapse_cap, HARD_RANGE[1] * lapse_most), cap)
        easy_cap = np.maximum(lapse_most, survived / LAPSE_MOST)
        easy_cap = np.where(relearning & (survived < forgotten), easy_cap, np.inf)
        easy_cap = np.where(in_review & (state.gap == 0), held, easy_cap)  # a repeat adds nothing

        step = cards.steps[np.arange(len(cards)), np.where(in_review, 2, relearning)]
        floor = np.maximum(np.rint(floor), np.maximum(step + (in_review & (step > 0)), 1))
        return cls(
            held=held,
            base=base,
            share=share,
            spacing=np.minimum(share / _FULLY_APART, 1),
            good_floor=floor,
            good_cap=np.maximum(np.floor(cap), floor),
            lapse_cap=lapse_cap,
            lapse_most=lapse_most,
            easy_cap=np.where(step > 0, np.maximum(easy_cap, floor + 1), easy_cap),
            step=step * in_review,
            maximum=cards.maximum,
        )

    def ranges(self, wanted: Floats, factors: Floats, passing: Bools) -> tuple[Ints, Ints]:
        """The shortest and the longest interval of each button, [card, button].

        Good is the one that stands. `factors` and `passing` have an entry for each button.
        """
        shortest, longest = np.ones((2, *wanted.shape))
        room = factors / factors[GOOD]

        def bound(button: int, least: Floats | float, most: Floats) -> Floats:
            longest[:, button] = np.maximum(np.minimum(np.floor(most), self.maximum), 1)
            shortest[:, button] = np.minimum(np.maximum(np.ceil(least), 1), longest[:, button])
            days: Floats = within(
                np.rint(wanted[:, button]), shortest[:, button], longest[:, button]
            )
            return days

        def lapse_cap(button: int) -> Floats:
            cap: Floats = np.minimum(self.lapse_cap * room[button], self.lapse_most)
            return cap

        good = bound(GOOD, self.good_floor, self.good_cap)
        apart = np.maximum(np.ceil(EASY_RANGE[0] ** self.spacing * good), good + 1)
        most = np.maximum(EASY_RANGE[1] * max(room[EASY], 1) * good, apart + 1)
        bound(EASY, apart, np.maximum(np.minimum(most, np.rint(self.easy_cap)), good))
        most = np.maximum(HARD_RANGE[1] ** self.spacing * good, self.step)
        if passing[HARD]:
            least = (HARD_RANGE[0] * min(room[HARD], 1)) ** self.spacing * good
            # Unless its factor is lowered, an early pass brings the card no nearer.
            least = np.maximum(least, min(factors[HARD], 1) * (1 - self.share) * self.held)
            hard = bound(HARD, np.maximum(least, self.step), most)
        else:
            hard = bound(HARD, 1, np.minimum(most, lapse_cap(HARD)))
        bound(AGAIN, 1, np.minimum(HARD_RANGE[1] * hard, lapse_cap(AGAIN)))
        return shortest.astype(np.int64), longest.astype(np.int64)
