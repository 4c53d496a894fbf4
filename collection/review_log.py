"""Copies the review log out of a collection. Any thread may call."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.days import day_of, now_ms
from ..scheduler.history.log import EMPTY_LOG, HIGHEST_ID, LOWEST_ID, Log, Snapshot
from ..scheduler.table import Ints, find, pick
from .cards import HOME_DECK
from .sql import PAGE, database, id_list, page_after, pages, select_numbers

_COLUMNS = ["id", "cid", "ease", "ivl", "lastIvl", "factor", "time", "type"]
# A page's checksum mixes each row's id with its other fields, so edits cannot cancel out.
_MIXERS = (1, 3, 101, 7, 11, 13, 17, 1009)
_MASK = 0xFFFFFF
_MIXED = "+".join(f"({c} & {_MASK}) * {m}" for c, m in zip(_COLUMNS, _MIXERS, strict=True))
_CHECKSUM = f"sum(({_MIXED}) * (id % 251 + 1))"


def rollover_hour(col: Collection) -> int:
    return col.get_preferences().scheduling.rollover


def read_snapshot(col: Collection) -> Snapshot:
    return replace(read_context(col), log=read_log(col, EMPTY_LOG))


def read_context(col: Collection, progress: Progress = no_progress) -> Snapshot:
    """A snapshot without its log."""
    cards = np.concatenate(list(pages(col, "cards", ["id", HOME_DECK], progress)))
    return Snapshot(EMPTY_LOG, cards[:, 0].copy(), cards[:, 1].copy(), rollover_hour(col))


def read_decks(col: Collection, cards: Ints) -> Ints:
    """The home deck of each, or 0 for a deleted card."""
    rows = select_numbers(col, ["id", HOME_DECK], f"cards where id in ({id_list(cards)})")
    return pick(rows[:, 1], find(rows[:, 0], cards))


def has_same_decks(col: Collection, context: Snapshot, until: int) -> bool:
    """Whether the cards up to that id, which is at least the context's last, are as it says."""
    query = f"select sum(((id & 0xFFFF) + 1) * ({HOME_DECK} & {_MASK})) from cards where id <= ?"
    found = database(col).scalar(query, until) or 0
    return bool(found == ((context.cards & 0xFFFF) + 1) @ (context.decks & _MASK))


def count_log_rows(col: Collection) -> int:
    """SQLite counts by the page, so a million rows take under a millisecond."""
    return int(database(col).scalar("select count() from revlog"))


def read_log(
    col: Collection,
    known: Log,
    *,
    after: int = LOWEST_ID,
    until: int = HIGHEST_ID,
    progress: Progress = no_progress,
) -> Log:
    """`known`, with its rows between these ids as they are now; itself if they are still true.

    Sync adds rows older than the newest, and undo and restore remove some, so every page is
    compared. Only those that differ are read.
    """
    parts = [known.until(after)]
    changed = False
    count = PAGE
    while count == PAGE:
        progress(0.0)
        page = page_after("revlog", after, until)
        expected = known.after(after)[:PAGE]
        if is_known := len(expected) == PAGE:  # a short page is as soon read as compared
            query = f"select count(), {_CHECKSUM} from {page}"
            is_known = database(col).all(query)[0] == [len(expected), _checksum(expected)]
        part = expected if is_known else Log.from_rows(select_numbers(col, _COLUMNS, page))
        changed |= not is_known and part.common_length(expected) < len(part)
        parts.append(part)
        if count := len(part):
            after = int(part.id[-1])
    return Log.joined(parts) if changed or sum(map(len, parts)) != len(known) else known


def read_card_log(col: Collection, card: int) -> Log:
    return Log.from_rows(select_numbers(col, _COLUMNS, "revlog where cid = ?", card))


def read_latest_answers(col: Collection, *, until: int, count: int) -> Log:
    rows = "(select * from revlog where id <= ? and ease > 0 order by id desc limit ?)"
    return Log.from_rows(select_numbers(col, _COLUMNS, rows, until, count))


def _checksum(log: Log) -> int:
    rows = log.to_rows()
    return int(((rows & _MASK) @ _MIXERS) @ (np.fmod(rows[:, 0], 251) + 1))


def study_day(col: Collection) -> int:
    """Today, for code that has no model to ask."""
    return day_of(now_ms(), rollover_hour(col))
