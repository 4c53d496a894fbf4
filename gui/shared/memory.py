"""Gives back the memory that a large job has finished with."""

import ctypes
import sys
from contextlib import suppress

from aqt.main import AnkiQt

_DELAY_MS = 1000  # for a closed window's jobs to notice and end


def trim() -> None:
    """The C library of Linux keeps freed memory for itself until asked. Any thread may call."""
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such call
            ctypes.CDLL(None).malloc_trim(0)


def collect_soon(mw: AnkiQt) -> None:
    """Anki switches off the garbage collector, so a closed window would hold all that it read."""

    def collect() -> None:
        mw.garbage_collect_now()
        trim()

    mw.progress.single_shot(_DELAY_MS, collect, False)
