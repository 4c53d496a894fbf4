"""A card's state as text short enough for `custom_data`. script.js reads and writes it too.

Each field is a few digits, which divide its range evenly. Under classic, skipping steps takes the
calibrated network too. Its kin and memory then follow the state, where there is room for them.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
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
_PREDICTOR_FIELDS = [_count(1), *_MEMBER * MEMBERS]
# The columns of a network's memory that its next answer needs.
_CARRIED = {
    Calibrated.kind: ranges(np.arange(MEMBERS) * MEMBER_WIDTH, np.full(MEMBERS, UNITS + 1)),
    Classic.kind: np.arange(4),
}


def kin_of(network: Network) -> int:
    """Networks that began from other weights cannot read each other's memories."""
    return (network.record.start or network.checksum) % KINS


def row_width(networks: Sequence[Network]) -> int:
    """`networks` are the one that gives the intervals, and the predictor if that is needed too."""
    return sum(field.width for field in _row_fields(networks))


def for_script(networks: Sequence[Network]) -> dict[str, object]:
    network, *predictors = networks
    return {
        "digits": DIGITS,
        "version": VERSION,
        "key_width": KEY_WIDTH,
        "pace_width": PACE_WIDTH,
        "row_width": row_width(networks),
        "fields": FIELDS[network.kind],
        "kin": kin_of(network),
        # Also with no predictor, since cards keep their states when skipping is switched off.
        "predictor_fields": _PREDICTOR_FIELDS if network.kind == Classic.kind else [],
        "predictor_kin": kin_of(predictors[0]) if predictors else None,
    }


def table_rows(
    networks: Sequence[Network],
    *,
    cards: Cards,
    state: CardState,
    slowness: Floats,
    memories: Sequence[Memory],
) -> Ints:
    """[card, byte]: the key that Anki's seed gives, the pace, and the state."""
    network, *predictors = networks
    keys = (card_keys(cards.id) * COUNTS + cards.answers) % _BASE**KEY_WIDTH
    flags = state.first + 2 * state.in_review + 4 * kin_of(network)
    counts = state.reviews, state.lapses, state.failures
    values = [keys, cards.pace, flags, state.day % _BASE**2, *counts, slowness, state.interval]
    values += list(memories[0][:, _CARRIED[network.kind]].T)
    for predictor, memory in zip(predictors, memories[1:], strict=True):
        values += [np.full(len(cards), kin_of(predictor)), *memory[:, _CARRIED[predictor.kind]].T]
    rows: Ints = np.hstack(list(map(digits, _row_fields(networks), values)))
    rows[:] = rows[keys.argsort()]
    return rows


def _row_fields(networks: Sequence[Network]) -> list[Field]:
    network, *predictors = networks
    state = FIELDS[network.kind] + (_PREDICTOR_FIELDS if predictors else [])
    return [_count(KEY_WIDTH), _count(PACE_WIDTH), *state]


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
