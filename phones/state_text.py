"""A card's state as text short enough for `custom_data`. script.js reads and writes it too.

Each field is a few digits, which divide its range evenly.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..collection.marker import COUNTS
from ..scheduler.history.card_state import CardState
from ..scheduler.history.cards import Cards
from ..scheduler.networks.calibrated.network import Calibrated
from ..scheduler.networks.calibrated.recurrence import MEMBERS, STRONGEST, UNITS, WEAKEST
from ..scheduler.networks.calibrated.replay import MEMBER_WIDTH
from ..scheduler.networks.classic import Classic
from ..scheduler.networks.network import Memory, Network
from ..scheduler.table import Floats, Ints, ranges

# In ascending order, so that text sorts as numbers do, and with none that JSON escapes.
DIGITS = "".join(sorted(set(map(chr, range(33, 127))) - set('"\\<>')))
VERSION = "a"
KEY_WIDTH = 6
PACE_WIDTH = 2
_BASE = len(DIGITS)
KINS = _BASE // 4


class Field(NamedTuple):
    width: int
    low: float
    high: float
    is_log: bool = False


def _count(width: int) -> Field:
    return Field(width, 0, _BASE**width - 1)


# Flags, the day, reviews, lapses, failures, slowness and the interval.
_CARD = [_count(1), _count(2), _count(1), _count(1), _count(1), Field(1, -3.3, 3.375), _count(2)]
_MEMBER = [Field(1, -1, 1)] * UNITS + [Field(2, math.log(WEAKEST), math.log(STRONGEST), True)]
FIELDS = {Calibrated.kind: _CARD + _MEMBER * MEMBERS, Classic.kind: _CARD + [_count(2)] * 4}
# The columns of a network's memory that its next answer needs.
_CARRIED = {
    Calibrated.kind: ranges(np.arange(MEMBERS) * MEMBER_WIDTH, np.full(MEMBERS, UNITS + 1)),
    Classic.kind: np.arange(4),
}


def kin_of(network: Network) -> int:
    """Networks that began from other weights cannot read each other's memories."""
    return (network.record.start or network.checksum) % KINS


def row_width(network: Network) -> int:
    return KEY_WIDTH + PACE_WIDTH + sum(field.width for field in FIELDS[network.kind])


def for_script(network: Network) -> dict[str, object]:
    return {
        "digits": DIGITS,
        "version": VERSION,
        "key_width": KEY_WIDTH,
        "pace_width": PACE_WIDTH,
        "row_width": row_width(network),
        "fields": FIELDS[network.kind],
        "kin": kin_of(network),
    }


def table_rows(
    network: Network, *, cards: Cards, state: CardState, slowness: Floats, memory: Memory
) -> Ints:
    """[card, byte]: the key that Anki's seed gives, the pace, and the state."""
    keys = (card_keys(cards.id) * COUNTS + cards.answers) % _BASE**KEY_WIDTH
    flags = state.first + 2 * state.in_review + 4 * kin_of(network)
    counts = state.reviews, state.lapses, state.failures
    values = [flags, state.day % _BASE**2, *counts, slowness, state.interval]
    values += list(memory[:, _CARRIED[network.kind]].T)
    fields = [_count(KEY_WIDTH), _count(PACE_WIDTH), *FIELDS[network.kind]]
    rows: Ints = np.hstack(list(map(digits, fields, [keys, cards.pace, *values])))
    rows[:] = rows[keys.argsort()]
    return rows


def card_keys(ids: Ints) -> Ints:
    """Ids are times in ms. Two share a key only if they are 17 years apart, to the ms."""
    keys: Ints = ids % _BASE**KEY_WIDTH
    return keys


def width_for(count: int) -> int:
    """The digits that it takes to number so many things."""
    return 1 if count <= _BASE else 1 + width_for(math.ceil(count / _BASE))


def whole_numbers(values: Ints, width: int) -> Ints:
    return digits(_count(width), values)


def digits(field: Field, values: Floats) -> Ints:
    """[value, digit], as bytes."""
    scaled = np.log(np.maximum(values, WEAKEST)) if field.is_log else values
    share = np.clip((scaled - field.low) / (field.high - field.low), 0, 1)
    number = np.rint(share * (_BASE**field.width - 1)).astype(np.int64)
    places: Ints = number[:, None] // _BASE ** np.arange(field.width)[::-1] % _BASE
    return np.frombuffer(DIGITS.encode(), np.uint8).take(places)
