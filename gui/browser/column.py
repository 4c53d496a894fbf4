"""The Browser's column with each card's chance of recall now."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from anki.collection import BrowserColumns
from anki.notes import NoteId
from aqt.browser.table import CellRow, Column, ItemId

from ...collection.answering import read_card_history
from ...collection.presets import with_subdecks
from ..profile.session import Session

KEY = "memaid_recall"


def add_column(columns: dict[str, Column]) -> None:
    columns[KEY] = Column(
        key=KEY,
        cards_mode_label="MemAid Recall",
        notes_mode_label="MemAid Recall",
        cards_mode_tooltip="Your chance of recalling the card now",
        notes_mode_tooltip="The lowest chance of recall among the note's cards",
        sorting_cards=BrowserColumns.SORTING_ASCENDING,
        sorting_notes=BrowserColumns.SORTING_ASCENDING,
        alignment=BrowserColumns.ALIGNMENT_CENTER,
    )


def row_filler(
    current: Callable[[], Session | None],
) -> Callable[[ItemId, bool, CellRow, Sequence[str]], None]:
    def fill(item: ItemId, is_note: bool, row: CellRow, columns: Sequence[str]) -> None:
        if KEY in columns and (session := current()):
            row.cells[columns.index(KEY)].text = _text(session, item, is_note)

    return fill


def _text(session: Session, item: int, is_note: bool) -> str:
    col = session.col
    model = session.model
    excluded = with_subdecks(col, model.settings.excluded_decks)
    ids: Sequence[int] = col.card_ids_of_note(NoteId(item)) if is_note else [item]
    chances = (
        model.recall(history, now)[0]
        for card, history, now in (read_card_history(col, one, model) for one in ids)
        if len(card) and card.deck[0] not in excluded
    )
    lowest = min((chance for chance in chances if not math.isnan(chance)), default=None)
    return "" if lowest is None else f"{lowest:.0%}"
