"""The deck options that MemAid obeys."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass

from anki.collection import Collection
from anki.decks import DeckId

from ..scheduler.settings import Settings
from .sql import config_value, database, id_list

_DAY_MINUTES = 1440


@dataclass(frozen=True)
class Preset:
    id: int
    retention: float
    maximum: int
    easy_days: tuple[float, ...]
    steps: tuple[int, int, int]  # as in `Cards`


def preset_of(col: Collection, home_deck: int, settings: Settings) -> Preset:
    # A card can outlive its deck; Anki then uses the default deck's options, and so does get().
    deck = col.decks.get(DeckId(home_deck)) or {}
    options = col.decks.get_config(deck.get("conf", 1)) or col.decks.all_config()[0]
    retention = settings.desired_retention
    if config_value(col, "fsrs"):
        percent = deck.get("desiredRetention")  # "This deck" in the deck options
        retention = percent / 100 if percent else round(options["desiredRetention"], 4)
    easy_days = tuple(options.get("easyDaysPercentages") or (1.0,) * 7)
    maximum = max(options["rev"]["maxIvl"], 1)
    learning, relearning = options["new"]["delays"], options["lapse"]["delays"]
    steps = _longest_step(learning), _longest_step(relearning), _step_days(relearning[:1])
    return Preset(options["id"], retention, maximum, easy_days, steps)


def _longest_step(minutes: list[float]) -> int:
    """On a single step, Hard gives half as long again, but at most a day more."""
    hard = [min(1.5 * minutes[0], minutes[0] + _DAY_MINUTES)] if len(minutes) == 1 else []
    return _step_days(minutes + hard)


def _step_days(minutes: list[float]) -> int:
    """The longest in whole days, or 0 if all are under a day."""
    longest = max(minutes, default=0)
    return math.ceil(longest / _DAY_MINUTES) if longest >= _DAY_MINUTES else 0


def retention_in_decks(col: Collection) -> list[tuple[str, float]]:
    """With FSRS on, each desired retention in use and a deck that has it, the current one first."""
    if not config_value(col, "fsrs"):
        return []
    current = col.decks.get_current_id()
    decks = col.decks.all_names_and_ids(skip_empty_default=True, include_filtered=False)
    examples: dict[float, str] = {}
    for deck in sorted(decks, key=lambda deck: deck.id != current):
        examples.setdefault(preset_of(col, deck.id, Settings()).retention, deck.name)
    return [(name, retention) for retention, name in examples.items()]


def decks_by_preset(col: Collection) -> dict[int, list[int]]:
    decks = defaultdict(list)
    for deck in col.decks.all():
        if not deck["dyn"]:
            decks[deck["conf"]].append(deck["id"])
    return dict(decks)


def with_subdecks(col: Collection, decks: tuple[int, ...]) -> list[int]:
    """Decks that no longer exist are left out."""
    existing = (
        database(col).list(f"select id from decks where id in ({id_list(decks)})") if decks else []
    )
    return [child for deck in existing for child in col.decks.deck_and_child_ids(deck)]


def is_scheduled_by_memaid(col: Collection, home_deck: int, settings: Settings) -> bool:
    return settings.enabled and home_deck not in with_subdecks(col, settings.excluded_decks)
