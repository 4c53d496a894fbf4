"""Opens a copy of a collection or package, so that the file itself is never changed."""

import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from urllib.parse import quote

from anki.collection import Collection
from anki.errors import DBError

from ..scheduler.errors import InputError
from .sql import database
from .unpacking import DamagedError, TooNewError, UnreadableError, unpack

# Anki shrinks the stub's pages, and words its note in the exporter's language. The older
# exporter left the pages alone and always wrote this sentence.
_STUB_PAGE_SIZE = 512
_OLD_STUB_NOTE = "This file requires a newer version of Anki."
_CORRUPT = "its database is corrupt"


@contextmanager
def open_copy(path: Path) -> Iterator[Collection]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the collection file or package in it.")
    if not path.is_file():
        raise InputError(f"There is no collection file at {path}.")
    path = path.resolve()
    # Anki keeps this journal for as long as it has the collection open, and a crash leaves it.
    journal = path.with_name(path.name + "-wal")
    if journal.exists() and _is_locked(path):
        raise InputError(f"{path.name} is open in Anki. Close Anki and try again.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        # Anki prints notes on slow calls, which must not end up in a table.
        stack.enter_context(redirect_stdout(sys.stderr))
        copy = folder / "copy.anki2"
        try:
            unpack(path, copy)
            if journal.exists():
                shutil.copyfile(journal, f"{copy}-wal")
            _check_contents(copy)
            col = stack.enter_context(closing(Collection(str(copy))))
            _make_ready(col)
        except UnreadableError as error:
            raise InputError(f"{path.name} {error}") from error
        except Exception as error:  # for some faults, Anki raises a bare Exception
            raise InputError(f"{path.name} {_explained(error, folder)}") from error
        yield col


def _is_locked(path: Path) -> bool:
    # `as_uri` gives a host to a Windows path that starts with two backslashes. SQLite takes none.
    uri = f"file:{quote(os.fsencode(path))}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as db:
            db.execute("pragma schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


def _check_contents(copy: Path) -> None:
    """Anki would turn a foreign database into a new collection, and take a stub for one."""
    with closing(sqlite3.connect(copy)) as db:
        db.create_collation("unicase", lambda a, b: (a > b) - (a < b))  # named by Anki's schema
        tables = {name for (name,) in db.execute("select name from sqlite_master")}
        if not {"col", "notes"} <= tables:
            raise UnreadableError("is a database, but not an Anki collection.")
        if missing := {"cards", "revlog"} - tables:
            raise DamagedError(f"it has no {min(missing)} table")
        notes = db.execute("select cast(flds as blob) from notes limit 2").fetchall()
        if len(notes) == 1 and not db.execute("select 1 from revlog").fetchone():
            (page_size,) = db.execute("pragma page_size").fetchone()
            if page_size == _STUB_PAGE_SIZE or notes[0][0].startswith(_OLD_STUB_NOTE.encode()):
                raise UnreadableError(
                    "holds only the one-card stub that Anki adds to a package for old versions. "
                    "Name the whole package, or its collection.anki21 or collection.anki21b."
                )


def _make_ready(col: Collection) -> None:
    if database(col).scalar("pragma quick_check") != "ok":
        raise DamagedError(_CORRUPT)
    if col.sched_ver() == 1:
        col.upgrade_to_v2_scheduler()  # also renumbers the three buttons of v1's learning steps
    col.set_v3_scheduler(True)


def _explained(error: Exception, folder: Path) -> UnreadableError:
    """Anki tells its database errors apart only in their text."""
    text = " ".join(str(error).split())
    if isinstance(error, sqlite3.Error | DBError):
        if "FileTooNew" in text:
            return TooNewError()
        if "FileTooOld" in text:
            return UnreadableError("comes from an Anki that is too old for today's to open.")
        if any(sign in text for sign in ("Corrupt", "malformed", "not a database")):
            return DamagedError(_CORRUPT)
    if isinstance(error, OSError):
        text = error.strerror or text
    return UnreadableError(f"could not be opened as a copy in {folder.parent}: {text}.")
