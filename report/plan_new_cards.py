"""What Plan says of new cards: how many come, and what keeps an exam's from coming."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..collection.searches import title_of
from ..scheduler.planning.exam_order import ExamOrder
from ..scheduler.planning.new_cards import steady_number
from ..scheduler.planning.sharing import exams_a_day, steady_limits
from .blocks import counted
from .mends import Obstacle, PutFirst, SetLimits
from .plan import Preview
from .plan_limits import too_low


def new_card_obstacles(preview: Preview, *, mostly_elsewhere: bool) -> Iterator[Obstacle]:
    yield from _unseen_cards(preview)
    yield from _order(preview)
    if preview.wishes.settings.minutes_per_day is None:
        needed = exams_a_day(preview.situation, preview.plan)
        yield from too_low(preview, "newLimit", needed, raised=needed)
    elif mostly_elsewhere and (steady := steady_offer(preview)) and steady.mend:
        yield steady._replace(text=f"You mostly study on another device. {steady.text}")


def steady_offer(preview: Preview) -> Obstacle | None:
    """For a phone, which gets today's limits only if the desktop has synced them first."""
    situation = preview.situation
    plan = preview.plan
    if preview.wishes.settings.minutes_per_day is None:
        return None
    count = steady_number(situation, plan.capacity, plan.minutes_of_reviews, plan.caught_up)
    decks = situation.decks
    if not (limits := steady_limits(situation, plan, count)):
        return None
    own = dict(zip(decks.id.tolist(), decks.new_cards.tolist(), strict=True))
    tops = set(decks.id[decks.parent < 0].tolist())
    total = sum(limit for deck, limit in limits.items() if deck in tops)
    text = _steady(preview, count, total)
    text += ". A phone has MemAid's number for the day only if this computer has synced first."
    if not (changes := {deck: it for deck, it in limits.items() if it != own[deck]}):
        return Obstacle(f"{text} Your deck options have that number.")
    now = sum(own[deck] for deck in limits if deck in tops)
    text += f" Your decks now allow {now:,}. If you change that, look again in a few weeks."
    return Obstacle(text, f"Put {total:,} in Deck Options", SetLimits("newLimit", changes))


def _steady(preview: Preview, count: int, total: int) -> str:
    plan = preview.plan
    has_exams = np.any(plan.starts >= 0)
    if not np.any(preview.situation.is_unseen & (plan.exam_days == 0)):
        return f"Your exams need a steady {counted(total, 'new card')} a day"
    when = "Your" if plan.caught_up == 0 else "Once you have caught up, your"
    text = f"{when} minutes carry a steady {counted(count, 'new card')} a day for two months"
    if has_exams:
        return f"{text}, or {total:,} with those of your exams until they are all started"
    return f"{text}, but each deck needs a limit of at least one" if total > count else text


def _unseen_cards(preview: Preview) -> Iterator[Obstacle]:
    """Of all exams together, which may share cards."""
    starts = preview.plan.starts
    if len(days := starts[starts >= 0]):
        yield Obstacle(
            f"The plan starts {counted(len(days), 'unseen card')} for {_whose(preview)}, "
            f"up to {np.bincount(days).max():,} a day."
        )


def _whose(preview: Preview) -> str:
    exams = [it for it in preview.plan.exams if it.unseen]
    return title_of(preview.planner.col, exams[0].exam) if len(exams) == 1 else "your exams"


def _order(preview: Preview) -> Iterator[Obstacle]:
    decks = preview.situation.decks
    order = ExamOrder.of(preview.situation, preview.plan.exam_days)
    whose = _whose(preview)
    if len(at_random := order.deck[order.is_behind_others & order.is_at_random]):
        yield Obstacle(
            f"Anki picks the new cards of {decks.names[at_random[0]]} at random, so it will not "
            f'reach those for {whose} in time. In its Options, set "New card gather order" to Deck.'
        )
    behind = int(np.sum(order.is_behind_others & ~order.is_at_random))
    if behind or np.any(order.crowding_decks & order.goes_by_position):
        cards, positions = order.positions()
        yield Obstacle(
            f"Anki would show other new cards before the unseen ones for {whose}.",
            "Put Them First",
            PutFirst(dict(zip(cards.tolist(), positions.tolist(), strict=True))),
        )
    for deck in np.flatnonzero(order.crowding_decks & ~order.goes_by_position)[:1].tolist():
        yield Obstacle(
            f"{decks.names[deck]} shows its own new cards before those of its subdecks. "
            f"To start the ones for {whose}, study their subdeck itself."
        )
