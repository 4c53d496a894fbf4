"""A person's samples: the answers that count. Adding some costs the same however many there are."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..scheduler.history.answers import Answers, History, MovedCards
from ..scheduler.history.trends import Trends
from ..scheduler.settings import Settings
from ..scheduler.table import Ints

_LATEST_ANSWERS = 3000  # whose cards every update reads, since it is checked on the latest reviews


class Samples:
    def __init__(self, history: History, settings: Settings, rollover_hour: int) -> None:
        answers = history.answers
        self.settings, self.rollover_hour = settings, rollover_hour
        self.count, self.disowned, self.latest_id = (
            len(answers),
            history.disowned,
            history.latest_id,
        )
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
        self.count, self.latest_id = (
            self.count + len(answers),
            max(self.latest_id, int(answers.id.max())),
        )
        self._whole, self._moved = None, self._moved[~np.isin(self._moved.id, answers.card)]
        self._latest_cards = np.append(self._latest_cards, answers.card)[-_LATEST_ANSWERS:]
        self._not_in_trends.append(answers)
        self._trends_true_until = min(self._trends_true_until, answers.day.min())
        merging = [answers]
        while self._parts and len(self._parts[-1]) < 2 * sum(map(len, merging)):
            merging.insert(0, self._parts.pop())
        self._parts.append(_by_card(merging))

    def add_moves(self, moved: MovedCards) -> None:
        if not len(moved):
            return
        both = MovedCards.joined([self._moved[~np.isin(self._moved.id, moved.id)], moved])
        self._moved = both[both.id.argsort()]
        if self._whole is not None:
            self._whole = replace(self._whole, moved=self._moved)

    def trends_on(self, day: int) -> Trends:
        """True up to that day. Trends leave out the day's own answers, so those can wait."""
        if day > self._trends_true_until:
            if self._trends_true_until >= self._trends.last_day:
                self._trends = self._trends.extended(Answers.joined(self._not_in_trends))
            else:
                self._trends = Trends.of(self.history().answers)
            self._not_in_trends, self._trends_true_until = [], math.inf
        return self._trends

    def history(self) -> History:
        if self._whole is None:
            self._parts = [_by_card(self._parts)]
            self._whole = self._as_history(self._parts[0])
        return self._whole

    def history_of(self, cards: Ints) -> History:
        """Of these ascending ids only."""
        return self._as_history(_by_card([part[part.rows_of(cards)] for part in self._parts]))

    def part_for_update(self, answers: int) -> History:
        """The cards answered lately, and others drawn to make about so many more answers."""
        if self.count <= 2 * answers:
            return self.history()
        random, drawn = np.random.default_rng(self.count), []
        for part in self._parts:  # a card is drawn by its first answer, so all have equal chances
            rows = random.integers(0, len(part), answers * len(part) // self.count)
            drawn.append(part.card[rows[part.first[rows]]])
        return self.history_of(np.union1d(np.concatenate(drawn), self._latest_cards))

    def _as_history(self, answers: Answers) -> History:
        starts, left_out = np.flatnonzero(answers.first), self.count - len(answers)
        return History(answers, starts, self._moved, self.disowned, left_out)


def _by_card(parts: Sequence[Answers]) -> Answers:
    answers = Answers.joined(parts)
    return answers[answers.card.argsort(kind="stable")]
