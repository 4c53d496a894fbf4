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
from .manual_rows import interval_before_moves, next_deck_reset


def read_history(snapshot: Snapshot, settings: Settings, reset_days: Ints | None = None) -> History:
    """The person's own answers. For a part of a log, give the whole log's `deck_reset_days`."""
    answers, moved = read_answers(snapshot, settings, reset_days)
    if disowned := int(np.count_nonzero(answers.disowned_on)):
        answers = answers[answers.disowned_on == 0]
    return History(answers, np.flatnonzero(answers.first), moved, disowned)


def read_answers(
    snapshot: Snapshot, settings: Settings, reset_days: Ints | None = None
) -> tuple[Answers, MovedCards]:
    past = snapshot.past
    order = np.flatnonzero(past.is_answer | past.is_move)
    order = order[past.card[order].argsort(kind="stable")]
    rows, row_day = past[order], days_of(past.id, snapshot.rollover_hour)[order]
    is_move, unmoved = rows.is_move, interval_before_moves(rows)
    after_move = previous(is_move) & (rows.card == previous(rows.card))
    ends_in_move = is_move & (rows.card != np.append(rows.card[1:], rows.card[-1:] + 1))

    counts = ~is_move
    if settings.ignore_history_before:
        counts &= row_day >= settings.ignore_history_before.toordinal()
    all_resets = rows.is_reset.cumsum()
    kept = slice(None) if counts.all() else counts  # a slice copies nothing
    log, day, resets = rows[kept], row_day[kept], all_resets[kept]

    same_card = log.card == previous(log.card)
    same_card[:1] = False
    # Old Anki logged no reset, but only a reset leads from review back to learning.
    came_from = previous(log.kind)
    relearnt = (log.kind == LEARNING) & ((came_from == REVIEW) | (came_from == RELEARNING))
    first = ~same_card | relearnt | (resets != previous(resets))
    start = latest(first)

    # A row's last interval is the card's, which moves rewrite. So it only starts a log, and after
    # that a card has what its answers gave it. A relearning row names a step in its place.
    inherited = np.where(after_move, previous(unmoved), rows.last_interval)[kept]
    inherited = np.where(log.kind == LEARNING, 0, np.maximum(inherited, log.kind == RELEARNING))
    given = np.maximum(log.interval, 0)
    held = np.where(first, inherited, previous(given))
    in_review = (held > 0) & (log.kind != LEARNING) & (log.kind != RELEARNING)
    interval = held[latest(first | in_review)]
    days_apart = np.where(same_card, np.maximum(day - previous(day), 0), 0)
    # Where the log starts late, the card is taken to have been reviewed on time.
    gap = np.where(first, interval, days_apart)
    grade = np.array(settings.button_grades)[log.button - 1]

    seconds = log.milliseconds / 1000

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
        reviews=sum_earlier(gap > 0),
        lapses=sum_earlier((gap > 0) & (grade < LOWEST_PASS)),
        failures=sum_earlier(grade < LOWEST_PASS),
        timed=sum_earlier(seconds > 0),
        log_seconds=sum_earlier(log_duration(seconds)),
        id=log.id,
        card=log.card,
        button=log.button - 1,
        grade=grade,
        given=given,
        seconds=seconds,
        follows=days_apart > 0,
        delay=delay_of(log.id - previous(log.id)),
        reset_since=resets != all_resets[rows.card.searchsorted(log.card, "right") - 1],
        disowned_on=next_deck_reset(rows, row_day, reset_days)[kept],
    )
    return answers, MovedCards(rows.card[ends_in_move], unmoved[ends_in_move])


NO_HISTORY = read_history(Snapshot(EMPTY_LOG, EMPTY_LOG.id, EMPTY_LOG.id, 0), Settings())
