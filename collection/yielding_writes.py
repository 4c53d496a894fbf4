"""Card writes that lose, in a sync, to any edit made on another device. Needs no numpy.

A sync keeps the whole card with the later stamp, and Anki stamps each write with the present
time. SQL that put an old stamp back would clear undo, and a kill could come before it. So a
trigger does that within Anki's own write. It is temporary: it lives in the open connection, and
never in the collection's file.
"""

import random
from collections.abc import Sequence

from anki.cards import Card
from anki.collection import Collection

_TRIGGER = "memaid_yielding_write"
_SIGNAL = 999_999_937  # as a card's steps left, it calls the trigger, which takes it out again


def prepare_yielding_writes(col: Collection) -> None:
    """Clears the undo queue the first time, so it is best called as the collection opens."""
    assert col.db
    if not col.db.scalar("select 1 from sqlite_temp_master where name = ?", _TRIGGER):
        # Earlier than the old stamp, because setting a flag keeps that. A card that nobody else
        # changed syncs whatever its stamp. Two desktops' moves must not tie, or each would keep
        # its own. A card with an unsynced edit of its own keeps that edit's stamp.
        stamp = f"iif(old.usn = -1, old.mod, old.mod - {random.randint(1, 3600)})"
        col.db.execute(
            f"create temp trigger {_TRIGGER} after update on main.cards when new.left = {_SIGNAL}"
            f" begin update cards set mod = {stamp}, left = old.left where id = new.id; end"
        )


def update_cards_yielding(col: Collection, cards: Sequence[Card]) -> None:
    """Undoable, like `update_cards`. Call `prepare_yielding_writes` before the undo step begins."""
    for card in cards:
        card.left = _SIGNAL
    col.update_cards(cards)
