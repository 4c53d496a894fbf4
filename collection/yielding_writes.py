"""Card writes that lose, in a sync, to any edit made on another device. Needs no numpy.

A sync keeps the whole card with the later stamp, and Anki stamps each write with the present
time. SQL that put an old stamp back would clear undo, and a kill could come before it. So triggers
do it within Anki's own write. They are temporary: they live in the open connection, and never in
the collection's file.
"""

import random
from collections.abc import Sequence

from anki.cards import BackendCard
from anki.collection import Collection

from .private_api import update_stored_cards

FILTERED_DECK = "MemAid Weakest"  # Anki adds a + for as long as the name is taken
_MOVE_TRIGGER = "memaid_yielding_write"
_SIGNAL = 999_999_937  # as a card's steps left, it calls the trigger, and is never stored


def prepare_yielding_writes(col: Collection) -> None:
    """Clears the undo queue the first time, so it is best called as the collection opens."""
    assert col.db
    if col.db.scalar("select 1 from sqlite_temp_master where name = ?", _MOVE_TRIGGER):
        return
    # Earlier than the old stamp, because setting a flag keeps that. A card that nobody else
    # changed syncs whatever its stamp. Two desktops' writes must not tie, or each would keep
    # its own. A card with an unsynced edit of its own keeps that edit's stamp.
    stamp = f"iif(old.usn = -1, old.mod, old.mod - {random.randint(1, 3600)})"
    col.db.execute(
        f"create temp trigger {_MOVE_TRIGGER} before update on main.cards"
        f" when new.left = {_SIGNAL} begin update cards set due = new.due, odue = new.odue,"
        f" ivl = new.ivl, data = new.data, usn = new.usn, mod = {stamp} where id = old.id;"
        " select raise(ignore); end"
    )
    # Anki itself fills and empties the filtered deck, also from its own buttons.
    ours = f"(select id from decks where rtrim(name, '+') = '{FILTERED_DECK}')"
    enters = f"new.odid = old.did and new.did in {ours}"
    leaves = f"new.did = old.odid and old.odue in (0, new.due) and old.did in {ours}"
    col.db.execute(
        "create temp trigger memaid_yielding_deck after update on main.cards"
        " when new.did != old.did and new.usn = -1 and new.reps = old.reps"
        f" and ({enters} or {leaves})"
        f" begin update cards set mod = min(new.mod, {stamp}) where id = old.id; end"
    )


def update_cards_yielding(col: Collection, cards: Sequence[BackendCard]) -> None:
    """Undoable, like `update_cards`. Call `prepare_yielding_writes` before the undo step begins."""
    for card in cards:
        card.remaining_steps = _SIGNAL
    update_stored_cards(col, cards)
