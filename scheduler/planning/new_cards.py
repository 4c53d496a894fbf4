"""The new cards that no exam needs. They get the time that is left, up to the decks' limits."""

from __future__ import annotations

import math
import os
from typing import NamedTuple

import numpy as np

from ..table import Floats, Ints
from .capacity import Capacity
from .filling import LEEWAY, Filled
from .repeats import DAYS, SECONDS
from .situation import Situation
from .supply import Supply

_LOOKING_AHEAD = 21  # days, in which a new card brings most of its reviews
# Of today's number, what each of those days must have room for too. With more, minutes go unused.
_KEPT_UP = float(os.environ.get("KEPT", 0.2))
# A day's new cards cost at most so many days' minutes in their first year. Someone with few
# reviews would otherwise start so many that the next months had no room for any.
_MOST_BORROWED = float(os.environ.get("K", 1.95))
_FILL = float(os.environ.get("FILL", 0.035))
_TINY = 1e-6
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
    open_days = np.flatnonzero(capacity.share[:days] > 0)
    done_on = np.append(open_days, days)[open_days.searchsorted(np.arange(days + DAYS))]
    each = situation.repeats().of_new_card(situation.times)
    counts = np.zeros(days, np.int64)
    work = np.zeros((2, days + 1))
    total = 0
    for day in open_days.tolist():
        # A review that falls on a day off comes after it.
        one = np.array([np.bincount(done_on[day : day + DAYS], it, days + 1) for it in each])
        count = int(min(supply.most[day], supply.most_so_far[day] - total))
        if count > 0 and capacity.is_limited:
            ahead = slice(day, min(day + _LOOKING_AHEAD, days))
            left = capacity.seconds[ahead] - filled.work[SECONDS, ahead] - work[SECONDS, ahead]
            # Today's number is worked out as if none had been started, so that it holds all day.
            started = 0 if day else supply.started_today
            left += started * one[SECONDS, ahead]
            fitting = _fitting(left, one[SECONDS, ahead], each[SECONDS], capacity, day)
            is_behind = filled.behind[day] > capacity.a_day / 2
            count = 0 if is_behind else min(count, fitting - started)
        counts[day] = max(count, supply.fixed[day])
        total += counts[day]
        work += counts[day] * one
    return NewCards(counts, work[:, :days])


def steady_number(
    situation: Situation, minutes: Floats, needed: Floats, caught_up: int | None
) -> int:
    """The most that can start on every day of study, with no week over its minutes.

    The rest is as in `Plan`. The weeks of catching up are left out.
    """
    first = max(caught_up or 0, 1)
    weeks = (len(minutes) - first) // 7
    if caught_up is None or not weeks:
        return 0
    days = slice(first, first + 7 * weeks)
    each = situation.repeats().of_new_card(situation.times)[SECONDS] / 60
    for_one = np.convolve(minutes[days] > 0, each)[: 7 * weeks].reshape(-1, 7).sum(axis=1)
    spare = (minutes - needed)[days].reshape(-1, 7).sum(axis=1)
    is_open = minutes[days].reshape(-1, 7).any(axis=1)
    return (
        int(max((spare[is_open] / for_one[is_open]).min(initial=math.inf), 0))
        if is_open.any()
        else 0
    )


def _fitting(left: Floats, one: Floats, year: Floats, capacity: Capacity, day: int) -> int:
    """The seconds `left` and those that `one` card takes are for that day and the next ones."""
    leeway = LEEWAY * capacity.a_day
    later_days = capacity.share[day : day + len(left)] > 0
    later_days[0] = False
    kept_up = one + _KEPT_UP * np.convolve(later_days, year[: len(left)])[: len(left)]
    over_the_weeks = np.maximum(left, 0).cumsum() / kept_up.cumsum()
    on_each_day = (np.maximum(left + leeway, 0) + _TINY) / (one + _TINY**2)
    carried = np.minimum(over_the_weeks, on_each_day)[1:].min(initial=math.inf)
    carried = min(carried, _MOST_BORROWED * capacity.a_day / year.sum())
    today = (left[0] + _FILL * capacity.a_day) / one[0]
    return int(min(carried + luck_on(capacity.today + day), today + 0.5))
