"""How the learner has been doing lately, as known at the start of any day.

Today's answers are left out. So the figures, and with them a card's intervals, stay the same
all day, and undoing an answer cannot change them.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..grades import GRADES, LOWEST_PASS
from ..table import Bools, Floats, Ints
from .answers import Answers
from .card_state import CardState, log_duration
from .moving_sums import MovingSums

_USUAL_RECALL = 0.87
_USUAL_LOG_DURATION = 2.0  # about seven seconds
_ALL_GRADES = np.ones((len(GRADES), 1))  # a product with it sums a short axis quickly
_ANSWERS_AT_ONCE = 50_000  # bounds memory
_PRIOR_ANSWERS = 20  # a short record is drawn toward a broader one by this many answers


@dataclass(frozen=True)
class TrendValues:
    """The learner's trends at some answers."""

    overall: Floats  # recall
    recent: Floats
    in_deck: Floats
    usual_log_duration: Floats
    grade_shares: Floats  # [answer, grade]; for some people, Hard is the ordinary pass


@dataclass(frozen=True)
class Trends:
    overall: MovingSums = field(default=MovingSums.empty(size=1000, width=2))
    recent: MovingSums = field(default=MovingSums.empty(size=100, width=2))
    by_deck: MovingSums = field(default=MovingSums.empty(size=200, width=2))
    durations: MovingSums = field(default=MovingSums.empty(size=1000, width=2))
    grades: MovingSums = field(default=MovingSums.empty(size=300, width=len(GRADES)))
    last_day: int = 0

    @property
    def has_answers(self) -> bool:
        return len(self.grades.keys) > 1

    @classmethod
    def of(cls, answers: Answers) -> Trends:
        return cls().extended(answers)

    def extended(self, answers: Answers, rows: Ints | None = None) -> Trends:
        """With more answers, or these rows of them, none from before `last_day`."""
        rows = np.arange(len(answers)) if rows is None else rows
        rows = rows[answers.id[rows].argsort(kind="stable")]
        for first in range(0, len(rows), _ANSWERS_AT_ONCE):
            self = self._with(answers, rows[first : first + _ANSWERS_AT_ONCE])
        return self

    def _with(self, answers: Answers, order: Ints) -> Trends:
        day, deck, grade, seconds, first, follows, gap = (
            getattr(answers, name)[order]
            for name in ("day", "deck", "grade", "seconds", "first", "follows", "gap")
        )
        tests = follows & ~first
        timed = seconds > 0
        passed = _one_hot(grade[tests] >= LOWEST_PASS, 2)
        durations = np.column_stack([log_duration(seconds[timed]), np.ones(timed.sum())])
        return Trends(
            overall=self.overall.extended(day[tests], passed),
            recent=self.recent.extended(day[tests], passed),
            by_deck=self.by_deck.extended(day[tests], passed, deck[tests]),
            durations=self.durations.extended(day[timed], durations),
            grades=self.grades.extended(day, _one_hot(grade, len(GRADES)), _occasion(gap, first)),
            last_day=int(day.max(initial=self.last_day)),
        )

    def at(self, state: CardState) -> TrendValues:
        overall = _recall(self.overall.before(state.day), _USUAL_RECALL)
        durations = self.durations.before(state.day)
        grades = self.grades.before(state.day, _occasion(state.gap, state.first))
        return TrendValues(
            overall=overall,
            recent=_recall(self.recent.before(state.day), overall),
            in_deck=_recall(self.by_deck.before(state.day, state.deck), overall),
            usual_log_duration=(durations[:, 0] + _USUAL_LOG_DURATION) / (durations[:, 1] + 1),
            grade_shares=(grades + 1) / (grades @ _ALL_GRADES + 4),
        )


def _one_hot(outcome: Ints, outcomes: int) -> Bools:
    flags: Bools = outcome[:, None] == np.arange(outcomes)
    return flags


def _recall(counts: Floats, prior: Floats | float) -> Floats:
    failed = counts[:, 0]
    passed = counts[:, 1]
    recall: Floats = (passed + _PRIOR_ANSWERS * prior) / (failed + passed + _PRIOR_ANSWERS)
    return recall


def _occasion(gap: Ints, first: Bools) -> Ints:
    """0 at first sight, 1 at a review, 2 at a further answer on the same day."""
    return np.where(gap > 0, 1, 2 - 2 * first)
