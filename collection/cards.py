"""Reads cards. A card in a filtered deck is read as it stands in its home deck."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from anki.collection import Collection
from anki.consts import CARD_TYPE_NEW, CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.cards import Cards
from ..scheduler.intervals.pace import pace_of
from ..scheduler.model import Model
from ..scheduler.settings import Settings
from ..scheduler.table import Ints
from .exam_cards import covered_by, exam_bits, exam_bits_of_card
from .marker import MOVE_COLUMNS, NOTE_COLUMNS
from .presets import first_retentions, preset_of, with_subdecks
from .sql import database, id_list, pages, select_numbers

HOME_DECK = "iif(odid, odid, did)"
HOME_DUE = "iif(odid and odue, odue, due)"
_COLUMNS = ["id", "nid", HOME_DECK, "type", "queue", HOME_DUE, "ivl", "reps"]
_COLUMNS += [*NOTE_COLUMNS, *MOVE_COLUMNS]


def read_cards(
    col: Collection, settings: Settings, today: int, progress: Progress = no_progress
) -> Cards:
    """All cards, in order of id."""
    rows = np.concatenate(list(pages(col, "cards", _COLUMNS, progress)))
    cards = _cards(col, rows, settings, today)
    exams = exam_bits(cards, settings, today, partial(covered_by, col, cards))
    return cards.with_columns(exams=exams)


def read_scheduled_cards(col: Collection, model: Model, progress: Progress = no_progress) -> Cards:
    """Without those in decks left to Anki."""
    cards = read_cards(col, model.settings, model.today(), progress)
    return cards[~np.isin(cards.deck, with_subdecks(col, model.settings.excluded_decks))]


def read_card(col: Collection, card: int, settings: Settings, today: int) -> Cards:
    cards = _cards(col, select_numbers(col, _COLUMNS, "cards where id = ?", card), settings, today)
    for home in cards.deck.tolist():
        cards.exams[:] = exam_bits_of_card(col, card, home, settings, today)
    return cards


def in_review(col: Collection, cards: Sequence[int]) -> list[int]:
    return database(col).list(
        f"select id from cards where type = {CARD_TYPE_REV} and id in ({id_list(cards)})"
    )


def day_zero(col: Collection, today: int) -> int:
    """The study day from which Anki counts due days."""
    return today - col.sched.today


@cache
def _pace_at(retention: float) -> int:
    return int(pace_of(np.array(retention)))


def _cards(col: Collection, rows: Ints, settings: Settings, today: int) -> Cards:
    card, note, deck, kind, queue, due, interval, answers, *noted = rows.T
    earlier_pace, pace, earlier_uncut, uncut, *moved = noted
    unmoved_due, unmoved_interval, moved_to, delay = moved
    due_day = np.where(kind == CARD_TYPE_REV, due + day_zero(col, today), today)
    is_as_moved = (kind == CARD_TYPE_REV) & (moved_to == due_day) & (unmoved_interval > 0)
    decks = sorted(set(deck.tolist()))
    presets = [preset_of(col, home, settings) for home in decks]
    which = np.array(decks).searchsorted(deck)
    found = np.array([_pace_at(it) for it in first_retentions(col, decks)], np.int64)[which]
    return Cards(
        id=card,
        note=note,
        deck=deck,
        is_new=kind == CARD_TYPE_NEW,
        in_review=kind == CARD_TYPE_REV,
        suspended=queue == QUEUE_TYPE_SUSPENDED,
        buried=queue < QUEUE_TYPE_SUSPENDED,
        interval=np.maximum(interval, 0),
        due=due_day,
        position=due * (kind == CARD_TYPE_NEW),
        unmoved_due=unmoved_due * is_as_moved,
        unmoved_interval=unmoved_interval,
        delay=delay * is_as_moved,
        answers=answers,
        pace=np.where(pace, pace, found),
        earlier_pace=np.where(pace, earlier_pace, found),
        steps=np.array([preset.steps for preset in presets], np.int64).reshape(-1, 3)[which],
        uncut=uncut,
        earlier_uncut=earlier_uncut,
        exams=np.zeros(len(card), np.int64),
        retention=np.array([preset.retention for preset in presets], float)[which],
        maximum=np.array([preset.maximum for preset in presets], np.int64)[which],
        preset=np.array([preset.id for preset in presets], np.int64)[which],
        easy_days=np.array([preset.easy_days for preset in presets], float).reshape(-1, 7)[which],
    )
