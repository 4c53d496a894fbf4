"""A person's samples: the answers that count. Adding some costs the same however many there are."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..scheduler.history.answers import Answers, History
from ..scheduler.history.trends import Trends
from ..scheduler.settings import Settings
from ..scheduler.table import Ints


class Samples:
    def __init__(self, history: History, settings: Settings, rollover_hour: int) -> None:
        self.settings, self.rollover_hour = settings, rollover_hour
        self.count, self.disowned = len(history.answers), history.disowned
        self.latest_id = history.latest_id
        self._merged, self._trends = history, Trends.of(history.answers)
        self._added: list[Answers] = []  # not yet in `_merged`
        self._not_in_trends: list[Answers] = []

    def add(self, answers: Answers) -> None:
        """Each is later than its card's answers so far."""
        self.count += len(answers)
        self.latest_id = int(answers.id.max(initial=self.latest_id))
        self._added.append(answers)
        self._not_in_trends.append(answers)

    def trends_on(self, day: int) -> Trends:
        """True up to that day. Trends leave out the day's own answers, so those can wait."""
        if any(len(part) and part.day.min() < day for part in self._not_in_trends):
            new, self._not_in_trends = Answers.joined(self._not_in_trends), []
            in_order = new.day.min() >= self._trends.last_day
            self._trends = (
                self._trends.extended(new) if in_order else Trends.of(self.history().answers)
            )
        return self._trends

    def history(self) -> History:
        if self._added:
            added, moved, self._added = Answers.joined(self._added), self._merged.moved, []
            unanswered = moved[~np.isin(moved.id, added.card)]
            self._merged = replace(self._part(self._merged.answers, added), moved=unanswered)
        return self._merged

    def history_of(self, cards: Ints) -> History:
        """Of these ascending ids only."""
        if len(self._added) > 1:
            self._added = [Answers.joined(self._added)]
        added = (part[np.isin(part.card, cards)] for part in self._added)
        return self._part(self._merged.answers[self._merged.rows_of(cards)], *added)

    def part_for_update(self, *, since: int, answers: int) -> History:
        """The cards answered after the id `since`, and others drawn to make about `answers`."""
        merged = self._merged
        if self.count <= answers or not len(merged.answers):
            return self.history()
        recent = [part.card[part.id > since] for part in self._added]
        if since < merged.latest_id:
            recent.append(merged.answers.card[merged.answers.id > since])
        cards = answers * len(merged.starts) // len(merged.answers) + 1
        drawn = merged.answers.card[np.random.default_rng(self.count).choice(merged.starts, cards)]
        return self.history_of(np.unique(np.concatenate([drawn, *recent])))

    def _part(self, *parts: Answers) -> History:
        answers = Answers.joined(parts)
        history = History.of(answers[answers.card.argsort(kind="stable")])
        return replace(history, disowned=self.disowned, left_out=self.count - len(answers))
