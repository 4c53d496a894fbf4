"""MemAid, FSRS and Anki's SM-2 behind one interface, each learning as it would in real use."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Protocol

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.collection.review_log import EMPTY_LOG
from memaid.scheduler import fsrs
from memaid.scheduler.days import DAY_MS
from memaid.scheduler.due_day import Calendar, Wish, counted_in
from memaid.scheduler.grades import AGAIN, EASY, GOOD, HARD
from memaid.scheduler.history import Answers, History
from memaid.scheduler.log import LEARNING, RELEARNING, REVIEW, Log, Snapshot
from memaid.scheduler.network import Learned
from memaid.scheduler.network_file import shipped
from memaid.scheduler.planner import Planner
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation import Simulation
from memaid.scheduler.table import Bools, Ints
from memaid.scheduler.trends import Trends

FIRST_DAY = 730_486  # 2001-01-01
_UNIX_DAY = 719_163


class Scheduler(Protocol):
    def start_day(self, day: int) -> None: ...

    def answer(self, cards: Ints, day: int, button: Ints, steps_on: Bools) -> Ints:
        """The intervals. Where `steps_on`, the card is answered again the same day."""


class Recorder:
    """Writes the review log that Anki would."""

    def __init__(self, cards: int) -> None:
        self._parts, self.rows = [EMPTY_LOG], 0
        self._kind, self._interval = np.full(cards, LEARNING), np.zeros(cards, np.int64)

    def add(self, cards: Ints, day: int, button: Ints, interval: Ints, steps_on: Bools) -> None:
        ids = (day - _UNIX_DAY) * DAY_MS + DAY_MS // 2 + self.rows + np.arange(len(cards))
        given, kind, zero = np.where(steps_on, -600, interval), self._kind[cards], 0 * cards
        self._parts.append(
            Log(ids, cards, button + 1, given, self._interval[cards], zero + 2500, zero, kind)
        )
        self._kind[cards] = np.where(
            steps_on, np.where(kind == LEARNING, LEARNING, RELEARNING), REVIEW
        )
        self._interval[cards] = given
        self.rows += len(cards)

    def answers(self) -> Answers:
        log = Log.joined(self._parts)
        return History.read(Snapshot(log, log.id[:0], log.id[:0], 0), Settings()).answers


class Diary:
    """Anki fuzzes and balances any scheduler's intervals, so all get the same choice of day."""

    def __init__(self) -> None:
        self._load = Counter[int]()

    def place(
        self,
        cards: Ints,
        day: int,
        interval: Ints,
        steps_on: Bools,
        shortest: Ints | int = 1,
        longest: Ints | int = 36500,
    ) -> Ints:
        calendar, placed = Calendar(day, counted_in(self._load)), interval.copy()
        wishes = np.column_stack(np.broadcast_arrays(cards, interval, shortest, longest)).tolist()
        for k in np.flatnonzero(~steps_on).tolist():
            card, days, low, high = wishes[k]
            placed[k] = days = calendar.choose(Wish(day, days, (low, high), (1, 36500), card))
            self._load[day + days] += 1
        return placed


