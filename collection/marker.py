"""The marker in a card's `custom_data` that says MemAid set its current date.

It holds the card's count of answers. An answer given elsewhere raises the count and leaves the
marker behind. It syncs with the card, so a second desktop sees it too. Under settings other
than the defaults, a second key holds the paces of the card's last two intervals.
"""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache

from anki.collection import Collection

from ..scheduler.history.cards import USUAL_PACE
from .sql import PAGE, database, id_list

_KEY, _PACES_KEY = "memaid", "memaidP"
# Anki refuses an answer whose custom data exceeds 100 bytes, which all add-ons share.
_MOST_BYTES = 100
_USUAL_PACES = (USUAL_PACE, USUAL_PACE)
_CUSTOM_DATA = "iif(json_valid(data), data ->> '$.cd', null)"

EARLIER_PACE, PACE = (
    f"iif(instr(data, '{_PACES_KEY}') and {_CUSTOM_DATA} ->> '$.{_KEY}' = reps,"
    f" max(ifnull({_CUSTOM_DATA} ->> '$.{_PACES_KEY}[{position}]', 0), 1), {USUAL_PACE})"
    for position in (0, 1)
)
"""Columns for a query on the cards."""


@lru_cache(maxsize=1024)  # Reschedule asks for every card, and most have the same data
def marked(custom_data: str, answers: int, paces: tuple[int, int]) -> str:
    """With as much of the marker as fits."""
    data = _parsed(custom_data)
    others = {key: value for key, value in data.items() if key not in (_KEY, _PACES_KEY)}
    pace_entry = {} if paces == _USUAL_PACES else {_PACES_KEY: paces}
    for marker in ({_KEY: answers, **pace_entry}, {_KEY: answers}):
        if _fits(others | marker):
            return _dumped(others | marker)
    return custom_data if others == data else _dumped(others)


def dated_elsewhere(col: Collection, cards: Sequence[int]) -> list[int]:
    """Those of the cards whose last answer MemAid did not schedule.

    A card with no room for a marker is left out: two desktops could not tell each other's dates.
    """
    query = f"select id, reps, {_CUSTOM_DATA} from cards where id in"
    return [
        card
        for first in range(0, len(cards), PAGE)
        for card, answers, data in database(col).all(
            f"{query} ({id_list(cards[first : first + PAGE])})"
        )
        if _parsed(data).get(_KEY) != answers
        and _KEY in _parsed(marked(data, answers, _USUAL_PACES))
    ]


def _fits(data: Mapping[str, object]) -> bool:
    return len(_dumped(data).encode()) <= _MOST_BYTES


def _parsed(custom_data: str | None) -> dict[str, object]:
    data: dict[str, object] = json.loads(custom_data or "{}")
    return data


def _dumped(data: Mapping[str, object]) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)
