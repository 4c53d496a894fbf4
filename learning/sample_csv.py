"""The samples as a table. It holds numbers, dates and MemAid's own words, but no card text."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping
from datetime import date
from pathlib import Path

import numpy as np

from ..scheduler.files import write_atomically
from ..scheduler.history.answers import History
from ..scheduler.networks import classic
from ..scheduler.settings import Settings
from .store import IntervalRecord

_HEADER = (
    *("review_id", "card_id", "date", "grade", "interval", "elapsed", "repetitions"),
    *("interval_given", "classic_target", "network", "network_days", "desired_retention"),
)
_ROWS_AT_ONCE = 5000


def write_samples(
    path: Path, history: History, records: Mapping[int, IntervalRecord], settings: Settings
) -> None:
    answers = history.answers
    made = classic.examples(history.answers, settings)
    target = np.zeros(len(answers))
    target[made.row] = made.target.round(3)
    columns = [answers.id, answers.card, answers.day, target, answers.grade]
    columns += [answers.interval, answers.gap, answers.reviews, answers.given]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_HEADER)
    order = np.argsort(answers.id)
    for first in range(0, len(order), _ROWS_AT_ONCE):
        part = (column[order[first : first + _ROWS_AT_ONCE]].tolist() for column in columns)
        for review, card, day, days, *numbers in zip(*part, strict=True):
            record = records.get(review)
            decided = (
                (record.network, round(record.network_days, 3), record.retention)
                if record
                else ("",) * 3
            )
            writer.writerow([review, card, date.fromordinal(day), *numbers, days or "", *decided])
    write_atomically(path, text.getvalue().encode())
