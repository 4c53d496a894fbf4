"""One scheduler's time over another's, where both leave the person knowing as much."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..table import Floats

_GROUPS = 30
_T_FOR_95_PERCENT = 2.05  # with that many groups
_NEGLIGIBLE = 0.02  # of the time; a lead must be this large even if chance was on its side
_TINY = 1e-12


@dataclass(frozen=True)
class TimeRatio:
    ratio: float
    margin: float  # of its logarithm, with 95% confidence
    # Whether the other knows more, or less, at every retention. The ratio is then only a bound.
    other_knows: Literal["as much", "more", "less"] = "as much"

    @property
    def lead(self) -> int:
        """1 if ours is clearly the better, -1 if the other is, and otherwise 0."""
        saving = -np.log(self.ratio)
        lead = int(np.sign(saving)) if abs(saving) > self.margin + _NEGLIGIBLE else 0
        # To know more for more time, or less for less, settles nothing.
        if self.other_knows == "less":
            return max(lead, 0)
        if self.other_knows == "more":
            return min(lead, 0)
        return lead


def time_ratio(*, minutes: Floats, forgotten: Floats) -> TimeRatio:
    """Both are [run, card]. The first run is ours, and the rest the other's at several retentions.

    The margin comes from leaving out each of some groups of cards in turn: the jackknife.
    """
    in_group = np.arange(minutes.shape[1]) % _GROUPS == np.arange(_GROUPS)[:, None]
    whole = _ratio(minutes.sum(axis=1), forgotten.sum(axis=1))
    without = [_ratio(minutes @ ~group, forgotten @ ~group).ratio for group in in_group]
    error = float(np.log(without).std() * np.sqrt(_GROUPS - 1))
    return TimeRatio(whole.ratio, _T_FOR_95_PERCENT * error, whole.other_knows)


def _ratio(minutes: Floats, forgotten: Floats) -> TimeRatio:
    """Between two retentions, time goes as a power of the cards forgotten."""
    time = np.log(minutes + _TINY)
    lost = np.log(np.maximum(forgotten, _TINY))
    others = 1 + lost[1:].argsort()
    # A low retention can cost more than a higher one, and nobody would choose it then.
    least_time = np.minimum.accumulate(time[others])
    ratio = float(np.exp(time[0] - np.interp(lost[0], lost[others], least_time)))
    if lost[0] < lost[others[0]]:
        return TimeRatio(ratio, 0.0, "less")
    if lost[0] > lost[others[-1]]:
        return TimeRatio(ratio, 0.0, "more")
    return TimeRatio(ratio, 0.0)
