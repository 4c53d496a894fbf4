"""The new cards that no exam needs. They get the time that is left, up to the decks' limits."""

from __future__ import annotations

import numpy as np

from ..table import Floats, Ints
from .capacity import Capacity
from .filling import Filled
from .repeats import DAYS, SECONDS, UNSEEN
from .situation import Situation

_LOOKING_AHEAD = 21  # days, in which a new card brings most of its reviews


def other_new_cards(
    situation: Situation, capacity: Capacity, filled: Filled, unseen: int
) -> tuple[Ints, Floats]:
    """For each day, how many start, and [REVIEWS or SECONDS, day] the work that they make.

    A day starts no more than the following days could carry, if each of them started as many.
    """
    days = len(filled.behind)
    started = np.zeros(days, np.int64)
    work = np.zeros((2, days + DAYS))
    each = situation.repeats().following(np.array([UNSEEN]), np.ones(1))
    each[SECONDS, 0] = situation.times.new
    if_kept_up = np.cumsum(each[SECONDS, :_LOOKING_AHEAD])
    spare = (capacity.seconds[:days] - filled.work[SECONDS]).clip(0)
    owed = 0.0  # the part of a card that earlier days had room for
    for day in np.flatnonzero(capacity.share[:days] > 0).tolist():
        if not unseen:
            break
        limit = situation.new_cards_a_day if day else situation.new_cards_today
        count = float(max(limit - filled.new_cards[day], 0))
        if capacity.is_limited:
            ahead = slice(day, min(day + _LOOKING_AHEAD, days))
            left = spare[ahead] - work[SECONDS, ahead] * (capacity.share[ahead] > 0)
            carried = left.cumsum() / if_kept_up[: len(left)].cumsum()
            fitting = max(carried.min(), 0) + owed
            count = min(count, fitting, max(left[0], 0) / situation.times.new)
            owed = count % 1
        started[day] = min(int(count), unseen)
        unseen -= int(started[day])
        work[:, day : day + DAYS] += started[day] * each
    return started, work[:, :days] * (capacity.share[:days] > 0)
