"""New due days, ready to be written. Cards go by their position in `cards`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..history.cards import Cards, LastAnswers
from ..table import Bools, Ints


@dataclass(frozen=True, eq=False)
class Proposal:
    cards: Cards  # as they were seen
    last: LastAnswers
    due: Ints
    delay: Ints  # as in `Cards`
    # In Hand Back, the cards that become Anki's, moved or not. `last` then has Anki's intervals.
    handed_back: Bools | None = None

    @cached_property
    def moving(self) -> Ints:
        return np.flatnonzero(self.due != self.cards.due)

    @property
    def written(self) -> Ints:
        if self.handed_back is not None:
            return np.flatnonzero(self.handed_back)
        return np.flatnonzero((self.due != self.cards.due) | (self.delay != self.cards.delay))
