"""The coming year within a person's minutes at a few desired retentions, and the one to choose.

A lower retention frees time for new cards, and a higher one keeps more of the old ones.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import Progress, no_progress, part_of
from ..history.days import midnight_of
from ..intervals.rule import RULE
from ..settings import Exam
from ..table import Floats
from .capacity import YEAR
from .exam_outlook import NEAR_ENOUGH, ExamOutlook, recall_on_day
from .plan import Plan, Wishes, plan
from .repeats import UNSEEN
from .situation import Situation

RETENTIONS = (0.8, 0.85, 0.9, 0.95)  # under 80%, some models of memory never settle
_EXAM_IS_NEAR = RULE.exam_windows[-1]  # days, in which its cards come back for it anyway
_WORTHWHILE = 1.02  # times the worth
_PRICE_OF_TIME = (
    0.04  # as a power: twice the minutes must give 3% more cards, even if they are spare
)
_LATELY = 30  # days
_MOSTLY_USED = 0.8  # of the minutes


@dataclass(frozen=True)
class Year:
    retention: float | None  # None is for the decks' own, where they differ or there is none
    new_cards: float  # on a mean day of study, for as long as they last
    minutes: float  # on a mean day of study
    known: float  # cards that would be recalled at its end
    keeps_up: bool
    runs_out_after: int | None  # days, if the unseen cards do not last the year
    has_time_over: bool
    exams: list[ExamOutlook]

    @property
    def worth(self) -> float:
        return float(self.known / max(self.minutes, 1) ** _PRICE_OF_TIME)


@dataclass(frozen=True)
class RetentionChoice:
    years: list[Year]
    own: Year
    best: Year  # over the year, whatever the exams
    recommended: Year
    added: float  # the cards that the person is expected to add a day

    @classmethod
    def of(
        cls, situation: Situation, wishes: Wishes, progress: Progress = no_progress
    ) -> RetentionChoice:
        """`wishes` must have minutes. Dates stay as they are, whatever it would reschedule."""
        added = _added_a_day(situation)
        nothing = np.zeros(len(situation.cards), bool)
        wishes = replace(wishes, rescheduled=nothing, days=YEAR, added=added)
        own = own_retention(situation)
        others = [it for it in RETENTIONS if it != own and situation.model.policy.aims_at_retention]
        years = [
            _year(
                situation.at_retention(tried),
                wishes,
                tried or own,
                part_of(progress, k, len(others) + 1),
            )
            for k, tried in enumerate([None, *others])
        ]
        mine = years[0]
        best = _best(mine, years)
        safe = [year for year in years if not _costs_an_exam(year, mine)]
        recommended = _best(mine, safe) or best
        if near_exam(situation, mine) and _is_advisable(mine):
            recommended = mine
        years.sort(key=lambda year: year.retention or 0)
        return cls(years, mine, best or mine, recommended or mine, float(added.sum()))


def own_retention(situation: Situation) -> float | None:
    if not situation.model.policy.aims_at_retention:
        return None
    in_use = np.unique(situation.cards.retention[situation.is_ours & ~situation.cards.suspended])
    if not len(in_use):
        return situation.model.settings.desired_retention
    return float(in_use[0]) if len(in_use) == 1 else None


def near_exam(situation: Situation, year: Year) -> Exam | None:
    """The last of those that are too near for a change to pay."""
    last_day = situation.today + _EXAM_IS_NEAR
    near = [it.exam for it in year.exams if it.cards and it.exam.date.toordinal() <= last_day]
    return near[-1] if near else None


def _is_advisable(year: Year) -> bool:
    return year.retention is None or year.retention >= RETENTIONS[0]


def _best(own: Year, years: list[Year]) -> Year | None:
    """The one that ends with the most cards known, if that is worth a change."""
    years = list(filter(_is_advisable, years))
    if not (fitting := [year for year in years if year.keeps_up]):
        return min(years, key=lambda year: year.retention or 1, default=None)
    best = max(fitting, key=lambda year: year.worth)
    return own if own in fitting and best.worth <= _WORTHWHILE * own.worth else best


def _costs_an_exam(year: Year, own: Year) -> bool:
    return any(
        tried.falls_short and tried.recall < now.recall - NEAR_ENOUGH
        for tried, now in zip(year.exams, own.exams, strict=True)
    )


def _year(
    situation: Situation, wishes: Wishes, retention: float | None, progress: Progress
) -> Year:
    made = plan(situation, wishes, progress)
    is_study_day = np.append(True, made.capacity[1:YEAR] > 0)
    started = made.new_cards[:YEAR]
    runs_out = started.sum() >= situation.is_unseen.sum() and not np.any(wishes.added)
    lasting = int(np.flatnonzero(started).max(initial=-1)) + 1 if runs_out else YEAR
    return Year(
        retention=retention,
        new_cards=float(started.sum() / max(is_study_day[:lasting].sum(), 1)),
        minutes=float(made.minutes[:YEAR].sum() / is_study_day.sum()),
        known=_known(situation, made),
        keeps_up=made.caught_up is not None,
        runs_out_after=lasting if runs_out else None,
        has_time_over=bool(made.minutes[:YEAR].sum() < _MOSTLY_USED * made.capacity[:YEAR].sum()),
        exams=made.exams,
    )


def _known(situation: Situation, made: Plan) -> float:
    seen = np.flatnonzero(situation.is_seen)
    after_review = (
        situation.repeats().before_exam(0).recall
    )  # for an aim of 0, no card is brought back
    waits = np.maximum(made.due[seen] - situation.today, 0)
    of_seen = recall_on_day(situation, seen, waits, YEAR, after_review).sum()
    of_new = made.new_cards[:YEAR] @ after_review[YEAR:0:-1, UNSEEN, 0]
    return float(of_seen + of_new)


def _added_a_day(situation: Situation) -> Floats:
    """By deck, the cards that were both made and begun lately. An imported deck is mostly older."""
    cards = situation.cards
    begun = cards[situation.is_seen]
    today = situation.today
    is_recent = (midnight_of(today - _LATELY) <= begun.id) & (begun.id < midnight_of(today))
    return situation.decks.count(begun.deck[is_recent]) / _LATELY
