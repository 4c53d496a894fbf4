"""What Anki's daily limits do to the forecast."""

from __future__ import annotations

import numpy as np

from ..scheduler.simulation.course import NEARLY_ALL
from .blocks import Block, counted, paragraph
from .outlook import Outlook
from .source import Source


def limits_reached(source: Source, outlook: Outlook, labels: list[str]) -> list[Block]:
    texts = _reviews(source, outlook), _new_cards(source, outlook), _other_rows(outlook, labels)
    return [paragraph(text) for text in texts if text]


def is_cut(source: Source, outlook: Outlook) -> bool:
    """Whether the limits let fewer new cards through than the person means to start."""
    return _decks_refuse(source, outlook) or _reviews_crowd_out(outlook)


def _decks_refuse(source: Source, outlook: Outlook) -> bool:
    """Any cut counts in a number that the person chose."""
    share = NEARLY_ALL if source.chosen_new_cards is None else 1
    year = outlook.year
    return len(year.unseen) < int(share * source.new_cards_a_day * len(year.study_days))


def _reviews_crowd_out(outlook: Outlook) -> bool:
    return bool(outlook.year.studied.is_crowded[outlook.mine])


def a_day(count: float) -> str:
    return f"{round(count, 1):g} a day"


def _reviews(source: Source, outlook: Outlook) -> str:
    studied = outlook.year.studied
    mine = outlook.mine
    if not studied.days_held_back[mine]:
        return ""
    limits = source.situation.decks
    held = studied.held_by_deck[mine]
    row = int(held.argmax())
    others = int(np.count_nonzero(held)) - 1
    where = f"the limit of {limits.reviews[row]:,} a day in {limits.names[row]}"
    if others:
        where += f", and the limits of {counted(others, 'other deck')}"
    left = round(studied.waiting[mine, outlook.year.study_days[-1]])
    days = counted(int(studied.days_held_back[mine]), "day")
    most = counted(round(studied.waiting[mine].max()), "card")
    text = f"Your daily limit holds reviews back on {days} of the year: {where}. "
    text += f"Up to {most} would wait"
    if not (left or studied.is_held_back[mine]):
        return f"{text}, but not for long."
    text += f", and {left:,} still would at the end." if left else "."
    return f'{text} To clear them sooner, raise "Maximum reviews/day" in the deck\'s Options.'


def _other_rows(outlook: Outlook, labels: list[str]) -> str:
    rows = [labels[row] for row in np.flatnonzero(outlook.year.studied.is_limited).tolist()]
    if not rows or rows == [labels[outlook.mine]]:
        return ""
    return (
        f"In the table, the limit on reviews holds down the work at {_listed(rows)}, "
        "and with it the cards remembered."
    )


def _new_cards(source: Source, outlook: Outlook) -> str:
    if not is_cut(source, outlook):
        return ""
    wanted = source.new_cards_a_day
    text = "You have been starting" if source.chosen_new_cards is None else "You asked for"
    text += f" new cards at {a_day(wanted)}"
    reasons = {}  # by the option to raise
    if _decks_refuse(source, outlook):
        allowed = a_day(outlook.new_cards_allowed)
        reasons['"New cards/day"'] = f"your decks' limits allow only {allowed}"
    if _reviews_crowd_out(outlook):
        begun = a_day(outlook.new_cards_begun)
        reasons['"Maximum reviews/day"'] = f"the limit on reviews leaves room for only {begun}"
    return (
        f"{text}, but {', and '.join(reasons.values())}. The figures here keep to that. "
        f"For more, raise {' and '.join(reasons)} in the deck's Options."
    )


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
