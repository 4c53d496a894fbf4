"""A policy turns a network's output into a card's four intervals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from ..grades import BUTTONS, GOOD, LOWEST_PASS
from ..history.answers import History
from ..history.card_state import CardState
from ..history.cards import USUAL_PACE, Cards
from ..history.trends import Trends
from ..networks.classic import Classic
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Floats, Ints, within
from .exams import FINAL_DAYS, Curve, before_exam, sitting
from .intervals import Intervals, seed_of
from .limits import Limits

STANDARD_ODDS = 0.9**-2 - 1
_ANSWERS_AT_ONCE = 4096  # bounds memory, and how long other threads wait
# The buttons whose intervals each button's depends on, through the limits that keep them apart.
_BOUND_BY = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]], bool)


@dataclass(frozen=True)
class Policy(ABC):
    aims_at_retention: ClassVar[bool]

    network: Network
    settings: Settings
    trends: Trends

    @cached_property
    def grades(self) -> Ints:
        return np.array(self.settings.button_grades)

    @cached_property
    def factors(self) -> Floats:
        """Each button's grade factor over that grade's default."""
        factors: Floats = np.divide(self.settings.grade_factors, Settings.grade_factors)[
            self.grades
        ]
        return factors

    def pace(self, retention: Floats) -> Ints:
        """How the settings scale Good's limits, in percent."""
        scale = self.factors[GOOD] * self._retention_scale(retention)
        pace: Ints = np.maximum(np.rint(USUAL_PACE * scale), 1).astype(np.int64)
        return pace

    def limits(self, state: CardState, cards: Cards) -> Limits:
        return Limits.around(state, cards, self.pace(cards.retention))

    def intervals(
        self, memory: Memory, state: CardState, cards: Cards, pressed: Ints | None = None
    ) -> Intervals:
        """Given the button `pressed` on each card, only that button's figures mean anything."""
        limits = self.limits(state, cards)
        network_days = np.ones((len(cards), len(BUTTONS)))
        needed = (
            network_days if pressed is None else _BOUND_BY[pressed] | (cards.exams > 0)[:, None]
        )
        which, buttons = needed.nonzero()
        for first in range(0, len(which), _ANSWERS_AT_ONCE):
            card, button = (column[first : first + _ANSWERS_AT_ONCE] for column in (which, buttons))
            before = state[card]
            grade = self.grades[button]
            after = self.network.answer(memory[card], before, grade, self.trends)
            network_days[card, button] = self._network_days(
                after, before, grade=grade, base=limits.base[card], retention=cards.retention[card]
            )
        intervals = self._within_limits(network_days, limits, cards.retention)
        for exam, covered in sitting(cards, self.settings.exams):
            remaining = exam.date.toordinal() - state.day
            which = np.flatnonzero(
                covered & (remaining > FINAL_DAYS) & ~intervals.uncut.any(axis=1)
            )
            for first in range(0, len(which), _ANSWERS_AT_ONCE):
                card = which[first : first + _ANSWERS_AT_ONCE]
                cut = before_exam(
                    intervals[card],
                    [self._curve(memory[card], state[card], grade) for grade in self.grades],
                    remaining=remaining[card],
                    wanted=np.full(len(card), exam.retention),
                    seed=seed_of(cards[card], state.day[card]),
                    passing=self.grades >= LOWEST_PASS,
                )
                intervals.put(card, cut)
        return intervals

    def _curve(self, memory: Memory, state: CardState, grade: int) -> Curve:
        after = self.network.answer(memory, state, np.full(len(state), grade), self.trends)
        return partial(self._recall, after)

    @abstractmethod
    def _recall(self, memory: Memory, days: Floats) -> Floats: ...

    def _within_limits(self, network_days: Floats, limits: Limits, retention: Floats) -> Intervals:
        wanted = self._wanted(network_days, limits, retention)
        shortest, longest = limits.ranges(wanted, self.factors, self.grades >= LOWEST_PASS)
        days = within(np.rint(wanted), shortest, longest).astype(np.int64)
        return Intervals(network_days, wanted, days, shortest, longest, 0 * days, limits.spacing)

    @abstractmethod
    def _network_days(
        self, after: Memory, before: CardState, *, grade: Ints, base: Floats, retention: Floats
    ) -> Floats:
        """What the network says of each answer."""

    def _wanted(self, network_days: Floats, limits: Limits, retention: Floats) -> Floats:
        return network_days

    def _retention_scale(self, retention: Floats) -> Floats:
        return np.ones(len(retention))

    def levelled(self, history: History, *, gradually: bool) -> Network:
        """The network, with whatever this policy fits to the person after training."""
        return self.network


class ClassicPolicy(Policy):
    """The network's output is the interval. The grade factors act through training."""

    aims_at_retention = False
    network: Classic

    def _network_days(
        self, after: Memory, before: CardState, *, grade: Ints, base: Floats, retention: Floats
    ) -> Floats:
        return self.network.days(after)

    def _recall(self, memory: Memory, days: Floats) -> Floats:
        """Classic draws no curve, so a standard one stands in, with 90% at its interval."""
        recall: Floats = (
            1 + STANDARD_ODDS * days / np.maximum(self.network.days(memory), 1)
        ) ** -0.5
        return recall
