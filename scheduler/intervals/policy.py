"""A policy turns a network's output into a card's four intervals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..grades import BUTTONS, LOWEST_PASS
from ..history.card_state import CardState
from ..history.cards import LONGEST_INTERVAL, Cards
from ..history.trends import Trends
from ..networks.calibrated.network import Calibrated
from ..networks.classic import Classic
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Floats, Ints, Table
from .due_day import Buttons
from .limits import Limits

_ANSWERS_AT_ONCE = 4096  # bounds memory, and how long other threads wait
# The buttons whose intervals each button's depends on, through the limit that keeps their order.
_BOUND_BY = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]], bool)


@dataclass(frozen=True, eq=False)
class Intervals(Table):
    """[card, button]"""

    network_days: Floats
    factor: Floats
    days: Ints  # within the limits, before the due day is chosen
    shortest: Ints  # the limits, which the choice of day must keep too
    longest: Ints

    @classmethod
    def exactly(cls, days: Ints, shortest: Ints | int = 1) -> Intervals:
        """Those of another scheduler, for the choice of day."""
        ones = np.ones_like(days)
        return cls(1.0 * days, 1.0 * ones, days, ones * shortest, ones * LONGEST_INTERVAL)

    @property
    def wanted(self) -> Floats:
        return self.network_days * self.factor

    def buttons(self, day: Ints, cards: Cards) -> list[Buttons]:
        """What the choice of day needs of each card, answered on that day."""
        columns = (
            day,
            self.days,
            self.shortest,
            self.longest,
            cards.maximum,
            cards.id % 1_000_003 + day,
        )
        return list(map(Buttons, *(column.tolist() for column in columns)))


@dataclass(frozen=True)
class Policy(ABC):
    aims_at_retention: ClassVar[bool]

    network: Network
    settings: Settings
    trends: Trends

    def intervals(
        self, memory: Memory, state: CardState, cards: Cards, pressed: Ints | None = None
    ) -> Intervals:
        """Given the button `pressed` on each card, only that button's figures mean anything."""
        needed = (
            np.ones((len(cards), len(BUTTONS)), bool) if pressed is None else _BOUND_BY[pressed]
        )
        network_days, factor = np.ones((2, *needed.shape))
        grades = np.array(self.settings.button_grades)
        which, buttons = needed.nonzero()
        for first in range(0, len(which), _ANSWERS_AT_ONCE):
            card, button = (column[first : first + _ANSWERS_AT_ONCE] for column in (which, buttons))
            after = self.network.answer(memory[card], state[card], grades[button], self.trends)
            network_days[card, button], factor[card, button] = self._days_and_factor(
                after, button, state.day[card], cards.retention[card]
            )
        limits = Limits.around(state, cards.maximum)
        return Intervals(network_days, factor, limits.apply(network_days * factor), *limits.range())

    @abstractmethod
    def _days_and_factor(
        self, after: Memory, button: Ints, day: Ints, retention: Floats
    ) -> tuple[Floats, Floats]: ...


class ClassicPolicy(Policy):
    """The network's output is the interval. The grade factors act through training."""

    aims_at_retention = False
    network: Classic

    def _days_and_factor(
        self, after: Memory, button: Ints, day: Ints, retention: Floats
    ) -> tuple[Floats, Floats]:
        return self.network.days(after), np.ones(len(after))


class CalibratedPolicy(Policy):
    """The day on which the curve meets the desired retention, times the expected factor of the
    next grade if the card is then recalled as desired."""

    aims_at_retention = True
    network: Calibrated

    def _days_and_factor(
        self, after: Memory, button: Ints, day: Ints, retention: Floats
    ) -> tuple[Floats, Floats]:
        grades, presses = (
            np.array(self.settings.button_grades),
            self.trends.next_presses(button, day),
        )
        factors, passing = np.array(self.settings.grade_factors)[grades], grades >= LOWEST_PASS
        if_passed = presses @ (factors * passing) / (presses @ passing)
        if_failed = presses @ (factors * ~passing) / (presses @ ~passing)
        expected = retention * if_passed + (1 - retention) * if_failed
        return self.network.days_until(after, retention), expected


POLICIES: dict[str, type[Policy]] = {"calibrated": CalibratedPolicy, "classic": ClassicPolicy}
