"""Which cards cost me most? Those that take time and are still forgotten."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import Progress
from .blocks import Block, browse, card_table, counted, duration, note, verdict
from .habit import are_timed, in_last_study_days, last_study_days, minutes_of
from .source import Source

_STUDY_DAYS = 90  # a month holds too few answers of one card
_FEWEST_LAPSES = 2  # any card is dear while it is new, and one lapse is chance
_MOST_CARDS = 20
_MOST_LISTED = 5


def costly_cards(source: Source, _progress: Progress) -> list[Block]:
    recent = source.answers[in_last_study_days(source.answers.day, _STUDY_DAYS)]
    ids, position, answers = np.unique(recent.card, return_inverse=True, return_counts=True)
    timed = are_timed(recent)
    spent = np.bincount(position, minutes_of(recent) if timed else None)
    lapses = np.bincount(position[recent.is_test & ~recent.passed], minlength=len(ids))
    in_use = source.cards.id[~source.cards.suspended & ~source.cards.is_new]
    troubled = np.flatnonzero((lapses >= _FEWEST_LAPSES) & np.isin(ids, in_use))
    if not len(troubled):
        return [verdict("None stands out: lately you have forgotten no card in use twice.")]
    worst = troubled[np.argsort(-spent[troubled], kind="stable")[:_MOST_CARDS]]
    return [
        verdict(
            f"Of {counted(len(ids), 'card')} in {last_study_days(recent.day)}, "
            f"{len(worst)} that you keep forgetting took "
            f"{spent[worst].sum() / spent.sum():.0%} of your {'time' if timed else 'answers'}."
        ),
        card_table(
            ["Times forgotten", "Answers", *(["Time"] if timed else [])],
            {
                int(ids[k]): [
                    f"{lapses[k]:,}",
                    f"{answers[k]:,}",
                    *([duration(spent[k])] if timed else []),
                ]
                for k in worst[:_MOST_LISTED]
            },
        ),
        note("Rewording or splitting such a card often helps. If it matters little, suspend it."),
        browse(f"Open {counted(len(worst), 'card')} in the Browser", ids[worst].tolist()),
    ]
