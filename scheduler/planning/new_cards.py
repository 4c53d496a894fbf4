"""The new cards that no exam needs. They get the time that is left, up to the decks' limits.

The numbers here were chosen by tries in a simulated year, for the most cards known with about
one day in ten left unfinished.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..table import Bools, Floats, Ints
from .capacity import Capacity
from .filling import LEEWAY, Filled
from .repeats import DAYS, SECONDS
from .situation import Situation
from .supply import Supply

_LOOKING_AHEAD = 21  # days, in which a new card brings most of its reviews
# Of today's number, the share that each of those days must have room for too.
_KEPT_UP = 0.1
# A day's new cards cost at most so many days' minutes in their first year. Someone with few
# reviews would otherwise start so many that the next months had no room for any.
_MOST_BORROWED = 1.9
_FUZZ_FROM = 3  # days; a shorter interval cannot step aside from a full day
_MOST_FUZZ = 3  # days
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class NewCards(NamedTuple):
    counts: Ints  # [day]; today's without those already started
    work: Floats  # [REVIEWS or SECONDS, day]


def luck_on(day: int) -> float:
    """From 0 to 1, and evenly spread over any run of days. It rounds a share of a card."""
    return day * _GOLDEN_RATIO % 1


def other_new_cards(
    situation: Situation, capacity: Capacity, filled: Filled, supply: Supply
) -> NewCards:
    days = len(filled.behind)
    each = situation.repeats().of_new_card(situation.times)
    counts = np.zeros(days, np.int64)
    work = np.zeros((2, days))
    total = 0
    for day in np.flatnonzero(capacity.share[:days] > 0).tolist():
        count = int(min(supply.most[day], supply.most_so_far[day] - total))
        is_behind = filled.behind[day] > capacity.a_day / 2
        if not supply.fixed[day] and (is_behind or count <= 0):
            continue
        left = capacity.seconds[day:days] - filled.work[SECONDS, day:] - work[SECONDS, day:]
        one = _on_days_with_room(each, left, capacity, day)
        if capacity.is_limited:
            # Today's number is worked out as if none had been started, so that it holds all day.
            started = 0 if day else supply.started_today
            left += started * one[SECONDS]
            left[0] += 0 if day else _made_up(situation, capacity)
            fitting = _fitting(left, one[SECONDS], each[SECONDS], capacity, day)
            count = 0 if is_behind else min(count, fitting - started)
        counts[day] = max(count, supply.fixed[day])
        total += counts[day]
        work[:, day:] += counts[day] * one
    return NewCards(counts, work)


def steady_number(
    situation: Situation, minutes: Floats, needed: Floats, caught_up: int | None
) -> int:
    """The most that can start on every day of study, with no week over its minutes.

    The rest is as in `Plan`. The weeks of catching up are left out.
    """
    first = max(caught_up or 0, 1)
    length = (len(minutes) - first) // 7 * 7
    days = slice(first, first + length)
    if caught_up is None or not minutes[days].any():
        return 0
    each = situation.repeats().of_new_card(situation.times)[SECONDS] / 60
    by_day = minutes[days], needed[days], np.convolve(minutes[days] > 0, each)[:length]
    given, taken, for_one = (it.reshape(-1, 7).sum(axis=1) for it in by_day)
    return max(int(((given - taken)[given > 0] / for_one[given > 0]).min()), 0)


def _made_up(situation: Situation, capacity: Capacity) -> float:
    """Seconds by which today leans the other way from recent days, so that their mean fits."""
    if situation.seconds_lately is None:
        return 0
    leeway = LEEWAY * capacity.a_day
    return min(max(capacity.a_day - situation.seconds_lately, -leeway), leeway)


def _on_days_with_room(each: Floats, left: Floats, capacity: Capacity, day: int) -> Floats:
    """The work of a card started on that day. The buttons avoid days off, and full days."""
    offsets = np.arange(min(DAYS, len(left)))
    is_open = capacity.share[day : day + len(left)] > 0
    done_on = _next_of(is_open, offsets)
    if capacity.is_limited:
        roomy = _next_of(is_open & (left > LEEWAY * capacity.a_day), offsets)
        done_on = np.where(
            (offsets >= _FUZZ_FROM) & (roomy <= done_on + _MOST_FUZZ), roomy, done_on
        )
    work = [np.bincount(done_on, it[: len(offsets)], len(left) + 1)[:-1] for it in each]
    return np.array(work)


def _next_of(flags: Bools, days: Ints) -> Ints:
    """For each day, the first from then on that is flagged, or else the one after the last."""
    flagged = np.append(np.flatnonzero(flags), len(flags))
    following: Ints = flagged[flagged.searchsorted(days)]
    return following


def _fitting(left: Floats, one: Floats, year: Floats, capacity: Capacity, day: int) -> int:
    """The seconds `left` and those that `one` card takes run from that day on."""
    left = left[:_LOOKING_AHEAD]
    one = one[:_LOOKING_AHEAD]
    later_days = capacity.share[day : day + len(left)] > 0
    later_days[0] = False
    kept_up = one + _KEPT_UP * np.convolve(later_days, year[: len(left)])[: len(left)]
    over_the_weeks = (np.maximum(left, 0).cumsum() / kept_up.cumsum())[1:]
    comes = np.flatnonzero(one)[1:]
    on_each_day = np.maximum(left[comes] + LEEWAY * capacity.a_day, 0) / one[comes]
    over_the_year = _MOST_BORROWED * capacity.a_day / year.sum()
    carried = np.append(over_the_weeks, on_each_day).min(initial=over_the_year)
    return int(min(carried + luck_on(capacity.today + day), left[0] / one[0] + 0.5))
