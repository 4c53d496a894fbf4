"""The marker in a card's `custom_data` that says MemAid set its current date.

It holds the card's count of answers. An answer given elsewhere raises the count and leaves the
marker behind. It syncs with the card, so a second desktop sees it too.
"""

import json
from collections.abc import Sequence
from functools import lru_cache

from anki.collection import Collection

from .sql import PAGE, database, id_list

_KEY = "memaid"
# Anki refuses an answer whose custom data exceeds 100 bytes, which all add-ons share.
_MOST_BYTES = 100


@lru_cache(maxsize=1024)  # Reschedule asks for every card, and most have the same data
def marked(custom_data: str, answers: int) -> str:
    """With the marker if it fits, and otherwise without it."""
    data = _parsed(custom_data)
    if _has_room(custom_data, answers):
        return _dumped(data | {_KEY: answers})
    return _dumped({k: v for k, v in data.items() if k != _KEY}) if _KEY in data else custom_data


def dated_elsewhere(col: Collection, cards: Sequence[int]) -> list[int]:
    """Those of the cards whose last answer MemAid did not schedule.

    A card with no room for a marker is left out: two desktops could not tell each other's dates.
    """
    query = "select id, reps, iif(json_valid(data), data ->> '$.cd', '') from cards where id in"
    return [
        card
        for first in range(0, len(cards), PAGE)
        for card, answers, data in database(col).all(
            f"{query} ({id_list(cards[first : first + PAGE])})"
        )
        if _parsed(data).get(_KEY) != answers and _has_room(data, answers)
    ]


def _has_room(custom_data: str, answers: int) -> bool:
    return len(_dumped(_parsed(custom_data) | {_KEY: answers}).encode()) <= _MOST_BYTES


def _parsed(custom_data: str) -> dict[str, object]:
    data: dict[str, object] = json.loads(custom_data or "{}")
    return data


def _dumped(data: dict[str, object]) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)
