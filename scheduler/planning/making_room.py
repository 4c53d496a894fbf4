"""Where days were too full, lets some cards start earlier, on days that have room for them."""

from __future__ import annotations

import numpy as np

from ..table import Bools, Floats, Ints
from .capacity import FOR_REPEATS
from .claims import Claimants, Claims
from .filling import Filled


def unserved_for_exams(claimants: Claimants, filled: Filled) -> Bools:
    """For each claim, whether it is an exam's, and its card does not come in time."""
    claims = filled.claims
    waits = filled.waits[claims.card]
    unserved: Bools = (claims.rank < len(claimants.needs)) & ((waits < 0) | (waits > claims.end))
    return unserved


def put_off(filled: Filled) -> Bools:
    """For each claim, whether its card had to wait."""
    late: Bools = filled.served_on > filled.claims.start
    return late


def with_earlier_starts(claimants: Claimants, filled: Filled) -> Claims:
    """A card displaces only cards of a later rank, and goes back no further than it must."""
    claims = filled.claims
    days = len(filled.behind)
    capacity = claimants.capacity.seconds[:days]
    room = capacity[:, None] - filled.seconds_by_rank.cumsum(axis=1)
    start = claims.start.copy()
    is_chosen = claims.is_chosen.copy()
    limit = claimants.windows.limit[claims.card]
    unserved = unserved_for_exams(claimants, filled)

    def bring(needy: Bools, rank: int, earliest: Ints) -> None:
        which = np.flatnonzero(needy & (earliest < start) & (start < days))
        places = FOR_REPEATS * room[:, rank] / claimants.situation.times.review
        earlier = _latest_with_room(places, earliest[which], start[which])
        moved = earlier < start[which]
        taken = np.bincount(earlier[moved], minlength=days) * claimants.situation.times.review
        room[:, rank:] -= taken[:, None]
        start[which] = earlier
        is_chosen[which[moved]] = False

    # For the minutes, a card that cannot wait may come earlier than its fuzz allows.
    is_only_claim = np.bincount(claims.card)[claims.card] == 1
    soonest = np.where(is_only_claim, claimants.situation.soonest[claims.card], claims.earliest)
    bring(filled.is_crammed, 0, np.maximum(soonest, limit - claimants.urgent_days + 1))
    for rank in np.unique(claims.rank[unserved]).tolist():
        bring(unserved & (claims.rank == rank), rank + 1, claims.earliest)
    own = len(claimants.needs)
    bring(put_off(filled) & (claims.rank == own), own + 1, claims.earliest)
    return claims.with_columns(start=start, is_chosen=is_chosen)


def _latest_with_room(places: Floats, earliest: Ints, start: Ints) -> Ints:
    """For each card, the latest day before its start that has a place, or else its start."""
    days = start.copy()
    pending = np.arange(len(start))
    for day in np.flatnonzero(places[: start.max(initial=0)] >= 0.5)[::-1].tolist():
        pending = pending[earliest[pending] <= day]
        if not len(pending):
            break
        taken = np.flatnonzero(start[pending] > day)[: int(places[day] + 0.5)]
        days[pending[taken]] = day
        pending = np.delete(pending, taken)
    return days
