"""Gives new cards other positions, as Reposition does, but so that another device's edit wins."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from anki.cards import CardId
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_NEW
from anki.errors import NotFoundError

from .private_api import stored_card
from .yielding_writes import prepare_yielding_writes, update_cards_yielding

_CARDS_AT_ONCE = 2000


def reposition(col: Collection, positions: Mapping[int, int]) -> OpChanges:
    """By card id. One undo step."""
    prepare_yielding_writes(col)
    step = col.add_custom_undo_entry("MemAid Exam Cards First")
    ids = list(positions)
    for first in range(0, len(ids), _CARDS_AT_ONCE):
        cards = []
        for card_id in ids[first : first + _CARDS_AT_ONCE]:
            with suppress(NotFoundError):
                card = stored_card(col, CardId(card_id))
                if card.ctype == CARD_TYPE_NEW:
                    field = "original_due" if card.original_deck_id else "due"
                    setattr(card, field, positions[card_id])
                    cards.append(card)
        update_cards_yielding(col, cards)
        col.merge_undo_entries(step)  # Anki keeps only 30 steps
    return col.merge_undo_entries(step)
