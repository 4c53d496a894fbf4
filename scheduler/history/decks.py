"""The tree of decks, with the limits that Anki puts on each day's cards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..table import Bools, Floats, Ints, find, pick

HIGHEST_LIMIT = 9999
# The orders in which Anki gathers new cards, as it numbers them.
BY_DECK, LOWEST_POSITION, HIGHEST_POSITION, RANDOM_NOTES, RANDOM_CARDS, BY_DECK_AT_RANDOM = range(6)


@dataclass(frozen=True, eq=False)
class Decks:
    """A row for each deck but the filtered ones, in order of id. Counts include subdecks."""

    id: Ints
    names: list[str]
    parent: Ints  # its row, or -1
    new_cards: Ints  # a day. The deck's own limit wins over its preset's.
    reviews: Ints
    gathering: Ints
    counted_today: Ints  # new cards, by Anki, which a sync or Custom Study can change
    left_today: Ints  # the new cards that its limit would still let through without MemAid
    is_left_to_anki: Bools
    reviews_left: Ints  # today
    is_set_by_hand: Bools  # the person gave it a number for today
    current: int = -1  # the row of the deck that was last clicked
    reviews_cap_new_cards: bool = False
    limits_start_from_top: bool = False

    @classmethod
    def single(cls, new_cards: int = HIGHEST_LIMIT) -> Decks:
        """The deck of `Cards.unseen`."""
        return cls(
            id=np.array([0]),
            names=["Default"],
            parent=np.array([-1]),
            new_cards=np.array([new_cards]),
            reviews=np.array([HIGHEST_LIMIT]),
            gathering=np.array([BY_DECK]),
            counted_today=np.array([0]),
            left_today=np.array([new_cards]),
            is_left_to_anki=np.array([False]),
            reviews_left=np.array([HIGHEST_LIMIT]),
            is_set_by_hand=np.array([False]),
        )

    def __len__(self) -> int:
        return len(self.id)

    def on_a_later_day(self) -> Decks:
        return replace(
            self,
            counted_today=np.zeros(len(self), np.int64),
            left_today=self.new_cards,
            reviews_left=self.reviews,
            is_set_by_hand=np.zeros(len(self), bool),
        )

    @property
    def is_ours_today(self) -> Bools:
        """Whether the minutes decide its new cards."""
        return ~self.is_left_to_anki & ~self.and_below(self.is_set_by_hand)

    @cached_property
    def is_above_current(self) -> Bools:
        above = self.with_subdecks(1 * (np.arange(len(self)) == self.current)) > 0
        above[self.current] = False
        return above

    @cached_property
    def is_passed_over(self) -> Bools:
        """Whether the person clicks its subdecks, on which its limit on new cards has no hold."""
        has_subdecks = np.isin(np.arange(len(self)), self.parent)
        is_bypassed = self.is_above_current | has_subdecks & (self.new_cards == 0)
        passed_over: Bools = is_bypassed & ~self.is_set_by_hand & (not self.limits_start_from_top)
        return passed_over

    def new_cards_within(self, own: Floats, limits: Floats) -> Floats:
        """In all, if each deck at the top is studied, or its subdecks where it is passed over."""
        binds = ~self.is_passed_over.reshape(-1, *[1] * (limits.ndim - 1))
        totals = self.with_subdecks(np.minimum(own, limits), np.where(binds, limits, np.inf))
        in_all: Floats = totals[self.parent < 0].sum(axis=0)
        return in_all

    @cached_property
    def levels(self) -> list[Ints]:
        """The rows at each depth, from the top down."""
        depth = (self.rows_above(self.id) >= 0).sum(axis=0) - 1
        return [np.flatnonzero(depth == level) for level in range(depth.max(initial=0) + 1)]

    @cached_property
    def top(self) -> Ints:
        """The row of the deck at the top of each one's tree."""
        top: Ints = self.rows_above(self.id)[0]
        return top

    def rows_above(self, homes: Ints) -> Ints:
        """[depth, card]: the row of each deck from the top down to the card's own, then -1."""
        upward = [find(self.id, homes)]
        while ((parents := pick(self.parent, upward[-1], -1)) >= 0).any():
            upward.append(parents)
        rows = np.array(upward)
        height = (rows >= 0).sum(axis=0) - 1 - np.arange(len(rows))[:, None]
        return np.where(height >= 0, np.take_along_axis(rows, np.maximum(height, 0), 0), -1)

    def count(self, homes: Ints) -> Ints:
        """Of cards with these home decks, those in each deck itself."""
        rows = find(self.id, homes)
        return np.bincount(rows[rows >= 0], minlength=len(self))

    def count_by_day(self, homes: Ints, days: Ints, day_count: int) -> Ints:
        """[deck, day]. Days outside the range are left out."""
        rows = find(self.id, homes)
        counted = (rows >= 0) & (days >= 0) & (days < day_count)
        cells = np.bincount(rows[counted] * day_count + days[counted], None, len(self) * day_count)
        return cells.reshape(-1, day_count)

    def with_subdecks(self, own: Floats, limits: Floats | None = None) -> Floats:
        """Each deck's total, where none passes on more than its limit. Rows may hold many days."""
        totals = own.copy()
        for rows in reversed(self.levels):
            if limits is not None:
                totals[rows] = np.minimum(totals[rows], limits[rows])
            below = rows[self.parent[rows] >= 0]
            np.add.at(totals, self.parent[below], totals[below])
        return totals

    def and_below(self, flags: Bools) -> Bools:
        """The flagged decks and all their subdecks."""
        flags = flags.copy()
        for rows in self.levels[1:]:
            flags[rows] |= flags[self.parent[rows]]
        return flags


NO_LIMITS = Decks.single()
