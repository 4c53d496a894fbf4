"""A card that is reviewed well before an exam may be brought back for it by its buttons.

A plan cannot give those reviews a day, but it counts them, and keeps time free for them.
"""

from __future__ import annotations

import numpy as np

from ..table import Floats, Ints
from .claims import Claimants
from .repeats import DAYS, KINDS, RETURNS_BEFORE

_USUAL_RECALL = 0.9  # of a card that returns
_USUAL_WINDOW = 14  # days before the exam, over which the buttons spread them
# A return stands in for a review after the exam. But those that fail bring reviews of their own.
_SPARED = 0.6


class Returns:
    """Arrays have an entry for each coming exam. Work is [REVIEWS or SECONDS]."""

    def __init__(self, claimants: Claimants) -> None:
        situation = claimants.situation
        needs = claimants.needs
        self._each = np.array([1, situation.times.of_reviews(np.array(_USUAL_RECALL))])
        self._exam_days = np.array([it.day for it in needs], np.int64)
        self._rush_from = np.array([min(it.rush_from, it.day - _USUAL_WINDOW) for it in needs])
        self._last_exam_day = int(self._exam_days.max(initial=0))
        self._share = claimants.capacity.share
        self._open_days = np.concatenate([[0], np.cumsum(self._share)])
        self._covers = np.zeros((len(situation.cards), len(needs)), bool)
        self._chances = np.zeros((len(needs), DAYS + 1, KINDS, 2), np.float32)
        self._early_by = self._chances.copy()
        for exam, it in enumerate(needs):
            self._covers[it.covered, exam] = True
            prospects = situation.repeats().before_exam(it.exam.retention)
            self._chances[exam] = prospects.returns
            self._early_by[exam] = prospects.early_by
        self._expected, self._days_early, self._served, self._today = np.zeros((4, len(needs)))
        self._refused = np.zeros(len(needs))  # on the latest day that wanted any

    def expect(self, day: int, cards: Ints, kinds: Ints, recall: Floats) -> None:
        """After these cards' reviews on that day."""
        if day >= self._last_exam_day:
            return
        which, exam = np.nonzero(self._covers[cards] & (self._exam_days > day))
        kind = kinds[which]
        outcomes = np.column_stack([recall[which], 1 - recall[which]])
        cell = exam, np.minimum(self._exam_days[exam] - day, DAYS), kind
        chance = (self._chances[cell] * outcomes).sum(axis=1)
        early_by = (self._early_by[cell] * outcomes).sum(axis=1)
        # A card that has returned for one exam is all the fresher for the next.
        later = 1 + np.flatnonzero(which[1:] == which[:-1])
        apart = self._exam_days[exam[later]] - self._exam_days[exam[later - 1]] + RETURNS_BEFORE
        again = exam[later], np.minimum(apart, DAYS), kind[later], 0
        before = chance[later - 1]
        chance[later] += before * (self._chances[again] - chance[later])
        early_by[later] += before * (self._early_by[again] - early_by[later])
        self._expected += np.bincount(exam, chance, len(self._expected))
        self._days_early += np.bincount(exam, early_by, len(self._expected))

    def wanted(self, day: int) -> float:
        """Seconds, for that day's even share of those still to come."""
        if day >= self._last_exam_day:
            self._today[:] = 0
            return 0.0
        days_left = self._open_days[self._exam_days] - self._open_days[day]
        is_near = (self._rush_from <= day) & (days_left > 0)
        share = is_near * self._share[day] / np.where(is_near, days_left, 1)
        self._today = (self._expected - self._served) * share
        return float(self._today.sum() * self._each[1])

    def serve(self, room: float) -> Floats:
        """The work of as many of those wanted as fit, the earliest exam's first."""
        if not self._today.any():
            return np.zeros(2)
        earlier = np.cumsum(self._today) - self._today
        served = np.clip(room / self._each[1] - earlier, 0, self._today)
        self._served += served
        self._refused = np.where(self._today > 0, self._today - served, self._refused)
        work: Floats = served.sum() * self._each
        return work

    def spared_from(self, day: int) -> Floats | None:
        """On an exam's day, the work on each day after it that its returns have done early."""
        if day > self._last_exam_day:
            return None
        ending = (self._exam_days == day) & (self._served > 0)
        if not ending.any():
            return None
        usual_wait = 1 + self._days_early[ending].sum() / self._expected[ending].sum()
        shares = np.exp(-np.arange(DAYS) / usual_wait) / usual_wait
        return np.outer(_SPARED * self._served[ending].sum() * self._each, shares)

    def share_served(self) -> Floats:
        return np.where(self._expected > 0, self._served / np.maximum(self._expected, 1e-9), 1)

    def share_refused(self) -> Floats:
        """For lack of minutes, and not of days."""
        return self._refused / np.maximum(self._expected, 1e-9)
