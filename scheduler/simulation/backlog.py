"""Postpone: a way through a backlog at a pace that the person can manage.

The cards that gain most from a review come first. Each review leads to more, so a simulation
finds how much of each day is left for cards not yet seen.
"""

from __future__ import annotations

import heapq
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import InputError, Progress, no_progress
from ..history.answers import History
from ..intervals.due_day import days_in
from ..intervals.placing import Targets
from ..intervals.targets import on_days
from ..intervals.tracker import CardTracker
from ..table import Bools, Floats, Ints
from .simulator import Simulator
from .student import ModelledStudent, modelled_study

_HORIZON = 15  # days: the middle of the month over which a review's gain counts
_LONGEST_PLAN = 365
_MOST_CARDS = 2000  # drawn to stand for all


class Pace(NamedTuple):
    amount: float  # a day
    in_minutes: bool = False


@dataclass(frozen=True)
class CatchUp:
    """Arrays have an entry for each day from today, until nothing waits any more."""

    targets: Targets
    first_reviews: Floats
    repeats: Floats
    minutes: Floats
    ends: bool  # if not, the pace is too slow to catch up within a year
    recall: float  # of all cards in scope, on average over those days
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
    pace: Pace,
    progress: Progress = no_progress,
) -> CatchUp:
    """Cards in scope that are not movable take up time, and come on their own day."""
    cards, random = tracker.cards, np.random.default_rng(0)
    scope = np.flatnonzero(in_scope & ~cards.is_new & ~cards.suspended)
    drawn = np.sort(random.permutation(scope)[:_MOST_CARDS])
    scale = len(scope) / max(len(drawn), 1)
    days_off = days_in(tracker.policy.settings.days_off)
    weekdays = cards.easy_days[scope].mean(axis=0) if len(scope) else np.ones(7)
    weekdays = weekdays / weekdays.max() if weekdays.any() else np.ones(7)

    def simulation() -> tuple[ModelledStudent, Simulator]:
        return modelled_study(
            tracker.policy,
            tracker.predictor,
            history,
            cards[drawn],
            today=today,
            random=np.random.default_rng(1),
        )

    student, simulator = simulation()
    if pace.in_minutes and not student.review_seconds[0]:
        raise InputError("Your log has no answer times, so give the reviews a day.")
    seconds = student.review_seconds
    worth = np.full(len(cards), np.inf)
    worth[scope] = np.where(movable[scope], worth_of_review(tracker, scope, today), np.inf)
    order, seen, nothing = (
        np.argsort(-worth[drawn], kind="stable"),
        np.zeros(len(drawn), bool),
        drawn[:0],
    )

    def room_on(day: int) -> float:
        share = 0 if day in days_off else weekdays[(day - 1) % 7]
        return float(share * pace.amount * (60 if pace.in_minutes else 1) / max(scale, 1))

    days, room, waiting = [], 0.0, True
    for day in range(today, today + _LONGEST_PLAN):
        progress(0.7 * (day - today) / _LONGEST_PLAN)
        due = order[simulator.due[order] <= day]
        due = np.concatenate([due[seen[due]], due[~seen[due]]])
        recall = student.recall(due, day)
        costs = (
            recall * seconds[0] + (1 - recall) * seconds[1]
            if pace.in_minutes
            else np.ones(len(due))
        )
        room += room_on(day)
        fixed = np.count_nonzero(seen[due] | np.isinf(worth[drawn[due]]))
        count = 0 if day in days_off else max(np.cumsum(costs).searchsorted(room + 1e-9), fixed)
        room, waiting = max(room - costs[:count].sum(), -room_on(day)), bool(count < len(due))
        done, repeats = simulator.study(day, nothing, due[:count]), seen[due[:count]].sum()
        seen[done.card] = True
        days.append(
            (
                count - repeats,
                repeats,
                student.seconds(done).sum() / 60,
                _mean_recall(student, len(drawn), day),
            )
        )
        if not waiting and day not in days_off:
            break
    first_reviews, repeats, minutes, recall = np.array(days, float).T

    student, simulator = simulation()
    at_once = []
    for day in range(today, today + len(days)):
        progress(0.7 + 0.3 * (day - today) / len(days))
        if day not in days_off:
            simulator.study(day, nothing)
        at_once.append(_mean_recall(student, len(drawn), day))
    waits = scope[cards.due[scope] < today + len(days)]
    new_due = _in_turn(cards.due[waits], worth[waits], first_reviews * scale, today, days_off)
    targets = on_days(
        int(movable[scope].sum()), waits[movable[waits]], new_due[movable[waits]], today
    )
    # A card that keeps its turn keeps its date, even one in the past.
    requests = {
        c: r for c, r in targets.requests.items() if today + r.interval > max(cards.due[c], today)
    }
    return CatchUp(
        replace(targets, requests=requests),
        first_reviews=first_reviews * scale,
        repeats=repeats * scale,
        minutes=minutes * scale,
        ends=not waiting,
        recall=float(recall.mean()),
        recall_at_once=float(np.mean(at_once)),
    )


def _mean_recall(student: ModelledStudent, count: int, day: int) -> float:
    return float(student.recall(np.arange(count), day + 1).sum() / max(count, 1))


def _in_turn(due: Ints, worth: Floats, room: Floats, today: int, days_off: frozenset[int]) -> Ints:
    """Each day takes the worthiest of the cards due by then. Later days have the average room."""
    arriving, days = np.argsort(due, kind="stable").tolist()[::-1], due.copy()
    waiting: list[tuple[float, int]] = []
    day, spare = today, 0.0
    while arriving or waiting:
        while arriving and due[arriving[-1]] <= day:
            heapq.heappush(waiting, (-worth[arriving[-1]], arriving.pop()))
        if day not in days_off:
            spare += room[day - today] if day - today < len(room) else max(room.mean(), 1)
            while waiting and (spare >= 0.5 or np.isinf(waiting[0][0])):
                days[heapq.heappop(waiting)[1]], spare = day, spare - 1
        day += 1
    return days
