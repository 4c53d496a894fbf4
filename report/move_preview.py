"""The preview of any move: how many cards move, and the daily load before and after."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..scheduler.intervals.placing import Proposal
from ..scheduler.table import Ints
from .blocks import Block, chart, counted, note, series, table, verdict

_FEWEST_DAYS = 30


def preview(
    proposal: Proposal,
    period: int = 1,
    *,
    findings: Sequence[Block] = (),
    days: int = _FEWEST_DAYS,
) -> tuple[int, list[Block]]:
    """The number of cards that would move, and what to show. `findings` are the move's own."""
    cards = proposal.cards
    due = proposal.due_days(period)
    days = max(period + 7, days, _FEWEST_DAYS)

    def load(due_days: Ints) -> Ints:
        waits = np.maximum(
            due_days[cards.in_review & ~cards.suspended] - proposal.workload.today, 0
        )
        return np.bincount(waits[waits < days], minlength=days)

    earlier = int(np.sum(due < cards.due))
    later = int(np.sum(due > cards.due))
    before = load(cards.due)
    after = load(due)
    dates = proposal.workload.today + np.arange(days)
    summary = f"{earlier + later:,} of {counted(proposal.targets.considered, 'card')} will move"
    left_alone = _NOT_HANDED_BACK if proposal.hands_back else _LEFT_ALONE
    if not earlier + later:
        return 0, [verdict("No card needs to move."), *findings, left_alone]
    directions = " earlier" if earlier else " later"
    if earlier and later:
        directions = f": {earlier:,} earlier and {later:,} later"
    return earlier + later, [
        verdict(f"{summary}{directions}."),
        *findings,
        chart(
            "Cards due each day",
            ("Date", "date"),
            ("Cards due", "linear"),
            series("After", dates, after, "bars"),
            series("Before", dates, before, "joined"),
        ),
        table(
            ["", "Due today", "Busiest day", f"Daily mean, {days} days"],
            [
                [name, f"{n[0]:,}", f"{n.max():,}", f"{n.mean():,.0f}"]
                for name, n in (("Before", before), ("After", after))
            ],
        ),
        left_alone,
    ]


_LEFT_ALONE = note("New, learning and suspended cards, and dates set by hand, are left alone.")
_NOT_HANDED_BACK = note(
    "Only dates that MemAid set are changed. One that Anki could have given stays."
)
