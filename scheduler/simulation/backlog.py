"""Postpone: a way through a backlog with as much work a day as the person can manage.

The cards that gain most from a review come first. Each review leads to more, so a simulation
finds how much of each day is left for cards not yet seen.
"""

from __future__ import annotations

import heapq
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError, Progress, no_progress
from ..history.answers import History
from ..intervals.due_day import days_in
from ..intervals.exams import NO_EXAM, first_exam_days
from ..intervals.placing import Targets
from ..intervals.targets import on_days
from ..intervals.tracker import CardTracker
from ..table import Bools, Floats, Ints
from .simulator import Simulator, StudyDay
from .student import ModelledStudent, modelled_study

_HORIZON = 15  # days: the middle of the month over which a review's gain counts
RECALL_DAYS = 30  # the same whatever the daily work, so that the figures compare
_LONGEST_PLAN = 365
_MOST_CARDS = 2000  # drawn to stand for all


class DailyWork(NamedTuple):
    amount: float  # reviews or minutes
    in_minutes: bool = False


@dataclass(frozen=True)
class CatchUp:
    """Arrays have an entry for each day from today, until nothing waits any more."""

    targets: Targets
    first_reviews: Floats
    repeats: Floats
    minutes: Floats
    kept_for_exams: int  # cards that stay, because their turn would come after an exam of theirs
    recall: float  # of all cards in scope, on average over `RECALL_DAYS`
    recall_at_once: float  # the same, if all that is due were done every day


def worth_of_review(tracker: CardTracker, which: Ints, today: int) -> Floats:
    """A review restores any card about equally, so the one that would fade furthest gains most."""
    return 1 - tracker.recall_on(which, np.maximum(tracker.cards.due[which], today) + _HORIZON)


def catch_up(
    tracker: CardTracker,
    history: History,
    *,
    in_scope: Bools,
    movable: Bools,
    today: int,
    daily_work: DailyWork,
    progress: Progress = no_progress,
) -> CatchUp:
    """Cards in scope that are not movable take up time, and come on their own day."""
    cards = tracker.cards
    days_off = days_in(tracker.policy.settings.days_off)
    scope = np.flatnonzero(in_scope & ~cards.is_new & ~cards.suspended)
    exams = tracker.policy.settings.exams
    exam_day = first_exam_days(cards, exams, lambda exam: cards.due < exam.date.toordinal())
    worth = np.full(len(cards), np.inf)
    free = scope[movable[scope]]
    worth[free] = worth_of_review(tracker, free, today) + (exam_day[free] != NO_EXAM)

    trial = _Trial(tracker, history, scope, today, daily_work)
    length, portioned = trial.in_daily_portions(worth, lambda share: progress(0.7 * share))
    at_once = trial.at_once(
        RECALL_DAYS if length else _LONGEST_PLAN, lambda share: progress(0.7 + 0.3 * share)
    )
    if not length:
        _, reviews, minutes, _ = np.mean([day for day in at_once if day.repeats], axis=0)
        enough = (
            f"{math.ceil(minutes):,} minutes"
            if daily_work.in_minutes
            else f"{math.ceil(reviews):,} reviews"
        )
        raise InputError(
            f"At that rate you would not catch up within a year. These cards need about {enough} "
            "a day or more. Or postpone one deck, and suspend what you can do without."
        )
    first_reviews, repeats, minutes, _ = np.transpose(portioned[:length])

    # With a single day, nothing has to wait.
    waits = scope[(cards.due[scope] < today + length) & (length > 1)]
    turn = _in_turn(cards.due[waits], worth[waits], first_reviews, today, days_off)
    in_time = turn < exam_day[waits]
    moves = movable[waits] & in_time & (turn > cards.due[waits])
    return CatchUp(
        on_days(len(free), waits[moves], turn[moves], today),
        first_reviews,
        repeats,
        minutes,
        kept_for_exams=int(np.sum(~in_time)),
        recall=float(np.mean([day.recall for day in portioned[:RECALL_DAYS]])),
        recall_at_once=float(np.mean([day.recall for day in at_once])),
    )


class _Day(NamedTuple):
    first_reviews: float
    repeats: float
    minutes: float
    recall: float


