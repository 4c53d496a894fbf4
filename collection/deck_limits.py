"""Reads Anki's daily limits, and changes those that hold from day to day."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
from anki.collection import Collection, OpChanges
from anki.decks import DeckDict

from ..scheduler.history.decks import Decks
from ..scheduler.settings import Settings
from ..scheduler.table import Ints, find
from .presets import set_for_decks
from .sql import config_value
from .study_time import started_today
from .todays_limits import is_ours, limit_for_today

Limit = Literal["newLimit", "reviewLimit"]


def read_decks(col: Collection, settings: Settings) -> Decks:
    stored = sorted((deck for deck in col.decks.all() if not deck["dyn"]), key=lambda it: it["id"])
    by_id = {preset["id"]: preset for preset in col.decks.all_config()}
    presets = [by_id.get(deck["conf"], by_id[1]) for deck in stored]
    rows = {deck["name"]: row for row, deck in enumerate(stored)}
    ids = np.array([deck["id"] for deck in stored])
    today = col.sched.today

    def limits(group: str, key: Limit) -> Ints:
        usual = (preset[group]["perDay"] for preset in presets)
        own = (deck.get(key) for deck in stored)
        return np.array([a if b is None else b for a, b in zip(usual, own, strict=True)])

    new_cards = limits("new", "newLimit")
    reviews = limits("rev", "reviewLimit")
    decks = Decks(
        id=ids,
        names=list(rows),
        parent=np.array([rows.get(name.rpartition("::")[0], -1) for name in rows]),
        new_cards=new_cards,
        reviews=reviews,
        gathering=np.array([preset["newGatherPriority"] for preset in presets]),
        counted_today=_counts(stored, "newToday", today),
        left_today=new_cards,
        reviews_left=reviews,
        is_left_to_anki=np.isin(ids, settings.excluded_decks) | (not settings.enabled),
        is_set_by_hand=np.zeros(len(ids), bool),
        current=int(find(ids, np.array([col.decks.get_current_id()]))[0]),
        reviews_cap_new_cards=not config_value(col, "newCardsIgnoreReviewLimit"),
        limits_start_from_top=bool(config_value(col, "applyAllParentLimits")),
    )
    return _as_of_today(col, decks, stored)


def _as_of_today(col: Collection, decks: Decks, stored: list[DeckDict]) -> Decks:
    today = col.sched.today
    started = decks.with_subdecks(decks.count(started_today(col).deck))
    limit, review_limit = (
        np.array([limit_for_today(deck, today, key) for deck in stored], float)
        for key in ("newLimitToday", "reviewLimitToday")
    )
    # Custom Study adds cards by lowering Anki's count. Its only other trace is the last number.
    has_extended = np.array([deck.get("extendNew", 0) > 0 for deck in stored])
    is_extended = has_extended & (decks.counted_today < started)
    by_hand = ~np.isnan(limit) & (is_extended | ~np.array([is_ours(deck) for deck in stored]))
    new_cards = np.where(by_hand, limit, decks.new_cards).astype(np.int64)
    reviews = np.where(np.isnan(review_limit), decks.reviews, review_limit).astype(np.int64)
    return replace(
        decks,
        left_today=np.maximum(new_cards - decks.counted_today, 0),
        reviews_left=reviews - _counts(stored, "revToday", today) - decks.counted_today,
        is_left_to_anki=decks.and_below(decks.is_left_to_anki),
        is_set_by_hand=by_hand,
    )


def _counts(stored: list[DeckDict], key: str, today: int) -> Ints:
    return np.array([(deck[key][0] == today) * deck[key][1] for deck in stored])


def set_limits(col: Collection, key: Limit, limits: Mapping[int, int]) -> OpChanges:
    """As "This deck" in the deck options, which leaves other decks of the preset alone."""
    step = col.add_custom_undo_entry("MemAid Daily Limits")
    set_for_decks(col, key, limits, step)
    return col.merge_undo_entries(step)
