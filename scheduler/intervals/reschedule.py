"""Reschedule's targets: the days that MemAid would have given at each card's last answer.

Nothing here depends on a card's present due day, except that a day which would do is kept, and
that no card is taken past an exam for which it is too weak. So applying the result and asking again
moves nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import History
from ..history.cards import Cards, CardsToday, LastAnswers, has_outgrown_log
from ..history.log import REVIEW, Snapshot
from ..networks.calibrated.network import Calibrated
from ..settings import Exam
from ..table import Bools, Floats, Ints, find
from ..threads import in_parts
from .due_day import Calendar, DayRequest
from .exams import NO_EXAM, first_exam_days
from .intervals import Intervals
from .placing import Targets
from .policy import Policy
from .workload import Workload


class _Replayed(NamedTuple):
    card: Ints  # positions among all cards
    last: LastAnswers
    button: Ints
    intervals: Intervals
    recall: Floats  # today
    needed_before: Ints  # the day of an exam that it is due before, and would fall short on


def _replayable(cards: Cards, history: History, snapshot: Snapshot, now: CardsToday) -> Bools:
    """Whether the log tells all that was known at each card's last answer."""
    rows = now.last_rows
    known: Bools = rows >= 0
    rows = rows[known]
    last = history.answers[rows]
    log = snapshot.log
    logged = log[find(log.id, last.id)]
    # Where a log starts late, only a review on time can be told from its row alone.
    guessed = last.first & (last.interval > 0) & (logged.kind != REVIEW)
    before = history.row_before(rows)
    after_hole = has_outgrown_log(cards[known], history, before, logged.last_interval)
    future = log[len(snapshot.past) :]
    misdated = np.isin(last.card, future.card[future.is_answer])
    misdated &= cards.unmoved().interval[known] != last.given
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
) -> tuple[LastAnswers, Targets]:
    """Only `chosen` cards may move, and only their histories and last answers are read."""
    today = workload.today
    exams = policy.settings.exams

    def replay(part: Ints) -> _Replayed:
        history = history_of(cards.id[part])
        now = CardsToday.of(cards[part], history, today)
        replayable = _replayable(cards[part], history, snapshot, now)
        last_answers = LastAnswers.of(cards[part], history, now)[replayable]
        part = part[replayable]
        rows = now.last_rows[replayable]
        trends = policy.trends
        last = history.answers[rows]
        before = history.row_before(rows)
        memory = policy.network.remember(history, before, trends)
        then = replace(cards[part], pace=cards.earlier_pace[part])
        state = replace(
            last.state, interval=np.maximum(last.interval, last.in_review * then.earlier_uncut)
        )
        intervals = policy.intervals(memory, state, then, last.button)
        if predictor is not policy.network:
            memory = predictor.remember(history, before, trends)
        after = predictor.answer(memory, last, last.grade, trends) if len(part) else memory

        def needs_a_review(exam: Exam) -> Bools:
            day = exam.date.toordinal()
            falls_short = predictor.recall(after, day - last.day) < exam.retention
            needed: Bools = falls_short & (then.due < day)
            return needed

        recall = predictor.recall(after, today - last.day)
        needed_before = first_exam_days(then, exams, needs_a_review)
        return _Replayed(part, last_answers, last.button, intervals, recall, needed_before)

    last = LastAnswers(*np.zeros((3, len(cards)), np.int64))
    considered = 0
    requests: dict[int, DayRequest] = {}
    overdue: dict[int, float] = {}
    with in_parts(replay, np.flatnonzero(chosen), progress) as parts:
        for part in parts:
            considered += len(part.card)
            last.put(part.card, part.last)
            offered = part.intervals.buttons(part.last.day, cards[part.card])
            columns = (part.card, part.button, part.recall, part.needed_before)
            rows = zip(*(column.tolist() for column in columns), offered, strict=True)
            for card, button, recall, exam_day, buttons in rows:
                calendar = workload.calendar(card)
                due = workload.due[card]
                request = calendar.request_for(button, buttons)
                if calendar.would_do(due, request):
                    continue
                if (remaining := calendar.still_to_come(request)) is None:
                    overdue[card] = recall
                    continue
                if exam_day != NO_EXAM:
                    remaining = _kept_before(exam_day, remaining, calendar)
                if not calendar.would_do(due, remaining):
                    requests[card] = remaining
    backlog = np.array(sorted(overdue, key=overdue.__getitem__), int)
    exam_days = first_exam_days(cards[backlog], exams)
    exam_of = dict(zip(backlog.tolist(), exam_days.tolist(), strict=True))
    return last, Targets(considered, requests, backlog, exam_of)


def _kept_before(exam_day: int, request: DayRequest, calendar: Calendar) -> DayRequest:
    """The request, or if it could miss the exam, one for any day before that."""
    if request.answered + max(calendar.candidates(request)) < exam_day:
        return request
    first = min(max(calendar.today, request.answered + 1), exam_day - 1)
    return DayRequest.within(calendar.today, first, exam_day - 1, request.seed)
