"""The trends as they last stood, so that intervals need not wait for the log at the next start."""

from __future__ import annotations

import io
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from ..scheduler.files import write_atomically
from ..scheduler.history.trends import Trends

NAME = "trends-1.npz"  # the version is in the name, so no release reads or replaces another's
_SUMS = [field.name for field in fields(Trends) if field.name != "last_day"]
_ARRAYS = ("keys", "sums")


def write_trends(path: Path, trends: Trends) -> None:
    arrays = {f"{s}.{a}": getattr(getattr(trends, s), a) for s in _SUMS for a in _ARRAYS}
    np.savez(content := io.BytesIO(), **arrays)
    write_atomically(path, content.getvalue())


def read_trends(path: Path) -> Trends:
    """To look values up in, not to extend. A missing or damaged file gives a newcomer's."""
    trends = Trends()
    try:
        arrays = np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()))
        read = {s: {a: arrays[f"{s}.{a}"] for a in _ARRAYS} for s in _SUMS}
    except (OSError, zipfile.BadZipFile, KeyError, ValueError, EOFError, NotImplementedError):
        return trends
    return replace(trends, **{s: replace(getattr(trends, s), **read[s]) for s in _SUMS})
