"""Imagined cards that keep intervals believable where the logs are silent.

Logs hold little evidence far from the intervals that were used, and a network fitted to them
alone lets a run of Good answers race to decades, or stall. So each batch also holds *ladders*:
cards that pass again and again, at growing gaps. They cost nothing while the curve crosses 90%
between a least and a most growth. Where real answers disagree, those outweigh them.
"""

from __future__ import annotations

import numpy as np

from ..grades import IDEAL_GRADE, LOWEST_PASS
from ..history import Situation
from ..table import Floats, Ints
from ..trends import Trends
from .inputs import Inputs
from .likelihood import Lessons, Rows, Spans
from .recurrence import MEMBERS

PER_BATCH = 16
RUNGS = 10
_LEVEL = 0.9
_NEAR, _FAR = 30, 600
_LEAST_GROWTH = 1.4
_LONGEST_FLOOR = 365  # beyond this gap, growth may stall


def most_growth(gap: Floats) -> Floats:
    """Under four times at first, three at 100 days, two at 1,000."""
    growth: Floats = 1 + 2.8 / (1 + gap / 60) ** 0.36
    return growth


def ladders(
    day: Ints, deck: Ints, trends: Trends, weight: float, random: np.random.Generator
) -> Lessons:
    """One ladder for each day and deck, in turn a test of the most and of the least growth."""
    count = len(day)
    gap = np.zeros((count, RUNGS), np.int64)
    first_review = random.integers(1, 3, count)  # after one or two answers on the first day
    first_gap = np.exp(random.uniform(0, np.log(10), count))
    for rung in range(1, RUNGS):
        last = gap[:, rung - 1]
        grown = last * _LEAST_GROWTH * (most_growth(last) / _LEAST_GROWTH) ** random.random(count) ** 0.5
        gap[:, rung] = np.ceil(np.where(rung == first_review, first_gap - 0.5, grown))
    grade = random.choice([LOWEST_PASS, *[IDEAL_GRADE] * 6, IDEAL_GRADE + 1], gap.shape).ravel()

    reviews, none = (np.cumsum(gap > 0, axis=1) - (gap > 0)).ravel(), np.zeros(gap.size, np.int64)
    first, gap = np.arange(gap.size) % RUNGS == 0, gap.ravel()
    situation = Situation(day.repeat(RUNGS), deck.repeat(RUNGS), first, gap, gap, reviews, none, none)
    is_ceiling = np.arange(gap.size) // RUNGS % 2 == 0
    ceiling = np.maximum(gap * most_growth(gap), 10) * np.where(grade > IDEAL_GRADE, 1.5, 1)
    has_floor = (reviews >= 2) & (grade >= IDEAL_GRADE) & (gap <= _LONGEST_FLOOR)
    unseen = 1 + np.minimum(gap, _FAR) / _NEAR  # the longer the gap, the less the logs say
    rows = Rows.of(
        Inputs.at(situation, grade, trends),
        delay=np.where(is_ceiling, ceiling, gap * _LEAST_GROWTH),
        lowest=np.where(is_ceiling, 0, _LEVEL),
        highest=np.where(is_ceiling, _LEVEL, 1),
        weight=np.outer((is_ceiling | has_floor) * unseen, [weight / (PER_BATCH * RUNGS)] * MEMBERS),
    )
    return Lessons(rows, Spans(np.arange(count) * RUNGS, np.full(count, RUNGS)))
