"""The second step of moving cards: giving each target a day. The first chooses the targets."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import Progress, no_progress
from ..history.cards import Cards
from ..table import Ints, Table
from .due_day import DayRequest
from .workload import Workload


@dataclass(frozen=True)
class Targets:
    """Cards go by their position among all cards."""

    considered: int
    requests: dict[int, DayRequest]  # the cards that need another day
    backlog: Ints  # the cards whose day has passed, the most urgent first


@dataclass(frozen=True, eq=False)
class Moves(Table):
    card: Ints  # positions among all cards
    due: Ints


@dataclass(frozen=True)
class Proposal:
    cards: Cards
    targets: Targets
    workload: Workload  # with all targets placed but the backlog

    def due_days(self, period: int) -> Ints:
        """Of all cards, with the backlog spread over `period` days."""
        due, backlog = np.array(self.workload.due, np.int64), self.targets.backlog
        for preset in np.unique(self.cards.preset[backlog]).tolist():
            cards = backlog[self.cards.preset[backlog] == preset]
            due[cards] = self.workload.calendars[preset].spread(len(cards), period)
        return due

    def moves(self, period: int) -> Moves:
        due = self.due_days(period)
        moved = np.flatnonzero(due != self.cards.due)
        return Moves(moved, due[moved])


def place(
    cards: Cards, targets: Targets, workload: Workload, progress: Progress = no_progress
) -> Proposal:
    """All targets leave first, so that none is placed around another's old day."""
    for card in (*targets.requests, *targets.backlog.tolist()):
        workload.take_out(card)
    for done, (card, request) in enumerate(targets.requests.items()):
        if done % 2000 == 0:
            progress(done / len(targets.requests))
        workload.place(card, request)
    return Proposal(cards, targets, workload)
