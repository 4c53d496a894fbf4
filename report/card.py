"""Why this interval? One card's forgetting curve, and each step to its four intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from ..collection.answering import Decision
from ..scheduler.grades import BUTTONS, GOOD
from ..scheduler.intervals.calibrated_policy import usual_interval
from ..scheduler.intervals.limits import Limits
from ..scheduler.model import Model
from ..scheduler.settings import Settings
from ..scheduler.table import Floats
from .blocks import Block, chart, counted, note, series, table, verdict


def explain(decision: Decision, model: Model, steps: Sequence[str | None]) -> list[Block]:
    """`steps` has the label of each button that is a learning step, and None for the others."""
    limits = model.policy.limits(decision.now.state, decision.card)
    blocks = [verdict(_reason(decision, model, limits, steps)), note(_standing(decision, model))]
    blocks += _steps(decision, model, limits, steps)
    return [*blocks, _curve(decision, model)] if decision.now.last_rows[0] >= 0 else blocks


def _days(days: float) -> str:
    return counted(round(days), "day")


def _reason(decision: Decision, model: Model, limits: Limits, steps: Sequence[str | None]) -> str:
    state = decision.now.state
    aim = f"{100 * decision.card.retention[0]:g}%"
    if steps[GOOD] and state.in_review[0]:
        return "This deck only previews the card, so no answer here changes its interval."
    if steps[GOOD]:
        return f"Good gives {steps[GOOD]}, because that is the card's next learning step."
    days = decision.intervals.days[0, GOOD]
    had = int(state.interval[0])
    gap = int(state.gap[0])
    if uncut := decision.intervals.uncut[0, GOOD]:
        because = (
            f"with its usual {_days(uncut)} you would fall short of your aim on the day of an exam"
        )
    elif days >= decision.card.maximum[0]:
        because = f"the deck's maximum interval is {_days(days)}"
    elif not state.in_review[0] and days <= decision.card.steps[0, int(had > 0)]:
        because = "a card graduates with no less than its longest step"
    elif not state.in_review[0] and had:
        because = (
            f"you forgot this card at an interval of {_days(had)}, so it has to build up again"
        )
    elif state.in_review[0] and not gap:
        because = "you have already seen this card today, and a repeat adds nothing"
    elif limits.share[0] < 1:
        moved = "it was brought forward: " if decision.card.due[0] <= state.day[0] else ""
        passed = f"only {gap:,} of its {_days(had)} have passed"
        because = f"{moved}{passed}, so it earns just part of its growth"
    elif not model.policy.aims_at_retention:
        because = "that is what the classic network has learned to give from your grade factors"
    else:
        usual, recall = (column[GOOD] for column in _asked(decision, model, limits))
        chance = f"{recall:.0%}" if recall < 0.995 else "over 99%"
        because = (
            f"your chance of recall after the usual {_days(usual)} would be {chance}, "
            f"and you aim at {aim}"
        )
        network_days = decision.intervals.network_days[0, GOOD]
        factor = model.policy.factors[GOOD]
        if factor != 1:
            because += f". Your factor for Good then multiplies it by {factor:.2f}"
        elif had and days >= had > network_days:
            because += ". It gets no less, since a pass keeps what a card has earned"
        elif (network_days > usual) != (recall > decision.card.retention[0]):
            side = "lower" if network_days > usual else "higher"
            because += f". That is an aim for all your reviews together, and this card's is {side}"
    if state.in_review[0] and limits.held[0] < had:
        because += ". Its interval was set under settings that allowed longer ones"
    return f"Good gives {_days(decision.days[GOOD])}, because {because}."


def _standing(decision: Decision, model: Model) -> str:
    state = decision.now.state
    had = _days(int(state.interval[0]))
    if decision.now.last_rows[0] < 0:
        if state.interval[0]:
            return (
                f"The log does not hold this card's past, so it starts from its interval of {had}."
            )
        return "This card is new, so it has no interval or forgetting curve yet."
    if state.in_review[0]:
        interval = f"Its current interval is {had}"
    else:
        interval = (
            f"Its interval was {had} before the lapse"
            if state.interval[0]
            else "It has no interval yet"
        )
    if not state.gap[0]:
        return f"{interval}, and you last answered it today."
    chance = model.recall(decision.history, decision.now)[0]
    since = f"{_days(int(state.gap[0]))} after its last answer"
    return f"{interval}. Your chance of recalling it now is {chance:.0%}, {since}."


def _asked(decision: Decision, model: Model, limits: Limits) -> tuple[Floats, Floats]:
    """Each button's usual interval, and the chance of recall at its end."""
    each = np.zeros(len(BUTTONS), np.int64)
    grades = model.policy.grades
    network = model.predictor
    state = decision.now.state[each]
    memory = network.remember(decision.history, decision.now.last_rows[each], model.trends)
    usual = usual_interval(state, grades, limits.base[each])
    return usual, network.recall(network.answer(memory, state, grades, model.trends), usual)


