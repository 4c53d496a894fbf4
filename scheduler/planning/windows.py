"""Each card's window: the days that would do for it, before exams and minutes have their say."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import Progress, no_progress
from ..intervals.due_day import DayRequest, fuzz_ranges
from ..intervals.workload import empty_calendars
from ..table import Bools, Floats, Ints, Table
from .capacity import Capacity
from .situation import Situation

NO_LIMIT = 1 << 30
_LONGEST_GRACE = 14  # days, for a card whose day turns out to have passed
_TOLERATED = 0.4  # of its share, by which a day may run over without being crowded


@dataclass(frozen=True, eq=False)
class Windows(Table):
    """Days count from today."""

    wanted: Ints  # its present day, or the one from which an earlier plan put it off
    earliest: Ints
    latest: Ints
    limit: Ints  # the last day within its maximum interval, unless it has passed that
    is_rescheduled: Bools
    is_barred: Bools  # its present day is off, past its limit, or under Reschedule a Minimum day

    @property
    def nearest(self) -> Ints:
        """The day that would do and is closest to the wanted one."""
        nearest: Ints = np.minimum(np.maximum(self.wanted, self.earliest), self.latest)
        return nearest


def windows_of(
    situation: Situation,
    capacity: Capacity,
    *,
    movable: Bools,
    rescheduled: Bools,
    progress: Progress = no_progress,
) -> Windows:
    cards = situation.cards
    present = situation.present
    soonest = situation.soonest
    waited = situation.today - situation.pasts.day
    wanted = np.maximum(cards.due - cards.delay - situation.today, soonest)
    limit = capacity.free_day_from(cards.maximum - waited, -1)
    limit = np.where(movable & (limit >= soonest), limit, NO_LIMIT)
    is_barred = movable & (capacity.is_off(present) | (present > limit))

    # A card may come early within the fuzz of its interval, where that makes room for others.
    interval = np.maximum(np.minimum(wanted, limit) + waited, 1)
    earliest = np.clip(fuzz_ranges(interval)[0] - waited, soonest, wanted)
    latest = wanted.copy()

    chosen = rescheduled & movable & ~situation.is_dated_by_hand
    which, first, last = situation.replays.days_for(chosen, capacity.days_off, progress)
    is_rescheduled = np.zeros(len(cards), bool)
    is_rescheduled[which] = True
    first = np.maximum(first - situation.today, soonest[which])
    last = last - situation.today
    # An overdue card that may wait leaves the backlog, even if today would also do.
    is_overdue = (cards.due - cards.delay)[which] < situation.today
    first = np.maximum(first, is_overdue & (np.minimum(last, limit[which]) > 0))
    # Those whose day has passed are spread out, the shortest intervals over the fewest days.
    grace = np.clip(last + waited[which], 1, _LONGEST_GRACE)
    earliest[which] = first
    latest[which] = np.minimum(np.where(last < first, first + grace - 1, last), limit[which])

    free_from = capacity.free_day_from(earliest, 1)
    has_no_day = np.where(is_rescheduled, free_from > latest, is_barred)
    homeless = np.flatnonzero(has_no_day)
    calendars = empty_calendars(cards[homeless], situation.today, capacity.days_off)
    for card, calendar in zip(homeless.tolist(), calendars, strict=True):
        gone = int(waited[card])
        limits = int(soonest[card]) + gone, int(limit[card]) + gone
        days = max(int(min(latest[card], limit[card])) + gone, 1)
        request = DayRequest(situation.today - gone, days, limits, limits, 0)
        earliest[card], latest[card] = np.subtract(
            calendar.first_and_last(request), situation.today
        )
    # Reschedule also takes a card off a Minimum day, if its window begins with a better one.
    is_closed = (_easy_share(situation, present) == 0) & (_easy_share(situation, earliest) > 0)
    is_barred |= is_rescheduled & is_closed & (present <= latest) & (present < limit)
    return Windows(wanted, earliest, latest, limit, is_rescheduled, is_barred)


def crowding(situation: Situation, windows: Windows, waits: Ints) -> Ints:
    """Rescheduled cards on a day that would do, but that holds far more than its share."""
    could_go = windows.is_rescheduled & (windows.earliest < windows.latest)
    could_go &= (windows.earliest <= waits) & (waits <= windows.latest)
    return np.union1d(
        _crowding_the_maximum(situation, windows, waits, could_go),
        _crowding_easy_days(situation, waits, could_go),
    )


def _crowding_the_maximum(
    situation: Situation, windows: Windows, waits: Ints, could_go: Bools
) -> Ints:
    """They would all be due together again after each answer."""
    which = np.flatnonzero(could_go & (waits == windows.limit))
    load = np.bincount(waits[which])
    dated = np.sort(waits[situation.is_seen])
    first = windows.earliest[which]
    last = waits[which]
    fair = (dated.searchsorted(last, "right") - dated.searchsorted(first)) / (last - first + 1)
    crowded: Ints = which[load[last] - fair >= np.maximum(_TOLERATED * fair, 2)]
    return crowded


def _crowding_easy_days(situation: Situation, waits: Ints, could_go: Bools) -> Ints:
    """As many as a Reduced day holds beyond its share."""
    cards = situation.cards
    share = _easy_share(situation, waits)
    could_go = could_go & (share > 0) & (share < 1)
    crowded = [np.zeros(0, np.int64)]
    for preset in np.unique(cards.preset[could_go]).tolist():
        of_preset = np.flatnonzero((cards.preset == preset) & situation.is_seen & cards.in_review)
        load = np.bincount(waits[of_preset], minlength=8)
        shares = cards.easy_days[of_preset[0], (situation.today + np.arange(len(load)) - 1) % 7]
        week = np.ones(7)
        week_shares = np.maximum(np.convolve(shares, week, "same"), 1)
        fair = np.ceil(shares * np.convolve(load, week, "same") / week_shares)
        excess = load - fair
        excess[excess < np.maximum(_TOLERATED * fair, 2)] = 0
        leaving = of_preset[could_go[of_preset]]
        leaving = leaving[waits[leaving].argsort(kind="stable")]
        place_in_day = np.arange(len(leaving)) - waits[leaving].searchsorted(waits[leaving])
        crowded.append(leaving[place_in_day < excess[waits[leaving]]])
    return np.concatenate(crowded)


def _easy_share(situation: Situation, waits: Ints) -> Floats:
    """Of a normal day's load, that each card's preset gives its day."""
    shares: Floats = situation.cards.easy_days[
        np.arange(len(waits)), (situation.today + waits - 1) % 7
    ]
    return shares
