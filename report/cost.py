"""What will it cost? The coming year at several desired retentions."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.simulation.forecast import is_out_of_reach
from .blocks import (
    Block,
    Style,
    chart,
    counted,
    note,
    paragraph,
    percent,
    rough,
    series,
    table,
    verdict,
)
from .limits_reached import a_day, is_cut, limits_reached
from .outlook import Outlook
from .source import Source


def cost(source: Source, progress: Progress) -> list[Block]:
    outlook = source.outlook(progress)
    if not outlook.year.cards:
        nothing = verdict("There is nothing to forecast until you have studied some cards.")
        return [nothing, *limits_reached(source, outlook, [])]
    aims = source.model.policy.aims_at_retention
    mine = outlook.mine
    labels = [percent(retention) for retention in outlook.retentions] if aims else ["Classic"]
    timed = source.has_times
    setting = f"At your {labels[mine]} desired retention" if aims else "With the classic network"
    # Where reviews often wait, it is the limit that keeps recall down.
    is_free = aims and not outlook.year.studied.is_held_back[mine]
    shortfall = is_free and reach(source.usual_retention, outlook.year.recall[mine])
    weekly = outlook.weekly_reviews[mine]
    after = f", after a backlog of {counted(outlook.overdue, 'card')}"
    return [
        verdict(
            f"{setting}, expect about {_work(outlook.reviews[mine], outlook.minutes[mine], timed)} "
            f"a day over the coming year{after if outlook.catch_up_days else ''}."
        ),
        paragraph(
            f"That is an average: the chart starts at {rough(weekly[0])} reviews a day "
            f"and ends at {rough(weekly[-1])}."
        ),
        *_backlog(outlook, timed),
        *limits_reached(source, outlook, labels),
        _table(outlook, labels, timed),
        *([verdict(shortfall)] if shortfall else []),
        _chart(outlook, labels, source.model.today()),
        note(
            f"It assumes that you study on all but your days off, and {_new_cards(source, outlook)}"
            ". Minutes include learning steps; reviews do not. "
            "It keeps to your daily limits. Take it as a rough guide: breaks change it. "
            "The advice at the top has other figures, since there your minutes and the unseen "
            "cards that you have set the number of new ones."
        ),
    ]


def _work(reviews: float, minutes: float, timed: bool) -> str:
    return f"{rough(reviews)} reviews" + (f" and {rough(minutes)} minutes" if timed else "")


def _backlog(outlook: Outlook, timed: bool) -> list[Block]:
    overdue = counted(outlook.overdue, "overdue card")
    days = outlook.catch_up_days
    if not days:
        return [paragraph(f"It includes your {overdue}.")] if outlook.overdue else []
    reviews, minutes = (
        daily[outlook.mine, :days].mean() for daily in (outlook.year.reviews, outlook.year.minutes)
    )
    return [
        paragraph(
            f"With the {overdue} and the repeats of what you have forgotten, the "
            f"first {days // 7} weeks take about {_work(reviews, minutes, timed)} a day. "
            "The table and the chart leave those weeks out."
        )
    ]


def _table(outlook: Outlook, labels: list[str], timed: bool) -> Block:
    year = outlook.year
    cards = year.cards - len(year.unseen) + year.studied.new_cards.sum(axis=1)
    return table(
        [
            "Desired retention",
            "Recall at reviews",
            "Reviews a day",
            "Minutes a day",
            "Cards remembered in a year",
        ],
        (
            [
                label + (" (yours)" if k == outlook.mine else ""),
                "no reviews" if np.isnan(year.recall[k]) else f"{year.recall[k]:.0%}",
                rough(outlook.reviews[k]),
                rough(outlook.minutes[k]) if timed else "not logged",
                f"{year.remembered[k]:,.0f} ({year.remembered[k] / max(cards[k], 1):.0%})",
            ]
            for k, label in enumerate(labels)
        ),
    )


def _chart(outlook: Outlook, labels: list[str], today: int) -> Block:
    weekly = outlook.weekly_reviews
    mine = outlook.mine
    midweek = today + outlook.catch_up_days + 3 + 7 * np.arange(weekly.shape[1])
    drawn: dict[int, Style] = {0: "dashed", len(labels) - 1: "dotted", mine: "joined"}
    lines = [
        series(labels[k], midweek, weekly[k], style) | {"slot": 0 if k == mine else 1 + (k < mine)}
        for k, style in sorted(drawn.items())
    ]
    average = series("Mean of the forecast", midweek[[0, -1]], [outlook.reviews[mine]] * 2, "line")
    return chart(
        "Reviews a day, by week",
        ("Date", "date"),
        ("Reviews a day", "linear"),
        *lines,
        average | {"slot": 4},
    )


def _new_cards(source: Source, outlook: Outlook) -> str:
    if not source.new_cards_a_day:
        return "start no new cards"
    cut = is_cut(source, outlook)
    text = f"start new cards at {a_day(outlook.new_cards_begun if cut else source.new_cards_a_day)}"
    if source.chosen_new_cards is None and not cut:
        text += ", as lately"
    if outlook.cards_to_add:
        text += f", which means adding about {counted(outlook.cards_to_add, 'card')}"
    return text


def reach(desired: float, recall: float) -> str:
    """Empty unless the recall that a forecast expects is clearly not the one desired."""
    if not is_out_of_reach(desired=desired, recall=recall):
        return ""
    if recall < desired:
        return (
            f"{100 * desired:g}% is out of reach on your cards: expect about {recall:.0%}. "
            "An interval is at least a day, and grows with each Good."
        )
    return (
        f"Expect to recall about {recall:.0%} this year, more than the {100 * desired:g}% you ask "
        "for. Your intervals need time to grow that long."
    )
