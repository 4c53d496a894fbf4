"""The cards that an exam or Advance brings forward. Cards go by their position in a tracker."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..table import Bools, Ints
from .due_day import DayRequest, days_in
from .exams import FINAL_DAYS, sitting, window_length
from .intervals import seed_of
from .placing import Targets
from .tracker import CardTracker

_NO_CARDS = np.zeros(0, np.int64)


def exam_targets(tracker: CardTracker, *, chosen: Bools, today: int) -> Targets:
    """Those that would not come before an exam of theirs, and would fall short on the day."""
    cards = tracker.cards
    days_off = days_in(tracker.policy.settings.days_off)
    requests: dict[int, DayRequest] = {}
    seeds = seed_of(cards, np.full(len(cards), today)).tolist()
    for exam, covered in sitting(cards, tracker.policy.settings.exams):
        if days_off.issuperset(range(today, day := exam.date.toordinal())):
            continue
        unseen_lately = tracker.as_left.day < min(day - FINAL_DAYS, today + (day > today + 1))
        which = np.flatnonzero(chosen & covered & (cards.due >= day) & unseen_lately)
        which = which[tracker.recall_on(which, day) < exam.retention]
        lengths = window_length(partial(tracker.recall, which), np.full(len(which), exam.retention))
        # The shortest windows are filled first, so that the others can make way.
        for length, card in sorted(zip(lengths.tolist(), which.tolist(), strict=True)):
            first = max(day - length, today + (tracker.as_left.day[card] >= today))
            requests.setdefault(card, DayRequest.within(today, int(first), day - 1, seeds[card]))
    return Targets(int(chosen.sum()), requests, _NO_CARDS)


def advance_targets(tracker: CardTracker, *, chosen: Bools, today: int, count: int) -> Targets:
    """An early review gives up the rest of the card's wait. The least share of it loses least."""
    due = tracker.cards.due
    last = tracker.as_left.day
    which = np.flatnonzero(chosen & (due > today) & (last < today))
    given_up = (due[which] - today) / (due[which] - last[which])
    return on_days(len(which), which[given_up.argsort(kind="stable")[:count]], today, today)


def on_days(considered: int, cards: Ints, days: Ints | int, today: int) -> Targets:
    requests = (DayRequest.on(today, day) for day in np.broadcast_to(days, len(cards)).tolist())
    return Targets(considered, dict(zip(cards.tolist(), requests, strict=True)), _NO_CARDS)
