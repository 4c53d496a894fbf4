"""Reschedule: the days that MemAid would have given at each card's last answer, with no exam."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..errors import Progress, no_progress
from ..grades import BUTTONS
from ..history.answers import History
from ..history.cards import Cards, CardsToday, has_outgrown_log
from ..history.log import REVIEW, Snapshot
from ..intervals.intervals import Intervals
from ..intervals.workload import empty_calendars
from ..model import Model
from ..table import Bools, Ints, find
from ..threads import in_parts

_CARDS_AT_ONCE = 4000


class Replays:
    """Each card's last answer is replayed when it is first asked for. For one thread at a time."""

    def __init__(
        self,
        model: Model,
        cards: Cards,
        history_of: Callable[[Ints], History],
        snapshot: Snapshot,
        today: int,
    ) -> None:
        self._policy = replace(model.policy, settings=replace(model.settings, exams=()))
        self._cards = cards
        self._history_of = history_of
        self._snapshot = snapshot
        self._today = today
        self._is_replayed = np.zeros(len(cards), bool)
        self._button = np.full(len(cards), -1)  # that was pressed, where the log tells
        self._answered_on = np.zeros(len(cards), np.int64)
        self._intervals = Intervals.exactly(np.zeros((0, len(BUTTONS)), np.int64)).blank(len(cards))
        self._days_off: frozenset[int] = frozenset()
        self._days = np.zeros((len(cards), 2), np.int64)  # for those days off; 0 until worked out

    def days_for(
        self, chosen: Bools, days_off: frozenset[int], progress: Progress = no_progress
    ) -> tuple[Ints, Ints, Ints]:
        """Those of the cards whose log tells, and the first and last day that would have done."""
        with in_parts(self._replay, np.flatnonzero(chosen & ~self._is_replayed), progress) as parts:
            for part, known, button, intervals, day in parts:
                self._button[known] = button
                self._answered_on[known] = day
                self._intervals.put(known, intervals)
                self._is_replayed[part] = True
        if days_off != self._days_off:
            self._days_off = days_off
            self._days[:] = 0
        which = np.flatnonzero(chosen & (self._button >= 0))
        missing = which[self._days[which, 0] == 0]
        for first in range(0, len(missing), _CARDS_AT_ONCE):
            progress(first / len(missing))
            self._find_days(missing[first : first + _CARDS_AT_ONCE])
        return which, self._days[which, 0], self._days[which, 1]

    def _find_days(self, which: Ints) -> None:
        cards = self._cards[which]
        calendars = empty_calendars(cards, self._today, self._days_off)
        offered = self._intervals[which].buttons(self._answered_on[which], cards)
        self._days[which] = [
            calendar.first_and_last(calendar.request_for(button, buttons))
            for calendar, button, buttons in zip(
                calendars, self._button[which].tolist(), offered, strict=True
            )
        ]

    def _replay(self, part: Ints) -> tuple[Ints, Ints, Ints, Intervals, Ints]:
        cards = self._cards[part]
        policy = self._policy
        history = self._history_of(cards.id)
        now = CardsToday.of(cards, history, self._today)
        known = _replayable(cards, history, self._snapshot, now)
        rows = now.last_rows[known]
        last = history.answers[rows]
        memory = policy.network.remember(history, history.row_before(rows), policy.trends)
        then = cards[known]
        then = then.with_columns(pace=then.earlier_pace, exams=0 * then.exams)
        had = np.maximum(last.interval, last.in_review * then.earlier_uncut)
        intervals = policy.intervals(memory, replace(last.state, interval=had), then, last.button)
        return part, part[known], last.button, intervals, last.day


def _replayable(cards: Cards, history: History, snapshot: Snapshot, now: CardsToday) -> Bools:
    """Whether the log tells all that was known at each card's last answer."""
    rows = now.last_rows
    known: Bools = rows >= 0
    rows = rows[known]
    last = history.answers[rows]
    log = snapshot.log
    logged = log[find(log.id, last.id)]
    # Where a log starts late, only a review on time can be told from its row alone.
    guessed = last.first & (last.interval > 0) & (logged.kind != REVIEW)
    before = history.row_before(rows)
    after_hole = has_outgrown_log(cards[known], history, before, logged.last_interval)
    future = log[len(snapshot.past) :]
    misdated = np.isin(last.card, future.card[future.is_answer])
    misdated &= cards.unmoved().interval[known] != last.given
    known[known] = ~guessed & ~after_hole & ~misdated
    return known
