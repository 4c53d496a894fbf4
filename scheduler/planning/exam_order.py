"""Whether Anki's order of new cards reaches those of the exams. A limit says only how many come."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..history.decks import BY_DECK, HIGHEST_POSITION, LOWEST_POSITION
from ..table import Bools, Ints, find
from .situation import Situation

_NO_EXAM = 1 << 30


@dataclass(frozen=True, eq=False)
class ExamOrder:
    """Arrays have an entry for each unseen card that MemAid schedules."""

    situation: Situation
    card: Ints  # its position in the situation
    deck: Ints  # the row of its home deck
    urgency: Ints  # the days until its first exam

    @classmethod
    def of(cls, situation: Situation, exam_days: Ints) -> ExamOrder:
        """`exam_days` are as in `Plan`."""
        deck = find(situation.decks.id, situation.cards.deck)
        card = np.flatnonzero(situation.is_unseen & situation.is_ours & (deck >= 0))
        urgency = np.where(exam_days[card] > 0, exam_days[card], _NO_EXAM)
        return cls(situation, card, deck[card], urgency)

    @cached_property
    def is_for_exam(self) -> Bools:
        return self.urgency < _NO_EXAM

    @cached_property
    def is_at_random(self) -> Bools:
        """By the preset of its deck or of the deck at the top, since either may be clicked."""
        decks = self.situation.decks
        in_order = np.isin(decks.gathering, (BY_DECK, LOWEST_POSITION, HIGHEST_POSITION))
        at_random: Bools = ~(in_order & in_order[decks.top])[self.deck]
        return at_random

    @property
    def goes_by_position(self) -> Bools:
        """For each deck, whether it takes the cards of its subdecks by position, all together."""
        return np.isin(self.situation.decks.gathering, (LOWEST_POSITION, HIGHEST_POSITION))

    @cached_property
    def is_behind_others(self) -> Bools:
        """Whether a card of its own deck may come first that has a later exam, or none."""
        return self._is_behind(self.urgency)

    @cached_property
    def comes_first(self) -> Bools:
        """Whether it is an exam's, and no card of its deck that is not may come before it."""
        return self.is_for_exam & ~self._is_behind(~self.is_for_exam)

    @cached_property
    def crowding_decks(self) -> Bools:
        """For each deck, whether cards of its own would take the place of an exam's below it."""
        decks = self.situation.decks
        first_other = np.full(len(decks), np.inf)
        np.minimum.at(first_other, self.deck[~self.is_for_exam], self._turn[~self.is_for_exam])
        last_below = np.full(len(decks), -np.inf)
        for rows in decks.rows_above(decks.id[self.deck[self.is_for_exam]]):
            is_above = (rows >= 0) & (rows != self.deck[self.is_for_exam])
            np.maximum.at(last_below, rows[is_above], self._turn[self.is_for_exam][is_above])
        has_both = np.isfinite(first_other) & np.isfinite(last_below)
        crowding: Bools = has_both & (~self.goes_by_position | (first_other <= last_below))
        return crowding

    @property
    def is_in_the_way(self) -> bool:
        return bool(self.is_behind_others.any() or self.crowding_decks.any())

    def positions(self) -> tuple[Ints, Ints]:
        """Ids of cards, and new positions that put each exam's first. Otherwise the order stays."""
        cards = self.situation.cards[self.card]
        tree = self.situation.decks.top[self.deck]
        position = cards.position.copy()
        for top in np.unique(tree[self.is_for_exam]).tolist():
            which = np.flatnonzero(tree == top)
            places = np.column_stack([self.urgency[which], self._turn[which]])
            place = np.unique(places, axis=0, return_inverse=True)[1].ravel()
            if self._is_descending[which[0]]:
                place = place.max() - place
            position[which] = max(position[which].min(), 0) + place
        changes = position != cards.position
        return cards.id[changes], position[changes]

    @cached_property
    def _is_descending(self) -> Bools:
        decks = self.situation.decks
        descending: Bools = decks.gathering[decks.top[self.deck]] == HIGHEST_POSITION
        return descending

    @cached_property
    def _turn(self) -> Ints:
        position = self.situation.cards.position[self.card]
        return np.where(self._is_descending, -position, position)

    def _is_behind(self, rank: Ints) -> Bools:
        """Of a card with a higher rank. Where positions are equal, that one is taken to lead."""
        rank = rank.astype(np.int64)
        order = np.lexsort((-rank, self._turn * ~self.is_at_random, self.deck))
        by_deck = self.deck[order] * 2 * _NO_EXAM + rank[order]
        behind = np.empty(len(order), bool)
        behind[order] = np.maximum.accumulate(by_deck) > by_deck
        return behind
