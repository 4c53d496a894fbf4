"""Proposes the way back to Anki's scheduler."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import InputError, Progress, no_progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import CardsToday, LastAnswers
from ..scheduler.history.log import Snapshot
from ..scheduler.intervals.due_day import days_in
from ..scheduler.intervals.exams import sitting
from ..scheduler.intervals.workload import Workload
from ..scheduler.planning.hand_back import hand_back_days
from ..scheduler.planning.proposal import Proposal
from ..scheduler.settings import Exam, Settings
from .ankis_intervals import ankis_intervals
from .cards import read_cards
from .memaids_dates import Trial, memaids_dates
from .searches import Scope


@dataclass(frozen=True)
class HandBack:
    proposal: Proposal
    today: int
    period: int
    backlog: int  # cards that are spread over the period
    exams: list[Exam]  # those coming that cover any of the cards


def whole_history_settings(settings: Settings) -> Settings:
    """Cards and answers that MemAid now leaves out may still have had their dates from it."""
    return replace(settings, excluded_decks=(), ignore_history_before=None)


def hand_back(
    col: Collection,
    settings: Settings,
    history: History,
    snapshot: Snapshot,
    *,
    today: int,
    deck: int | None,
    trial: Trial,
    period: int,
    progress: Progress = no_progress,
) -> HandBack:
    """`history` is read with `whole_history_settings`."""
    cards = read_cards(col, settings, today, progress)  # all, since all add to the load
    if not (in_scope := Scope(deck).covers(col, cards)).any():
        raise InputError("There are no cards here to hand back.")
    now = CardsToday.of(cards, history, today)
    last = LastAnswers.of(cards, history, now)
    dates = memaids_dates(col, cards, last, snapshot, in_scope, trial)
    intervals = dates.earlier_interval.copy()
    if (answered := dates.is_ours & (dates.earlier_due == 0)).any():
        answers = history.answers[now.last_rows[answered]]
        intervals[answered] = ankis_intervals(col, cards[answered], answers, snapshot.log, progress)
    due, backlog = hand_back_days(
        cards,
        last.day,
        intervals,
        dates.earlier_due,
        chosen=dates.is_ours,
        workload=Workload(cards, today, days_in(settings.days_off)),
        period=period,
    )
    # A card that gets a day within the fuzz has the interval that leads to it.
    answered[backlog] = False
    last = last.with_columns(interval=np.where(answered, due - last.day, intervals))
    proposal = Proposal(cards, last, due, 0 * due, handed_back=dates.is_ours)
    exams = [exam for exam, covered in sitting(cards, settings.exams) if np.any(covered & in_scope)]
    return HandBack(proposal, today, period, len(backlog), exams)
