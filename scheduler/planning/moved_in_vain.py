"""Finds the cards that were moved for days off or exams which a person now takes back."""

from __future__ import annotations

import numpy as np

from ..errors import Progress
from ..intervals.due_day import days_in
from ..table import Bools, Ints
from .situation import Situation


def moved_in_vain(
    situation: Situation, days_off: frozenset[int], released: Bools, progress: Progress
) -> Ints:
    """Those that Reschedule would move. `released` are the cards of the exams taken back."""
    cards = situation.cards
    freed = np.array(sorted(days_in(situation.model.settings.days_off) - days_off), np.int64)
    freed = freed[freed >= situation.today]
    was_moved = (cards.unmoved_due > 0) & (cards.unmoved_due != cards.due)
    for_exam = released & (was_moved | (cards.uncut > 0))
    suspects = for_exam | (was_moved & (len(freed) > 0))
    suspects &= situation.is_movable & ~situation.is_dated_by_hand
    if not suspects.any():
        return np.zeros(0, np.int64)
    which, first, last = situation.replays.days_for(suspects, days_off, progress)
    due = cards.due[which]
    has_freed_day = freed.searchsorted(first) < freed.searchsorted(last, "right")
    has_freed_day |= np.isin(cards.unmoved_due[which], freed)
    is_elsewhere = ((due < first) | (due > last)) & (last >= situation.today)
    in_vain: Ints = which[(for_exam[which] & (due < first)) | (has_freed_day & is_elsewhere)]
    return in_vain
