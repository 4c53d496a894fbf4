"""The network and FSRS for the quick simulation, where each card is on a day of its own."""

from __future__ import annotations

from copy import deepcopy

import numpy as np

from memaid.scheduler.evaluation.fsrs import Fsrs
from memaid.scheduler.history.card_state import CardState, Day
from memaid.scheduler.history.cards import LONGEST_INTERVAL, Cards
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.calibrated_policy import CalibratedPolicy
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.networks.network import Memory
from memaid.scheduler.settings import Settings
from memaid.scheduler.table import Floats, Ints

_GRADES = np.array(Settings().button_grades)


class NetworkMemory:
    """Follows cards through the network. Each reads the trends of the day in its `state`."""

    def __init__(
        self, network: Calibrated, trends: Trends, *, memory: Memory, state: CardState, last: Ints
    ) -> None:
        self.network = network
        self.trends = trends
        self.memory = memory
        self.state = state
        self._last = last

    def copy(self) -> NetworkMemory:
        memory, state, last = deepcopy((self.memory, self.state, self._last))
        return NetworkMemory(self.network, self.trends, memory=memory, state=state, last=last)

    def on(self, cards: Ints, day: Day) -> CardState:
        return self.state[cards].with_columns(gap=day - self._last[cards])

    def recall(self, cards: Ints, day: Day) -> Floats:
        return self.network.recall(self.memory[cards], day - self._last[cards])

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints | None = None) -> None:
        state = self.on(cards, day)
        grade = _GRADES[button]
        self.memory[cards] = self.network.answer(self.memory[cards], state, grade, self.trends)
        self.state.put(cards, state.after(grade, 0 * cards if given is None else given))
        self._last[cards] = day


class RuleScheduler:
    def __init__(self, policy: CalibratedPolicy, followed: NetworkMemory, retention: float) -> None:
        self._policy = policy
        self._followed = followed.copy()
        self._cards = Cards.unseen(np.arange(len(followed.state)), retention)

    def days(self, cards: Ints, day: Ints, button: Ints) -> Ints:
        state = self._followed.on(cards, day)
        memory = self._followed.memory[cards]
        days = self._policy.intervals(memory, state, self._cards[cards], button).days
        return days[np.arange(len(cards)), button]

    def answer(self, cards: Ints, day: Ints, button: Ints, given: Ints) -> None:
        self._followed.answer(cards, day, button, given)
        self._cards.pace[cards] = self._policy.pace(self._cards.retention[cards])


class FsrsScheduler:
    def __init__(self, model: Fsrs, last: Ints, retention: float) -> None:
        self._model = deepcopy(model)
        self._last = last.copy()
        self._retention = retention

    def days(self, cards: Ints, day: Ints, button: Ints) -> Ints:
        after = deepcopy(self._model)
        after.answer(cards, day - self._last[cards], button)
        days: Ints = np.rint(after.days_until(cards, self._retention)).clip(1, LONGEST_INTERVAL)
        return days

    def answer(self, cards: Ints, day: Ints, button: Ints, given: Ints) -> None:
        self._model.answer(cards, day - self._last[cards], button)
        self._last[cards] = day
