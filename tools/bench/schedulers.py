"""MemAid, FSRS and Anki's SM-2 for the simulator, each learning as it would in real use."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.learning.held_samples import HeldSamples
from memaid.learning.online import OnlineScheduler
from memaid.learning.trainer import Trainer
from memaid.scheduler.evaluation.fsrs import DEFAULT_PARAMETERS, Fsrs
from memaid.scheduler.history.answer_times import RECENT_ANSWERS, AnswerTimes
from memaid.scheduler.history.card_state import Day
from memaid.scheduler.history.cards import LONGEST_INTERVAL, Cards
from memaid.scheduler.history.days import DAY_MS, midnight_of
from memaid.scheduler.history.log import EMPTY_LOG, LEARNING, REVIEW, Log, Snapshot
from memaid.scheduler.history.reading import NO_HISTORY, read_history
from memaid.scheduler.intervals.intervals import Intervals
from memaid.scheduler.planning.pasts import Pasts
from memaid.scheduler.planning.situation import Situation
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.fsrs_tracker import FsrsTracker
from memaid.scheduler.simulation.simulator import Scheduler
from memaid.scheduler.table import Ints

FIRST_DAY = 730_486  # 2001-01-01


class LearningScheduler(Scheduler, Protocol):
    def learn(self, day: int) -> None: ...


def _noon(day: Day) -> int:
    return midnight_of(int(day)) + DAY_MS // 2


class MemAid:
    """Trains at the start of a day, if the add-on would have by then."""

    def __init__(self, cards: Cards, settings: Settings) -> None:
        cards = replace(cards, retention=np.full(len(cards), settings.desired_retention))
        self.online = OnlineScheduler(Trainer(), HeldSamples(NO_HISTORY, settings, 0), cards)

    def learn(self, day: int) -> None:
        self.online.trainer.train(self.online.samples)

    def intervals(self, cards: Ints, day: Day, pressed: Ints) -> Intervals:
        return self.online.intervals(cards, _noon(day), pressed)

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        self.online.answer(cards, _noon(day), button, given, np.zeros(len(cards)))

    def sit(self, settings: Settings, cards: Cards) -> None:
        """The buttons follow these cards' exams from now on."""
        self.online.samples.settings = settings
        self.online.tracker.cards.exams[:] = cards.exams

    def situation(self, today: int, cards: Cards, *, passed: float, failed: float) -> Situation:
        """A pass and a lapse take so many seconds, and a new card as long as a lapse."""
        online = self.online
        self.learn(today)
        model = online.trainer.model(online.samples, today)
        history = online.samples.history()
        tests = history.answers[history.answers.is_test]
        recall = (
            tests.passed[tests.id.argsort()[-RECENT_ANSWERS // 2 :]].mean() if len(tests) else 1
        )
        usual = float(failed - recall * (failed - passed))
        # The simulator keeps in its tracker what a real card notes of an exam's cut.
        cards = replace(cards, uncut=online.tracker.as_left.interval)
        return Situation(
            model=model,
            today=today,
            cards=cards,
            pasts=Pasts.replayed(cards, history, model, today),
            history_of=lambda _: history,
            snapshot=Snapshot(EMPTY_LOG, EMPTY_LOG.id, EMPTY_LOG.id, 0),
            is_ours=np.ones(len(cards), bool),
            is_dated_by_hand=np.zeros(len(cards), bool),
            times=AnswerTimes(passed, failed, failed, usual, is_assumed=False),
        )


class FsrsScheduler:
    """With the student's true parameters if given; otherwise Anki optimises it every quarter."""

    def __init__(self, cards: Cards, retention: float, true_parameters: list[float] | None) -> None:
        self._tracker = FsrsTracker(
            Fsrs(true_parameters or DEFAULT_PARAMETERS, len(cards)),
            last_day=np.zeros(len(cards), np.int64),
            retention=np.full(len(cards), retention),
        )
        self._next_optimising = np.inf if true_parameters else FIRST_DAY + 30
        self._log = [EMPTY_LOG]
        self._rows = 0
        self._reviewed = np.zeros(len(cards), bool)

    def rescheduled(self, retention: float) -> Ints:
        """Changes the retention, and gives each card's new due day."""
        tracker = self._tracker
        tracker.retention[:] = retention
        days = tracker.model.days_until(np.arange(len(tracker.last_day)), retention)
        due: Ints = tracker.last_day + np.rint(days).clip(1, LONGEST_INTERVAL).astype(np.int64)
        return due

    def learn(self, day: int) -> None:
        if day >= self._next_optimising:
            self._next_optimising = day + min(day - FIRST_DAY, 90)
            log = Log.joined(self._log)
            history = read_history(Snapshot(log, log.id[:0], log.id[:0], 0), Settings())
            self._tracker.model = Fsrs(optimise_on(history, 0), len(self._reviewed))
            self._tracker.model.follow(history)

    def intervals(self, cards: Ints, day: Day, pressed: Ints) -> Intervals:
        return self._tracker.intervals(cards, day, pressed)

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        self._tracker.answer(cards, day, button, given)
        ids = _noon(day) + self._rows + np.arange(len(cards))
        zero = 0 * cards
        kind = np.where(self._reviewed[cards], REVIEW, LEARNING)
        self._log.append(Log(ids, cards, button + 1, given, zero, zero + 2500, zero, kind))
        self._reviewed[cards] |= given > 0
        self._rows = self._rows + len(cards)


class Sm2:
    """Anki's SM-2 with its default options, and an interval modifier."""

    def __init__(self, cards: Cards, modifier: float) -> None:
        self._modifier = modifier
        self._ease = np.full(len(cards), 2.5)
        self._interval, self._last_day = np.zeros((2, len(cards)), np.int64)  # 0 outside review

    def learn(self, day: int) -> None:
        """SM-2 learns nothing."""

    def intervals(self, cards: Ints, day: Day, pressed: Ints) -> Intervals:
        old = self._interval[cards]
        ease = self._ease[cards]
        late = np.maximum(day - self._last_day[cards] - old, 0)
        hard = np.maximum(np.rint(old * 1.2 * self._modifier), old + 1)
        good = np.maximum(np.rint((old + late / 2) * ease * self._modifier), hard + 1)
        easy = np.maximum(np.rint((old + late) * ease * 1.3 * self._modifier), good + 1)
        days = np.where(old[:, None] > 0, np.array([0 * old + 1, hard, good, easy]).T, [1, 1, 1, 4])
        shortest = np.outer(old, [0, 1, 1, 1]) + 1
        return Intervals.exactly(days.clip(1, LONGEST_INTERVAL).astype(np.int64), shortest)

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        change = np.array([-0.2, -0.15, 0, 0.15])[button] * (self._interval[cards] > 0)
        self._ease[cards] = np.maximum(self._ease[cards] + change, 1.3)
        self._interval[cards] = given
        self._last_day[cards] = day
