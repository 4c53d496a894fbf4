"""Writes the due days of a proposal, and keeps true what Anki works out from them."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from anki.cards import BackendCard, CardId
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED
from anki.errors import NotFoundError

from ..scheduler.errors import Progress, no_progress
from ..scheduler.planning.proposal import Proposal
from .cards import day_zero
from .marker import (
    MoveNote,
    Note,
    handed_back,
    has_plain_marker,
    marked,
    notes_own_answer,
    with_move_note,
)
from .private_api import stored_card
from .review_log import study_day
from .yielding_writes import prepare_yielding_writes, update_cards_yielding

_CARDS_AT_ONCE = 2000
_DAY_SECONDS = 86_400
_HAS_LAST_REVIEW_TIME = "last_review_time_secs" in BackendCard.DESCRIPTOR.fields_by_name  # 25.07.3


@dataclass
class Outcome:
    changes: OpChanges
    moved: int


class _Move(NamedTuple):
    """A card as the proposal saw it, and where it goes. Days are study days."""

    card: CardId
    to: int
    delay: int
    due: int
    answers: int
    suspended: bool
    unmoved_due: int
    unmoved_interval: int
    answered_at: int
    answered_on: int
    given: int
    earlier_pace: int
    pace: int
    earlier_uncut: int
    uncut: int


def move_cards(
    col: Collection,
    proposal: Proposal,
    *,
    undo_name: str = "MemAid Reschedule",
    also: Callable[[], object] | None = None,
    progress: Progress = no_progress,
) -> Outcome:
    """One undo step. A card that has changed since the proposal was made is left alone.

    `also` makes further undoable changes, before any card is written, in the same step.
    """
    prepare_yielding_writes(col)
    moves = proposal.written
    seen = proposal.cards[moves]
    last = proposal.last[moves]
    columns = [
        *(
            seen.id,
            proposal.due[moves],
            proposal.delay[moves],
            seen.due,
            seen.answers,
            seen.suspended,
        ),
        *(seen.unmoved_due, seen.unmoved_interval, last.at, last.day, last.interval),
        *(seen.earlier_pace, seen.pace, seen.earlier_uncut, seen.uncut),
    ]
    writer = _Writer(col, hands_back=proposal.handed_back is not None)
    outcome = Outcome(OpChanges(), 0)
    undo_step = None
    if also:
        undo_step = col.add_custom_undo_entry(undo_name)
        also()
        outcome.changes = col.merge_undo_entries(undo_step)
    for first in range(0, len(moves), _CARDS_AT_ONCE):
        progress(first / len(moves))
        batch = map(_Move, *(column[first : first + _CARDS_AT_ONCE].tolist() for column in columns))
        if written := [(move, card) for move in batch if (card := writer.moved_card(move))]:
            undo_step = undo_step or col.add_custom_undo_entry(undo_name)
            update_cards_yielding(col, [card for _, card in written])
            # Anki keeps 30 undo steps, so each batch is merged before the next.
            outcome.changes = col.merge_undo_entries(undo_step)
            outcome.moved += sum(move.to != move.due for move, _ in written)
    return outcome


class _Writer:
    def __init__(self, col: Collection, *, hands_back: bool) -> None:
        self._col = col
        self._hands_back = hands_back
        self._today = study_day(col)
        self._day_zero = day_zero(col, self._today)

    def moved_card(self, move: _Move) -> BackendCard | None:
        try:
            card = stored_card(self._col, move.card)
        except NotFoundError:
            return None
        if not self._is_as_seen(card, move):
            return None
        if self._hands_back:
            interval = move.given
            card.custom_data = handed_back(card.custom_data, move.answers)
        else:
            found = _as_found(card, move)
            interval = _interval_after(move, found)
            note = Note(move.earlier_pace, move.pace, move.earlier_uncut, move.uncut)
            data = marked(card.custom_data, move.answers, note)
            noted = with_move_note(data, found) if found else None
            if found and move.delay and not noted:
                # Only the note can bring it back, whereas a phone gets its state from the file too.
                plain = marked(card.custom_data, move.answers, note, keep_state=False)
                noted = with_move_note(plain, found)
            if not (noted or move.answered_at) and interval < card.interval:
                return None  # nothing would be left to tell what the card had earned
            card.custom_data = noted or data
        card.interval = interval
        if card.original_deck_id:
            # `due` is its place in the filtered deck, and 0 means unset.
            card.original_due = max(move.to - self._day_zero, 1)
        else:
            card.due = move.to - self._day_zero
        # Without it Anki counts back from the due day, and its retrievability would be false.
        if _HAS_LAST_REVIEW_TIME and not card.HasField("last_review_time_secs"):
            card.last_review_time_secs = move.answered_at // 1000 or self._time_on(move.answered_on)
        return card

    def _is_as_seen(self, card: BackendCard, move: _Move) -> bool:
        due = (card.original_deck_id and card.original_due) or card.due
        return (
            card.ctype == CARD_TYPE_REV
            and card.reps == move.answers
            and (card.queue == QUEUE_TYPE_SUSPENDED) == move.suspended
            and due + self._day_zero == move.due
        )

    def _time_on(self, day: int) -> int:
        return int(time.time()) - max(self._today - day, 0) * _DAY_SECONDS


def _as_found(card: BackendCard, move: _Move) -> MoveNote | None:
    """Where the card stood before MemAid first moved it. None if only its log still tells."""
    if move.unmoved_due:
        is_own = notes_own_answer(card.custom_data)
        return MoveNote(move.unmoved_due, move.unmoved_interval, move.to, is_own, move.delay)
    is_own = has_plain_marker(card.custom_data, move.answers)
    has_left_its_day = move.answered_at and move.due != move.answered_on + move.given
    if is_own and has_left_its_day and not move.delay:
        return None
    return MoveNote(move.due, max(card.interval, 1), move.to, is_own, move.delay)


def _interval_after(move: _Move, found: MoveNote | None) -> int:
    """Without FSRS, Anki credits a card that is due with its whole interval. So the interval is
    never more than the card will have waited, and never more than it was given."""
    wait = max(move.to - move.answered_on, 1)
    if found is None:
        return min(move.given, wait)
    return found.interval if move.to >= found.due else min(found.interval, wait)
