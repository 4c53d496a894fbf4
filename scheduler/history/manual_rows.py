"""What the log's rows for Set Due Date, Reset and Anki's own rescheduling tell about a card."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..table import Bools, Ints, Table, find, latest, pick, previous
from .answers import NONE_MOVED, MovedCards
from .days import days_of
from .log import MANUAL, RESCHEDULED, Log

_FEWEST_IN_DECK_RESET = 10  # cards reset on one day; fewer are the person's own hard cards
_BURST_MS = 200  # rows this close together come from one operation
# Until then Set Due Date either kept a card's interval, or counted a new one from that day.
_OLD_SET_DUE_DATE_UNTIL = date(2025, 1, 1).toordinal()


@dataclass(frozen=True, eq=False)
class AroundMoves(Table):
    """What moves tell about each row of a log."""

    last_interval: Ints  # as it was before any moves just above
    resets: Ints  # a count that rises at each
    reset_since: Bools
    disowned_on: Ints


def read_moves(log: Log, day: Ints, reset_days: Ints | None) -> tuple[AroundMoves, MovedCards]:
    """`log` is grouped by card, and holds answers and moves only."""
    if log.button.all():
        zeros = np.zeros(len(log), np.int64)
        return AroundMoves(log.last_interval, zeros, zeros > 0, zeros), NONE_MOVED
    is_move = log.is_move
    unmoved = _interval_before_moves(log)
    resets = log.is_reset.cumsum()
    after_move = previous(is_move) & (log.card == previous(log.card))
    ends_in_move = is_move & (log.card != np.append(log.card[1:], log.card[-1:] + 1))
    around = AroundMoves(
        last_interval=np.where(after_move, previous(unmoved), log.last_interval),
        resets=resets,
        reset_since=resets != resets[log.card.searchsorted(log.card, "right") - 1],
        disowned_on=_next_deck_reset(log, day, reset_days),
    )
    return around, MovedCards(log.card[ends_in_move], unmoved[ends_in_move])


def _interval_before_moves(log: Log) -> Ints:
    """At each move, the interval that the card had after its last answer, or 0 after a reset."""
    is_move = log.is_move
    continues = is_move & previous(is_move) & (log.card == previous(log.card))
    before = np.where(log.is_reset, 0, np.maximum(log.last_interval, 0))
    return before[latest(~continues | log.is_reset)]


def deck_reset_days(reset_days: Ints) -> Ints:
    """Those on which many cards were reset, as people do to clear a shared deck of its owner."""
    days, resets = np.unique(reset_days, return_counts=True)
    return days[resets >= _FEWEST_IN_DECK_RESET]


def _next_deck_reset(log: Log, day: Ints, reset_days: Ints | None) -> Ints:
    """For each row, the day on which its card was next reset along with many others, or 0.

    Where `log` is a part, `reset_days` are the whole log's.
    """
    if len(resets := np.flatnonzero(log.is_reset)):
        reset_days = deck_reset_days(day[resets]) if reset_days is None else reset_days
        resets = resets[find(reset_days, day[resets]) >= 0]
    if not len(resets):
        return np.zeros_like(day)
    rows = np.arange(len(log))
    following = resets[np.minimum(resets.searchsorted(rows), len(resets) - 1)]
    return np.where((following >= rows) & (log.card[following] == log.card), day[following], 0)


def rescheduled_to(log: Log, cards: Ints) -> Ints:
    """The interval that Anki's own rescheduling gave, if that is the card's latest row, or 0."""
    theirs = log[np.isin(log.card, log.card[log.kind == RESCHEDULED])][::-1]
    ids, newest = np.unique(theirs.card, return_index=True)
    intervals = theirs.interval[newest] * (theirs.kind[newest] == RESCHEDULED)
    return pick(intervals, find(ids, cards))


def dated_by_hand(log: Log, cards: Ints, due: Ints, rollover_hour: int) -> Bools:
    """Whether Set Due Date chose these cards' due days. `log` is in order of id.

    Anki 23.10 to 24.06 logged its own rescheduling as it logs Set Due Date. But it counted each
    interval from the card's last answer, even where that gave a day already past.
    """
    rows = np.flatnonzero(np.isin(log.card, log.card[log.kind == MANUAL]))
    theirs = log[rows]
    rows = rows[theirs.is_answer | theirs.is_move]
    rows = rows[log.card[rows].argsort(kind="stable")]
    if not len(rows):
        return np.zeros(len(cards), bool)
    burst = np.cumsum((log.id - previous(log.id) > _BURST_MS) | (log.kind != previous(log.kind)))
    day = days_of(log.id[rows], rollover_hour)
    log = log[rows]
    burst = burst[rows]
    answer = latest(log.is_answer)
    after_answer = log.is_answer[answer] & (log.card[answer] == log.card)
    from_answer = day[answer] + log.interval

    # With FSRS the factor is a difficulty, and Set Due Date leaves no interval in the past.
    impossible = after_answer & (log.factor > 0) & (log.factor <= 1100) & (from_answer < day - 1)
    impossible &= log.is_move & (log.interval != log.last_interval) & (log.interval > 0)
    by_anki = np.isin(burst, burst[impossible])

    now_due = pick(due, find(cards, log.card))
    counted_from_answer = after_answer & (abs(now_due - from_answer) <= 1)
    as_set_due_date = (log.interval == log.last_interval) | (now_due == day + log.interval)
    old = day < _OLD_SET_DUE_DATE_UNTIL
    by_anki = np.where(old, counted_from_answer | ~as_set_due_date, by_anki & counted_from_answer)

    is_last = np.append(log.card[1:] != log.card[:-1], True)
    return np.isin(cards, log.card[is_last & (log.kind == MANUAL) & ~by_anki])
