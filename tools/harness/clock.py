"""Moves the clock of another process, with libfaketime."""

from __future__ import annotations

from pathlib import Path

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


def later_clock(days: int) -> dict[str, str]:
    """Environment variables."""
    clock = {"LD_PRELOAD": str(FAKETIME), "FAKETIME": f"+{days}d"} if days else {}
    clock |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
    clock |= {"FAKETIME_FORCE_MONOTONIC_FIX": "0", "FAKETIME_CACHE_DURATION": "3600"}
    # Or numpy sets it while libfaketime reads the environment on another thread, and crashes.
    return clock | {"OPENBLAS_MAIN_FREE": "1"}
