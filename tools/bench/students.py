"""Models of memory, and three habits with the buttons, for simulations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from memaid.scheduler.evaluation.fsrs import DEFAULT_PARAMETERS, Fsrs
from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.card_state import Day
from memaid.scheduler.simulation.simulator import draw_buttons
from memaid.scheduler.table import Bools, Floats, Ints

# The shares of Hard, Good and Easy among passes.
HABITS = {"two buttons": (0, 1, 0), "mixed": (0.22, 0.63, 0.15), "mostly Easy": (0.05, 0.2, 0.75)}
KNOWN_AT_FIRST_SIGHT = 0.7


class Memory(Protocol):
    def recall(self, cards: Ints, day: Day) -> Floats: ...

    def answer(self, cards: Ints, day: Day, button: Ints) -> None: ...


class FsrsMemory:
    """FSRS-6. Unless they are given, each parameter is about 15% away from its default."""

    def __init__(
        self, cards: int, random: np.random.Generator, parameters: Sequence[float] = ()
    ) -> None:
        varied = np.array(DEFAULT_PARAMETERS) * random.lognormal(0, 0.15, 21)
        varied[15] = min(varied[15], 1)
        varied[20] = max(varied[20], 0.1)
        self.model = Fsrs(parameters or varied.tolist(), cards)
        self.last_day = np.zeros(cards, np.int64)
        self._speed = np.ones(cards)

    def recall(self, cards: Ints, day: Day) -> Floats:
        return self.model.recall(cards, (day - self.last_day[cards]) * self._speed[cards])

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        self.model.answer(cards, (day - self.last_day[cards]) * self._speed[cards], button)
        self.last_day[cards] = day


class UnevenMemory(FsrsMemory):
    """FSRS-6, but time runs at each card's own speed, which no scheduler sees."""

    def __init__(
        self, cards: int, random: np.random.Generator, parameters: Sequence[float] = ()
    ) -> None:
        super().__init__(cards, random, parameters)
        self._speed = random.lognormal(0, 0.9, cards)


class ConfusedMemory(FsrsMemory):
    """FSRS-6 at half the speed, but a card can be mixed up with another however soon it comes.
    Cards differ in that, and each review makes it rarer."""

    def __init__(
        self, cards: int, random: np.random.Generator, parameters: Sequence[float] = ()
    ) -> None:
        super().__init__(cards, random, parameters)
        self._speed /= 2
        self._confusion = np.minimum(random.exponential(0.07, cards), 0.5)

    def recall(self, cards: Ints, day: Day) -> Floats:
        recall: Floats = (1 - self._confusion[cards]) * super().recall(cards, day)
        return recall

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        self._confusion[cards[day > self.last_day[cards]]] *= 0.9
        super().answer(cards, day, button)


class ExponentialMemory:
    """Recall halves with each half-life, so a late review costs far more than under a power law.
    A pass lengthens the half-life by a multiple of the time survived, which differs by card."""

    def __init__(self, cards: int, random: np.random.Generator) -> None:
        self._first = random.lognormal(np.log(15), 0.6, cards)
        self._gain = random.lognormal(np.log(9), 0.5, cards)
        self._half_life = self._first.copy()
        self._last_day = np.zeros(cards, np.int64)

    def recall(self, cards: Ints, day: Day) -> Floats:
        recall: Floats = 0.5 ** ((day - self._last_day[cards]) / self._half_life[cards])
        return recall

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        half_life = self._half_life[cards]
        gap = (day - self._last_day[cards]) * (self._last_day[cards] > 0)
        passed = half_life + self._gain[cards] * np.minimum(gap, half_life / 2)
        failed = np.sqrt(half_life * self._first[cards])
        self._half_life[cards] = np.where(button == AGAIN, failed, passed)
        self._last_day[cards] = day


class ActRMemory:
    """ACT-R with a spacing effect: each answer leaves a trace that fades by a power law, and
    fades faster the stronger the memory was then. Cards differ in a way that no scheduler sees."""

    _LEAST_DECAY = 0.177
    _DECAY_SCALE = 0.217
    _NOISE = 0.255
    _SECONDS_A_DAY = 2160  # time between sessions counts for less
    _SECONDS_A_STEP = 60

    def __init__(self, cards: int, random: np.random.Generator) -> None:
        self._threshold = random.normal(-1.4, 0.15, cards)
        self._traces = np.zeros(cards, np.int64)
        self._day, self._decay = np.zeros((2, cards, 8))

    def _strength(self, cards: Ints, day: Day) -> Floats:
        used = int(self._traces[cards].max(initial=0))
        days = np.reshape(day, (-1, 1)) - self._day[cards, :used]
        age = np.maximum(days * self._SECONDS_A_DAY, self._SECONDS_A_STEP)
        exists = np.arange(used) < self._traces[cards, None]
        strength: Floats = (age ** -self._decay[cards, :used] * exists).sum(axis=1)
        return strength

    def recall(self, cards: Ints, day: Day) -> Floats:
        activation = np.log(self._strength(cards, day) + 1e-9)
        recall: Floats = 1 / (1 + np.exp((self._threshold[cards] - activation) / self._NOISE))
        return recall

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        if self._traces.max() == self._day.shape[1]:
            self._day, self._decay = (np.hstack([a, 0 * a]) for a in (self._day, self._decay))
        decay = self._LEAST_DECAY + self._DECAY_SCALE * self._strength(cards, day)
        trace = cards, self._traces[cards]
        self._day[trace] = day
        self._decay[trace] = decay
        self._traces[cards] += 1


class HabitualStudent:
    def __init__(self, memory: Memory, habit: str, random: np.random.Generator) -> None:
        self.memory = memory
        self._passes = HABITS[habit]
        self._random = random

    def press(self, cards: Ints, day: Day, is_new: Bools) -> Ints:
        chance = np.where(is_new, KNOWN_AT_FIRST_SIGHT, self.memory.recall(cards, day))
        passing = 1 + draw_buttons(np.tile(self._passes, (len(cards), 1)), self._random)
        return np.where(self._random.random(len(cards)) < chance, passing, AGAIN)

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        self.memory.answer(cards, day, button)
