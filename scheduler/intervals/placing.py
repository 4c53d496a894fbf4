"""The second step of moving cards: giving each target a day. The first chooses the targets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..errors import Progress, no_progress
from ..history.cards import Cards, LastAnswers
from ..table import Bools, Ints, Table
from .due_day import DayRequest
from .workload import Workload


@dataclass(frozen=True)
class Targets:
    """Cards go by their position among all cards."""

    considered: int
    requests: dict[int, DayRequest]  # the cards that need another day
    backlog: Ints  # the cards whose day has passed, the most urgent first
    exam_days: Mapping[int, int] = field(default_factory=dict)  # of cards in the backlog


@dataclass(frozen=True, eq=False)
class Moves(Table):
    card: Ints  # positions among all cards
    due: Ints


@dataclass(frozen=True)
class Proposal:
    cards: Cards
    last: LastAnswers
    targets: Targets
    workload: Workload  # with all targets placed but the backlog
    # In Hand Back, the cards that become Anki's, moved or not. `last` then has Anki's intervals.
    handed_back: Bools | None = None

    @property
    def hands_back(self) -> bool:
        return self.handed_back is not None

    def due_days(self, period: int) -> Ints:
        """Of all cards, with the backlog spread over `period` days, or until its exams."""
        due = np.array(self.workload.due, np.int64)
        backlog = self.targets.backlog
        end = self.workload.today + period
        ends = np.minimum([self.targets.exam_days.get(card, end) for card in backlog.tolist()], end)
        for preset in np.unique(self.cards.preset[backlog]).tolist():
            calendar = self.workload.calendars[preset]
            in_preset = self.cards.preset[backlog] == preset
            taken: Counter[int] = Counter()
            for day in np.unique(ends[in_preset]).tolist():
                cards = backlog[in_preset & (ends == day)]
                due[cards] = days = calendar.spread(len(cards), day - calendar.today, taken)
                taken.update(days)
        return due

    def moves(self, period: int) -> Moves:
        due = self.due_days(period)
        changes = due != self.cards.due
        moved = np.flatnonzero(changes if self.handed_back is None else self.handed_back)
        return Moves(moved, due[moved])


def place(targets: Targets, workload: Workload, progress: Progress = no_progress) -> None:
    """All targets leave first, so that none is placed around another's old day."""
    for card in (*targets.requests, *targets.backlog.tolist()):
        workload.take_out(card)
    for done, (card, request) in enumerate(targets.requests.items()):
        if done % 2000 == 0:
            progress(done / len(targets.requests))
        workload.place(card, request)
