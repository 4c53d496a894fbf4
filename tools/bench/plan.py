"""Plan in simulation: two overlapping exams and a backlog, beside FSRS with its retention raised.

A student starts new cards for 200 days under each scheduler, and then takes two weeks off.
Each exam covers two fifths of the cards, drawn at random as a tag would, and they share half of
those. A review takes 8 seconds, and a lapse with its step 24.
"""

from __future__ import annotations

import argparse
import copy
import itertools
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.planning.plan import Plan, Wishes, minutes_needed, plan
from memaid.scheduler.planning.situation import Situation
from memaid.scheduler.planning.status import Status
from memaid.scheduler.settings import Exam, Settings
from memaid.scheduler.simulation.simulator import Simulator, StudyDay
from memaid.scheduler.table import Floats, Ints

from bench.schedulers import FIRST_DAY, FsrsScheduler, LearningScheduler, MemAid
from bench.students import ActRMemory, FsrsMemory, HabitualStudent, Memory, UnevenMemory

DAYS = 200
TODAY = FIRST_DAY + DAYS + 14
MODELS: dict[str, Callable[[int, np.random.Generator], Any]] = {
    "FSRS-6": FsrsMemory,
    "Uneven cards": UnevenMemory,
    "ACT-R": ActRMemory,
}
_EXAM_DAYS = (28, 35)
_WATCHED_DAYS = 49
_WANTED = 0.95
_PASSED = 8.0  # seconds
_FAILED = 24.0
_FSRS_RETENTIONS = (0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99)
# The minutes, as a share of those that Plan advises, and whether the student mends it when asked.
_CASES = {
    "As advised": (1.0, False),
    "As advised, mending": (1.0, True),
    "A third fewer": (2 / 3, False),
    "Half more": (1.5, False),
}
_NOTHING = np.zeros(0, np.int64)


class Figures(NamedTuple):
    minutes: float
    fullest_day: float  # over the minutes
    clicks: float  # on the deck list's line, to mend the plan
    promised: float  # recall, the mean of both exams
    recall: float
    against_fsrs: float  # time on the exams' cards, for the same recall


@dataclass
class Course:
    student: HabitualStudent
    scheduler: Any
    cards: Cards

    @classmethod
    def studied(
        cls, memory: Memory, create: Callable[[Cards], LearningScheduler], count: int, seed: int
    ) -> Course:
        random = np.random.default_rng(seed)
        fifth = random.permutation(count) % 5
        cards = Cards.unseen(np.arange(count), 0.9)
        course = cls(HabitualStudent(memory, "mixed", random), create(cards), cards)
        simulator = course.simulator(FIRST_DAY)
        for offset, new in enumerate(np.array_split(np.arange(count), DAYS)):
            course.scheduler.learn(FIRST_DAY + offset)
            simulator.study(FIRST_DAY + offset, new)
        exams = np.array([0b01, 0b11, 0b10, 0, 0])[fifth]
        course.cards = replace(
            cards, is_new=~cards.is_new, in_review=cards.is_new, due=simulator.due, exams=exams
        )
        return course

    def simulator(self, today: int, reviews_a_day: float | None = None) -> Simulator:
        workload = Workload(self.cards, today, frozenset(), reviews_a_day=reviews_a_day)
        return Simulator(self.student, self.scheduler, self.cards, workload)

    def study(self, day: int, reviews_a_day: float | None = None) -> StudyDay:
        simulator = self.simulator(day, reviews_a_day)
        done = simulator.study(day, _NOTHING)
        self.cards = replace(self.cards, due=simulator.due)
        self.cards.delay[done.card] = 0
        return done

    def recall_at(self, exam: int) -> float:
        sitting = np.flatnonzero(self.cards.exams >> exam & 1)
        return float(self.student.memory.recall(sitting, TODAY + _EXAM_DAYS[exam]).mean())

    def seconds_for_exams(self, done: StudyDay, wait: int) -> float:
        """On cards that still have an exam ahead."""
        return float(_seconds(done)[self.cards.exams[done.card] & _ahead(wait) > 0].sum())

    def situation(self, today: int) -> Situation:
        made: Situation = self.scheduler.situation(
            today, self.cards, passed=_PASSED, failed=_FAILED
        )
        return made

    def wishes(self, minutes: float) -> Wishes:
        exams = tuple(Exam(0, date.fromordinal(TODAY + wait), _WANTED) for wait in _EXAM_DAYS)
        settings = Settings(exams=exams, minutes_per_day=minutes)
        return Wishes(settings, self.cards.exams, np.zeros(len(self.cards), bool))

    def apply(self, made: Plan) -> None:
        self.cards = replace(self.cards, due=made.due, delay=made.delay)


