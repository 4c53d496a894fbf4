"""Takes the database out of any file that Anki keeps a collection in, told apart by content.

An .apkg holds a whole database, as a .colpkg does. Importing its notes would renumber cards.
"""

import shutil
import sqlite3
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO

from anki.errors import BackendError, BackendIOError
from anki.import_export_pb2 import PackageMetadata

from ..scheduler.errors import InputError
from .private_api import restore_package
from .zstd_size import ZSTD_MAGIC, may_expand_beyond

LARGEST_COLLECTION = 2_000_000_000  # bytes, of one that has to be unpacked
# The bound on a zstd stream is loose, about 12 times the stream for a million reviews. A large
# collection is not refused on the bound alone.
_LARGEST_LIKELY_EXPANSION = 100
_SQLITE_MAGIC = b"SQLite format 3\0"
_ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")  # with entries, and without
_ZIP_ENCRYPTED = 1
_ZSTD_ENTRY = "collection.anki21b"
# Newest first. Beside a newer one, collection.anki2 is a stub.
_ENTRIES = (_ZSTD_ENTRY, "collection.anki21", "collection.anki2")
_NO_MEDIA = ZSTD_MAGIC + b"\x20\x00\x01\x00\x00"  # a frame that holds nothing
_NO_COLLECTION = "Anki finds no sound collection in it"


class UnreadableError(InputError):
    """Its message is what follows the file's name."""


class DamagedError(UnreadableError):
    def __init__(self, symptom: str) -> None:
        super().__init__(f"is damaged: {symptom}.")


class TooNewError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("comes from a newer Anki. Update its library: pip install --upgrade anki")


class _OversizedError(UnreadableError):
    def __init__(self) -> None:
        limit = f"{LARGEST_COLLECTION / 1e9:g} GB"
        super().__init__(f"unpacks to more than the limit of {limit}, not counting media.")


def unpack(path: Path, database: Path) -> None:
    """Writes `database`, and scratch files beside it. Media is never read."""
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_MAGIC))
        if start == _SQLITE_MAGIC:
            shutil.copyfile(path, database)
        elif start.startswith(ZSTD_MAGIC):
            if not _expand_zstd(file, path.stat().st_size, database):
                if path.suffix.lower() == ".anki21b":
                    raise DamagedError(_NO_COLLECTION)
                raise UnreadableError(f"is compressed, but {_NO_COLLECTION}.")
        elif start.startswith(_ZIP_MAGICS):
            try:
                with zipfile.ZipFile(file) as package:
                    _unpack_package(package, database)
            except (zipfile.BadZipFile, zlib.error, EOFError) as error:
                raise DamagedError("it is cut short or cannot be unzipped") from error
        elif not start:
            raise UnreadableError("is an empty file.")
        else:
            raise UnreadableError(
                "is not an Anki collection or package (.anki2, .anki21, .anki21b, .apkg, .colpkg)."
            )


def _unpack_package(package: zipfile.ZipFile, database: Path) -> None:
    names = package.namelist()
    name = next((name for name in _ENTRIES if name in names), None)
    if name is None:
        raise UnreadableError("is a zip file, but not an Anki package.")
    if "meta" in names:
        with _open_entry(package, "meta") as meta:
            version = PackageMetadata.FromString(meta.read(1000)).version
        if version > PackageMetadata.VERSION_LATEST:
            raise TooNewError
        if version == PackageMetadata.VERSION_LATEST and name != _ZSTD_ENTRY:
            raise DamagedError(f"its {_ZSTD_ENTRY} is missing")
    size = package.getinfo(name).file_size  # zipfile reads no more than this
    with _open_entry(package, name) as entry:
        if name == _ZSTD_ENTRY:
            if not _expand_zstd(entry, size, database):
                raise DamagedError(_NO_COLLECTION)
            return
        if size > LARGEST_COLLECTION:
            raise _OversizedError
        if entry.read(len(_SQLITE_MAGIC)) != _SQLITE_MAGIC:
            raise DamagedError(f"its {name} is not a database")
        entry.seek(0)
        with database.open("wb") as target:
            shutil.copyfileobj(entry, target)


def _open_entry(package: zipfile.ZipFile, name: str) -> IO[bytes]:
    entry = package.getinfo(name)
    usual_method = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if entry.flag_bits & _ZIP_ENCRYPTED or not usual_method:
        raise UnreadableError("has a password or an unusual compression. Unzip it first.")
    return package.open(entry)


def _expand_zstd(stream: IO[bytes], size: int, database: Path) -> bool:
    """Has Anki restore a package of the stream alone. False if that is no collection."""
    stream.seek(0)
    ceiling = max(LARGEST_COLLECTION, _LARGEST_LIKELY_EXPANSION * size)
    try:
        is_oversized = size > LARGEST_COLLECTION or may_expand_beyond(stream, ceiling)
    except ValueError as error:
        raise DamagedError("its compressed data is incomplete") from error
    if is_oversized:
        raise _OversizedError
    stream.seek(0)
    without_media = database.with_name("without-media.colpkg")
    with zipfile.ZipFile(without_media, "w") as package:
        meta = PackageMetadata(version=PackageMetadata.VERSION_LATEST)
        package.writestr("meta", meta.SerializeToString())
        package.writestr("media", _NO_MEDIA)
        with package.open(_ZSTD_ENTRY, "w") as entry:
            shutil.copyfileobj(stream, entry)
    started = time.time_ns() // 1_000_000
    try:
        restore_package(without_media, database)
    except BackendIOError as error:
        if "(os error" in str(error):  # the disk's fault; zstd's complaints have the same class
            raise OSError(str(error).partition(" (os error")[0]) from error
        raise DamagedError("its compressed data cannot be expanded") from error
    except BackendError:
        return False
    # Anki accepts a foreign database too, by starting a collection in it. An id is a time.
    with closing(sqlite3.connect(database)) as db:
        made_now = "select 1 from notetypes not indexed where id between ? and ?"
        return not db.execute(made_now, (started, time.time() * 1000)).fetchone()
