"""What will it cost? The coming year at several desired retentions."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.simulation.forecast import forecast, is_out_of_reach, recent_new_cards_a_day
from .blocks import Block, Style, chart, counted, note, series, table, verdict
from .source import Source

_RETENTIONS = (0.8, 0.85, 0.9, 0.95)
_WEEKS = 52


def cost(source: Source, progress: Progress) -> list[Block]:
    model, usual, today = source.model, source.usual_retention, source.model.today()
    aims = model.policy.aims_at_retention
    retentions = sorted({*_RETENTIONS, usual}) if aims else [usual]
    pace = recent_new_cards_a_day(source.history.answers[source.in_scope], today)
    year = forecast(
        model.policy,
        model.predictor,
        source.history,
        source.cards,
        today=today,
        retentions=retentions,
        new_cards_a_day=pace,
        progress=progress,
    )
    if not year.cards:
        return [verdict("There is nothing to forecast until you have studied some cards.")]

    labels = [f"{retention:.0%}" for retention in retentions] if aims else ["Classic"]
    mine, timed = retentions.index(usual), year.minutes.any()
    reviews, minutes = year.reviews.mean(axis=1), year.minutes.mean(axis=1)
    weekly = year.reviews[:, : 7 * _WEEKS].reshape(len(retentions), _WEEKS, 7).mean(axis=2)
    drawn: dict[int, Style] = {0: "dashed", len(retentions) - 1: "dotted", mine: "line"}
    setting = f"At your {usual:.0%} desired retention" if aims else "With the classic network"
    new_cards = "start no new cards"
    if pace and np.any(source.cards.is_new & ~source.cards.suspended):
        new_cards = f"start {_rough(pace)} unseen cards a day, as lately, until they run out"
    return [
        verdict(
            f"{setting}, expect about {_rough(reviews[mine])} reviews"
            + (f" and {_rough(minutes[mine])} minutes" if timed else "")
            + " a day over the coming year."
        ),
        *([verdict(shortfall)] if aims and (shortfall := reach(usual, year.recall[mine])) else []),
        table(
            [
                "Desired retention",
                "Recall at reviews",
                "Reviews a day",
                "Minutes a day",
                "Cards remembered in a year",
            ],
            [
                [
                    label + (" (yours)" if k == mine else ""),
                    "no reviews" if np.isnan(year.recall[k]) else f"{year.recall[k]:.0%}",
                    _rough(reviews[k]),
                    _rough(minutes[k]) if timed else "not logged",
                    f"{year.remembered[k]:,.0f} ({year.remembered[k] / year.cards:.0%})",
                ]
                for k, label in enumerate(labels)
            ],
        ),
        chart(
            "Reviews a day, by week",
            ("Date", "date"),
            ("Reviews a day", "linear"),
            *(
                series(labels[k], today + 3 + 7 * np.arange(_WEEKS), weekly[k], style)
                for k, style in sorted(drawn.items())
            ),
        ),
        note(
            f"Simulated from your {counted(year.cards, 'card')} and your grade factors. It assumes "
            f"that you study on all but your days off, and {new_cards}. "
            "Minutes include learning steps; reviews "
            "do not. Take it as a rough guide: breaks, added cards and daily limits all change it."
        ),
    ]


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


def _rough(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"
