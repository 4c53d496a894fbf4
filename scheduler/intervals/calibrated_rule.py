"""The steps from the calibrated network's chances of recall to four intervals.

Real forgetting curves are flat near 90%, so the day on which one crosses the desired retention
swings widely with a point of recall. The network is therefore asked only about a usual interval,
of a kind that the logs know, and its answer moves that along the standard curve.

Days are [card, button] unless a function is for Good alone.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..grades import EASY, GOOD, HARD
from ..table import Floats, Table, within
from .facts import Facts, Grading
from .limits import Limits
from .rule import Rule
from .standard_curve import delay_ratio
from .whole_days import nearest_hard

_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Working(Table):
    """The days after each step, [card, button]."""

    usual: Floats
    recall: Floats  # not days: the network's chance of recall after the usual interval
    corrected: Floats
    tilted: Floats
    levelled: Floats
    aimed: Floats
    bounded: Floats  # [card]: Good, as if the card were due
    spaced: Floats
    factored: Floats


def work_out(
    rule: Rule,
    facts: Facts,
    limits: Limits,
    grading: Grading,
    *,
    level: float,
    recall_after: Callable[[Floats], Floats],
) -> Working:
    """`recall_after` gives the chance of recall so many days after each button."""
    usual = usual_intervals(rule, facts, limits, grading)
    recall = recall_after(usual)
    corrected = usual * correction(rule, recall, rule.recall_power)
    tilted = tilt(rule, corrected)
    levelled = level * tilted
    aimed = levelled * retention_effect(rule, facts.retention, rule.retention_power)[:, None]
    bounded = bound_softly(rule, aimed[:, GOOD], facts, limits, grading)
    spaced = space_around(rule, credit_elapsed(bounded, limits), aimed, limits, grading)
    factored = apply_factors(spaced, bounded, limits, grading)
    return Working(usual, recall, corrected, tilted, levelled, aimed, bounded, spaced, factored)


def usual_intervals(rule: Rule, facts: Facts, limits: Limits, grading: Grading) -> Floats:
    """A pass multiplies the base by a growth that fades. A failure starts afresh."""
    growth = 1 + rule.growth / (1 + limits.base / rule.growth_days) ** rule.growth_fade
    grown = limits.base * growth
    fresh = np.where(facts.interval > 0, facts.interval**rule.lapse_power, rule.first_days)
    passed = np.where(facts.in_review, grown, np.maximum(grown, fresh))
    by_grade = np.array([1, 1, 1, rule.usual_hard, 1, rule.usual_easy])[grading.grades]
    usual: Floats = np.where(grading.passing, passed[:, None], fresh[:, None]) * by_grade
    return usual


def correction(rule: Rule, recall: Floats, power: float) -> Floats:
    """Under 1 if `recall` is below the usual retention, and over 1 if it is above."""
    ratio = delay_ratio(recall=within(recall, *rule.recall_range), desired=rule.usual_retention)
    return ratio**power


def tilt(rule: Rule, days: Floats) -> Floats:
    """Lengthens short intervals and shortens long ones. A review protects a strong card for much
    longer than a weak one, so this keeps as much in less time."""
    tilted: Floats = days * (days / rule.tilt_days) ** -rule.tilt
    return tilted


def retention_effect(rule: Rule, retention: Floats, power: float) -> Floats:
    """Under 1 if the desired retention is above the usual one, and over 1 if it is below."""
    return delay_ratio(recall=rule.usual_retention, desired=retention) ** power


def bound_softly(
    rule: Rule, good: Floats, facts: Facts, limits: Limits, grading: Grading
) -> Floats:
    """Bends Good toward the base and toward its limit, so that cards beyond them still differ."""
    # The days that `credit_elapsed` and Good's factor would turn into its limit.
    room = limits.good_most - (1 - limits.elapsed) * limits.earned
    most = room / np.maximum(limits.elapsed * grading.factors[GOOD], _TINY)
    most = np.maximum(most, rule.least_bound)
    shift = np.minimum(
        retention_effect(rule, facts.retention, rule.bounds_power),
        retention_effect(rule, facts.retention, rule.lower_bound_power),
    )
    least = within(limits.base * shift, rule.least_bound, most)
    over_least = _soft_plus(np.log(good / least), rule.softness)
    over_most = _soft_plus(np.log(good / most), rule.softness)
    bounded: Floats = least * np.exp(over_least - over_most)
    return bounded


def credit_elapsed(good: Floats, limits: Limits) -> Floats:
    """An early review keeps the interval, and gains only the share of the growth that is due."""
    credited: Floats = (1 - limits.elapsed) * limits.earned + limits.elapsed * good
    return credited


def space_around(
    rule: Rule, good: Floats, aimed: Floats, limits: Limits, grading: Grading
) -> Floats:
    """Hard and Easy stand to `good` as they stood to Good before its bounds, within a range."""
    ratio = aimed / aimed[:, GOOD, None]
    spaced = aimed.copy()
    spaced[:, GOOD] = good
    spaced[:, EASY] = good * within(ratio[:, EASY], *rule.easy_range) ** limits.elapsed
    if grading.passing[HARD]:
        hard = good * within(ratio[:, HARD], *rule.hard_range)
        # Hard is a pass, so it keeps the interval where that is far enough from Good.
        least = np.minimum(limits.earned, nearest_hard(rule, good, limits))
        spaced[:, HARD] = np.maximum(hard, least)
    return spaced


def apply_factors(spaced: Floats, bounded: Floats, limits: Limits, grading: Grading) -> Floats:
    """At an early review, those of Good and Easy act only on what it gains."""
    factored: Floats = spaced * grading.factors
    factored[:, GOOD] = credit_elapsed(bounded * grading.factors[GOOD], limits)
    factored[:, EASY] = spaced[:, EASY] * grading.factors[EASY] ** limits.elapsed
    return factored


def _soft_plus(x: Floats, softness: float) -> Floats:
    """max(x, 0), with its corner rounded."""
    soft: Floats = (x + np.hypot(x, softness)) / 2
    return soft
