"""Reads review logs for pre-training and benchmarks.

A log is a `.csv.gz` file with the columns id, cid, nid, did, ease, ivl, lastIvl, factor, time
and type: Anki's `revlog` table, plus each card's note and deck. Its days roll over at 04:00 UTC.
"""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from memaid.scheduler.days import DAY_MS, day_of, now_ms
from memaid.scheduler.log import Log, Snapshot

ROLLOVER_HOUR = 4
_LOG_COLUMNS = ("id", "cid", "ease", "ivl", "lastIvl", "factor", "time", "type")


def log_paths(folder: Path) -> list[Path]:
    if not (paths := sorted(folder.glob("*.csv.gz"))):
        raise SystemExit(f"{folder} holds no .csv.gz logs")
    return paths


def read_snapshot(path: Path) -> Snapshot:
    """The log, moved by whole days so that it ends yesterday. Sets this process to UTC."""
    os.environ["TZ"] = "UTC"
    time.tzset()
    table: Any = np.genfromtxt(path, delimiter=",", names=True, dtype=np.int64)
    days_ago = day_of(now_ms(), ROLLOVER_HOUR) - day_of(int(table["id"][-1]), ROLLOVER_HOUR)
    table["id"] += (days_ago - 1) * DAY_MS
    cards, first = np.unique(table["cid"], return_index=True)
    log = Log(*(table[name].copy() for name in _LOG_COLUMNS))
    return Snapshot(log, cards, table["did"][first], ROLLOVER_HOUR)
