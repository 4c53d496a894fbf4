"""What should I do? The desired retention whose cost suits the time that the person gives."""

from __future__ import annotations

from ..scheduler.errors import Progress
from ..scheduler.simulation.forecast import is_out_of_reach
from ..scheduler.table import Floats
from .blocks import Block, counted, note, paragraph, percent, rough, verdict
from .outlook import Outlook
from .source import Source

_FEWEST_STUDY_DAYS = 7
_LEEWAY = 1.15  # about the forecast's error for steady learners: no reason to change anything
_WORTHWHILE_GAIN = 0.01  # in the share of cards remembered


def advice(source: Source, progress: Progress) -> list[Block]:
    habit = source.habit
    outlook = source.outlook(progress)
    if habit.study_days < _FEWEST_STUDY_DAYS or not outlook.year.cards:
        return [
            verdict("Keep your settings for now."),
            note(f"Advice takes {_FEWEST_STUDY_DAYS} days of study, and cards still in use."),
            *_backlog(outlook),
        ]
    costs = outlook.reviews
    budget = habit.reviews
    unit = "reviews"
    if habit.minutes is not None:
        costs = outlook.minutes
        budget = habit.minutes
        unit = "minutes"
    lately = f"You have been {'doing' if habit.minutes is None else 'studying'} "
    lately += f"{rough(budget)} {unit} a day, counting skipped days."
    aims = source.model.policy.aims_at_retention
    mine = outlook.mine
    best = suited_row(outlook, costs, budget)
    own, suited = (percent(outlook.retentions[row]) for row in (mine, best))

    too_dear = costs[best] > _LEEWAY * budget
    remedy = "start fewer new cards" if source.new_cards_a_day >= 1 else "suspend some cards"
    if not aims:
        lead = f"Plan for more time, or {remedy}." if too_dear else "Keep your settings."
    elif best == mine:
        lead = f"Keep your desired retention at {own}"
        lead += f", but plan for more time or {remedy}." if too_dear else "."
    elif best < mine:
        lead = f"Lower your desired retention from {own} to {suited}"
        lead += f", and {remedy}." if too_dear else "."
    else:
        lead = f"You have time to raise your desired retention from {own} to {suited}."

    reason = (
        f"{lately} With {_new_cards(source)}, {own if aims else 'the classic network'} will take "
        f"about {rough(costs[mine])} {unit}"
        f"{' once you have caught up' if outlook.catch_up_days else ''}."
    )
    if best != mine:
        before, after = outlook.year.remembered[[mine, best]] / outlook.year.cards
        reason += (
            f" {suited} will take about {rough(costs[best])}, and in a year you would remember "
            f"{after:.0%} of your cards instead of {before:.0%}."
        )
    return [verdict(lead), paragraph(reason), *_backlog(outlook), note(_where_to_set(source))]


def suited_row(outlook: Outlook, costs: Floats, budget: float) -> int:
    """The highest retention that fits the budget, where a change is worth making."""
    mine = outlook.mine
    year = outlook.year
    if costs[mine] > _LEEWAY * budget:
        if fitting := [row for row in range(mine) if costs[row] <= _LEEWAY * budget]:
            return fitting[-1]
        cheapest = int(costs[: mine + 1].argmin())
        return cheapest if costs[mine] > _LEEWAY * costs[cheapest] else mine

    if outlook.catch_up_days:
        return mine  # spare time goes to the backlog first

    def is_worth_raising_to(row: int) -> bool:
        desired = outlook.retentions[row]
        recall = year.recall[row]
        falls_short = recall < desired and is_out_of_reach(desired=desired, recall=recall)
        gain = (year.remembered[row] - year.remembered[mine]) / year.cards
        return bool(costs[row] <= budget and gain >= _WORTHWHILE_GAIN and not falls_short)

    return max(filter(is_worth_raising_to, range(mine + 1, len(costs))), default=mine)


def _new_cards(source: Source) -> str:
    count = source.new_cards_a_day
    if not count:
        return "no new cards"
    if count == 1:
        return "1 new card a day"
    return f"{rough(count).removesuffix('.0')} new cards a day"


def _backlog(outlook: Outlook) -> list[Block]:
    if not outlook.catch_up_days:
        return []
    return [
        paragraph(
            f"First catch up on {counted(outlook.overdue, 'overdue card')}. "
            "If that is too much at once, give your minutes a day in Tools → MemAid → Plan."
        )
    ]


def _where_to_set(source: Source) -> str:
    if not source.model.policy.aims_at_retention:
        return (
            "The classic network has no desired retention. For fewer reviews, raise the grade "
            "factors in Tools → MemAid → Settings, or choose the calibrated network there."
        )
    if not source.fsrs_is_on:
        return "Desired retention is set in Tools → MemAid → Settings, for all decks at once."
    where = "FSRS is on, so desired retention is set in each deck's Options, under FSRS."
    if (source.cards.retention != source.usual_retention).any():
        where += " Your decks differ; this takes the commonest value for all. Try a single deck."
    return where
