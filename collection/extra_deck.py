"""The filtered deck that Study Extra fills."""

from __future__ import annotations

from collections.abc import Sequence

from anki.collection import Collection, OpChangesWithId
from anki.decks import DeckId, FilteredDeckConfig

from ..scheduler.table import Ints
from .sql import deck_named, id_list, select_numbers
from .yielding_writes import EARLIER_FILTERED_DECK, FILTERED_DECK, prepare_yielding_writes


def in_other_filtered_decks(col: Collection) -> Ints:
    """Card ids. Anki lets no filtered deck take them."""
    return select_numbers(col, ["id"], "cards where odid and did != ?", _own_deck(col))[:, 0]


def fill_extra_deck(col: Collection, cards: Sequence[int]) -> OpChangesWithId:
    """Makes or refills it, as one undo step. In a sync, it loses to any other edit of a card."""
    prepare_yielding_writes(col)
    deck = col.sched.get_or_create_filtered_deck(_own_deck(col))
    deck.name = _usable_name(col, FILTERED_DECK)
    deck.config.reschedule = True
    del deck.config.search_terms[:]
    deck.config.search_terms.add(
        search=f"cid:{id_list(cards)}",
        limit=len(cards),
        order=FilteredDeckConfig.SearchTerm.RANDOM,
    )
    return col.sched.add_or_update_filtered_deck(deck)


def _own_deck(col: Collection) -> DeckId:
    """0 if there is none yet."""
    for name in (FILTERED_DECK, EARLIER_FILTERED_DECK):
        if deck := deck_named(col, _usable_name(col, name)):
            return deck
    return DeckId(0)


def _usable_name(col: Collection, name: str) -> str:
    while (deck := deck_named(col, name)) and not col.decks.is_filtered(deck):
        name += "+"  # as Anki does when a name is taken
    return name
