"""The situation that a plan is made from, for answers that were handed in and not logged."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..scheduler.history.answer_times import LATELY, RECENT_ANSWERS, AnswerTimes
from ..scheduler.history.answers import Answers
from ..scheduler.history.cards import Cards
from ..scheduler.history.decks import Decks
from ..scheduler.history.log import EMPTY_LOG, Snapshot
from ..scheduler.history.reading import NO_HISTORY
from ..scheduler.planning.pasts import Pasts
from ..scheduler.planning.situation import Situation
from ..scheduler.table import Ints
from .online import OnlineScheduler

_NOTHING = np.zeros(0, np.int64)
_ANKIS_NEW_CARDS = 20  # a day
_MOST_UNSEEN = 20_000  # more would change no day's number


@dataclass(frozen=True, eq=False)
class AsOpened:
    """What a collection told beyond its answers, on the day that it was read."""

    today: int
    decks: Decks
    scheduled: int  # cards, which the scheduler holds first
    left_to_anki: Cards
    dated_by_hand: Ints
    answered_notes: Ints
    started: Ints
    times: AnswerTimes
    seconds_studied: float
    seconds_lately: float | None
    latest_answer: int  # in ms


def situation_of(
    online: OnlineScheduler, at: int, *, unseen: int | None, opened: AsOpened | None
) -> Situation:
    """`unseen` stands in for the number of unseen cards in the collection, if there is one."""
    today = online.day_of(at)
    samples = online.samples
    model = online.trainer.model(samples, today + 1)  # as in Anki, with today's answers
    known = online.tracker.cards
    is_opened = np.arange(len(known)) < (opened.scheduled if opened else 0)
    which, missing = _with_unseen(known, np.flatnonzero(is_opened | ~known.is_new), unseen)
    to_add = known[which].more_unseen(missing, model.settings.desired_retention)
    others = Cards.joined([to_add, opened.left_to_anki]) if opened else to_add
    cards = Cards.joined([known[which], others])
    pasts = Pasts.joined([online.pasts(which), Pasts.replayed(others, NO_HISTORY, model, today)])
    by_id = cards.id.argsort(kind="stable")
    cards = cards[by_id]
    pasts = pasts[by_id]

    recent = samples.history_of(np.unique(samples.latest_cards(RECENT_ANSWERS))).answers
    since = opened.latest_answer if opened else 0
    todays = recent[(recent.day == today) & (recent.id > since)]
    started = todays.card[todays.is_first_sight]
    notes = cards.note[np.isin(cards.id, todays.card)]
    seconds = float(todays.seconds_studied.sum())
    decks = opened.decks if opened else _only_deck(model.settings.minutes_per_day)
    if opened and opened.today == today:
        times = opened.times
        lately = opened.seconds_lately
        started = np.append(started, opened.started)
        notes = np.append(notes, opened.answered_notes)
        seconds += opened.seconds_studied
    else:
        times = AnswerTimes.of(recent[recent.day < today])
        lately = _seconds_lately(recent, today)
        decks = decks.on_a_later_day()
        cards = cards.with_columns(buried=np.zeros(len(cards), bool))
    begun = decks.with_subdecks(decks.count(todays.deck[todays.is_first_sight]))
    by_hand = np.isin(cards.id, opened.dated_by_hand if opened else _NOTHING) & (pasts.at <= since)
    return Situation(
        model=model,
        today=today,
        cards=cards,
        pasts=pasts,
        history_of=samples.history_of,
        snapshot=Snapshot(EMPTY_LOG, _NOTHING, _NOTHING, samples.rollover_hour),
        is_ours=~np.isin(cards.deck, decks.id[decks.is_left_to_anki]),
        is_dated_by_hand=by_hand,
        times=times,
        seconds_studied=seconds,
        seconds_lately=lately,
        has_sibling_today=np.isin(cards.note, notes),
        decks=replace(decks, left_today=np.maximum(decks.left_today - begun, 0)),
        started_today=np.flatnonzero(np.isin(cards.id, started)),
    )


def _seconds_lately(recent: Answers, today: int) -> float | None:
    """`recent` holds the latest answers, and of earlier days only some."""
    first = today - LATELY
    if len(recent) >= RECENT_ANSWERS:
        first = max(first, int(np.sort(recent.day)[-RECENT_ANSWERS]) + 1)
    lately = recent[(first <= recent.day) & (recent.day < today)]
    return float(lately.seconds_studied.sum()) / max(len(np.unique(lately.day)), 1) or None


def _only_deck(minutes: float | None) -> Decks:
    return Decks.single(_ANKIS_NEW_CARDS) if minutes is None else Decks.single()


def _with_unseen(cards: Cards, which: Ints, wanted: int | None) -> tuple[Ints, int]:
    """Those of `which` that stay, and the number to add, for so many unseen ones in all."""
    unseen = which[cards.is_new[which] & ~cards.suspended[which]]
    wanted = len(unseen) if wanted is None else wanted
    missing = min(max(wanted - len(unseen), 0), _MOST_UNSEEN)
    return np.setdiff1d(which, unseen[wanted:]), missing
