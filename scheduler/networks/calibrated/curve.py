"""The forgetting curve: each member mixes two power curves, and the members are averaged."""

from __future__ import annotations

import math

import numpy as np

from ...table import Floats

FLATTEST = 0.03  # the least decay of a power curve; the growth prior stops a mixture levelling off
# The second curve is e^-9 to e^11 times as strong as the first.
SPREAD = 20.0
SPREAD_OFFSET = 9.0
_LN_ANCHOR = -math.log(0.9)  # a power curve passes 90% at its strength


class Curves:
    """One curve per answer. Arrays are [member, part, answer]."""

    def __init__(self, strength: Floats, shape: Floats) -> None:
        self._strength = strength
        self._decay = FLATTEST + (1 - FLATTEST) * shape[:, :2]
        self._weight = np.concatenate([shape[:, 2:3], 1 - shape[:, 2:3]], axis=1)
        self._scale = np.expm1(_LN_ANCHOR / self._decay)
        self._rate = self._scale / strength[:, None]
        self._rate[:, 1] *= np.exp(SPREAD_OFFSET - SPREAD * shape[:, 3])

    def recall(self, days: Floats) -> Floats:
        recall: Floats = np.add.reduce(self.recall_by_member(days)) / len(self._strength)
        return recall

    def recall_by_member(self, days: Floats) -> Floats:
        parts: Floats = self._weight * np.exp(-self._decay * np.log1p(self._rate * days))
        return parts[:, 0] + parts[:, 1]

    def with_slopes(self, days: Floats) -> tuple[Floats, Floats, Floats]:
        """Each member's recall, and its derivatives by strength and by shape."""
        faded = self._rate * days
        log_base = np.log1p(faded)
        power = np.exp(-self._decay * log_base)
        part = self._weight * power
        by_log_strength = part * self._decay * faded / (1 + faded)
        log_scale_by_decay = -(1 + 1 / self._scale) * _LN_ANCHOR / self._decay**2
        by_decay = -part * log_base - by_log_strength * log_scale_by_decay
        by_shape = np.concatenate(
            [
                by_decay * (1 - FLATTEST),
                power[:, :1] - power[:, 1:],
                by_log_strength[:, 1:] * SPREAD,
            ],
            axis=1,
        )
        return part.sum(axis=1), by_log_strength.sum(axis=1) / self._strength, by_shape
