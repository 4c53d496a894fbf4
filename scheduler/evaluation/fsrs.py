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
_STARTING_EASE = 2.5
_FSRS_5_DECAY = 0.5


def as_version_6(parameters: Sequence[float]) -> list[float]:
    """Those of FSRS 4.5 or 5, or none, as Anki fills them in."""
    w = list(parameters or DEFAULT_PARAMETERS)
    if len(w) == 17:
        w[4] += 2 * w[5]
        w[5] = float(np.log(3 * w[5] + 1)) / 3
        w[6] += 0.5
        w += [0.0, 0.0]
    if len(w) == 19:
        w += [0.0, _FSRS_5_DECAY]
    return w


class Fsrs:
    """Follows some cards. The parameters go by the numbers that FSRS gives them.

    They are the same for all cards, or else [card, parameter].
    """

    def __init__(self, parameters: Sequence[float] | Floats, cards: int) -> None:
        self.w = np.array(parameters).T
        self.stability, self.difficulty = np.zeros((2, cards))  # 0 until first seen

    def _parameters_of(self, cards: Ints) -> Floats:
        return self.w if self.w.ndim == 1 else self.w[:, cards]

    def _curve_of(self, cards: Ints) -> tuple[Floats, Floats]:
        """Its decay, and the scale that makes recall 90% after as many days as the stability."""
        decay = self.w[20] if self.w.ndim == 1 else self.w[20, cards]
        return decay, 0.9 ** (-1 / decay) - 1

    def recall(self, cards: Ints, days: Floats) -> Floats:
        decay, scale = self._curve_of(cards)
        stability = np.maximum(self.stability[cards], 0.001)
        recall: Floats = (1 + scale * days / stability) ** -decay
        return recall

    def days_until(self, cards: Ints, retention: Floats | float) -> Floats:
        decay, scale = self._curve_of(cards)
        days: Floats = self.stability[cards] * (retention ** (-1 / decay) - 1) / scale
        return days

    def assume(self, cards: Ints, interval: Ints) -> None:
        """Where a log is missing, as Anki does: the interval was right for 90% recall."""
        w = self._parameters_of(cards)
        growth = np.exp(w[8]) * interval ** -w[9] * np.expm1(0.1 * w[10])
        self.stability[cards] = interval
        self.difficulty[cards] = (11 - (_STARTING_EASE - 1) / growth).clip(1, 10)

    def intervals(self, cards: Ints, days: Ints, retention: Floats | float) -> Ints:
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
        w = self._parameters_of(cards)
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
        self.stability[cards] = np.where(is_new, np.choose(button, w[:4]), later).clip(0.001, 36500)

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
        starts_late = answers.first & (answers.interval > 0) & (answers.given > 0)
        chances = np.empty(len(answers))
        for step in packing.steps:
            rows = packing.rows[step]
            cards = packing.card[step]
            chances[rows] = self.recall(cards, answers.gap[rows])
            self.answer(cards, answers.gap[rows], button[rows])
            if (late := starts_late[rows]).any():
                self.assume(cards[late], answers.given[rows[late]])
        return chances


def buttons_for_fsrs(history: History) -> Ints:
    """FSRS takes only Again for a failure, so it is told of a Hard that means one."""
    return np.where(history.answers.passed, history.answers.button, AGAIN)


def predict(parameters: Sequence[float], history: History) -> Floats:
    """The chance of recall at every answer."""
    return Fsrs(parameters, len(history.starts)).follow(history)
