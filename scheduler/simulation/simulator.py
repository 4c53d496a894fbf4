"""A student answers cards day by day, a scheduler gives the intervals, and a calendar the days.

Cards go by their position, and buttons run from 0 to 3.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from ..grades import AGAIN, GOOD
from ..history.card_state import Day
from ..history.cards import Cards
from ..intervals.intervals import Intervals
from ..intervals.workload import Workload
from ..table import Bools, Floats, Ints, Table

_NEVER = 1 << 30


class Student(Protocol):
    def press(self, cards: Ints, day: Day, is_new: Bools) -> Ints: ...

    def answer(self, cards: Ints, day: Day, button: Ints) -> None: ...


class Scheduler(Protocol):
    def intervals(self, cards: Ints, day: Day, pressed: Ints, /) -> Intervals: ...

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints, /) -> None:
        """`given` is 0 for a step."""


@runtime_checkable
class SkipsSteps(Protocol):
    """A scheduler may also let Good graduate a new card at once."""

    def skips_steps(self, cards: Ints, day: Day, /) -> Bools: ...


@dataclass(frozen=True, eq=False)
class StudyDay(Table):
    """Each card's first answer of a day."""

    card: Ints
    is_new: Bools
    button: Ints
    skipped_step: Bools | bool = False


class Simulator:
    """The steps are Anki's default: after Again, or up to Good on a new card, Good comes that day.

    A scheduler that `SkipsSteps` can spare a new card the second Good.
    With no workload, each card is due on the very day that its interval gives.
    """

    def __init__(
        self, student: Student, scheduler: Scheduler, cards: Cards, workload: Workload | None
    ) -> None:
        self._student = student
        self._scheduler = scheduler
        self._skipper = scheduler if isinstance(scheduler, SkipsSteps) else None
        self._workload = workload
        self._cards = cards
        self._is_new = cards.is_new.copy()
        self.due = np.where(cards.is_new | cards.suspended, _NEVER, cards.due)

    def study(self, day: int, new: Ints, reviews: Ints | None = None) -> StudyDay:
        """Starts the `new` cards, and answers `reviews`, or else all that are due."""
        if self._workload:
            self._workload.begin_day(day)
        cards = np.append(np.flatnonzero(self.due <= day) if reviews is None else reviews, new)
        return self.answer(cards, day)

    def answer(self, cards: Ints, day: Day) -> StudyDay:
        """With no workload, each card may have a day of its own."""
        is_new = self._is_new[cards]
        if not len(cards):
            return StudyDay(cards, is_new, cards, is_new)
        button = self._student.press(cards, day, is_new)
        skipped = np.zeros(len(cards), bool)
        if self._skipper:
            good = is_new & (button == GOOD)
            skipped[good] = self._skipper.skips_steps(cards[good], _days_of(good, day))
        steps = (button == AGAIN) | (is_new & (button <= GOOD) & ~skipped)
        no_days = np.zeros(steps.sum(), np.int64)
        self._answer(cards[steps], _days_of(steps, day), button[steps], no_days)
        last = np.where(steps, GOOD, button)
        given = self._choose_days(cards, day, last)
        self._answer(cards, day, last, given)
        self.due[cards] = day + given
        self._is_new[cards] = False
        return StudyDay(cards, is_new, button, skipped)

    def _choose_days(self, cards: Ints, day: Day, button: Ints) -> Ints:
        intervals = self._scheduler.intervals(cards, day, button)
        workload = self._workload
        if not workload:
            return intervals.days[np.arange(len(cards)), button]
        offered = intervals.buttons(np.full(len(cards), day), self._cards[cards])
        given = []
        for card, pressed, buttons in zip(cards.tolist(), button.tolist(), offered, strict=True):
            calendar = workload.calendar(card)
            request = calendar.request_for(pressed, calendar.within_minutes(buttons))
            given.append(workload.place(card, request))
        return np.array(given)

    def _answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        if len(cards):
            self._student.answer(cards, day, button)
            self._scheduler.answer(cards, day, button, given)


def _days_of(some: Bools, day: Day) -> Day:
    return day[some] if isinstance(day, np.ndarray) else day


def draw_buttons(shares: Floats, random: np.random.Generator) -> Ints:
    """One button per row of `shares`, which need not sum to one."""
    return buttons_by(shares, random.random(len(shares)))


def buttons_by(shares: Floats, luck: Floats) -> Ints:
    """As `draw_buttons`, given each row's draw from 0 to 1."""
    bounds = np.cumsum(shares, axis=1)
    buttons: Ints = (luck[:, None] * bounds[:, -1:] >= bounds).sum(axis=1)
    return buttons
