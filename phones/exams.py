"""Tells the script which exams cover a card. Each is named by its position in the settings.

An exam on a deck goes with the deck, so it covers cards that are added on the phone. The script
cannot search, so an exam on a search lists its cards.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ..collection.exam_cards import coming_exams
from ..scheduler.history.cards import Cards
from ..scheduler.settings import MOST_EXAMS, Settings
from ..scheduler.table import Ints
from .state_text import KEY_WIDTH, card_keys, whole_numbers, width_for

_BYTES_PER_POSITION = 3  # in JSON, with its comma


def exams_by_deck(decks: Mapping[str, int], settings: Settings, today: int) -> list[list[int]]:
    """For each of the decks, given by name with its id, the exams on it or on a deck above it."""
    on_deck = defaultdict(list)
    for position, exam in enumerate(settings.exams):
        if exam.date.toordinal() > today:
            on_deck[exam.deck].append(position)
    on_name = {name.casefold(): on_deck[deck] for name, deck in decks.items()}

    def covering(name: str) -> list[int]:
        return on_name.get(name, []) + covering(name.rpartition("::")[0]) if name else []

    return [covering(name.casefold()) for name in decks]


def search_exam_bits(cards: Cards, settings: Settings, today: int) -> Ints:
    """`Cards.exams`, without those on decks."""
    return cards.exams & sum(bit for bit, exam in coming_exams(settings, today) if exam.search)


def exams_by_card(cards: Cards, settings: Settings, today: int, room: int) -> dict[str, object]:
    """The sets of exams that occur, and a table from a card's key to its set, in `room` bytes.

    New and suspended cards are listed too, since the phone can start or unsuspend them.
    """
    bits = search_exam_bits(cards, settings, today)
    rows = np.flatnonzero(bits)
    # Short of room, suspended cards are left out first, and then those whose exam is furthest.
    rows = rows[np.lexsort([bits[rows] & -bits[rows], cards.suspended[rows]])]
    sets, first_rows = np.unique(bits[rows], return_index=True)
    sizes = np.full(len(rows), KEY_WIDTH + width_for(len(sets)))
    positions = np.array([it.bit_count() for it in sets.tolist()], np.int64)
    sizes[first_rows] += _BYTES_PER_POSITION * (positions + 1)  # and its brackets
    rows = rows[sizes.cumsum() <= room]

    sets, which = np.unique(bits[rows], return_inverse=True)
    keys = card_keys(cards.id[rows])
    set_width = width_for(len(sets))
    table = np.hstack([whole_numbers(keys, KEY_WIDTH), whole_numbers(which, set_width)])
    return {
        "sets": [[k for k in range(MOST_EXAMS) if it >> k & 1] for it in sets.tolist()],
        "rowWidth": KEY_WIDTH + set_width,
        "table": table[keys.argsort()].tobytes().decode(),
    }
