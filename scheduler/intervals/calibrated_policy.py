"""The calibrated network's policy, and the person's level."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..history.answers import Answers, History
from ..history.cards import Cards
from ..networks.calibrated.network import Calibrated
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Floats, Ints, within
from .calibrated_rule import correction, retention_effect, work_out
from .facts import Facts
from .limits import Limits
from .policy import Ask, Policy, Proposed

_LEVEL_SAMPLE = 1000  # answers at most, spread evenly over the latest


class CalibratedPolicy(Policy):
    aims_at_retention = True
    network: Calibrated

    def scale_of_limits(self, retention: Floats) -> Floats:
        effect = retention_effect(self.rule, retention, self.rule.bounds_power)
        return super().scale_of_limits(retention) * effect

    @property
    def has_outdated_level(self) -> bool:
        return self.network.level_rule != self.rule.checksum

    def levelled(self, history: History, *, gradually: bool) -> Network:
        network = replace(self.network, level_rule=self.rule.checksum)
        rows = self.rows_for_level(history)
        if not len(rows):
            return network
        before = network.remember(history, history.row_before(rows), self.trends)
        fitted = self.fitted_level(history.answers[rows], before)
        weight = len(rows) / (len(rows) + self.rule.level_doubt)
        if gradually and not self.has_outdated_level:
            weight *= self.rule.level_update
        return replace(network, level=round(network.level ** (1 - weight) * fitted**weight, 4))

    def rows_for_level(self, history: History) -> Ints:
        """Some of the latest answers that gave an interval."""
        answers = history.answers
        rows = np.flatnonzero(answers.given > 0)
        rows = rows[answers.id[rows].argsort(kind="stable")[-self.rule.level_answers :]]
        return rows[:: len(rows) // _LEVEL_SAMPLE + 1]

    def fitted_level(self, answers: Answers, before: Memory) -> float:
        """The tilt, the bounds and whole days all pull the average review away from the desired
        retention. The level is one more correction, by the recall that these answers would have led
        to at the default settings. Solving for it exactly would swing widely, as curves are flat.
        """
        network = replace(self.network, level=1.0)
        settings = replace(self.settings, grade_factors=Settings.grade_factors)
        plain = replace(self, network=network, settings=settings)
        each = np.arange(len(answers))
        cards = Cards.unseen(each, self.rule.usual_retention)
        days = plain.intervals(before, answers.state, cards, answers.button).days
        after = network.answer(before, answers.state, answers.grade, self.trends)
        recall = network.recall(after, days[each, answers.button]).mean()
        level = correction(self.rule, recall, self.rule.level_power)
        return float(within(level, self.rule.least_level, self.rule.most_level))

    def _propose(self, facts: Facts, limits: Limits, ask: Ask) -> Proposed:
        level = self.network.level
        working = work_out(self.rule, facts, limits, self.grading, level=level, recall_after=ask)
        return Proposed(working.aimed, working.factored, working)

    def _read(self, after: Memory, days: Floats) -> Floats:
        return self._recall(after, days)

    def _recall(self, memory: Memory, days: Floats) -> Floats:
        return self.network.recall(memory, days)
