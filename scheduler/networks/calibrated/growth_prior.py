"""The growth prior: imagined cards that keep intervals believable where the logs are silent.

Logs hold little evidence far from the intervals that were used, and a network fitted to them
alone lets a run of Good answers race to decades, or stall. So each batch also holds cards that
pass again and again, at growing gaps. They cost nothing while the curve crosses 90% between a
least and a most growth. Where real answers disagree, those outweigh them.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...grades import IDEAL_GRADE, LOWEST_PASS
from ...history.card_state import CardState
from ...history.trends import Trends
from ...table import Floats, Ints
from .inputs import Inputs
from .likelihood import Examples, Rows, Spans
from .recurrence import MEMBERS

PER_BATCH = 16
_ANSWERS = 10
_LEVEL = 0.9
_GRADES = [LOWEST_PASS, *[IDEAL_GRADE] * 6, IDEAL_GRADE + 1]
_GROWTH_PER_GRADE = 1.5
_LEAST_GROWTH_POWER = 0.35  # of the most growth
# A curve can level off just above 90%, which a test at one delay would hardly notice. So the
# ceiling is a whole power curve, tested at up to ten times the longest interval.
_CEILING_DECAY = 0.2
_CEILING_REACH = 10.0
# The longer the gap, the less the logs say, so an answer weighs more: once more for each 30 days.
_DAYS_PER_WEIGHT = 30
_HEAVIEST_GAP = 600


def most_growth(gap: Floats) -> Floats:
    """Under four times at first, three at 100 days, two at 1,000."""
    growth: Floats = 1 + 2.8 / (1 + gap / 60) ** 0.36
    return growth


def imagined_cards(
    day: Ints,
    deck: Ints,
    trends: Trends,
    random: np.random.Generator,
    *,
    weight: float,
    floor_until: float,
) -> Examples:
    """One card for each day and deck, in turn a test of the most and of the least growth.

    The least growth is asked only of gaps up to `floor_until` days.
    """
    gaps = _gaps(len(day), random)
    gap = gaps.ravel()
    reviews: Ints = (np.cumsum(gaps > 0, axis=1) - (gaps > 0)).ravel()
    card, position = np.divmod(np.arange(len(gap)), _ANSWERS)
    grade = random.choice(_GRADES, len(gap))
    state = replace(
        CardState.unseen(len(gap)),
        day=day[card],
        deck=deck[card],
        first=position == 0,
        gap=gap,
        reviews=reviews,
    )

    longest = np.maximum(gap * most_growth(gap), 10) * _GROWTH_PER_GRADE ** (grade - IDEAL_GRADE)
    beyond = _CEILING_REACH ** random.random(len(gap))
    ceiling = (1 + (_LEVEL ** (-1 / _CEILING_DECAY) - 1) * beyond) ** -_CEILING_DECAY
    shortest = gap * most_growth(gap) ** _LEAST_GROWTH_POWER
    is_ceiling = card % 2 == 0
    counts = is_ceiling | ((reviews >= 2) & (grade >= IDEAL_GRADE) & (gap <= floor_until))
    share = (
        counts * (1 + np.minimum(gap, _HEAVIEST_GAP) / _DAYS_PER_WEIGHT) / (PER_BATCH * _ANSWERS)
    )
    rows = Rows.of(
        Inputs.at(state, grade, trends),
        delay=np.where(is_ceiling, longest * beyond, shortest),
        lowest=np.where(is_ceiling, 0, _LEVEL),
        highest=np.where(is_ceiling, ceiling, 1),
        weight=np.outer(share, [weight] * MEMBERS),
    )
    return Examples(rows, Spans(np.flatnonzero(position == 0), np.full(len(day), _ANSWERS)))


def _gaps(count: int, random: np.random.Generator) -> Ints:
    """[card, position]: one or two answers on the first day, then reviews ever further apart."""
    gaps = np.zeros((count, _ANSWERS), np.int64)
    first_review = random.integers(1, 3, count)
    first_gap = np.rint(10 ** random.random(count))
    for position in range(1, _ANSWERS):
        last = gaps[:, position - 1]
        grown = np.ceil(last * most_growth(last) ** random.uniform(0.5, 1.2, count))
        gaps[:, position] = np.where(position == first_review, first_gap, np.minimum(grown, 10_000))
    return gaps
