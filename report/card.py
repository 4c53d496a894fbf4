"""Why this interval? One card's forgetting curve, and each step to its four intervals."""

from __future__ import annotations

from datetime import date

import numpy as np

from ..collection.answering import Decision
from ..scheduler.grades import BUTTONS
from ..scheduler.intervals.limits import LIMIT_NAMES, Limits
from ..scheduler.model import Model
from ..scheduler.table import Floats
from .blocks import Block, chart, counted, note, series, table, verdict


def explain(decision: Decision, model: Model) -> list[Block]:
    if decision.now.last_rows[0] >= 0:
        chance = model.recall(decision.history, decision.now)[0]
        since = counted(int(decision.now.state.gap[0]), "day")
        opening = [
            verdict(
                f"Your chance of recalling this card now is {chance:.0%}, {since} after "
                "its last answer."
            ),
            _curve(decision, model),
        ]
    elif days := int(decision.now.state.interval[0]):
        interval = counted(days, "day")
        opening = [
            verdict(
                "The log does not hold this card's past, so it starts from its interval "
                f"of {interval}."
            )
        ]
    else:
        opening = [verdict("This card is new, so it has no forgetting curve yet.")]
    return [*opening, *_steps(decision, model)]


def _steps(decision: Decision, model: Model) -> list[Block]:
    plan, today = decision.intervals, int(decision.now.state.day[0])
    rails = Limits.around(decision.now.state, decision.card.maximum).binding(plan.wanted)[0]
    if not model.policy.aims_at_retention:
        output = "The classic network's interval"
        factor = "Classic learns your grade factors in training, so they do not multiply here."
    else:
        output = f"Days until recall falls to {decision.card.retention[0]:.0%}"
        factor = (
            "The expected factor averages your grade factors over the grade you are "
            "likely to give next."
        )
    return [
        table(
            ["If you answer now", *(button.title() for button in BUTTONS)],
            [
                ["Grade", *map(str, model.settings.button_grades)],
                [f"1. {output}", *map(_days, plan.network_days[0])],
                ["2. Expected factor", *(f"× {value:.2f}" for value in plan.factor[0])],
                ["Days with the factor", *map(_days, plan.wanted[0])],
                ["3. Guard rail that applies", *(LIMIT_NAMES[rail] for rail in rails)],
                ["Days within the rails", *(f"{days:,}" for days in plan.days[0])],
                [
                    "4. IntervalRecord of day",
                    *(f"{a - b:+,}" for a, b in zip(decision.days, plan.days[0], strict=True)),
                ],
                ["Interval in days", *(f"{days:,}" for days in decision.days)],
                ["Due on", *(str(date.fromordinal(today + days)) for days in decision.days)],
            ],
        ),
        note(
            f"{factor} The choice of day evens out your load and respects easy days, siblings and "
            "days off. Where a button shows a learning step, that step comes first."
        ),
    ]


def _curve(decision: Decision, model: Model) -> Block:
    history, last, today = decision.history, decision.now.last_rows, model.today()
    rows = np.arange(history.start_of(last)[0], last[0] + 1)
    answers, network = history.answers[rows], model.predictor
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


def _days(days: float) -> str:
    return f"{days:,.1f}" if days < 100 else f"{days:,.0f}"
