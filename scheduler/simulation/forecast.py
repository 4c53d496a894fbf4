"""What the coming year of study will cost, simulated from a person's real cards.

The calibrated network plays the person: it gives the chance of each recall. The person is
assumed to study every day but their days off, and to press the buttons as they have lately.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import Progress, no_progress
from ..history.answers import Answers, History
from ..history.cards import Cards
from ..intervals.due_day import days_in
from ..intervals.policy import Policy
from ..networks.calibrated.network import Calibrated
from ..table import Floats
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
    cards: int  # studied by then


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
    days: int = 365,
    most_cards: int = 2000,
    progress: Progress = no_progress,
) -> Forecast:
    """At most `most_cards` are drawn to stand for all."""
    random = np.random.default_rng(0)
    days_off = days_in(policy.settings.days_off)
    study_days = np.array([day for day in range(today, today + days) if day not in days_off], int)
    cards = cards[~cards.suspended]
    unseen = np.flatnonzero(cards.is_new)[: int(new_cards_a_day * len(study_days))]
    first_day = np.zeros(len(cards), np.int64)
    first_day[unseen] = study_days[
        (np.arange(len(unseen)) / max(new_cards_a_day, 1e-9)).astype(int)
    ]
    studied = np.concatenate([np.flatnonzero(~cards.is_new), unseen])
    drawn = np.sort(random.permutation(studied)[:most_cards])
    scale = len(studied) / max(len(drawn), 1)

    # All retentions run as one simulation, each on its own copy of the cards and their presets.
    copy, original = np.divmod(np.arange(len(retentions) * len(drawn)), max(len(drawn), 1))
    cards = cards[drawn[original]]
    first_day = first_day[drawn[original]]
    preset = np.unique(cards.preset, return_inverse=True)[1] * len(retentions) + copy
    note = np.arange(len(cards))
    cards = replace(cards, retention=np.array(retentions)[copy], preset=preset, note=note)
    student, simulator = modelled_study(
        policy, predictor, history, cards, today=today, random=random
    )

    reviews, minutes = np.zeros((2, len(retentions), days))
    chances = np.zeros(len(retentions))
    for day in study_days.tolist():
        progress((day - today) / days)
        done = simulator.study(day, new=np.flatnonzero(first_day == day))
        if len(done) and day >= today + _SETTLING_DAYS:
            chances += np.bincount(copy[done.card], student.chances * ~done.is_new, len(retentions))
        reviews[:, day - today] = np.bincount(copy[done.card], ~done.is_new, len(retentions))
        seconds = np.bincount(copy[done.card], student.seconds(done), len(retentions))
        minutes[:, day - today] = seconds / 60
    known = np.bincount(copy, student.recall(np.arange(len(cards)), today + days), len(retentions))
    settled = reviews[:, _SETTLING_DAYS:].sum(axis=1)
    recall = chances / np.where(settled > 0, settled, np.nan)
    return Forecast(reviews * scale, minutes * scale, recall, known * scale, len(studied))
