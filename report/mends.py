"""What the buttons among Plan's warnings do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..collection.deck_limits import Limit
from ..collection.searches import Scope


@dataclass(frozen=True)
class UseMinutes:
    minutes: int


@dataclass(frozen=True)
class TickReschedule:
    scope: Scope


@dataclass(frozen=True)
class ScheduleOnPhones:
    pass


@dataclass(frozen=True)
class SkipSteps:
    pass


@dataclass(frozen=True)
class Unsuspend:
    cards: list[int]


@dataclass(frozen=True)
class SetLimits:
    key: Limit
    limits: Mapping[int, int]  # by deck id


@dataclass(frozen=True)
class EmptyFilteredDecks:
    decks: list[int]


@dataclass(frozen=True)
class PutFirst:
    positions: Mapping[int, int]  # by card id


Mend = (
    UseMinutes
    | TickReschedule
    | ScheduleOnPhones
    | SkipSteps
    | Unsuspend
    | SetLimits
    | EmptyFilteredDecks
    | PutFirst
)


class Obstacle(NamedTuple):
    text: str
    button: str = ""
    mend: Mend | None = None
