"""The filtered deck of the cards that a person is least likely to recall."""

from __future__ import annotations

import numpy as np
from anki.collection import Collection, OpChangesWithId
from anki.decks import DeckId, FilteredDeckConfig

from ..collection.presets import with_subdecks
from ..collection.sql import id_list, select_numbers
from ..collection.yielding_writes import FILTERED_DECK, prepare_yielding_writes
from .recall_cache import Recalls


def weakest_cards(col: Collection, recalls: Recalls, deck: int | None) -> Recalls:
    """Those that the deck may take, the weakest first. A repeat on the same day adds nothing."""
    _, own = _name_and_id(col)
    # Suspended and buried cards, and those that another filtered deck holds.
    taken = select_numbers(col, ["id"], f"cards where queue < 0 or (odid and did != {own})")
    free = (recalls.gap > 0) & ~np.isin(recalls.card, taken)
    if deck is not None:
        free &= np.isin(recalls.deck, with_subdecks(col, (deck,)))
    rows = np.flatnonzero(free)
    return recalls[rows[recalls.chance[rows].argsort(kind="stable")]]


def build_weakest_deck(col: Collection, cards: Recalls) -> OpChangesWithId:
    """Makes or refills it, as one undo step. In a sync, it loses to any other edit of a card."""
    prepare_yielding_writes(col)
    name, own = _name_and_id(col)
    deck = col.sched.get_or_create_filtered_deck(own)
    deck.name = name
    deck.config.reschedule = True
    del deck.config.search_terms[:]
    deck.config.search_terms.add(
        search=f"cid:{id_list(cards.card.tolist())}",
        limit=len(cards),
        order=FilteredDeckConfig.SearchTerm.RANDOM,
    )
    return col.sched.add_or_update_filtered_deck(deck)


def _name_and_id(col: Collection) -> tuple[str, DeckId]:
    """The id is 0 if there is no such deck yet."""
    name = FILTERED_DECK
    while (deck := col.decks.id_for_name(name)) and not col.decks.is_filtered(deck):
        name += "+"  # as Anki does when a name is taken
    return name, deck or DeckId(0)
