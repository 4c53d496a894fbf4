"""What should I do? Plan's advice, for the minutes that the person has set or has been giving."""

from __future__ import annotations

from dataclasses import replace

from ..scheduler.errors import Progress
from ..scheduler.planning.retention_choice import RetentionChoice
from ..scheduler.settings import MINUTES_RANGE
from .blocks import Block, counted, note, verdict, warning
from .habit import Habit
from .outlook import SMALLEST_BACKLOG
from .plan import minutes
from .retention_choice import retention_choice
from .source import Source

OPEN_PLAN = "plan"
_FEWEST_STUDY_DAYS = 7


def advice(source: Source, progress: Progress) -> list[Block]:
    situation = source.situation
    settings = source.wishes.settings
    habit = Habit.of(source.history.answers, situation.today)
    allowed = settings.minutes_per_day
    if allowed is None and (habit.study_days < _FEWEST_STUDY_DAYS or not situation.is_seen.any()):
        return [
            verdict("Keep your settings for now."),
            note(f"Advice takes {_FEWEST_STUDY_DAYS} days of study, or your minutes a day."),
            *_overdue(source),
        ]
    blocks = []
    if allowed is None:
        allowed, lately = _minutes_lately(source, habit)
        text = f"{lately} Give your minutes in Plan, and new cards will follow them."
        blocks.append(warning(text, "Open Plan", OPEN_PLAN))
    if len(source.cards) < situation.is_ours.sum():
        blocks.append(note("This advice is for all your cards, since they share your minutes."))
    wishes = replace(source.wishes, settings=replace(settings, minutes_per_day=allowed))
    choice = RetentionChoice.of(situation, wishes, progress)
    return [*retention_choice(situation, choice, allowed), *blocks, *_overdue(source)]


def _minutes_lately(source: Source, habit: Habit) -> tuple[int, str]:
    times = source.situation.times
    estimate = (habit.reviews * times.review + habit.new_cards * times.new) / 60
    spent = estimate if habit.minutes is None else habit.minutes
    whole = min(max(round(spent), MINUTES_RANGE[0]), MINUTES_RANGE[1])
    if habit.minutes is None:
        return whole, f"Your log has no times, but your cards would take {minutes(spent)} a day."
    return whole, f"You have been studying {minutes(spent)} a day, counting skipped days."


def _overdue(source: Source) -> list[Block]:
    cards = source.situation.cards
    is_overdue = source.situation.is_movable & (cards.due < source.situation.today)
    if (count := int(is_overdue.sum())) < SMALLEST_BACKLOG:
        return []
    text = f"First catch up on {counted(count, 'overdue card')}. Plan can spread them out."
    return [warning(text, "Open Plan", OPEN_PLAN)]
