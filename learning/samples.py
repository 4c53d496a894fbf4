"""A person's samples: the answers that count."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from ..scheduler.history.answers import History
from ..scheduler.history.trends import Trends
from ..scheduler.settings import Settings
from ..scheduler.table import Ints


class Samples(ABC):
    """Only `history` may cost more as they grow."""

    settings: Settings
    rollover_hour: int
    count: int
    disowned: int  # as in `History`
    latest_id: int

    @abstractmethod
    def trends_on(self, day: int) -> Trends:
        """True up to that day. Trends leave out the day's own answers, so those can wait."""

    @abstractmethod
    def history(self) -> History: ...

    @abstractmethod
    def history_of(self, cards: Ints) -> History:
        """Of these ascending ids only."""

    @abstractmethod
    def latest_cards(self, answers: int) -> Ints:
        """The cards of the latest answers, so many at most. They may repeat."""

    @abstractmethod
    def _drawn_cards(self, share: float, random: np.random.Generator) -> Ints:
        """About this share of the cards, all with equal chances. They may repeat."""

    def part_for_update(self, *, latest: int, drawn: int) -> History:
        """The cards of the latest answers, and others drawn to make about so many more answers."""
        if self.count <= 2 * drawn:
            return self.history()
        others = self._drawn_cards(drawn / self.count, np.random.default_rng(self.count))
        return self.history_of(np.union1d(others, self.latest_cards(latest)))
