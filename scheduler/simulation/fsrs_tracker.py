"""Follows cards through FSRS, as `CardTracker` does through MemAid's networks."""

from __future__ import annotations

import numpy as np

from ..evaluation.fsrs import Fsrs
from ..grades import AGAIN, BUTTONS
from ..history.answers import History
from ..history.card_state import Day
from ..history.cards import Cards, CardsToday
from ..intervals.intervals import Intervals
from ..table import Bools, Floats, Ints, ranges

_ALL_BUT_AGAIN = np.arange(len(BUTTONS)) != AGAIN


class FsrsTracker:
    """Cards go by their position. `passing` tells the buttons that mean a card was recalled."""

    def __init__(
        self, model: Fsrs, *, last_day: Ints, retention: Floats, passing: Bools = _ALL_BUT_AGAIN
    ) -> None:
        self.model = model
        self.last_day = last_day.copy()
        self.retention = retention
        self._passing = passing

    @classmethod
    def of(
        cls, parameters: Floats, history: History, cards: Cards, *, today: int, passing: Bools
    ) -> FsrsTracker:
        """`parameters` are [card, parameter]."""
        now = CardsToday.of(cards, history, today)
        model = Fsrs(parameters, len(cards))
        without_log = np.flatnonzero((now.last_rows < 0) & (now.as_left.interval > 0))
        model.assume(without_log, now.as_left.interval[without_log])

        logged = np.flatnonzero(now.last_rows >= 0)
        ends, examples, which = np.unique(
            now.last_rows[logged], return_index=True, return_inverse=True
        )
        starts = history.start_of(ends)
        replayed = Fsrs(parameters[logged[examples]], len(ends))
        replayed.follow(History.of(history.answers[ranges(starts, ends + 1 - starts)]))
        model.stability[logged] = replayed.stability[which]
        model.difficulty[logged] = replayed.difficulty[which]
        return cls(model, last_day=now.as_left.day, retention=cards.retention, passing=passing)

    def recall_on(self, cards: Ints, day: Day) -> Floats:
        """0 for an unseen card."""
        is_seen = self.model.stability[cards] > 0
        recall: Floats = is_seen * self.model.recall(cards, self._gap(cards, day))
        return recall

    def intervals(self, cards: Ints, day: Day, pressed: Ints) -> Intervals:
        days = self.model.intervals(cards, self._gap(cards, day), self.retention[cards])
        days = np.where(self._passing, days, days[:, [AGAIN]])
        return Intervals.exactly(np.maximum.accumulate(days, axis=1))

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        told = np.where(self._passing[button], button, AGAIN)
        self.model.answer(cards, self._gap(cards, day), told)
        self.last_day[cards] = day

    def _gap(self, cards: Ints, day: Day) -> Ints:
        gap: Ints = np.maximum(day - self.last_day[cards], 0)
        return gap
