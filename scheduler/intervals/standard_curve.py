"""The standard forgetting curve: recall = (1 + c × days) ^ -0.5, where c depends on the card."""

from __future__ import annotations

from ..table import Floats

RECALL_AT_INTERVAL = 0.9


def delay_ratio(*, recall: Floats | float, desired: Floats | float) -> Floats:
    """What to multiply a delay by, if recall after it is `recall` and should be `desired`."""
    ratio: Floats = (desired**-2 - 1) / (recall**-2 - 1)  # type: ignore[assignment]
    return ratio


def standard_recall(days: Floats, interval: Floats) -> Floats:
    """On the curve that passes 90% at `interval`."""
    recall: Floats = (1 + (RECALL_AT_INTERVAL**-2 - 1) * days / interval) ** -0.5
    return recall
