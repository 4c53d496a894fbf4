"""Sets the desired retention in the deck options, which is where it applies while FSRS is on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from anki.collection import Collection
from anki.decks import DeckConfigId

from ..scheduler.settings import Settings
from .presets import set_for_decks, with_subdecks
from .sql import config_value

_KEY = "desiredRetention"


class Retentions(NamedTuple):
    presets: Mapping[int, float]
    decks: Mapping[int, int | None]  # "This deck", in percent


def changes_for(col: Collection, settings: Settings, retention: float) -> Retentions:
    """For every deck that MemAid schedules. A preset that a deck left to Anki uses too stays."""
    if not config_value(col, "fsrs"):
        return Retentions({}, {})
    decks = [deck for deck in col.decks.all() if not deck["dyn"]]
    left = set(with_subdecks(col, settings.excluded_decks))
    shared = {deck["conf"] for deck in decks if deck["id"] in left}
    ours = [deck for deck in decks if deck["id"] not in left]
    # Before 25.09 a deck has no retention of its own, so its preset has to change.
    shared &= {deck["conf"] for deck in ours if _KEY in deck}
    own = {deck["id"]: round(100 * retention) if deck["conf"] in shared else None for deck in ours}
    return Retentions(
        presets=dict.fromkeys({deck["conf"] for deck in ours} - shared, retention),
        decks={deck["id"]: own[deck["id"]] for deck in ours if deck.get(_KEY) != own[deck["id"]]},
    )


def set_in_presets(col: Collection, retentions: Mapping[int, float]) -> dict[int, float]:
    """Returns those that it replaced. It clears the undo queue.

    Anki's undoable way of saving options would rewrite every card, and so could erase an answer
    that another device has yet to sync.
    """
    replaced = {}
    for preset_id, retention in retentions.items():
        preset = col.decks.get_config(DeckConfigId(preset_id))
        if preset and round(preset[_KEY], 4) != round(retention, 4):
            replaced[preset_id] = preset[_KEY]
            col.decks.update_config(preset | {_KEY: retention})
    return replaced


def set_in_decks(col: Collection, percents: Mapping[int, int | None], undo_step: int) -> None:
    set_for_decks(col, _KEY, percents, undo_step)
