"""What the calibrated network reads at an answer, besides its own memory."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...grades import IDEAL_GRADE, LOWEST_PASS
from ...history.card_state import CardState
from ...history.trends import Trends
from ...table import Floats, Ints, Table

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
COLUMN = {name: position for position, name in enumerate(SCALING)}
OF_THIS_ANSWER = slice(0, 7)
OF_THE_LEARNER = slice(10, None)


@dataclass(frozen=True, eq=False)
class Inputs(Table):
    scaled: Floats  # [answer, input]
    gap: Floats
    inherited: Floats  # the strength that a memory starts with: the interval of a card with no log
    pass_shares: Floats  # what the last input would be for each passing grade

    @classmethod
    def at(cls, state: CardState, grade: Ints, trends: Trends) -> Inputs:
        learner = trends.at(state)
        is_review = state.gap > 0
        failed = grade < LOWEST_PASS
        overall, recent, in_deck = _logit(
            np.array([learner.overall, learner.recent, learner.in_deck])
        )
        slower = state.log_seconds - state.timed * learner.usual_log_duration
        shares = np.log(learner.grade_shares) / 2 + 0.5
        columns = [
            failed,
            grade == LOWEST_PASS,
            grade > IDEAL_GRADE,
            state.first & ~is_review,
            is_review,
            scaled_gap(state.gap),
            np.log1p(state.reviews + is_review) - 1,
            np.log1p(state.lapses + (is_review & failed)),
            np.log1p(state.failures + failed),
            2 * slower / (state.timed + 1),
            overall - 2,
            recent - overall,
            in_deck - overall,
            shares[np.arange(len(grade)), grade],
        ]
        inherited = np.where(state.first, state.interval, 0.0)
        return cls(
            np.array(columns, float).T, state.gap.astype(float), inherited, shares[:, LOWEST_PASS:]
        )


def scaled_gap(gap: Floats) -> Floats:
    scaled: Floats = np.log1p(gap) / 2
    return scaled


def _logit(share: Floats) -> Floats:
    logit: Floats = np.log(share / (1 - share))
    return logit
