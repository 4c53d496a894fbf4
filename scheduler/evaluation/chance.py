"""How far chance can move a mean over reviews."""

from __future__ import annotations

import numpy as np

from ..table import Bools, Floats, Ints

_FOR_95_PERCENT = 1.96


def margin_of_mean(values: Floats, *, day: Ints, card: Ints) -> float:
    """With 95% confidence. Answers of one day, or of one card, go right or wrong together."""
    return _FOR_95_PERCENT * max(_clustered_error(values, day), _clustered_error(values, card))


def margin_of_recall(*, passed: Bools, expected: Floats, day: Ints, card: Ints) -> float:
    """At least that of independent reviews, since a few that all passed show no spread."""
    independent = float(np.sqrt(expected @ (1 - expected))) / len(expected)
    return max(_FOR_95_PERCENT * independent, margin_of_mean(passed - expected, day=day, card=card))


def _clustered_error(values: Floats, cluster: Ints) -> float:
    sums = np.bincount(np.unique(cluster, return_inverse=True)[1], values - values.mean())
    return float(np.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1)) / len(values))
