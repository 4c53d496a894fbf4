"""Hand Back's preview: how many cards move, and the daily load before and after."""

from __future__ import annotations

import numpy as np

from ..collection.hand_back import HandBack
from ..scheduler.table import Ints
from .blocks import Block, chart, counted, note, series, table, verdict
from .plan import directions

_FEWEST_DAYS = 30
_LEFT_ALONE = note("Only dates that MemAid set are changed. One that Anki could have given stays.")


def hand_back_preview(way: HandBack, *, afterwards: str) -> list[Block]:
    proposal = way.proposal
    cards = proposal.cards
    findings = [
        verdict(f"Anki knows nothing of the exam on {exam.date}, and will not plan for it.")
        for exam in way.exams
    ]
    if way.backlog:
        findings.append(
            note(
                f"The backlog of {counted(way.backlog, 'card')} is spread over "
                f"{counted(way.period, 'day')}, those most at risk first."
            )
        )
    findings.append(note(afterwards))
    if not len(proposal.moving):
        return [verdict("No card needs to move."), *findings, _LEFT_ALONE]
    days = max(way.period + 7, _FEWEST_DAYS)

    def load(due: Ints) -> Ints:
        waits = np.maximum(due[cards.in_review & ~cards.suspended] - way.today, 0)
        return np.bincount(waits[waits < days], minlength=days)

    before = load(cards.due)
    after = load(proposal.due)
    dates = way.today + np.arange(days)
    moving = f"{len(proposal.moving):,} of {counted(len(proposal.written), 'card')}"
    return [
        verdict(f"{moving} will move{directions(proposal)}."),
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
        _LEFT_ALONE,
    ]
