"""An exam with too few minutes and a third of its cards unseen, beside FSRS in the same minutes.

A student starts 2,000 cards over 100 days under each scheduler. Then they set an exam on those
and on 1,000 unseen ones, and study nothing else. Each day they stop when their minutes are up.
"""

from __future__ import annotations

import argparse
import copy
import itertools
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.planning.plan import Wishes, minutes_needed
from memaid.scheduler.planning.situation import Situation
from memaid.scheduler.planning.status import Status
from memaid.scheduler.settings import Exam, Settings
from memaid.scheduler.simulation.simulator import Simulator
from memaid.scheduler.table import Ints

from bench.plan import MODELS
from bench.schedulers import FIRST_DAY, FsrsScheduler, MemAid
from bench.students import FsrsMemory, HabitualStudent

_SEEN = 2000
_CARDS = 3000
_TODAY = FIRST_DAY + 100
_PASSED = 8.0  # seconds
_FAILED = 24.0  # with its step, as for a new card
_WANTED = 0.95
# The minutes, as a share of those that Plan advises, and whether the student mends it when asked.
_CASES = {
    "A fifth too few": (0.8, True),
    "A third too few": (2 / 3, True),
    "A third too few, never mending": (2 / 3, False),
    "Half": (0.5, True),
}
_FSRS_RETENTIONS = (0.7, 0.75, 0.8, 0.85, 0.88, 0.9, 0.92, 0.94, 0.96)
_FSRS_PACES = (0, 0.5, 0.8, 0.95)


class Result(NamedTuple):
    minutes: float  # a day, as spent
    missed: float  # cards, on the day
    never_started: int


@dataclass
class Course:
    student: HabitualStudent
    scheduler: Any
    cards: Cards
    seconds: float = 0.0

    @classmethod
    def studied(cls, memory: Any, create: Callable[[Cards], Any], seed: int) -> Course:
        cards = Cards.unseen(np.arange(_CARDS), 0.9)
        student = HabitualStudent(memory, "mixed", np.random.default_rng(seed))
        course = cls(student, create(cards), cards)
        for offset, new in enumerate(np.array_split(np.arange(_SEEN), _TODAY - FIRST_DAY)):
            course.scheduler.learn(FIRST_DAY + offset)
            course.study(FIRST_DAY + offset, new, np.inf)
        course.seconds = 0
        return course

    def study(
        self,
        day: int,
        new: Ints,
        minutes: float,
        a_day: float | None = None,
        *,
        new_first: bool = False,
    ) -> None:
        """The longest overdue first, as in Anki. The minutes hold `a_day` reviews."""
        cards = self.cards
        workload = Workload(cards, day, frozenset(), reviews_a_day=a_day)
        simulator = Simulator(self.student, self.scheduler, cards, workload)
        due = np.flatnonzero(simulator.due <= day)
        due = due[simulator.due[due].argsort(kind="stable")]
        queue = np.append(new, due) if new_first else np.append(due, new)
        end = self.seconds + 60 * minutes
        while len(queue) and (left := end - self.seconds) > 0:
            count = int(min(max(left / _FAILED, 1), len(queue)))
            done = simulator.answer(queue[:count], day)
            queue = queue[count:]
            is_long = done.is_new | (done.button == AGAIN)
            self.seconds += np.where(is_long, _FAILED, _PASSED).sum()
            cards.is_new[done.card] = cards.delay[done.card] = 0
            cards.in_review[done.card] = True
            cards.due[done.card] = simulator.due[done.card]

    def result(self, days: int) -> Result:
        seen = np.flatnonzero(~self.cards.is_new)
        known = self.student.memory.recall(seen, _TODAY + days).sum()
        return Result(self.seconds / 60 / days, float(_CARDS - known), _CARDS - len(seen))

    def situation(self, day: int) -> Situation:
        made: Situation = self.scheduler.situation(day, self.cards, passed=_PASSED, failed=_FAILED)
        return made


