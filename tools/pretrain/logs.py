"""Reads people's histories for pre-training and benchmarks: one file for each person.

A file is an Anki collection, backup or exported deck. Or it is a `.csv.gz` log with the columns
id, cid, nid, did, ease, ivl, lastIvl, factor, time and type: Anki's `revlog` table, plus each
card's note and deck, with days that roll over at 04:00 UTC.
"""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

import numpy as np

from memaid.collection.presets import with_subdecks
from memaid.collection.private_copy import open_copy
from memaid.collection.review_log import read_snapshot
from memaid.collection.saved_settings import load_settings
from memaid.scheduler.history.days import DAY_MS, day_of, now_ms
from memaid.scheduler.history.log import Log, Snapshot
from memaid.scheduler.settings import Settings

ROLLOVER_HOUR = 4
_LOG_COLUMNS = ("id", "cid", "ease", "ivl", "lastIvl", "factor", "time", "type")
_SUFFIXES = (".csv.gz", ".anki2", ".anki21", ".anki21b", ".apkg", ".colpkg")


def log_paths(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise SystemExit(f"{folder} is not a folder. Put each person's file in one, and name that.")
    paths = sorted(path for path in folder.glob("*") if path.name.lower().endswith(_SUFFIXES))
    if not paths:
        raise SystemExit(f"{folder} holds no file that ends in {', '.join(_SUFFIXES)}")
    return paths


def read_learner(path: Path) -> Snapshot:
    """A `.csv.gz` log sets this process to UTC. Otherwise days follow this computer's clock."""
    if path.name.lower().endswith(".csv.gz"):
        os.environ["TZ"] = "UTC"
        time.tzset()
        return _read_log(path)
    with open_copy(path) as col:
        excluded = with_subdecks(col, load_settings(col, Settings()).excluded_decks)
        return read_snapshot(col).without_decks(excluded)


def _read_log(path: Path) -> Snapshot:
    """Moved by whole days so that it ends yesterday."""
    table: Any = np.genfromtxt(path, delimiter=",", names=True, dtype=np.int64)
    days_ago = day_of(now_ms(), ROLLOVER_HOUR) - day_of(int(table["id"][-1]), ROLLOVER_HOUR)
    table["id"] += (days_ago - 1) * DAY_MS
    cards, first = np.unique(table["cid"], return_index=True)
    log = Log(*(table[name].copy() for name in _LOG_COLUMNS))
    return Snapshot(log, cards, table["did"][first], ROLLOVER_HOUR)
