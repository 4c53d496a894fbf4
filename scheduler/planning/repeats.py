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
LEADS = np.array([1, 3, 6, 12, 24, 48, 96])  # days from a review to an exam
_KIND_RATIO = 1.6  # of the intervals of one kind to those of the kind before
_RUNS = 64  # for each kind and outcome
_UNSEEN_RUNS = 512  # the number of new cards rests on these alone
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
class Lasting:
    """[kind, lead]: how one answer holds up, with no review after it."""

    passed: Floats  # the recall after a pass, or after the first sight of an unseen card
    failed: Floats
    slowing: Floats  # the forgetting after a pass, over that after the answer before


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
    lasting: Lasting
    _looks: _Looks
    _shares: Floats  # [kind and outcome, run]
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
        if not np.any(cards.is_new & ~cards.suspended):  # some may yet be added
            cards = Cards.joined([cards, cards.more_unseen(1, model.settings.desired_retention)])
            kinds = np.append(kinds, UNSEEN)
            usual_day = np.append(usual_day, today)
        case, card = _drawn(cards, kinds)
        drawn = cards[card].with_columns(exams=np.zeros(len(card), np.int64))
        history = history_of(np.unique(drawn.id))
        policy = replace(model.policy, settings=replace(model.settings, exams=()))
        tracker = CardTracker.of(policy, model.predictor, history, drawn, today=today)
        student = _FirstAsTold(
            tracker, history, history.last_row_of(drawn.id), random=np.random.default_rng(0)
        )
        student.passes = case % 2 == 0
        simulator = Simulator(student, tracker, drawn, None)
        work = np.zeros((2, len(card), DAYS), np.float32)
        looks = _Looks(*np.zeros((4, len(card), len(_LOOKS)), np.float32))
        start = usual_day[card]
        day = start.copy()
        going = np.arange(len(card))
        before = after = _recall_at_leads(tracker)
        while len(going):  # all runs take a step together, each on its own day
            progress(1 - len(going) / len(card))
            simulator.answer(going, day[going])
            offset = day[going] - start[going]
            work[REVIEWS, going, offset] = 1
            work[SECONDS, going, offset] = times.of_reviews(student.chances)
            if student.passes is not None:
                after = _recall_at_leads(tracker)
                student.passes = None
            day[going] = simulator.due[going]
            until = day[going] - start[going]
            which, look = np.nonzero((offset[:, None] < _LOOKS) & (until[:, None] >= _LOOKS))
            since = _LOOKS[look] - offset[which]
            cell = going[which], look
            looks.recall[cell] = tracker.recall(going[which], since)
            looks.since_review[cell] = since
            looks.until_review[cell] = until[which] - _LOOKS[look]
            fresh = tracker.recall(going, np.full(len(going), RETURNS_BEFORE))
            looks.fresh_recall[cell] = fresh[which]
            going = going[until < DAYS]
        plays = case == np.arange(2 * KINDS)[:, None]
        shares = (plays / np.maximum(plays.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        passed = shares[::2] @ after
        slowing = (1 - passed) / np.maximum(1 - shares[::2] @ before, 1e-6)
        lasting = Lasting(passed, shares[1::2] @ after, slowing)
        return cls((shares @ work).transpose(1, 0, 2) @ _spreading(), lasting, looks, shares)

    def following(self, kinds: Ints, recall: Floats) -> Floats:
        """[REVIEWS or SECONDS, days after]: what reviews of these cards on one day lead to."""
        passed = np.bincount(2 * kinds, recall, 2 * KINDS)
        failed = np.bincount(2 * kinds + 1, 1 - recall, 2 * KINDS)
        work: Floats = ((passed + failed) @ self.work.reshape(2 * KINDS, -1)).reshape(2, DAYS)
        return work

    def of_new_card(self, times: AnswerTimes) -> Floats:
        """As `following`, with its first day."""
        work = self.following(np.array([UNSEEN]), np.ones(1))
        work[SECONDS, 0] = times.new
        return work

    def before_exam(self, wanted: float) -> ExamProspects:
        if wanted not in self._prospects:
            looks = self._looks
            returns = (looks.since_review > FINAL_DAYS) & (looks.recall < wanted)
            gain = returns * np.maximum(looks.fresh_recall - looks.recall, 0)
            look = np.minimum(_LOOKS.searchsorted(np.arange(DAYS + 1)), len(_LOOKS) - 1)
            self._prospects[wanted] = ExamProspects(
                *(
                    (self._shares @ runs).T.reshape(-1, KINDS, 2)[look]
                    for runs in (returns, returns * looks.until_review, looks.recall, gain)
                )
            )
        return self._prospects[wanted]


class _FirstAsTold(ModelledStudent):
    passes: Bools | None = None

    def recall(self, cards: Ints, day: Day) -> Floats:
        return super().recall(cards, day) if self.passes is None else 1.0 * self.passes[cards]


def _recall_at_leads(tracker: CardTracker) -> Floats:
    each = np.arange(len(tracker.cards))
    return np.column_stack([tracker.recall(each, np.full(len(each), lead)) for lead in LEADS])


def _drawn(cards: Cards, kinds: Ints) -> tuple[Ints, Ints]:
    """For each run, its kind and outcome, and the card that plays it. An unseen card "passes"."""
    cases = []
    drawn = []
    for kind in np.unique(kinds[~cards.suspended]).tolist():
        of_kind = np.flatnonzero((kinds == kind) & ~cards.suspended)
        runs, outcomes = (_UNSEEN_RUNS, [0]) if kind == UNSEEN else (_RUNS, [0, 1])
        for outcome in outcomes:
            cases.append(np.full(runs, 2 * kind + outcome))
            drawn.append(of_kind[np.arange(runs) * len(of_kind) // runs])
    return np.concatenate(cases), np.concatenate(drawn)


def _spreading() -> Floats:
    """[day simulated, day counted]. It stands for the choice of day, and drops the first review."""
    days = np.arange(DAYS)
    near = (abs(days - days[:, None]) <= np.rint(_SPREAD * days[:, None])) & (days > 0)
    shares: Floats = near / (2 * np.rint(_SPREAD * days[:, None]) + 1)
    return shares
