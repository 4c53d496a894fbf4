"""The plan. docs/plan.md gives the order of wishes, and docs/development.md the steps."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import Progress, no_progress
from ..settings import MINUTES_RANGE, Settings
from ..table import Bools, Floats, Ints
from .capacity import FEWEST_DAYS, Capacity
from .claims import Claimants, Claims
from .exam_needs import exam_needs
from .exam_outlook import ExamOutlook, exam_outlooks
from .filling import Filled, fill
from .making_room import put_off, unserved_for_exams, with_earlier_starts
from .new_cards import other_new_cards
from .repeats import REVIEWS, SECONDS
from .situation import Situation
from .supply import Supply
from .windows import NO_LIMIT, crowding, windows_of

FEW_REVIEWS = 3  # by which any day may run over
_WELL_OVER = 0.2  # of the minutes
_MOST_ROUNDS = 3  # of making room
_WORTH_ANOTHER_ROUND = 0.8  # of the trouble left
_WORTH_MOVING = 0.5  # the same, for cards that could all stay where they are
_FEWEST_CROWDING = 5  # cards; fewer are chance
_PARKED_OVER = 365  # days


@dataclass(frozen=True, eq=False)
class Wishes:
    """What a person may try, on one `Situation`."""

    settings: Settings  # for the minutes, exams and days off
    exam_bits: Ints  # as `Cards.exams`, for these settings
    rescheduled: Bools
    days: int = FEWEST_DAYS  # that the plan covers at least
    added: Floats | float = 0.0  # the new cards that each deck is expected to gain a day


@dataclass(frozen=True, eq=False)
class Plan:
    """Days count from today. The arrays of days cover at least 60."""

    due: Ints  # for each card, as a study day. An overdue card that stays keeps its own.
    delay: Ints  # as in `Cards`
    starts: Ints  # for each unseen card of an exam, the day to start it on; otherwise -1
    exam_days: Ints  # for each card, the day of its first exam; 0 if it has none
    reviews: Floats
    new_cards: Ints  # today's without those already started
    minutes: Floats  # today's without those already studied
    minutes_of_new_cards: Floats  # the part that is for new cards which no exam needs
    capacity: Floats  # in minutes
    exams: list[ExamOutlook]
    caught_up: int | None  # the day by whose end nothing waits any more; None if not within a year
    crammed: int  # cards that their maximum interval forces into a full day
    overfull: Ints  # the days that cards which cannot move take well over the minutes

    @property
    def minutes_of_reviews(self) -> Floats:
        """With the new cards of exams."""
        return self.minutes - self.minutes_of_new_cards

    @property
    def fits(self) -> bool:
        """In all that more minutes could change."""
        if self.caught_up is None or (self.crammed and len(self.overfull)):
            return False
        return not any(it.lacks_time for it in self.exams)


def plan(situation: Situation, wishes: Wishes, progress: Progress = no_progress) -> Plan:
    claimants = _claimants(situation, wishes, situation.is_movable, progress)
    standing = (
        None if claimants.must_move() else fill(claimants, claimants.as_they_stand(), progress)
    )
    if standing and not np.array_equal(*_days_before_and_after(claimants, standing)):
        standing = None
    trouble = _Trouble.of(claimants, standing) if standing else None
    if standing and trouble and not any(trouble):
        return _finished(claimants, standing, wishes)

    crowded = crowding(situation, claimants.windows, claimants.windows.wanted)
    best = _filled_well(claimants, claimants.on_chosen_days(crowded, progress), progress)
    if standing and trouble and not _Trouble.of(claimants, best).is_far_less_than(trouble):
        best = standing
    return _finished(claimants, best, wishes)


def as_things_stand(situation: Situation, wishes: Wishes, progress: Progress = no_progress) -> Plan:
    """What lies ahead if no card is moved, and all that is due is done each day."""
    claimants = _claimants(situation, wishes, np.zeros(len(situation.cards), bool), progress)
    return _finished(claimants, fill(claimants, claimants.as_they_stand(), progress), wishes)


def rescheduled_only(
    situation: Situation, wishes: Wishes, progress: Progress = no_progress
) -> Ints:
    """The due days, where only the rescheduled cards may move, and none is put off for minutes."""
    movable = situation.is_movable & wishes.rescheduled
    claimants = _claimants(situation, wishes, movable, progress)
    claims = claimants.on_chosen_days(np.zeros(0, np.int64), progress)
    waits = np.full(len(movable), NO_LIMIT)
    np.minimum.at(waits, claims.card, claims.start)
    moves = movable & (waits != situation.present)
    return np.where(moves, situation.today + waits, situation.cards.due)


def minutes_needed(
    situation: Situation, wishes: Wishes, progress: Progress = no_progress
) -> int | None:
    """For a plan that does not fit, minutes a day with which it would: at most a tenth too many.

    None if a whole day would not do.
    """
    too_few = wishes.settings.minutes_per_day or 0
    enough = math.inf
    while enough - too_few > max(1, 0.1 * too_few):
        middle = 1.6 * too_few if math.isinf(enough) else math.sqrt(too_few * enough)
        minutes = min(max(round(middle), math.floor(too_few) + 1), MINUTES_RANGE[1])
        if minutes <= too_few:
            return None
        if minutes >= enough:
            break
        tried = replace(wishes, settings=replace(wishes.settings, minutes_per_day=minutes))
        if plan(situation, tried, progress).fits:
            enough = minutes
        else:
            too_few = minutes
    return int(enough)


class _Trouble(NamedTuple):
    """Counts of cards."""

    crammed: int
    missing_exams: int
    crowding: int

    @classmethod
    def of(cls, claimants: Claimants, filled: Filled) -> _Trouble:
        situation = claimants.situation
        is_seen = situation.is_seen[filled.claims.card]
        crowded = len(crowding(situation, claimants.windows, filled.waits.clip(0)))
        return cls(
            int(filled.is_crammed.sum()),
            int(np.sum(unserved_for_exams(claimants, filled) & is_seen)),
            crowded * (crowded >= _FEWEST_CROWDING),
        )

    def is_far_less_than(self, other: _Trouble) -> bool:
        halves = any(ours < _WORTH_MOVING * its for ours, its in zip(self, other, strict=True))
        return halves and self < other


def _claimants(
    situation: Situation, wishes: Wishes, movable: Bools, progress: Progress
) -> Claimants:
    capacity = Capacity.of(situation, wishes.settings, wishes.days)
    windows = windows_of(
        situation, capacity, movable=movable, rescheduled=wishes.rescheduled, progress=progress
    )
    needs = exam_needs(situation, capacity, wishes.settings.exams, wishes.exam_bits)
    return Claimants(situation, capacity, windows, needs, movable)


def _filled_well(claimants: Claimants, claims: Claims, progress: Progress) -> Filled:
    def cost(filled: Filled) -> tuple[int, int, int]:
        missing = unserved_for_exams(claimants, filled).sum()
        return int(filled.is_crammed.sum()), int(missing), int(put_off(filled).sum())

    best = fill(claimants, claims, progress)
    for _ in range(_MOST_ROUNDS * claimants.capacity.is_limited):
        earlier = with_earlier_starts(claimants, best)
        if np.array_equal(earlier.start, best.claims.start):
            break
        tried = fill(claimants, earlier, progress)
        before = cost(best)
        if (after := cost(tried)) >= before:
            break
        best = tried
        if not any(a < _WORTH_ANOTHER_ROUND * b for a, b in zip(after, before, strict=True)):
            break
    return best


def _days_before_and_after(claimants: Claimants, filled: Filled) -> tuple[Ints, Ints]:
    movable = claimants.movable
    return claimants.situation.present[movable], _with_parked(claimants, filled)[movable]


def _with_parked(claimants: Claimants, filled: Filled) -> Ints:
    """Cards that still wait at the end of the plan are spread over the year after it."""
    situation = claimants.situation
    end = len(filled.behind)
    parked = end + situation.cards.id % 1009 % _PARKED_OVER
    parked = claimants.capacity.free_day_from(parked, 1)
    may_stay = (situation.present >= end) & ~claimants.windows.is_barred
    parked = np.where(may_stay, situation.present, np.minimum(parked, claimants.windows.limit))
    return np.where(filled.waits < 0, parked, filled.waits)


def _finished(claimants: Claimants, filled: Filled, wishes: Wishes) -> Plan:
    situation = claimants.situation
    capacity = claimants.capacity
    waits = _with_parked(claimants, filled)
    moves = claimants.movable & (waits != situation.present)

    exam_days = np.zeros(len(waits), np.int64)
    for needs in reversed(claimants.needs):
        exam_days[needs.covered] = needs.day
    for_exams = exam_days > 0
    starts = np.where(for_exams & situation.is_unseen, filled.waits, -1)
    is_open = capacity.share[: len(filled.behind)] > 0
    supply = Supply.of(
        situation, for_exams=for_exams, starts=starts, is_open=is_open, added=wishes.added
    )
    new_cards, their_work = other_new_cards(situation, capacity, filled, supply)
    work = filled.work + their_work
    return Plan(
        due=np.where(moves, situation.today + waits, situation.cards.due),
        delay=_delays(claimants, filled, waits, moves),
        starts=starts,
        exam_days=exam_days,
        reviews=work[REVIEWS],
        new_cards=filled.new_cards + new_cards,
        minutes=work[SECONDS] / 60,
        minutes_of_new_cards=their_work[SECONDS] / 60,
        capacity=capacity.seconds[: len(new_cards)] / 60,
        exams=exam_outlooks(claimants, filled),
        caught_up=_caught_up(capacity, filled),
        crammed=int(filled.is_crammed.sum()),
        overfull=_overfull(claimants, filled),
    )


def _delays(claimants: Claimants, filled: Filled, waits: Ints, moves: Bools) -> Ints:
    """For each card, the days by which it is put off from the day that it wanted."""
    claims = filled.claims
    is_own = claims.end == NO_LIMIT
    served = (filled.served_on >= 0) | is_own & (filled.waits[claims.card] < 0)
    start = np.zeros(len(waits), np.int64)
    start[claims.card[served]] = claims.start[served]
    # It wanted no day before the start of the claim that served it.
    wanted = np.maximum(start, np.minimum(claimants.windows.nearest, waits))
    # One that chose a day wanted that day, so more minutes keep such cards spread out.
    chose = claims.card[served & claims.is_chosen & is_own]
    wanted[chose] = start[chose]
    delay = (waits - wanted).clip(0)
    # A card that was put off no longer is, if Reschedule finds that it belongs on that day.
    noted = claimants.situation.cards.delay
    staying = np.where(claimants.windows.is_rescheduled, np.minimum(delay, noted), noted)
    return np.where(moves, delay, staying)


def _overfull(claimants: Claimants, filled: Filled) -> Ints:
    capacity = claimants.capacity
    seconds = filled.work[SECONDS]
    slack = max(_WELL_OVER * capacity.a_day, FEW_REVIEWS * claimants.situation.times.review)
    return np.flatnonzero(seconds > capacity.seconds[: len(seconds)] + slack)


def _caught_up(capacity: Capacity, filled: Filled) -> int | None:
    """Less than half of a day's work that waits for a day or two is no backlog."""
    is_study_day = capacity.share[: len(filled.behind)] >= 1
    behind = np.flatnonzero((filled.behind > capacity.a_day / 2) & is_study_day)
    if not len(behind):
        return 0
    following = np.flatnonzero(is_study_day[behind[-1] + 1 :])
    if len(following):
        return int(behind[-1] + 1 + following[0])
    return None if len(filled.behind) == len(capacity.share) else len(filled.behind)
