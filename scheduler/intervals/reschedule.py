"""Reschedule's targets: the days that MemAid would have given at each card's last answer.

Nothing here depends on a card's present due day, except that a day which would do is kept.
So applying the result and asking again moves nothing.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import History
from ..history.cards import Cards, CardsToday, has_outgrown_log
from ..history.log import REVIEW, Snapshot
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Ints, find
from .due_day import Calendar, DayRequest
from .intervals import Intervals
from .placing import Targets
from .policy import Policy
from .workload import Workload

_CARDS_AT_ONCE = 4000


def replayable(cards: Cards, history: History, snapshot: Snapshot, today: int) -> Bools:
    """Whether the log tells all that was known at each card's last answer."""
    rows = CardsToday.of(cards, history, today).last_rows
    known: Bools = rows >= 0
    rows, last = rows[known], history.answers[rows[known]]
    log = snapshot.log
    logged = log[find(log.id, last.id)]
    # Where a log starts late, only a review on time can be told from its row alone.
    guessed = last.first & (last.interval > 0) & (logged.kind != REVIEW)
    before = history.row_before(rows)
    after_hole = has_outgrown_log(cards[known], history, before, logged.last_interval)
    future = log[len(snapshot.past) :]
    misdated = np.isin(last.card, future.card[future.is_answer])
    misdated &= cards.interval[known] != last.given
    known[known] = ~guessed & ~after_hole & ~misdated
    return known


def reschedule_targets(
    policy: Policy,
    predictor: Calibrated,
    history: History,
    cards: Cards,
    *,
    chosen: Bools,
    workload: Workload,
    progress: Progress = no_progress,
) -> Targets:
    """Only `chosen` cards may move, and they must be `replayable`."""
    movable, last_rows = np.flatnonzero(chosen), history.last_row_of(cards.id)
    parts = [movable[k : k + _CARDS_AT_ONCE] for k in range(0, len(movable), _CARDS_AT_ONCE)]

    def as_last_answered(part: Ints) -> Intervals:
        last = history.answers[last_rows[part]]
        before = history.row_before(last_rows[part])
        memory = policy.network.remember(history, before, policy.trends)
        then = replace(cards[part], pace=cards.earlier_pace[part])
        state = replace(
            last.state, interval=np.maximum(last.interval, last.in_review * then.earlier_uncut)
        )
        return policy.intervals(memory, state, then, last.button)

    requests, overdue = {}, []
    pool = ThreadPoolExecutor(2)  # numpy lets threads run side by side
    try:
        for done, intervals in enumerate(pool.map(as_last_answered, parts)):
            progress(done / len(parts))
            part, rows = parts[done], last_rows[parts[done]]
            offered = intervals.buttons(history.answers.day[rows], cards[part])
            pressed = history.answers.button[rows].tolist()
            for card, button, buttons in zip(part.tolist(), pressed, offered, strict=True):
                calendar, given = workload.calendar(card), workload.due[card] - buttons.answered
                request = calendar.request_for(button, buttons)
                if buttons.answered + given >= calendar.today and given in calendar.candidates(
                    request
                ):
                    continue
                if (remaining := _still_to_come(request, calendar)) is None:
                    overdue.append(card)
                elif given not in calendar.candidates(remaining):
                    requests[card] = remaining
    finally:
        pool.shutdown(cancel_futures=True)

    backlog = np.array(overdue, np.int64)
    waited = workload.today - history.answers.day[last_rows[backlog]]
    recall = predictor.recall(
        predictor.remember(history, last_rows[backlog], policy.trends), waited
    )
    return Targets(len(movable), requests, backlog[recall.argsort(kind="stable")])


def _still_to_come(request: DayRequest, calendar: Calendar) -> DayRequest | None:
    """The request without the days that have gone by, or None if all have."""
    waited, (least, most) = calendar.today - request.answered, request.hard_limits
    if waited <= least:
        return request
    latest = min(request.span[1], request.soft_limits[1], most)
    if latest < waited and max(calendar.candidates(request)) < waited:
        return None
    return request._replace(hard_limits=(waited, most))
