"""What Study Extra will give, in a few sentences."""

from __future__ import annotations

import numpy as np

from ..learning.extra_study import COMING_DAYS, ExtraCards, ExtraStudy
from .blocks import chance, counted

_LEFT_OUT = (
    "New, suspended and buried cards are left out. So are those answered today and their siblings, "
    "and those in another filtered deck or in a deck left to Anki."
)
_NEARLY_FULL = 0.9  # of the minutes given


def extra_summary(study: ExtraStudy, ranked: ExtraCards, minutes: int, *, lightens: bool) -> str:
    if not ranked and lightens:
        return (
            f"There is no card to take here: none that is due in the next {COMING_DAYS} days, or "
            "that your plan put off, can be studied early. Dates that you set by hand stay, and so "
            "do reviews timed for an exam."
        )
    if not ranked:
        return f"There is no card to take here. {_LEFT_OUT}"
    cards = ranked.within(minutes)
    needed = float(cards.seconds.sum()) / 60
    time = f"about {counted(round(needed), 'minute')}" if needed >= 1 else "under a minute"
    sentences = [f"You get {counted(len(cards), 'card')}, for {time}."]
    if len(cards) == len(ranked) and needed < _NEARLY_FULL * minutes:
        sentences.append("There are no more to take here.")
    if lightens:
        sentences += _relief(study, cards)
    else:
        recall = chance(float(cards.chance.mean()))
        sentences.append(f"Your chance of recall is {recall} on average.")
    if study.times.is_assumed:
        sentences.append(
            "Your log has too few answer times yet, so this assumes "
            f"{cards.seconds.mean():.0f} seconds a card."
        )
    return " ".join(sentences)


def _relief(study: ExtraStudy, cards: ExtraCards) -> list[str]:
    soon = int(np.count_nonzero(cards.due_in <= COMING_DAYS))
    later = len(cards) - soon
    before = study.coming_reviews
    sentences = []
    if soon:
        sentences.append(
            f"The next {COMING_DAYS} days go from {counted(before, 'review')} to "
            f"{before - soon:,}, plus any of these cards that come back by then."
        )
    if later:
        sentences.append(
            f"You catch up on {counted(later, 'review')} that your plan put off for more than "
            f"{COMING_DAYS} days from now."
        )
    return sentences
