"""Exams beside FSRS with its retention raised, and Postpone beside Anki's order, in simulation.

A student starts ten cards a day for 200 days under each scheduler. Then comes an exam, or a month
off. A review takes one unit of time, and a lapse with its step three.
"""

from __future__ import annotations

import copy
import itertools
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.placing import Targets, place
from memaid.scheduler.intervals.targets import exam_targets
from memaid.scheduler.intervals.tracker import CardTracker
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.settings import Exam, Settings
from memaid.scheduler.simulation.backlog import DailyWork, catch_up
from memaid.scheduler.simulation.simulator import Simulator, StudyDay

from bench.schedulers import FIRST_DAY, FsrsScheduler, LearningScheduler, MemAid
from bench.students import ActRMemory, FsrsMemory, HabitualStudent, Memory, UnevenMemory

DAYS = 200
NEW_A_DAY = 10
CARDS = DAYS * NEW_A_DAY
TODAY = FIRST_DAY + DAYS
MODELS: dict[str, Callable[[int, np.random.Generator], Any]] = {
    "FSRS-6": FsrsMemory,
    "Uneven cards": UnevenMemory,
    "ACT-R": ActRMemory,
}
_LEADS = (21, 60)
_WANTED = 0.95
_FSRS_RETENTIONS = (0.9, 0.93, 0.95, 0.97, 0.98, 0.99)
_MONTH = 30
_CATCHING_UP = 30
_NOTHING = np.zeros(0, np.int64)


@dataclass
class Course:
    student: HabitualStudent
    scheduler: Any
    cards: Cards

    @classmethod
    def studied(
        cls, memory: Memory, create: Callable[[Cards], LearningScheduler], seed: int
    ) -> Course:
        cards = Cards.unseen(np.arange(CARDS), 0.9)
        course = cls(
            HabitualStudent(memory, "mixed", np.random.default_rng(seed)), create(cards), cards
        )
        simulator = course.simulator(FIRST_DAY)
        for offset in range(DAYS):
            course.scheduler.learn(FIRST_DAY + offset)
            simulator.study(FIRST_DAY + offset, np.arange(NEW_A_DAY) + offset * NEW_A_DAY)
        course.cards = replace(
            cards, is_new=~cards.is_new, in_review=cards.is_new, due=simulator.due
        )
        return course

    def simulator(self, today: int) -> Simulator:
        return Simulator(
            self.student, self.scheduler, self.cards, Workload(self.cards, today, frozenset())
        )

    def recall(self, day: int) -> float:
        return float(self.student.memory.recall(np.arange(CARDS), day).mean())

    def until_exam(self, lead: int) -> tuple[float, float, float]:
        """The recall on the day, the time taken, and the eve's share of the last week's time."""
        simulator = self.simulator(TODAY)
        times = [_time(simulator.study(day, _NOTHING)) for day in range(TODAY, TODAY + lead)]
        return self.recall(TODAY + lead), sum(times), times[-1] / sum(times[-7:])

    def tracker(self, today: int) -> CardTracker:
        self.scheduler.intervals(_NOTHING, today, _NOTHING)  # brings its model up to date
        tracker: CardTracker = self.scheduler.online.tracker
        tracker.cards = replace(self.cards, pace=tracker.cards.pace)
        return tracker

    def move(self, targets: Targets, today: int) -> None:
        workload = Workload(self.cards, today, frozenset())
        place(targets, workload)
        self.cards = replace(self.cards, due=np.array(workload.due))


def _time(day: StudyDay) -> float:
    return float(len(day) + 2 * np.sum(day.button == AGAIN))


