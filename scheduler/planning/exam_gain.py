"""What a review adds to a card's recall at an exam, for each second that it takes.

It depends on the day. Weeks before, a weak card would fade again, and a sound one gains little
before its time. So where minutes are short, the cards that last come early and the weakest late.
"""

from __future__ import annotations

import numpy as np

from ..table import Floats, Ints
from .repeats import LEADS
from .situation import Situation


def lead_of(days: Ints) -> Ints:
    """The position in `LEADS` of the nearest to so many days before an exam."""
    nearest: Ints = np.sqrt(LEADS[1:] * LEADS[:-1]).searchsorted(days)
    return nearest


def exam_gains(situation: Situation, which: Ints, exam_day: int) -> Floats:
    """[card, lead]: from an answer so many days before the exam, or else today."""
    times = situation.times
    lasting = situation.repeats().lasting
    kinds = situation.kinds[which]
    is_new = situation.cards.is_new[which]
    waited = situation.today - situation.pasts.day[which]
    interval = np.maximum(situation.pasts.earned[which], 1)
    without = situation.recall_after(which, exam_day)
    gains = np.zeros((len(which), len(LEADS)), np.float32)
    for position, lead in enumerate(LEADS[: lead_of(np.array(exam_day)) + 1].tolist()):
        day = max(exam_day - lead, 0)
        recall = situation.rough_recall_after(which, day)
        # A pass slows the card's own forgetting as it slows its kind's, and less so if it is early.
        elapsed = np.minimum((waited + day) / interval, 1)
        slowing = 1 - elapsed * (1 - lasting.slowing[kinds, position])
        passed = 1 - slowing * (1 - situation.recall_since_answer(which, lead))
        reviewed = recall * passed + (1 - recall) * lasting.failed[kinds, position]
        gain = np.where(is_new, lasting.passed[kinds, position], reviewed) - without
        # What is left to gain could still be had by a later review, if this one had not come.
        kept = np.clip(gain / np.maximum(1 - without, 1e-6), 0, 1)
        gains[:, position] = gain * kept / np.where(is_new, times.new, times.of_reviews(recall))
    return gains
