"""Copies the review log out of a collection. Any thread may call."""

from __future__ import annotations

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.days import day_of, now_ms
from ..scheduler.history.log import EMPTY_LOG, Log, Snapshot
from ..scheduler.table import Ints
from .cards import HOME_DECK
from .sql import LOWEST_ID, database, page_after, pages, select_numbers

_COLUMNS = ["id", "cid", "ease", "ivl", "lastIvl", "factor", "time", "type"]
# A page's checksum mixes each row's id with its other fields, so edits cannot cancel out.
_MIXERS = (1, 3, 101, 7, 11, 13, 17, 1009)
_MASK = 0xFFFFFF
_MIXED = "+".join(f"({c} & {_MASK}) * {m}" for c, m in zip(_COLUMNS, _MIXERS, strict=True))
_CHECKSUM = f"sum(({_MIXED}) * (id % 251 + 1))"


def rollover_hour(col: Collection) -> int:
    return col.get_preferences().scheduling.rollover


def read_snapshot(
    col: Collection, known: Log = EMPTY_LOG, progress: Progress = no_progress
) -> Snapshot:
    log = read_log(col, known, progress=progress)
    cards = np.concatenate(list(pages(col, "cards", ["id", HOME_DECK], progress)))
    return Snapshot(log, cards[:, 0].copy(), cards[:, 1].copy(), rollover_hour(col))


def read_log(
    col: Collection, known: Log, *, after: int = LOWEST_ID, progress: Progress = no_progress
) -> Log:
    """The log as it is now, or `known` itself if that is still true.

    Sync adds rows older than the newest, and undo and restore remove some, so every page after
    the id `after` is compared. Only those that differ are read.
    """
    parts = [known[: int(known.id.searchsorted(after, "right"))]]
    changed = False
    while True:
        progress(0.0)
        page = page_after("revlog", after)
        count, last, checksum = database(col).all(
            f"select count(), max(id), {_CHECKSUM} from {page}"
        )[0]
        if not count:
            break
        low, high = known.id.searchsorted([after, last], "right")
        part = known[low:high]
        if len(part) != count or _checksum(part.to_rows()) != checksum:
            part = Log.from_rows(
                select_numbers(col, _COLUMNS, f"(select * from {page} where id <= {last})")
            )
            changed = True
        parts.append(part)
        after = last
    return Log.joined(parts) if changed or sum(map(len, parts)) != len(known) else known


def read_card_log(col: Collection, card: int) -> Log:
    return Log.from_rows(select_numbers(col, _COLUMNS, f"revlog where cid = {int(card)}"))


def _checksum(rows: Ints) -> int:
    return int(((rows & _MASK) @ _MIXERS) @ (np.fmod(rows[:, 0], 251) + 1))


def study_day(col: Collection) -> int:
    """Today, for code that has no model to ask."""
    return day_of(now_ms(), rollover_hour(col))
