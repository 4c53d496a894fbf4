"""What a plan reaches at each exam."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..settings import Exam
from ..table import Floats
from .claims import Claimants
from .filling import Filled
from .making_room import unserved_for_exams
from .repeats import DAYS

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
        recall = situation.recall_after(which, needs.day).astype(float)
        chance = situation.pasts.recall_on(
            situation.model.predictor, which[comes], situation.today + waits[comes]
        )
        chance[is_new[which[comes]]] = 1
        prospects = situation.repeats().before_exam(needs.exam.retention)
        cell = np.minimum(needs.day - waits[comes], DAYS), situation.kinds[which[comes]]
        gain = _weighed(prospects.gain[cell], chance)
        recall[comes] = _weighed(prospects.recall[cell], chance) + filled.came_back[rank] * gain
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


def _weighed(by_outcome: Floats, chance: Floats) -> Floats:
    weighed: Floats = chance * by_outcome[:, 0] + (1 - chance) * by_outcome[:, 1]
    return weighed
