"""Hand Back's targets: the days that Anki gave cards, or would have given them."""

from __future__ import annotations

import numpy as np

from ..history.cards import Cards, LastAnswers
from ..table import Bools, Ints
from .due_day import DayRequest, fuzz_range
from .intervals import seed_of
from .placing import Targets
from .workload import Workload


def hand_back_targets(
    cards: Cards, last: LastAnswers, intervals: Ints, chosen: Bools, workload: Workload
) -> tuple[LastAnswers, Targets]:
    """`intervals` are Anki's, before fuzz. The last answers come back with the longest that each
    card may keep.

    A card that MemAid only moved gets back the very day that it had.
    """
    today = workload.today
    longest = intervals.copy()
    requests: dict[int, DayRequest] = {}
    overdue: dict[int, float] = {}
    seeds = seed_of(cards, last.day)
    columns = (last.day, last.interval, intervals, cards.unmoved_due, cards.maximum, seeds)
    which = np.flatnonzero(chosen)
    rows = zip(which.tolist(), *(column[which].tolist() for column in columns), strict=True)
    for card, answered, logged, interval, unmoved_due, maximum, seed in rows:
        calendar = workload.calendar(card)
        low, high = fuzz_range(interval)
        high = min(high, maximum)
        if not unmoved_due and low <= logged <= high:
            # Anki could have given that itself, and did if an earlier release moved the card.
            unmoved_due = answered + logged
            longest[card] = logged
        if unmoved_due or cards.suspended[card]:
            day = unmoved_due or answered + interval
            can_stand = day >= today or cards.suspended[card]
            request = DayRequest.on(today, day) if can_stand else None
        else:
            limits = (1, maximum)
            request = calendar.still_to_come(DayRequest(answered, interval, limits, limits, seed))
            longest[card] = high if request else interval
        if request is None:
            overdue[card] = (today - answered) / max(interval, 1)
        elif not calendar.would_do(workload.due[card], request):
            requests[card] = request
    backlog = np.array(sorted(overdue, key=overdue.__getitem__, reverse=True), int)
    return last.with_columns(interval=longest), Targets(len(which), requests, backlog)
