"""Brings a card back before an exam, if it would otherwise fall short on the day.

It comes once, in a window that ends on the eve, and the choice of day spreads it within that.
The interval that it would have had stays its own, so the exam costs it nothing afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..grades import BUTTONS, GOOD
from ..history.cards import Cards
from ..settings import Exam
from ..table import Bools, Floats, Ints
from .intervals import Intervals
from .rule import RULE

FINAL_DAYS = RULE.exam_windows[0]

Curve = Callable[[Floats], Floats]
"""Some cards' chances of recall, so many days after their answers."""


def window_length(recall: Curve, wanted: Floats) -> Ints:
    """The longest for which the memory, as it is, holds the recall wanted."""
    length = np.full(len(wanted), FINAL_DAYS)
    for days in RULE.exam_windows[1:]:
        length[recall(np.full(len(wanted), days)) >= wanted] = days
    return length


def sitting(cards: Cards, exams: Sequence[Exam]) -> Iterator[tuple[Exam, Bools]]:
    """Each exam, the earliest first, and the cards that it covers."""
    return ((exam, (cards.exams >> position & 1) == 1) for position, exam in enumerate(exams))


def before_exam(
    intervals: Intervals,
    curves: Sequence[Curve],
    *,
    remaining: Ints,
    wanted: Floats,
    seed: Ints,
    passing: Bools,
) -> Intervals:
    """`curves` are those after each button, and `remaining` the days until the exam."""
    eve = remaining[:, None] - 1
    buttons = np.arange(len(BUTTONS))
    short = np.column_stack([recall(remaining) < wanted for recall in curves])
    beyond = intervals.days > eve
    # To keep the order, a button is cut if one to its right is.
    cut = beyond & np.logical_or.accumulate((short & beyond & passing)[:, ::-1], axis=1)[:, ::-1]
    to_the_left = ~cut & (buttons < cut.argmax(axis=1)[:, None])
    first = np.maximum(remaining - window_length(curves[GOOD], wanted), 1)[:, None]
    first = np.maximum(first, np.max(intervals.days * to_the_left, axis=1, keepdims=True))
    longest = np.where(short & ~beyond, np.minimum(intervals.longest, eve), intervals.longest)
    return replace(
        intervals,
        days=np.where(cut, first + seed[:, None] % (eve + 1 - first), intervals.days),
        shortest=np.where(cut, first, intervals.shortest),
        longest=np.where(cut, eve, longest),
        uncut=intervals.days * cut,
    )
