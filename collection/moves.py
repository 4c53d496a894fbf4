"""Proposes the moves of Postpone, Advance, an exam, and the way back to Anki's scheduler."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards, CardsToday, LastAnswers
from ..scheduler.history.log import Snapshot
from ..scheduler.intervals.due_day import days_in
from ..scheduler.intervals.hand_back import hand_back_targets
from ..scheduler.intervals.placing import Proposal, Targets, place
from ..scheduler.intervals.targets import advance_targets, exam_targets
from ..scheduler.intervals.tracker import CardTracker
from ..scheduler.intervals.workload import Workload
from ..scheduler.model import Model
from ..scheduler.simulation.backlog import CatchUp, Pace, catch_up
from ..scheduler.table import Bools
from .ankis_intervals import ankis_intervals
from .cards import read_cards
from .marker import own_answers
from .reschedule import in_deck, is_dated_by_hand, movable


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

    def hand_back(self, logged: Iterable[int] = (), progress: Progress = no_progress) -> Proposal:
        """Of the cards whose date MemAid set.

        `logged` are the answers that it scheduled on this computer, by their ids in the log. They
        tell of a card that had no room for the marker.
        """
        cards = self.cards
        last = self._last_answers()
        in_scope = self.in_scope & cards.in_review & ~is_dated_by_hand(cards, self.snapshot)
        moved = in_scope & (cards.unmoved_due > 0)
        answered = np.isin(cards.id, own_answers(self.col, cards.id[in_scope].tolist()))
        answered |= np.isin(last.at, list(logged)) & (cards.due == last.day + last.interval)
        answered &= in_scope & ~moved & (last.at > 0)

        intervals = np.where(moved, cards.unmoved_interval, 0)
        if answered.any():
            answers = self.history.answers[self.history.last_row_of(cards.id[answered])]
            intervals[answered] = ankis_intervals(
                self.col, cards[answered], answers, self.snapshot.log, progress
            )
        workload = self._workload()
        ours = moved | answered
        last, targets = hand_back_targets(cards, last, intervals, ours, workload)
        place(targets, workload)
        return Proposal(cards, last, targets, workload, handed_back=ours)

    def _chosen(self) -> Bools:
        chosen: Bools = self.in_scope & movable(self.cards, self.snapshot)
        return chosen

    def _tracker(self) -> CardTracker:
        return CardTracker.of(
            self.model.policy, self.model.predictor, self.history, self.cards, today=self.today
        )

    def _last_answers(self) -> LastAnswers:
        now = CardsToday.of(self.cards, self.history, self.today)
        return LastAnswers.of(self.cards, self.history, now)

    def _workload(self) -> Workload:
        return Workload(self.cards, self.today, days_in(self.model.settings.days_off))

    def _placed(self, targets: Targets) -> Proposal:
        workload = self._workload()
        workload.count_overdue_on_today()
        place(targets, workload)
        return Proposal(self.cards, self._last_answers(), targets, workload)
