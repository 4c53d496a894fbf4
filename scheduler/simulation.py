"""Cards that are answered day by day in imagination, with a real network following them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .grades import AGAIN, GOOD
from .history import Situation
from .network import Memory
from .planner import Plan, Planner
from .table import Bools, Floats, Ints


@dataclass
class Simulation:
    """The preset is Anki's default: after Again, or Good on a new card, a step comes that day."""

    planner: Planner
    memory: Memory
    cards: Situation  # each as it would stand on the day of its last answer
    retention: Floats
    maximum: Ints

    @classmethod
    def of_new_cards(cls, planner: Planner, count: int, retention: float) -> Simulation:
        cards = Situation.unseen(count)
        memory = np.zeros((count, planner.network.memory_width))
        return cls(planner, memory, cards, np.full(count, retention), np.full(count, 36500))

    def situation(self, cards: Ints, day: int) -> Situation:
        last = self.cards[cards]
        gap = np.where(last.first & (last.interval == 0), 0, day - last.day)
        return replace(last, day=np.full(len(cards), day), gap=gap)

    def plan(self, cards: Ints, day: int, pressed: Ints | None = None) -> Plan:
        now, retention = self.situation(cards, day), self.retention[cards]
        return self.planner.plan(self.memory[cards], now, retention, self.maximum[cards], pressed)

    def answer(self, cards: Ints, day: int, button: Ints, given: Ints) -> None:
        """`given` is 0 for a step."""
        now = self.situation(cards, day)
        grade = np.array(self.planner.settings.button_grades)[button]
        network, trends = self.planner.network, self.planner.trends
        self.memory[cards] = network.answer(self.memory[cards], now, grade, trends)
        interval = np.where(given > 0, given, now.interval)
        self.cards.put(cards, replace(now.after(grade), in_review=given > 0, interval=interval))


def needs_step(button: Ints, is_new: Bools) -> Bools:
    step: Bools = (button == AGAIN) | (is_new & (button <= GOOD))
    return step


def draw_buttons(shares: Floats, random: np.random.Generator) -> Ints:
    """One button per row of `shares`, which need not sum to one."""
    bounds = np.cumsum(shares, axis=1)
    buttons: Ints = (random.random(len(shares))[:, None] * bounds[:, -1:] >= bounds).sum(axis=1)
    return buttons


def ladder(planner: Planner, buttons: list[int], retention: float) -> Plan:
    """A row for each answer of a new card that gets these buttons, each on its due day."""
    simulation, card = Simulation.of_new_cards(planner, 1, retention), np.array([0])
    day, plans = planner.today, []
    for button in buttons:
        plans.append(simulation.plan(card, day))
        interval = plans[-1].days[:, button]
        simulation.answer(card, day, np.array([button]), interval)
        day += int(interval[0])
    return Plan.joined(plans)