def _steps(
    decision: Decision, model: Model, limits: Limits, steps: Sequence[str | None]
) -> list[Block]:
    intervals = decision.intervals
    factors = model.policy.factors
    today = decision.now.state.day[0]

    def row(title: str, cells: Iterable[str]) -> list[str]:
        return [title, *("–" if step else cell for step, cell in zip(steps, cells, strict=True))]

    def days(title: str, values: Floats) -> list[str]:
        return row(title, (f"{value:,.1f}" if value < 10 else f"{value:,.0f}" for value in values))

    if model.policy.aims_at_retention:
        usual, recall = _asked(decision, model, limits)
        settings = replace(model.settings, grade_factors=Settings.grade_factors)
        plain = replace(model, settings=settings).intervals(
            decision.card, decision.history, decision.now
        )
        rows = [
            days("1. The usual interval", usual),
            row("2. Your chance of recall by then", (f"{chance:.1%}" for chance in recall)),
            days(
                f"3. Corrected toward {100 * decision.card.retention[0]:g}%",
                intervals.network_days[0],
            ),
            days("4. With growth bounded and buttons apart", plain.wanted[0]),
            row("5. Your grade factor over its default", (f"× {factor:.2f}" for factor in factors)),
        ]
    else:
        rows = [days("The classic network's interval", intervals.network_days[0])]
    moved = (f"{change:+,}" if change else "0" for change in decision.days - intervals.days[0])
    rows += [
        row(
            "In whole days, "
            + ("before the exam" if intervals.uncut.any() else "within the limits"),
            (f"{whole:,}" for whole in intervals.days[0]),
        ),
        row("Choice of day", moved),
        ["Interval", *(step or _days(n) for step, n in zip(steps, decision.days, strict=True))],
        row("Due on", (str(date.fromordinal(today + n)) for n in decision.days)),
    ]
    return [
        table(["If you answer now, in days", *(button.title() for button in BUTTONS)], rows),
        note(
            (
                "Step 3 also leans to your own level, and favours strong cards a little. "
                if model.policy.aims_at_retention
                else ""
            )
            + "The choice of day evens out your load and respects easy days, siblings and days off."
            + (" A dash marks a learning step, which Anki sets." if any(steps) else "")
        ),
    ]


def _curve(decision: Decision, model: Model) -> Block:
    history = decision.history
    last = decision.now.last_rows
    today = model.today()
    rows = np.arange(history.start_of(last)[0], last[0] + 1)
    answers = history.answers[rows]
    network = model.predictor
    memory = network.remember(history, rows, model.trends)
    horizon = max(today, int(decision.card.due[0]))
    ends = np.append(answers.day[1:], horizon + max((horizon - answers.day[0]) // 10, 2))
    x: list[Floats] = []
    y: list[Floats] = []
    for k in np.flatnonzero(ends > answers.day):
        days = np.linspace(0, 1, 25) ** 2 * (ends[k] - answers.day[k])
        x.append(answers.day[k] + days)
        y.append(network.recall(memory[[k] * len(days)], days))
    at_answer = np.append(1.0, network.recall(memory[:-1], answers.gap[1:]))
    passed, failed = answers.is_test & [answers.passed, ~answers.passed]
    now = network.recall(memory[-1:], np.array([max(today - answers.day[-1], 0)]))
    return chart(
        "This card's forgetting curve",
        ("Date", "date"),
        ("Chance of recall", "percent"),
        series("Chance of recall", np.concatenate(x), np.concatenate(y), "line"),
        series("Forgotten", answers.day[failed], at_answer[failed], "points"),
        series("Recalled", answers.day[passed], at_answer[passed], "points"),
        series("Today", [today], now, "points"),
        series("Desired", [answers.day[0], ends[-1]], [decision.card.retention[0]] * 2, "dashed"),
    )
