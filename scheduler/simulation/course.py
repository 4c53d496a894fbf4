"""The study ahead of a person: which cards, on which days, and within which limits."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Progress
from ..history.cards import Cards
from ..history.decks import Decks
from ..intervals.due_day import days_in
from ..settings import Settings
from ..table import Bools, Floats, Ints, ranges
from .daily_limits import DailyQueue
from .simulator import Simulator
from .student import ModelledStudent

_OFTEN = 28  # days on which a limit holds reviews back
NEARLY_ALL = 0.95  # of the new cards; to lose the rest changes nothing
_NEVER = 1 << 30
_CHECK_EVERY = 15  # days of study, between looks at how much is forgotten


@dataclass(frozen=True)
class Studied:
    """What came of some runs through a course, in real cards."""

    reviews: Floats  # [run, day]; a card counts once a day, and not on its first
    recalled: Floats  # [run, day]; of those reviews, as expected
    new_cards: Floats  # [run, day]
    minutes: Floats  # [run, day], with steps and new cards
    waiting: Floats  # [run, day]: reviews that a limit held back
    held_by_deck: Floats  # [run, deck], as in `DailyQueue`
    minutes_by_card: Floats  # [run, card]
    forgotten_by_card: Floats  # [run, card]: the mean over the course, from its first sight on
    days_held_back: Ints  # [run]; on which reviews waited
    is_crowded: Bools  # [run]: a review limit left too little room for the new cards
    known: Floats  # [run]: cards that would be recalled at the end

    @property
    def is_held_back(self) -> Bools:
        """Whether a limit often kept reviews waiting."""
        return self.days_held_back >= _OFTEN

    @property
    def is_limited(self) -> Bools:
        return self.is_held_back | self.is_crowded


@dataclass(frozen=True)
class Course:
    cards: Cards  # those already begun, and those that will be
    first_day: Ints  # of each new card, unless a review limit delays it
    weight: float  # the real cards that each stands for
    today: int
    days: int
    study_days: list[int]
    new_cards_a_day: float
    limits: Decks

    @classmethod
    def of(
        cls,
        cards: Cards,
        settings: Settings,
        *,
        today: int,
        days: int,
        new_cards_a_day: float,
        limits: Decks,
    ) -> Course:
        days_off = days_in(settings.days_off)
        study_days = [day for day in range(today, today + days) if day not in days_off]
        unseen = np.flatnonzero(cards.is_new & ~cards.suspended)
        first_day = np.full(len(cards), _NEVER)
        first_day[unseen] = _first_days(cards.deck[unseen], study_days, new_cards_a_day, limits)
        studied = ~cards.suspended & (~cards.is_new | (first_day < _NEVER))
        return cls(
            cards[studied],
            first_day[studied],
            1.0,
            today,
            days,
            study_days,
            new_cards_a_day,
            limits,
        )

    def drawn(self, count: int) -> Course:
        """So many cards stand for all. If that is more than there are, each comes several times.

        They are taken evenly from each deck's new, overdue and other cards, the shortest intervals
        first, which leaves less to chance than a draw at random.
        """
        cards = self.cards
        if not len(cards):
            return self
        is_overdue = cards.due < self.today
        order = np.lexsort((self.first_day, cards.interval, is_overdue, cards.deck, cards.is_new))
        weight = len(cards) / count
        drawn = np.sort(order[((np.arange(count) + 0.5) * weight).astype(int)])
        return replace(self, cards=cards[drawn], first_day=self.first_day[drawn], weight=weight)

    def copies(self, retentions: Floats) -> Cards:
        """The cards of several runs, to be simulated as one. `retentions` are [run, card].

        Each run has presets of its own, so that no run's due days weigh on another's.
        """
        runs = len(retentions)
        run, card = self._runs_and_cards(runs)
        preset = np.unique(self.cards.preset, return_inverse=True)[1]
        return self.cards[card].with_columns(
            retention=np.broadcast_to(retentions, (runs, len(self.cards))).ravel(),
            preset=preset[card] * runs + run,
            note=np.arange(len(card)),
        )

    def study(
        self,
        student: ModelledStudent,
        simulator: Simulator,
        *,
        limits_reviews: Bools,
        progress: Progress,
    ) -> Studied:
        """Both must hold the `copies`. `limits_reviews` has an entry for each run."""
        runs = len(limits_reviews)
        run, card = self._runs_and_cards(runs)
        queue = DailyQueue(
            self.limits,
            self.cards.deck,
            new_cards_a_day=self.new_cards_a_day,
            weight=self.weight,
            limits_reviews=limits_reviews,
        )
        first_day = self.first_day[card]
        reviews, recalled, new_cards, minutes, waiting = np.zeros((5, runs, self.days))
        minutes_by_card, forgotten = np.zeros((2, len(card)))
        is_begun = ~self.cards.is_new[card]
        checks = set(self.study_days[_CHECK_EVERY // 2 :: _CHECK_EVERY])
        for day in self.study_days:
            ahead = day - self.today
            progress(ahead / self.days)
            if day in checks:
                begun = np.flatnonzero(is_begun)
                forgotten[begun] += (1 - student.recall(begun, day)) / len(checks)
            due = _longest_waiting_first(simulator.due, day)
            queue.begin_day()
            shown = queue.take_reviews(due)
            on_time = queue.take_new_cards(np.flatnonzero(first_day == day), are_booked=True)
            delayed = queue.take_new_cards(_longest_waiting_first(first_day, day - 1))
            new = np.append(on_time, delayed)
            first_day[new] = _NEVER
            is_begun[new] = True
            done = simulator.study(day, new=np.sort(new), reviews=np.sort(shown))
            reviews[:, ahead] = np.bincount(run[shown], minlength=runs)
            new_cards[:, ahead] = np.bincount(run[new], minlength=runs)
            waiting[:, ahead] = np.bincount(run[due], minlength=runs) - reviews[:, ahead]
            if len(done):
                spent = student.seconds(done) / 60
                minutes_by_card[done.card] += spent
                minutes[:, ahead] = np.bincount(run[done.card], spent, runs)
                chances = student.chances * ~done.is_new
                recalled[:, ahead] = np.bincount(run[done.card], chances, runs)
        known = student.recall(np.arange(len(card)), self.today + self.days)
        return Studied(
            reviews=reviews * self.weight,
            recalled=recalled * self.weight,
            new_cards=new_cards * self.weight,
            minutes=minutes * self.weight,
            waiting=waiting * self.weight,
            held_by_deck=queue.held_by_deck * self.weight,
            minutes_by_card=minutes_by_card.reshape(runs, -1) * self.weight,
            forgotten_by_card=forgotten.reshape(runs, -1) * self.weight,
            days_held_back=self._days_held_back(reviews, waiting),
            is_crowded=new_cards.sum(axis=1) < NEARLY_ALL * self.cards.is_new.sum(),
            known=np.bincount(run, known, runs) * self.weight,
        )

    def _days_held_back(self, reviews: Floats, waiting: Floats) -> Ints:
        """For each run, the days on which reviews waited for a limit.

        A few cards that stand for many bunch up more than those would, so a wait within two
        standard errors of the day's count is put down to that.
        """
        by_chance = 2 * np.sqrt(max(1 - 1 / self.weight, 0) * (reviews + waiting))
        days: Ints = (waiting > by_chance).sum(axis=1)
        return days

    def _runs_and_cards(self, runs: int) -> tuple[Ints, Ints]:
        count = len(self.cards)
        return np.repeat(np.arange(runs), count), np.tile(np.arange(count), runs)


def _longest_waiting_first(days: Ints, today: int) -> Ints:
    """The cards whose day has come, in Anki's default order."""
    cards = np.flatnonzero(days <= today)
    return cards[days[cards].argsort(kind="stable")]


def _first_days(decks: Ints, study_days: list[int], a_day: float, limits: Decks) -> Ints:
    """Unseen cards are begun in order, passing over decks that have had their new cards."""
    first_day = np.full(len(decks), _NEVER)
    queue = DailyQueue(limits, decks, new_cards_a_day=a_day, limits_reviews=np.array([False]))
    by_deck = decks.argsort(kind="stable")
    ids, next_up, left = np.unique(decks[by_deck], return_index=True, return_counts=True)
    for day in study_days:
        # No deck can give more than the day's number, so the rest need not queue.
        front = np.sort(by_deck[ranges(next_up, np.minimum(left, math.ceil(a_day)))])
        queue.begin_day()
        begun = queue.take_new_cards(front)
        first_day[begun] = day
        taken = np.bincount(ids.searchsorted(decks[begun]), minlength=len(ids))
        next_up += taken
        left -= taken
    return first_day
