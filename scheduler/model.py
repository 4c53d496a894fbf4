"""One person's networks, trends and settings: all that scheduling needs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .history.answers import History
from .history.cards import Cards, CardsToday
from .history.days import day_of, now_ms
from .history.trends import Trends
from .intervals.calibrated_policy import CalibratedPolicy
from .intervals.intervals import Intervals
from .intervals.policy import ClassicPolicy, Outcome, Policy
from .intervals.steps import StepCheck, check_steps
from .networks.calibrated.network import Calibrated
from .networks.network import Network
from .settings import Settings
from .table import Floats

POLICIES: dict[str, type[Policy]] = {"calibrated": CalibratedPolicy, "classic": ClassicPolicy}


@dataclass(frozen=True)
class Model:
    """It never changes, so any thread may hold it."""

    networks: Mapping[str, Network]
    trends: Trends
    settings: Settings
    rollover_hour: int

    @cached_property
    def policy(self) -> Policy:
        kind = self.settings.network
        return POLICIES[kind](self.networks[kind], self.settings, self.trends)

    @property
    def predictor(self) -> Calibrated:
        """Gives the chances of recall, whichever network gives the intervals."""
        network = self.networks[Calibrated.kind]
        assert isinstance(network, Calibrated)
        return network

    def switched_on(self) -> Model:
        """For what would happen, which can be asked while MemAid is off."""
        return replace(self, settings=replace(self.settings, enabled=True))

    def today(self) -> int:
        return day_of(now_ms(), self.rollover_hour)

    def intervals(self, cards: Cards, history: History, now: CardsToday) -> Intervals:
        return self.outcome(cards, history, now).intervals

    def outcome(self, cards: Cards, history: History, now: CardsToday) -> Outcome:
        memory = self.policy.network.remember(history, now.last_rows, self.trends)
        return self.policy.outcome(memory, now.state, cards)

    def step_check(self, cards: Cards, history: History, now: CardsToday) -> StepCheck:
        memory = self.predictor.remember(history, now.last_rows, self.trends)
        return check_steps(
            self.predictor, memory, now.state, cards, settings=self.settings, trends=self.trends
        )

    def recall(self, history: History, now: CardsToday) -> Floats:
        """NaN for a card whose log tells nothing."""
        known = now.last_rows >= 0
        chance = np.full(len(now.last_rows), np.nan)
        memory = self.predictor.remember(history, now.last_rows[known], self.trends)
        chance[known] = self.predictor.recall(memory, now.state.gap[known])
        return chance
