"""Every card's chance of recall. A card's answers are replayed only when its curve can differ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import Answers, History
from ..scheduler.history.cards import Cards, CardsToday
from ..scheduler.model import Model
from ..scheduler.networks.calibrated.network import Calibrated
from ..scheduler.networks.network import Memory
from ..scheduler.table import Bools, Floats, Ints, Table, find, pick

_CARDS_AT_ONCE = 5000
_MODULUS = 2**31 - 1  # sums of such checksums are exact as floats


@dataclass(frozen=True, eq=False)
class Recalls(Table):
    """The cards that have a chance of recall, in order of id."""

    card: Ints
    note: Ints
    deck: Ints  # the home deck
    gap: Ints  # study days since the last answer
    chance: Floats

    def by_item(self, *, notes: bool) -> tuple[Ints, Floats]:
        """Ascending ids of cards or notes, and their chances. A note has its weakest card's."""
        if not notes:
            return self.card, self.chance
        order = np.lexsort((self.chance, self.note))
        ids, first = np.unique(self.note[order], return_index=True)
        return ids, self.chance[order[first]]


class RecallCache:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._network: Calibrated | None = None
        self._cards: Ints = np.zeros(0, np.int64)
        self._card_sums: Floats = np.zeros(0)
        self._day_sums: Floats = np.zeros(0)
        self._memory: Memory = np.zeros((0, Calibrated.memory_width), np.float32)

    def recalls(
        self, cards: Cards, history: History, model: Model, progress: Progress = no_progress
    ) -> Recalls:
        """As `Model.recall` gives them."""
        now = CardsToday.of(cards, history, model.today())
        known = now.last_rows >= 0
        ids, gap = cards.id[known], now.state.gap[known]
        self._update(ids, now.last_rows[known], history, model, progress)
        chance = np.empty(len(ids))
        for first in range(0, len(ids), _CARDS_AT_ONCE):
            part = slice(first, first + _CARDS_AT_ONCE)
            chance[part] = model.predictor.recall(self._memory[part], gap[part])
        return Recalls(ids, cards.note[known], cards.deck[known], gap, chance)

    def _update(
        self, ids: Ints, rows: Ints, history: History, model: Model, progress: Progress
    ) -> None:
        network, answers = model.predictor, history.answers
        checksums = _checksums(answers)
        running = np.append(0, checksums.cumsum())
        card_sums = running[rows + 1] - running[history.start_of(rows)]
        day_sums = np.bincount(answers.day, checksums)

        kept = find(self._cards, ids)
        stale: Bools = pick(self._card_sums, kept, -1) != card_sums
        # Any card's answer enters the trends, and so the curves drawn on all later days.
        stale |= answers.day[rows] > _first_difference(self._day_sums, day_sums)
        stale |= not (self._network and network.remembers_like(self._network))

        memory, todo = pick(self._memory, kept), np.flatnonzero(stale)
        for first in range(0, len(todo), _CARDS_AT_ONCE):
            progress(first / len(todo))
            part = todo[first : first + _CARDS_AT_ONCE]
            memory[part] = network.remember(history, rows[part], model.trends)
        self._network, self._cards, self._memory = network, ids, memory
        self._card_sums, self._day_sums = card_sums, day_sums


def _checksums(answers: Answers) -> Ints:
    """Of all that the network and the trends read from each answer."""
    milliseconds = (1000 * answers.seconds).astype(np.int64)
    columns = (answers.deck, answers.day, answers.grade, answers.interval, answers.first)
    mixed: Ints = answers.id.copy()
    for column in (*columns, answers.in_review, milliseconds):
        mixed *= 1_000_003  # it may wrap around
        mixed += column
    return mixed % _MODULUS


def _first_difference(a: Floats, b: Floats) -> int:
    shared = min(len(a), len(b))
    return int(np.append(a[:shared] != b[:shared], True).argmax())
