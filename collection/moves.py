"""Proposes the moves of Postpone, Advance, an exam, and the way back to Anki's scheduler."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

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
from ..scheduler.simulation.backlog import CatchUp, DailyWork, catch_up
from ..scheduler.table import Bools
from .ankis_intervals import ankis_intervals
from .cards import read_cards
from .memaids_dates import Trial, memaids_dates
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

    def postpone(
        self, daily_work: DailyWork, progress: Progress = no_progress
    ) -> tuple[Proposal, CatchUp]:
        plan = catch_up(
            self._tracker(),
            self.history,
            in_scope=self.in_scope,
            movable=self._chosen(),
            today=self.today,
            daily_work=daily_work,
            progress=progress,
        )
        return self._placed(plan.targets), plan

    def advance(self, count: int) -> Proposal:
        return self._placed(
            advance_targets(self._tracker(), chosen=self._chosen(), today=self.today, count=count)
        )

    def for_exams(self) -> Proposal:
        return self._placed(exam_targets(self._tracker(), chosen=self._chosen(), today=self.today))

    def hand_back(self, trial: Trial, progress: Progress = no_progress) -> Proposal:
        last = self._last_answers()
        dates = memaids_dates(self.col, self.cards, last, self.snapshot, self.in_scope, trial)
        intervals = dates.earlier_interval.copy()
        if (answered := dates.is_ours & (dates.earlier_due == 0)).any():
            answers = self.history.answers[self._now.last_rows[answered]]
            intervals[answered] = ankis_intervals(
                self.col, self.cards[answered], answers, self.snapshot.log, progress
            )
        workload = self._workload()
        targets = hand_back_targets(
            self.cards, last.day, intervals, dates.earlier_due, dates.is_ours, workload
        )
        place(targets, workload)
        # A card that gets a day within the fuzz has the interval that leads to it.
        is_fuzzed = answered & ~np.isin(np.arange(len(answered)), targets.backlog)
        intervals = np.where(is_fuzzed, np.array(workload.due) - last.day, intervals)
        last = last.with_columns(interval=intervals)
        return Proposal(self.cards, last, targets, workload, handed_back=dates.is_ours)

    def _chosen(self) -> Bools:
        chosen: Bools = self.in_scope & movable(self.cards, self.snapshot)
        return chosen

    @cached_property
    def _now(self) -> CardsToday:
        return CardsToday.of(self.cards, self.history, self.today)

    def _tracker(self) -> CardTracker:
        return CardTracker(
            self.model.policy,
            self.model.predictor,
            cards=self.cards,
            as_left=self._now.as_left,
            history_of=lambda _: self.history,
        )

    def _last_answers(self) -> LastAnswers:
        return LastAnswers.of(self.cards, self.history, self._now)

    def _workload(self) -> Workload:
        return Workload(self.cards, self.today, days_in(self.model.settings.days_off))

    def _placed(self, targets: Targets) -> Proposal:
        workload = self._workload()
        workload.count_overdue_on_today()
        place(targets, workload)
        return Proposal(self.cards, self._last_answers(), targets, workload)
