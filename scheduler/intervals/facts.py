"""All that the rule knows of some cards and their settings, besides what a network says."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..grades import LOWEST_PASS
from ..settings import Settings
from ..table import Bools, Floats, Ints, Table


@dataclass(frozen=True, eq=False)
class Facts(Table):
    in_review: Bools  # these three as in `CardState`
    interval: Ints
    gap: Ints
    retention: Floats
    tightening: Floats  # today's pace over the one that the interval was set at; at most 1
    steps: Ints  # these two as in `Cards`
    maximum: Ints


@dataclass(frozen=True, eq=False)
class Grading:
    """An entry for each button."""

    grades: Ints
    factors: Floats  # its grade's factor over that grade's default

    @classmethod
    def of(cls, settings: Settings) -> Grading:
        grades = np.array(settings.button_grades)
        return cls(grades, np.divide(settings.grade_factors, Settings.grade_factors)[grades])

    @cached_property
    def passing(self) -> Bools:
        return self.grades >= LOWEST_PASS
