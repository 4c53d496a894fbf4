"""A claim is a card's wish for a day: the first with room, from its start on.

A card has one for each exam that needs it, which ends on the eve, and after those its own. So a
card for which an exam has no room keeps its own day.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..errors import Progress, no_progress
from ..intervals.due_day import CHOICE, DayRequest
from ..intervals.exams import FINAL_DAYS
from ..intervals.intervals import seed_of
from ..intervals.workload import Workload
from ..table import Bools, Floats, Ints, Table
from .capacity import FOR_REPEATS, Capacity
from .exam_gain import exam_gains
from .exam_needs import ExamNeeds
from .situation import Situation
from .windows import NO_LIMIT, Windows

_CARDS_BETWEEN_REPORTS = 2000
_FEWEST_URGENT_DAYS = 7
_FOR_UNSEEN = 0.8  # of the minutes, that an exam's new cards take at most on a day


@dataclass(frozen=True, eq=False)
class Claims(Table):
    """By rank. The cards' own are in the order in which they are served. Days count from today."""

    card: Ints
    rank: Ints  # the position of its exam among those coming; the card's own claim comes after all
    start: Ints
    end: Ints
    earliest: Ints  # to which its start may be brought forward, if later days have no room
    is_chosen: Bools  # its start was chosen with the card's siblings and easy days in view


