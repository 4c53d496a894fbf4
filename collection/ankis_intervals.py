"""The interval that Anki's own scheduler would have given at each card's last answer."""

from __future__ import annotations

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import InputError, Progress, no_progress
from ..scheduler.grades import AGAIN, EASY
from ..scheduler.history.answers import Answers
from ..scheduler.history.cards import Cards
from ..scheduler.history.log import Log
from ..scheduler.table import Floats, Ints, find, pick
from .fsrs_version import uses_known_fsrs
from .sql import config_value, pages

_USUAL_EASE = 2500
_LEAST_EASE = 1300  # a lower factor is one of FSRS's difficulties
_EASY_EASE_GAIN = 150
_MILLION = 1_000_000
_MEMORY_COLUMNS = [
    f"iif(json_valid(data), data ->> '$.{key}', 0) * {_MILLION}" for key in ("s", "decay")
]


def ankis_intervals(
    col: Collection,
    cards: Cards,
    last: Answers,
    log: Log,
    progress: Progress = no_progress,
) -> Ints:
    """Before fuzz. `last` has each card's last answer. Raises `InputError` under a newer FSRS."""
    if not config_value(col, "fsrs"):
        days = _by_sm2(col, cards, last, log.factor[find(log.id, last.id)])
    elif uses_known_fsrs(col):
        days = _by_fsrs(col, cards, progress)
    else:
        raise InputError(
            "This collection uses a version of FSRS that MemAid does not know, so it cannot work "
            "out Anki's dates. Update MemAid. Or switch MemAid off in its Settings, and let Anki "
            "set the dates with “Reschedule cards on change” in the deck options."
        )
    whole: Ints = np.clip(np.rint(days), 1, cards.maximum).astype(np.int64)
    return whole


def _by_fsrs(col: Collection, cards: Cards, progress: Progress) -> Floats:
    stored = np.concatenate(list(pages(col, "cards", ["id", *_MEMORY_COLUMNS], progress)))
    stability, decay = pick(stored[:, 1:], find(stored[:, 0], cards.id)).T / _MILLION
    # Anki stores a memory state at each answer, but only while FSRS is on.
    missing = np.flatnonzero((stability <= 0) | (decay <= 0)).tolist()
    for done, position in enumerate(missing):
        if done % 100 == 0:
            progress(done / len(missing))
        memory = col.compute_memory_state(cards.id[position].item())
        stability[position] = memory.stability or 1
        decay[position] = memory.decay or 0.5
    days: Floats = stability * (cards.retention ** (-1 / decay) - 1) / (0.9 ** (-1 / decay) - 1)
    return days


def _by_sm2(col: Collection, cards: Cards, last: Answers, factor: Ints) -> Floats:
    decks, which = np.unique(cards.deck, return_inverse=True)
    presets = [col.decks.config_dict_for_deck_id(deck) for deck in decks.tolist()]

    def option(group: str, key: str) -> Floats:
        values: Floats = np.array([preset[group][key] for preset in presets], float)[which]
        return values

    had = np.maximum(last.interval, last.in_review * cards.earlier_uncut)
    gap = last.gap
    button = last.button
    # The row has the ease that the answer left.
    ease = (
        np.where(factor < _LEAST_EASE, _USUAL_EASE, factor - _EASY_EASE_GAIN * (button == EASY))
        / 1000
    )
    hard, bonus, modifier = (option("rev", key) for key in ("hardFactor", "ease4", "ivlFct"))
    late = np.maximum(gap - had, 0)
    early_good = np.maximum(gap * ease, had)
    due = [had * hard, (had + late / 2) * ease, (had + late) * ease * bonus]
    early = [np.maximum(gap * hard, had * hard / 2), early_good, early_good * (1 + bonus) / 2]
    least = np.where(hard > 1, had + button, had + button - 1) * (gap >= had)
    passed = np.maximum(
        np.choose(np.maximum(button - 1, 0), np.where(gap < had, early, due)) * modifier, least
    )

    relearnt = np.maximum(had * option("lapse", "mult"), option("lapse", "minInt")) + (
        button == EASY
    )
    graduated = option("new", "ints")[np.arange(len(cards)), 1 * (button == EASY)]
    days: Floats = np.select(
        [last.in_review & (button != AGAIN), had > 0], [passed, relearnt], graduated
    )
    return days
