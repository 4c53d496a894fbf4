"""The one place that chooses a due day: fuzz, even load, easy days, siblings and days off."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import count as count_from
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..grades import BUTTONS, GOOD
from ..table import Ints
from .rule import RULE

CardsDue = Callable[[int, int], Mapping[int, int]]
"""Cards due on each day from a first to a last day. Days with none may be left out."""


@dataclass(frozen=True)
class DayChoice:
    """The numbers of the choice of day. Phones get them too."""

    # Anki's fuzz: one day, plus a share of the days that fall in each of these bands.
    fuzz_bands: tuple[tuple[float, float, float], ...] = (
        (2.5, 7.0, 0.15),
        (7.0, 20.0, 0.10),
        (20.0, 1e9, 0.05),
    )
    # Later days have had less time to fill up. Uncorrected, they would always look the lightest,
    # and every interval would stretch. Tuned with tools/bench/balance.py.
    load_power: float = 0.42
    least_capacity: float = 1e-4  # an easy day set to Minimum
    lateness_penalty: float = 3  # leaving the fuzz range: how much worse late is than early
    empty_day: float = 0.5  # the load of a day with no cards, so that easy days count on it too
    noise: tuple[int, int, int] = (2654435761, 40503, 1_000_003)  # two multipliers and a prime
    most_candidates: int = 14  # in a row, out of a wide fuzz range
    # With minutes set, an exam's cut takes a day only up to this share of them. The rest is for
    # the short intervals given between now and then. Tuned with tools/bench/plan.py.
    exam_fill: float = 0.65


CHOICE = DayChoice()
_SIBLING_PENALTY = {0: 100.0, 1: 5.0, 2: 2.5, 3: 1.5, 4: 1.2}  # by days apart


@lru_cache(maxsize=4096)
def fuzz_range(interval: int) -> tuple[int, int]:
    if interval < CHOICE.fuzz_bands[0][0]:
        return interval, interval
    spread = 1 + sum(
        share * max(min(interval, end) - start, 0) for start, end, share in CHOICE.fuzz_bands
    )
    return int(interval - spread + 0.5), int(interval + spread + 0.5)


def fuzz_ranges(intervals: Ints) -> tuple[Ints, Ints]:
    distinct, which = np.unique(intervals, return_inverse=True)
    bounds = np.array([fuzz_range(interval) for interval in distinct.tolist()], np.int64)
    low, high = bounds.reshape(-1, 2)[which].T
    return low, high


def counted_in(load: Mapping[int, int]) -> CardsDue:
    """A load that is all in memory, and may go on changing."""
    return lambda _first, _last: load


def days_in(ranges: Iterable[tuple[date, date]]) -> frozenset[int]:
    return frozenset(
        day for first, last in ranges for day in range(first.toordinal(), last.toordinal() + 1)
    )


class Buttons(NamedTuple):
    """One answer's four intervals, before their days are chosen."""

    answered: int
    days: Sequence[int]
    shortest: Sequence[int]
    longest: Sequence[int]
    uncut: Sequence[int]
    maximum: int
    apart: float
    seed: int

    def without_cut(self) -> Buttons:
        """Each button that an exam cut has the interval that it earned."""

        def restored(column: Sequence[int]) -> list[int]:
            return [uncut or days for uncut, days in zip(self.uncut, column, strict=True)]

        return self._replace(
            days=restored(self.days),
            shortest=restored(self.shortest),
            longest=restored(self.longest),
            uncut=[0] * len(self.uncut),
        )


class Budget(NamedTuple):
    """The person's minutes, in cards of all presets."""

    load: CardsDue
    reviews_a_day: float


class DayRequest(NamedTuple):
    """An interval that needs a day. All lengths are days after `answered`."""

    answered: int
    interval: int
    soft_limits: tuple[int, int]  # may give way to days off
    hard_limits: tuple[int, int]  # never give way
    seed: int
    siblings: Sequence[int] = ()  # their due days
    is_window: bool = False  # any day within the soft limits will do, not just the fuzz range
    load_power: float = CHOICE.load_power

    @property
    def span(self) -> tuple[int, int]:
        return self.soft_limits if self.is_window else fuzz_range(self.interval)

    @classmethod
    def on(cls, today: int, day: int) -> DayRequest:
        wait = day - today
        return cls(today, wait, (wait, wait), (wait, wait), 0)


