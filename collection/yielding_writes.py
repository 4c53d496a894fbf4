"""Writes of cards and decks that lose, in a sync, to any edit on another device. Needs no numpy.

A sync keeps the whole card with the later stamp, and Anki stamps each write with the present
time. SQL that put an old stamp back would clear undo, and a kill could come before it. So triggers
do it within Anki's own write. They are temporary: they live in the open connection, and never in
the collection's file.

Until it is sent, a write has a stamp well before the card's old one, so that whatever comes in
wins. It goes out with one just before the old stamp. That still loses to a flag, which keeps the
stamp, but wins over another desktop's unsent write, which may not have seen the latest answer.

A deck simply keeps its stamp: for decks, a sync lets the one that comes in win a tie. The
collection's own stamp decides whose preferences win, so a new limit adds only a millisecond to it.
"""

import random
from collections.abc import Sequence

from anki.cards import BackendCard
from anki.collection import Collection
from anki.dbproxy import DBProxy

from .private_api import update_stored_cards

FILTERED_DECK = "MemAid Extra"  # Anki adds a + for as long as the name is taken
EARLIER_FILTERED_DECK = "MemAid Weakest"  # its name in earlier releases, until it is next filled
LIMIT_NOTE = "memaidLimit"  # a key of a deck
_UNSENT = "memaid_unsent"
_LIMIT_WRITTEN = "memaid_limit_written"
_SIGNAL = 999_999_937  # as a card's steps left, it calls the trigger, and is never stored


def limit_note(day: int, limit: int) -> str:
    """Its version comes first. It has a fixed length, for the trigger to find its end."""
    return f"1 {day:06} {limit:04}"


def prepare_yielding_writes(col: Collection) -> None:
    """Clears the undo queue the first time, so it is best called as the collection opens."""
    assert col.db
    if col.db.scalar("select 1 from sqlite_temp_master where name = ?", _UNSENT):
        return
    # Random, since a write that is sent after a restart keeps this stamp. Two desktops' writes
    # must not tie, or each would keep its own.
    unsent = f"old.mod - {random.randint(1000, 4600)}"
    # A card with an unsynced edit of its own keeps that edit's stamp.
    stamp = f"iif(old.usn = -1, old.mod, {unsent})"
    remember = (
        f"insert or replace into {_UNSENT} select old.id, {unsent}, old.mod - 1 where old.usn != -1"
    )
    col.db.execute(f"create temp table {_UNSENT} (card integer primary key, unsent, sent)")
    col.db.execute(
        "create temp trigger memaid_yielding_write before update on main.cards"
        f" when new.left = {_SIGNAL} begin {remember}; update cards set due = new.due,"
        f" odue = new.odue, ivl = new.ivl, data = new.data, usn = new.usn, mod = {stamp}"
        " where id = old.id; select raise(ignore); end"
    )
    # Anki itself fills and empties the filtered deck, also from its own buttons.
    names = f"('{FILTERED_DECK}', '{EARLIER_FILTERED_DECK}')"
    ours = f"(select id from decks where rtrim(name, '+') in {names})"
    enters = f"new.odid = old.did and new.did in {ours}"
    leaves = f"new.did = old.odid and old.odue in (0, new.due) and old.did in {ours}"
    col.db.execute(
        "create temp trigger memaid_yielding_deck after update on main.cards"
        " when new.did != old.did and new.usn = -1 and new.reps = old.reps and new.mod >= old.mod"
        f" and ({enters} or {leaves})"
        f" begin {remember}; update cards set mod = {stamp} where id = old.id; end"
    )
    # A sync merges what comes in, then marks each card that is left as sent, and then reads it.
    sent = f"(select sent from {_UNSENT} where card = new.id and unsent = new.mod)"
    col.db.execute(
        "create temp trigger memaid_sending after update of usn on main.cards"
        f" when old.usn = -1 and new.usn != -1 and {sent} is not null"
        f" begin update cards set mod = {sent} where id = new.id; end"
    )
    _prepare_for_limits(col.db)


def _prepare_for_limits(db: DBProxy) -> None:
    db.execute(f"create temp table {_LIMIT_WRITTEN} (deck integer)")
    remember = f"insert into {_LIMIT_WRITTEN} values (new.id)"
    is_ours = f"new.usn = -1 and {_limit_note_in('new.common')} is not"
    db.execute(
        "create temp trigger memaid_yielding_limit after update of common on main.decks"
        f" when {is_ours} {_limit_note_in('old.common')} begin {remember};"
        " update decks set mtime_secs = min(mtime_secs, old.mtime_secs) where id = old.id; end"
    )
    # A write with no undo step replaces the row, and sets the stamp itself.
    stored = f"(select {_limit_note_in('common')} from decks where id = new.id)"
    db.execute(
        "create temp trigger memaid_replacing_limit before insert on main.decks"
        f" when {is_ours} {stored} begin {remember}; end"
    )
    db.execute(
        "create temp trigger memaid_yielding_collection after update of mod on main.col"
        f" when exists (select 1 from {_LIMIT_WRITTEN})"
        f" begin delete from {_LIMIT_WRITTEN}; update col set mod = old.mod + 1; end"
    )


def _limit_note_in(blob: str) -> str:
    """Anki keeps an add-on's keys as JSON within a deck's `common`."""
    key = f'"{LIMIT_NOTE}":"'
    start = f"nullif(instr({blob}, cast('{key}' as blob)), 0)"
    return f"substr({blob}, {start}, {len(key + limit_note(0, 0))})"


def update_cards_yielding(col: Collection, cards: Sequence[BackendCard]) -> None:
    """Undoable, like `update_cards`. Call `prepare_yielding_writes` before the undo step begins."""
    for card in cards:
        card.remaining_steps = _SIGNAL
    update_stored_cards(col, cards)