def exam_row(ours: Course, theirs: Course, lead: int) -> list[float]:
    """Recall without a plan and with it, time over FSRS's for that recall, and the eve's share."""
    usual = copy.deepcopy(ours).until_exam(lead)[0]
    course = copy.deepcopy(ours)
    exam = Exam(0, date.fromordinal(TODAY + lead), _WANTED)
    course.scheduler.online.samples.settings = Settings(exams=(exam,))
    course.cards = replace(course.cards, exams=np.ones(CARDS, np.int64))
    course.move(
        exam_targets(course.tracker(TODAY), chosen=course.cards.in_review, today=TODAY), TODAY
    )
    recall, taken, eve = course.until_exam(lead)
    sweep = []
    for retention in _FSRS_RETENTIONS:
        course = copy.deepcopy(theirs)
        course.cards = replace(course.cards, due=course.scheduler.rescheduled(retention))
        sweep.append(course.until_exam(lead)[:2])
    recalls, times = np.transpose(sorted(sweep))
    # Where FSRS cannot reach that recall, its best setting counts.
    return [usual, recall, taken / np.exp(np.interp(recall, recalls, np.log(times))), eve]


def backlog_row(ours: Course) -> list[float]:
    """Mean recall while catching up and at the end: with Postpone, then by due date as in Anki."""
    back = TODAY + _MONTH
    postponed = copy.deepcopy(ours)
    daily_work = DailyWork(np.sum(ours.cards.due <= back) / 10)
    everything = ours.cards.in_review
    history = postponed.scheduler.online.samples.history()
    plan = catch_up(
        postponed.tracker(back),
        history,
        in_scope=everything,
        movable=everything,
        today=back,
        daily_work=daily_work,
    )
    postponed.move(plan.targets, back)
    days = range(back, back + _CATCHING_UP)
    times = []
    recall = []
    simulator = postponed.simulator(back)
    for day in days:
        times.append(_time(simulator.study(day, _NOTHING)))
        recall.append(postponed.recall(day + 1))

    plain = copy.deepcopy(ours)
    spare = 0.0
    plain_recall = []
    simulator = plain.simulator(back)
    for day, taken in zip(days, times, strict=True):
        spare += taken
        due = np.flatnonzero(simulator.due <= day)
        due = due[simulator.due[due].argsort(kind="stable")]
        while spare > 0 and len(due):
            count = max(int(spare / 3), 1)
            spare = spare - _time(simulator.study(day, _NOTHING, due[:count]))
            due = due[count:]
        plain_recall.append(plain.recall(day + 1))
    return [float(np.mean(recall)), float(np.mean(plain_recall)), recall[-1], plain_recall[-1]]


def figures(model: str, seed: int) -> list[list[float]]:
    def memory() -> Memory:
        made: Memory = MODELS[model](CARDS, np.random.default_rng(seed))
        return made

    ours = Course.studied(memory(), partial(MemAid, settings=Settings()), seed)
    own = memory()
    truth = own.model.w.tolist() if type(own) is FsrsMemory else None
    theirs = Course.studied(own, partial(FsrsScheduler, retention=0.9, true_parameters=truth), seed)
    return [*(exam_row(ours, theirs, lead) for lead in _LEADS), backlog_row(ours)]


def main() -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(figures, *zip(*itertools.product(MODELS, range(3)), strict=True)))
    means = np.reshape(results, (len(MODELS), 3, -1, 4)).mean(axis=1)
    print(
        "| Memory | Days ahead | Recall without a plan | With it | Time ÷ FSRS | Eve's share of "
        "the last week |"
    )
    print("|---" * 6 + "|")
    for model, rows in zip(MODELS, means, strict=True):
        for lead, (usual, recall, ratio, eve) in zip(_LEADS, rows, strict=False):
            print(f"| {model} | {lead} | {usual:.1%} | {recall:.1%} | {ratio:.2f} | {eve:.0%} |")
    print(
        "\n| Memory | Over 30 days: Postpone | Anki's order | On day 30: Postpone | Anki's order |"
    )
    print("|---" * 5 + "|")
    for model, rows in zip(MODELS, means, strict=True):
        print("|", " | ".join([model, *(f"{recall:.2%}" for recall in rows[-1])]), "|")


if __name__ == "__main__":
    main()
