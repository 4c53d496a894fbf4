"""Which cards' dates MemAid set, on any device, and where it found those that it only moved."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anki.collection import Collection

from ..scheduler.history.cards import Cards, LastAnswers
from ..scheduler.history.log import Snapshot
from ..scheduler.history.manual_rows import dated_by_hand, rescheduled_to
from ..scheduler.table import Bools, Ints
from .marker import dated_by_script, noting_own_answer, with_plain_marker, without_room


class Trial(NamedTuple):
    """What this computer knows of MemAid's time on it, for cards whose marker does not tell."""

    since: int  # in ms
    answers: Sequence[int]  # those that MemAid scheduled, by their ids in the log


class MemaidsDates(NamedTuple):
    is_ours: Bools
    earlier_due: Ints  # 0 where MemAid scheduled the last answer, and so Anki never had a date
    earlier_interval: Ints


def is_dated_by_hand(cards: Cards, snapshot: Snapshot) -> Bools:
    """Before any move by MemAid."""
    return dated_by_hand(snapshot.past, cards.id, cards.unmoved().due, snapshot.rollover_hour)


def memaids_dates(
    col: Collection,
    cards: Cards,
    last: LastAnswers,
    snapshot: Snapshot,
    in_scope: Bools,
    trial: Trial,
) -> MemaidsDates:
    is_theirs = is_dated_by_hand(cards, snapshot) & (cards.unmoved_due == 0)
    in_scope = in_scope & cards.in_review & ~is_theirs
    ids = cards.id[in_scope].tolist()
    has_log = last.at > 0
    logged_due = last.day + last.interval
    is_as_logged = cards.due == logged_due

    noted = in_scope & (cards.unmoved_due > 0)
    only_moved = noted & ~(has_log & np.isin(cards.id, noting_own_answer(col, ids)))

    plain = has_log & np.isin(cards.id, with_plain_marker(col, ids))
    by_anki = rescheduled_to(snapshot.past, cards.id) == cards.interval
    plain &= ~(by_anki & (abs(cards.due - last.day - cards.interval) <= 1))
    answered_here = np.isin(last.at, trial.answers)
    # Up to 0.2.0 a move left no note. An answer from before MemAid came was Anki's.
    moved_by_older = plain & ~is_as_logged & (last.at < trial.since) & ~answered_here
    moved_by_older &= ~np.isin(cards.id, dated_by_script(col, cards.id[moved_by_older].tolist()))
    # Other add-ons can leave no room for a marker.
    unmarkable = np.isin(cards.id, without_room(col, cards.id[in_scope & answered_here].tolist()))

    return MemaidsDates(
        is_ours=noted | plain | (unmarkable & is_as_logged),
        earlier_due=np.select([only_moved, moved_by_older], [cards.unmoved_due, logged_due]),
        earlier_interval=np.select(
            [only_moved, moved_by_older], [cards.unmoved_interval, last.interval]
        ),
    )
