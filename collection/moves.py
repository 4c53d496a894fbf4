"""Proposes the moves of Postpone, Advance, an exam, and the way back to Anki's scheduler."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards, CardsToday
from ..scheduler.history.log import Snapshot
from ..scheduler.intervals.due_day import days_in, fuzz_range
from ..scheduler.intervals.placing import Proposal, Targets, place
from ..scheduler.intervals.targets import advance_targets, exam_targets, on_days
from ..scheduler.intervals.tracker import CardTracker
from ..scheduler.intervals.workload import Workload
from ..scheduler.model import Model
from ..scheduler.simulation.backlog import CatchUp, Pace, catch_up
from ..scheduler.table import Bools
from .ankis_intervals import ankis_intervals
from .cards import read_cards
from .reschedule import in_deck, movable


@dataclass(frozen=True)
class Mover:
    """All of a collection's cards, since all add to the load, and those of one deck."""

    col: Collection
    model: Model
    history: History
    snapshot: Snapshot
    cards: Cards
    in_scope: Bools
    today: int

    @classmethod
    def read(
        cls,
        col: Collection,
        model: Model,
        history: History,
        snapshot: Snapshot,
        *,
        deck: int | None,
        progress: Progress = no_progress,
    ) -> Mover:
        cards = read_cards(col, model.settings, today := model.today(), progress)
        return cls(
            col, model, history, snapshot, cards, in_deck(col, cards, model.settings, deck), today
        )

    def postpone(self, pace: Pace, progress: Progress = no_progress) -> tuple[Proposal, CatchUp]:
        plan = catch_up(
            self._tracker(),
            self.history,
            in_scope=self.in_scope,
            movable=self._chosen(),
            today=self.today,
            pace=pace,
            progress=progress,
        )
        return self._placed(plan.targets), plan

    def advance(self, count: int) -> Proposal:
        return self._placed(
            advance_targets(self._tracker(), chosen=self._chosen(), today=self.today, count=count)
        )

    def for_exams(self) -> Proposal:
        return self._placed(exam_targets(self._tracker(), chosen=self._chosen(), today=self.today))

    def hand_back(self, *, since: int, progress: Progress = no_progress) -> Proposal:
        """`since` is when MemAid was installed. Anki's date may lie in the past."""
        rows = CardsToday.of(self.cards, self.history, self.today).last_rows
        if not len(which := np.flatnonzero(self._chosen() & (rows >= 0))):
            return self._placed(on_days(0, which, self.today, self.today))
        last, cards = self.history.answers[rows[which]], self.cards[which]
        days = ankis_intervals(
            self.col, cards, last, self.snapshot.log, since=since, progress=progress
        )
        # A date that Anki gave, or that lies within its fuzz, stays.
        low, high = np.transpose([fuzz_range(interval) for interval in days.tolist()])
        given = cards.due - last.day
        off = (given != days) & ((given < low) | (given > high) | (last.id < since))
        return self._placed(on_days(len(which), which[off], (last.day + days)[off], self.today))

    def _chosen(self) -> Bools:
        chosen: Bools = self.in_scope & movable(self.cards, self.snapshot)
        return chosen

    def _tracker(self) -> CardTracker:
        return CardTracker.of(
            self.model.policy, self.model.predictor, self.history, self.cards, today=self.today
        )

    def _placed(self, targets: Targets) -> Proposal:
        workload = Workload(self.cards, self.today, days_in(self.model.settings.days_off))
        workload.count_overdue_on_today()
        return place(self.cards, targets, workload)
