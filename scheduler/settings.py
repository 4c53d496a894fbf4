"""What a person can set, and the checks on it. Needs no numpy."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date
from itertools import pairwise
from typing import Any

from .errors import InputError
from .grades import AGAIN, BUTTONS, GOOD, GRADES, LOWEST_PASS

NETWORKS = ("calibrated", "classic")
FACTOR_RANGE = (0.1, 5.0)
RETENTION_RANGE = (0.7, 0.99)  # as in Anki's deck options
LONGEST_TIME_OFF = 366
MOST_EXAMS = 60
MINUTES_RANGE = (1, 1440)
LONGEST_SEARCH = 150_000  # characters, which is room for 10,000 selected cards
LONGEST_NAME = 100


@dataclass(frozen=True)
class Exam:
    """It has a deck or a search, and never both."""

    deck: int | None  # with its subdecks
    date: date
    retention: float  # the recall wanted on that day
    search: str = ""
    name: str = ""


EXAM_FIELDS = tuple(field.name for field in fields(Exam))


@dataclass(frozen=True)
class Settings:
    enabled: bool = True
    network: str = "calibrated"
    button_grades: tuple[int, ...] = (1, 3, 4, 5)
    grade_factors: tuple[float, ...] = (0.4, 0.55, 0.7, 0.85, 1.0, 1.2)
    desired_retention: float = 0.9
    ignore_history_before: date | None = None
    excluded_decks: tuple[int, ...] = ()
    days_off: tuple[tuple[date, date], ...] = ()
    reschedule_after_sync: bool = False
    phones: bool = False
    exams: tuple[Exam, ...] = ()  # the earliest first
    minutes_per_day: float | None = None
    skip_steps: bool = False

    def overridden(self, config: object) -> Settings:
        """These settings with the keys of a JSON object applied. Any bad key refuses them all."""
        if not isinstance(config, dict):
            raise InputError("The settings must be a JSON object of keys and values.")
        changes = {}
        for written, value in config.items():
            key = written.strip().lower()
            if key not in _PARSERS:
                raise InputError(f"{written!r} is not a setting. Known: {', '.join(_PARSERS)}.")
            try:
                changes[key] = _PARSERS[key](value, self)
            except ValueError as error:
                raise InputError(f"{key}: {error}.") from error
        return replace(self, **changes)

    def to_config(self) -> dict[str, Any]:
        config = vars(self) | {"button_grades": dict(zip(BUTTONS, self.button_grades, strict=True))}
        config["exams"] = [
            {field: value for field, value in vars(exam).items() if value not in (None, "")}
            for exam in self.exams
        ]
        plain: dict[str, Any] = json.loads(json.dumps(config, default=date.isoformat))
        return plain


def _shown(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)[:40]


def _switch(value: object, _base: Settings) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, not {_shown(value)}")
    return value


def _number(value: object, limits: tuple[float, float], what: str = "") -> float:
    low, high = limits
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise ValueError(f"{what}must be a number from {low:g} to {high:g}, not {_shown(value)}")
    return float(value)


def _date(value: object) -> date:
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ValueError(f"{_shown(value)} is not a date such as 2026-01-31") from None


def _network(value: object, _base: Settings) -> str:
    if (name := str(value).strip().lower()) not in NETWORKS:
        raise ValueError(f'must be "calibrated" or "classic", not {_shown(value)}')
    return name


def _button_grades(value: object, base: Settings) -> tuple[int, ...]:
    if not isinstance(value, dict):
        raise ValueError('must name buttons and their grades, such as {"hard": 2}')
    grades = list(base.button_grades)
    for written, grade in value.items():
        if (button := written.strip().lower()) not in BUTTONS:
            raise ValueError(f"{_shown(written)} is not one of {', '.join(BUTTONS)}")
        if isinstance(grade, bool) or grade not in GRADES:
            raise ValueError(f"{button} must be a whole number from 0 to 5, not {_shown(grade)}")
        grades[BUTTONS.index(button)] = int(grade)
    if grades[AGAIN] >= LOWEST_PASS:
        raise ValueError("again must have a failing grade, 0 to 2")
    if grades[GOOD] < LOWEST_PASS:
        raise ValueError("good must have a passing grade, 3 to 5")
    for (left, lower), (right, higher) in pairwise(zip(BUTTONS, grades, strict=True)):
        if lower > higher:
            raise ValueError(f"{left} must not have a higher grade than {right}")
    return tuple(grades)


def _grade_factors(value: object, _base: Settings) -> tuple[float, ...]:
    if not isinstance(value, list) or len(value) != len(GRADES):
        raise ValueError("must be a list of six numbers, grade 0 first")
    return tuple(_number(value[g], FACTOR_RANGE, f"the factor of grade {g} ") for g in GRADES)


def _decks(value: object, _base: Settings) -> tuple[int, ...]:
    if not isinstance(value, list) or any(type(deck) is not int for deck in value):
        raise ValueError("must be a list of deck ids")
    return tuple(sorted(set(value)))


def _days_off(value: object, _base: Settings) -> tuple[tuple[date, date], ...]:
    if not isinstance(value, list) or any(not isinstance(r, list) or len(r) != 2 for r in value):
        raise ValueError('must be a list of date ranges, such as [["2026-08-01", "2026-08-14"]]')
    ranges = sorted((_date(first), _date(last)) for first, last in value)
    for first, last in ranges:
        if last < first:
            raise ValueError(f"{first} to {last} ends before it starts")
        if (last - first).days >= LONGEST_TIME_OFF:
            raise ValueError(f"{first} to {last} is longer than {LONGEST_TIME_OFF} days")
    return tuple(ranges)


def _exams(value: object, _base: Settings) -> tuple[Exam, ...]:
    if not isinstance(value, list) or len(value) > MOST_EXAMS:
        raise ValueError(f"must be a list of at most {MOST_EXAMS} exams")
    exams = map(_exam, value)
    return tuple(sorted(exams, key=lambda exam: (exam.date, exam.deck or 0, exam.search)))


def _exam(value: object) -> Exam:
    items = value.items() if isinstance(value, dict) else ()
    given = {key.strip().lower(): it for key, it in items if it is not None}
    if "deck" in given and "search" in given:
        raise ValueError("an exam has a deck or a search, not both")
    deck = given.get("deck")
    search = _text(given.get("search", ""), "search", LONGEST_SEARCH)
    name = _text(given.get("name", ""), "name", LONGEST_NAME)
    has_cards = type(deck) is int or search
    if not (has_cards and {"date", "retention"} <= given.keys() <= set(EXAM_FIELDS)):
        example = '{"search": "tag:kidney", "date": "2027-06-01", "retention": 0.95}'
        raise ValueError(
            f'each must be like {example}, or have a "deck" id in place of the search, '
            f"not {_shown(value)}"
        )
    retention = _number(given["retention"], RETENTION_RANGE, "the retention ")
    return Exam(deck, _date(given["date"]), retention, search, name)


def _text(value: object, what: str, longest: int) -> str:
    if not isinstance(value, str) or len(value) > longest:
        raise ValueError(f"an exam's {what} must be text of at most {longest:,} characters")
    return value.strip()


_PARSERS: dict[str, Callable[[object, Settings], Any]] = {
    "enabled": _switch,
    "network": _network,
    "button_grades": _button_grades,
    "grade_factors": _grade_factors,
    "desired_retention": lambda value, _: _number(value, RETENTION_RANGE),
    "ignore_history_before": lambda value, _: None if value in (None, "") else _date(value),
    "excluded_decks": _decks,
    "days_off": _days_off,
    "reschedule_after_sync": _switch,
    "phones": _switch,
    "exams": _exams,
    "minutes_per_day": lambda value, _: None if value is None else _number(value, MINUTES_RANGE),
    "skip_steps": _switch,
}
