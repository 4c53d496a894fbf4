"""The unseen cards that no exam needs, as far as the decks' own limits let them through."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..table import Bools, Floats, Ints
from .situation import Situation


@dataclass(frozen=True, eq=False)
class Supply:
    """For each day from today."""

    most: Floats
    most_so_far: Floats  # with the days before, since decks run out one by one
    fixed: Floats  # the part that comes whatever the minutes, as MemAid sets no limit on it
    started_today: int

    @classmethod
    def of(
        cls,
        situation: Situation,
        *,
        for_exams: Bools,
        starts: Ints,
        is_open: Bools,
        added: Floats | float,
    ) -> Supply:
        """`starts` are as in `Plan`, and `added` the cards that each deck gains a day."""
        cards = situation.cards
        decks = situation.decks
        days = np.arange(len(is_open))
        unseen = decks.count(cards.deck[situation.is_unseen & ~for_exams])[:, None]
        unseen = unseen + np.reshape(added, (-1, 1)) * days
        limits = np.where(days, decks.new_cards[:, None], decks.left_today[:, None])
        limits -= decks.with_subdecks(decks.count_by_day(cards.deck, starts, len(days)))
        limits = np.maximum(limits, 0) * is_open
        so_far = limits.cumsum(axis=1)

        def offered_by(some: Bools, unseen: Floats, limits: Ints) -> Floats:
            return decks.new_cards_within(
                unseen * some[:, None], np.where(some[:, None], limits, np.inf)
            )

        fixed = np.zeros(len(days))
        if decks.is_left_to_anki.any():
            fixed = np.diff(offered_by(decks.is_left_to_anki, unseen, so_far), prepend=0)
        fixed[:1] = offered_by(~decks.is_ours_today, unseen[:, :1], limits[:, :1])
        return cls(
            most=decks.new_cards_within(unseen, limits),
            most_so_far=decks.new_cards_within(unseen, so_far),
            fixed=fixed,
            started_today=int(np.sum(~for_exams[situation.started_today])),
        )
