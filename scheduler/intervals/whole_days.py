"""Rounds four intervals to whole days, within their limits and apart from one another.

Good is settled first. Easy and Hard are then held to it, and Again to Hard.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..grades import AGAIN, EASY, GOOD, HARD
from ..table import Floats, Ints, within
from .facts import Grading
from .limits import Limits
from .rule import Rule


class WholeDays(NamedTuple):
    """[card, button]"""

    days: Ints
    shortest: Ints
    longest: Ints


def whole_days(
    rule: Rule, wanted: Floats, limits: Limits, grading: Grading, maximum: Ints
) -> WholeDays:
    days, shortest, longest = np.empty((3, *wanted.shape), np.int64)

    def settle(button: int, least: Floats | float, most: Floats) -> Ints:
        longest[:, button] = np.maximum(np.minimum(np.floor(most), maximum), 1)
        shortest[:, button] = within(np.ceil(least), 1, longest[:, button])
        rounded = np.rint(wanted[:, button])
        days[:, button] = within(rounded, shortest[:, button], longest[:, button])
        settled: Ints = days[:, button]
        return settled

    good = settle(GOOD, limits.good_least, limits.good_most)
    settle(EASY, *_easy_range(rule, good, limits, grading))
    hard = settle(HARD, *_hard_range(rule, good, limits, grading))
    below_hard = (1 - rule.least_gap) * hard
    settle(AGAIN, 1, np.minimum(below_hard, _most_on_failing(AGAIN, limits, grading)))
    return WholeDays(days, shortest, longest)


def nearest_hard(rule: Rule, good: Floats, limits: Limits) -> Floats:
    nearest: Floats = (1 - rule.least_gap) ** limits.apart * good
    return nearest


def _easy_range(rule: Rule, good: Ints, limits: Limits, grading: Grading) -> tuple[Floats, Floats]:
    least = np.maximum(np.ceil((1 + rule.least_gap) ** limits.apart * good), good + 1)
    most = np.maximum(rule.easy_range[1] * max(_against_good(EASY, grading), 1) * good, least + 1)
    return least, np.maximum(np.minimum(most, np.rint(limits.easy_most)), good)


def _hard_range(
    rule: Rule, good: Ints, limits: Limits, grading: Grading
) -> tuple[Floats | float, Floats]:
    most = np.maximum(nearest_hard(rule, good, limits), limits.hard_least)
    if not grading.passing[HARD]:
        return 1, np.minimum(most, _most_on_failing(HARD, limits, grading))
    furthest = (rule.hard_range[0] * min(_against_good(HARD, grading), 1)) ** limits.apart * good
    # Unless its factor is lowered, an early pass brings the card no nearer than it was.
    still_to_wait = min(grading.factors[HARD], 1) * (1 - limits.elapsed) * limits.earned
    return np.maximum(np.maximum(furthest, still_to_wait), limits.hard_least), most


def _most_on_failing(button: int, limits: Limits, grading: Grading) -> Floats:
    most = limits.lapse_most * _against_good(button, grading)
    capped: Floats = np.minimum(most, limits.lapse_ceiling)
    return capped


def _against_good(button: int, grading: Grading) -> float:
    """The limits have moved with Good's factor. This moves one with a button's own instead."""
    return float(grading.factors[button] / grading.factors[GOOD])
