"""Schedules and learns without Anki, from answers that are handed in as they are given."""

from __future__ import annotations

import numpy as np

from ..scheduler.grades import BUTTONS
from ..scheduler.history.answers import Answers, delay_of
from ..scheduler.history.cards import USUAL_PACE, Cards, CardsToday
from ..scheduler.history.days import DAY_MS, day_of
from ..scheduler.intervals.intervals import Intervals
from ..scheduler.intervals.tracker import CardTracker
from ..scheduler.planning.pasts import Pasts
from ..scheduler.table import Floats, Ints, pick
from .held_samples import HeldSamples
from .trainer import Trainer

_FUZZ = 0.25  # days further than this share from those offered are another scheduler's


class OnlineScheduler:
    """Cards go by their position, buttons run from 0 to 3, and `at` is a time in ms."""

    def __init__(self, trainer: Trainer, samples: HeldSamples, cards: Cards) -> None:
        self.trainer = trainer
        self.samples = samples
        model = trainer.model(samples)
        history = samples.history()
        now = CardsToday.of(cards, history, model.today())
        self.tracker = CardTracker(
            model.policy,
            model.predictor,
            cards=cards,
            as_left=now.as_left,
            history_of=samples.history_of,
        )
        self.last_time = pick(history.answers.id, now.last_rows)
        self._offered = np.zeros((len(cards), len(BUTTONS)), np.int64)
        self._latest_day = int(history.answers.day.max(initial=0))

    def add_cards(self, count: int) -> None:
        """New ones. The caller gives each its id in `tracker.cards` before using it."""
        zeros = np.zeros(count, np.int64)
        self.tracker.add(Cards.unseen(zeros, self.samples.settings.desired_retention))
        self.last_time = np.append(self.last_time, zeros)
        self._offered = np.pad(self._offered, ((0, count), (0, 0)))

    def intervals(self, which: Ints, at: int, pressed: Ints | None = None) -> Intervals:
        intervals = self.tracker.intervals(which, self.day_of(at), pressed)
        self._offered[which] = intervals.days
        return intervals

    def recall(self, which: Ints, at: int) -> Floats:
        day = self.day_of(at)
        state = self.tracker.as_left[which]
        waited = at - self.last_time[which]
        days = np.where(day > state.day, delay_of(waited), waited / DAY_MS)
        return self.tracker.recall(
            which, np.where(state.first, np.maximum(day - state.day, 0), days)
        )

    def answer(self, which: Ints, at: int, button: Ints, given: Ints, seconds: Floats) -> None:
        day = self.day_of(at)
        nothing = np.zeros(len(which), np.int64)
        state = self.tracker.as_left[which].on(day)
        self.tracker.answer(which, day, button, given, seconds)
        offered = self._offered[which, button]
        self._offered[which] = 0
        is_ours = (offered > 0) & (abs(given - offered) <= 2 + _FUZZ * offered)
        self.tracker.cards.pace[which[~is_ours]] = USUAL_PACE
        self.samples.add(
            Answers(
                **vars(state),
                id=nothing + at,
                card=self.tracker.cards.id[which],
                button=button,
                grade=self.tracker.policy.grades[button],
                given=given,
                lacks_interval=nothing > 0,
                seconds=seconds,
                follows=~state.first & (state.gap > 0),
                delay=delay_of(at - self.last_time[which]),
                reset_since=nothing > 0,
                disowned_on=nothing,
            )
        )
        self.last_time[which] = at
        self._note_on_cards(which, day, given)
        if day < self._latest_day:  # it changes the trends that later answers were read with
            self.tracker.forget()
        self._latest_day = max(self._latest_day, day)

    def pasts(self, which: Ints) -> Pasts:
        state = self.tracker.as_left[which]
        return Pasts(
            at=self.last_time[which],
            day=state.day,
            interval=self.tracker.cards.interval[which],
            known=~state.first,
            earned=state.interval,
            curve=self.tracker.curves(which).astype(np.float32),
        )

    def _note_on_cards(self, which: Ints, day: int, given: Ints) -> None:
        """What Anki would store."""
        cards = self.tracker.cards
        cards.note[which] = np.where(cards.note[which], cards.note[which], cards.id[which])
        cards.is_new[which] = cards.suspended[which] = cards.buried[which] = False
        cards.in_review[which] = given > 0
        cards.due[which] = day + given
        cards.interval[which] = np.where(given > 0, given, cards.interval[which])
        cards.uncut[which] = self.tracker.as_left.interval[which]
        cards.unmoved_due[which] = cards.unmoved_interval[which] = cards.delay[which] = 0

    def day_of(self, at: int) -> int:
        """Also brings the tracker's model up to that day."""
        day = day_of(at, self.samples.rollover_hour)
        model = self.trainer.model(self.samples, day)
        self.tracker.switch_to(model.policy, model.predictor)
        return day
