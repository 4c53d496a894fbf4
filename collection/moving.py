"""Writes the due days of a proposal."""

from __future__ import annotations

from dataclasses import dataclass

from anki.cards import BackendCard, CardId
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED
from anki.errors import NotFoundError

from ..scheduler.errors import Progress, no_progress
from ..scheduler.intervals.placing import Proposal
from .cards import day_zero
from .marker import Note, marked
from .private_api import stored_card
from .review_log import study_day
from .yielding_writes import prepare_yielding_writes, update_cards_yielding

_CARDS_AT_ONCE = 2000


@dataclass
class Outcome:
    changes: OpChanges
    moved: int


def move_cards(
    col: Collection,
    proposal: Proposal,
    period: int,
    *,
    undo_name: str = "MemAid Reschedule",
    progress: Progress = no_progress,
) -> Outcome:
    """One undo step. A card that has changed since the proposal was made is left alone.

    Only the date changes. The interval is what the card has earned, and makes it young or mature.
    """
    prepare_yielding_writes(col)
    moves, zero = proposal.moves(period), day_zero(col, study_day(col))
    seen = proposal.cards[moves.card]
    columns = [
        seen.id,
        seen.due - zero,
        seen.answers,
        moves.due - zero,
        seen.earlier_pace,
        seen.pace,
        seen.earlier_uncut,
        seen.uncut,
    ]
    changes, moved, undo_step = OpChanges(), 0, None
    for first in range(0, len(moves), _CARDS_AT_ONCE):
        progress(first / len(moves))
        rows = zip(
            *(column[first : first + _CARDS_AT_ONCE].tolist() for column in columns), strict=True
        )
        if cards := [card for row in rows if (card := _moved_card(col, *row))]:
            undo_step = undo_step or col.add_custom_undo_entry(undo_name)
            update_cards_yielding(col, cards)
            # Anki keeps 30 undo steps, so each batch is merged before the next.
            changes = col.merge_undo_entries(undo_step)
            moved += len(cards)
    return Outcome(changes, moved)


def _moved_card(
    col: Collection, card_id: CardId, old_due: int, answers: int, due: int, *note: int
) -> BackendCard | None:
    try:
        card = stored_card(col, card_id)
    except NotFoundError:
        return None
    if card.ctype != CARD_TYPE_REV or card.queue == QUEUE_TYPE_SUSPENDED or card.reps != answers:
        return None
    is_filtered = card.original_deck_id
    if ((is_filtered and card.original_due) or card.due) != old_due:
        return None
    if is_filtered:
        card.original_due = max(due, 1)  # `due` is its place in that deck, and 0 means unset
    else:
        card.due = due
    card.custom_data = marked(card.custom_data, answers, Note(*note))
    return card
