"""What stands in a plan's way, each with what would mend it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..collection.exam_cards import coming_exams
from ..collection.searches import Scope, still_stands, title_of
from ..collection.sql import select_numbers
from ..scheduler.errors import InputError, Progress, no_progress
from ..scheduler.planning.moved_in_vain import moved_in_vain
from .blocks import counted
from .mends import (
    EmptyFilteredDecks,
    Obstacle,
    ScheduleOnPhones,
    SkipSteps,
    TickReschedule,
    Unsuspend,
    UseMinutes,
)
from .outlook import SMALLEST_BACKLOG
from .plan import Preview, minutes
from .plan_limits import review_limits
from .plan_new_cards import new_card_obstacles, steady_offer
from .steps_offer import steps_offer


def obstacles(
    preview: Preview,
    *,
    has_other_device: bool,
    mostly_elsewhere: bool = False,
    progress: Progress = no_progress,
) -> list[Obstacle]:
    return [
        *_overfull_days(preview),
        *_moved_in_vain(preview, progress),
        *_reschedule(preview, progress),
        *_exams(preview),
        *new_card_obstacles(preview, mostly_elsewhere=mostly_elsewhere),
        *review_limits(preview),
        *_filtered_decks(preview),
        *(_phones(preview) if has_other_device else ()),
    ]


def offers(
    preview: Preview, *, mostly_elsewhere: bool, progress: Progress = no_progress
) -> list[Obstacle]:
    """What some people would gain from, though nothing is wrong."""
    found = []
    if not preview.wishes.settings.skip_steps and (
        text := steps_offer(preview.situation, progress)
    ):
        found.append(Obstacle(text, "Skip Such Steps", SkipSteps()))
    if not mostly_elsewhere and (steady := steady_offer(preview)):
        found.append(steady._replace(text=f"Do you mostly study on a phone? {steady.text}"))
    return found


def too_few_minutes(needed: int | None) -> Obstacle:
    if needed is None:
        return Obstacle("No number of minutes would do. Leave out some cards, or some days off.")
    return Obstacle(
        f"It would fit in about {minutes(needed)} a day.",
        f"Use {needed:,} Minutes",
        UseMinutes(needed),
    )


def _reschedule(preview: Preview, progress: Progress) -> Iterator[Obstacle]:
    situation = preview.situation
    cards = situation.cards
    today = situation.today
    overdue = situation.is_movable & (cards.due - cards.delay < today)
    if preview.wishes.rescheduled.any() or (count := int(overdue.sum())) < SMALLEST_BACKLOG:
        return
    _, _, last = situation.replays.days_for(
        overdue & ~situation.is_dated_by_hand, preview.days_off, progress
    )
    if (left := count - int(np.sum(last > today))) < count / 2:
        yield Obstacle(
            f"You have {counted(count, 'overdue card')}, but you know most of them well enough to "
            f"wait. Reschedule leaves {left:,}.",
            "Tick Reschedule",
            TickReschedule(Scope()),
        )


def _exams(preview: Preview) -> Iterator[Obstacle]:
    situation = preview.situation
    cards = situation.cards
    for outlook in preview.plan.exams:
        title = title_of(preview.planner.col, outlook.exam)
        covered = preview.planner.covered(Scope.of_exam(outlook.exam))
        if len(suspended := cards.id[covered & cards.suspended & situation.is_ours]):
            yield Obstacle(
                f"{title} has {counted(len(suspended), 'suspended card')}, which the plan leaves "
                "out.",
                "Unsuspend",
                Unsuspend(suspended.tolist()),
            )
        if left_out := int(np.sum(covered & ~situation.is_ours)):
            yield Obstacle(
                f"{title} has {counted(left_out, 'card')} in decks that Settings leaves to Anki. "
                "MemAid does not plan for those."
            )
        if not covered.any() and still_stands(preview.planner.col, outlook.exam):
            yield Obstacle(f"{title} has no cards. Any that match it later will count.")
        if outlook.unseen_left:
            yield Obstacle(
                f"{title} has {counted(outlook.unseen, 'unseen card')}, and there is no time to "
                f"start {outlook.unseen_left:,} of them."
            )


def _filtered_decks(preview: Preview) -> Iterator[Obstacle]:
    proposal = preview.proposal
    later = proposal.cards.id[
        proposal.due > np.maximum(proposal.cards.due, preview.situation.today)
    ]
    held = select_numbers(preview.planner.col, ["id", "did"], "cards where odid")
    if len(held := held[np.isin(held[:, 0], later)]):
        decks = np.unique(held[:, 1]).tolist()
        where = counted(len(decks), "filtered deck")
        if len(decks) == 1:
            where = f"the filtered deck {Scope(decks[0]).title(preview.planner.col)}"
        yield Obstacle(
            f"The plan puts off {counted(len(held), 'card')} in {where}, where Anki goes on "
            "showing cards whatever their date.",
            "Empty It" if len(decks) == 1 else "Empty Them",
            EmptyFilteredDecks(decks),
        )


def _overfull_days(preview: Preview) -> Iterator[Obstacle]:
    plan = preview.plan
    if not len(plan.overfull):
        return
    day = int(plan.overfull[plan.minutes_of_reviews[plan.overfull].argmax()])
    cause = "Learning cards, decks left to Anki and dates that you set by hand cannot be moved."
    if plan.crammed:
        cause = (
            f"The maximum interval in your deck options keeps {counted(plan.crammed, 'card')} "
            "from waiting longer."
        )
    fullest = minutes(plan.minutes_of_reviews[day])
    yield Obstacle(f"You have {fullest} to do {preview.on(day)}. {cause}")


def _moved_in_vain(preview: Preview, progress: Progress) -> Iterator[Obstacle]:
    if preview.wishes.rescheduled.any():
        return
    situation = preview.situation
    saved = situation.model.settings
    kept = {(Scope.of_exam(exam), exam.date) for exam in preview.wishes.settings.exams}
    released = np.zeros(len(situation.cards), bool)
    for _, exam in coming_exams(saved, situation.today):
        if (scope := Scope.of_exam(exam), exam.date) not in kept:
            with suppress(InputError):  # its search was refused, so it moved none
                released |= preview.planner.covered(scope)
    which = moved_in_vain(situation, preview.days_off, released, progress)
    if len(which := which[preview.plan.due[which] == situation.cards.due[which]]):
        yield Obstacle(
            f"The days off or exams that you had before moved {counted(len(which), 'card')}, "
            "which would stay there.",
            "Reschedule Them",
            TickReschedule(Scope.of_cards(situation.cards.id[which].tolist())),
        )


def _phones(preview: Preview) -> Iterator[Obstacle]:
    settings = preview.wishes.settings
    has_plan = settings.minutes_per_day is not None or preview.plan.exams or settings.days_off
    if has_plan and not settings.phones:
        yield Obstacle(
            "Answers on a phone know nothing of this plan, so Anki may put a card past an exam or "
            "on a day off. MemAid can schedule there too, with a script that syncs.",
            "Schedule on Phones Too",
            ScheduleOnPhones(),
        )
