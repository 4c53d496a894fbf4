"""What a plan reaches at each exam."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..settings import Exam
from ..table import Floats, Ints
from .claims import Claimants
from .filling import Filled
from .making_room import unserved_for_exams
from .repeats import DAYS
from .situation import Situation

NEAR_ENOUGH = 0.005  # of recall


@dataclass(frozen=True)
class ExamOutlook:
    exam: Exam
    cards: int  # without suspended ones
    recall: float  # on the day, over those cards. One that is never started counts as forgotten.
    lost: float  # what more minutes could add to that
    unseen: int
    unseen_left: int  # that the minutes have no room for

    @property
    def falls_short(self) -> bool:
        return self.recall < self.exam.retention - NEAR_ENOUGH

    @property
    def needs_unseen(self) -> bool:
        """Whether it might fall short if its unseen cards were never started."""
        return self.recall - self.unseen / max(self.cards, 1) < self.exam.retention - NEAR_ENOUGH

    @property
    def lacks_time(self) -> bool:
        return self.falls_short and self.lost > NEAR_ENOUGH


def exam_outlooks(claimants: Claimants, filled: Filled) -> list[ExamOutlook]:
    situation = claimants.situation
    is_new = situation.cards.is_new
    unserved = unserved_for_exams(claimants, filled)
    outlooks = []
    for rank, needs in enumerate(claimants.needs):
        which = needs.covered
        waits = filled.waits[which]
        comes = (waits >= 0) & (waits < needs.day)
        prospects = situation.repeats().before_exam(needs.exam.retention)
        with_returns = prospects.recall + filled.came_back[rank] * prospects.gain
        recall = recall_on_day(situation, which, waits, needs.day, with_returns)
        gain = _after_review(situation, which[comes], waits[comes], needs.day, prospects.gain)
        missing = filled.claims.card[unserved & (filled.claims.rank == rank)]
        lost = np.sum(needs.exam.retention - situation.recall_after(missing, needs.day))
        lost += filled.found_no_room[rank] * gain.sum()
        lost *= claimants.capacity.is_limited
        count = max(len(which), 1)
        outlooks.append(
            ExamOutlook(
                exam=needs.exam,
                cards=len(which),
                recall=float(recall.sum() / count),
                lost=float(lost / count),
                unseen=len(needs.unseen),
                unseen_left=int(np.sum(is_new[which] & ~comes)),
            )
        )
    return outlooks


def recall_on_day(
    situation: Situation, which: Ints, waits: Ints, day: int, later: Floats
) -> Floats:
    """Of cards that come after `waits`, or never at -1. `later` is as in `ExamProspects`."""
    comes = (waits >= 0) & (waits < day)
    recall = np.empty(len(which))
    recall[~comes] = situation.recall_after(which[~comes], day)
    recall[comes] = _after_review(situation, which[comes], waits[comes], day, later)
    return recall


def _after_review(
    situation: Situation, which: Ints, waits: Ints, day: int, later: Floats
) -> Floats:
    chance = situation.pasts.recall_on(situation.model.predictor, which, situation.today + waits)
    chance[situation.cards.is_new[which]] = 1
    passed, failed = later[np.minimum(day - waits, DAYS), situation.kinds[which]].T
    weighed: Floats = chance * passed + (1 - chance) * failed
    return weighed
