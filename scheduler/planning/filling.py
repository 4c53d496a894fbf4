"""Fills the coming days one after another, each from the claims that have started by then.

Whether a claim is served on a day depends only on the claims served before it. So if the cards
then ask for the days that they got, or for any day since their start, each gets the same day again.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import Progress, no_progress
from ..table import Bools, Floats, Ints
from .claims import Claimants, Claims
from .exam_gain import lead_of
from .repeats import DAYS, LEADS, SECONDS
from .returns import Returns
from .windows import NO_LIMIT

_WEEK = 7
LEEWAY = 0.05  # of the minutes, by which a day may run over before any of its cards moves


@dataclass(frozen=True, eq=False)
class Filled:
    """Days count from today."""

    claims: Claims
    served_on: Ints  # for each claim; -1 if it was not
    waits: Ints  # for each card, its day; -1 for one that got none
    work: Floats  # [REVIEWS or SECONDS, day]
    new_cards: Ints  # [day]: those of exams
    seconds_by_rank: Floats  # [day, rank + 1]; first come repeats and cards that cannot wait
    behind: Floats  # [day]: seconds of work that it leaves waiting
    # [exam]: shares of the cards that the buttons would bring back for it
    came_back: Floats
    found_no_room: Floats
    is_crammed: Bools  # for each claim: its maximum interval forced it into a full day


def fill(claimants: Claimants, claims: Claims, progress: Progress = no_progress) -> Filled:
    claimants.situation.repeats(progress)
    return _Filling(claimants, claims).run(progress)


class _Filling:
    def __init__(self, claimants: Claimants, claims: Claims) -> None:
        situation = self._situation = claimants.situation
        capacity = self._capacity = claimants.capacity
        self._needs = claimants.needs
        self._claims = claims
        self._urgent_days = claimants.urgent_days
        self._days = days = len(capacity.seconds)
        card = claims.card
        self._is_unseen = situation.cards.is_new[card]
        self._is_fixed = ~claimants.movable[card] & ~self._is_unseen
        self._limit = np.where(self._is_fixed, claims.start, claimants.windows.limit[card])
        self._is_own = claims.rank == len(self._needs)
        self._present = np.where(self._is_unseen, -1, situation.present[card])
        self._chosen_day = np.where(claims.is_chosen | self._is_fixed, claims.start, -1)
        self._has_siblings = bool(np.any(situation.note_sizes > 1))
        self._has_easy_days = bool(situation.cards.easy_days.min(initial=1) < 1)

        self._exam_days = np.array([needs.day for needs in self._needs], np.int64)
        by_exam = [
            gains[which.searchsorted(card[claims.rank == rank])]
            for rank, (which, gains) in enumerate(claimants.gains)
        ]
        none = np.zeros((0, len(LEADS)), np.float32)
        self._gains = np.concatenate([none, *by_exam])  # for the exams' claims, which come first

        self._by_start = _ByDay(claims.start, days)
        self._by_end = _ByDay(claims.end, days)
        self._by_limit = _ByDay(self._limit, days + self._urgent_days)
        self._is_waiting = np.zeros(len(claims), bool)
        self._served_on = np.full(len(claims), -1)
        self._is_crammed = np.zeros(len(claims), bool)
        self._waits = np.full(len(situation.cards), -1)
        self._coming = np.zeros((2, days + DAYS))  # the repeats that reviews so far will bring
        self._work = np.zeros((2, days))
        self._new_cards = np.zeros(days, np.int64)
        self._seconds_by_rank = np.zeros((days, len(self._needs) + 2))
        self._behind = np.zeros(days)
        self._returns = Returns(claimants)

    def run(self, progress: Progress) -> Filled:
        claims = self._claims
        is_restless = (claims.start != self._present) & (claims.start != self._chosen_day)
        fewest = max([self._capacity.fewest_days, *(needs.day for needs in self._needs)])
        restless = claims.start[is_restless & (claims.start < self._days)]
        fewest = max(fewest, int(restless.max(initial=0)) + 1)
        for day in range(self._days):
            progress(day / self._days)
            self._fill(day)
            if day + 1 >= fewest and not self._behind[day]:
                break
        days = day + 1
        later = np.flatnonzero(
            self._is_own & (self._waits[claims.card] < 0) & (claims.start >= days)
        )
        self._served_on[later] = self._waits[claims.card[later]] = claims.start[later]
        return Filled(
            claims=claims,
            served_on=self._served_on,
            waits=self._waits,
            work=self._work[:, :days],
            new_cards=self._new_cards[:days],
            seconds_by_rank=self._seconds_by_rank[:days],
            behind=self._behind[:days],
            came_back=self._returns.share_served(),
            found_no_room=self._returns.share_refused(),
            is_crammed=self._is_crammed,
        )

    def _fill(self, day: int) -> None:
        situation = self._situation
        claims = self._claims
        starting = self._by_start.between(day, day + 1)
        self._is_waiting[starting] = self._waits[claims.card[starting]] < 0

        if (spared := self._returns.spared_from(day)) is not None:
            ahead = self._coming[:, day : day + DAYS]
            ahead -= np.minimum(ahead, spared)
        repeats = self._repeats(day)
        room = self._capacity.seconds[day] - repeats[SECONDS]
        reserved = self._returns.wanted(day)
        served = self._served(day, room, reserved)
        card = claims.card[served]
        recall, seconds = self._expected(served, day)
        rank = np.where(self._limit[served] < day + self._urgent_days, 0, claims.rank[served] + 1)
        by_rank = np.bincount(rank, seconds, len(self._needs) + 2)
        returning = self._returns.serve(room - by_rank[:-1].sum())
        if self._capacity.is_limited:
            is_over = np.cumsum(seconds) - seconds > room + LEEWAY * self._capacity.a_day
            self._is_crammed[served[is_over & ~self._is_fixed[served]]] = True

        self._is_waiting[served] = False
        self._is_waiting[self._by_end.between(day, day + 1)] = False
        self._served_on[served] = self._waits[card] = day
        kinds = situation.kinds[card]
        self._coming[:, day : day + DAYS] += situation.repeats().following(kinds, recall)
        self._returns.expect(day, card, kinds, recall)
        self._new_cards[day] = np.count_nonzero(self._is_unseen[served])
        self._work[:, day] = repeats + returning
        self._work[:, day] += len(served) - self._new_cards[day], seconds.sum()
        self._seconds_by_rank[day] = by_rank
        self._seconds_by_rank[day, 0] += repeats[SECONDS] + returning[SECONDS]
        waiting = np.count_nonzero(self._is_waiting) * situation.times.review
        self._behind[day] = waiting + self._coming[SECONDS, day]

    def _repeats(self, day: int) -> Floats:
        """What a day cannot take of them goes to the next, and stays noted on this one."""
        coming = self._coming[:, day]
        if day:
            coming += self._coming[:, day - 1]
        share = self._capacity.share[day]
        if coming[SECONDS] * share > self._capacity.seconds[day]:
            share = self._capacity.seconds[day] / coming[SECONDS]
        done: Floats = coming * min(share, 1)
        coming -= done
        return done

    def _expected(self, claims: Ints, day: int) -> tuple[Floats, Floats]:
        """The chance of recall and the seconds of each."""
        times = self._situation.times
        is_unseen = self._is_unseen[claims]
        recall = self._situation.rough_recall_after(self._claims.card[claims], day)
        recall[is_unseen] = 1
        return recall, np.where(is_unseen, times.new, times.of_reviews(recall))

    def _served(self, day: int, room: float, reserved: float) -> Ints:
        """`reserved` seconds of the room are for exams only."""
        urgent = self._by_limit.between(day, day + self._urgent_days)
        urgent = urgent[self._is_waiting[urgent]]
        if self._capacity.today + day in self._capacity.days_off:
            return urgent[:0]
        self._is_waiting[urgent] = False
        others = np.flatnonzero(self._is_waiting)
        self._is_waiting[urgent] = True
        # A backlog can be far longer than a day, so only as much of it is looked at as is needed.
        count = 4 * room / self._situation.times.passed + 16
        while True:
            is_all = count >= len(others)
            asking = np.concatenate(
                [urgent, self._first_of(others, int(min(count, len(others))), day)]
            )
            served, is_full = self._taken(asking, day, room, reserved, is_all=is_all)
            if is_all or is_full:
                return served
            count *= 4

    def _first_of(self, waiting: Ints, count: int, day: int) -> Ints:
        """So many. Each exam's claims go by what they would gain on that day."""
        ranks = self._claims.rank
        if count < 1 or self._is_own[waiting[0]]:
            return waiting[:count]
        end = min(ranks.searchsorted(ranks[waiting[count - 1]], "right"), len(self._gains))
        theirs = waiting[: waiting.searchsorted(end)]
        gain = self._gains[theirs, lead_of(self._exam_days - day)[ranks[theirs]]]
        in_order = theirs[np.lexsort((-gain, ranks[theirs]))]
        return np.append(in_order[:count], waiting[len(theirs) : count])

    def _taken(
        self, asking: Ints, day: int, room: float, reserved: float, *, is_all: bool
    ) -> tuple[Ints, bool]:
        """Those that the day takes, and whether it is then full."""
        situation = self._situation
        capacity = self._capacity
        card = self._claims.card[asking]
        is_forced = self._limit[asking] == day
        is_held = (self._present[asking] == day) | (self._chosen_day[asking] == day) | is_forced
        is_allowed = np.ones(len(asking), bool)
        is_reduced = ~is_allowed
        if self._has_easy_days:
            share = situation.cards.easy_days[card, capacity.weekday(day)]
            is_last_chance = self._is_last_chance(asking, share, day)
            is_allowed = (share > 0) | (is_forced if capacity.is_limited else is_held)
            is_allowed |= is_last_chance
            is_reduced = (share > 0) & (share < 1) & ~is_last_chance
        seconds = self._expected(asking, day)[1]
        may_wait = self._is_own[asking] & (self._limit[asking] >= day + self._urgent_days)
        last_start = room - situation.times.review / 2  # so that a day is full to the nearest card
        quota = (
            capacity.a_day * capacity.reduced_share[capacity.weekday(day)]
            if is_reduced.any()
            else 0
        )

        def used_before(taken: Bools) -> Floats:
            used: Floats = np.cumsum(seconds * taken) - seconds * taken
            return used

        def within_quota(taken: Bools) -> Bools:
            fits: Bools = is_forced | ~is_reduced | (used_before(taken & is_reduced) < quota)
            return taken & fits

        if is_held[is_allowed].all() and capacity.is_limited:
            last_start += max(LEEWAY * capacity.a_day, situation.times.failed / 2) * is_all
        has_room = used_before(is_allowed) + reserved * may_wait <= last_start
        if is_all and np.all(
            (has_room & within_quota(is_allowed))[is_allowed] | is_forced[is_allowed]
        ):
            order = np.argsort(~is_held, kind="stable")
            is_apart = np.empty(len(asking), bool)
            is_apart[order] = self._is_apart(asking[order], is_allowed[order], day)
            return asking[is_allowed & (is_held | is_apart)], False
        taken = within_quota(is_allowed & (is_forced | self._is_apart(asking, is_allowed, day)))
        has_room = used_before(taken) + reserved * may_wait <= room - situation.times.review / 2
        return asking[taken & (has_room | is_forced)], not has_room[-1:].all()

    def _is_last_chance(self, asking: Ints, share: Floats, day: int) -> Bools:
        """Whether each is an exam's, and no later day has more than this `share` for its preset."""
        capacity = self._capacity
        end = self._claims.end[asking]
        is_last: Bools = (share < 1) & (end < day + _WEEK)
        if is_last.any():
            easy_days = self._situation.cards.easy_days[self._claims.card[asking]]
            for later in range(day + 1, min(day + _WEEK, self._days)):
                is_better = (later <= end) & (easy_days[:, capacity.weekday(later)] > share)
                is_last &= ~is_better | (capacity.share[later] == 0)
        return is_last

    def _is_apart(self, asking: Ints, is_allowed: Bools, day: int) -> Bools:
        """Whether each is the first of its note, or has too few days left to wait for its turn."""
        if not self._has_siblings:
            return is_allowed
        card = self._claims.card[asking]
        is_first = np.zeros(len(asking), bool)
        allowed = np.flatnonzero(is_allowed)
        notes = self._situation.cards.note[card[allowed]]
        is_first[allowed[np.unique(notes, return_index=True)[1]]] = True
        last_day = np.minimum(self._claims.end[asking], self._limit[asking])
        apart: Bools = is_first | (last_day - day < self._situation.note_sizes[card] - 1)
        return apart | self._is_unseen[asking]


class _ByDay:
    """Claims by one of their days, and in their own order within it."""

    def __init__(self, days: Ints, horizon: int) -> None:
        within = np.flatnonzero(days < min(horizon, NO_LIMIT))
        self._claims = within[days[within].astype(np.int16).argsort(kind="stable")]
        self._first: list[int] = days[self._claims].searchsorted(np.arange(horizon + 1)).tolist()

    def between(self, first: int, end: int) -> Ints:
        return self._claims[self._first[first] : self._first[end]]
