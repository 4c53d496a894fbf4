"""A simulated student who watches the clock."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.answer_times import LATELY
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.planning.situation import Situation
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.simulator import Simulator
from memaid.scheduler.table import Ints

from bench.plan import MODELS
from bench.schedulers import FsrsScheduler, MemAid
from bench.students import FsrsMemory, HabitualStudent

PASSED = 8.0  # seconds
FAILED = 24.0  # with its step, and as long for a new card
# Where a day's new cards stand among its reviews. Anki's default is to mix them.
FIRST = (-1, -1)
MIXED = (0, 1)
LAST = (1, 1)


@dataclass
class TimedStudy:
    student: HabitualStudent
    scheduler: Any
    cards: Cards
    seconds: float = 0.0
    seconds_by_day: dict[int, float] = field(default_factory=dict)

    @classmethod
    def begin(
        cls, model: str, count: int, seed: int, *, fsrs: bool, retention: float
    ) -> TimedStudy:
        """FSRS has the student's true parameters, if their memory is FSRS's."""
        memory = MODELS[model](count, np.random.default_rng(seed))
        create: Callable[[Cards], Any] = partial(
            MemAid, settings=Settings(desired_retention=retention)
        )
        if fsrs:
            truth = memory.model.w.tolist() if type(memory) is FsrsMemory else None
            create = partial(FsrsScheduler, retention=retention, true_parameters=truth)
        cards = Cards.unseen(np.arange(count), retention)
        return cls(
            HabitualStudent(memory, "mixed", np.random.default_rng(seed)), create(cards), cards
        )

    @property
    def unseen(self) -> Ints:
        return np.flatnonzero(self.cards.is_new)

    def study(
        self,
        day: int,
        new: Ints,
        minutes: float,
        *,
        reviews_a_day: float | None = None,
        new_among: tuple[float, float] = MIXED,
    ) -> None:
        """Until the minutes are up. The longest overdue come first, as in Anki."""
        cards = self.cards
        workload = Workload(cards, day, frozenset(), reviews_a_day=reviews_a_day)
        simulator = Simulator(self.student, self.scheduler, cards, workload)
        due = np.flatnonzero(simulator.due <= day)
        due = due[simulator.due[due].argsort(kind="stable")]
        places = np.append(np.arange(len(due)), np.linspace(*new_among, len(new)) * len(due))
        queue = np.append(due, new)[places.argsort(kind="stable")]
        before = self.seconds
        end = before + 60 * minutes
        while len(queue) and (left := end - self.seconds) > 0:
            count = int(min(max(left / FAILED, 1), len(queue)))
            done = simulator.answer(queue[:count], day)
            queue = queue[count:]
            self.seconds += np.where(done.is_new | (done.button == AGAIN), FAILED, PASSED).sum()
            cards.is_new[done.card] = False
            cards.in_review[done.card] = True
            cards.due[done.card] = simulator.due[done.card]
            cards.delay[done.card] = 0
        self.seconds_by_day[day] = self.seconds - before

    def known(self, day: int) -> float:
        return float(self.student.memory.recall(np.flatnonzero(~self.cards.is_new), day).sum())

    def situation(self, day: int) -> Situation:
        made: Situation = self.scheduler.situation(day, self.cards, passed=PASSED, failed=FAILED)
        lately = [it for past, it in self.seconds_by_day.items() if past >= day - LATELY]
        return replace(made, seconds_lately=float(np.mean(lately)) if lately else None)
