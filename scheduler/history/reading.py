"""Reads each card's answers out of the log."""

from __future__ import annotations

import numpy as np

from ..grades import LOWEST_PASS
from ..settings import Settings
from ..table import Floats, Ints, latest, previous
from .answers import Answers, History, MovedCards, delay_of
from .card_state import log_duration
from .days import days_of
from .log import EMPTY_LOG, LEARNING, RELEARNING, REVIEW, Snapshot
from .manual_rows import read_moves


def read_history(snapshot: Snapshot, settings: Settings, reset_days: Ints | None = None) -> History:
    """The person's own answers. For a part of a log, give the whole log's `deck_reset_days`."""
    answers, moved = read_answers(snapshot, settings, reset_days)
    if disowned := int(np.count_nonzero(answers.disowned_on)):
        answers = answers[answers.disowned_on == 0]
    return History(answers, answers.first.nonzero()[0], moved, disowned)


def read_answers(
    snapshot: Snapshot, settings: Settings, reset_days: Ints | None = None
) -> tuple[Answers, MovedCards]:
    past = snapshot.past
    order = (past.is_answer | past.is_move).nonzero()[0]
    order = order[past.card[order].argsort(kind="stable")]
    log = past[order]
    day = days_of(past.id, snapshot.rollover_hour)[order]
    moves, moved = read_moves(log, day, reset_days)

    counts = log.button > 0
    if settings.ignore_history_before:
        counts &= day >= settings.ignore_history_before.toordinal()
    if not counts.all():
        log = log[counts]
        day = day[counts]
        moves = moves[counts]

    same_card = log.card == previous(log.card)
    same_card[:1] = False
    # Old Anki logged no reset, but only a reset leads from review back to learning.
    came_from = previous(log.kind)
    is_learning = log.kind == LEARNING
    is_relearning = log.kind == RELEARNING
    relearnt = is_learning & ((came_from == REVIEW) | (came_from == RELEARNING))
    first = ~same_card | relearnt | (moves.resets != previous(moves.resets))
    start = latest(first)

    # A row's last interval is the card's, which moves rewrite. So it only starts a log, and after
    # that a card has what its answers gave it. A relearning row names a step in its place.
    inherited = np.maximum(moves.last_interval, is_relearning) * ~is_learning
    given = np.maximum(log.interval, 0)
    days_apart = same_card * np.maximum(day - previous(day), 0)
    if (lacks_interval := log.interval == 0).any():
        # History from another app may hold only dates and grades. The next row tells the rest.
        follows_blank = previous(lacks_interval) & ~first
        had = np.where(moves.last_interval > 1, moves.last_interval, days_apart)
        given[np.flatnonzero(follows_blank) - 1] = had[follows_blank]
        is_learning = is_learning & ~follows_blank
    came_with = np.where(first, inherited, previous(given))
    in_review = (came_with > 0) & ~(is_learning | is_relearning)
    interval = came_with[latest(first | in_review)]
    # Where the log starts late, the card is taken to have been reviewed on time.
    gap = np.where(first, interval, days_apart)
    grade = np.array(settings.button_grades)[log.button - 1]

    seconds = log.milliseconds / 1000
    is_review = gap > 0
    failed = grade < LOWEST_PASS

    def sum_earlier(values: Floats) -> Floats:
        total: Floats = values.cumsum() - values
        return total - total[start]

    answers = Answers(
        day=day,
        deck=snapshot.deck_of(log.card),
        first=first,
        in_review=in_review,
        interval=interval,
        gap=gap,
        reviews=sum_earlier(is_review),
        lapses=sum_earlier(is_review & failed),
        failures=sum_earlier(failed),
        timed=sum_earlier(seconds > 0),
        log_seconds=sum_earlier(log_duration(seconds)),
        id=log.id,
        card=log.card,
        button=log.button - 1,
        grade=grade,
        given=given,
        lacks_interval=lacks_interval,
        seconds=seconds,
        follows=days_apart > 0,
        delay=delay_of(log.id - previous(log.id)),
        reset_since=moves.reset_since,
        disowned_on=moves.disowned_on,
    )
    return answers, moved


NO_HISTORY = read_history(Snapshot(EMPTY_LOG, EMPTY_LOG.id, EMPTY_LOG.id, 0), Settings())
