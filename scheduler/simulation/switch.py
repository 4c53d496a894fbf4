"""A person's coming year under MemAid and under FSRS, on their own cards.

Nobody knows their true memory, so each scheduler's model plays them in turn. Each flatters its
own scheduler. Both schedulers get exact due days and no exams, so only the intervals differ.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..errors import Progress, no_progress, part_of
from ..evaluation.equal_knowledge import TimeRatio, time_ratio
from ..history.answers import History
from ..history.card_state import Day
from ..intervals.intervals import Intervals
from ..intervals.policy import Policy
from ..intervals.tracker import CardTracker
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Floats, Ints
from .course import Course, Studied
from .fsrs_tracker import FsrsTracker
from .running_trends import RunningTrends
from .simulator import Simulator
from .student import ModelledStudent

Name = Literal["MemAid", "FSRS"]
NAMES: tuple[Name, Name] = ("MemAid", "FSRS")
Tracker = CardTracker | FsrsTracker

# FSRS is tried at each, to find where it ends with the same knowledge as MemAid.
_FSRS_RETENTIONS = (0.7, 0.8, 0.86, 0.9, 0.93, 0.955, 0.975)
_COSTLY_RETENTIONS = (0.99, 0.996)  # slow to simulate, so only for those who aim high
_HIGH_AIM = 0.94
_CLEARLY = 1.03  # times as much
_CARDS = 3000
_MOST_REPEATS = 20  # of each card, where there are few
_DRAWS_A_CARD = 128  # then they come round again, for the rare card that is seen so often


@dataclass(frozen=True)
class Year:
    minutes: float  # a day
    reviews: float
    known: float  # cards that would be recalled at its end

    def beats(self, other: Year) -> bool:
        """As many cards known or more, and clearly more of them for each minute."""
        is_thriftier = self.known * other.minutes > _CLEARLY * other.known * self.minutes
        return self.known >= other.known and is_thriftier


@dataclass(frozen=True)
class Played:
    """With one model playing the person."""

    under: dict[Name, Year]
    is_limited: bool  # under either scheduler, as in `Studied`
    at_equal_knowledge: TimeRatio  # MemAid's time over FSRS's, with no limit on reviews


def play_both(
    policy: Policy,
    predictor: Calibrated,
    history: History,
    course: Course,
    *,
    parameters: Mapping[int, Sequence[float]],
    progress: Progress = no_progress,
) -> dict[Name, Played]:
    """By player. `parameters` are FSRS's for each preset. The course must have some cards."""
    real = len(course.cards)
    course = course.drawn(_CARDS if real > _CARDS else real * min(_CARDS // real, _MOST_REPEATS))
    cards = course.cards
    trial = _Trial(
        policy,
        predictor,
        history,
        replace(course, cards=cards.with_columns(exams=0 * cards.exams)),
        np.array([parameters[preset] for preset in cards.preset.tolist()]),
    )
    return {
        player: trial.played_by(player, part_of(progress, position, len(NAMES)))
        for position, player in enumerate(NAMES)
    }


@dataclass(frozen=True)
class _Trial:
    policy: Policy
    predictor: Calibrated
    history: History
    course: Course
    parameters: Floats  # [card, parameter]

    def played_by(self, player: Name, progress: Progress) -> Played:
        """A review limit fixes the time whatever the intervals, so equal knowledge goes without."""
        own = self.course.cards.retention[None]
        tried = _FSRS_RETENTIONS + (_COSTLY_RETENTIONS if np.median(own) > _HIGH_AIM else ())
        retentions = np.vstack([own, _moved_to(np.array(tried), own)])
        only_first = np.arange(len(retentions)) == 0
        fsrs = self._study(player, "FSRS", retentions, only_first, part_of(progress, 0, 3))
        memaid = self._study(player, "MemAid", own, np.array([True]), part_of(progress, 1, 3))
        unlimited = memaid
        if memaid.waiting.any() or (memaid.new_cards != fsrs.new_cards[1]).any():
            unlimited = self._study(
                player, "MemAid", own, np.array([False]), part_of(progress, 2, 3)
            )
        return Played(
            under={"MemAid": _first_year(memaid), "FSRS": _first_year(fsrs)},
            is_limited=bool(memaid.is_limited[0] or fsrs.is_limited[0]),
            at_equal_knowledge=time_ratio(
                minutes=np.vstack([unlimited.minutes_by_card, fsrs.minutes_by_card[1:]]),
                forgotten=np.vstack([unlimited.forgotten_by_card, fsrs.forgotten_by_card[1:]]),
            ),
        )

    def _study(
        self,
        player: Name,
        scheduler: Name,
        retentions: Floats,
        limits_reviews: Bools,
        progress: Progress,
    ) -> Studied:
        progress(0.0)
        course = self.course
        today = course.today
        runs = len(retentions)
        trends = RunningTrends(
            self.policy.trends, course.cards.deck, runs=runs, today=today, weight=course.weight
        )
        cards = course.copies(retentions).with_columns(deck=trends.numbered_decks)
        network = CardTracker.of(self.policy, self.predictor, self.history, cards, today=today)
        if "MemAid" in (player, scheduler):
            network.recall_on(np.arange(len(cards)), today)  # replays the logs, with their trends
            network.switch_to(replace(self.policy, trends=trends), self.predictor)
        parameters = np.tile(self.parameters, (runs, 1))
        passing = self.policy.grading.passing
        fsrs = FsrsTracker.of(parameters, self.history, cards, today=today, passing=passing)
        trackers: dict[Name, Tracker] = {"MemAid": network, "FSRS": fsrs}
        student = _Player(network, self.history, memory=trackers[player], trends=trends, runs=runs)
        watched = _Watched(trackers[scheduler], memory=trackers[player], maximum=cards.maximum)
        simulator = Simulator(student, watched, cards, None)
        return course.study(student, simulator, limits_reviews=limits_reviews, progress=progress)


class _Player(ModelledStudent):
    """The person with either memory. A card's nth answer has the same luck in every run."""

    def __init__(
        self,
        tracker: CardTracker,
        history: History,
        *,
        memory: Tracker,
        trends: RunningTrends,
        runs: int,
    ) -> None:
        cards = tracker.cards
        random = np.random.default_rng(0)
        super().__init__(tracker, history, history.last_row_of(cards.id), random=random)
        self._memory = memory
        self._trends = trends
        self._draws = random.random((len(cards) // runs, _DRAWS_A_CARD))
        self._drawn = np.zeros(len(cards), np.int64)

    def recall(self, cards: Ints, day: Day) -> Floats:
        return self._memory.recall_on(cards, day)

    def press(self, cards: Ints, day: Day, is_new: Bools) -> Ints:
        buttons = super().press(cards, day, is_new)
        self._trends.take_in(cards[~is_new], self.chances[~is_new])
        return buttons

    def luck(self, cards: Ints) -> Floats:
        self._drawn[cards] += 1
        luck: Floats = self._draws[cards % len(self._draws), self._drawn[cards] % _DRAWS_A_CARD]
        return luck


class _Watched:
    """A scheduler, whose answers also reach the memory that plays the person."""

    def __init__(self, scheduler: Tracker, *, memory: Tracker, maximum: Ints) -> None:
        self._scheduler = scheduler
        self._memory = memory
        self._maximum = maximum

    def intervals(self, cards: Ints, day: Day, pressed: Ints) -> Intervals:
        intervals = self._scheduler.intervals(cards, day, pressed)
        return intervals.with_columns(days=np.minimum(intervals.days, self._maximum[cards, None]))

    def answer(self, cards: Ints, day: Day, button: Ints, given: Ints) -> None:
        self._scheduler.answer(cards, day, button, given)
        if self._memory is not self._scheduler:
            self._memory.answer(cards, day, button, given)


def _moved_to(usual: Floats, own: Floats) -> Floats:
    """[run, card]: the median card gets each `usual`, and decks differ in their odds as now."""
    own_odds = own / (1 - own)
    odds = (usual / (1 - usual))[:, None] * own_odds / np.median(own_odds)
    retentions: Floats = odds / (1 + odds)
    return retentions


def _first_year(studied: Studied) -> Year:
    """That of the first run."""
    return Year(
        minutes=float(studied.minutes[0].mean()),
        reviews=float(studied.reviews[0].mean()),
        known=float(studied.known[0]),
    )
