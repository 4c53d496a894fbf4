"""Samples that are handed in as they are given. There is no log, so all are held in memory."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..scheduler.history.answers import Answers, History
from ..scheduler.history.trends import Trends
from ..scheduler.settings import Settings
from ..scheduler.table import Ints
from .samples import Samples

_LATEST_ANSWERS = 5000  # more than any update asks for


class HeldSamples(Samples):
    def __init__(self, history: History, settings: Settings, rollover_hour: int) -> None:
        answers = history.answers
        self.settings = settings
        self.rollover_hour = rollover_hour
        self.count = len(answers)
        self.disowned = history.disowned
        self.latest_id = history.latest_id
        self._whole: History | None = history
        self._moved = history.moved
        # Oldest first, each grouped by card and at least twice as long as the next.
        self._parts = [answers]
        self._latest_cards = answers.card[answers.id.argsort()[-_LATEST_ANSWERS:]]
        self._trends = Trends.of(answers)
        self._not_in_trends: list[Answers] = []
        self._trends_true_until = math.inf

    def add(self, answers: Answers) -> None:
        """Each is later than its card's answers so far."""
        if not len(answers):
            return
        self.count = self.count + len(answers)
        self.latest_id = max(self.latest_id, int(answers.id.max()))
        self._whole = None
        self._moved = self._moved[~np.isin(self._moved.id, answers.card)]
        self._latest_cards = np.append(self._latest_cards, answers.card)[-_LATEST_ANSWERS:]
        self._not_in_trends.append(answers)
        self._trends_true_until = min(self._trends_true_until, answers.day.min())
        merging = [answers]
        while self._parts and len(self._parts[-1]) < 2 * sum(map(len, merging)):
            merging.insert(0, self._parts.pop())
        self._parts.append(_by_card(merging))

    def trends_on(self, day: int) -> Trends:
        if day > self._trends_true_until:
            if self._trends_true_until >= self._trends.last_day:
                self._trends = self._trends.extended(Answers.joined(self._not_in_trends))
            else:
                self._trends = Trends.of(self.history().answers)
            self._not_in_trends = []
            self._trends_true_until = math.inf
        return self._trends

    def history(self) -> History:
        if self._whole is None:
            self._parts = [_by_card(self._parts)]
            self._whole = self._as_history(self._parts[0])
        return self._whole

    def history_of(self, cards: Ints) -> History:
        return self._as_history(_by_card([part[part.rows_of(cards)] for part in self._parts]))

    def latest_cards(self, answers: int) -> Ints:
        return self._latest_cards[-answers:]

    def _drawn_cards(self, share: float, random: np.random.Generator) -> Ints:
        drawn = []
        for part in self._parts:  # a card is drawn by its first answer
            rows = random.integers(0, len(part), int(share * len(part)))
            drawn.append(part.card[rows[part.first[rows]]])
        return np.concatenate(drawn)

    def _as_history(self, answers: Answers) -> History:
        starts = np.flatnonzero(answers.first)
        left_out = self.count - len(answers)
        return History(answers, starts, self._moved, self.disowned, left_out)


def _by_card(parts: Sequence[Answers]) -> Answers:
    answers = Answers.joined(parts)
    return answers[answers.card.argsort(kind="stable")]
