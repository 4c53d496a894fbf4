"""The marker in a card's `custom_data` that says MemAid set its current date.

It holds the card's count of answers. An answer given elsewhere raises the count and leaves the
marker behind. It syncs with the card, so a second desktop sees it too. Two more keys say what
the log cannot of the card's last two intervals: their paces, and what an exam cut them from.
A fourth says where a move found the card, and is 0 once the card has been handed back.

The script on a phone writes the count as the start of a text, which goes on with the card's state.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from anki.collection import Collection

from ..scheduler.history.cards import USUAL_PACE
from .sql import PAGE, database, id_list

# The short names leave room beside a phone's state.
_KEY = "memaid"
_PACES_KEY = "memP"
_UNCUT_KEY = "memE"
_MOVE_KEY = "memM"
_OWN_KEYS = (_KEY, _PACES_KEY, _UNCUT_KEY, _MOVE_KEY)
# Anki refuses an answer whose custom data exceeds 100 bytes, which all add-ons share.
_MOST_BYTES = 100
COUNTS = 256  # a phone knows a card's count of answers only up to a multiple of this
FOR_SCRIPT = {
    "key": _KEY,
    "paces_key": _PACES_KEY,
    "uncut_key": _UNCUT_KEY,
    "own_keys": _OWN_KEYS,
    "most_bytes": _MOST_BYTES,
    "counts": COUNTS,
    "usual_pace": USUAL_PACE,
}
_CUSTOM_DATA = "iif(json_valid(data), data ->> '$.cd', null)"
_MARKER = f"{_CUSTOM_DATA} ->> '$.{_KEY}'"
_IS_CURRENT = f"cast({_MARKER} as integer) % {COUNTS} is reps % {COUNTS}"


def _column(key: str, position: int, condition: str = _IS_CURRENT) -> str:
    return (
        f"iif(instr(data, '{key}') and {condition},"
        f" max(ifnull({_CUSTOM_DATA} ->> '$.{key}[{position}]', 0), 0), 0)"
    )


NOTE_COLUMNS = [_column(key, position) for key in (_PACES_KEY, _UNCUT_KEY) for position in (0, 1)]
"""The fields of a `Note`, for a query on the cards. They are 0 where the card does not say."""
MOVE_COLUMNS = [_column(_MOVE_KEY, 0, "true"), _column(_MOVE_KEY, 1)]
MOVE_COLUMNS += [_column(_MOVE_KEY, position, "true") for position in (2, 4)]
"""A `MoveNote` without `is_own`. For speed, only the interval is 0 if the marker is outdated."""


class MoveNote(NamedTuple):
    """The days are study days. It counts only for as long as the card is due on `moved_to`."""

    due: int
    interval: int
    moved_to: int
    is_own: bool  # MemAid scheduled the last answer too
    delay: int = 0  # as in `Cards`


class Note(NamedTuple):
    earlier_pace: int = USUAL_PACE
    pace: int = USUAL_PACE
    earlier_uncut: int = 0
    uncut: int = 0


@lru_cache(maxsize=1024)  # Reschedule asks for every card, and most have the same data
def marked(custom_data: str, answers: int, note: Note, *, keep_state: bool = True) -> str:
    """With as much of the marker as fits."""
    data = _parsed(custom_data)
    others = _of_other_add_ons(data)
    # A phone's state for the same answer stays, so that a move does not stop the phone.
    from_phone = keep_state and re.match(rf"{answers % COUNTS}[a-z]", str(data.get(_KEY)))
    if not _fits(marker := others | {_KEY: data[_KEY] if from_phone else answers}):
        return custom_data if others == data else _dumped(others)
    for key, part in ((_PACES_KEY, slice(0, 2)), (_UNCUT_KEY, slice(2, 4))):
        if note[part] != Note()[part] and _fits(marker | {key: note[part]}):
            marker[key] = note[part]
    return _dumped(marker)


def with_move_note(marked_data: str, note: MoveNote) -> str | None:
    """Adds to what `marked` gave. None if there is no room."""
    fields = f"{note.due},{note.interval},{note.moved_to},{note.is_own:d}"
    fields += f",{note.delay}" if note.delay else ""
    noted = f'{marked_data[:-1]},"{_MOVE_KEY}":[{fields}]}}'
    has_marker = f'"{_KEY}":' in marked_data
    return noted if has_marker and len(noted.encode()) <= _MOST_BYTES else None


def handed_back(custom_data: str, answers: int) -> str:
    """It keeps a marker, or another desktop could take it for a phone's answer, and move it."""
    others = _of_other_add_ons(_parsed(custom_data))
    marker = others | {_KEY: answers, _MOVE_KEY: 0}
    return _dumped(marker if _fits(marker) else others)


