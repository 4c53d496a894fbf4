"""The seconds that each coming day has for study. Days count from today."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..intervals.due_day import days_in
from ..settings import Settings
from ..table import Bools, Floats, Ints
from .situation import Situation

FOR_REPEATS = 0.75  # the share of spare time that is handed out to cards, since they bring repeats
FEWEST_DAYS = 60  # that a plan covers
YEAR = 365  # days that it covers at most, unless an exam is later
_LATEST_EXAM = 1100  # days; one that is further off needs no planning yet


@dataclass(frozen=True, eq=False)
class Capacity:
    a_day: float  # the person's minutes in seconds, or infinity
    seconds: Floats  # [day]: after days off, easy days and what was studied today
    share: Floats  # [day]: of a normal day
    reduced_share: Floats  # [weekday]: the part of that which is for presets with a Reduced day
    days_off: frozenset[int]  # as study days
    exam_days: list[int]  # in the order of the settings; 0 for one that is over, or too far off
    today: int
    fewest_days: int  # to plan for

    @classmethod
    def of(cls, situation: Situation, settings: Settings, fewest_days: int) -> Capacity:
        today = situation.today
        waits = (exam.date.toordinal() - today for exam in settings.exams)
        exam_days = [wait if 0 < wait <= _LATEST_EXAM else 0 for wait in waits]
        days = today + np.arange(max([YEAR, *exam_days]))
        days_off = days_in(settings.days_off)
        easy_days = situation.cards.easy_days[situation.is_seen]
        if not easy_days.any():
            easy_days = np.ones((1, 7))
        usual = easy_days.mean(axis=0)
        reduced = (easy_days * (easy_days < 1)).mean(axis=0)
        share = (usual / usual.max())[(days - 1) % 7] * ~np.isin(days, list(days_off))
        if settings.minutes_per_day is None:
            a_day = math.inf
            seconds = np.full(len(days), a_day)
        else:
            a_day = 60 * settings.minutes_per_day
            seconds = a_day * share
            seconds[0] = max(seconds[0] - situation.seconds_studied, 0)
        reduced /= usual.max()
        return cls(a_day, seconds, share, reduced, days_off, exam_days, today, fewest_days)

    @property
    def is_limited(self) -> bool:
        return math.isfinite(self.a_day)

    def weekday(self, wait: Ints | int) -> Ints | int:
        return (self.today + wait - 1) % 7

    def is_off(self, waits: Ints) -> Bools:
        return np.isin(waits + self.today, list(self.days_off))

    def free_day_from(self, waits: Ints, step: int) -> Ints:
        """Each day if it is not off, or else the nearest such day in that direction."""
        off = sorted(day - self.today for day in self.days_off)
        if not off:
            return waits
        free = np.setdiff1d(np.arange(off[0] - 1, off[-1] + 2), off)
        after = np.minimum(free.searchsorted(waits), len(free) - 1)
        return np.where(np.isin(waits, off), free[after - (step < 0)], waits)
