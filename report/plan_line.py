"""The plan in a few words, for the deck list."""

from __future__ import annotations

from typing import NamedTuple

from ..collection.searches import title_of
from ..learning.planner import Planner
from ..scheduler.errors import Progress, no_progress
from ..scheduler.planning.exam_outlook import ExamOutlook
from ..scheduler.planning.status import Status
from .blocks import chance, counted, percent
from .plan import in_words, minutes

_MOST_EXAMS_NAMED = 3
_LONGEST_TITLE = 40


class PlanLine(NamedTuple):
    sentences: list[str]
    needs_mending: bool


def plan_line(planner: Planner, progress: Progress = no_progress) -> PlanLine:
    situation = planner.situation
    settings = situation.model.settings
    status = Status.of(situation, planner.wishes(settings), progress)
    standing = status.standing
    done = situation.seconds_studied / 60
    left = standing.minutes_of_reviews[0]
    if (given := settings.minutes_per_day) is None:
        sentences = [f"Today takes {minutes(done + left)}."]
    elif not standing.capacity[0] and not done and not left:
        sentences = ["Today is a day off."]
    else:
        sentences = [f"Today takes {done + left:,.0f} of your {given:g} minutes."]
    if done and left:
        sentences[0] = f"{sentences[0][:-1]}, with {minutes(left)} to go."

    def named(it: ExamOutlook) -> str:
        title = title_of(planner.col, it.exam)
        title = title if len(title) <= _LONGEST_TITLE else f"…{title[-_LONGEST_TITLE:]}"
        days = it.exam.date.toordinal() - situation.today
        when = "tomorrow" if days == 1 else f"in {counted(days, 'day')}"
        short = f"{chance(it.recall)}, short of {percent(it.exam.retention)}"
        return f"{title} {when}: {short if it.falls_short else 'on track'}."

    exams = [it for it in standing.exams if it.cards]
    sentences += map(named, exams[:_MOST_EXAMS_NAMED])
    if later := exams[_MOST_EXAMS_NAMED:]:
        short = sum(it.falls_short for it in later)
        state = f"{short} not on track" if short else "on track"
        sentences.append(f"{counted(len(later), 'later exam')}: {state}.")
    if status.too_full is not None:
        when = in_words(situation.today + status.too_full, situation.today)
        sentences.append(f"Too much is due {when}.")
    return PlanLine(sentences, status.needs_mending)
