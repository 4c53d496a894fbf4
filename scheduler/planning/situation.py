"""All that a plan is made from, but for the minutes, exams and days off that a person may try."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..errors import Progress, no_progress
from ..history.answer_times import AnswerTimes
from ..history.answers import History
from ..history.cards import Cards
from ..history.decks import NO_LIMITS, Decks
from ..history.log import Snapshot
from ..model import Model
from ..table import Bools, Floats, Ints
from .pasts import Pasts
from .repeats import Repeats, kinds_of
from .reschedule import Replays

# Days from today. Between them, a card's chance of recall is taken to fall in a straight line.
_RECALL_DAYS = np.array([0, 5, 20, 70, 365])
_AT_RISK_OVER = 15  # days: the middle of the month over which a review's gain counts


@dataclass(frozen=True, eq=False)
class Situation:
    """Cards go by their position in `cards`, which are all of a collection's.

    Whatever is worked out here goes by the log and not by a card's due day. So applying a plan
    changes none of it, which is why planning again moves nothing.
    """

    model: Model
    today: int
    cards: Cards
    pasts: Pasts
    history_of: Callable[[Ints], History]
    snapshot: Snapshot
    is_ours: Bools  # not in a deck that is left to Anki
    is_dated_by_hand: Bools
    times: AnswerTimes
    seconds_studied: float = 0.0  # today
    seconds_lately: float | None = None  # on a mean day of study, of the `LATELY` before today
    has_sibling_today: Bools | None = None  # a card of its note was answered today
    decks: Decks = NO_LIMITS
    started_today: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # they were new
    retention: float | None = None  # one that is tried out in place of the cards' own
    _repeats: dict[float | None, Repeats] = field(default_factory=dict)  # by that
    _recalls: dict[tuple[int, bool], Floats] = field(default_factory=dict)

    @cached_property
    def is_seen(self) -> Bools:
        seen: Bools = ~self.cards.is_new & ~self.cards.suspended
        return seen

    @cached_property
    def is_unseen(self) -> Bools:
        unseen: Bools = self.cards.is_new & ~self.cards.suspended
        return unseen

    @cached_property
    def is_movable(self) -> Bools:
        """A date set by hand stays until it has passed. Then it is backlog like any other."""
        cards = self.cards
        by_hand = self.is_dated_by_hand & (cards.unmoved().due >= self.today)
        movable: Bools = self.is_ours & cards.in_review & ~cards.suspended & ~by_hand
        return movable

    @cached_property
    def present(self) -> Ints:
        """Days until Anki would show each card."""
        waits: Ints = np.maximum(self.cards.due - self.today, self.cards.buried)
        return waits

    @cached_property
    def soonest(self) -> Ints:
        """Days until a card may be brought forward to."""
        not_today = (self.pasts.day >= self.today) | self.cards.buried
        if self.has_sibling_today is not None:
            not_today |= self.has_sibling_today
        waits: Ints = np.minimum(not_today, self.present)
        return waits

    @cached_property
    def note_sizes(self) -> Ints:
        """For each card, the cards of its note that are not suspended."""
        _, note = np.unique(self.cards.note, return_inverse=True)
        sizes: Ints = np.bincount(note, ~self.cards.suspended).astype(np.int64)[note]
        return sizes

    @cached_property
    def usual_day(self) -> Ints:
        """On which each card would come if nothing had moved it, and it was not put off further."""
        day: Ints = np.maximum(
            self.pasts.day + self.pasts.earned * self.cards.in_review, self.today
        )
        return day

    @cached_property
    def risk(self) -> Floats:
        """A review restores any card about equally, so the one that fades furthest gains most."""
        each = np.arange(len(self.cards))
        return 1 - self.pasts.recall_on(self.model.predictor, each, self.usual_day + _AT_RISK_OVER)

    @cached_property
    def kinds(self) -> Ints:
        return kinds_of(self.cards, self.pasts.earned, self.usual_day - self.pasts.day)

    def at_retention(self, retention: float | None) -> Situation:
        """From each card's next answer on. It shares all that has been worked out."""
        tried = replace(self, retention=retention)
        vars(tried).update(vars(self), retention=retention)
        return tried

    def repeats(self, progress: Progress = no_progress) -> Repeats:
        if self.retention not in self._repeats:
            cards = self.cards
            if self.retention:
                retention = np.where(self.is_ours, self.retention, cards.retention)
                cards = cards.with_columns(retention=retention)
            self._repeats[self.retention] = Repeats.simulated(
                self.model,
                cards,
                self.history_of,
                kinds=self.kinds,
                usual_day=self.usual_day,
                times=self.times,
                today=self.today,
                progress=progress,
            )
        return self._repeats[self.retention]

    @cached_property
    def replays(self) -> Replays:
        return Replays(self.model, self.cards, self.history_of, self.snapshot, self.today)

    def recall_after(self, which: Ints, wait: int) -> Floats:
        """So many days from today, with no review until then."""
        return self._kept(which, (wait, False), lambda _: self.today + wait)

    def recall_since_answer(self, which: Ints, days: int) -> Floats:
        return self._kept(which, (days, True), lambda some: self.pasts.day[some] + days)

    def rough_recall_after(self, which: Ints, wait: int) -> Floats:
        """Quick, for the time that a day's cards will take."""
        step = min(int(_RECALL_DAYS.searchsorted(wait, "right")), len(_RECALL_DAYS) - 1)
        earlier, later = _RECALL_DAYS[step - 1 : step + 1].tolist()
        share = min((wait - earlier) / (later - earlier), 1)
        table = self._recall_table
        recall: Floats = (1 - share) * table[step - 1, which] + share * table[step, which]
        return recall

    def _kept(
        self, which: Ints, key: tuple[int, bool], day_of: Callable[[Ints], Ints | int]
    ) -> Floats:
        """Each new plan asks for much the same."""
        if (known := self._recalls.get(key)) is None:
            known = self._recalls[key] = np.full(len(self.cards), np.nan, np.float32)
        if len(missing := which[np.isnan(known[which])]):
            known[missing] = self.pasts.recall_on(self.model.predictor, missing, day_of(missing))
        return known[which]

    @cached_property
    def _recall_table(self) -> Floats:
        each = np.arange(len(self.cards))
        predictor = self.model.predictor
        return np.array(
            [self.pasts.recall_on(predictor, each, self.today + wait) for wait in _RECALL_DAYS]
        )
