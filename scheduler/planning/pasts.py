"""What each card's log comes to: its last answer, and its forgetting curve since."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..history.answers import History
from ..history.cards import Cards, CardsToday, LastAnswers
from ..intervals.tracker import recall_without_log
from ..model import Model
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Floats, Ints

_CARDS_AT_ONCE = 5000


@dataclass(frozen=True, eq=False)
class Pasts(LastAnswers):
    """No move of a card changes its row."""

    known: Bools  # whether its log tells anything
    earned: Ints  # its interval as `CardState` has it
    curve: Floats  # [card, number]

    @classmethod
    def none(cls) -> Pasts:
        none = np.zeros(0, np.int64)
        curve = np.zeros((0, Calibrated.curve_width), np.float32)
        return cls(at=none, day=none, interval=none, known=none > 0, earned=none, curve=curve)

    @classmethod
    def replayed(cls, cards: Cards, history: History, model: Model, today: int) -> Pasts:
        now = CardsToday.of(cards, history, today)
        memory = model.predictor.remember(history, now.last_rows, model.trends)
        return cls(
            **vars(LastAnswers.of(cards, history, now)),
            known=now.last_rows >= 0,
            earned=now.as_left.interval,
            curve=model.predictor.curve_of(memory).astype(np.float32),
        )

    def recall_on(self, predictor: Calibrated, which: Ints, day: Ints | int) -> Floats:
        """If these cards are not reviewed before that day. It is 0 for an unseen card."""
        gap = np.maximum(day - self.day[which], 0)
        chance = recall_without_log(self.earned[which], gap)
        known = np.flatnonzero(self.known[which])
        for first in range(0, len(known), _CARDS_AT_ONCE):
            part = known[first : first + _CARDS_AT_ONCE]
            chance[part] = predictor.recall(self.curve[which[part]], gap[part])
        return chance