def _wishes(minutes: float, days: int) -> Wishes:
    exam = Exam(0, date.fromordinal(_TODAY + days), _WANTED)
    settings = Settings(exams=(exam,), minutes_per_day=minutes)
    return Wishes(settings, np.ones(_CARDS, np.int64), np.zeros(_CARDS, bool))


def with_plan(course: Course, minutes: float, days: int, *, mending: bool) -> Result:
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
        course.study(day, np.flatnonzero(made.starts == 0), minutes, reviews_a_day)
        if os.environ.get("V"):
            print(
                day - _TODAY,
                status.needs_mending,
                round(made.exams[0].recall, 3),
                (made.starts == 0).sum(),
                round(made.minutes[0], 1),
                round(course.seconds / 60),
                np.sum(~course.cards.is_new & (course.cards.due <= day)),
            )
    return course.result(days)


def with_fsrs(course: Course, minutes: float, days: int, retention: float, pace: float) -> Result:
    """Unseen cards start evenly within the share `pace` of the days, or with 0 after the reviews.

    Time that a day leaves over may be spent later.
    """
    course = copy.deepcopy(course)
    course.cards = replace(course.cards, due=course.scheduler.rescheduled(retention))
    for offset in range(days):
        new = np.flatnonzero(course.cards.is_new)
        if pace:
            new = new[: math.ceil(len(new) / max(pace * days - offset, 1))]
        allowed = minutes * (offset + 1) - course.seconds / 60
        course.study(_TODAY + offset, new, allowed, new_first=pace > 0)
    return course.result(days)


def figures(days: int, model: str, seed: int) -> list[list[float]]:
    def memory() -> Any:
        return MODELS[model](_CARDS, np.random.default_rng(seed))

    ours = Course.studied(memory(), partial(MemAid, settings=Settings()), seed)
    own = memory()
    truth = own.model.w.tolist() if type(own) is FsrsMemory else None
    theirs = Course.studied(own, partial(FsrsScheduler, retention=0.9, true_parameters=truth), seed)
    advised = minutes_needed(ours.situation(_TODAY), _wishes(1, days)) or 0
    rows = []
    for share, mending in _CASES.values():
        minutes = round(share * advised)
        result = with_plan(ours, minutes, days, mending=mending)
        settings = itertools.product(_FSRS_RETENTIONS, _FSRS_PACES)
        fsrs = min((with_fsrs(theirs, result.minutes, days, *it).missed, it) for it in settings)
        print(
            model,
            seed,
            share,
            mending,
            minutes,
            result,
            fsrs,
            round(result.missed / fsrs[0], 2),
            flush=True,
        )
        rows.append([minutes, result.minutes, result.missed, fsrs[0], result.missed / fsrs[0]])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[5, 6, 7])  # tuned on 0 and 1
    parser.add_argument("--days", type=int, default=30, help="until the exam")
    arguments = parser.parse_args()
    seeds = arguments.seeds
    cases = zip(*itertools.product(MODELS, seeds), strict=True)
    os.environ["TZ"] = "UTC"
    time.tzset()
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(figures, arguments.days), *cases))
    print("| Memory | Minutes | Given | Spent | Missed | Under FSRS | Missed ÷ FSRS (worst seed) |")
    print("|---" * 7 + "|")
    by_model = np.reshape(results, (len(MODELS), len(seeds), len(_CASES), -1))
    for model, runs in zip(MODELS, by_model, strict=True):
        for row, name in enumerate(_CASES):
            given, spent, missed, fsrs, ratio = runs[:, row].mean(axis=0)
            print(
                f"| {model} | {name} | {given:.0f} | {spent:.0f} | {missed:.0f} | {fsrs:.0f} | "
                f"{ratio:.2f} ({runs[:, row, -1].max():.2f}) |"
            )


if __name__ == "__main__":
    main()