class MemAid:
    """Trains whenever the add-on would, except that classic's learning after every review is
    stood in for by training afresh every month."""

    def __init__(self, cards: int, kind: str, retention: float) -> None:
        self._recorder, self._settings = Recorder(cards), Settings(network=kind)
        planner = Planner(
            shipped(kind), self._settings, Trends(self._recorder.answers()), FIRST_DAY
        )
        self._simulation = Simulation.of_new_cards(planner, cards, retention)
        self._diary = Diary()
        self._last_button = np.zeros(cards, np.int64)
        self._recent = [self._recorder.answers()]
        self._last_training = FIRST_DAY

    def start_day(self, day: int) -> None:
        simulation, settings = self._simulation, self._settings
        network = simulation.planner.network
        if network.kind == "classic":
            due, network = day >= self._last_training + 30, replace(network, learned=Learned())
        else:
            due = network.needs_training(self._recorder.rows, network.lesson(settings, 0))
        if due:
            history, self._last_training = History.of(self._recorder.answers()), day
            network = network.trained(history, settings, start=shipped(network.kind))
            rows = history.last_row_of(np.arange(len(simulation.memory)))
            simulation.memory = network.remember(history, rows, Trends(history.answers))
        else:
            network = simulation.planner.network
        # Trends look back 1,000 reviews at most, so the latest weeks give them all they need.
        self._recent = [Answers.joined(self._recent)[-8000:]]
        simulation.planner = Planner(network, settings, Trends(self._recent[0]), day)

    def answer(self, cards: Ints, day: int, button: Ints, steps_on: Bools) -> Ints:
        simulation, pressed = self._simulation, (np.arange(len(cards)), button)
        now = simulation.situation(cards, day)
        plan = simulation.plan(cards, day, button)
        shortest, longest = plan.shortest[pressed], plan.longest[pressed]
        interval = self._diary.place(cards, day, plan.days[pressed], steps_on, shortest, longest)
        simulation.answer(cards, day, button, np.where(steps_on, 0, interval))

        grade, ids = (
            np.array(self._settings.button_grades)[button],
            self._recorder.rows + pressed[0],
        )
        self._recent.append(
            Answers(
                **vars(now),
                id=ids,
                card=cards,
                button=button,
                last_button=self._last_button[cards],
                grade=grade,
                given=interval,
                seconds=0.0 * ids,
                follows=now.gap > 0,
                delay=1.0 * now.gap,
                reset_since=ids < 0,
                disowned_on=0 * ids,
            )
        )
        self._recorder.add(cards, day, button, interval, steps_on)
        self._last_button[cards] = button
        return interval


class FsrsScheduler:
    """With the learner's true parameters if given; otherwise Anki optimises it every quarter."""

    def __init__(self, cards: int, retention: float, true_parameters: list[float] | None) -> None:
        self._model = fsrs.Fsrs(true_parameters or fsrs.DEFAULT_PARAMETERS, cards)
        self._retention, self._recorder, self._diary = retention, Recorder(cards), Diary()
        self._last_day = np.zeros(cards, np.int64)
        self._next_optimising = np.inf if true_parameters else FIRST_DAY + 30

    def start_day(self, day: int) -> None:
        if day >= self._next_optimising:
            self._next_optimising = day + min(day - FIRST_DAY, 90)
            history = History.of(self._recorder.answers())
            self._model = fsrs.Fsrs(optimise_on(history, 0), len(self._last_day))
            self._model.follow(history)

    def answer(self, cards: Ints, day: int, button: Ints, steps_on: Bools) -> Ints:
        self._model.answer(cards, day - self._last_day[cards], button)
        self._last_day[cards] = day
        interval = (
            np.rint(self._model.days_until(cards, self._retention)).clip(1, 36500).astype(np.int64)
        )
        interval = self._diary.place(cards, day, interval, steps_on)
        self._recorder.add(cards, day, button, interval, steps_on)
        return interval


class Sm2:
    """Anki's SM-2 with its default options, and an interval modifier."""

    def __init__(self, cards: int, modifier: float) -> None:
        self._modifier, self._ease, self._diary = modifier, np.full(cards, 2.5), Diary()
        self._interval, self._last_day = np.zeros((2, cards), np.int64)  # 0 outside review

    def start_day(self, day: int) -> None:
        """SM-2 learns nothing."""

    def answer(self, cards: Ints, day: int, button: Ints, steps_on: Bools) -> Ints:
        old, ease = self._interval[cards], self._ease[cards]
        late = np.maximum(day - self._last_day[cards] - old, 0)
        hard = np.maximum(np.rint(old * 1.2 * self._modifier), old + 1)
        good = np.maximum(np.rint((old + late / 2) * ease * self._modifier), hard + 1)
        easy = np.maximum(np.rint((old + late) * ease * 1.3 * self._modifier), good + 1)
        reviewed = np.select(
            [button == HARD, button == GOOD, button == EASY], [hard, good, easy], 1
        )
        interval = (
            np.where(old > 0, reviewed, np.where(button == EASY, 4, 1))
            .clip(1, 36500)
            .astype(np.int64)
        )
        shortest = np.where(button == AGAIN, 1, old + 1)
        interval = self._diary.place(cards, day, interval, steps_on, shortest)
        change = np.select(
            [button == AGAIN, button == HARD, button == EASY], [-0.2, -0.15, 0.15], 0
        )
        self._ease[cards] = np.maximum(ease + change * (old > 0), 1.3)
        self._interval[cards], self._last_day[cards] = np.where(steps_on, 0, interval), day
        return interval
