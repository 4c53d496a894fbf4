"""Every number of the interval rule. docs/intervals.md follows one card through it.

Each comment ends with what chose the number:

[search]   `tools/tune`, for the least review time at equal knowledge
[trial]    a few tries, judged by the buttons on the 18 real logs and by the simulator
[judged]   what a person would expect of the buttons; a search must respect it, and not move it
[numeric]  it only keeps a formula finite

Any may change: what cards note does not depend on these, and a stored level is fitted again.
"""

from __future__ import annotations

import zlib
from dataclasses import astuple, dataclass
from functools import cached_property


@dataclass(frozen=True)
class Rule:
    # The usual interval, about which the network is asked.
    # Good's is base * (1 + growth / (1 + base / growth_days) ^ growth_fade). [trial]
    growth: float = 1.68
    growth_days: float = 60
    growth_fade: float = 0.36
    first_days: float = 3.0  # the least for a card that has no interval yet [trial]
    lapse_power: float = 0.3  # the least after a lapse is the forgotten interval to this [trial]
    usual_hard: float = 0.6  # grade 3's, as a share of Good's [trial]
    usual_easy: float = 1.3  # grade 5's [trial]

    # The corrections, which each multiply it.
    usual_retention: float = 0.9  # the recall that needs no correction: Anki's default [judged]
    recall_range: tuple[float, float] = (0.01, 0.9999)  # of the network's answer [numeric]
    # 1 would go just as far as the standard curve says. The tilt then takes some back. [search]
    recall_power: float = 1.48
    tilt: float = 0.385  # times (days / tilt_days) ^ -tilt [search]
    tilt_days: float = 15  # the interval that the tilt leaves alone [search]
    retention_power: float = 1.04  # as `recall_power`, for the desired retention [search]

    # The person's level.
    least_level: float = 0.68  # [search]
    # With less, the tilt would give people who hardly forget far more reviews than they ask for.
    # A search would count that as a gain, as FSRS does worse at a high retention. [judged]
    most_level: float = 3.0
    level_power: float = 2.6  # as `recall_power`, for the mean recall [search]
    level_answers: int = 5000  # the latest ones, on which it is fitted [judged]
    level_doubt: int = 100  # with so few answers it goes half of the way [judged]
    level_update: float = 0.3  # the share of the way that an update of the network goes [judged]

    # Good's bounds.
    most_growth: float = 6.0  # times the base [judged]
    longest_first: float = 10.0  # days, at graduation [judged]
    softness: float = 1.0  # of the bend toward each bound, in log days [search]
    least_bound: float = 0.5  # days [numeric]
    bounds_power: float = 0.9  # as `retention_power`, for the bounds [search]
    # The same for the lower bound, below the usual retention. With more, a low retention would
    # drive weak cards far below it. [search]
    lower_bound_power: float = 0.39
    # Days overdue count less and less, on the scale of the interval plus this. Without it a short
    # holiday would hardly count for a young card. [judged]
    overdue_days: float = 8

    # After a lapse, as shares of the forgotten interval. [judged]
    lapse_share: float = 0.5  # the most at the default settings
    lapse_ceiling: float = 0.8  # the most at any settings

    # The spacing of the buttons, as multiples of Good. [judged]
    hard_range: tuple[float, float] = (0.5, 0.8)
    easy_range: tuple[float, float] = (1.2, 2.0)
    # Rounding, a grade factor or the choice of day may bring two buttons nearer, but only to this.
    least_gap: float = 0.12
    # Until this share of an interval has passed, the passing buttons draw together. Otherwise daily
    # cramming would multiply the interval with each Easy, and cut it with each Hard.
    fully_apart: float = 0.05

    # The days before an exam in which a weak card comes back: the longest window that its memory
    # bridges. A card that is passed within the shortest is not asked again. [judged]
    exam_windows: tuple[int, ...] = (7, 10, 14, 21, 28)

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(repr(astuple(self)).encode())


RULE = Rule()
