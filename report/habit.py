"""How much a person has really been studying."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.history.answers import Answers
from ..scheduler.table import Bools, Floats, Ints

RECENT_DAYS = 30
_LONGEST_PAUSE = 7  # days; a longer one is a break, and no part of the habit


def in_last_study_days(day: Ints, count: int = RECENT_DAYS) -> Bools:
    """Days without study do not count."""
    return np.isin(day, np.unique(day)[-count:])


def last_study_days(day: Ints) -> str:
    """Names the period of these days, which may be fewer than were asked for."""
    count = len(np.unique(day))
    return "your last day of study" if count == 1 else f"your last {count} days of study"


def are_timed(answers: Answers) -> bool:
    """Imported logs often have no times, and a few timed answers cannot stand for the rest."""
    return 2 * int(np.count_nonzero(answers.seconds > 0)) > len(answers)


def minutes_of(answers: Answers) -> Floats:
    minutes: Floats = answers.seconds_studied / 60
    return minutes


@dataclass(frozen=True)
class Habit:
    """Means over calendar days, as the forecast's are, so a skipped day lowers them."""

    study_days: int
    reviews: float
    new_cards: float
    minutes: float | None  # None where times are not logged

    @classmethod
    def of(cls, answers: Answers, today: int) -> Habit:
        finished = answers[answers.day < today]
        recent = finished[in_last_study_days(finished.day)]
        days = np.unique(recent.day)
        gaps = np.diff(days)
        span = 1 + int(np.where(gaps > _LONGEST_PAUSE + 1, 1, gaps).sum())
        minutes = float(minutes_of(recent).sum()) / span if are_timed(recent) else None
        begun = int(np.count_nonzero(recent.is_first_sight))
        return cls(len(days), int(recent.is_test.sum()) / span, begun / span, minutes)
