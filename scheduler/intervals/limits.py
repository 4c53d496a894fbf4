"""The limits that keep intervals believable whatever a network says, by the card's state."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..table import Floats, Ints, Table
from .facts import Facts
from .rule import Rule

LEARNING_STEP, RELEARNING_STEP, AGAIN_STEP = range(3)  # the columns of `Facts.steps`


@dataclass(frozen=True, eq=False)
class Limits(Table):
    """In days, one row per card."""

    earned: Floats  # a review card's interval, less any tightening of the settings since it was set
    base: Floats  # what a pass builds on: that, or the time survived if it is longer
    elapsed: Floats  # the share of `earned` that has passed; 1 if due, or not in review
    apart: Floats  # the power of the usual ratios between buttons that applies, 0 to 1
    good_least: Floats
    good_most: Floats
    easy_most: Floats
    hard_least: Ints  # a review card's passes must not fall short of Again's learning step
    lapse_most: Floats  # for a failing button, before its factor
    lapse_ceiling: Floats  # the same, whatever its factor


def limits_of(rule: Rule, facts: Facts, scale: Floats) -> Limits:
    """`scale` is how far the settings move the limits, so that no limit blocks a setting."""
    if facts.in_review.all():
        return _in_review(rule, facts, scale)
    has_interval = facts.interval > 0
    if not has_interval.any():
        return _learning(rule, facts, scale)
    limits = _relearning(rule, facts, scale)
    for rows, of_state in ((facts.in_review, _in_review), (~has_interval, _learning)):
        if rows.any():
            limits.put(rows, of_state(rule, facts[rows], scale[rows]))
    return limits


def time_survived(rule: Rule, facts: Facts) -> Floats:
    """The days since the last answer, where time past the interval counts ever less."""
    due = facts.interval + rule.overdue_days
    overdue = due * np.log1p(np.maximum(facts.gap - facts.interval, 0) / due)
    survived: Floats = np.minimum(facts.gap, facts.interval) + overdue
    return survived


def _in_review(rule: Rule, facts: Facts, scale: Floats) -> Limits:
    """Good keeps what the card has earned, and on time adds at least a day. An early one may add
    only the share of the most growth that has elapsed, so a repeat on the same day adds nothing."""
    earned = facts.interval * facts.tightening
    base = np.maximum(earned, time_survived(rule, facts))
    elapsed = np.minimum(facts.gap / np.maximum(earned, 1), 1)
    lengthens = (facts.gap >= facts.interval) & (facts.tightening == 1)
    step = facts.steps[:, AGAIN_STEP]
    good_least = np.maximum(np.rint(earned + lengthens), step + 1)
    good_most = earned + elapsed * (_most_grown(rule, base, scale) - earned)
    return Limits(
        earned=earned,
        base=base,
        elapsed=elapsed,
        apart=np.minimum(elapsed / rule.fully_apart, 1),
        good_least=good_least,
        good_most=np.maximum(np.floor(good_most), good_least),
        easy_most=_above_step(np.where(facts.gap == 0, earned, np.inf), good_least, step),
        hard_least=step,
        lapse_most=scale * rule.lapse_share * facts.interval,
        lapse_ceiling=np.floor(rule.lapse_ceiling * facts.interval),
    )


def _learning(rule: Rule, facts: Facts, scale: Floats) -> Limits:
    """With no interval yet, a failing button counts as forgetting the longest first one."""
    forgotten = np.full(len(facts), rule.longest_first)
    return _graduating(rule, facts, scale, facts.steps[:, LEARNING_STEP], forgotten)


def _relearning(rule: Rule, facts: Facts, scale: Floats) -> Limits:
    """After a lapse a card gets less than it forgot, unless it has since survived that long."""
    step = facts.steps[:, RELEARNING_STEP]
    limits = _graduating(rule, facts, scale, step, facts.interval)
    good_most = np.minimum(limits.lapse_most, (1 - rule.least_gap) * limits.lapse_ceiling)
    easy_most = np.maximum(limits.lapse_ceiling, limits.base / rule.lapse_ceiling)
    easy_most[limits.base >= facts.interval] = np.inf
    return limits.with_columns(
        good_most=np.maximum(np.floor(good_most), limits.good_least),
        easy_most=_above_step(easy_most, limits.good_least, step),
    )


def _graduating(rule: Rule, facts: Facts, scale: Floats, step: Ints, forgotten: Floats) -> Limits:
    """A card graduates with no less than it has survived, or than its longest step."""
    survived = time_survived(rule, facts)
    good_least = np.maximum(np.rint(survived * np.minimum(scale, 1)), np.maximum(step, 1))
    return Limits(
        earned=np.zeros(len(facts)),
        base=survived,
        elapsed=np.ones(len(facts)),
        apart=np.ones(len(facts)),
        good_least=good_least,
        good_most=np.maximum(np.floor(_most_grown(rule, survived, scale)), good_least),
        easy_most=np.full(len(facts), np.inf),
        hard_least=np.zeros(len(facts), np.int64),
        lapse_most=scale * rule.lapse_share * forgotten,
        lapse_ceiling=np.floor(rule.lapse_ceiling * forgotten),
    )


def _most_grown(rule: Rule, base: Floats, scale: Floats) -> Floats:
    most: Floats = scale * np.maximum(rule.most_growth * base, rule.longest_first)
    return most


def _above_step(easy_most: Floats, good_least: Floats, step: Ints) -> Floats:
    """Where a step of days has raised Good, Easy still needs room above it."""
    return np.where(step > 0, np.maximum(easy_most, good_least + 1), easy_most)
