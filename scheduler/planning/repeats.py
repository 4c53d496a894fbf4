"""What follows a review: the later reviews that it leads to, and the recall along the way.

Simulating every card for every plan would be slow, and chance would decide the plan. So a few of
the person's cards of each kind are simulated once, passed and failed, and stand for their kind.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import Progress
from ..history.answer_times import AnswerTimes
from ..history.answers import History
from ..history.card_state import Day
from ..history.cards import Cards
from ..intervals.exams import FINAL_DAYS
from ..intervals.tracker import CardTracker
from ..model import Model
from ..simulation.simulator import Simulator
from ..simulation.student import ModelledStudent
from ..table import Bools, Floats, Ints, Table

DAYS = 366  # that are simulated after the first review
UNSEEN = 0  # as a kind
KINDS = 16
REVIEWS, SECONDS = range(2)
RETURNS_BEFORE = FINAL_DAYS // 2 + 1  # days before an exam, on average
_KIND_RATIO = 1.6  # of the intervals of one kind to those of the kind before
_RUNS = 64  # for each kind and outcome
_SPREAD = 0.15  # of a later review around its day, as a share of the time until then
_LOOKS = np.unique(np.rint(np.geomspace(1, DAYS, 48)).astype(np.int64))  # days of an exam


def kinds_of(cards: Cards, earned: Ints, gap: Ints) -> Ints:
    """By interval, where a card that is passed late counts as one with a longer interval."""
    interval = np.where(cards.in_review, np.maximum(earned, 1), 1)
    steps = np.log(interval * np.maximum(gap, interval)) / (2 * np.log(_KIND_RATIO))
    return np.where(cards.is_new, UNSEEN, np.minimum(1 + steps.astype(np.int64), KINDS - 1))


@dataclass(frozen=True, eq=False)
class ExamProspects:
    """[days from a review to the exam, kind, outcome]. Passing is the first outcome."""

    returns: Floats  # the chance that the buttons bring the card back for the exam
    early_by: Floats  # that chance, times the days after the exam on which it would have come
    recall: Floats  # on the day, if they never do
    gain: Floats  # what their doing so adds to that


@dataclass(frozen=True, eq=False)
class _Looks(Table):
    """[run, look]: how each run stands, so many days after its first review."""

    recall: Floats
    since_review: Floats  # days
    until_review: Floats
    fresh_recall: Floats  # if its last review had been in the last week


@dataclass(frozen=True, eq=False)
class Repeats:
    work: Floats  # [kind and outcome, REVIEWS or SECONDS, days after the review]
    _looks: _Looks
    _prospects: dict[float, ExamProspects] = field(default_factory=dict)

    @classmethod
    def simulated(
        cls,
        model: Model,
        cards: Cards,
        history_of: Callable[[Ints], History],
        *,
        kinds: Ints,
        usual_day: Ints,
        times: AnswerTimes,
        today: int,
        progress: Progress,
    ) -> Repeats:
        work = np.zeros((KINDS * 2, 2, DAYS))
        looks = _Looks(*np.zeros((4, KINDS * 2 * _RUNS, len(_LOOKS)), np.float32))
        run, card = _drawn(cards, kinds)
        if len(run):
            drawn = cards[card].with_columns(exams=np.zeros(len(card), np.int64))
            history = history_of(np.unique(drawn.id))
            policy = replace(model.policy, settings=replace(model.settings, exams=()))
            tracker = CardTracker.of(policy, model.predictor, history, drawn, today=today)
            student = _FirstAsTold(
                tracker, history, history.last_row_of(drawn.id), random=np.random.default_rng(0)
            )
            student.passes = run // _RUNS % 2 == 0
            simulator = Simulator(student, tracker, drawn, None)
            start = usual_day[card]
            day = start.copy()
            going = np.arange(len(run))
            while len(going):  # all runs take a step together, each on its own day
                progress(1 - len(going) / len(run))
                simulator.answer(going, day[going])
                offset = day[going] - start[going]
                row = run[going] // _RUNS
                np.add.at(work[:, REVIEWS], (row, offset), 1 / _RUNS)
                np.add.at(
                    work[:, SECONDS], (row, offset), times.of_reviews(student.chances) / _RUNS
                )
                student.passes = None
                day[going] = simulator.due[going]
                until = day[going] - start[going]
                which, look = np.nonzero((offset[:, None] < _LOOKS) & (until[:, None] >= _LOOKS))
                since = _LOOKS[look] - offset[which]
                cell = run[going[which]], look
                looks.recall[cell] = tracker.recall(going[which], since)
                looks.since_review[cell] = since
                looks.until_review[cell] = until[which] - _LOOKS[look]
                fresh = tracker.recall(going, np.full(len(going), RETURNS_BEFORE))
                looks.fresh_recall[cell] = fresh[which]
                going = going[until < DAYS]
        return cls(work @ _spreading(), looks)

    def following(self, kinds: Ints, recall: Floats) -> Floats:
        """[REVIEWS or SECONDS, days after]: what reviews of these cards on one day lead to."""
        passed = np.bincount(2 * kinds, recall, 2 * KINDS)
        failed = np.bincount(2 * kinds + 1, 1 - recall, 2 * KINDS)
        work: Floats = ((passed + failed) @ self.work.reshape(2 * KINDS, -1)).reshape(2, DAYS)
        return work

    def before_exam(self, wanted: float) -> ExamProspects:
        if wanted not in self._prospects:
            looks = self._looks
            returns = (looks.since_review > FINAL_DAYS) & (looks.recall < wanted)
            gain = returns * np.maximum(looks.fresh_recall - looks.recall, 0)
            look = np.minimum(_LOOKS.searchsorted(np.arange(DAYS + 1)), len(_LOOKS) - 1)
            self._prospects[wanted] = ExamProspects(
                *(
                    runs.reshape(KINDS, 2, _RUNS, -1).mean(axis=2).transpose(2, 0, 1)[look]
                    for runs in (returns, returns * looks.until_review, looks.recall, gain)
                )
            )
        return self._prospects[wanted]


class _FirstAsTold(ModelledStudent):
    passes: Bools | None = None

    def recall(self, cards: Ints, day: Day) -> Floats:
        return super().recall(cards, day) if self.passes is None else 1.0 * self.passes[cards]


def _drawn(cards: Cards, kinds: Ints) -> tuple[Ints, Ints]:
    """The numbers of the runs that some card can play, and those cards."""
    runs = [np.zeros(0, np.int64)]
    drawn = [np.zeros(0, np.int64)]
    for kind in np.unique(kinds[~cards.suspended]).tolist():
        of_kind = np.flatnonzero((kinds == kind) & ~cards.suspended)
        evenly = of_kind[np.arange(_RUNS) * len(of_kind) // _RUNS]
        runs.append(kind * 2 * _RUNS + np.arange(2 * _RUNS))
        drawn.append(np.tile(evenly, 2))
    return np.concatenate(runs), np.concatenate(drawn)


def _spreading() -> Floats:
    """[day simulated, day counted]. It stands for the choice of day, and drops the first review."""
    days = np.arange(DAYS)
    near = (abs(days - days[:, None]) <= np.rint(_SPREAD * days[:, None])) & (days > 0)
    shares: Floats = near / (2 * np.rint(_SPREAD * days[:, None]) + 1)
    return shares
