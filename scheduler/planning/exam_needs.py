"""What each coming exam asks for: the cards that would fall short, and when they come."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..intervals.exams import FINAL_DAYS, window_length
from ..settings import Exam
from ..table import Bools, Floats, Ints
from .capacity import Capacity
from .situation import Situation

_ROOM_FOR_REPEATS = 1.5  # times the reviews themselves, in the last days before an exam


@dataclass(frozen=True, eq=False)
class ExamNeeds:
    """Days count from today."""

    exam: Exam
    day: int
    covered: Ints  # its cards that are not suspended
    short: Ints  # those seen, that would fall short on the day without a review
    first_days: Ints  # for each of those, the earliest on which a review serves the exam well
    is_fresh: Bools  # for each of those, whether it was answered too lately to be asked again
    unseen: Ints  # in the order of their positions
    started_today: int  # for it, and for no earlier exam
    rush_from: int  # the first of the last days, which its reviews take up
    last_day: int  # the last before it that is not off; -1 if there is none


def exam_needs(
    situation: Situation, capacity: Capacity, exams: tuple[Exam, ...], exam_bits: Ints
) -> list[ExamNeeds]:
    """The earliest exam first."""
    cards = situation.cards
    pasts = situation.pasts
    in_use = np.flatnonzero(situation.is_ours & ~cards.suspended & (exam_bits > 0))
    started = exam_bits[np.intersect1d(situation.started_today, in_use)]
    needs = []
    taken_from = math.inf  # by later exams
    for position, exam in reversed(list(enumerate(exams))):
        if not (day := capacity.exam_days[position]):
            continue
        covered = in_use[exam_bits[in_use] >> position & 1 == 1]
        unseen = covered[cards.is_new[covered]]
        seen = covered[~cards.is_new[covered]]
        short = seen[situation.recall_after(seen, day) < exam.retention]
        rush_from = _rush_from(
            capacity, int(min(day, taken_from)), len(short) * situation.times.review
        )
        taken_from = min(taken_from, rush_from)
        lengths = window_length(
            partial(_recall_since_answer, situation, short), np.full(len(short), exam.retention)
        )
        rush_from = max(min(rush_from, day - FINAL_DAYS), 0)
        waited = situation.today - pasts.day[short]
        needs.append(
            ExamNeeds(
                exam=exam,
                day=day,
                covered=covered,
                short=short,
                first_days=np.maximum(
                    np.minimum(day - lengths, rush_from), situation.soonest[short]
                ),
                is_fresh=waited + day <= FINAL_DAYS,
                unseen=unseen[cards.position[unseen].argsort(kind="stable")],
                started_today=int(np.sum(started & ((2 << position) - 1) == 1 << position)),
                rush_from=rush_from,
                last_day=max(int(capacity.free_day_from(np.array([day - 1]), -1)[0]), -1),
            )
        )
    return needs[::-1]


def _rush_from(capacity: Capacity, end: int, seconds: float) -> int:
    """The day from which the time until `end` holds these reviews."""
    if not (capacity.is_limited and seconds):
        return end
    going_back = np.cumsum(capacity.a_day * capacity.share[:end][::-1])
    return max(end - 1 - int(going_back.searchsorted(_ROOM_FOR_REPEATS * seconds)), 0)


def _recall_since_answer(situation: Situation, which: Ints, days: Floats) -> Floats:
    return situation.recall_since_answer(which, int(days.max(initial=0)))
