"""Why this interval? One card's forgetting curve, and each step to its four intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

from ..collection.answering import Decision
from ..scheduler.grades import BUTTONS, EASY, GOOD
from ..scheduler.intervals.calibrated_rule import Working
from ..scheduler.model import Model
from ..scheduler.table import Floats
from .blocks import Block, chance, chart, in_days, note, paragraph, percent, series, table, verdict
from .card_reason import reason, step_reason


def explain(decision: Decision, model: Model, steps: Sequence[str | None]) -> list[Block]:
    """`steps` has the label of each button that Anki makes a step, and None for the others."""
    recall = _recall_when_due(decision, model)
    about_step = []
    if (step := steps[GOOD]) and decision.step_check is not None and not _is_preview(steps):
        about_step = [paragraph(step_reason(decision, decision.step_check, step))]
        if decision.skips_steps:
            steps = [None if button == GOOD else label for button, label in enumerate(steps)]
    blocks = [verdict(_result(decision, recall[GOOD], steps)), *about_step]
    if not steps[GOOD]:
        blocks += map(paragraph, reason(decision, model.policy, recall[GOOD]))
    blocks += [note(_standing(decision, model)), *_working(decision, recall, steps)]
    return [*blocks, _curve(decision, model)] if decision.now.last_rows[0] >= 0 else blocks


def _recall_when_due(decision: Decision, model: Model) -> Floats:
    """After each button, on the day that it shows."""
    each = np.zeros(len(BUTTONS), np.int64)
    network = model.predictor
    memory = network.remember(decision.history, decision.now.last_rows, model.trends)[each]
    after = network.answer(memory, decision.now.state[each], model.policy.grades, model.trends)
    return network.recall(after, np.array(decision.days))


def _is_preview(steps: Sequence[str | None]) -> bool:
    """Anywhere else, Easy leads to a review."""
    return steps[EASY] is not None


def _result(decision: Decision, recall: float, steps: Sequence[str | None]) -> str:
    if _is_preview(steps):
        return "This deck only previews the card, so no answer here changes its interval."
    if step := steps[GOOD]:
        return f"Good gives {step}, because that is the card's next learning step."
    return (
        f"Good gives {in_days(decision.days[GOOD])}. "
        f"Your chance of recall on that day will be {chance(recall)}."
    )


def _standing(decision: Decision, model: Model) -> str:
    state = decision.now.state
    had = in_days(state.interval[0])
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
    now = model.recall(decision.history, decision.now)[0]
    since = f"{in_days(state.gap[0])} after its last answer"
    return f"{interval}. Your chance of recalling it now is {chance(now)}, {since}."


def _working(decision: Decision, recall: Floats, steps: Sequence[str | None]) -> list[Block]:
    intervals = decision.intervals
    today = decision.now.state.day[0]
    if (working := decision.outcome.working) is not None:
        rows = _calibrated_steps(decision, working)
    else:
        rows = {"The classic network's interval": _days(intervals.network_days[0])}
    uncut = intervals.uncut[0]
    rows["In whole days, within the limits"] = _whole(np.where(uncut, uncut, intervals.days[0]))
    if uncut.any():
        rows["Brought before the exam"] = _whole(intervals.days[0])
    rows["On the day chosen"] = [in_days(days) for days in decision.days]
    rows["Due on"] = [str(date.fromordinal(today + days)) for days in decision.days]
    rows["Your chance of recall on that day"] = [chance(share) for share in recall]

    def cells(title: str) -> Iterable[str]:
        for step, cell in zip(steps, rows[title], strict=True):
            yield cell if not step else step if title == "On the day chosen" else "–"

    header = ["If you answer now, in days", *(button.title() for button in BUTTONS)]
    return [
        table(header, ([title, *cells(title)] for title in rows)),
        note(
            "Each row goes on from the one above. The choice of day evens out your load, and "
            "respects easy days, siblings and days off."
            + (" A dash marks a learning step, which Anki sets." if any(steps) else "")
        ),
    ]


def _calibrated_steps(decision: Decision, working: Working) -> dict[str, list[str]]:
    """Without those that settings at their defaults, or an answer on time, leave out."""
    aim = percent(decision.card.retention[0])
    rows = {
        "The usual interval": _days(working.usual[0]),
        "Your chance of recall by then": [f"{share:.1%}" for share in working.recall[0]],
        "Adjusted to that chance": _days(working.corrected[0]),
        "Long intervals cut, short ones stretched": _days(working.tilted[0]),
        "Adjusted to your recall of all cards": _days(working.levelled[0]),
    }
    if not np.allclose(working.aimed, working.levelled):
        rows[f"Adjusted to your desired retention of {aim}"] = _days(working.aimed[0])
    early = " early review," if decision.outcome.limits.elapsed[0] < 1 else ""
    rows[f"Least and most growth,{early} buttons apart"] = _days(working.spaced[0])
    if not np.allclose(working.factored, working.spaced):
        rows["With your grade factors"] = _days(working.factored[0])
    return rows


def _days(days: Floats) -> list[str]:
    return [f"{value:,.1f}" if value < 10 else f"{value:,.0f}" for value in days]


def _whole(days: Floats) -> list[str]:
    return [f"{value:,}" for value in days]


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
