"""Whether the cards' present days still keep to the plan."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import Progress, no_progress
from .exam_outlook import NEAR_ENOUGH, ExamOutlook
from .plan import FEW_REVIEWS, Plan, Wishes, as_things_stand, plan
from .situation import Situation

_WATCHED_DAYS = 7
_TOO_FULL = 1.1  # times a day's minutes


@dataclass(frozen=True, eq=False)
class Status:
    standing: Plan  # if no card moves
    mended: Plan
    too_full: int | None  # days until the first that runs over, and that a new plan would lighten

    @classmethod
    def of(cls, situation: Situation, wishes: Wishes, progress: Progress = no_progress) -> Status:
        standing = as_things_stand(situation, wishes, progress)
        mended = plan(situation, wishes, progress)
        days = slice(_WATCHED_DAYS)
        allowed = np.maximum(mended.capacity[days], mended.minutes_of_reviews[days])
        allowed = _TOO_FULL * allowed + FEW_REVIEWS * situation.times.review / 60
        over = np.flatnonzero(standing.minutes_of_reviews[days] > allowed)
        return cls(standing, mended, int(over[0]) if len(over) else None)

    @property
    def exams_to_mend(self) -> list[ExamOutlook]:
        """As they stand, those that fall short and that a new plan would bring nearer their aim."""
        return [
            now
            for now, then in zip(self.standing.exams, self.mended.exams, strict=True)
            if now.recall < min(now.exam.retention, then.recall) - NEAR_ENOUGH
        ]

    @property
    def needs_mending(self) -> bool:
        return self.too_full is not None or bool(self.exams_to_mend)
