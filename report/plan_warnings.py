"""What stands in a plan's way, each with what would mend it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..collection.deck_limits import HIGHEST_LIMIT, Limit
from ..collection.exam_cards import coming_exams
from ..collection.searches import Scope, still_stands, title_of
from ..collection.sql import select_numbers
from ..scheduler.errors import InputError, Progress, no_progress
from ..scheduler.planning.moved_in_vain import moved_in_vain
from ..scheduler.table import Floats, Ints
from .blocks import counted
from .outlook import SMALLEST_BACKLOG
from .plan import WEEKS_AHEAD, Preview, minutes

_HEADROOM = 1.2  # of a raised limit of reviews, for days that turn out fuller


@dataclass(frozen=True)
class UseMinutes:
    minutes: int


@dataclass(frozen=True)
class TickReschedule:
    scope: Scope


@dataclass(frozen=True)
class ScheduleOnPhones:
    pass


@dataclass(frozen=True)
class Unsuspend:
    cards: list[int]


@dataclass(frozen=True)
class RaiseLimits:
    key: Limit
    limits: Mapping[int, int]  # by deck id


@dataclass(frozen=True)
class EmptyFilteredDecks:
    decks: list[int]


Mend = UseMinutes | TickReschedule | ScheduleOnPhones | Unsuspend | RaiseLimits | EmptyFilteredDecks


class Obstacle(NamedTuple):
    text: str
    button: str = ""
    mend: Mend | None = None


def obstacles(
    preview: Preview, *, has_other_device: bool, progress: Progress = no_progress
) -> list[Obstacle]:
    return [
        *_overfull_days(preview),
        *_moved_in_vain(preview, progress),
        *_reschedule(preview, progress),
        *_exams(preview),
        *_unseen_cards(preview),
        *_new_card_limits(preview),
        *_review_limits(preview),
        *_filtered_decks(preview),
        *_other_new_cards(preview),
        *(_phones(preview) if has_other_device else ()),
    ]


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


def _unseen_cards(preview: Preview) -> Iterator[Obstacle]:
    """Of all exams together, which may share cards."""
    cards = preview.situation.cards
    starts = preview.plan.starts
    exams = [it for it in preview.plan.exams if it.unseen]
    if not len(days := starts[starts >= 0]):
        return
    whose = title_of(preview.planner.col, exams[0].exam) if len(exams) == 1 else "your exams"
    text = (
        f"The plan starts {counted(len(days), 'unseen card')} for {whose}, "
        f"up to {np.bincount(days).max():,} a day."
    )
    if np.any(cards.is_new & ~cards.suspended & (starts < 0)):
        text += " Anki may show other new cards first: Reposition, in the Browser, sets the order."
    yield Obstacle(text)


def _new_card_limits(preview: Preview) -> Iterator[Obstacle]:
    cards = preview.situation.cards
    limits = preview.planner.limits
    starts = preview.plan.starts
    if (days := int(starts.max(initial=-1)) + 1) > 0:
        # A deck's cards come in Anki's order, so it is the mean of those days that counts.
        by_day = limits.by_deck(cards.deck, starts, days)
        needed = by_day.sum(axis=1) / len(np.unique(starts[starts >= 0]))
        yield from _over(preview, "newLimit", "new card", needed, limits.new_cards, needed)


def _review_limits(preview: Preview) -> Iterator[Obstacle]:
    situation = preview.situation
    cards = situation.cards
    limits = preview.planner.limits
    days = 7 * WEEKS_AHEAD
    waits = np.where(situation.is_seen, np.maximum(preview.plan.due - situation.today, 0), -1)
    due = limits.by_deck(cards.deck, waits, days)
    # The reviews that have no date yet are shared out as the dated ones are.
    dated = due[limits.parent < 0].sum(axis=0)
    undated = np.maximum(preview.plan.reviews[:days] - dated, 0)
    share = due.sum(axis=1) / max(dated.sum(), 1)
    if limits.reviews_cap_new_cards:
        due += limits.by_deck(cards.deck, preview.plan.starts, days)
    needed = (due + share[:, None] * undated).max(axis=1)
    yield from _over(preview, "reviewLimit", "review", needed, limits.reviews, _HEADROOM * needed)


def _over(
    preview: Preview, key: Limit, noun: str, needed: Floats, allowed: Ints, raised: Floats
) -> Iterator[Obstacle]:
    limits = preview.planner.limits
    over = np.flatnonzero((np.rint(needed) > allowed) & (allowed < HIGHEST_LIMIT))
    if not len(over):
        return
    new = {int(limits.id[row]): min(math.ceil(raised[row]), HIGHEST_LIMIT) for row in over}
    worst = over[(needed - allowed)[over].argmax()]
    text = (
        f"Anki shows at most {counted(int(allowed[worst]), noun)} a day in {limits.names[worst]}, "
        f"and the plan needs {needed[worst]:,.0f}."
    )
    if len(over) > 1:
        text += f" The limit is also too low in {counted(len(over) - 1, 'other deck')}."
    label = "Raise the Limits" if len(over) > 1 else f"Raise It to {max(new.values()):,}"
    yield Obstacle(text, label, RaiseLimits(key, new))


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


def _other_new_cards(preview: Preview) -> Iterator[Obstacle]:
    plan = preview.plan
    situation = preview.situation
    days = 7 * WEEKS_AHEAD
    unseen = np.sum(situation.cards.is_new & ~situation.cards.suspended)
    offered = situation.new_cards_a_day
    study_days = max(np.count_nonzero(plan.capacity[1:days]), 1)
    room = plan.new_cards[1:days].sum() / study_days
    is_limited = preview.wishes.settings.minutes_per_day is not None
    if is_limited and round(room) < offered and plan.new_cards[:days].sum() < unseen:
        fitting = (
            f"about {counted(round(room), 'new card')} a day" if round(room) else "no new cards"
        )
        yield Obstacle(
            f"The next {WEEKS_AHEAD} weeks have room for {fitting}. Anki offers up to {offered:,} "
            "a day, and any more come on top of your minutes."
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
