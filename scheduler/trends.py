"""How the learner has been doing lately, as known at the start of any day.

Today's answers are left out. So the figures, and with them a card's intervals, stay the same
all day, and undoing an answer cannot change them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .grades import BUTTONS, GRADES
from .history import Answers, Situation, log_duration
from .table import Bools, Floats, Ints, find

_USUAL_RECALL = 0.87
_USUAL_LOG_DURATION = 2.0  # about seven seconds
_PRIOR_ANSWERS = 20  # a short record is drawn toward a broader one by this many answers
_USUAL_PRESSES = np.array([2.0, 1.0, 8.0, 1.0])  # of each button, added to a learner's own
_DAYS = 1 << 21  # more than any study day's number


class _Tally:
    """Sums over a group's latest events before a day."""

    def __init__(self, group: Ints, day: Ints, values: Floats) -> None:
        """Events come oldest first, each with a row of `values`."""
        key = group * _DAYS + day
        order = np.argsort(key, kind="stable")
        self._keys = key[order]
        self._totals = np.zeros((len(key) + 1, values.shape[1]), np.result_type(values, np.int32))
        np.cumsum(values[order], axis=0, out=self._totals[1:])

    def latest(self, count: int, group: Ints, day: Ints) -> Floats:
        """[query, value]"""
        end = self._keys.searchsorted(group * _DAYS + day)
        start = np.maximum(self._keys.searchsorted(group * _DAYS), end - count)
        sums: Floats = self._totals[end] - self._totals[start]
        return sums


def _one_hot(outcome: Ints, outcomes: int) -> Bools:
    flags: Bools = outcome[:, None] == np.arange(outcomes)
    return flags


@dataclass(frozen=True)
class Standing:
    """The learner's trends at some answers."""

    overall: Floats  # recall
    recent: Floats
    in_deck: Floats
    usual_log_duration: Floats
    grade_share: Floats  # for some people, Hard is the ordinary pass


class Trends:
    def __init__(self, answers: Answers) -> None:
        order = np.argsort(answers.id, kind="stable")
        tests, timed = order[answers.is_test[order]], order[answers.seconds[order] > 0]
        day, passed = answers.day[tests], _one_hot(answers.passed[tests], 2)
        self._decks, deck = np.unique(answers.deck[tests], return_inverse=True)
        self._deck_recall = _Tally(deck, day, passed)
        buttons = _one_hot(answers.button[tests], len(BUTTONS))
        self._next_button = _Tally(answers.last_button[tests], day, buttons)

        # The rest change only after a day of study, and are worked out once for each.
        self._study_days = np.unique(answers.day)
        days = np.append(self._study_days, _DAYS - 1)
        everyone = np.zeros_like(days)
        recall = _Tally(np.zeros_like(day), day, passed)
        self._overall = _recall(recall.latest(1000, everyone, days), _USUAL_RECALL)
        self._recent = _recall(recall.latest(100, everyone, days), self._overall)

        values = np.column_stack([log_duration(answers.seconds[timed]), np.ones(len(timed))])
        durations = _Tally(np.zeros_like(timed), answers.day[timed], values)
        total, count = durations.latest(1000, everyone, days).T
        self._log_duration = (total + _USUAL_LOG_DURATION) / (count + 1)

        flags = _one_hot(answers.grade[order], len(GRADES))
        grades = _Tally(_occasion(answers)[order], answers.day[order], flags)
        counts = np.array([grades.latest(300, everyone + occasion, days) for occasion in range(3)])
        self._grade_share = (counts + 1) / (counts.sum(axis=2, keepdims=True) + 4)

    def at(self, situation: Situation, grade: Ints) -> Standing:
        day = self._study_days.searchsorted(situation.day)
        in_deck = self._deck_recall.latest(200, find(self._decks, situation.deck), situation.day)
        overall = self._overall[day]
        return Standing(
            overall=overall,
            recent=self._recent[day],
            in_deck=_recall(in_deck, overall),
            usual_log_duration=self._log_duration[day],
            grade_share=self._grade_share[_occasion(situation), day, grade],
        )

    def next_presses(self, pressed: Ints, day: Ints) -> Floats:
        """How often each button has followed these at the next review, [pressed, next]."""
        presses: Floats = self._next_button.latest(300, pressed, day) + _USUAL_PRESSES
        return presses


def _recall(counts: Ints, prior: Floats | float) -> Floats:
    failed, passed = counts.T
    recall: Floats = (passed + _PRIOR_ANSWERS * prior) / (failed + passed + _PRIOR_ANSWERS)
    return recall


def _occasion(situation: Situation) -> Ints:
    """0 at first sight, 1 at a review, 2 at a further answer on the same day."""
    return np.where(situation.gap > 0, 1, np.where(situation.first, 0, 2))
