"""Reads the cards that Reschedule may move, and proposes their days."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards
from ..scheduler.history.log import Log, Snapshot
from ..scheduler.history.manual_rows import dated_by_hand
from ..scheduler.intervals.due_day import days_in
from ..scheduler.intervals.placing import Proposal, place
from ..scheduler.intervals.reschedule import reschedule_targets
from ..scheduler.intervals.workload import Workload
from ..scheduler.model import Model
from ..scheduler.settings import Settings
from ..scheduler.table import Bools, Ints
from .cards import read_cards
from .marker import dated_elsewhere
from .presets import with_subdecks


@dataclass(frozen=True)
class Scope:
    deck: int | None = None  # with its subdecks
    cards: Sequence[int] | None = None
    answered_elsewhere_since: int | None = None  # in ms: only cards last answered without MemAid
    not_yet_due: bool = False


def plan_reschedule(
    col: Collection,
    model: Model,
    history_of: Callable[[Ints], History],
    snapshot: Snapshot,
    *,
    scope: Scope,
    progress: Progress = no_progress,
) -> Proposal:
    settings = model.settings
    today = model.today()
    cards = read_cards(col, settings, today, progress)  # all, since all add to the load
    chosen = _in_scope(col, cards, snapshot.past, model, scope) & movable(cards, snapshot)
    workload = Workload(cards, today, days_in(settings.days_off))
    last, targets = reschedule_targets(
        model.policy,
        model.predictor,
        history_of,
        snapshot,
        cards,
        chosen=chosen,
        workload=workload,
        progress=lambda share: progress(0.6 * share),
    )
    place(targets, workload, lambda share: progress(0.6 + 0.4 * share))
    return Proposal(cards, last, targets, workload)


def movable(cards: Cards, snapshot: Snapshot) -> Bools:
    """New, learning and suspended cards stay, and so does a date set by hand."""
    may_move: Bools = cards.in_review & ~cards.suspended & ~is_dated_by_hand(cards, snapshot)
    return may_move


def is_dated_by_hand(cards: Cards, snapshot: Snapshot) -> Bools:
    return dated_by_hand(snapshot.past, cards.id, cards.unmoved().due, snapshot.rollover_hour)


def in_deck(col: Collection, cards: Cards, settings: Settings, deck: int | None) -> Bools:
    """The cards that MemAid schedules in a deck and its subdecks, or in the whole collection."""
    ours: Bools = settings.enabled & ~np.isin(
        cards.deck, with_subdecks(col, settings.excluded_decks)
    )
    return ours if deck is None else ours & np.isin(cards.deck, with_subdecks(col, (deck,)))


def _in_scope(col: Collection, cards: Cards, log: Log, model: Model, scope: Scope) -> Bools:
    chosen = in_deck(col, cards, model.settings, scope.deck) & cards.in_review
    if scope.cards is not None:
        chosen &= np.isin(cards.id, scope.cards)
    if scope.not_yet_due:
        chosen &= cards.due > model.today()
    if scope.answered_elsewhere_since is not None:
        lately = log.after(scope.answered_elsewhere_since - 1)
        chosen &= np.isin(cards.id, lately.card[lately.is_answer])
        chosen &= np.isin(cards.id, dated_elsewhere(col, cards.id[chosen].tolist()))
    return chosen
