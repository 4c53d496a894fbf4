"""What Plan says: whether it fits, when the person is caught up, and the recall at each exam."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from ..collection.searches import title_of
from ..learning.planner import Planner
from ..scheduler.intervals.due_day import days_in
from ..scheduler.planning.exam_outlook import NEAR_ENOUGH, ExamOutlook
from ..scheduler.planning.plan import Plan, Wishes
from ..scheduler.planning.proposal import Proposal
from ..scheduler.planning.situation import Situation
from .blocks import Block, chance, chart, counted, note, paragraph, percent, series, table, verdict

WEEKS_AHEAD = 4
_MOST_DAYS_SHOWN = 120
_MOST_EXAMS_IN_WORDS = 3
_OFF_THE_CHART = 3  # times the plan's fullest day


@dataclass(frozen=True, eq=False)
class Preview:
    planner: Planner
    wishes: Wishes
    plan: Plan
    standing: Plan  # if no card moves

    @property
    def situation(self) -> Situation:
        return self.planner.situation

    @cached_property
    def proposal(self) -> Proposal:
        return self.planner.proposal(self.plan)

    @cached_property
    def days_off(self) -> frozenset[int]:
        return days_in(self.wishes.settings.days_off)

    def on(self, wait: int) -> str:
        """A day, in words."""
        return in_words(self.situation.today + wait, self.situation.today)


def in_words(day: int, today: int) -> str:
    """Such as "tomorrow" or "on Fri 15 Jan"."""
    if day - today in (0, 1):
        return ("today", "tomorrow")[day - today]
    it = date.fromordinal(day)
    year = f" {it.year}" if day - today > 300 else ""
    return f"on {it:%a} {it.day} {it:%b}{year}"


def minutes(count: float) -> str:
    return "under a minute" if count <= 0.5 else counted(round(count), "minute")


def directions(proposal: Proposal) -> str:
    earlier = int(np.sum(proposal.due < proposal.cards.due))
    later = len(proposal.moving) - earlier
    if earlier and later:
        return f": {earlier:,} earlier and {later:,} later"
    return " earlier" if earlier else " later"


def answer(preview: Preview) -> list[Block]:
    proposal = preview.proposal
    moves = "No card needs to move."
    if count := len(proposal.moving):
        moves = f"Apply moves {counted(count, 'card')}{directions(proposal)}."
    if preview.wishes.settings.skip_steps > preview.situation.model.settings.skip_steps:
        moves += " From Apply on, Good skips the steps that a card does not need."
    return [*_whether_it_fits(preview), *_exams(preview), paragraph(moves)]


def details(preview: Preview) -> list[Block]:
    blocks = [
        _chart(preview),
        note(
            "Learning cards, decks left to Anki and future dates that you set by hand stay where "
            "they are. Their time counts."
        ),
    ]
    if (times := preview.situation.times).is_assumed:
        text = (
            f"Your log has no answer times yet, so a review counts as {times.review:.0f} seconds."
        )
        blocks.append(note(text))
    return blocks


def _whether_it_fits(preview: Preview) -> list[Block]:
    plan = preview.plan
    given = preview.wishes.settings.minutes_per_day
    coming = slice(1, 7 * WEEKS_AHEAD)
    studied = plan.minutes_of_reviews[coming][plan.minutes[coming] > 0]
    usual = minutes(studied.mean() if len(studied) else 0)
    weeks = range(preview.situation.today + coming.start, preview.situation.today + coming.stop)
    has_break = not preview.days_off.isdisjoint(weeks)
    a_day = "a study day" if has_break or not plan.capacity[coming].all() else "a day"
    if given is None:
        today = plan.minutes[0] + preview.situation.seconds_studied / 60
        usual = minutes(plan.minutes[coming].sum() / max(len(studied), 1))
        most = minutes(plan.minutes[coming].max())
        return [
            verdict(f"With no limit, today takes {minutes(today)}."),
            paragraph(
                f"The next {WEEKS_AHEAD} weeks take {usual} {a_day}, and {most} at most. "
                "For a limit, enter your minutes a day."
            ),
        ]
    if plan.caught_up is None:
        lately = "You would not catch up within a year."
    elif plan.caught_up:
        lately = f"Some reviews have to wait. You will be caught up {preview.on(plan.caught_up)}."
    else:
        lately = f"You are not behind. The next {WEEKS_AHEAD} weeks need {usual} {a_day}"
        others = "other new cards" if any(it.unseen for it in plan.exams) else "new cards"
        lately += f", not counting {others}." if plan.minutes_of_new_cards.any() else "."
    allowed = f"{given:g} minute{'s' * (given != 1)}"
    if not plan.fits:
        lead = f"It does not fit in {allowed} a day."
    elif count := len(plan.overfull):
        lead = f"{counted(count, 'day')} will take more than {allowed}."
    else:
        lead = f"It fits in {allowed} a day."
    return [verdict(lead), paragraph(f"{lately}{_new_cards(preview)}")]


def _new_cards(preview: Preview) -> str:
    plan = preview.plan
    if not preview.situation.is_unseen.any():
        return ""
    coming = slice(1, 7 * WEEKS_AHEAD)
    today = int(plan.new_cards[0])
    later = plan.new_cards[coming].sum() / max(np.count_nonzero(plan.capacity[coming]), 1)
    weeks = f"the next {WEEKS_AHEAD} weeks"
    if not (today or later):
        return f" There are no new cards for you in {weeks}."
    noun = "more new card" if len(preview.situation.started_today) else "new card"
    first = counted(today, noun) if today else f"no {noun}s"
    then = f"about {later:.0f} a day" if later >= 1 else f"{plan.new_cards[coming].sum()} more"
    return f" You get {first} today, and {then} in {weeks}."


def _exams(preview: Preview) -> list[Block]:
    both = [
        it for it in zip(preview.plan.exams, preview.standing.exams, strict=True) if it[0].cards
    ]
    if len(both) <= _MOST_EXAMS_IN_WORDS:
        return [paragraph(_exam(preview, planned, standing)) for planned, standing in both]
    rows = (
        [
            title_of(preview.planner.col, it.exam),
            str(it.exam.date),
            f"{it.cards:,}",
            percent(it.exam.retention),
            chance(it.recall) + (", short" if it.falls_short else ""),
        ]
        for it, _ in both
    )
    return [table(["Exam", "Date", "Cards", "Your aim", "You will recall"], rows)]


def _exam(preview: Preview, planned: ExamOutlook, standing: ExamOutlook) -> str:
    exam = planned.exam
    when = in_words(exam.date.toordinal(), preview.situation.today)
    lead = f"{title_of(preview.planner.col, exam)}, {when}:"
    share = f"{chance(planned.recall)} of its {counted(planned.cards, 'card')}"
    aim = percent(exam.retention)
    if planned.lacks_time:
        return f"{lead} your minutes reach {share}, short of your aim of {aim}."
    text = f"{lead} you will recall about {share}"
    if planned.recall - standing.recall > NEAR_ENOUGH and chance(standing.recall) not in share:
        text += f", up from {chance(standing.recall)}"
    if planned.falls_short and exam.date.toordinal() - 1 in preview.days_off:
        return f"{text}. That is short of {aim}, because of your days off before it."
    if planned.falls_short:
        return (
            f"{text}. That is short of {aim}, and more minutes would not help: some cards fade "
            "within days. Go over the weakest on the eve, with Study Extra."
        )
    return f"{text}."


def _chart(preview: Preview) -> Block:
    plan = preview.plan
    today = preview.situation.today
    exams = [it.exam.date.toordinal() - today for it in plan.exams]
    last = max([7 * (WEEKS_AHEAD - 1), plan.caught_up or 0, *exams]) + 7
    days = np.arange(min(last, _MOST_DAYS_SHOWN, len(plan.minutes)))
    done = (days == 0) * preview.situation.seconds_studied / 60
    for_exams = any(it.unseen for it in plan.exams)
    needed = plan.minutes_of_reviews[days] + done
    lines = [series("Reviews and exams" if for_exams else "Reviews", today + days, needed, "bars")]
    if plan.minutes_of_new_cards[days].any():
        label = "With other new cards" if for_exams else "With new cards"
        lines.append(series(label, today + days, plan.minutes[days] + done, "bars") | {"slot": 2})
    known = days[: len(preview.standing.minutes)]
    standing = preview.standing.minutes_of_reviews[known] + done[known]
    if len(preview.proposal.moving) and standing.max() < _OFF_THE_CHART * plan.minutes.max():
        lines.append(series("If no card moves", today + known, standing, "dotted") | {"slot": 1})
    if (given := preview.wishes.settings.minutes_per_day) is not None:
        lines.append(series("Your minutes", today + days, 0 * days + given, "dashed") | {"slot": 4})
    if shown := [wait for wait in exams if wait < len(days)]:
        lines.append(
            series("Exam", today + np.array(shown), np.zeros(len(shown)), "points") | {"slot": 3}
        )
    return chart("Your coming weeks", ("", "date"), ("Minutes a day", "linear"), *lines)
