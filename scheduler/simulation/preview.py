"""The intervals of a typical card that is answered Good each time it is due."""

from __future__ import annotations

import numpy as np

from ..grades import GOOD
from ..history.card_state import CardState, Day
from ..history.cards import Cards
from ..history.reading import NO_HISTORY
from ..intervals.intervals import Intervals
from ..intervals.policy import Policy
from ..intervals.tracker import CardTracker
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Ints
from .simulator import Simulator


class _AlwaysGood:
    def press(self, cards: Ints, day: Day, is_new: Bools) -> Ints:
        return np.full(len(cards), GOOD)

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        """This student never forgets."""


def good_run(
    policy: Policy, predictor: Calibrated, *, today: int, retention: float, days: int
) -> Intervals:
    """A row for each of its first `days` of study: its graduation, then its reviews."""
    cards = Cards.unseen(np.zeros(1, np.int64), retention)
    card = np.zeros(1, np.int64)
    shown: list[Intervals] = []

    class Watched(CardTracker):
        def intervals(self, which: Ints, day: Day, pressed: Ints | None = None) -> Intervals:
            shown.append(super().intervals(which, day))
            return shown[-1]

    tracker = Watched(
        policy, predictor, cards=cards, as_left=CardState.unseen(1), history_of=lambda _: NO_HISTORY
    )
    simulator = Simulator(_AlwaysGood(), tracker, cards, None)
    simulator.study(today, new=card)
    for _ in range(days - 1):
        simulator.study(int(simulator.due[0]), new=card[:0])
    return Intervals.joined(shown)
