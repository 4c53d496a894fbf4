"""What the previews of Postpone, Advance and an exam have to say."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from ..collection.moves import Mover
from ..collection.presets import new_cards_limit
from ..scheduler.errors import Progress, no_progress
from ..scheduler.history.cards import Cards
from ..scheduler.intervals.due_day import days_in
from ..scheduler.intervals.placing import Proposal
from ..scheduler.settings import Exam
from ..scheduler.simulation.backlog import CatchUp
from ..scheduler.simulation.exam_outlook import ExamOutcome, outcome_of
from ..scheduler.simulation.forecast import recent_new_cards_a_day
from .blocks import Block, chart, counted, note, series, table, verdict


def postpone_findings(plan: CatchUp, today: int) -> list[Block]:
    if not plan.targets.requests:
        return [note("At that pace you can do all that is due today.")]
    days, reviews = len(plan.repeats), plan.first_reviews + plan.repeats
    studied = reviews > 0
    time = f", or {plan.minutes[studied].mean():,.0f} minutes" if plan.minutes.any() else ""
    end = (
        f"You catch up in {counted(days, 'day')}"
        if plan.ends
        else "At this pace you do not catch up within a year"
    )
    dates = today + np.arange(days)
    return [
        verdict(
            f"{end}, with about {reviews[studied].mean():,.0f} reviews a day{time}. "
            f"Of those, {plan.repeats.sum() / reviews.sum():.0%} are repeats of cards seen on the "
            "way."
        ),
        note(
            f"Meanwhile you would recall {plan.recall:.1%} of these cards on average, against "
            f"{plan.recall_at_once:.1%} if you did all that is due every day. The cards that gain "
            "most from a review come first. It assumes that you start no new cards."
        ),
        chart(
            "Reviews to expect",
            ("Date", "date"),
            ("Reviews", "linear"),
            series("All reviews", dates, reviews, "bars"),
            series("Repeats", dates, plan.repeats, "line"),
        ),
    ]


def advance_findings(proposal: Proposal) -> list[Block]:
    if not len(cards := list(proposal.targets.requests)):
        return []
    early = proposal.cards.due[cards] - proposal.workload.today
    return [
        note(
            f"They come today, {counted(round(float(np.median(early))), 'day')} early at the "
            "median. "
            "They are the cards with the least of their wait left, and each keeps its interval."
        )
    ]


def exam_findings(
    mover: Mover, proposal: Proposal, exam: Exam, progress: Progress = no_progress
) -> list[Block]:
    """`mover` has the exam in its settings, and `proposal` is its plan."""
    model, day, today = mover.model, exam.date.toordinal(), mover.today
    covered = mover.in_scope & ~mover.cards.suspended
    if not covered.any():
        return [verdict("This deck has no cards that MemAid schedules.")]
    answers = mover.history.answers
    lately = recent_new_cards_a_day(
        answers[np.isin(answers.deck, mover.cards.deck[covered])], today
    )
    limit = new_cards_limit(mover.col, exam.deck)
    pace, others = min(lately, limit) or limit, ~(1 << model.settings.exams.index(exam))

    def outcome(cards: Cards) -> ExamOutcome:
        return outcome_of(
            model.policy,
            model.predictor,
            mover.history,
            cards[covered],
            today=today,
            exam_day=day,
            new_cards_a_day=pace,
            progress=progress,
        )

    now = outcome(replace(mover.cards, exams=mover.cards.exams & others))
    plan = outcome(replace(mover.cards, due=proposal.due_days(1)))
    more = f"{max(plan.reviews - now.reviews, 0):,.0f} more reviews"
    if plan.minutes:
        more = f"{max(plan.minutes - now.minutes, 0):,.1f} more minutes"
    blocks = [
        verdict(
            f"As things stand, expect to recall {now.recall:.0%} on {exam.date}. "
            f"The plan reaches {plan.recall:.0%}, for {more} a day."
        ),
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
    off = days_in(model.settings.days_off)
    study_days = max(sum(one not in off for one in range(today, day)), 1)
    if (unseen := int(np.sum(covered & mover.cards.is_new))) > pace * study_days:
        blocks.insert(
            1,
            verdict(
                f"{counted(math.ceil(unseen - pace * study_days), 'unseen card')} of {unseen:,} "
                "will not be started in time, "
                f"and are not counted here. You start {pace:.0f} a day, and would need "
                f"{math.ceil(unseen / study_days):,}."
            ),
        )
    return blocks
