"""Opens a copy of a collection file, so that the file itself is never changed."""

import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from pathlib import Path

from anki.collection import Collection
from anki.errors import BackendError

from ..scheduler.errors import InputError


@contextmanager
def open_copy(path: Path) -> Iterator[Collection]:
    if not path.is_file():
        raise InputError(f"There is no collection file at {path}.")
    path = path.resolve()
    # Anki keeps this journal for as long as it has the collection open, and a crash leaves it.
    journal = path.with_name(path.name + "-wal")
    if journal.exists() and _is_locked(path):
        raise InputError(f"{path.name} is open in Anki. Close Anki and try again.")
    # Anki prints notes on slow calls, which must not end up in a table.
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        copy = Path(shutil.copyfile(path, Path(folder, "copy.anki2")))
        if journal.exists():
            shutil.copyfile(journal, f"{copy}-wal")
        try:
            _check(copy)
            with closing(Collection(str(copy))) as col:
                yield col
        except (sqlite3.Error, BackendError) as error:
            raise InputError(
                f"{path.name} is damaged or is not an Anki collection (a collection.anki2 file)."
            ) from error


def _is_locked(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as db:
            db.execute("pragma schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


def _check(copy: Path) -> None:
    """Anki would turn an empty file, or a foreign database, into a new collection."""
    with closing(sqlite3.connect(copy)) as db:
        db.create_collation("unicase", lambda a, b: (a > b) - (a < b))  # named by Anki's schema
        for table in ("col", "cards", "revlog"):
            db.execute(f"select count(*) from {table} not indexed")
