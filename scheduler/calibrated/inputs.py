"""What the calibrated network reads at an answer, besides its own memory."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..grades import IDEAL_GRADE, LOWEST_PASS
from ..history import Situation
from ..table import Floats, Ints, Table
from ..trends import Trends

SCALING = {
    "failed": "grade <= 2",
    "hard": "grade == 3",
    "easy": "grade == 5",
    "first_sight": "first and gap == 0",
    "after_gap": "gap > 0",
    "elapsed": "ln(1 + gap) / 2",
    "repetitions": "ln(1 + reviews) - 1",
    "lapses": "ln(1 + lapses)",
    "failures": "ln(1 + failures)",
    "slowness": "2 * (log_seconds - timed * usual) / (timed + 1)",
    "overall_recall": "logit(overall) - 2",
    "recent_recall": "logit(recent) - logit(overall)",
    "deck_recall": "logit(in_deck) - logit(overall)",
    "grade_share": "ln(grade_share) / 2 + 0.5",
}
OF_THIS_ANSWER = slice(0, 7)
OF_THE_LEARNER = slice(10, None)


@dataclass(frozen=True, eq=False)
class Inputs(Table):
    scaled: Floats  # [answer, input]
    gap: Floats
    inherited: Floats  # the strength that a memory starts with: the interval of a card with no log

    @classmethod
    def at(cls, situation: Situation, grade: Ints, trends: Trends) -> Inputs:
        after, usual = situation.after(grade), trends.usual_log_duration(situation.day)
        recall = trends.recall(situation.day, situation.deck)
        overall = _logit(recall.overall)
        columns = [
            grade < LOWEST_PASS,
            grade == LOWEST_PASS,
            grade > IDEAL_GRADE,
            situation.first & (situation.gap == 0),
            situation.gap > 0,
            np.log1p(situation.gap) / 2,
            np.log1p(after.reviews) - 1,
            np.log1p(after.lapses),
            np.log1p(after.failures),
            2 * (situation.log_seconds - situation.timed * usual) / (situation.timed + 1),
            overall - 2,
            _logit(recall.recent) - overall,
            _logit(recall.in_deck) - overall,
            np.log(trends.grade_share(situation, grade)) / 2 + 0.5,
        ]
        return cls(
            np.array(columns).T, situation.gap * 1.0, situation.interval * situation.first * 1.0
        )


def _logit(share: Floats) -> Floats:
    logit: Floats = np.log(share / (1 - share))
    return logit
