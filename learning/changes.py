"""What may have changed in a collection, and how to tell whether a result is still true.

docs/development.md explains how the parts fit, under "Staying fresh".
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

from ..scheduler.history.log import Log


class Change(IntEnum):
    """Each includes those before it, and takes longer to look for."""

    NOTHING = 0  # that MemAid was told of; an add-on can answer without any hook
    ANSWERS = 1
    OPERATION = 2  # such as an undo or a sync: rows came or went, or cards changed their decks
    ANYTHING = 3  # even an old row may have been rewritten in place


class PendingChanges:
    """Those that have not been followed yet. Any thread may add, and one may take."""

    def __init__(self) -> None:
        self._changes = [Change.ANYTHING]  # while Anki was closed
        self._is_in_doubt = False  # after an operation, until the whole log has been compared

    def __bool__(self) -> bool:
        return bool(self._changes)

    def add(self, change: Change) -> None:
        self._changes.append(change)

    @contextmanager
    def take(self, *, for_job: bool) -> Iterator[Change]:
        """Gives the largest. They stay pending until the block has ended without an error.

        An operation hardly ever rewrites an old row, so only a job waits for that to be ruled out.
        """
        taken = self._changes.copy()
        is_in_doubt = self._is_in_doubt or Change.OPERATION in taken
        change = Change.ANYTHING if for_job and is_in_doubt else max(taken, default=Change.NOTHING)
        yield change
        self._is_in_doubt = is_in_doubt and change is not Change.ANYTHING
        del self._changes[: len(taken)]


@dataclass(frozen=True, eq=False)
class Revision:
    """One state of the samples. Whatever is worked out from them keeps it as a stamp."""

    recent: Log  # the rows that can differ within one reading, without those in the future
    reading: object = field(default_factory=object)  # stands for one reading of the whole log

    def rows_since(self, earlier: Revision) -> Log | None:
        """The first row that came, went or changed, and all later ones, changed or not. None if
        the whole log has been read again since."""
        if self.reading is not earlier.reading:
            return None
        return self.recent.diverging_rows(earlier.recent)
