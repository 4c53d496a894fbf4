"""What the coming year of study will cost, simulated from a person's real cards.

The calibrated network plays the person: it gives the chance of each recall. The person is
assumed to study every day but their days off, up to Anki's daily limits, and to press the buttons
as they have lately.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import Answers, History
from ..history.cards import Cards
from ..history.decks import NO_LIMITS, Decks
from ..intervals.policy import Policy
from ..networks.calibrated.network import Calibrated
from ..table import Floats, Ints
from .course import Course, Studied
from .student import modelled_study

_SETTLING_DAYS = 30
_WITHIN_REACH = 0.025
_NEW_CARD_HABIT_DAYS = 30


@dataclass(frozen=True)
class Forecast:
    """Arrays have one row per desired retention."""

    reviews: Floats  # on each day; a card counts once a day, and not on its first
    minutes: Floats  # on each day, with steps and new cards
    recall: Floats  # at reviews, once the first month has worked off any backlog; NaN if none
    remembered: Floats  # cards that would be recalled on the last day
    cards: int  # studied by then, unless a review limit holds new cards back
    unseen: Ints  # the ids of the new ones among them
    study_days: Ints  # counted from today
    studied: Studied  # with what the daily limits did


def is_out_of_reach(*, desired: float, recall: float) -> bool:
    return abs(recall - desired) > _WITHIN_REACH


def recent_new_cards_a_day(answers: Answers, today: int) -> float:
    begun = answers.is_first_sight & (answers.day >= today - _NEW_CARD_HABIT_DAYS)
    return np.count_nonzero(begun) / min(
        max(today - int(answers.day.min(initial=today)), 1), _NEW_CARD_HABIT_DAYS
    )


def forecast(
    policy: Policy,
    predictor: Calibrated,
    history: History,
    cards: Cards,
    *,
    today: int,
    retentions: Sequence[float],
    new_cards_a_day: float,
    limits: Decks = NO_LIMITS,
    days: int = 365,
    most_cards: int = 2000,
    progress: Progress = no_progress,
) -> Forecast:
    """At most `most_cards` are drawn to stand for all."""
    whole = Course.of(
        cards,
        policy.settings,
        today=today,
        days=days,
        new_cards_a_day=new_cards_a_day,
        limits=limits,
    )
    course = whole.drawn(min(len(whole.cards), most_cards))
    copies = course.copies(np.array(retentions)[:, None])
    student, simulator = modelled_study(
        policy, predictor, history, copies, today=today, random=np.random.default_rng(0)
    )
    student.recall(np.arange(len(copies)), today)  # replays all logs at once, which is quicker
    limited = np.ones(len(retentions), bool)
    studied = course.study(student, simulator, limits_reviews=limited, progress=progress)
    settled = studied.reviews[:, _SETTLING_DAYS:].sum(axis=1)
    recalled = studied.recalled[:, _SETTLING_DAYS:].sum(axis=1)
    return Forecast(
        reviews=studied.reviews,
        minutes=studied.minutes,
        recall=recalled / np.where(settled > 0, settled, np.nan),
        remembered=studied.known,
        cards=len(whole.cards),
        unseen=whole.cards.id[whole.cards.is_new],
        study_days=np.array(whole.study_days, np.int64) - today,
        studied=studied,
    )
