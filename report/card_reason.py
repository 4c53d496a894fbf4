"""The reason for a card's Good interval, in a student's words.

A cause is weighed by running the rule again without it. Its own step would not tell, as a later
bound can take back most of what it did.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..collection.answering import Decision
from ..scheduler.grades import GOOD
from ..scheduler.history.card_state import CardState
from ..scheduler.intervals.calibrated_rule import Working
from ..scheduler.intervals.due_day import fuzz_range
from ..scheduler.intervals.policy import Policy
from ..scheduler.settings import Settings
from .blocks import chance, in_days, percent

_WORTH_NAMING = math.log(1.15)  # the least effect
_ABOUT_THE_SAME = math.log(1.05)
_LOWEST_ADVISED = 0.8  # desired retention
_ADVISED_DROP = 0.05
_KEEPS = "a card that you recall keeps the time that it has lasted"
_CAPPED = "MemAid limits how far an interval can grow in one review"


class Cause(NamedTuple):
    effect: float  # the logarithm of Good over what it would be without this
    clause: str


def reason(decision: Decision, policy: Policy) -> list[str]:
    """A paragraph, and perhaps another on what would change it."""
    working = decision.outcome.working
    paragraphs = []
    if sentence := _deciding_limit(decision):
        paragraphs.append(sentence)
    elif working is None:
        paragraphs.append(_classic(decision))
    else:
        paragraphs.append(_weighed(decision, policy, working))
        if decision.intervals.days[0, GOOD] < round(working.usual[0, GOOD]):
            paragraphs += _way_to_longer(decision, policy, working)
    paragraphs[0] += _afterwards(decision)
    return paragraphs


def _deciding_limit(decision: Decision) -> str | None:
    """Where one fact settles the interval, whatever the network says."""
    state = decision.now.state
    days = decision.intervals.days[0, GOOD]
    had = int(state.interval[0])
    if uncut := decision.intervals.uncut[0, GOOD]:
        return (
            f"It comes back before an exam. With its own {in_days(uncut)}, your chance of recall "
            "on the day of the exam would fall short of your aim."
        )
    if days >= decision.card.maximum[0]:
        return f"The deck's maximum interval is {in_days(days)}."
    if state.in_review[0]:
        if not state.gap[0]:
            return "You have already seen this card today, and a repeat adds nothing."
        if days <= decision.card.steps[0, -1] + 1 and days > had + 1:
            return "Good gives more than the relearning step that Again would lead to."
        return None
    if days <= decision.card.steps[0, int(had > 0)]:
        return "A card graduates with no less than its longest step."
    if had:
        return f"You forgot this card at an interval of {in_days(had)}, so it builds up again."
    return None


def _classic(decision: Decision) -> str:
    wanted = decision.intervals.network_days[0, GOOD]
    text = f"The classic network, which learns from your grade factors, gives {in_days(wanted)}."
    days = decision.intervals.days[0, GOOD]
    if days > max(round(wanted), 1):
        return f"{text} The card gets more, because {_KEEPS}."
    if days < round(wanted):
        early = decision.outcome.limits.elapsed[0] < 1
        return f"{text} The card gets less, because {_early(decision) if early else _CAPPED}."
    return text


def _early(decision: Decision) -> str:
    state = decision.now.state
    moved = "it was brought forward: " if decision.card.due[0] <= state.day[0] else ""
    passed = f"only {state.gap[0]:,} of its {in_days(state.interval[0])} have passed"
    return f"{moved}{passed}, so it earns just part of its growth"


def _weighed(decision: Decision, policy: Policy, working: Working) -> str:
    """The largest cause that moved it away from the usual interval, and the next of either way."""
    usual = working.usual[0, GOOD]
    days = decision.intervals.days[0, GOOD]
    opening = f"The usual interval {_occasion(decision.now.state)} would be {in_days(usual)}."
    sign = 1 if days > usual else -1
    side = "more" if days > usual else "less"
    causes = sorted(_causes(decision, policy, working), key=lambda cause: -sign * cause.effect)
    bound = _bound(working)
    if sign * causes[0].effect > 0:
        causes.append(bound)
    else:
        causes.insert(0, bound)
    main, *others = causes
    second = max(others, key=lambda cause: abs(cause.effect))
    if max(abs(main.effect), abs(second.effect)) < _WORTH_NAMING:
        return f"{opening} Nothing about this card, or in your settings, moves it far from that."
    if abs(math.log(days / usual)) < _ABOUT_THE_SAME:
        against = min(others, key=lambda cause: sign * cause.effect)
        return (
            f"{opening} This card gets about that. It would get {side} because {main.clause}, "
            f"but {against.clause}."
        )
    text = f"{opening} This card gets {side}, mainly because {main.clause}."
    if sign * second.effect > _WORTH_NAMING:
        text += f" Also, {second.clause}."
    elif sign * second.effect < -_WORTH_NAMING:
        text += f" It would get even {side}, but {second.clause}."
    return text


def _occasion(state: CardState) -> str:
    if not state.in_review[0]:
        return "for a new card"
    if state.gap[0] > state.interval[0]:
        return f"after a wait of {in_days(state.gap[0])}"
    return f"after one of {in_days(state.interval[0])}"


def _causes(decision: Decision, policy: Policy, working: Working) -> list[Cause]:
    rule = policy.rule
    state = decision.now.state
    recall = working.recall[0, GOOD]
    retention = decision.card.retention[0]
    good = _good(decision, policy, working)

    def cause(without: float, *, longer: str, shorter: str) -> Cause:
        return Cause(math.log(good / without), longer if good > without else shorter)

    typical = working.with_columns(recall=np.full_like(working.recall, rule.usual_retention))
    by_then = f"(a chance of {chance(recall)} by then, against {percent(rule.usual_retention)})"
    no_level = replace(policy, network=replace(policy.network, level=1.0))
    default_factors = replace(policy.settings, grade_factors=Settings.grade_factors)
    aim = f"your desired retention of {percent(retention)}"
    causes = [
        cause(
            _good(decision, policy, typical),
            longer=f"you are likely to remember it for longer {by_then}",
            shorter=f"you are likely to forget it sooner {by_then}",
        ),
        cause(
            _good(decision, replace(policy, rule=replace(rule, tilt=0)), working),
            longer="short intervals are stretched, since they take most of your time",
            shorter="MemAid is careful with long intervals: a review keeps such a card safe for "
            "a long time, so it is the cheapest way to know more",
        ),
        cause(
            _good(decision, no_level, working),
            longer="you recall your cards as a whole better than is typical, so all your "
            "intervals are lengthened",
            shorter="you forget your cards as a whole more than is typical, so all your intervals "
            "are shortened until that improves",
        ),
        cause(
            _good(decision, policy, working, retention=rule.usual_retention),
            longer=f"{aim} is below the usual {percent(rule.usual_retention)}",
            shorter=f"{aim} is above the usual {percent(rule.usual_retention)}",
        ),
        cause(
            _good(decision, replace(policy, settings=default_factors), working),
            longer="you have raised Good's grade factor",
            shorter="you have lowered Good's grade factor",
        ),
    ]
    if decision.outcome.limits.elapsed[0] < 1:
        causes.append(
            cause(
                _good(decision, policy, working, gap=int(state.interval[0])),
                longer="an early review keeps the interval that the card has",
                shorter=_early(decision),
            )
        )
    return causes


def _bound(working: Working) -> Cause:
    effect = math.log(working.bounded[0] / working.aimed[0, GOOD])
    return Cause(effect, _KEEPS if effect > 0 else _CAPPED)


def _way_to_longer(decision: Decision, policy: Policy, working: Working) -> list[str]:
    retention = decision.card.retention[0]
    if policy.grading.factors[GOOD] < 1 or retention <= _LOWEST_ADVISED:
        return ["For longer intervals, raise Good's grade factor in MemAid's Settings."]
    lower = max(retention - _ADVISED_DROP, _LOWEST_ADVISED)
    days = round(_good(decision, policy, working, retention=lower))
    if days <= max(decision.intervals.days[0, GOOD], decision.days[GOOD]):
        return []
    days = min(days, decision.card.maximum[0])
    return [
        f"For longer intervals, lower your desired retention. At {percent(lower)} this card would "
        f"get about {in_days(days)}. You would review less, and forget more."
    ]


def _afterwards(decision: Decision) -> str:
    state = decision.now.state
    days = int(decision.intervals.days[0, GOOD])
    text = ""
    if state.in_review[0] and decision.outcome.limits.earned[0] < state.interval[0]:
        text += " Its last interval was set under settings that allowed longer ones."
    earliest, latest = fuzz_range(days)
    if not (earliest <= decision.days[GOOD] <= latest or decision.intervals.uncut[0, GOOD]):
        text += f" Your days off then move it from {days:,} to {in_days(decision.days[GOOD])}."
    return text


def _good(
    decision: Decision,
    policy: Policy,
    working: Working,
    *,
    retention: float | None = None,
    gap: int | None = None,
) -> float:
    """Good's days before rounding, given the chances of recall in `working`."""
    card = decision.card
    state = decision.now.state
    if retention is not None:
        card = card.with_columns(retention=np.array([retention]))
    if gap is not None:
        state = state.with_columns(gap=np.array([gap]))
    outcome = policy.follow_rule(state, card, lambda _: working.recall)
    return float(outcome.intervals.wanted[0, GOOD])
