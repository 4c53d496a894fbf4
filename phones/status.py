"""Whether the script works, to judge by the cards last answered on another device."""

from __future__ import annotations

from typing import NamedTuple

from anki.collection import Collection

from ..collection.cards import in_review
from ..collection.marker import dated_by_script, dated_elsewhere
from ..learning.logged_samples import LoggedSamples
from ..scheduler.history.days import DAY_MS, now_ms

_RECENT_MS = 30 * DAY_MS


class AnswersElsewhere(NamedTuple):
    with_script: int
    without: int
    are_most: bool = False  # of all the cards answered


def answers_elsewhere(col: Collection, samples: LoggedSamples, *, since: int) -> AnswersElsewhere:
    """Since that time, and in the last 30 days."""
    since = max(since, now_ms() - _RECENT_MS)
    history = samples.history_of(samples.cards_since(since - 1))
    last = history.last_rows
    answers = history.answers[last[history.answers.id[last] >= since]]
    # The desktop marks no learning step, and Grade Now, which takes no time, is not another device.
    cards = answers.card[(answers.given > 0) & (answers.seconds > 0)].tolist()
    unmarked = in_review(col, dated_elsewhere(col, cards))
    with_script = len(dated_by_script(col, answers.card.tolist()))
    return AnswersElsewhere(
        with_script, len(unmarked), 2 * (with_script + len(unmarked)) > len(cards)
    )
