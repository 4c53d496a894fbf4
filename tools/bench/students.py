"""Three models of memory, and three habits with the buttons, for simulations."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from memaid.scheduler.evaluation.fsrs import DEFAULT_PARAMETERS, Fsrs
from memaid.scheduler.grades import AGAIN
from memaid.scheduler.simulation.simulator import draw_buttons
from memaid.scheduler.table import Bools, Floats, Ints

# The shares of Hard, Good and Easy among passes.
HABITS = {"two buttons": (0, 1, 0), "mixed": (0.22, 0.63, 0.15), "mostly Easy": (0.05, 0.2, 0.75)}
KNOWN_AT_FIRST_SIGHT = 0.7


class Memory(Protocol):
    def recall(self, cards: Ints, day: int) -> Floats: ...

    def answer(self, cards: Ints, day: int, button: Ints) -> None: ...


class FsrsMemory:
    """FSRS-6, each parameter about 15% away from its default."""

    def __init__(self, cards: int, random: np.random.Generator) -> None:
        parameters = np.array(DEFAULT_PARAMETERS) * random.lognormal(0, 0.15, 21)
        parameters[15] = min(parameters[15], 1)
        parameters[20] = max(parameters[20], 0.1)
        self.model = Fsrs(parameters.tolist(), cards)
        self._last_day = np.zeros(cards, np.int64)
        self._pace = np.ones(cards)

    def recall(self, cards: Ints, day: int) -> Floats:
        return self.model.recall(cards, (day - self._last_day[cards]) * self._pace[cards])

    def answer(self, cards: Ints, day: int, button: Ints) -> None:
        self.model.answer(cards, (day - self._last_day[cards]) * self._pace[cards], button)
        self._last_day[cards] = day


class UnevenMemory(FsrsMemory):
    """FSRS-6, but time runs at each card's own pace, which no scheduler sees."""

    def __init__(self, cards: int, random: np.random.Generator) -> None:
        super().__init__(cards, random)
        self._pace = random.lognormal(0, 0.9, cards)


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

    def _strength(self, cards: Ints, day: int) -> Floats:
        used = int(self._traces[cards].max(initial=0))
        age = np.maximum(
            (day - self._day[cards, :used]) * self._SECONDS_A_DAY, self._SECONDS_A_STEP
        )
        exists = np.arange(used) < self._traces[cards, None]
        strength: Floats = (age ** -self._decay[cards, :used] * exists).sum(axis=1)
        return strength

    def recall(self, cards: Ints, day: int) -> Floats:
        activation = np.log(self._strength(cards, day) + 1e-9)
        recall: Floats = 1 / (1 + np.exp((self._threshold[cards] - activation) / self._NOISE))
        return recall

    def answer(self, cards: Ints, day: int, button: Ints) -> None:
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

    def press(self, cards: Ints, day: int, is_new: Bools) -> Ints:
        chance = np.where(is_new, KNOWN_AT_FIRST_SIGHT, self.memory.recall(cards, day))
        passing = 1 + draw_buttons(np.tile(self._passes, (len(cards), 1)), self._random)
        return np.where(self._random.random(len(cards)) < chance, passing, AGAIN)

    def answer(self, cards: Ints, day: int, button: Ints) -> None:
        self.memory.answer(cards, day, button)
