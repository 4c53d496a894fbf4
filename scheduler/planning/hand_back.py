"""Hand Back's days: those that Anki gave cards, or would have given them."""

from __future__ import annotations

import numpy as np

from ..history.cards import Cards
from ..intervals.due_day import DayRequest, fuzz_range
from ..intervals.intervals import seed_of
from ..intervals.workload import Workload
from ..table import Bools, Ints


def hand_back_days(
    cards: Cards,
    answered_on: Ints,
    intervals: Ints,
    earlier_due: Ints,
    *,
    chosen: Bools,
    workload: Workload,
    period: int,
) -> tuple[Ints, Ints]:
    """The due days of all cards, and the backlog, which is spread over `period` days.

    A card with an `earlier_due` gets that very day. For the others, `intervals` need fuzz.
    """
    today = workload.today
    requests: dict[int, DayRequest] = {}
    overdue: dict[int, float] = {}
    columns = (answered_on, intervals, earlier_due, cards.maximum, seed_of(cards, answered_on))
    which = np.flatnonzero(chosen)
    rows = zip(which.tolist(), *(column[which].tolist() for column in columns), strict=True)
    for card, answered, interval, day, maximum, seed in rows:
        calendar = workload.calendar(card)
        request: DayRequest | None = None
        if cards.suspended[card]:  # it adds to no backlog
            request = DayRequest.on(today, day or answered + interval)
        elif day >= today:
            request = DayRequest.on(today, day)
        elif not day:
            low, high = fuzz_range(interval)
            limits = (low, min(high, maximum))
            request = calendar.still_to_come(DayRequest(answered, interval, limits, limits, seed))
        if request is None:
            overdue[card] = (today - answered) / max(interval, 1)
        elif not calendar.would_do(workload.due[card], request):
            requests[card] = request

    for card in (*requests, *overdue):  # so that none is placed around another's old day
        workload.take_out(card)
    for card, request in requests.items():
        workload.place(card, request)
    due = np.array(workload.due, np.int64)
    backlog = np.array(sorted(overdue, key=overdue.__getitem__, reverse=True), np.int64)
    for preset in np.unique(cards.preset[backlog]).tolist():
        waiting = backlog[cards.preset[backlog] == preset]
        due[waiting] = workload.calendars[preset].spread(len(waiting), period)
    return due, backlog
