"""Where does my time go? By the kind of answer, and by deck."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.history.answers import Answers
from ..scheduler.table import Floats, Ints, latest
from .blocks import Block, counted, duration, fold, note, table, verdict
from .habit import are_timed, in_last_study_days, last_study_days, minutes_of
from .source import Source

_MATURE = 21  # days, as in Anki's statistics
_KINDS = ("Learning new cards", "Reviewing young cards", "Reviewing mature cards", "Relearning")
_NEW, _YOUNG, _OLD, _FORGOTTEN = range(len(_KINDS))
_MOST_DECKS = 8


def time_spent(source: Source, _progress: Progress) -> list[Block]:
    answers = source.answers
    if not len(answers):
        return [verdict("You have not studied any cards yet.")]
    is_recent = in_last_study_days(answers.day)
    recent = answers[is_recent]
    kind = _kinds(answers)[is_recent]
    minutes = minutes_of(recent) if are_timed(recent) else None
    spent = np.bincount(kind, minutes)
    total = (
        f"gave {counted(len(recent), 'answer')}"
        if minutes is None
        else f"spent {duration(minutes.sum())}"
    )
    blocks = [
        verdict(
            f"In {last_study_days(recent.day)} you {total}, "
            f"{spent.max() / spent.sum():.0%} on {_KINDS[spent.argmax()].lower()}."
        ),
        _shares("Activity", _KINDS, kind, minutes),
        note(
            f"A card is mature at an interval of {_MATURE} days. Relearning counts the failed "
            "review and its steps." + (" Your log has no answer times." if minutes is None else "")
        ),
    ]
    decks, position = np.unique(recent.deck, return_inverse=True)
    if len(decks) > 1:
        order = np.argsort(-np.bincount(position, minutes), kind="stable")
        names = [source.deck_names.get(deck, "Deleted cards") for deck in decks[order].tolist()]
        rank = np.minimum(order.argsort()[position], _MOST_DECKS)
        names = [*names[:_MOST_DECKS], "Other decks"]
        blocks.append(fold("By deck", _shares("Deck", names, rank, minutes)))
    return blocks


def _kinds(answers: Answers) -> Ints:
    """Steps count as the answer that opened their card's day."""
    kind = np.select(
        [answers.interval == 0, ~answers.passed | ~answers.in_review, answers.interval < _MATURE],
        [_NEW, _FORGOTTEN, _YOUNG],
        _OLD,
    )
    return kind[latest(answers.first | answers.follows)]


def _shares(heading: str, names: Sequence[str], group: Ints, minutes: Floats | None) -> Block:
    counts = np.bincount(group)
    spent = np.bincount(group, minutes)
    return table(
        [heading, "Answers", *([] if minutes is None else ["Time"]), "Share"],
        (
            [
                names[k],
                f"{counts[k]:,}",
                *([] if minutes is None else [duration(spent[k])]),
                f"{spent[k] / spent.sum():.0%}",
            ]
            for k in np.flatnonzero(counts).tolist()
        ),
    )
