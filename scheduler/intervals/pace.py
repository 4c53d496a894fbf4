"""A pace sums up the settings in one number. A card notes the one that its interval was set at.

If today's is lower, the person has since asked for shorter intervals, and the card keeps only that
share of its own. Paces are stored in cards, so this formula is part of a format, and not of the
rule: with another power, every card would seem to have been set under other settings.
"""

from __future__ import annotations

import numpy as np

from ..history.cards import USUAL_PACE
from ..table import Floats, Ints
from .standard_curve import delay_ratio

USUAL_PACE_RETENTION = 0.9
_POWER = 0.5525


def pace_of(retention: Floats, good_factor: float = 1.0) -> Ints:
    """In percent. `good_factor` is Good's grade factor over its default."""
    scale = good_factor * delay_ratio(recall=USUAL_PACE_RETENTION, desired=retention) ** _POWER
    pace: Ints = np.maximum(np.rint(USUAL_PACE * scale), 1).astype(np.int64)
    return pace
