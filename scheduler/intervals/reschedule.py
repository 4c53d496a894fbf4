"""Reschedule's targets: the days that MemAid would have given at each card's last answer.

Nothing here depends on a card's present due day, except that a day which would do is kept.
So applying the result and asking again moves nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import History
from ..history.cards import Cards, CardsToday, has_outgrown_log
from ..history.log import REVIEW, Snapshot
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Floats, Ints, find
from ..threads import in_parts
from .due_day import Calendar, DayRequest
from .intervals import Intervals
from .placing import Targets
from .policy import Policy
from .workload import Workload


class _LastAnswers(NamedTuple):
    card: Ints  # positions among all cards
    day: Ints
    button: Ints
    intervals: Intervals
    recall: Floats  # today


def _replayable(cards: Cards, history: History, snapshot: Snapshot, today: int) -> Bools:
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
    history_of: Callable[[Ints], History],
    snapshot: Snapshot,
    cards: Cards,
    *,
    chosen: Bools,
    workload: Workload,
    progress: Progress = no_progress,
) -> Targets:
    """Only `chosen` cards may move, and only their histories are read."""
    today = workload.today

    def replay(part: Ints) -> _LastAnswers:
        history = history_of(cards.id[part])
        part = part[_replayable(cards[part], history, snapshot, today)]
        rows, trends = history.last_row_of(cards.id[part]), policy.trends
        last, before = history.answers[rows], history.row_before(rows)
        memory = policy.network.remember(history, before, trends)
        then = replace(cards[part], pace=cards.earlier_pace[part])
        state = replace(
            last.state, interval=np.maximum(last.interval, last.in_review * then.earlier_uncut)
        )
        intervals = policy.intervals(memory, state, then, last.button)
        if predictor is not policy.network:
            memory = predictor.remember(history, before, trends)
        after = predictor.answer(memory, last, last.grade, trends) if len(part) else memory
        recall = predictor.recall(after, today - last.day)
        return _LastAnswers(part, last.day, last.button, intervals, recall)

    considered, requests, overdue = 0, {}, {}
    with in_parts(replay, np.flatnonzero(chosen), progress) as parts:
        for last in parts:
            considered += len(last.card)
            offered = last.intervals.buttons(last.day, cards[last.card])
            columns = (column.tolist() for column in (last.card, last.button, last.recall))
            for card, button, recall, buttons in zip(*columns, offered, strict=True):
                calendar, due = workload.calendar(card), workload.due[card]
                request, given = calendar.request_for(button, buttons), due - buttons.answered
                if due >= today and given in calendar.candidates(request):
                    continue
                if (remaining := _still_to_come(request, calendar)) is None:
                    overdue[card] = recall
                elif due < today or given not in calendar.candidates(remaining):
                    requests[card] = remaining
    return Targets(considered, requests, np.array(sorted(overdue, key=overdue.__getitem__), int))


def _still_to_come(request: DayRequest, calendar: Calendar) -> DayRequest | None:
    """The request without the days that have gone by, or None if all have."""
    waited, (least, most) = calendar.today - request.answered, request.hard_limits
    if waited <= least:
        return request
    latest = min(request.span[1], request.soft_limits[1], most)
    if latest < waited and max(calendar.candidates(request)) < waited:
        return None
    return request._replace(hard_limits=(waited, most))
