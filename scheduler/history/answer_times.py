"""How long a card takes the person on one day, with its steps."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..table import Bools, Floats, latest
from .answers import Answers

RECENT_ANSWERS = 5000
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
        opens_day = answers.first | answers.follows
        seconds = np.bincount(latest(opens_day), answers.seconds_studied, len(answers))

        def mean(flags: Bools) -> float:
            rows = np.flatnonzero(flags & (seconds > 0))
            rows = rows[np.argsort(answers.id[rows])[-RECENT_ANSWERS:]]
            return float(seconds[rows].mean()) if len(rows) >= _FEWEST_TIMED else 0.0

        is_review = opens_day & ~answers.is_first_sight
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
