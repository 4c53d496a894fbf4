"""The sample store: a copy of the review log, and what MemAid decided at each answer.

It is an SQLite file, so a kill during a write leaves the last whole state. Every operation
opens and closes it, because an open file would block an update of the add-on on Windows.
"""

from __future__ import annotations

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..scheduler.history.log import LOWEST_ID, Log
from ..scheduler.history.log_copy import LogCopy
from ..scheduler.networks.network_file import NewerFileError

VERSION = 1
_PAGE_BITS = 29  # a page holds the rows of about six days, so an answer rewrites little
_SCHEMA = f"""
begin;
create table pages (number integer primary key, rows blob not null, crc integer not null);
create table choices (
    review_id integer primary key, network text not null, network_days real not null,
    days integer not null, retention real not null
);
pragma user_version = {VERSION};
commit;
"""


class DamagedStoreError(Exception):
    pass


class IntervalRecord(NamedTuple):
    """What the log cannot tell. It outlives an undo, because redo brings back the same id."""

    review_id: int
    network: str
    network_days: float  # before bounds, factor and choice of day
    days: int
    retention: float


class SampleStore:
    """Raises `OSError` where the disk refuses, and `DamagedStoreError` for bad content."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self) -> Log:
        with self._open() as db:
            if db.execute("pragma quick_check").fetchone() != ("ok",):
                raise DamagedStoreError
            content = bytearray()
            for rows, crc in db.execute("select rows, crc from pages order by number"):
                if not isinstance(rows, bytes) or zlib.crc32(rows) != crc:
                    raise DamagedStoreError
                content += rows
        return Log.from_rows(np.frombuffer(content, "<i8"))

    def records(self) -> list[IntervalRecord]:
        with self._open() as db:
            return list(map(IntervalRecord._make, db.execute("select * from choices")))

    def save(self, log: LogCopy, changed_from: int | None, records: list[IntervalRecord]) -> None:
        """Make the store hold `log`, as it does already below that id, and add some records."""
        with self._open() as db, db:
            db.executemany("insert or replace into choices values (?,?,?,?,?)", records)
            if changed_from is None:
                return
            first_page = changed_from >> _PAGE_BITS
            db.execute("delete from pages where number >= ?", (first_page,))
            rest = log.after(max((first_page << _PAGE_BITS) - 1, LOWEST_ID))
            numbers, starts = np.unique(rest.id >> _PAGE_BITS, return_index=True)
            for number, start, end in zip(
                numbers.tolist(), starts, [*starts[1:], None], strict=False
            ):
                rows = rest[start:end].to_rows().astype("<i8").tobytes()
                db.execute("insert into pages values (?,?,?)", (number, rows, zlib.crc32(rows)))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as db:
                (version,) = db.execute("pragma user_version").fetchone()
                if version > VERSION:
                    raise NewerFileError(f"{self.path.name} comes from a newer MemAid.")
                if not version:
                    db.executescript(_SCHEMA)
                yield db
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise DamagedStoreError from error
            raise OSError(str(error)) from error
