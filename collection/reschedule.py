"""Chooses the cards that Reschedule may move, and writes their new due days."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from anki.cards import Card, CardId
from anki.collection import Collection, OpChanges
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_SUSPENDED
from anki.errors import NotFoundError

from ..scheduler.days import day_of, now_ms
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history import History
from ..scheduler.manual_rows import dated_by_hand
from ..scheduler.planner import Cards
from ..scheduler.reschedule import Proposal, propose, replayable
from ..scheduler.settings import Settings
from ..scheduler.table import Bools, pick
from .cards import day_zero, read_cards
from .learner import Learner
from .marker import dated_elsewhere, marked
from .presets import with_subdecks
from .review_log import rollover_hour
from .yielding_writes import prepare_yielding_writes, update_cards_yielding

UNDO_NAME = "MemAid Reschedule"
_CARDS_AT_ONCE = 2000


@dataclass(frozen=True)
class Scope:
    deck: int | None = None  # with its subdecks
    cards: Sequence[int] | None = None
    answered_elsewhere_since: int | None = None  # in ms: only cards last answered without MemAid
    not_yet_due: bool = False


def plan_reschedule(
    col: Collection,
    learner: Learner,
    settings: Settings,
    scope: Scope,
    progress: Progress = no_progress,
) -> Proposal:
    knowledge = learner.follow(col, settings, progress=progress)
    planner = knowledge.planner(settings)
    cards = read_cards(col, settings, planner.today, progress)
    log, history = learner.snapshot.past, learner.history
    chosen = _in_scope(col, cards, history, settings, scope, planner.today)
    chosen &= replayable(cards, history, learner.snapshot, planner.today)
    chosen &= ~dated_by_hand(log, cards.id, cards.due, knowledge.rollover_hour)
    return propose(planner, knowledge.calibrated, history, cards, chosen, progress)


def _in_scope(
    col: Collection, cards: Cards, history: History, settings: Settings, scope: Scope, today: int
) -> Bools:
    chosen: Bools = cards.in_review & settings.enabled
    chosen &= ~np.isin(cards.deck, with_subdecks(col, settings.excluded_decks))
    if scope.deck is not None:
        chosen &= np.isin(cards.deck, with_subdecks(col, (scope.deck,)))
    if scope.cards is not None:
        chosen &= np.isin(cards.id, scope.cards)
    if scope.not_yet_due:
        chosen &= cards.due > today
    if scope.answered_elsewhere_since is not None:
        last_answer = pick(history.answers.id, history.last_row_of(cards.id))
        chosen &= last_answer >= scope.answered_elsewhere_since
        chosen &= np.isin(cards.id, dated_elsewhere(col, cards.id[chosen].tolist()))
    return chosen


@dataclass
class Outcome:
    changes: OpChanges
    moved: int


def apply_reschedule(
    col: Collection, proposal: Proposal, period: int, progress: Progress = no_progress
) -> Outcome:
    """One undo step. A card that has changed since the proposal was made is left alone.

    Only the date changes. The interval is what the card has earned, and makes it young or mature.
    """
    prepare_yielding_writes(col)
    moves, zero = proposal.moves(period), day_zero(col, day_of(now_ms(), rollover_hour(col)))
    seen = proposal.cards[moves.card]
    columns = [seen.id, seen.due - zero, seen.answers, moves.due - zero]
    changes, moved, undo_step = OpChanges(), 0, None
    for first in range(0, len(moves), _CARDS_AT_ONCE):
        progress(first / len(moves))
        rows = zip(
            *(column[first : first + _CARDS_AT_ONCE].tolist() for column in columns), strict=True
        )
        if cards := [card for row in rows if (card := _moved_card(col, *row))]:
            undo_step = undo_step or col.add_custom_undo_entry(UNDO_NAME)
            update_cards_yielding(col, cards)
            # Anki keeps 30 undo steps, so each batch is merged before the next.
            changes = col.merge_undo_entries(undo_step)
            moved += len(cards)
    return Outcome(changes, moved)


def _moved_card(
    col: Collection, card_id: CardId, old_due: int, answers: int, due: int
) -> Card | None:
    try:
        card = col.get_card(card_id)
    except NotFoundError:
        return None
    if card.type != CARD_TYPE_REV or card.queue == QUEUE_TYPE_SUSPENDED or card.reps != answers:
        return None
    if (card.odue if card.odid and card.odue else card.due) != old_due:
        return None
    if card.odid:
        card.odue = max(due, 1)  # `due` is its place in the filtered deck, and 0 means unset
    else:
        card.due = due
    card.custom_data = marked(card.custom_data, card.reps)
    return card
