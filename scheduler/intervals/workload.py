"""Where many cards are due, kept up to date as they are placed one by one."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import numpy as np

from ..history.cards import Cards
from .due_day import Budget, Calendar, DayRequest, counted_in


def empty_calendars(cards: Cards, today: int, days_off: frozenset[int]) -> list[Calendar]:
    """One for each card, to ask which days would do."""
    _, examples, which = np.unique(cards.preset, return_index=True, return_inverse=True)
    easy_days = cards.easy_days[examples].tolist()
    calendars = [Calendar(today, counted_in({}), shares, days_off) for shares in easy_days]
    return [calendars[preset] for preset in which.tolist()]


class Workload:
    """Cards go by their position in `cards`. Each preset has a calendar of its own."""

    def __init__(
        self,
        cards: Cards,
        today: int,
        days_off: frozenset[int],
        *,
        reviews_a_day: float | None = None,
    ) -> None:
        self.today = today
        entered = cards.in_review & ~cards.suspended
        self.due, self._preset, self._note, self._entered = (
            column.tolist() for column in (cards.due, cards.preset, cards.note, entered)
        )
        self._total = Counter(cards.due[entered].tolist())
        budget = None if reviews_a_day is None else Budget(counted_in(self._total), reviews_a_day)
        self._loads: dict[int, Counter[int]] = {}
        self.calendars: dict[int, Calendar] = {}
        order = cards.preset.argsort(kind="stable")
        presets, first = np.unique(cards.preset[order], return_index=True)
        for preset, its in zip(presets.tolist(), np.split(order, first[1:]), strict=False):
            load = self._loads[preset] = Counter(cards.due[its[entered[its]]].tolist())
            easy_days = cards.easy_days[its[0]].tolist()
            self.calendars[preset] = Calendar(today, counted_in(load), easy_days, days_off, budget)
        _, note, sizes = np.unique(cards.note, return_inverse=True, return_counts=True)
        self._siblings: dict[int, list[int]] = {}
        for card in np.flatnonzero(sizes[note] > 1).tolist():
            self._siblings.setdefault(self._note[card], []).append(card)

    def calendar(self, card: int) -> Calendar:
        return self.calendars[self._preset[card]]

    def begin_day(self, today: int) -> None:
        self.today = today
        self.calendars = {key: replace(it, today=today) for key, it in self.calendars.items()}

    def take_out(self, card: int) -> None:
        if self._entered[card]:
            self._entered[card] = False
            self._loads[self._preset[card]][self.due[card]] -= 1
            self._total[self.due[card]] -= 1

    def place(self, card: int, request: DayRequest) -> int:
        """Returns the interval chosen."""
        self.take_out(card)
        if siblings := self._siblings.get(self._note[card]):
            request = request._replace(siblings=[self.due[s] for s in siblings if self._entered[s]])
        interval = self.calendar(card).choose(request)
        self.due[card] = request.answered + interval
        self._entered[card] = True
        self._loads[self._preset[card]][self.due[card]] += 1
        self._total[self.due[card]] += 1
        return interval
