"""A quick simulation: every card's first review at once, then every card's second, and so on.

That takes a hundredth of the time of going day by day. The price is that no card can affect
another: nothing is trained on the way, and trends stay as they were.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from memaid.scheduler.grades import AGAIN, EASY, GOOD, HARD
from memaid.scheduler.table import Floats, Ints, Table

from bench.students import Memory

_SKIPPED_DAYS = 0.1
_FUZZ = 0.06
_GAUSS_POINTS = (0.211, 0.789)  # the mean of a curve is nearly that of these two points on it


class Scheduler(Protocol):
    def answer(self, cards: Ints, day: Ints, button: Ints, given: Ints) -> None:
        """`given` is 0 for a step."""

    def days(self, cards: Ints, day: Ints, button: Ints) -> Ints: ...


@dataclass(frozen=True)
class Habit:
    first: Floats  # the shares of the four buttons at first sight
    passes: Floats  # those of Hard, Good and Easy at a review
    lapse_cost: float  # its time, with the steps that follow, over a pass's


@dataclass(frozen=True)
class Course:
    """The days on which each card was last answered and is first due. New cards have only one."""

    last: Ints
    due: Ints
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Presses(Table):
    card: Ints
    day: Ints
    button: Ints
    given: Ints


class Result(NamedTuple):
    forgotten: float  # the mean share of seen cards that would not be recalled
    time: float  # of the reviews, where a pass takes 1
    recall: float  # at the reviews


def study(
    course: Course, habit: Habit, memory: Memory, scheduler: Scheduler, seed: int
) -> tuple[Result, Presses]:
    """A card's nth answer has the same luck under any scheduler, so that they compare closely."""
    random = np.random.default_rng(seed)
    last = course.last.copy()
    due = course.due.copy()
    presses: list[Presses] = []
    known = seen = reviews = passes = 0.0

    def answer(cards: Ints, button: Ints, given: Ints) -> None:
        if len(cards):
            memory.answer(cards, due[cards], button)
            scheduler.answer(cards, due[cards], button, given)
            presses.append(Presses(cards, due[cards], button, given))

    cards = np.arange(len(due))
    while len(cards):
        waiting = cards[due[cards] > last[cards]]
        since = np.maximum(last[waiting], course.start)
        span = np.minimum(due[waiting], course.end) - since
        for point in _GAUSS_POINTS:
            known += span @ memory.recall(waiting, since + point * span) / len(_GAUSS_POINTS)
        seen += span.sum()
        cards = cards[due[cards] < course.end]
        if not len(cards):
            break

        luck, mood, fuzz, attendance = random.random((4, len(due)))[:, cards]
        is_new = due[cards] == last[cards]
        chance = np.zeros(len(cards))
        chance[~is_new] = memory.recall(cards[~is_new], due[cards[~is_new]])
        reviews += np.sum(~is_new)
        passes += chance.sum()
        at_review = np.where(luck < chance, _passing_button(habit, chance, mood), AGAIN)
        button = np.where(is_new, np.cumsum(habit.first)[:-1].searchsorted(luck), at_review)

        steps = (button == AGAIN) | (is_new & (button < EASY))
        answer(cards[steps], button[steps], 0 * cards[steps])
        button[steps] = GOOD
        days = scheduler.days(cards, due[cards], button)
        days = np.rint(days * (1 + _FUZZ * (2 * fuzz - 1))).astype(np.int64)
        answer(cards, button, days)
        last[cards] = due[cards]
        due[cards] += days + (attendance < _SKIPPED_DAYS)

    time = passes + habit.lapse_cost * (reviews - passes)
    return Result(1 - known / seen, time, passes / reviews), Presses.joined(presses)


def _passing_button(habit: Habit, chance: Floats, mood: Floats) -> Ints:
    """A card that came to mind more easily tends to get a better one."""
    ease = np.sqrt(np.clip(chance, 0.01, 0.99) / np.clip(1 - chance, 0.01, 0.99) / 9)
    felt = mood * ease / (mood * ease + 1 - mood)
    button: Ints = HARD + np.cumsum(habit.passes)[:-1].searchsorted(felt)
    return button


def time_at(forgotten: float, sweep: Sequence[Result]) -> float:
    """The rival's time for that knowledge, from those of its settings that no other beats."""
    best = [
        r for r in sweep if not any(o.forgotten < r.forgotten and o.time < r.time for o in sweep)
    ]
    x, y = np.log([(r.forgotten, r.time) for r in sorted(best)]).T
    if len(x) == 1:
        return float(np.exp(y[0]))
    k = int(np.clip(x.searchsorted(np.log(forgotten)), 1, len(x) - 1))
    slope = (y[k] - y[k - 1]) / (x[k] - x[k - 1])
    return float(np.exp(y[k] + slope * (np.log(forgotten) - x[k])))