@dataclass(frozen=True)
class Calendar:
    """The coming days of one preset."""

    today: int
    load: CardsDue
    easy_days: Sequence[float] = (1.0,) * 7  # share of a normal day's load, Monday first
    days_off: frozenset[int] = frozenset()
    budget: Budget | None = None

    def capacity(self, day: int) -> float:
        return self.easy_days[(day - 1) % 7] or CHOICE.least_capacity

    def candidates(self, request: DayRequest) -> Sequence[int]:
        """The intervals that would do. An easy day set to Minimum is the last resort."""
        free = self._free(request)
        if min(self.easy_days) == 0:
            free = [n for n in free if self._is_open(request.answered + n)] or free
        if self.budget and self.budget.reviews_a_day < math.inf:
            return self._with_room(request, free) or free
        return free

    def first_and_last(self, request: DayRequest) -> tuple[int, int]:
        """Of the days that would do."""
        candidates = self.candidates(request)
        ends = request.answered + candidates[0], request.answered + candidates[-1]
        return min(ends), max(ends)

    def _is_open(self, day: int) -> bool:
        return self.capacity(day) > CHOICE.least_capacity and day not in self.days_off

    def _with_room(self, request: DayRequest, free: Sequence[int]) -> list[int]:
        """Those that the minutes have room on, or else such days near them.

        An exam's cut may come as early as halfway to the exam. Any other interval may go to as
        many days again on either side, within its limits.
        """
        answered = request.answered
        if roomy := self._not_full(request, free):
            return roomy
        least, most = request.hard_limits
        if request.is_window:
            earlier = range(min(free) - 1, max(max(free) // 2, least) - 1, -1)
            days = [n for n in earlier if self._is_open(answered + n)]
            return self._not_full(request, days)[:1]
        earlier = range(min(free) - 1, max(request.soft_limits[0], least) - 1, -1)
        later = range(max(free) + 1, min(request.soft_limits[1], most) + 1)
        near = [
            n
            for side in (earlier, later)
            for n in islice((n for n in side if self._is_open(answered + n)), len(free) + 1)
        ]
        return self._not_full(request, sorted(near))

    def _not_full(self, request: DayRequest, intervals: Sequence[int]) -> list[int]:
        if not (self.budget and intervals):
            return []
        answered = request.answered
        load = self.budget.load(answered + min(intervals), answered + max(intervals))
        most = self.budget.reviews_a_day * (CHOICE.exam_fill if request.is_window else 1)
        return [
            n for n in intervals if load.get(answered + n, 0) < most * self.capacity(answered + n)
        ]

    def _free(self, request: DayRequest) -> Sequence[int]:
        """The fuzz range, or the nearest days that are not off."""
        low, high = request.span
        for least, most in (request.soft_limits, request.hard_limits):
            if low < least or high > most:
                low = _clamp(low, (least, most))
                high = _clamp(high, (least, most))
        if not self.days_off:
            return range(low, high + 1)

        def free(intervals: range) -> list[int]:
            found = (n for n in intervals if request.answered + n not in self.days_off)
            return list(islice(found, high - low + 1))

        if within := free(range(low, high + 1)):
            return within
        for bounds in (request.soft_limits, request.hard_limits):
            shortest, longest = (_clamp(n, request.hard_limits) for n in bounds)
            earlier = free(range(low - 1, shortest - 1, -1))
            later = free(range(high + 1, longest + 1))
            if earlier and later:
                too_early = request.interval / max(earlier[0], 1)
                too_late = (later[0] / request.interval) ** CHOICE.lateness_penalty
                return earlier if too_early <= too_late else later
            if earlier or later:
                return earlier or later
        return range(low, high + 1)

    def choose(self, request: DayRequest) -> int:
        """The interval whose day is the least busy. The same question gets the same answer."""
        candidates = self.candidates(request)
        if len(candidates) == 1:
            return candidates[0]
        if (spare := len(candidates) - CHOICE.most_candidates) > 0:
            start = int(_noise(request.seed, 0) * (spare + 1))
            candidates = candidates[start : start + CHOICE.most_candidates]
        answered, ideal, _, _, seed, siblings, _, power = request
        # The minutes are for all presets. But one with easy days would then never use them.
        levelled = self.budget.load if self.budget and min(self.easy_days) == 1 else self.load
        load = levelled(answered + min(candidates), answered + max(candidates))
        waited = self.today - answered
        usual_wait = max(answered + ideal - self.today, 1)
        chosen = 0
        lightest = math.inf
        for interval in candidates:
            day = answered + interval
            busy = (
                load.get(day, 0) * ((interval - waited or 1) / usual_wait) ** power
                + CHOICE.empty_day
            )
            if busy < lightest:  # all that follows can only add to it
                busy = (busy + _noise(seed, day)) / self.capacity(day)
                for sibling in siblings:
                    busy *= _SIBLING_PENALTY.get(abs(day - sibling), 1.0)
                if busy < lightest:
                    chosen = interval
                    lightest = busy
        return chosen

    def request_for(self, button: int, buttons: Buttons) -> DayRequest:
        """A button keeps clear of every day that its neighbour could get. So they stay apart
        whatever the load, and Reschedule can tell later which days would have done."""
        least = buttons.shortest[button]
        most = buttons.longest[button]
        is_cut = bool(buttons.uncut[button])
        neighbour = button + (1 if button < GOOD else -1)
        apart = (1 + RULE.least_gap) ** buttons.apart
        in_order = (1, buttons.maximum)
        if buttons.days[button] >= buttons.maximum and not is_cut:
            if button > GOOD and buttons.days[neighbour] >= buttons.maximum:
                return self.request_for(neighbour, buttons)
            # Or all the cards that reach the maximum on one day would stay together for good.
            least = min(least, fuzz_range(buttons.maximum)[0])
        if is_cut:
            if button != GOOD and buttons.uncut[neighbour]:
                return self.request_for(neighbour, buttons)  # they share the exam's window
            apart = 1
            in_order = (1, most)
        if button > GOOD:
            left = max(self.candidates(self.request_for(neighbour, buttons)))
            least = max(least, math.ceil(left * apart))
            in_order = (left, max(in_order[1], left))
        elif button < GOOD:
            right = min(self.candidates(self.request_for(neighbour, buttons)))
            most = max(min(most, int(right / apart)), 1)
            in_order = (1, min(in_order[1], right))
        soft = (min(least, most), most)
        days = buttons.days[button]
        power = 0 if is_cut else CHOICE.load_power
        return DayRequest(buttons.answered, days, soft, in_order, buttons.seed, (), is_cut, power)

    def within_minutes(self, buttons: Buttons) -> Buttons:
        """The minutes come before an exam: if no day before it has room, nothing is cut for it."""
        if not (self.budget and any(buttons.uncut)):
            return buttons
        first_cut = next(button for button, uncut in enumerate(buttons.uncut) if uncut)
        request = self.request_for(first_cut, buttons)
        return buttons if self._with_room(request, self._free(request)) else buttons.without_cut()

    def choose_for_buttons(self, buttons: Buttons, siblings: Sequence[int] = ()) -> list[int]:
        requests = (self.request_for(button, buttons) for button in range(len(BUTTONS)))
        return [self.choose(request._replace(siblings=siblings)) for request in requests]

    def would_do(self, day: int, request: DayRequest) -> bool:
        return day >= self.today and day - request.answered in self.candidates(request)

    def still_to_come(self, request: DayRequest) -> DayRequest | None:
        """The request without the days that have gone by, or None if all have."""
        waited = self.today - request.answered
        least, most = request.hard_limits
        if waited <= least:
            return request
        latest = min(request.span[1], request.soft_limits[1], most)
        if latest < waited and max(self.candidates(request)) < waited:
            return None
        return request._replace(hard_limits=(waited, most))

    def spread(self, count: int, period: int) -> list[int]:
        """Days for a backlog, earliest first, that level the load over `period` days."""
        days = [day for day in range(self.today, self.today + period) if day not in self.days_off]
        if not days:
            days = [next(day for day in count_from(self.today) if day not in self.days_off)]
        load = Counter(self.load(days[0], days[-1]))
        emptiest = [((load[day] + 1) / self.capacity(day), day) for day in days]
        heapq.heapify(emptiest)
        chosen = []
        for _ in range(count):
            busy, day = emptiest[0]
            heapq.heapreplace(emptiest, (busy + 1 / self.capacity(day), day))
            chosen.append(day)
        return sorted(chosen)


def _clamp(value: int, bounds: tuple[int, int]) -> int:
    return min(max(value, bounds[0]), bounds[1])


def _noise(seed: int, day: int) -> float:
    """A repeatable number in [0, 1), which does the work of fuzz where loads are equal."""
    by_seed, by_day, prime = CHOICE.noise
    mixed = (seed * by_seed + day * by_day) % prime
    return mixed * mixed * by_seed % prime / prime