@lru_cache(maxsize=1024)
def has_plain_marker(custom_data: str, answers: int) -> bool:
    """A current one with no move noted. An answer leaves that, and up to 0.2.0 so did a move."""
    data = _parsed(custom_data)
    count = re.match(r"\d+", str(data.get(_KEY)))
    return bool(count and int(count[0]) % COUNTS == answers % COUNTS and _MOVE_KEY not in data)


def notes_own_answer(custom_data: str) -> bool:
    """The `is_own` of its move note."""
    note = _parsed(custom_data).get(_MOVE_KEY)
    return isinstance(note, list) and note[3:4] == [1]


def with_plain_marker(col: Collection, cards: Sequence[int]) -> list[int]:
    rows = _select(col, f"id, reps, {_CUSTOM_DATA}", _IS_CURRENT, cards)
    return [card for card, answers, data in rows if has_plain_marker(data, answers)]


def noting_own_answer(col: Collection, cards: Sequence[int]) -> list[int]:
    rows = _select(col, f"id, {_CUSTOM_DATA}", f"instr(data, '{_MOVE_KEY}')", cards)
    return [card for card, data in rows if notes_own_answer(data)]


def dated_elsewhere(col: Collection, cards: Sequence[int]) -> list[int]:
    """Those of the cards whose last answer MemAid did not schedule.

    A card with no room for a marker is left out: two desktops could not tell each other's dates.
    """
    return [
        card
        for card, answers, data in _select(
            col, f"id, reps, {_CUSTOM_DATA}", f"not ({_IS_CURRENT})", cards
        )
        if _has_room(data, answers)
    ]


def without_room(col: Collection, cards: Sequence[int]) -> list[int]:
    rows = _select(col, f"id, reps, {_CUSTOM_DATA}", f"not ({_IS_CURRENT})", cards)
    return [card for card, answers, data in rows if not _has_room(data, answers)]


def dated_by_script(col: Collection, cards: Sequence[int]) -> list[int]:
    """Those of the cards whose last answer MemAid's script scheduled on another device."""
    return [
        card
        for (card,) in _select(col, "id", f"{_IS_CURRENT} and typeof({_MARKER}) = 'text'", cards)
    ]


def has_any_marker(col: Collection) -> bool:
    return bool(database(col).scalar(f"select 1 from cards where instr(data, '{_KEY}') limit 1"))


def _select(
    col: Collection, columns: str, condition: str, cards: Sequence[int]
) -> Iterator[Sequence[Any]]:
    for first in range(0, len(cards), PAGE):
        ids = id_list(cards[first : first + PAGE])
        yield from database(col).all(
            f"select {columns} from cards where id in ({ids}) and {condition}"
        )


def _has_room(custom_data: str, answers: int) -> bool:
    return _KEY in _parsed(marked(custom_data, answers, Note()))


def _of_other_add_ons(data: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in data.items() if key not in _OWN_KEYS}


def _fits(data: Mapping[str, object]) -> bool:
    return len(_dumped(data).encode()) <= _MOST_BYTES


def _parsed(custom_data: str | None) -> dict[str, object]:
    data: dict[str, object] = json.loads(custom_data or "{}")
    return data


def _dumped(data: Mapping[str, object]) -> str:
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)
