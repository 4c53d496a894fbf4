"""What MemAid and FSRS have learned from one history, and the habits that it shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from memaid.collection.fsrs_optimiser import optimise_on
from memaid.learning.held_samples import HeldSamples
from memaid.learning.trainer import Trainer
from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.answers import Answers, History
from memaid.scheduler.intervals.calibrated_policy import CalibratedPolicy
from memaid.scheduler.intervals.rule import Rule
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.networks.network import Memory
from memaid.scheduler.settings import Settings
from memaid.scheduler.table import Ints

from pretrain.logs import ROLLOVER_HOUR
from tune.study import Habit

_USUAL_LAPSE_COST = 3.0  # where a log has no times
_LONGEST_ANSWER = 60  # seconds


@dataclass(frozen=True)
class Learner:
    policy: CalibratedPolicy
    fsrs: list[float]
    late_days: Ints  # those of the last tenth of the answers, whose trends stand for the future's
    level_answers: Answers
    level_memory: Memory

    @classmethod
    def of(cls, history: History, start: Calibrated) -> Learner:
        samples = HeldSamples(history, Settings(), ROLLOVER_HOUR)
        trainer = Trainer([start])
        trainer.train(samples)
        days = np.sort(history.answers.day)
        policy = trainer.model(samples, int(days[-1]) + 1).policy
        assert isinstance(policy, CalibratedPolicy)
        rows = policy.rows_for_level(history)
        return cls(
            policy=policy,
            fsrs=list(optimise_on(history, ROLLOVER_HOUR)),
            late_days=days[len(days) * 9 // 10 :] + 1,
            level_answers=history.answers[rows],
            level_memory=policy.network.remember(history, history.row_before(rows), policy.trends),
        )

    def under(self, rule: Rule) -> CalibratedPolicy:
        """With the level at which that rule would settle."""
        policy = replace(self.policy, rule=rule)
        level = policy.fitted_level(self.level_answers, self.level_memory)
        return replace(policy, network=replace(policy.network, level=level))


def habit_in(history: History) -> Habit:
    answers = history.answers
    first = np.bincount(answers.button[answers.first], minlength=4)
    pressed = np.bincount(answers.button[answers.is_test], minlength=4)
    seconds = np.minimum(answers.seconds, _LONGEST_ANSWER)
    failed = answers.is_test & (answers.button == AGAIN)
    relearning = (answers.gap == 0) & (answers.reviews > 0)
    pass_seconds = seconds[answers.is_test & ~failed].mean()
    lapse_seconds = seconds[failed | relearning].sum() / pressed[AGAIN]
    return Habit(
        first=first / first.sum(),
        passes=pressed[1:] / pressed[1:].sum(),
        lapse_cost=lapse_seconds / pass_seconds if pass_seconds else _USUAL_LAPSE_COST,
    )
