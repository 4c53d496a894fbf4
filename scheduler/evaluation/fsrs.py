"""FSRS-6's published formulas, only to compare MemAid with."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..grades import AGAIN, EASY, GOOD, HARD
from ..history.answers import History
from ..history.cards import LONGEST_INTERVAL
from ..networks.calibrated.recurrence import Packing
from ..table import Floats, Ints

DEFAULT_PARAMETERS = (
    *(0.212, 1.2931, 2.3065, 8.2956, 6.4133, 0.8334, 3.0194, 0.001, 1.8722, 0.1666, 0.796),
    *(1.4835, 0.0614, 0.2629, 1.6483, 0.6014, 1.8729, 0.5425, 0.0912, 0.0658, 0.1542),
)


class Fsrs:
    """Follows some cards. The parameters go by the numbers that FSRS gives them."""

    def __init__(self, parameters: Sequence[float], cards: int) -> None:
        self.w = np.array(parameters)
        self.stability, self.difficulty = np.zeros((2, cards))  # 0 until first seen
        self._scale = 0.9 ** (-1 / self.w[20]) - 1

    def recall(self, cards: Ints, days: Floats) -> Floats:
        stability = np.maximum(self.stability[cards], 0.001)
        recall: Floats = (1 + self._scale * days / stability) ** -self.w[20]
        return recall

    def days_until(self, cards: Ints, retention: float) -> Floats:
        days: Floats = self.stability[cards] * (retention ** (-1 / self.w[20]) - 1) / self._scale
        return days

    def intervals(self, cards: Ints, days: Ints, retention: float) -> Ints:
        """[card, button], if answered so many days after the last answer."""
        before = (self.stability[cards], self.difficulty[cards])
        wanted = []
        for button in (AGAIN, HARD, GOOD, EASY):
            self.answer(cards, days, np.full(len(cards), button))
            wanted.append(self.days_until(cards, retention))
            self.stability[cards], self.difficulty[cards] = before
        whole: Ints = np.rint(wanted).T.clip(1, LONGEST_INTERVAL).astype(np.int64)
        return whole

    def answer(self, cards: Ints, days: Ints, button: Ints) -> None:
        w = self.w
        is_new = self.stability[cards] == 0
        forgotten = 1 - self.recall(cards, days)
        s = np.maximum(self.stability[cards], 0.001)
        d = np.maximum(self.difficulty[cards], 1)
        bonus = np.where(button == HARD, w[15], np.where(button == EASY, w[16], 1))
        passed = s * (
            1 + np.exp(w[8]) * (11 - d) * s ** -w[9] * np.expm1(w[10] * forgotten) * bonus
        )
        failed = w[11] * d ** -w[12] * ((s + 1) ** w[13] - 1) * np.exp(w[14] * forgotten)
        failed = np.minimum(failed, s / np.exp(w[17] * w[18]))
        same_day = np.exp(w[17] * (button - GOOD + w[18])) * s ** -w[19]
        same_day = s * np.where(button == AGAIN, same_day, np.maximum(same_day, 1))
        later = np.where(days == 0, same_day, np.where(button == AGAIN, failed, passed))
        self.stability[cards] = np.where(is_new, w[button], later).clip(0.001, 36500)

        def first_difficulty(pressed: Ints | int) -> Floats:
            difficulty: Floats = w[4] - np.exp(w[5] * pressed) + 1
            return difficulty

        moved = d - w[6] * (button - GOOD) * (10 - d) / 9
        reverted = w[7] * first_difficulty(EASY) + (1 - w[7]) * moved
        self.difficulty[cards] = np.where(is_new, first_difficulty(button), reverted).clip(1, 10)

    def follow(self, history: History) -> Floats:
        """Take in a history, whose memories are its first cards. Returns each answer's chance."""
        packing = Packing.of(history.starts, history.lengths)
        answers = history.answers
        button = buttons_for_fsrs(history)
        chances = np.empty(len(answers))
        for step in packing.steps:
            rows = packing.rows[step]
            cards = packing.card[step]
            chances[rows] = self.recall(cards, answers.gap[rows])
            self.answer(cards, answers.gap[rows], button[rows])
        return chances


def buttons_for_fsrs(history: History) -> Ints:
    """FSRS takes only Again for a failure, so it is told of a Hard that means one."""
    return np.where(history.answers.passed, history.answers.button, AGAIN)


def predict(parameters: Sequence[float], history: History) -> Floats:
    """The chance of recall at every answer."""
    return Fsrs(parameters, len(history.starts)).follow(history)