class _Trial:
    """Simulates the coming days, on some cards drawn to stand for all in scope."""

    def __init__(
        self, tracker: CardTracker, history: History, scope: Ints, today: int, daily_work: DailyWork
    ) -> None:
        self._tracker = tracker
        self._history = history
        self._scope = scope
        self._today = today
        self._daily_work = daily_work
        self._drawn = np.sort(np.random.default_rng(0).permutation(scope)[:_MOST_CARDS])
        self._scale = max(len(scope) / _MOST_CARDS, 1)
        self._days_off = days_in(tracker.policy.settings.days_off)
        weekdays = tracker.cards.easy_days[scope].sum(axis=0)
        self._weekdays = weekdays / weekdays.max() if weekdays.any() else np.ones(7)

    def in_daily_portions(self, worth: Floats, progress: Progress) -> tuple[int, list[_Day]]:
        """The days until nothing waits, or 0 if that takes too long, and the days simulated."""
        (student, simulator) = self._start()
        today = self._today
        worth = worth[self._drawn]
        passing, failing = student.review_seconds if self._daily_work.in_minutes else (1, 1)
        if not passing:
            raise InputError("Your log has no answer times, so give the reviews a day.")
        order = np.argsort(-worth, kind="stable")
        seen = np.zeros(len(worth), bool)
        length = 0
        days = []
        room = -min(self._done_today(), self._room(today))
        for day in range(today, today + _LONGEST_PLAN):
            progress((day - today) / _LONGEST_PLAN)
            due = order[simulator.due[order] <= day]
            due = np.concatenate([due[seen[due]], due[~seen[due]]])
            costs = failing - student.recall(due, day) * (failing - passing)
            room += self._room(day)
            fixed = np.count_nonzero(seen[due] | np.isinf(worth[due]))
            count = max(np.cumsum(costs).searchsorted(room + 1e-9), fixed) * (
                day not in self._days_off
            )
            room = max(room - costs[:count].sum(), -self._room(day))
            done = simulator.study(day, due[:0], due[:count])
            repeats = seen[due[:count]].sum()
            seen[done.card] = True
            days.append(self._day(student, done, day, repeats))
            if not length and count == len(due) and day not in self._days_off:
                length = len(days)
            if length and len(days) >= RECALL_DAYS:
                break
        return length, days

    def at_once(self, count: int, progress: Progress) -> list[_Day]:
        """All that is due is done every day, and counts as repeats."""
        (student, simulator) = self._start()
        nothing = self._drawn[:0]
        days = []
        for day in range(self._today, self._today + count):
            progress((day - self._today) / count)
            done = simulator.study(day, nothing, nothing if day in self._days_off else None)
            days.append(self._day(student, done, day, len(done)))
        return days

    def _start(self) -> tuple[ModelledStudent, Simulator]:
        tracker = self._tracker
        random = np.random.default_rng(1)
        cards = tracker.cards[self._drawn]
        return modelled_study(
            tracker.policy,
            tracker.predictor,
            self._history,
            cards,
            today=self._today,
            random=random,
        )

    def _room(self, day: int) -> float:
        """In seconds or reviews, for the cards drawn."""
        share = 0 if day in self._days_off else self._weekdays[(day - 1) % 7]
        return float(
            share
            * self._daily_work.amount
            * (60 if self._daily_work.in_minutes else 1)
            / self._scale
        )

    def _done_today(self) -> float:
        answers = self._history.answers[self._history.answers.day == self._today]
        done = answers[np.isin(answers.card, self._tracker.cards.id[self._scope])]
        return float(
            np.sum(done.seconds if self._daily_work.in_minutes else done.in_review) / self._scale
        )

    def _day(self, student: ModelledStudent, done: StudyDay, day: int, repeats: int) -> _Day:
        count = len(self._drawn)
        scale = self._scale
        recall = student.recall(np.arange(count), day + 1).sum() / max(count, 1)
        minutes = student.seconds(done).sum() / 60
        return _Day(scale * (len(done) - repeats), scale * repeats, scale * minutes, recall)


def _in_turn(due: Ints, worth: Floats, room: Floats, today: int, days_off: frozenset[int]) -> Ints:
    """Each day takes the worthiest of the cards due by then. Later days have the average room."""
    arriving = np.argsort(due, kind="stable").tolist()[::-1]
    days = due.copy()
    waiting: list[tuple[float, int]] = []
    day = today
    spare = 0.0
    while arriving or waiting:
        while arriving and due[arriving[-1]] <= day:
            heapq.heappush(waiting, (-worth[arriving[-1]], arriving.pop()))
        if day not in days_off:
            spare += room[day - today] if day - today < len(room) else max(room.mean(), 1)
            while waiting and (spare >= 0.5 or np.isinf(waiting[0][0])):
                days[heapq.heappop(waiting)[1]] = day
                spare = spare - 1
        day += 1
    return days
