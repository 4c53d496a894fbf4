"""A policy turns a network's output into a card's four intervals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from ..grades import BUTTONS, GOOD, LOWEST_PASS
from ..history.answers import History
from ..history.card_state import CardState
from ..history.cards import LONGEST_INTERVAL, USUAL_PACE, Cards
from ..history.trends import Trends
from ..networks.classic import Classic
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Floats, Ints, Table
from .due_day import Buttons
from .limits import Limits

_ANSWERS_AT_ONCE = 4096  # bounds memory, and how long other threads wait
# The buttons whose intervals each button's depends on, through the limits that keep them apart.
_BOUND_BY = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]], bool)


@dataclass(frozen=True, eq=False)
class Intervals(Table):
    """[card, button]"""

    network_days: Floats
    wanted: Floats  # by the policy
    days: Ints  # within the limits, before the due day is chosen
    shortest: Ints  # the limits, which the choice of day must keep too
    longest: Ints
    spacing: Floats  # [card]; as in `Limits`

    @classmethod
    def exactly(cls, days: Ints, shortest: Ints | int = 1) -> Intervals:
        """Those of another scheduler, for the choice of day."""
        ones = np.ones_like(days)
        return cls(
            1.0 * days,
            1.0 * days,
            days,
            ones * shortest,
            ones * LONGEST_INTERVAL,
            np.zeros(len(days)),
        )

    def buttons(self, day: Ints, cards: Cards) -> list[Buttons]:
        """What the choice of day needs of each card, answered on that day."""
        seed = cards.id % 1_000_003 + day
        columns = day, self.days, self.shortest, self.longest, cards.maximum, self.spacing, seed
        return list(map(Buttons, *(column.tolist() for column in columns)))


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
        limits, network_days = self.limits(state, cards), np.ones((len(cards), len(BUTTONS)))
        which, buttons = (network_days if pressed is None else _BOUND_BY[pressed]).nonzero()
        for first in range(0, len(which), _ANSWERS_AT_ONCE):
            card, button = (column[first : first + _ANSWERS_AT_ONCE] for column in (which, buttons))
            before, grade = state[card], self.grades[button]
            after = self.network.answer(memory[card], before, grade, self.trends)
            network_days[card, button] = self._network_days(
                after, before, grade=grade, base=limits.base[card], retention=cards.retention[card]
            )
        return self.within_limits(network_days, limits, cards.retention)

    def within_limits(self, network_days: Floats, limits: Limits, retention: Floats) -> Intervals:
        wanted = self._wanted(network_days, limits, retention)
        shortest, longest = limits.ranges(wanted, self.factors, self.grades >= LOWEST_PASS)
        days = np.clip(np.rint(wanted), shortest, longest).astype(np.int64)
        return Intervals(network_days, wanted, days, shortest, longest, limits.spacing)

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
