"""An exam with too few minutes and a third of its cards unseen, beside FSRS in the same minutes.

A student starts 2,000 cards over 200 days under each scheduler. Then they set an exam on those
and on 1,000 unseen ones, and study nothing else. Each day they stop when their minutes are up.
"""

from __future__ import annotations

import argparse
import copy
import math
from dataclasses import replace
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from memaid.scheduler.planning.plan import Wishes, minutes_needed
from memaid.scheduler.planning.status import Status
from memaid.scheduler.settings import Exam, Settings

from bench.plan import MODELS, for_each_model
from bench.schedulers import FIRST_DAY
from bench.timed_study import FIRST, LAST, TimedStudy

_SEEN = 2000
_CARDS = 3000
_TODAY = FIRST_DAY + 200
_WANTED = 0.95
# The minutes, as a share of those that Plan advises, and whether the student mends it when asked.
_CASES = {
    "A fifth too few": (0.8, True),
    "A third too few": (2 / 3, True),
    "A third too few, never mending": (2 / 3, False),
    "Half": (0.5, True),
}
_FSRS_RETENTIONS = (0.7, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.96)
_FSRS_PACES = (0, 0.3, 0.5, 0.8)


class Result(NamedTuple):
    minutes: float  # a day, as spent
    missed: float  # cards, on the day


def _studied(model: str, seed: int, *, fsrs: bool) -> TimedStudy:
    course = TimedStudy.begin(model, _CARDS, seed, fsrs=fsrs, retention=0.9)
    for offset, new in enumerate(np.array_split(np.arange(_SEEN), _TODAY - FIRST_DAY)):
        course.scheduler.learn(FIRST_DAY + offset)
        course.study(FIRST_DAY + offset, new, np.inf)
    course.seconds = 0
    return course


def _result(course: TimedStudy, days: int) -> Result:
    return Result(course.seconds / 60 / days, _CARDS - course.known(_TODAY + days))


def _wishes(minutes: float, days: int) -> Wishes:
    exam = Exam(0, date.fromordinal(_TODAY + days), _WANTED)
    settings = Settings(exams=(exam,), minutes_per_day=minutes)
    return Wishes(settings, np.ones(_CARDS, np.int64), np.zeros(_CARDS, bool))


def with_plan(course: TimedStudy, minutes: float, days: int, *, mending: bool) -> Result:
    course = copy.deepcopy(course)
    wishes = _wishes(minutes, days)
    course.cards = replace(course.cards, exams=wishes.exam_bits)
    course.scheduler.sit(wishes.settings, course.cards)
    for day in range(_TODAY, _TODAY + days):
        status = Status.of(situation := course.situation(day), wishes)
        made = status.mended
        if day == _TODAY or (mending and status.needs_mending):
            course.cards = replace(course.cards, due=made.due, delay=made.delay)
        reviews_a_day = 60 * minutes / situation.times.review
        course.study(day, np.flatnonzero(made.starts == 0), minutes, reviews_a_day=reviews_a_day)
    return _result(course, days)


def with_fsrs(
    course: TimedStudy, minutes: float, days: int, retention: float, pace: float
) -> Result:
    """Unseen cards start evenly within the share `pace` of the days, or with 0 after the reviews.

    Time that a day leaves over may be spent later.
    """
    course = copy.deepcopy(course)
    course.cards = replace(course.cards, due=course.scheduler.rescheduled(retention))
    for offset in range(days):
        new = course.unseen
        if pace:
            new = new[: math.ceil(len(new) / max(pace * days - offset, 1))]
        allowed = minutes * (offset + 1) - course.seconds / 60
        course.study(_TODAY + offset, new, allowed, new_among=FIRST if pace else LAST)
    return _result(course, days)


def figures(days: int, model: str, seed: int) -> list[list[float]]:
    ours = _studied(model, seed, fsrs=False)
    theirs = _studied(model, seed, fsrs=True)
    advised = minutes_needed(ours.situation(_TODAY), _wishes(1, days)) or 0
    rows = []
    for share, mending in _CASES.values():
        minutes = round(share * advised)
        result = with_plan(ours, minutes, days, mending=mending)
        fsrs = np.array(
            [
                [
                    with_fsrs(theirs, result.minutes, days, it, pace).missed
                    for it in _FSRS_RETENTIONS
                ]
                for pace in _FSRS_PACES
            ]
        )
        plain = fsrs[0].min()
        paced = fsrs.min()
        rows.append([minutes, result.missed, plain, result.missed / plain, result.missed / paced])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[5, 6, 7])  # tuned on 0
    parser.add_argument("--days", type=int, default=30, help="until the exam")
    arguments = parser.parse_args()
    seeds = arguments.seeds
    results = for_each_model(partial(figures, arguments.days), seeds)
    print(
        "| Memory | Case | Minutes | Missed | Under FSRS | ÷ FSRS (worst seed) "
        "| ÷ FSRS with paced new cards (worst seed) |"
    )
    print("|---" * 7 + "|")
    by_model = np.reshape(results, (len(MODELS), len(seeds), len(_CASES), -1))
    for model, runs in zip(MODELS, by_model, strict=True):
        for row, name in enumerate(_CASES):
            minutes, missed, fsrs, plain, paced = runs[:, row].mean(axis=0)
            *_, worst_plain, worst_paced = runs[:, row].max(axis=0)
            print(
                f"| {model} | {name} | {minutes:.0f} | {missed:.0f} | {fsrs:.0f} | "
                f"{plain:.2f} ({worst_plain:.2f}) | {paced:.2f} ({worst_paced:.2f}) |"
            )


if __name__ == "__main__":
    main()
