"""What the preview of each move has to say."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ..collection.moves import Mover
from ..collection.presets import daily_limits
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.cards import Cards
from ..scheduler.intervals.due_day import days_in
from ..scheduler.intervals.exams import sitting
from ..scheduler.intervals.placing import Proposal
from ..scheduler.settings import Exam
from ..scheduler.simulation.backlog import RECALL_DAYS, CatchUp
from ..scheduler.simulation.exam_outlook import ExamOutcome, outcome_of
from ..scheduler.simulation.forecast import recent_new_cards_a_day
from ..scheduler.table import Bools
from .blocks import Block, chart, counted, note, series, table, verdict


def reschedule_findings(proposal: Proposal, period: int, exams: Sequence[Exam]) -> list[Block]:
    cards = proposal.cards
    blocks = _backlog(proposal, period)
    if not cards.exams.any():
        return blocks
    due = proposal.due_days(period)
    in_backlog = np.isin(np.arange(len(cards)), proposal.targets.backlog)
    for exam, covered in sitting(cards, exams):
        day = exam.date.toordinal()
        waiting = covered & in_backlog
        passing = covered & ~in_backlog & (cards.due < day) & (due >= day)
        if missing := int(np.sum(waiting & (due >= day))):
            text = (
                f"Every day before the exam on {exam.date} is a day off, so "
                f"{counted(missing, 'card')} of the backlog cannot come before it."
            )
            blocks.append(verdict(text))
        elif waiting.any():
            text = (
                f"The exam on {exam.date} covers {counted(int(waiting.sum()), 'card')} of the "
                "backlog. All of those come before it."
            )
            blocks.append(note(text))
        if passing.any():
            text = (
                f"{counted(int(passing.sum()), 'card')} due before the exam on {exam.date} will "
                f"move to that day or later. Each has at least a {exam.retention:.0%} chance of "
                "recall on the day without another review."
            )
            blocks.append(note(text))
    return blocks


def hand_back_findings(mover: Mover, proposal: Proposal, period: int) -> list[Block]:
    ended = [
        verdict(f"Anki knows nothing of the exam on {exam.date}, and will not plan for it.")
        for exam, covered in sitting(mover.cards, mover.model.settings.exams)
        if np.any(covered & mover.in_scope)
    ]
    return [*ended, *_backlog(proposal, period)]


def _backlog(proposal: Proposal, period: int) -> list[Block]:
    if not (count := len(proposal.targets.backlog)):
        return []
    return [
        note(
            f"The backlog of {counted(count, 'card')} is spread over {counted(period, 'day')}, "
            "those most at risk first."
        )
    ]


def postpone_findings(mover: Mover, plan: CatchUp, deck: int | None) -> list[Block]:
    days = len(plan.repeats)
    reviews = plan.first_reviews + plan.repeats
    if not plan.targets.considered:
        return [note("There are no review cards here that MemAid schedules.")]
    if days == 1 or not reviews.any():
        return [note("At that rate you can do all that is due.")]
    studied = reviews > 0
    dates = mover.today + np.arange(days)
    time = f", or {plan.minutes[studied].mean():,.0f} minutes" if plan.minutes.any() else ""
    share = round(100 * plan.repeats.sum() / reviews.sum())
    repeats = f" Of those, {share}% are repeats of cards seen on the way." if share else ""
    kept = (
        f"At that rate {counted(plan.kept_for_exams, 'card')} would miss an exam. "
        "Those stay as they are, on top of these figures."
    )
    longest = max((request.interval for request in plan.targets.requests.values()), default=0)
    last = date.fromordinal(mover.today + longest)
    return [
        verdict(
            f"You catch up in {counted(days, 'day')}, with about {reviews[studied].mean():,.0f} "
            f"reviews a day{time}.{repeats}"
        ),
        *([verdict(kept)] if plan.kept_for_exams else []),
        *(_over_the_limit(mover, deck, reviews[studied].mean()) if deck else []),
        note(
            f"Over the next {RECALL_DAYS} days you would recall {plan.recall:.1%} of these cards, "
            "against "
            f"{plan.recall_at_once:.1%} if you did all that is due every day. The cards that gain "
            "most from a review come first. It assumes that you start no new cards. "
            f"No card is moved past {last}, and Reschedule takes the move back."
        ),
        chart(
            "Reviews to expect",
            ("Date", "date"),
            ("Reviews", "linear"),
            series("All reviews", dates, reviews, "bars"),
            series("Repeats", dates, plan.repeats, "joined"),
        ),
    ]


def advance_findings(proposal: Proposal) -> list[Block]:
    if not len(cards := list(proposal.targets.requests)):
        return []
    early = proposal.cards.due[cards] - proposal.workload.today
    return [
        note(
            f"They come today, typically {counted(round(float(np.median(early))), 'day')} early. "
            "They are the cards with the least of their wait left."
        )
    ]


def exam_findings(
    mover: Mover, proposal: Proposal, exam: Exam, progress: Progress = no_progress
) -> list[Block]:
    """`mover` has the exam in its settings, and `proposal` is its plan."""
    model = mover.model
    day = exam.date.toordinal()
    today = mover.today
    covered = mover.in_scope & ~mover.cards.suspended
    if not covered.any():
        return [verdict("This deck has no cards that MemAid schedules.")]
    answers = mover.history.answers
    lately = recent_new_cards_a_day(
        answers[np.isin(answers.deck, mover.cards.deck[covered])], today
    )
    limit, _ = daily_limits(mover.col, exam.deck)
    new_cards_a_day = min(lately, limit) or limit
    others = ~(1 << model.settings.exams.index(exam))

    def outcome(cards: Cards) -> ExamOutcome:
        return outcome_of(
            model.policy,
            model.predictor,
            mover.history,
            cards[covered],
            today=today,
            exam_day=day,
            new_cards_a_day=new_cards_a_day,
            progress=progress,
        )

    now = outcome(replace(mover.cards, exams=mover.cards.exams & others))
    due = proposal.due_days(1)
    plan = outcome(mover.cards.moved_to(due))
    waits = np.maximum(due[covered & mover.cards.in_review & (due < day)] - today, 0)
    started = " of the cards started" if np.any(covered & mover.cards.is_new) else ""
    blocks = [
        *_unseen_cards(mover, covered, day, new_cards_a_day),
        verdict(
            f"As things stand, expect to recall {now.recall:.0%}{started} on {exam.date}. "
            f"{_gain(now, plan)}"
        ),
        *_over_the_limit(mover, exam.deck, max(plan.reviews, np.bincount(waits).max(initial=0))),
        table(
            ["", "Recall on the day", "Reviews a day", "Minutes a day"],
            [
                [
                    name,
                    f"{it.recall:.1%}",
                    f"{it.reviews:,.0f}",
                    f"{it.minutes:,.1f}" if it.minutes else "not logged",
                ]
                for name, it in (("As things stand", now), ("With the plan", plan))
            ],
        ),
    ]
    if plan.recall < exam.retention - 0.005:
        blocks.append(
            note(
                f"That is short of {exam.retention:.0%}: some cards fade within days of a review. "
                "Go over the weakest again on the eve."
            )
        )
    where = (
        "here and on phones that MemAid schedules. Answers on AnkiWeb do not."
        if model.settings.phones
        else "on a computer with MemAid. Answers on a phone do so only if MemAid schedules on "
        "phones too; otherwise Anki may put a card past the exam."
    )
    return [*blocks, note(f"From now on, your answers follow the exam {where}")]


def _gain(now: ExamOutcome, plan: ExamOutcome) -> str:
    if plan.reviews - now.reviews < 0.1:
        return "The plan adds no work."
    more = f"{plan.reviews - now.reviews:,.1f} more reviews"
    if plan.minutes - now.minutes >= 0.05:
        more = f"{plan.minutes - now.minutes:,.1f} more minutes"
    return f"The plan reaches {plan.recall:.0%}, for {more} a day."


def _unseen_cards(
    mover: Mover, covered: Bools, exam_day: int, new_cards_a_day: float
) -> list[Block]:
    off = days_in(mover.model.settings.days_off)
    study_days = max(sum(day not in off for day in range(mover.today, exam_day)), 1)
    unseen = int(np.sum(covered & mover.cards.is_new))
    if (left := math.ceil(unseen - new_cards_a_day * study_days)) <= 0:
        return []
    usual = f"{new_cards_a_day:.0f}" if new_cards_a_day >= 1 else "less than one"
    return [
        verdict(
            f"{counted(left, 'unseen card')} of {unseen:,} will not be started in time. "
            f"You start {usual} a day, and would need {math.ceil(unseen / study_days):,}."
        )
    ]


def _over_the_limit(mover: Mover, deck: int, reviews: float) -> list[Block]:
    _, limit = daily_limits(mover.col, deck)
    if round(reviews) <= limit:
        return []
    return [
        verdict(
            f"The deck's options allow {limit:,} reviews a day. Raise that to {reviews:,.0f} or "
            "more, or Anki will hold cards back."
        )
    ]
