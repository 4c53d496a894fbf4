"""How long a card takes the person on one day, with its steps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..grades import GOOD
from ..table import Bools, Floats, latest
from .answers import Answers

RECENT_ANSWERS = 5000
LATELY = 14  # days
_FEWEST_TIMED = 5  # for a mean of the person's own


@dataclass(frozen=True)
class AnswerTimes:
    """In seconds. The defaults stand in where a log has no times."""

    passed: float = 8.0
    failed: float = 24.0
    new: float = 30.0
    review: float = 10.0  # passed and failed together, as often as each has come lately
    is_assumed: bool = True

    @classmethod
    def of(cls, answers: Answers) -> AnswerTimes:
        """From the latest of each kind. Those given with no time, as by Grade Now, do not count."""
        mean = partial(_recent_mean, answers, _seconds_of_day(answers))
        is_review = (answers.first | answers.follows) & ~answers.is_first_sight
        new = mean(answers.is_first_sight)
        if not (review := mean(is_review)):
            return cls(new=new or cls.new)
        return cls(
            passed=mean(is_review & answers.passed) or review,
            failed=mean(is_review & ~answers.passed) or review,
            new=new or review * cls.new / cls.review,
            review=review,
            is_assumed=False,
        )

    def of_reviews(self, recall: Floats) -> Floats:
        """What to expect, given each card's chance of recall."""
        seconds: Floats = self.failed - recall * (self.failed - self.passed)
        return seconds


@dataclass(frozen=True)
class FirstDayTimes:
    """A new card's seconds, by how its first day goes.

    Each comes from days that went that way. So it does not matter how many steps the log has
    skipped already, whereas taking a step off `AnswerTimes.new` would count those twice.
    """

    good_alone: float
    good_with_steps: float
    other: float  # after any other first button

    @classmethod
    def of(cls, answers: Answers, times: AnswerTimes) -> FirstDayTimes:
        of_day = partial(_recent_mean, answers, _seconds_of_day(answers))
        new = answers.is_first_sight
        if np.count_nonzero(new) > RECENT_ANSWERS:  # all three from the period of `times.new`
            new &= answers.id >= np.sort(answers.id[new])[-RECENT_ANSWERS]
        good = new & (answers.button == GOOD)
        alone = _recent_mean(answers, answers.seconds_studied, good)
        if not alone:  # a step is then taken to be as long as a passed review
            return cls(max(times.new - times.passed, times.new / 2), times.new, times.new)
        # Where Good never led to a step, there is none to save.
        with_steps = of_day(good & answers.leads_to_step) or alone
        return cls(alone, with_steps, of_day(new & ~good) or times.new)


def _seconds_of_day(answers: Answers) -> Floats:
    """At a card's first answer of a day, the time of all its answers on that day."""
    opens_day = answers.first | answers.follows
    return np.bincount(latest(opens_day), answers.seconds_studied, len(answers))


def _recent_mean(answers: Answers, seconds: Floats, flags: Bools) -> float:
    """0 if too few of the flagged answers have a time."""
    rows = np.flatnonzero(flags & (seconds > 0))
    rows = rows[np.argsort(answers.id[rows])[-RECENT_ANSWERS:]]
    return float(seconds[rows].mean()) if len(rows) >= _FEWEST_TIMED else 0.0
