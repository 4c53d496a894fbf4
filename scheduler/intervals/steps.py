"""Whether a card that is answered Good needs the learning or relearning steps that it has left.

The network knows days and not minutes. So it is asked about the end of the longest step, and about
tomorrow at the least: a card that would last that long can do without all of them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..grades import GOOD
from ..history.card_state import CardState
from ..history.cards import Cards
from ..history.trends import Trends
from ..networks.calibrated.network import Calibrated
from ..networks.network import Memory
from ..settings import Settings
from ..table import Bools, Floats, Ints, Table
from .exams import FINAL_DAYS, sitting
from .limits import LEARNING_STEP, RELEARNING_STEP


@dataclass(frozen=True, eq=False)
class StepCheck(Table):
    days: Ints  # the longest step, and at least 1
    recall: Floats  # so many days after Good
    lasts: Bools  # that is at least the desired retention
    short_for_exam: Bools  # and the exam is too near for the buttons to bring the card back

    def skips(self, good_days: Ints | int) -> Bools:
        """Not if an exam, days off or the maximum put Good before Again's or Hard's step."""
        skips: Bools = self.lasts & ~self.short_for_exam & (good_days >= self.days)
        return skips


def check_steps(
    predictor: Calibrated,
    memory: Memory,
    state: CardState,
    cards: Cards,
    *,
    settings: Settings,
    trends: Trends,
) -> StepCheck:
    """For cards that are not in review. `memory` is the predictor's, before the answer."""
    grade = np.full(len(cards), settings.button_grades[GOOD])
    after = predictor.answer(memory, state, grade, trends)
    is_relearning = state.interval > 0
    step = np.where(is_relearning, cards.steps[:, RELEARNING_STEP], cards.steps[:, LEARNING_STEP])
    days = np.maximum(step, 1)
    recall = predictor.recall(after, days)
    short_for_exam = np.zeros(len(cards), bool)
    for exam, covered in sitting(cards, settings.exams):
        remaining = exam.date.toordinal() - state.day
        near = covered & (remaining > 0) & (remaining <= FINAL_DAYS)
        if near.any():
            short_for_exam[near] |= predictor.recall(after[near], remaining[near]) < exam.retention
    return StepCheck(days, recall, recall >= cards.retention, short_for_exam)
