"""The reason for a card's Good interval, in a student's words.

The rule is run with no cause at work, and then with one more each time, in the order of its steps.
The steps' own figures would not tell, as a later bound can take back most of what one did.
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
from ..scheduler.intervals.steps import StepCheck
from ..scheduler.settings import Settings
from ..scheduler.table import Floats
from .blocks import chance, in_days, percent

_WORTH_NAMING = math.log(1.1)  # the least effect
_ABOUT_THE_SAME = math.log(1.05)
_NEAR_THE_AIM = 0.03  # a card that falls further short of it is no reason for longer intervals
_LOWEST_ADVISED = 0.8  # desired retention
_ADVISED_DROP = 0.05


class Cause(NamedTuple):
    effect: float  # the logarithm of the factor by which it changes Good
    clause: str
    remark: str = ""  # a sentence to follow it


def reason(decision: Decision, policy: Policy, recall_when_due: float) -> list[str]:
    """A paragraph, and perhaps another on what would change it."""
    working = decision.outcome.working
    advice = []
    if limit := _deciding_limit(decision):
        sentences = [limit]
    elif working is None:
        sentences = [_lapse(decision), *_classic(decision)]
    else:
        is_sound = recall_when_due >= decision.card.retention[0] - _NEAR_THE_AIM
        causes = _causes(decision, policy, working, is_sound=is_sound)
        sentences = [_lapse(decision), *_weighed(decision, working, causes)]
        if is_sound and _side(decision.intervals.days[0, GOOD], working) < 0:
            advice = _way_to_longer(decision, policy, working)
    sentences += [_tightening(decision), _choice_of_day(decision, policy, working)]
    return [" ".join(filter(None, sentences)), *advice]


def step_reason(decision: Decision, check: StepCheck, step: str) -> str:
    """Why Good skips the step that Anki labels so, or does not."""
    days = int(check.days[0])
    when = "tomorrow" if days == 1 else f"in {in_days(days)}, the length of its longest step,"
    # Rounded down, or a chance just short of the aim would read as equal to it.
    recall = percent(math.floor(1000 * check.recall[0]) / 1000)
    expected = f"Without more steps, your chance of recall {when} would be {recall}"
    desired = f"your desired retention of {percent(decision.card.retention[0])}"
    if decision.skips_steps:
        return (
            f"The card graduates now, and skips its next step ({step.lstrip('<')}) and any after "
            f"it. {expected}, which meets {desired}. Again and Hard keep their steps."
        )
    if not check.lasts[0]:
        return f"The step is not skipped. {expected}, which is below {desired}."
    if check.short_for_exam[0]:
        return (
            "The step is not skipped. An exam is near, and without more steps your chance of "
            "recall on that day would fall short of your aim."
        )
    return (
        "The step is not skipped. An exam, your days off or the deck's maximum interval would "
        f"bring the card back in {in_days(decision.days[GOOD])}, which is less than its longest "
        f"step of {in_days(days)}."
    )


def _deciding_limit(decision: Decision) -> str | None:
    """Where one fact settles the interval, whatever the network says."""
    state = decision.now.state
    days = decision.intervals.days[0, GOOD]
    had = int(state.interval[0])
    if uncut := decision.intervals.uncut[0, GOOD]:
        if not decision.notes[GOOD].uncut:
            return (
                "It would come back before an exam, but those days are already full, and your "
                f"minutes come first. So it keeps its own {in_days(uncut)}."
            )
        return (
            f"It comes back before an exam. With its own {in_days(uncut)}, your chance of recall "
            "on the day of the exam would fall short of your aim."
        )
    if days >= decision.card.maximum[0]:
        return f"The deck's maximum interval is {in_days(days)}."
    if not state.in_review[0]:
        is_step = days <= decision.card.steps[0, int(had > 0)]
        return "A card graduates with no less than its longest step." if is_step else None
    if not state.gap[0]:
        return "You have already seen this card today, and a repeat adds nothing."
    if had + 1 < days <= decision.card.steps[0, -1] + 1:
        return "Good gives more than the relearning step that Again would lead to."
    return None


def _lapse(decision: Decision) -> str:
    state = decision.now.state
    if state.in_review[0] or not state.interval[0]:
        return ""
    forgot = f"You forgot this card at an interval of {in_days(state.interval[0])}"
    if state.gap[0] and decision.days[GOOD] >= state.interval[0]:
        return f"{forgot}, but it has lasted {in_days(state.gap[0])} since your last answer."
    return f"{forgot}, so it builds up again."


def _classic(decision: Decision) -> list[str]:
    wanted = max(round(decision.intervals.network_days[0, GOOD]), 1)
    days = decision.intervals.days[0, GOOD]
    gives = f"The classic network, which learns from your grade factors, gives {in_days(wanted)}."
    if days > wanted:
        return [gives, f"The card gets more, because {_lower_bound(decision)}."]
    if days < wanted:
        is_early = decision.outcome.limits.elapsed[0] < 1
        because = _early(decision) if is_early else _upper_bound(decision)
        return [gives, f"The card gets less, because {because}."]
    return [gives]


def _weighed(decision: Decision, working: Working, causes: list[Cause]) -> list[str]:
    """The largest cause that moved it away from the usual interval, and one more."""
    usual = in_days(max(working.usual[0, GOOD], 1))
    opening = f"The usual interval {_occasion(decision.now.state)} would be {usual}."
    sign = _side(decision.intervals.days[0, GOOD], working)
    if not sign:
        down = min(causes, key=lambda cause: cause.effect)
        up = max(causes, key=lambda cause: cause.effect)
        if min(-down.effect, up.effect) < _WORTH_NAMING:
            return [opening, "This card gets about that."]
        return [
            opening,
            "This card gets about that, as two things cancel out.",
            f"It gets less because {down.clause}, and more because {up.clause}.",
        ]

    side = "more" if sign > 0 else "less"
    bending = math.log(working.bounded[0] / working.aimed[0, GOOD])
    bound = Cause(bending, _lower_bound(decision) if bending > 0 else _upper_bound(decision))
    main, second, *_, against = sorted(causes, key=lambda cause: -sign * cause.effect)
    if sign * main.effect < _ABOUT_THE_SAME and sign * bound.effect > 0:
        return [opening, f"This card gets {side}, because {bound.clause}."]
    if sign * main.effect <= 0:
        return [
            opening,
            f"This card gets a little {side}, to come to whole days within the limits.",
        ]
    sentences = [opening, f"This card gets {side}, mainly because {main.clause}.", main.remark]
    if sign * second.effect > _WORTH_NAMING:
        return [*sentences, f"Also, {second.clause}.", second.remark]
    for cause in (against, bound):
        if sign * cause.effect < -_WORTH_NAMING:
            return [*sentences, f"It would get even {side}, but {cause.clause}."]
    return sentences


def _side(days: int, working: Working) -> int:
    """1 above the usual interval as it is shown, -1 below it, and 0 near it."""
    change = math.log(days / max(round(working.usual[0, GOOD]), 1))
    return 0 if abs(change) < _ABOUT_THE_SAME else int(np.sign(change))


def _occasion(state: CardState) -> str:
    if state.gap[0] > state.interval[0] * state.in_review[0]:
        return f"after a wait of {in_days(state.gap[0])}"
    if state.in_review[0]:
        return f"after one of {in_days(state.interval[0])}"
    return "after that" if state.interval[0] else "for a new card"


def _causes(decision: Decision, policy: Policy, working: Working, *, is_sound: bool) -> list[Cause]:
    rule = policy.rule
    state = decision.now.state
    usual = rule.usual_retention
    retention = decision.card.retention[0]
    on_time = int(max(state.gap[0], state.interval[0] * state.in_review[0]))
    default_factors = replace(policy.settings, grade_factors=Settings.grade_factors)
    no_factor = replace(policy, settings=default_factors)
    no_level = replace(no_factor, network=replace(policy.network, level=1.0))
    no_tilt = replace(no_level, rule=replace(rule, tilt=0))
    goods = [
        _good(decision, no_tilt, np.full_like(working.recall, usual), usual, on_time),
        _good(decision, no_tilt, working.recall, usual, on_time),
        _good(decision, no_level, working.recall, usual, on_time),
        _good(decision, no_factor, working.recall, usual, on_time),
        _good(decision, no_factor, working.recall, retention, on_time),
        _good(decision, policy, working.recall, retention, on_time),
        decision.intervals.wanted[0, GOOD],
    ]
    # With no cause at work it has the usual interval, unless a limit is already in the way.
    capped = min(math.log(goods[0] / working.usual[0, GOOD]), 0)
    card, tilt, level, aim, factor, early = np.diff(np.log(goods)).tolist()

    by_then = f"(your chance of recall by then would be {chance(working.recall[0, GOOD])})"
    worth_it = "A review keeps such a card safe for long, so it is the cheapest way to know more."
    desired = f"your desired retention of {percent(retention)}"
    return [
        Cause(capped, _upper_bound(decision)),
        Cause(card, f"you are likely to remember it for longer {by_then}")
        if card > 0
        else Cause(card, f"you are likely to forget it sooner {by_then}"),
        Cause(tilt, "MemAid stretches short intervals", "They take most of your time.")
        if tilt > 0
        else Cause(tilt, "MemAid lets long intervals grow slowly", worth_it if is_sound else ""),
        Cause(level, "you recall your cards as a whole very well")
        if level > 0
        else Cause(
            level,
            "you forget your cards as a whole more often than is typical",
            "All your intervals will lengthen as that improves.",
        ),
        Cause(aim, f"{desired} is {'below' if retention < usual else 'above'} {percent(usual)}"),
        Cause(factor, f"you have {'raised' if factor > 0 else 'lowered'} Good's grade factor"),
        Cause(early, "an early review keeps the interval" if early > 0 else _early(decision)),
    ]


def _early(decision: Decision) -> str:
    state = decision.now.state
    moved = " (it was brought forward)" if decision.card.due[0] <= state.day[0] else ""
    return f"only {state.gap[0]:,} of its {in_days(state.interval[0])} have passed{moved}"


def _lower_bound(decision: Decision) -> str:
    state = decision.now.state
    if state.in_review[0] and state.gap[0] == state.interval[0] < decision.days[GOOD]:
        return "Good on the due day always lengthens an interval"
    return "MemAid limits how short an interval can be when you have just recalled the card"


def _upper_bound(decision: Decision) -> str:
    state = decision.now.state
    if state.in_review[0]:
        return "MemAid limits how far an interval can grow in one review"
    return f"MemAid limits the first interval{' after a lapse' if state.interval[0] else ''}"


def _way_to_longer(decision: Decision, policy: Policy, working: Working) -> list[str]:
    retention = decision.card.retention[0]
    price = "You would review less, and forget more."
    if policy.grading.factors[GOOD] < 1 or retention <= _LOWEST_ADVISED:
        return [f"For longer intervals, raise Good's grade factor in MemAid's Settings. {price}"]
    lower = max(retention - _ADVISED_DROP, _LOWEST_ADVISED)
    days = round(_good(decision, policy, working.recall, lower, int(decision.now.state.gap[0])))
    days = min(days, decision.card.maximum[0])
    if days <= max(decision.intervals.days[0, GOOD], decision.days[GOOD]):
        return []
    return [
        f"For longer intervals, lower your desired retention. At {percent(lower)} this card would "
        f"get about {in_days(days)}. {price}"
    ]


def _tightening(decision: Decision) -> str:
    state = decision.now.state
    shrinks = max(decision.outcome.limits.earned[0], decision.days[GOOD]) < state.interval[0]
    if not (state.in_review[0] and shrinks):
        return ""
    return "It does not keep its interval, which was set under settings that allowed longer ones."


def _choice_of_day(decision: Decision, policy: Policy, working: Working | None) -> str:
    """Where that changes the picture."""
    days = int(decision.intervals.days[0, GOOD])
    chosen = decision.days[GOOD]
    if decision.intervals.uncut[0, GOOD]:
        return ""
    earliest, latest = fuzz_range(days)
    if not earliest <= chosen <= latest:
        cause = "Full days or days off" if policy.settings.minutes_per_day else "Your days off"
        return f"{cause} then move it from {days:,} to {in_days(chosen)}."
    if working is not None and _side(days, working) != _side(chosen, working):
        return f"Evening out your load then moves it from {days:,} to {in_days(chosen)}."
    return ""


def _good(decision: Decision, policy: Policy, recall: Floats, retention: float, gap: int) -> float:
    """Good's days before rounding, given each button's chance of recall at its usual interval."""
    card = decision.card.with_columns(retention=np.array([retention]))
    state = decision.now.state.with_columns(gap=np.array([gap]))
    return float(policy.follow_rule(state, card, lambda _: recall).intervals.wanted[0, GOOD])
