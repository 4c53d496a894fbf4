"""How the learner has been doing lately, as known at the start of any day.

Today's answers are left out. So the figures, and with them a card's intervals, stay the same
all day, and undoing an answer cannot change them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .grades import BUTTONS, GRADES
from .history import Answers, Situation
from .table import Floats, Ints, find

_USUAL_RECALL = 0.87
_PRIOR_ANSWERS = 20  # a short record is drawn toward a broader one by this many answers
_USUAL_PRESSES = np.array([2.0, 1.0, 8.0, 1.0])  # of each button, added to a learner's own
_DAYS = 1 << 21  # more than any study day's number


class _Tally:
    """How often each outcome occurred among a group's latest events before a day."""

    def __init__(self, group: Ints, day: Ints, outcome: Ints, outcomes: int) -> None:
        """Events come oldest first."""
        key = group * _DAYS + day
        order = np.argsort(key, kind="stable")
        self._keys = key[order]
        self._totals = np.zeros((len(key) + 1, outcomes), np.int32)
        self._totals[np.arange(1, len(key) + 1), outcome[order]] = 1
        np.cumsum(self._totals, axis=0, out=self._totals)

    def latest(self, count: int, group: Ints, day: Ints) -> Ints:
        """[query, outcome]"""
        end = self._keys.searchsorted(group * _DAYS + day)
        start = np.maximum(self._keys.searchsorted(group * _DAYS), end - count)
        counts: Ints = self._totals[end] - self._totals[start]
        return counts


@dataclass(frozen=True)
class Recall:
    overall: Floats
    recent: Floats
    in_deck: Floats


class Trends:
    def __init__(self, answers: Answers) -> None:
        order = np.argsort(answers.id, kind="stable")
        tests = order[answers.is_test[order]]
        day, passed = answers.day[tests], answers.passed[tests].astype(np.int64)
        self._decks, deck = np.unique(answers.deck[tests], return_inverse=True)
        self._recall = _Tally(np.zeros_like(day), day, passed, 2)
        self._deck_recall = _Tally(deck, day, passed, 2)
        self._next_button = _Tally(
            answers.last_button[tests], day, answers.button[tests], len(BUTTONS)
        )
        self._grades = _Tally(
            _occasion(answers)[order], answers.day[order], answers.grade[order], len(GRADES)
        )

    def recall(self, day: Ints, deck: Ints) -> Recall:
        def share(counts: Ints, prior: Floats | float) -> Floats:
            passed: Floats = counts[:, 1] + _PRIOR_ANSWERS * prior
            return passed / (counts[:, 0] + counts[:, 1] + _PRIOR_ANSWERS)

        everyone = np.zeros_like(day)
        overall = share(self._recall.latest(1000, everyone, day), _USUAL_RECALL)
        return Recall(
            overall=overall,
            recent=share(self._recall.latest(100, everyone, day), overall),
            in_deck=share(self._deck_recall.latest(200, find(self._decks, deck), day), overall),
        )

    def grade_share(self, situation: Situation, grade: Ints) -> Floats:
        """How usual this grade is for this learner. For some, Hard is the ordinary pass."""
        counts = self._grades.latest(300, _occasion(situation), situation.day)
        share: Floats = (counts[np.arange(len(grade)), grade] + 1) / (counts.sum(axis=1) + 4)
        return share

    def next_presses(self, day: int) -> Floats:
        """How often each button follows each at the next review, [pressed, next]."""
        pressed = np.arange(len(BUTTONS))
        return self._next_button.latest(300, pressed, np.full_like(pressed, day)) + _USUAL_PRESSES


def _occasion(situation: Situation) -> Ints:
    """0 at first sight, 1 at a review, 2 at a further answer on the same day."""
    return np.where(situation.gap > 0, 1, np.where(situation.first, 0, 2))
