"""Whether the script works, to judge by the cards last answered on another device."""

from __future__ import annotations

from typing import NamedTuple

from anki.collection import Collection

from ..collection.cards import in_review
from ..collection.marker import dated_by_script, dated_elsewhere
from ..learning.logged_samples import LoggedSamples
from ..scheduler.history.days import DAY_MS, now_ms

_RECENT_MS = 30 * DAY_MS
_FEWEST_FOR_A_HABIT = 20


class AnswersElsewhere(NamedTuple):
    with_script: int
    without: int
    cards: int  # in all, with those answered on a desktop that has MemAid

    @property
    def are_most(self) -> bool:
        return self.with_script + self.without > max(self.cards / 2, _FEWEST_FOR_A_HABIT)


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
    return AnswersElsewhere(with_script, len(unmarked), len(cards))
