"""Today's limits on new cards, as "Today only" in the deck options. They lapse by themselves.

A deck notes the limit that MemAid gave it, so that any desktop can tell it from one that the
person set. Needs no numpy.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from anki.collection import Collection, OpChanges
from anki.decks import DeckDict, DeckId
from anki.errors import InvalidInput

from .sql import database
from .yielding_writes import LIMIT_NOTE, limit_note, prepare_yielding_writes

_KEY = "newLimitToday"


def limit_for_today(deck: DeckDict, today: int, key: str = _KEY) -> int | None:
    match deck.get(key):
        case {"limit": int(limit), "today": day} if day == today:
            return limit
    return None


def is_ours(deck: DeckDict) -> bool:
    """Whether its latest limit for a single day is one that MemAid set."""
    match deck.get(_KEY):
        case {"limit": limit, "today": day}:
            return bool(deck.get(LIMIT_NOTE) == limit_note(day, limit))
    return False


def has_our_limits(col: Collection) -> bool:
    """For today. It is quick, since it reads no deck."""
    start = f'"{LIMIT_NOTE}":"{limit_note(col.sched.today, 0).rpartition(" ")[0]}'
    query = "select 1 from decks where instr(common, cast(? as blob))"
    return bool(database(col).scalar(query, start))


def our_limits(col: Collection) -> dict[int, int]:
    """By deck id, those that are in force."""
    today = col.sched.today
    limits = ((deck, limit_for_today(deck, today)) for deck in col.decks.all())
    return {deck["id"]: limit for deck, limit in limits if limit is not None and is_ours(deck)}


def changed_limits(col: Collection, wanted: Mapping[int, int | None]) -> dict[int, int | None]:
    in_force = our_limits(col)
    return {deck: limit for deck, limit in wanted.items() if limit != in_force.get(deck)}


def set_todays_limits(col: Collection, limits: Mapping[int, int | None], today: int) -> OpChanges:
    """None takes MemAid's limit away. `today` is Anki's number for the day.

    Edit → Undo goes on naming the person's last action, and takes the limits back with it.
    """
    prepare_yielding_writes(col)
    step = _latest_undo_step(col)
    changes = OpChanges()
    for deck_id, limit in limits.items():
        deck = col.decks.get(DeckId(deck_id), default=False)
        if not deck or (limit_for_today(deck, today) is not None and not is_ours(deck)):
            continue  # since the limits were worked out
        deck.pop(LIMIT_NOTE, None)
        deck[_KEY] = None
        if limit is not None:
            deck[_KEY] = {"limit": limit, "today": today}
            deck[LIMIT_NOTE] = limit_note(today, limit)
        if step is None:
            col.decks.update(deck | {"usn": -1}, preserve_usn=True)  # makes no step, nor a stamp
        else:
            col.decks.update_dict(deck)
            col.merge_undo_entries(step)  # Anki keeps only 30 steps
        changes = OpChanges(deck=True, study_queues=True, mtime=True)
    return changes


def _latest_undo_step(col: Collection) -> int | None:
    """Anki tells only the latest number that it gave out, also to a step that it did not keep."""
    status = col.undo_status()
    for step in range(status.last_step if status.undo else 0, 0, -1):
        with suppress(InvalidInput):
            col.merge_undo_entries(step)  # no later one is left to merge
            return step
    return None
