"""Anki's daily limits, for someone who studies each deck at the top of the deck list."""

from __future__ import annotations

import numpy as np

from ..history.decks import Decks
from ..table import Bools, Floats, Ints

_ROUNDING = 1e-9


class DailyQueue:
    """Lets cards through as Anki does, in one or more runs that each have limits of their own.

    Cards go by their position, run after run. Each stands for `weight` real ones, so the last
    that gets through may overdraw a limit. The next day pays that back.
    """

    def __init__(
        self,
        limits: Decks,
        decks: Ints,
        *,
        new_cards_a_day: float,
        limits_reviews: Bools,
        weight: float = 1.0,
    ) -> None:
        """`decks` are those of one run's cards. `limits_reviews` has an entry for each run."""
        runs = len(limits_reviews)
        # Two more rows: all decks together, for the person's own number; and none, for no limit.
        together = len(limits)
        rows = limits.rows_above(decks)
        rows = np.vstack([np.full(len(decks), together), np.where(rows < 0, together + 1, rows)])
        self._rows = np.hstack([rows + run * (together + 2) for run in range(runs)])
        reviews = np.append(limits.reviews, [np.inf, np.inf])
        new_cards = np.append(limits.new_cards, [new_cards_a_day, np.inf])
        self._reviews_a_day = np.where(limits_reviews[:, None], reviews, np.inf).ravel() / weight
        self._new_cards_a_day = np.tile(new_cards, runs) / weight
        self._reviews_cap_new_cards = limits.reviews_cap_new_cards
        self._reviews_left = np.zeros(len(self._reviews_a_day))
        self._new_cards_left = np.zeros(len(self._reviews_a_day))
        self._held = np.zeros((runs, together + 2))

    @property
    def held_by_deck(self) -> Floats:
        """[run, deck]: how often each deck's own limit has turned a review away."""
        return self._held[:, :-2]

    def begin_day(self) -> None:
        self._reviews_left = np.minimum(self._reviews_left, 0) + self._reviews_a_day
        self._new_cards_left = np.minimum(self._new_cards_left, 0) + self._new_cards_a_day

    def take_reviews(self, due: Ints) -> Ints:
        """Those that get through. Earlier ones go first, and reviews before new cards."""
        reviews, held = self._within(due, self._reviews_left)
        self._held += held.reshape(self._held.shape)
        self._reviews_left -= self._count(reviews)
        return reviews

    def take_new_cards(self, unseen: Ints, *, are_booked: bool = False) -> Ints:
        """Booked ones have their place under the limits on new cards already."""
        if not len(unseen):
            return unseen
        room = np.full(self._held.size, np.inf) if are_booked else self._new_cards_left
        if self._reviews_cap_new_cards:
            room = np.minimum(room, self._reviews_left)
        new, _ = self._within(unseen, room)
        self._new_cards_left -= self._count(new)
        if self._reviews_cap_new_cards:
            self._reviews_left -= self._count(new)
        return new

    def _count(self, cards: Ints) -> Ints:
        return np.bincount(self._rows[:, cards].ravel(), minlength=self._held.size)

    def _within(self, cards: Ints, room: Floats) -> tuple[Ints, Ints]:
        """Those that fit, and how many each deck turned away."""
        held = np.zeros(len(room), np.int64)
        if (self._count(cards) <= room).all():
            return cards, held
        for rows_at_depth in self._rows[::-1]:
            rows = rows_at_depth[cards]
            fits = _places_in_line(rows) < room[rows] - _ROUNDING
            held += np.bincount(rows[~fits], minlength=len(room))
            cards = cards[fits]
        return cards, held


def _places_in_line(lines: Ints) -> Ints:
    """For each entry, how many equal ones come before it."""
    order = lines.argsort(kind="stable")
    in_order = lines[order]
    places = np.empty(len(lines), np.int64)
    places[order] = np.arange(len(lines)) - in_order.searchsorted(in_order)
    return places
