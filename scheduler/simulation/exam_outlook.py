"""What an exam's plan would reach, and what it would cost."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import History
from ..history.cards import Cards
from ..intervals.policy import Policy
from ..networks.calibrated.network import Calibrated
from .forecast import forecast


class ExamOutcome(NamedTuple):
    recall: float  # on the day, of the cards started by then
    minutes: float  # a day, until then
    reviews: float


def outcome_of(
    policy: Policy,
    predictor: Calibrated,
    history: History,
    cards: Cards,
    *,
    today: int,
    exam_day: int,
    new_cards_a_day: float,
    progress: Progress = no_progress,
) -> ExamOutcome:
    until = forecast(
        policy,
        predictor,
        history,
        cards,
        today=today,
        retentions=[float(np.median(cards.retention))],
        new_cards_a_day=new_cards_a_day,
        days=exam_day - today,
        progress=progress,
    )
    return ExamOutcome(
        until.remembered[0] / max(until.cards, 1), until.minutes.mean(), until.reviews.mean()
    )
