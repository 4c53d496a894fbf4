"""Some reviews, against the recall that was expected of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..scheduler.evaluation.chance import margin_of_recall
from ..scheduler.history.answers import Answers
from ..scheduler.table import Bools, Floats, Ints

_NEAR_ENOUGH = 0.025  # as near as the forecast asks for
_TOO_MANY_TIMES = 2  # at high recall, a small miss can still double or halve what is forgotten
_TOO_VAGUE = 0.06  # a margin so wide could hide a real miss
_LATE = 1.5  # times the interval, and two days more
_EARLY = 0.7


@dataclass(frozen=True)
class Reviews:
    answers: Answers  # oldest first
    expected: Floats  # desired or predicted
    interval: Ints  # the one before each; 0 after a step

    @classmethod
    def at(cls, answers: Answers, rows: Ints, expected: Floats) -> Reviews:
        order = answers.id[rows].argsort()
        rows = rows[order]
        return cls(answers[rows], expected[order], answers.given[rows - 1])

    def __len__(self) -> int:
        return len(self.expected)

    def __getitem__(self, some: Bools | slice) -> Reviews:
        return Reviews(self.answers[some], self.expected[some], self.interval[some])

    @property
    def recall(self) -> float:
        return float(self.answers.passed.mean())

    @property
    def miss(self) -> float:
        """Above 0 where more was recalled than expected."""
        return self.recall - float(self.expected.mean())

    @cached_property
    def margin(self) -> float:
        answers = self.answers
        return margin_of_recall(
            passed=answers.passed, expected=self.expected, day=answers.day, card=answers.card
        )

    @property
    def is_off(self) -> bool:
        """By more than chance, and by enough to matter."""
        return abs(self.miss) > self.margin and not self.is_near

    @property
    def is_near(self) -> bool:
        fewer, more = sorted([1 - self.recall, 1 - float(self.expected.mean())])
        return more - fewer <= _NEAR_ENOUGH and more <= _TOO_MANY_TIMES * fewer

    @property
    def are_too_few(self) -> bool:
        return not self.is_off and self.margin > _TOO_VAGUE

    @property
    def came_late(self) -> Bools:
        late: Bools = self.answers.gap >= _LATE * self.interval + 2
        return late

    @property
    def came_early(self) -> Bools:
        return self.answers.gap < _EARLY * self.interval

    def is_down_to(self, some: Bools) -> bool:
        """Whether these explain the miss: without them, at most half of it is left."""
        if not some.any():
            return False
        rest = self[~some]
        if len(rest) < len(self) / 10:
            return True
        return bool(np.sign(self.miss) * rest.miss <= abs(self.miss) / 2)

    def split_by(self, some: Bools, what: str) -> str:
        """A sentence on the share of the reviews that did `what`, and on their recall."""
        if some.all():
            return f"All of these reviews {what}."
        return (
            f"{some.mean():.0%} of these reviews {what}. You recalled {self[some].recall:.0%} of "
            f"those, and {self[~some].recall:.0%} of the others."
        )

    def allowance(self) -> str:
        text = f"Chance alone can move that figure by {100 * self.margin:.1f} points either way."
        if abs(self.miss) > self.margin and self.is_near:
            text += " The gap is larger than that, but too small to matter."
        return text


def means_of(values: Floats, groups: list[Ints]) -> Floats:
    return np.array([values[group].mean() for group in groups])
