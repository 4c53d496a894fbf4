"""Whether a rule's buttons are believable on people's real cards, each on its due day."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.rule import Rule
from memaid.scheduler.networks.network import Memory
from memaid.scheduler.table import Ints

from tune.learners import Learner

_CARDS = 300
_INTERVALS = (7, 1000)


class Believability(NamedTuple):
    on_a_limit: float  # the share of Goods that add one day, or give the commonest growth
    sound_growth: float  # Good over the interval, on cards that were never forgotten
    at_95: float  # Good at that desired retention over Good at 90%
    at_85: float

    def shortfall(self) -> float:
        """0 if the buttons are believable. The limits see to their order and spacing."""
        misses = (
            self.on_a_limit - 0.12,
            1.07 - self.sound_growth,
            self.at_95 - 0.68,
            1.18 - self.at_85,
        )
        return sum(max(miss, 0) for miss in misses)

    @classmethod
    def over(cls, each: Sequence[Believability]) -> Believability:
        """The mean share on a limit, and the worst person's other figures."""
        on_a_limit, sound_growth, at_95, at_85 = np.transpose(each)
        return cls(on_a_limit.mean(), sound_growth.min(), at_95.max(), at_85.min())


@dataclass(frozen=True)
class DueCards:
    learner: Learner
    memory: Memory
    state: CardState

    @classmethod
    def of(cls, history: History, learner: Learner) -> DueCards:
        rows = history.last_rows
        given = history.answers.given[rows]
        rows = rows[(given >= _INTERVALS[0]) & (given <= _INTERVALS[1])]
        rows = np.random.default_rng(0).permutation(rows)[:_CARDS]
        last = history.answers[rows]
        as_left = last.after(last.grade, last.given, last.seconds)
        due = as_left.with_columns(day=0 * rows + learner.late_days[-1], gap=last.given)
        policy = learner.policy
        return cls(learner, policy.network.remember(history, rows, policy.trends), due)

    def believability(self, rule: Rule) -> Believability:
        """Ratios are medians over the cards."""
        policy = self.learner.under(rule)
        interval = self.state.interval

        def good_at(retention: float) -> Ints:
            cards = Cards.unseen(np.arange(len(interval)), retention)
            return policy.intervals(self.memory, self.state, cards, 0 * interval + GOOD).days[
                :, GOOD
            ]

        good = good_at(0.9)
        adds_a_day = good == interval + 1
        growths = Counter((good / interval)[~adds_a_day].round(2).tolist())
        return Believability(
            on_a_limit=(adds_a_day.sum() + max(growths.values(), default=0)) / len(good),
            sound_growth=float(np.median((good / interval)[self.state.lapses == 0])),
            at_95=float(np.median(good_at(0.95) / good)),
            at_85=float(np.median(good_at(0.85) / good)),
        )