def _seconds(done: StudyDay) -> Floats:
    return np.where(done.button == AGAIN, _FAILED, _PASSED)


def _ahead(wait: int) -> int:
    return sum(1 << exam for exam, day in enumerate(_EXAM_DAYS) if wait < day)


def with_plan(course: Course, minutes: float, *, mending: bool) -> tuple[Figures, float]:
    """And the seconds spent on the exams' cards. The student does all that is due each day."""
    course = copy.deepcopy(course)
    wishes = course.wishes(minutes)
    situation = course.situation(TODAY)
    course.apply(first := plan(situation, wishes))
    course.scheduler.sit(wishes.settings, course.cards)
    days = []
    recalls = []
    clicks = 0
    for_exams = 0.0
    for wait in range(_WATCHED_DAYS):
        if wait in _EXAM_DAYS:
            recalls.append(course.recall_at(_EXAM_DAYS.index(wait)))
        if wait and mending:
            status = Status.of(situation := course.situation(TODAY + wait), wishes)
            if status.needs_mending:
                course.apply(status.mended)
                clicks += 1
        done = course.study(TODAY + wait, 60 * minutes / situation.times.review)
        days.append(_seconds(done).sum() / 60)
        for_exams += course.seconds_for_exams(done, wait)
    promised = float(np.mean([exam.recall for exam in first.exams]))
    fullest = max(days) / minutes
    return Figures(minutes, fullest, clicks, promised, float(np.mean(recalls)), 0), for_exams


def with_fsrs(course: Course, retention: float) -> tuple[float, float]:
    """Recall, and seconds on the exams' cards. They are rescheduled at once, with no time limit."""
    course = copy.deepcopy(course)
    course.cards = replace(course.cards, due=course.scheduler.rescheduled(retention))
    recalls = []
    seconds = 0.0
    for wait in range(_EXAM_DAYS[-1] + 1):
        if wait in _EXAM_DAYS:
            recalls.append(course.recall_at(_EXAM_DAYS.index(wait)))
        seconds += course.seconds_for_exams(course.study(TODAY + wait), wait)
    return float(np.mean(recalls)), seconds


def figures(count: int, model: str, seed: int) -> list[Figures]:
    def memory() -> Memory:
        made: Memory = MODELS[model](count, np.random.default_rng(seed))
        return made

    ours = Course.studied(memory(), partial(MemAid, settings=Settings()), count, seed)
    own = memory()
    truth = own.model.w.tolist() if type(own) is FsrsMemory else None
    peer = partial(FsrsScheduler, retention=0.9, true_parameters=truth)
    theirs = Course.studied(own, peer, count, seed)
    recalls, times = np.transpose(sorted(with_fsrs(theirs, it) for it in _FSRS_RETENTIONS))
    advised = minutes_needed(ours.situation(TODAY), ours.wishes(1)) or 0
    rows = []
    for share, mending in _CASES.values():
        row, seconds = with_plan(ours, round(share * advised), mending=mending)
        # Where FSRS cannot reach that recall, its best setting counts.
        fsrs = np.exp(np.interp(row.recall, recalls, np.log(times)))
        rows.append(row._replace(against_fsrs=seconds / fsrs))
    return rows


def for_each_model(run: Callable[..., Any], *choices: Sequence[Any]) -> list[Any]:
    """Side by side, with each combination of the further arguments."""
    os.environ["TZ"] = "UTC"
    time.tzset()
    with ProcessPoolExecutor() as pool:
        return list(pool.map(run, *zip(*itertools.product(MODELS, *choices), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[5, 6, 7])  # tuned on 0-4
    parser.add_argument("--cards", type=int, default=10_000)
    arguments = parser.parse_args()
    seeds = arguments.seeds
    results = for_each_model(partial(figures, arguments.cards), seeds)
    print(
        "| Memory | Case | Minutes | Mends | Fullest day | Promised | Reached "
        "| Time ÷ FSRS (worst seed) |"
    )
    print("|---" * 8 + "|")
    by_model: Ints = np.reshape(results, (len(MODELS), len(seeds), -1, len(Figures._fields)))
    for model, runs in zip(MODELS, by_model, strict=True):
        for row, (name, (_, mending)) in enumerate(_CASES.items()):
            mean = Figures(*runs[:, row].mean(axis=0))
            worst = Figures(*runs[:, row].max(axis=0))
            mends = f"{mean.clicks:.1f}" if mending else "never"
            print(
                f"| {model} | {name} | {mean.minutes:.0f} | {mends} | {worst.fullest_day:.2f} | "
                f"{mean.promised:.1%} | {mean.recall:.1%} | {mean.against_fsrs:.2f} "
                f"({worst.against_fsrs:.2f}) |"
            )


if __name__ == "__main__":
    main()
