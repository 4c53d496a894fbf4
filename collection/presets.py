"""The deck options that MemAid obeys."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anki.collection import Collection
from anki.decks import DeckId

from ..scheduler.settings import Settings
from .marker import has_any_marker
from .sql import config_value, database, id_list

_DAY_MINUTES = 1440
_FIRST_RETENTIONS = "memaidFirstRetentions"
_decks_by_preset: dict[str, dict[int, list[int]]] = {}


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
    learning = options["new"]["delays"]
    relearning = options["lapse"]["delays"]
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


def scheduled_decks(col: Collection, settings: Settings) -> dict[str, tuple[int, Preset]]:
    """By name, the id and options of each deck that is not left to Anki."""
    excluded = set(with_subdecks(col, settings.excluded_decks))
    return {
        deck.name: (deck.id, preset_of(col, deck.id, settings))
        for deck in col.decks.all_names_and_ids(include_filtered=False)
        if deck.id not in excluded
    }


def find_first_retentions(col: Collection) -> dict[str, float]:
    """By deck id, the desired retentions above the default that FSRS had before MemAid came."""
    if (stored := _stored_retentions(col)) is not None:
        return stored
    usual = Settings()
    raised = {
        str(deck): preset.retention
        for deck, preset in scheduled_decks(col, usual).values()
        if preset.retention > usual.desired_retention
    }
    # If MemAid has been here and noted none, they were raised since.
    return {} if raised and has_any_marker(col) else raised


def store_first_retentions(col: Collection, retentions: Mapping[str, float]) -> None:
    if retentions and config_value(col, _FIRST_RETENTIONS) is None:
        col.set_config(_FIRST_RETENTIONS, {"version": 1, "decks": retentions})


def first_retentions(col: Collection, decks: Sequence[int]) -> list[float]:
    """What each deck's intervals were set for before MemAid came."""
    stored = _stored_retentions(col) or {}
    return [stored.get(str(deck), Settings.desired_retention) for deck in decks]


def _stored_retentions(col: Collection) -> dict[str, float] | None:
    match config_value(col, _FIRST_RETENTIONS):
        case {"version": 1, "decks": dict(stored)}:
            return stored
    return None


def decks_with_preset(col: Collection, preset: int) -> list[int]:
    # Reading a thousand decks takes long. `kind` names a deck's preset, and answers leave it alone.
    kinds = database(col).scalar("select group_concat(id || hex(kind)) from decks")
    if kinds not in _decks_by_preset:
        decks = defaultdict(list)
        for deck in col.decks.all():
            if not deck["dyn"]:
                decks[deck["conf"]].append(deck["id"])
        _decks_by_preset.clear()
        _decks_by_preset[kinds] = decks
    return _decks_by_preset[kinds].get(preset, [])


def with_subdecks(col: Collection, decks: tuple[int, ...]) -> list[int]:
    """Decks that no longer exist are left out."""
    existing = (
        database(col).list(f"select id from decks where id in ({id_list(decks)})") if decks else []
    )
    return [child for deck in existing for child in col.decks.deck_and_child_ids(deck)]


def set_for_decks(
    col: Collection, key: str, values: Mapping[int, int | None], undo_step: int
) -> None:
    """By deck id, as "This deck" in the deck options."""
    for deck_id, value in values.items():
        if deck := col.decks.get(DeckId(deck_id), default=False):
            col.decks.update_dict(deck | {key: value})
            col.merge_undo_entries(undo_step)  # Anki keeps only 30 steps


def is_scheduled_by_memaid(col: Collection, home_deck: int, settings: Settings) -> bool:
    return settings.enabled and home_deck not in with_subdecks(col, settings.excluded_decks)
