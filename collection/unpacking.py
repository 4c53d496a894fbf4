"""Takes the database out of any file that Anki keeps a collection in, told apart by content.

An .apkg holds a whole database, as a .colpkg does. Importing its notes would renumber cards.
Anki has no zstandard, so nothing that runs inside it may import this.
"""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import zstandard
from anki.import_export_pb2 import PackageMetadata

from ..scheduler.errors import InputError

LARGEST_COLLECTION = 2_000_000_000  # bytes, of one that has to be unpacked
_ZSTD_BYTES_AT_ONCE = 256  # they expand to about 8 MB at most
_SQLITE_MAGIC = b"SQLite format 3\0"
_ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")  # with entries, and without
_ZIP_ENCRYPTED = 1
_ZSTD_ENTRY = "collection.anki21b"
# Newest first. Beside a newer one, collection.anki2 is a stub.
_ENTRIES = (_ZSTD_ENTRY, "collection.anki21", "collection.anki2")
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
    """Writes `database`. Media is never read."""
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_MAGIC))
        if start == _SQLITE_MAGIC:
            shutil.copyfile(path, database)
        elif start.startswith(zstandard.FRAME_HEADER):
            if not _expand_zstd(file, database):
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
    if package.getinfo(name).file_size > LARGEST_COLLECTION:  # zipfile reads no more than this
        raise _OversizedError
    with _open_entry(package, name) as entry:
        if name == _ZSTD_ENTRY:
            if not _expand_zstd(entry, database):
                raise DamagedError(_NO_COLLECTION)
            return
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


def _expand_zstd(stream: IO[bytes], database: Path) -> bool:
    """False if it holds no database."""
    # Anki's streams do not declare their size. A dry run keeps an oversized one off the disk.
    size = 0
    for piece in _expanded(stream):
        size += len(piece)
        if size > LARGEST_COLLECTION:
            raise _OversizedError
    with database.open("w+b") as target:
        target.writelines(_expanded(stream))
        target.seek(0)
        return target.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC


def _expanded(stream: IO[bytes]) -> Iterator[bytes]:
    """Frame by frame, because zstandard's own readers take a stream that is cut short for whole."""
    stream.seek(0)
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    while packed := frame.unused_data or stream.read(_ZSTD_BYTES_AT_ONCE):
        if frame.eof:
            frame = decompressor.decompressobj()
        try:
            yield frame.decompress(packed)
        except zstandard.ZstdError as error:
            raise DamagedError("its compressed data cannot be expanded") from error
    if not frame.eof:
        raise DamagedError("its compressed data is incomplete")
