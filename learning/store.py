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

from ..scheduler.history.log import Log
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

    def load(self) -> tuple[Log, dict[int, IntervalRecord]]:
        with self._open() as db:
            if db.execute("pragma quick_check").fetchone() != ("ok",):
                raise DamagedStoreError
            pages = db.execute("select rows, crc from pages order by number").fetchall()
            records = {row[0]: IntervalRecord(*row) for row in db.execute("select * from choices")}
        if any(not isinstance(rows, bytes) or zlib.crc32(rows) != crc for rows, crc in pages):
            raise DamagedStoreError
        parts = [np.frombuffer(rows, "<i8") for rows, _ in pages]
        return Log.from_rows(np.concatenate(parts) if parts else []), records

    def save(self, log: Log, stored: Log, records: list[IntervalRecord]) -> None:
        """Make the store hold `log`, given that it now holds `stored`, and add some records."""
        with self._open() as db, db:
            db.executemany("insert or replace into choices values (?,?,?,?,?)", records)
            if log is stored:
                return
            if not len(stored):
                db.execute("delete from pages")
            unchanged = log.common_length(stored)
            first_pages = [
                int(one.id[unchanged]) >> _PAGE_BITS
                for one in (log, stored)
                if unchanged < len(one)
            ]
            if not first_pages:
                return
            db.execute("delete from pages where number >= ?", (min(first_pages),))
            rest = log[int(log.id.searchsorted(min(first_pages) << _PAGE_BITS)) :]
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
