"""A fair trial: a network learns from the earlier answers only, and predicts the later ones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.calibrated.network import Calibrated
from ..scheduler.errors import Progress
from ..scheduler.history import History
from ..scheduler.network_file import shipped
from ..scheduler.table import Floats, Ints
from .source import Source

_LATER_SHARE, _MOST_LATER = 0.25, 20_000


@dataclass(frozen=True)
class Trial:
    earlier: History
    rows: Ints  # the later tests, in the whole history
    chances: Floats


def trial(source: Source, progress: Progress) -> Trial:
    """The person's own network has seen every answer, so this starts from the shipped weights."""
    if isinstance(known := source.cache.get("trial"), Trial):
        return known
    answers = source.history.answers
    tests = np.flatnonzero(answers.is_test & source.in_scope)
    later = min(int(len(tests) * _LATER_SHARE), _MOST_LATER)
    rows = np.sort(tests[np.argsort(answers.id[tests])][len(tests) - later :])
    earlier = History.of(answers[answers.id < (answers.id[rows].min() if later else 0)])
    start = shipped("calibrated")
    assert isinstance(start, Calibrated)
    network = start.trained(earlier, source.settings, start=start, progress=progress)
    result = Trial(earlier, rows, network.predict(source.history, rows, source.knowledge.trends))
    source.cache["trial"] = result
    return result