@dataclass(frozen=True, eq=False)
class Claimants:
    """Makes the claims of all cards that take time."""

    situation: Situation
    capacity: Capacity
    windows: Windows
    needs: list[ExamNeeds]
    movable: Bools

    @cached_property
    def urgent_days(self) -> int:
        """Before its maximum interval ends, in which a card comes before all others.

        They are enough for the cards whose maximum ends at about the same time.
        """
        room = FOR_REPEATS * self.capacity.seconds
        limits = self.windows.limit[self.windows.limit < len(room)]
        seconds = np.bincount(limits, minlength=len(room)) * self.situation.times.review
        longest = run = 0
        owed = 0.0
        for excess in (seconds - room)[::-1].tolist():
            owed = max(owed + excess, 0)
            run = run + 1 if owed else 0
            longest = max(longest, run)
        return _FEWEST_URGENT_DAYS + longest

    @cached_property
    def gains(self) -> list[tuple[Ints, Floats]]:
        """For each exam, the cards that it may claim, in order, and their `exam_gains`."""
        claimed = [np.union1d(needs.short, needs.unseen) for needs in self.needs]
        return [
            (which, exam_gains(self.situation, which, needs.day))
            for which, needs in zip(claimed, self.needs, strict=True)
        ]

    def as_they_stand(self) -> Claims:
        """Each card asks for its present day, or for the last day that would do."""
        return self._claims(self.windows.nearest, np.zeros(len(self.movable), bool), None)

    def must_move(self) -> bool:
        """Whether some card's day will not do, however full the other days are."""
        windows = self.windows
        too_early = self.movable & (windows.wanted < windows.earliest)
        for needs in self.needs:
            # Where minutes are short, any day before an exam may be the best that it can have.
            too_early[needs.short[self._stays(needs, anywhere=self.capacity.is_limited)]] = False
        too_late = self.movable & (windows.wanted > windows.latest) & (not self.capacity.is_limited)
        return bool(np.any(too_early | too_late | windows.is_barred))

    def on_chosen_days(self, also: Ints, progress: Progress = no_progress) -> Claims:
        """Cards whose day will not do, and `also` these, choose one as they do in the reviewer."""
        situation = self.situation
        windows = self.windows
        own = windows.nearest
        earliest = windows.earliest.copy()
        latest = windows.latest.copy()
        chooses = self.movable & ((own != windows.wanted) | windows.is_barred)
        chooses[also] = True
        is_asked = np.zeros(len(own), bool)
        is_brought = np.zeros(len(own), bool)
        for needs in self.needs:
            asked = self._asked(needs) & ~is_asked[needs.short]
            which = needs.short[asked]
            is_asked[which] = True
            latest[which] = np.minimum(latest[which], needs.last_day)
            is_after = self._is_beyond(needs)
            is_after |= ~windows.is_rescheduled[needs.short] & (own[needs.short] > needs.last_day)
            stays = self._stays(needs, anywhere=False)
            chooses[which] |= own[which] > needs.last_day
            chooses[needs.short[asked & is_after & stays]] = False
            brought = asked & is_after & ~stays
            earliest[needs.short[brought]] = np.minimum(needs.first_days[brought], needs.last_day)
            latest[needs.short[brought]] = needs.last_day
            chooses[needs.short[brought]] = True
            is_brought[needs.short[asked & is_after]] = True

        held = np.where(self.movable & ~is_brought, own, windows.wanted)
        workload = Workload(
            situation.cards.with_columns(due=situation.today + held),
            situation.today,
            self.capacity.days_off,
            reviews_a_day=np.inf if self.capacity.is_limited else None,
        )
        which = np.flatnonzero(chooses)
        # The narrowest windows are filled first, so that the others can make way.
        which = which[(latest - earliest)[which].argsort(kind="stable")]
        for card in which.tolist():
            workload.take_out(card)
        today = situation.today
        columns = (
            which,
            earliest[which],
            latest[which],
            situation.soonest[which],
            seed_of(situation.cards[which], situation.pasts.day[which]),
            np.where(is_brought[which], 0, CHOICE.load_power),
        )
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for done, (card, first, last, soonest, seed, power) in enumerate(rows):
            if done % _CARDS_BETWEEN_REPORTS == 0:
                progress(done / len(which))
            middle = max((first + last) // 2, 1)
            request = DayRequest(
                today, middle, (first, last), (soonest, last), seed, (), True, power
            )
            workload.place(card, request)
        days = np.array(workload.due, np.int64) - today
        return self._claims(np.where(is_brought, own, days), chooses, days)

    def _asked(self, needs: ExamNeeds) -> Bools:
        """Of the exam's short cards. One that was answered lately only keeps a day that it has."""
        which = needs.short
        comes_before = np.minimum(self.windows.nearest, self.windows.wanted)[which] < needs.day
        has_a_day = self.situation.soonest[which] <= needs.last_day
        asked: Bools = self.movable[which] & has_a_day & (comes_before | ~needs.is_fresh)
        return asked

    def _stays(self, needs: ExamNeeds, *, anywhere: bool) -> Bools:
        """Of the exam's short cards, those whose present day serves it."""
        windows = self.windows[needs.short]
        serves = (windows.wanted < needs.day) & ~windows.is_barred
        if not anywhere:
            serves &= needs.is_fresh | (windows.wanted >= needs.first_days)
            serves &= self._is_beyond(needs)
        return serves

    def _is_beyond(self, needs: ExamNeeds) -> Bools:
        """Of the exam's short cards, those whose own window has no day before it."""
        first = self.capacity.free_day_from(self.windows.earliest[needs.short], 1)
        beyond: Bools = first > needs.last_day
        return beyond

    def _claims(self, own: Ints, is_chosen: Bools, first_day: Ints | None) -> Claims:
        """`first_day` is the start of each card's first claim, if days were chosen."""
        situation = self.situation
        windows = self.windows
        own = np.where(self.movable, own, self.capacity.free_day_from(situation.present, 1))
        free_from = situation.soonest.copy()  # the day after the end of its claims so far
        is_first = np.ones(len(own), bool)
        parts = []
        for rank, needs in enumerate(self.needs):
            asked = self._asked(needs) & (free_from[needs.short] <= needs.last_day)
            which = needs.short[asked]
            start = np.minimum(own[which], needs.last_day)
            if first_day is None:
                start = np.minimum(start, windows.wanted[which])
            else:
                start = np.minimum(start, needs.first_days[asked])
                start = np.where(is_first[which], first_day[which], start)
            start = np.clip(start, free_from[which], needs.last_day)
            chosen = is_chosen[which] & is_first[which]
            seen = _of_rank(which, rank, start, needs.last_day, free_from[which], chosen)
            unseen = self._of_unseen(needs, rank, free_from)
            claims = Claims.joined([seen, unseen])
            parts.append(claims)
            free_from[claims.card] = needs.day
            is_first[claims.card] = False

        which = np.flatnonzero(situation.is_seen)
        which = which[np.argsort(-situation.risk[which], kind="stable")]
        start = np.maximum(own[which], free_from[which] * ~is_first[which])
        earliest = np.maximum(windows.earliest[which], free_from[which])
        earliest = np.where(self.movable[which], np.minimum(earliest, start), start)
        chosen = is_chosen[which] & is_first[which]
        parts.append(_of_rank(which, len(self.needs), start, NO_LIMIT, earliest, chosen))
        return Claims.joined(parts)

    def _of_unseen(self, needs: ExamNeeds, rank: int, free_from: Ints) -> Claims:
        """They start evenly, and early enough to be reviewed before the exam."""
        which = needs.unseen[free_from[needs.unseen] <= needs.last_day]
        days = np.flatnonzero(self.capacity.share[: needs.day] > 0)
        if not len(days):
            return _of_rank(which[:0], rank, which[:0], 0, which[:0], which[:0] > 0)
        usable = self._days_for_unseen(needs, days, which)
        turn = needs.started_today + np.arange(len(which))
        start = days[turn * usable // max(needs.started_today + len(which), 1)]
        start = np.maximum(start, free_from[which])
        return _of_rank(which, rank, start, needs.last_day, start, np.ones(len(which), bool))

    def _days_for_unseen(self, needs: ExamNeeds, days: Ints, which: Ints) -> int:
        """How many of the `days` of study they take. Those before the rush, if they are enough."""
        before_rush = int(days.searchsorted(needs.rush_from))
        if not self.capacity.is_limited:
            return max(before_rush, (2 * len(days) + 2) // 3)
        situation = self.situation
        count = needs.started_today + len(which)
        fewest = count * situation.times.new / (_FOR_UNSEEN * self.capacity.a_day)
        if needs.rush_from >= needs.day - FINAL_DAYS:  # with time to spare, the decks' limits count
            decks = situation.decks
            a_day = decks.new_cards_within(
                decks.count(situation.cards.deck[which]) * count, decks.new_cards
            )
            fewest = max(fewest, min(count / max(int(a_day), 1), len(days) / 2))
        return min(max(before_rush, math.ceil(fewest), 1), len(days))


def _of_rank(
    card: Ints, rank: int, start: Ints, end: int, earliest: Ints, is_chosen: Bools
) -> Claims:
    count = len(card)
    return Claims(card, np.full(count, rank), start, np.full(count, end), earliest, is_chosen)
