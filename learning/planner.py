"""Reads a collection once, and then plans for whichever minutes, exams and days off are tried."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from anki.collection import Collection

from ..collection.cards import read_cards
from ..collection.deck_limits import read_decks
from ..collection.exam_cards import coming_exams, covered_by, exam_bits
from ..collection.marker import dated_elsewhere
from ..collection.memaids_dates import is_dated_by_hand
from ..collection.presets import with_subdecks
from ..collection.searches import Scope, title_of
from ..collection.study_time import (
    answer_times,
    notes_answered_today,
    seconds_lately,
    seconds_studied_today,
    started_today,
)
from ..scheduler.errors import InputError, Progress, no_progress
from ..scheduler.model import Model
from ..scheduler.planning.plan import Plan, Wishes, plan, rescheduled_only
from ..scheduler.planning.proposal import Proposal
from ..scheduler.planning.situation import Situation
from ..scheduler.settings import Settings
from ..scheduler.table import Bools
from .log_follower import LogFollower
from .recall_cache import RecallCache


@dataclass(frozen=True)
class Rescheduling:
    scope: Scope = field(default_factory=Scope)
    answered_elsewhere_since: int | None = None  # in ms: only cards last answered without MemAid


@dataclass(frozen=True, eq=False)
class Planner:
    """For the thread that follows the log, and for as long as the collection stays as it is."""

    col: Collection
    situation: Situation
    _covered: dict[Scope, Bools] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        col: Collection,
        model: Model,
        follower: LogFollower,
        cache: RecallCache,
        progress: Progress = no_progress,
    ) -> Planner:
        settings = model.settings
        today = model.today()
        cards = read_cards(col, replace(settings, exams=()), today, progress)
        left_to_anki = np.isin(cards.deck, with_subdecks(col, settings.excluded_decks))
        situation = Situation(
            model=model,
            today=today,
            cards=cards,
            pasts=cache.pasts(cards, follower, model, progress),
            history_of=follower.samples.history_of,
            snapshot=follower.snapshot,
            is_ours=settings.enabled & ~left_to_anki,
            is_dated_by_hand=is_dated_by_hand(cards, follower.snapshot),
            times=answer_times(col, settings),
            seconds_studied=seconds_studied_today(col),
            seconds_lately=seconds_lately(col),
            has_sibling_today=np.isin(cards.note, notes_answered_today(col)),
            decks=read_decks(col, settings),
            started_today=np.flatnonzero(np.isin(cards.id, started_today(col).card)),
        )
        return cls(col, situation)

    def covered(self, scope: Scope) -> Bools:
        """By an exam. Raises `InputError` for a search that cannot be an exam's."""
        if scope not in self._covered:
            self._covered[scope] = covered_by(self.col, self.situation.cards, scope)
        return self._covered[scope]

    def exam_problems(self, settings: Settings) -> list[str]:
        problems = []
        for _, exam in coming_exams(settings, self.situation.today):
            try:
                self.covered(Scope.of_exam(exam))
            except InputError as error:
                problems.append(f"The exam “{title_of(self.col, exam)}”: {error}")
        return problems

    def wishes(self, settings: Settings, rescheduling: Rescheduling | None = None) -> Wishes:
        situation = self.situation
        bits = exam_bits(situation.cards, settings, situation.today, self.covered)
        return Wishes(settings, bits, self._chosen(rescheduling))

    def plan(
        self,
        settings: Settings,
        rescheduling: Rescheduling | None = None,
        progress: Progress = no_progress,
    ) -> Plan:
        return plan(self.situation, self.wishes(settings, rescheduling), progress)

    def proposal(self, made: Plan) -> Proposal:
        return Proposal(self.situation.cards, self.situation.pasts, made.due, made.delay)

    def after_sync(self, since: int, progress: Progress = no_progress) -> Proposal:
        """Reschedules the cards that were answered without MemAid and are not yet due."""
        situation = self.situation
        cards = situation.cards
        wishes = self.wishes(situation.model.settings, Rescheduling(Scope(), since))
        wishes = replace(wishes, rescheduled=wishes.rescheduled & (cards.due > situation.today))
        due = rescheduled_only(situation, wishes, progress)
        return Proposal(cards, situation.pasts, due, cards.delay * (due == cards.due))

    def _chosen(self, rescheduling: Rescheduling | None) -> Bools:
        cards = self.situation.cards
        if rescheduling is None:
            return np.zeros(len(cards), bool)
        chosen: Bools = rescheduling.scope.covers(self.col, cards) & cards.in_review
        if (since := rescheduling.answered_elsewhere_since) is not None:
            lately = self.situation.snapshot.past.after(since - 1)
            chosen &= np.isin(cards.id, lately.card[lately.is_answer])
            chosen &= np.isin(cards.id, dated_elsewhere(self.col, cards.id[chosen].tolist()))
        return chosen
