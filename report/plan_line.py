"""The plan in a few words, for the deck list."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..collection.searches import still_stands, title_of
from ..learning.planner import Planner
from ..scheduler.planning.exam_order import ExamOrder
from ..scheduler.planning.exam_outlook import ExamOutlook
from ..scheduler.planning.plan import Plan
from ..scheduler.planning.sharing import TodaysCards
from ..scheduler.planning.situation import Situation
from ..scheduler.planning.status import Status
from .blocks import chance, counted, percent
from .plan import in_words, minutes

_MOST_EXAMS_NAMED = 3
_LONGEST_TITLE = 40
_ABOUT = 1.1  # times the minutes; a plan itself fills a day only to the nearest card or two


class PlanLine(NamedTuple):
    sentences: list[str]
    needs_mending: bool


def plan_line(planner: Planner, status: Status, todays: TodaysCards) -> PlanLine:
    situation = planner.situation
    standing = status.standing
    has_minutes = situation.model.settings.minutes_per_day is not None
    sentences = [_today(situation, standing, todays)]
    if new_cards := _new_cards(situation, status.mended, todays, has_minutes=has_minutes):
        sentences.append(new_cards)
    is_in_the_way = ExamOrder.of(situation, standing.exam_days).is_in_the_way

    def named(it: ExamOutlook) -> str:
        title = title_of(planner.col, it.exam)
        title = title if len(title) <= _LONGEST_TITLE else f"…{title[-_LONGEST_TITLE:]}"
        days = it.exam.date.toordinal() - situation.today
        when = "tomorrow" if days == 1 else f"in {counted(days, 'day')}"
        state = "on track"
        if not it.cards:
            state = "it has no cards to study"
        elif it.falls_short:
            state = f"{chance(it.recall)}, short of {percent(it.exam.retention)}"
        elif it.needs_unseen and (is_in_the_way or todays.held_back or not has_minutes):
            state += f" if you start its {counted(it.unseen, 'unseen card')}"
        return f"{title} {when}: {state}."

    exams = [it for it in standing.exams if still_stands(planner.col, it.exam)]
    sentences += map(named, exams[:_MOST_EXAMS_NAMED])
    if later := exams[_MOST_EXAMS_NAMED:]:
        short = sum(it.falls_short for it in later)
        state = f"{short} not on track" if short else "on track"
        sentences.append(f"{counted(len(later), 'later exam')}: {state}.")
    if todays.held_back:
        held_back = counted(todays.held_back, "new card")
        sentences.append(f"Anki's limit on reviews holds back {held_back}: see Plan.")
    if is_in_the_way:
        sentences.append("Anki would show other new cards before an exam's: see Plan.")
    if status.too_full:  # today has its own sentence
        when = in_words(situation.today + status.too_full, situation.today)
        sentences.append(f"Too much is due {when}.")
    return PlanLine(sentences, status.needs_mending)


def _new_cards(situation: Situation, plan: Plan, todays: TodaysCards, *, has_minutes: bool) -> str:
    if not has_minutes:  # Anki's own limits and order may not bring them
        unseen = int((plan.starts == 0).sum())
        return f"That includes {counted(unseen, 'unseen card')} to start for exams." * bool(unseen)
    if todays.left:
        return f"That includes {counted(todays.left, 'new card')}."
    has_unseen = np.any(situation.is_unseen & situation.is_ours)
    if todays.whole_day or not has_unseen or not plan.capacity[0]:
        return ""
    return (
        "New cards wait until you have caught up." if plan.caught_up != 0 else "No new cards today."
    )


def _today(situation: Situation, standing: Plan, todays: TodaysCards) -> str:
    given = situation.model.settings.minutes_per_day
    done = situation.seconds_studied / 60
    left = standing.minutes[0] + (todays.left - standing.new_cards[0]) * situation.times.new / 60
    whole = round(done + left)
    if not standing.capacity[0] and not done and not left:
        return "Today is a day off."
    if given is None or not whole:
        text = f"Today takes {minutes(done + left)}" if done or left else "Nothing is due today"
    elif given < whole <= _ABOUT * given:
        text = f"Today takes about your {given:g} minutes"
    elif whole > given:
        text = f"Today takes {minutes(whole)}, more than your {given:g}"
    else:
        text = f"Today takes {whole:,} of your {given:g} minutes"
    return f"{text}, with {minutes(left)} to go." if left and round(left) < whole else f"{text}."
